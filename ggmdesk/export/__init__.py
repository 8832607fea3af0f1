"""Results → tables and figures."""
