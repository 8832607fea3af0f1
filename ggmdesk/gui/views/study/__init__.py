"""Simulation: the designer, the true graph, and a study's results."""
