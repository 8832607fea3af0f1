"""Dataset → networks: the methods, their solvers and their tuning rules."""

# To add a method, write `methods/NAME.py` and list NAME here. The window and `--help` show them in this order.
METHOD_NAMES = ("bayes", "glasso", "clime", "stepgraph", "neighborhood", "joint", "tests", "forest", "consensus")
