"""Recipe → Results."""

from ggmdesk.analysis.recipe import Recipe
from ggmdesk.analysis.results import Key, Results
from ggmdesk.analysis.runner import analyse, load, table_of, warm_up

__all__ = ["Key", "Recipe", "Results", "analyse", "load", "table_of", "warm_up"]
