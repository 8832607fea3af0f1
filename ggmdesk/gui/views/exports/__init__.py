"""Getting figures, tables and text out of the window."""
