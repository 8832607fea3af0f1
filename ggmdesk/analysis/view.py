"""How results are shown. No task reads a View, so no change of one can outdate a result."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Field, InstanceOf

from ggmdesk import defaults
from ggmdesk.analysis.composition import Composition
from ggmdesk.analysis.references import ReferenceData
from ggmdesk.network.layout import Layout
from ggmdesk.settings import Settings


class Handle(Settings):
    """A penalty picked by hand from one network's stored path."""

    method: str
    group: str
    penalty: float = Field(gt=0)


class ViewSettings(Settings):
    """The part of a view that users can write down. `ggmdesk.Recipe` describes each field."""

    fdr: float = Field(defaults.FDR, gt=0, lt=1)
    holds_by: Literal["probability", "q_value"] = "probability"
    supported_only: bool = False
    min_strength: float = Field(defaults.MIN_STRENGTH, ge=0, le=1)
    handles: tuple[Handle, ...] = ()
    reference: Path | None = None
    gene_sets: Path | None = None
    layout: Layout = defaults.LAYOUT
    colour_by: str | None = None
    size_by: str | None = None
    figure: Composition = Composition()


@dataclass(frozen=True, eq=False)
class Arrangement:
    """The layout that all networks share."""

    positions: np.ndarray = field(default_factory=lambda: np.empty((0, 2)))  # (n_genes, 2) within ±1, or none yet
    is_by_hand: bool = False  # if so, a run keeps it


NOT_ARRANGED, NO_REFERENCES = Arrangement(), ReferenceData()


class View(ViewSettings):
    """Handles, filters, style and positions, and the user's lists that are laid over the networks."""

    arrangement: InstanceOf[Arrangement] = Field(default_factory=lambda: NOT_ARRANGED)
    references: InstanceOf[ReferenceData] = Field(default_factory=lambda: NO_REFERENCES)

    def placed_like(self, other: View) -> View:
        """With the other's handles and positions, which mean something only beside its networks."""
        return self.but(handles=other.handles, arrangement=other.arrangement)

    def unfiltered(self) -> View:
        """With every edge shown."""
        return self.but(supported_only=False, min_strength=0)
