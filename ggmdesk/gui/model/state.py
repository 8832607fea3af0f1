"""What all panels share: the analysis, and where in it the user is looking."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from ggmdesk.analysis import Analysis, NetworkKey, Outputs, Recipe, Results, View
from ggmdesk.analysis.composition import WHOLE, Scope
from ggmdesk.analysis.view import Arrangement
from ggmdesk.analysis.viewport import Focus, Range, Viewport
from ggmdesk.gui.model.history import History
from ggmdesk.network import Network
from ggmdesk.prepare import POOLED, Prepared
from ggmdesk.prepare.gene_search import GeneSearch
from ggmdesk.problems import Notice
from ggmdesk.tables import Table

BLANK = Analysis(Outputs(Recipe(file=Path())))


class State(QObject):
    """Panels call its methods and redraw on ``changed``. They never call each other."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.analysis = BLANK
        self.problem: Notice | None = None
        self.history = History()
        # The viewport, which is kept apart because undo leaves it alone.
        self.active: NetworkKey | None = None
        self.focus, self.is_enlarged = Focus(), False
        self.scope = WHOLE  # of the Findings page
        self.zoom: tuple[Range, Range] | None = None

    @property
    def recipe(self) -> Recipe:
        """The recipe as the user has it now, which need not be that of the networks."""
        return self.analysis.recipe

    @property
    def loaded(self) -> Outputs:
        """As much of that recipe's table and data as has been worked out."""
        return self.analysis.loaded

    @property
    def table(self) -> Table | None:
        """That table."""
        return self.loaded.table

    @property
    def data(self) -> Prepared | None:
        """Its prepared data."""
        return self.loaded.data

    @property
    def noun(self) -> str:
        """What to call one of the table's variables: a gene, a protein, and so on."""
        return data.noun if (data := self.data or (self.results and self.results.data)) else "gene"

    @property
    def view(self) -> View:
        """How the networks are shown."""
        return self.analysis.view

    @property
    def results(self) -> Results | None:
        """The last run, as far as it has got."""
        return self.analysis.results

    @property
    def is_stale(self) -> bool:
        """Whether a run would now give other results."""
        return self.analysis.is_stale

    @property
    def viewport(self) -> Viewport:
        """Where the user is looking."""
        return Viewport(self.active, self.focus, self.zoom, self.is_enlarged)

    @property
    def network(self) -> Network | None:
        """The active network, if it has been fitted."""
        return self.results.networks.get(self.active) if self.results and self.active else None

    def remember(self, name: str, continues: bool | None = None) -> None:
        """Call it before a change that can be undone."""
        self.history.record(name, self.analysis, continues)

    def show(self, analysis: Analysis) -> None:
        """Go to another state, keeping as much of the viewport as still means something."""
        old, new = self.results, analysis.results
        if not (old and new and old.data.genes == new.data.genes):
            self.focus, self.zoom, self.scope = replace(self.focus, genes=()), None, WHOLE
        if not (old and new and old.planned == new.planned):
            self.is_enlarged = False
        if not (new and self.active in new.planned):
            self.active = min(new.planned, key=lambda key: key.group != POOLED, default=None) if new else None
        self.analysis = analysis
        self.changed.emit()

    def show_with(self, **changes: Any) -> None:
        """Change the view, which needs no run."""
        self.change_view(change_name(changes), self.view.but(**changes))

    def change_view(self, name: str, view: View, continues: bool | None = None) -> None:
        """Go to another view, as a step that the Edit menu calls ``name``."""
        self.remember(name, continues)
        self.show(replace(self.analysis, view=view))

    def select(self, *genes: int, key: NetworkKey | None = None) -> None:
        """Pick out one gene, the two ends of an edge, or nothing; in another network if ``key`` is given."""
        assert self.results is not None
        self.focus = replace(self.focus, genes=tuple(sorted(map(int, genes), key=self.results.data.genes.__getitem__)))
        self.activate(key or self.active)

    def select_named(self, gene: str) -> None:
        """Pick out the gene of this name, if it is among the analysed ones."""
        if self.results and gene in self.results.data.genes:
            self.select(self.results.data.genes.index(gene))

    def gene_search(self) -> GeneSearch | None:
        """For finding one of the analysed genes."""
        return self.results.data.search if self.results else None

    def explore(self, scope: Scope) -> None:
        """Bring this part of the network into view on the Findings page."""
        self.scope = scope
        self.changed.emit()

    def activate(self, key: NetworkKey | None) -> None:
        """Make the curves, tables and inspector be about this network."""
        self.active = key
        self.changed.emit()

    def toggle_enlarged(self, key: NetworkKey) -> None:
        """Show this network alone, or all of them again."""
        self.is_enlarged = not self.is_enlarged
        self.activate(key)

    def show_neighbourhood_only(self, only: bool) -> None:
        """Hide, or show again, all but the selection and what it is joined to."""
        self.focus = replace(self.focus, neighbourhood_only=only)
        self.changed.emit()

    def colour_against_truth(self, wanted: bool) -> None:
        """Colour edges as found, false or missed, or else by their sign."""
        self.focus = replace(self.focus, against_truth=wanted)
        self.changed.emit()

    def slide(self, step: int) -> None:
        """Take the active network from another step of its stored path."""
        if self.results and self.active and step != self.results.step(self.active):
            self.change_view(f"the handle of {self.active.title}", self.results.at_step(self.active, step).view)

    def move_gene(self, gene: int, x: float, y: float, continues: bool | None = None) -> None:
        """Put a gene at these coordinates, in every network."""
        assert self.results is not None
        positions = self.results.positions.copy()
        positions[gene] = x, y
        moved = self.view.but(arrangement=Arrangement(positions.clip(-1, 1), is_by_hand=True))
        self.change_view(f"moving {self.results.data.genes[gene]}", moved, continues)


_NAMES = {
    "genes_in": "the orientation", "samples": "the sample sheet", "leave_out": "leaving out samples",
    "adjust": "the adjustment", "fdr": "the FDR", "supported_only": "hiding faint edges",
    "min_strength": "the least strength", "colour_by": "the genes' colours", "size_by": "the genes' sizes",
    "top": "the genes", "neighbors_of": "the genes", "label_by": "the labels", "rename_groups": "the groups",
    "holds_by": "the verdict",
    "keep_groups": "the groups", "subsamples": "checking stability", "centre_within_groups": "centring",
    "zero_is_missing": "missing values", "missing": "missing values", "normalise": "normalising",
    "structure": "correcting the samples", "uncorrected": "the corrections",
    "edits": "the annotations", "derive": "the annotations", "samples_key": "the sample sheet",
    "adjust_as": "the adjustment", "prior": "the known pairs", "validate": "the replication",
    "hold_out": "the replication", "exclude": "leaving out genes", "current_symbols": "the labels",
}  # fmt: skip


def change_name(fields: Iterable[str]) -> str:
    """What the Edit menu calls a change of these fields."""
    field = next(iter(fields))
    return _NAMES.get(field, f"the {field.replace('_', ' ')}")
