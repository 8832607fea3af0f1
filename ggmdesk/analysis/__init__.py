"""Recipe → plan → outputs, which are read through a View as Results."""

from ggmdesk.analysis.outputs import Outputs
from ggmdesk.analysis.plan import NetworkKey
from ggmdesk.analysis.recipe import Recipe
from ggmdesk.analysis.results import Results
from ggmdesk.analysis.runner import load
from ggmdesk.analysis.state import Analysis
from ggmdesk.analysis.view import View

__all__ = ["Analysis", "NetworkKey", "Outputs", "Recipe", "Results", "View", "load"]
