"""The Data view: how the file was read, what the samples look like, and the values."""
