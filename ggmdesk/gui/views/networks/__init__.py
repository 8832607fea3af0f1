"""The grid of interactive networks."""
