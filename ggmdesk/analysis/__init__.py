"""Recipe → Results."""

from ggmdesk.analysis.loading import Loaded, load
from ggmdesk.analysis.recipe import Recipe
from ggmdesk.analysis.results import NetworkKey, Results
from ggmdesk.analysis.runner import analyse

__all__ = ["Loaded", "NetworkKey", "Recipe", "Results", "analyse", "load"]
