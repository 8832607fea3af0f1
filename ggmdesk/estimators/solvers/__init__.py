"""The arithmetic of the methods: functions of correlation matrices, and their kernels."""
