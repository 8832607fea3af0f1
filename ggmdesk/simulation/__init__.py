"""Known networks, samples from them, and how well each method recovers them."""
