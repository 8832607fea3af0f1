"""The panels that show the shared state and change it."""
