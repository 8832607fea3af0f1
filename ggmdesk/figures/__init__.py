"""Descriptions of plots, which know nothing of Qt, and their renderer for files."""
