"""Networks as figure descriptions."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from ggmdesk.analysis import Key, Results
from ggmdesk.export.figure import Axis, Dots, Figure, Labels, LegendEntry, Mark, Plot, Segments
from ggmdesk.network import Network
from ggmdesk.palette import LIGHT, Palette
from ggmdesk.problems import counted
from ggmdesk.simulation.scores import count, is_true

_WIDTH_BINS = 16
_UNCROWDED_EDGES = 400
_UNIT = Axis((-1, 1), shown=False)


@dataclass(frozen=True)
class Focus:
    """What the user has picked out: no gene, one gene, or the two ends of an edge."""

    genes: tuple[int, ...] = ()
    neighbourhood_only: bool = False
    against_truth: bool = True


NO_FOCUS = Focus()


@dataclass(frozen=True)
class NetworkStyle:
    """Shared by all panels, so that equal strengths look equal."""

    palette: Palette
    strongest: float
    scale: float = 1.0
    truth: Network | None = None  # if given, edges are coloured found, false and missed instead of by sign

    @classmethod
    def of(cls, results: Results, focus: Focus, palette: Palette = LIGHT, scale: float = 1.0) -> "NetworkStyle":
        strongest = full_width_strength(results.networks.values())
        return cls(palette, strongest, scale, results.truth if focus.against_truth else None)

    def width(self, strength: float) -> float:
        return self.scale * (0.3 + 3 * strength / self.strongest)

    def legend(self) -> list[LegendEntry]:
        middle, palette = self.width(self.strongest / 2), self.palette
        colours = [
            LegendEntry("Positive", palette.positive, middle),
            LegendEntry("Negative", palette.negative, middle, dashed=True),
        ]
        if self.truth:
            colours = [
                LegendEntry("Found", palette.found, middle),
                LegendEntry("False", palette.false, middle, dashed=True),
                LegendEntry("Missed", palette.muted, 0.6 * self.scale),
            ]
        return [
            *colours,
            LegendEntry(f"Strength {self.strongest / 4:.2g}", palette.muted, self.width(self.strongest / 4)),
            LegendEntry(f"{self.strongest:.2g} (partial correlation)", palette.muted, self.width(self.strongest)),
        ]


def full_width_strength(networks: Iterable[Network]) -> float:
    strongest = max((np.abs(network.strengths).max(initial=0) for network in networks), default=0)
    return max(np.ceil(strongest * 10) / 10, 0.2)


def shown_parts(network: Network, focus: Focus) -> tuple[np.ndarray, np.ndarray]:
    """Masks of the genes and of the edges that are drawn."""
    if not (focus.neighbourhood_only and focus.genes):
        return np.ones(len(network.genes), bool), np.ones(network.n_edges, bool)
    edges = np.isin(network.ends, focus.genes).sum(axis=1) > 0
    return np.isin(np.arange(len(network.genes)), [*focus.genes, *network.ends[edges].ravel()]), edges


def network_plot(results: Results, key: Key, style: NetworkStyle, focus: Focus = NO_FOCUS) -> Plot:
    if key not in results.fits:
        return Plot([], _UNIT, _UNIT, key.title, message=results.failures.get(key, "Not fitted"))
    plot = bare_network_plot(results.network(*key), results.positions, style, focus)
    return replace(plot, title=key.title, caption=_caption(results, key, style))


def bare_network_plot(network: Network, positions: np.ndarray, style: NetworkStyle, focus: Focus = NO_FOCUS) -> Plot:
    palette, focused = style.palette, list(focus.genes)
    genes, edges = shown_parts(network, focus)
    touching = np.isin(network.ends, focused).sum(axis=1) == len(focused)
    dot_size = style.scale * float(np.clip(28 / np.sqrt(len(genes)), 1.8, 5.5))
    fade = 0.7 if len(focused) == 2 else 0.3

    marks: list[Mark] = []
    if style.truth:
        true_genes, true_edges = shown_parts(style.truth, focus)
        missed = style.truth.ends[true_edges & ~is_true(style.truth, network)]
        marks.append(Segments(positions[missed], palette.muted, 0.6 * style.scale, opacity=0.55))
        genes = genes | true_genes
    marks += _edge_marks(network, edges & ~touching, positions, style, fade)
    if len(focused) == 2 and touching.any():
        halo = style.width(abs(network.strengths[touching][0])) + 4
        marks.append(Segments(positions[network.ends[touching]], palette.highlight, halo, opacity=0.8))
    marks += _edge_marks(network, edges & touching, positions, style, boost=bool(focused))
    joined = network.degrees > 0
    marks += [
        Dots(positions[genes & joined], palette.gene, dot_size, palette.paper),
        Dots(positions[genes & ~joined], palette.paper, 0.85 * dot_size, palette.muted),
        Dots(positions[focused], palette.highlight, dot_size + 2 * style.scale, palette.ink),
    ]
    importance = np.bincount(network.ends.ravel(), np.repeat(np.abs(network.strengths), 2), len(genes)).astype(float)
    importance[network.ends[touching]] += 1e6 * bool(focused)
    importance[focused] = np.inf
    order = np.argsort(-importance, kind="stable")
    order = order[genes[order]]
    names, busy_sides = [network.genes[k] for k in order], _busy_sides(network, positions)[order]
    marks.append(Labels(positions[order], names, palette.ink, dot_size, busy_sides, len(focused)))
    return Plot(marks, _UNIT, _UNIT, padding=(16, 12, 16, 12))


def _edge_marks(
    network: Network,
    which: np.ndarray,
    positions: np.ndarray,
    style: NetworkStyle,
    fade: float = 1.0,
    boost: bool = False,
) -> list[Segments]:
    """A batch for each colour and width, weakest first, since one pen per edge would be slow to draw."""
    strengths, ends, palette = network.strengths[which], network.ends[which], style.palette
    bins = np.minimum(np.abs(strengths) / style.strongest * _WIDTH_BINS, _WIDTH_BINS - 1).astype(int)
    if style.truth:
        is_dashed, colours, faintest = ~is_true(network, style.truth)[which], (palette.found, palette.false), 0.7
    else:
        is_dashed, colours, faintest = strengths < 0, (palette.positive, palette.negative), 0.28
    # Thousands of weak edges would otherwise add up to a solid patch that hides the strong ones.
    faintest *= min(1, (_UNCROWDED_EDGES / max(network.n_edges, 1)) ** 0.6)
    batches = 2 * bins + is_dashed
    marks = []
    for batch in np.unique(batches).tolist():
        share = (batch // 2 + 0.5) / _WIDTH_BINS
        opacity = 1.0 if boost else fade * min(1.0, faintest + 1.5 * share**1.2)
        width = style.width(share * style.strongest)
        marks.append(Segments(positions[ends[batches == batch]], colours[batch % 2], width, bool(batch % 2), opacity))
    return marks


def _busy_sides(network: Network, positions: np.ndarray) -> np.ndarray:
    """Unit vectors from each gene along its strong edges, which its label should keep off."""

    def unit(vectors: np.ndarray) -> np.ndarray:
        return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12)

    first, second = network.ends.T
    along = unit(positions[second] - positions[first]) * network.strengths[:, None] ** 2
    p = len(positions)
    return unit(np.column_stack([np.bincount(first, a, p) - np.bincount(second, a, p) for a in along.T]))


def _caption(results: Results, key: Key, style: NetworkStyle) -> str:
    network = results.network(*key)
    parts = [counted(network.n_edges, "edge") if network.n_edges else "No edges"]
    if style.truth:
        parts = ["{:,} found, {:,} false, {:,} missed".format(*count(network, style.truth))]
    if not results.is_tuned(key):
        parts.append("by hand")
    if not network.converged:
        parts.append("not converged")
    return ", ".join(parts)


def network_figure(results: Results, key: Key, focus: Focus = NO_FOCUS) -> Figure:
    style = NetworkStyle.of(results, focus, scale=1.3)
    width = float(np.clip(18 * np.sqrt(len(results.data.genes)), 120, 260))
    return Figure([[network_plot(results, key, style, focus)]], (width, 0.9 * width), style.legend())


def grid_rows(results: Results) -> list[list[Key]]:
    """A column for each method and a row for each group. A single row or column would be long and thin, so it wraps."""
    keys, n_columns = results.planned, len(results.methods)
    if n_columns == 1 or len(results.groups) == 1:
        n_columns = int(np.ceil(np.sqrt(len(keys))))
    return [keys[first : first + n_columns] for first in range(0, len(keys), n_columns)]


def grid_figure(results: Results, focus: Focus = NO_FOCUS) -> Figure:
    style = NetworkStyle.of(results, focus, scale=0.8)
    keys = [results.planned] if len(results.planned) <= 3 else grid_rows(results)
    rows = [[network_plot(results, key, style, focus) for key in row] for row in keys]
    width = max(183, 55 * len(rows[0])) if len(rows[0]) > 1 else 120
    return Figure(rows, (width, 0.95 * width / len(rows[0]) * len(rows) + 8), style.legend())
