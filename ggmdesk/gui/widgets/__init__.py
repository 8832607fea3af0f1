"""Parts that know nothing of the shared state."""
