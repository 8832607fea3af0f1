"""The edge table."""
