"""Statistics that more than one method needs."""
