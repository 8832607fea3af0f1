"""What all panels share: the recipe, its results, and the one selection."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from ggmdesk.analysis import Loaded, NetworkKey, Recipe, Results
from ggmdesk.analysis.project import Analysis
from ggmdesk.analysis.view import Focus, Range, Viewport
from ggmdesk.gui.model.history import History
from ggmdesk.network import Network
from ggmdesk.prepare import Prepared
from ggmdesk.tables import Table


class State(QObject):
    """Panels call its methods and redraw on ``changed``. They never call each other."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.recipe, self.loaded = Recipe(file=Path()), Loaded()
        self.results: Results | None = None
        self.problem = ""
        self.active: NetworkKey | None = None
        self.focus, self.is_enlarged = Focus(), False
        self.zoom: tuple[Range, Range] | None = None
        self.history = History()

    @property
    def table(self) -> Table | None:
        return self.loaded.table or self.loaded.read

    @property
    def data(self) -> Prepared | None:
        return self.loaded.data

    @property
    def view(self) -> Viewport:
        return Viewport(self.active, self.focus, self.zoom, self.is_enlarged)

    @property
    def analysis(self) -> Analysis:
        return Analysis(self.recipe, self.loaded, self.results, self.view)

    @property
    def is_stale(self) -> bool:
        """Whether the settings have changed since the results were made."""
        return self.results is not None and not self.results.recipe.needs_same_work_as(self.recipe)

    @property
    def network(self) -> Network | None:
        if self.results is None or self.active is None or self.active not in self.results.fits:
            return None
        return self.results.network(*self.active)

    def remember(self, name: str, continues: bool | None = None) -> None:
        """Call it before a change that can be undone."""
        self.history.record(name, self.analysis, continues)

    def show_results(self, results: Results | None) -> None:
        if not (results and self.results and results.data.genes == self.results.data.genes):
            self.focus, self.zoom = replace(self.focus, genes=()), None
        if not (results and self.results and results.planned == self.results.planned):
            self.is_enlarged = False
        if not results:
            self.active = None
        elif self.active not in results.planned:
            self.active = results.planned[0]
        self.results = results
        self.changed.emit()

    def show_with(self, **changes: Any) -> None:
        """Change how results are shown, which needs no run."""
        self.remember(change_name(changes))
        self.recipe = self.recipe.but(**changes)
        self.show_results(self.results and replace(self.results, recipe=self.results.recipe.but(**changes)))

    def select(self, *genes: int, key: NetworkKey | None = None) -> None:
        """Pick out one gene, the two ends of an edge, or nothing; in another network if ``key`` is given."""
        assert self.results is not None
        self.focus = replace(self.focus, genes=tuple(sorted(map(int, genes), key=self.results.data.genes.__getitem__)))
        self.activate(key or self.active)

    def activate(self, key: NetworkKey | None) -> None:
        self.active = key
        self.changed.emit()

    def toggle_enlarged(self, key: NetworkKey) -> None:
        self.is_enlarged = not self.is_enlarged
        self.activate(key)

    def show_neighbourhood_only(self, only: bool) -> None:
        self.focus = replace(self.focus, neighbourhood_only=only)
        self.changed.emit()

    def colour_against_truth(self, wanted: bool) -> None:
        self.focus = replace(self.focus, against_truth=wanted)
        self.changed.emit()

    def slide(self, step: int) -> None:
        """Take the active network from another step of its stored path."""
        if self.results and self.active and step != self.results.step(self.active):
            self.remember(f"the handle of {self.active.title}")
            self.show_results(self.results.at_step(self.active, step))

    def move_gene(self, gene: int, x: float, y: float, continues: bool | None = None) -> None:
        assert self.results is not None
        self.remember(f"moving {self.results.data.genes[gene]}", continues)
        positions = self.results.positions.copy()
        positions[gene] = x, y
        self.show_results(replace(self.results, positions=positions.clip(-1, 1), is_arranged_by_hand=True))


_NAMES = {
    "genes_in": "the orientation", "samples": "the sample sheet", "leave_out": "leaving out samples",
    "adjust": "the adjustment", "fdr": "the FDR", "supported_only": "hiding faint edges",
    "min_strength": "the least strength", "colour_by": "the genes' colours", "size_by": "the genes' sizes",
    "top": "the genes", "neighbors_of": "the genes", "label_by": "the labels", "rename_groups": "the groups",
    "keep_groups": "the groups", "subsamples": "checking stability", "centre_within_groups": "centring",
    "zero_is_missing": "missing values", "missing": "missing values", "normalise": "normalising",
}  # fmt: skip


def change_name(changes: Any) -> str:
    """For the Edit menu, from the recipe's fields that change."""
    field = next(iter(changes))
    return _NAMES.get(field, f"the {field.replace('_', ' ')}")
