"""A file for each method. `ggmdesk.estimators.METHOD_NAMES` lists them."""
