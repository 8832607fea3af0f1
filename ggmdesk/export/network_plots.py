"""Networks as figure descriptions."""

from dataclasses import dataclass

import numpy as np

from ggmdesk.analysis import Key, Results
from ggmdesk.export.figure import Axis, Dots, Figure, Labels, LegendEntry, Mark, Plot, Segments
from ggmdesk.network import Network
from ggmdesk.palette import LIGHT, Palette
from ggmdesk.problems import counted

_WIDTH_BINS = 16
_UNIT = Axis((-1, 1), shown=False)


@dataclass(frozen=True)
class Focus:
    """What the user has picked out: no gene, one gene, or the two ends of an edge."""

    genes: tuple[int, ...] = ()
    neighbourhood_only: bool = False


NO_FOCUS = Focus()


@dataclass(frozen=True)
class NetworkStyle:
    """Shared by all panels, so that equal strengths look equal."""

    palette: Palette
    strongest: float
    scale: float = 1.0

    @classmethod
    def of(cls, results: Results, palette: Palette = LIGHT, scale: float = 1.0) -> "NetworkStyle":
        strongest = max((np.abs(n.strengths).max(initial=0) for n in results.networks.values()), default=0)
        return cls(palette, max(np.ceil(strongest * 10) / 10, 0.2), scale)

    def width(self, strength: float) -> float:
        return self.scale * (0.3 + 3 * strength / self.strongest)

    def legend(self) -> list[LegendEntry]:
        middle, palette = self.width(self.strongest / 2), self.palette
        return [
            LegendEntry("Positive", palette.positive, middle),
            LegendEntry("Negative", palette.negative, middle, dashed=True),
            LegendEntry(f"Strength {self.strongest / 4:.2g}", palette.muted, self.width(self.strongest / 4)),
            LegendEntry(f"{self.strongest:.2g} (partial correlation)", palette.muted, self.width(self.strongest)),
        ]


def shown_parts(network: Network, focus: Focus) -> tuple[np.ndarray, np.ndarray]:
    """Masks of the genes and of the edges that are drawn."""
    if not (focus.neighbourhood_only and focus.genes):
        return np.ones(len(network.genes), bool), np.ones(network.n_edges, bool)
    edges = np.isin(network.ends, focus.genes).sum(axis=1) > 0
    return np.isin(np.arange(len(network.genes)), [*focus.genes, *network.ends[edges].ravel()]), edges


def network_plot(results: Results, key: Key, style: NetworkStyle, focus: Focus = NO_FOCUS) -> Plot:
    if key not in results.fits:
        return Plot([], _UNIT, _UNIT, key.title, message=results.failures.get(key, "Not fitted"))
    network, positions, palette = results.network(*key), results.positions, style.palette
    genes, edges = shown_parts(network, focus)
    focused = list(focus.genes)
    touching = np.isin(network.ends, focused).sum(axis=1) == len(focused)
    dot_size = style.scale * float(np.clip(28 / np.sqrt(len(genes)), 1.8, 5.5))

    marks: list[Mark] = [
        *_edge_marks(network, edges & ~touching, positions, style, fade=0.7 if len(focused) == 2 else 0.3)
    ]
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
    return Plot(marks, _UNIT, _UNIT, key.title, _caption(results, key), padding=(16, 12, 16, 12))


def _edge_marks(
    network: Network,
    which: np.ndarray,
    positions: np.ndarray,
    style: NetworkStyle,
    fade: float = 1.0,
    boost: bool = False,
) -> list[Segments]:
    """A batch for each sign and width, weakest first, since one pen per edge would be slow to draw."""
    strengths, ends = network.strengths[which], network.ends[which]
    bins = np.minimum(np.abs(strengths) / style.strongest * _WIDTH_BINS, _WIDTH_BINS - 1).astype(int)
    batches = 2 * bins + (strengths < 0)
    marks = []
    for batch in np.unique(batches).tolist():
        share, negative = (batch // 2 + 0.5) / _WIDTH_BINS, bool(batch % 2)
        marks.append(
            Segments(
                positions[ends[batches == batch]],
                style.palette.negative if negative else style.palette.positive,
                style.width(share * style.strongest),
                dashed=negative,
                opacity=1.0 if boost else fade * min(1.0, 0.28 + 1.5 * share),
            )
        )
    return marks


def _busy_sides(network: Network, positions: np.ndarray) -> np.ndarray:
    """Unit vectors from each gene along its strong edges, which its label should keep off."""

    def unit(vectors: np.ndarray) -> np.ndarray:
        return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12)

    first, second = network.ends.T
    along = unit(positions[second] - positions[first]) * network.strengths[:, None] ** 2
    p = len(positions)
    return unit(np.column_stack([np.bincount(first, a, p) - np.bincount(second, a, p) for a in along.T]))


def _caption(results: Results, key: Key) -> str:
    network = results.network(*key)
    parts = [counted(network.n_edges, "edge") if network.n_edges else "No edges"]
    if not results.is_tuned(key):
        parts.append("set by hand")
    if not network.converged:
        parts.append("not converged")
    return ", ".join(parts)


def network_figure(results: Results, key: Key, focus: Focus = NO_FOCUS) -> Figure:
    style = NetworkStyle.of(results, scale=1.3)
    width = float(np.clip(18 * np.sqrt(len(results.data.genes)), 120, 260))
    return Figure([[network_plot(results, key, style, focus)]], (width, 0.9 * width), style.legend())


def grid_figure(results: Results, focus: Focus = NO_FOCUS) -> Figure:
    """Every network, with a column for each method and a row for each group."""
    style = NetworkStyle.of(results, scale=0.8)
    rows = [[network_plot(results, Key(m, group), style, focus) for m in results.methods] for group in results.groups]
    width = 183 if len(results.methods) > 1 else 120
    return Figure(rows, (width, 0.9 * width / len(results.methods) * len(rows) + 8), style.legend())
