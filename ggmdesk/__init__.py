"""Find which genes depend directly on which."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ggmdesk.analysis import Results
    from ggmdesk.analysis.user_recipe import Recipe
    from ggmdesk.api import Study, run, save
    from ggmdesk.figures.page import Page
    from ggmdesk.network import Network
    from ggmdesk.problems import Notice, Refusal, Remedy
    from ggmdesk.project import Project, open_project
    from ggmdesk.scikit.pairwise import EdgeTests, Forest, SpikeSlab
    from ggmdesk.scikit.penalised import Clime, Glasso, NeighborhoodLasso, StepGraph
    from ggmdesk.simulation.sampling import Simulation
    from ggmdesk.tables import Table, read_table

__all__ = [
    "Clime",
    "EdgeTests",
    "Forest",
    "Glasso",
    "NeighborhoodLasso",
    "Network",
    "Notice",
    "Page",
    "Project",
    "Recipe",
    "Refusal",
    "Remedy",
    "Results",
    "Simulation",
    "SpikeSlab",
    "StepGraph",
    "Study",
    "Table",
    "open_project",
    "read_table",
    "run",
    "save",
]

# Names load on first use, so that `ggmdesk --help` and the start page need not wait for numba and pandas.
_HOMES = {
    "Clime": "scikit.penalised",
    "EdgeTests": "scikit.pairwise",
    "Forest": "scikit.pairwise",
    "Glasso": "scikit.penalised",
    "NeighborhoodLasso": "scikit.penalised",
    "Network": "network",
    "Notice": "problems",
    "Page": "figures.page",
    "Project": "project",
    "Recipe": "analysis.user_recipe",
    "Refusal": "problems",
    "Remedy": "problems",
    "Results": "analysis",
    "StepGraph": "scikit.penalised",
    "Simulation": "simulation.sampling",
    "SpikeSlab": "scikit.pairwise",
    "Study": "api",
    "Table": "tables",
    "open_project": "project",
    "read_table": "tables",
    "run": "api",
    "save": "api",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'ggmdesk' has no attribute {name!r}")
    return getattr(import_module(f"ggmdesk.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
