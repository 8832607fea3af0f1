"""The window. It is the only package that imports Qt."""
