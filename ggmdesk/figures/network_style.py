"""How a network's edges and genes look, and the legend that explains them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ggmdesk.analysis import Results
from ggmdesk.analysis.viewport import Focus
from ggmdesk.figures.figure import LegendEntry
from ggmdesk.figures.gene_style import PLAIN_GENES, GeneStyle
from ggmdesk.network import Network
from ggmdesk.palette import LIGHT, Palette, blend
from ggmdesk.simulation.scores import is_true

FAINT = 0.22  # the opacity of edges that do not hold


class Pen(NamedTuple):
    """Holds the look of one kind of edge, and its name in the legend."""

    name: str
    colour: str
    dashed: bool = False


class Inking(NamedTuple):
    """For each edge of a network, which of the pens draws it and whether it is faint."""

    pens: list[Pen]
    choices: np.ndarray
    is_faint: np.ndarray


@dataclass(frozen=True)
class NetworkStyle:
    """Shared by all panels, so that equal strengths look equal."""

    palette: Palette
    strongest: float
    scale: float = 1.0
    truth: Network | None = None  # if given, edges are coloured found, false and missed instead of by sign
    faint_above: float | None = None  # the FDR, if edges that do not hold at it are drawn
    has_unsigned: bool = False
    is_simulated: bool = True  # a reference may lack true edges, so those not in it are not called false
    genes: GeneStyle = PLAIN_GENES
    has_lone_genes: bool = False
    has_selection: bool = False
    thinning: float = 1.0  # of the lines alone, where there are many

    @classmethod
    def of(
        cls,
        results: Results,
        focus: Focus,
        palette: Palette = LIGHT,
        scale: float = 1.0,
        genes: GeneStyle = PLAIN_GENES,
    ) -> NetworkStyle:
        """Derive the style from all of the results' networks and from their view."""
        networks, view = results.networks.values(), results.view
        return cls(
            palette,
            full_width_strength(networks),
            scale,
            results.truth if focus.against_truth else None,
            None if view.supported_only else view.fdr,
            not all(network.is_signed for network in networks),
            results.recipe.simulation is not None,
            genes,
            not all(results.shown(key).degrees.all() for key in results.networks),
            bool(focus.genes),
        )

    @property
    def pens(self) -> list[Pen]:
        """List the pens for found and false edges if there is a truth, or else for positive, negative and unsigned."""
        palette = self.palette
        if self.truth:
            found, other = ("Found", "False") if self.is_simulated else ("In the reference", "Not in it")
            return [Pen(found, palette.found), Pen(other, palette.false, True)]
        unsigned = [Pen("Mutual information", palette.unsigned)] if self.has_unsigned else []
        return [Pen("Positive", palette.positive), Pen("Negative", palette.negative, True), *unsigned]

    def inking(self, network: Network, is_faint: np.ndarray | None = None) -> Inking:
        """Choose one of `pens` for each edge. ``is_faint`` is a mask of the edges, and by default none is faint."""
        if self.truth:
            choices = ~is_true(network, self.truth)
        else:
            choices = network.strengths < 0 if network.is_signed else np.full(network.n_edges, 2)
        return Inking(self.pens, choices.astype(int), np.zeros(network.n_edges, bool) if is_faint is None else is_faint)

    def width(self, strength: float) -> float:
        """Return the line width in points for an absolute strength."""
        return self.scale * self.thinning * (0.3 + 3 * strength / self.strongest)

    def dot_size(self, n_genes: int) -> float:
        """Return a gene's default diameter in points, which shrinks as genes get more numerous."""
        # Colours need more room to be told apart.
        return (
            self.scale * float(np.clip(28 / np.sqrt(max(n_genes, 1)), 1.8, 5.5)) * (1.25 if self.genes.colours else 1)
        )

    def legend(self, pens: list[Pen] | None = None, measure: str = "Strength") -> list[LegendEntry]:
        """List the pens, two sample widths and any special marks. ``measure`` names what the widths show."""
        middle, palette, pens = self.width(self.strongest / 2), self.palette, pens or self.pens
        entries = [LegendEntry(pen.name, pen.colour, middle, pen.dashed) for pen in pens]
        if self.truth:
            entries.append(LegendEntry("Missed", palette.muted, 0.6 * self.scale))
        if self.faint_above:
            faint = blend(palette.paper, pens[0].colour, FAINT)
            entries.append(LegendEntry("Faint: does not hold", faint, middle))
        entries += [
            LegendEntry(f"{measure} {self.strongest / 4:.2g}", palette.muted, self.width(self.strongest / 4)),
            LegendEntry(f"{self.strongest:.2g}", palette.muted, self.width(self.strongest)),
        ]
        if self.has_lone_genes and not self.genes.colours:
            entries.append(LegendEntry("No edges", palette.muted, 4, is_dot=True, is_hollow=True))
        if self.has_selection:
            entries.append(LegendEntry("Selected", palette.highlight, 5, is_dot=True))
        return entries


def full_width_strength(networks: Iterable[Network]) -> float:
    """Return the strength that gets the widest line: the largest, rounded up to a tenth, and at least 0.2."""
    strongest = max((np.abs(network.strengths).max(initial=0) for network in networks), default=0)
    return max(np.ceil(strongest * 10) / 10, 0.2)


def fdr_text(fdr: float) -> str:
    """Format a rate such as 0.05 as “5% FDR”."""
    return f"{100 * fdr:g}% FDR"
