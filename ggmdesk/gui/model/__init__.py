"""The window's state, and the jobs that fill it. Nothing here draws."""
