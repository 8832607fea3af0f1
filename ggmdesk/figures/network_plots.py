"""Networks as figure descriptions."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from ggmdesk.analysis import NetworkKey, Results
from ggmdesk.analysis.viewport import NO_FOCUS, WHOLE_VIEWPORT, Focus, Viewport
from ggmdesk.figures.figure import Axis, Dots, Figure, Labels, LegendEntry, Mark, Plot, Segments
from ggmdesk.figures.gene_style import GeneStyle
from ggmdesk.figures.labels import shortened
from ggmdesk.figures.network_style import FAINT, Inking, NetworkStyle, fdr_text
from ggmdesk.network import Network
from ggmdesk.problems import counted
from ggmdesk.simulation.scores import count, is_true

MOST_DRAWN = 50_000
_WIDTH_BINS = 16
_UNCROWDED_EDGES = 400
_LONGEST_NAME = 28
_MAX_AVOIDED = 40  # edges that labels keep off
_UNIT = Axis((-1, 1), shown=False)


def shown_parts(network: Network, focus: Focus) -> tuple[np.ndarray, np.ndarray]:
    """Return masks of the genes and of the edges that are drawn."""
    if not (focus.neighbourhood_only and focus.genes):
        return np.ones(len(network.genes), bool), np.ones(network.n_edges, bool)
    edges = _count_endpoints_in(network, focus.genes) > 0
    return np.isin(np.arange(len(network.genes)), [*focus.genes, *network.edge_index[edges].ravel()]), edges


def _count_endpoints_in(network: Network, genes: Sequence[int]) -> np.ndarray:
    first, second = network.edge_index.T
    return sum(((first == gene) | (second == gene) for gene in genes), np.zeros(network.n_edges, np.int8))


def drawn_network(results: Results, key: NetworkKey, focus: Focus) -> Network:
    """Return the shown edges or, if there are too many to see, the strongest and the selection's."""
    network = results.shown(key)
    if network.n_edges <= MOST_DRAWN:
        return network
    sizes = np.abs(network.strengths)
    return network.subset(
        (sizes >= np.partition(sizes, -MOST_DRAWN)[-MOST_DRAWN]) | (_count_endpoints_in(network, focus.genes) > 0)
    )


def network_plot(results: Results, key: NetworkKey, style: NetworkStyle, focus: Focus = NO_FOCUS) -> Plot:
    """Draw one network with its title and caption or, if it has no fit, a panel that says why."""
    if key not in results.fits:
        failure = results.failures.get(key)
        return Plot([], _UNIT, _UNIT, key.title, message=failure.message if failure else "Not fitted")
    network = drawn_network(results, key, focus)
    marked = _centre_of(results)
    is_faint = ~results.evidence(key.group).holds(network.edge_index, results.view.fdr)
    plot = bare_network_plot(network, results.positions, style, focus, style.inking(network, is_faint), key, marked)
    caption = _caption(results, key, style)
    if focus.neighbourhood_only and focus.genes:
        caption += "; only the selection's are drawn"
    return replace(plot, title=key.title, caption=caption)


def _centre_of(results: Results) -> str | None:
    """The gene that the others were chosen around."""
    wanted = results.recipe.neighbors_of
    return wanted and next(iter(results.data.search.exact(wanted)), None)


def bare_network_plot(
    network: Network,
    positions: np.ndarray,
    style: NetworkStyle,
    focus: Focus = NO_FOCUS,
    inking: Inking | None = None,
    key: NetworkKey | None = None,
    marked: str | None = None,
) -> Plot:
    """Draw any network's edges, genes and labels at (p, 2) ``positions`` from −1 to 1, with no title.

    ``inking`` replaces the style's choice of pens, and ``key`` looks up the genes' colours and sizes in the style.
    The ``marked`` gene has a ring.
    """
    palette, focused, inking = style.palette, list(focus.genes), inking or style.inking(network)
    genes, edges = shown_parts(network, focus)
    touching = _count_endpoints_in(network, focused) == len(focused)
    fade = 0.7 if len(focused) == 2 else 0.45

    marks: list[Mark] = []
    if style.truth:
        true_genes, true_edges = shown_parts(style.truth, focus)
        missed = style.truth.edge_index[true_edges & ~is_true(style.truth, network)]
        marks.append(Segments(positions[missed], palette.muted, 0.6 * style.scale, opacity=0.55))
        genes = genes | true_genes
    marks += _edge_marks(network, edges & ~touching, positions, style, inking, fade)
    if len(focused) == 2 and touching.any():
        halo = style.width(abs(network.strengths[touching][0])) + 4
        marks.append(Segments(positions[network.edge_index[touching]], palette.highlight, halo, opacity=0.8))
    marks += _edge_marks(network, edges & touching, positions, style, inking, boost=bool(focused))
    sizes = style.dot_size(len(genes)) * style.genes.sizes.get(key, np.where(network.degrees > 0, 1, 0.85))
    ringed = [network.genes.index(marked)] if marked in network.genes else []
    marks += [Dots(positions[[gene]], palette.paper, sizes[gene] + 6 * style.scale, palette.ink) for gene in ringed]
    marks += _gene_marks(network, genes, focused, positions, sizes, style.genes.colours.get(key), style)
    importance = network.total_strengths
    if focused:
        importance[network.edge_index[touching]] += 1e6
    importance[bold := list({*focused, *ringed})] = np.inf
    order = np.argsort(-importance, kind="stable")
    marks.append(
        _labels(network, order[genes[order]], edges & ~inking.is_faint, positions, sizes, palette.ink, len(bold))
    )
    return Plot(marks, _UNIT, _UNIT, padding=(16, 12, 16, 12))


def _gene_marks(
    network: Network, shown: np.ndarray, focused: list[int], positions: np.ndarray, sizes: np.ndarray,
    colours: np.ndarray | None, style: NetworkStyle,
) -> list[Dots]:  # fmt: skip
    palette, connected, isolated = style.palette, shown & (network.degrees > 0), shown & (network.degrees == 0)
    if colours is not None:
        halo = Dots(positions[focused], palette.highlight, sizes[focused] + 5 * style.scale)
        return [halo, Dots(positions[shown], colours[shown].tolist(), sizes[shown], palette.gene)]
    return [
        Dots(positions[connected], palette.gene, sizes[connected], palette.paper),
        Dots(positions[isolated], palette.paper, sizes[isolated], palette.muted),
        Dots(positions[focused], palette.highlight, sizes[focused] + 2 * style.scale, palette.ink),
    ]


def _labels(
    network: Network, genes: np.ndarray, is_solid: np.ndarray, positions: np.ndarray, sizes: np.ndarray, colour: str,
    n_bold: int,
) -> Labels:  # fmt: skip
    label_index, solid = np.zeros(len(positions), int), np.flatnonzero(is_solid)
    label_index[genes] = np.arange(len(genes))
    avoided = network.edge_index[solid[np.argsort(-np.abs(network.strengths[solid]))[:_MAX_AVOIDED]]]
    names, busy_sides = (
        _short_names(network.genes)[genes].tolist(),
        _busy_sides(network, positions),
    )
    return Labels(positions[genes], names, colour, sizes[genes], busy_sides[genes], n_bold, label_index[avoided])


@lru_cache(4)
def _short_names(genes: tuple[str, ...]) -> np.ndarray:
    return np.array([shortened(name, _LONGEST_NAME) for name in genes], object)


def _edge_marks(
    network: Network,
    mask: np.ndarray,
    positions: np.ndarray,
    style: NetworkStyle,
    inking: Inking,
    fade: float = 1.0,
    boost: bool = False,
) -> list[Segments]:
    """A batch for each pen and width, faint and weak ones first, since one pen per edge would be slow to draw."""
    edge_index, n_pens = network.edge_index.compress(mask, 0), len(inking.pens)
    bins = np.minimum(np.abs(network.strengths[mask]) / style.strongest * _WIDTH_BINS, _WIDTH_BINS - 1).astype(int)
    batches = (~inking.is_faint[mask] * _WIDTH_BINS + bins) * n_pens + inking.choices[mask]
    # Thousands of edges would otherwise add up to a solid patch that hides the strong ones.
    thinning = [min(1, (_UNCROWDED_EDGES / max(n, 1)) ** 0.6) for n in (network.n_edges, (~inking.is_faint).sum())]
    marks, counts = [], np.bincount(batches)
    lines = np.split(
        positions.take(edge_index.take(batches.astype(np.int16).argsort(kind="stable"), 0), 0), counts.cumsum()
    )
    for batch in np.flatnonzero(counts).tolist():
        (holds, size), pen = divmod(batch // n_pens, _WIDTH_BINS), inking.pens[batch % n_pens]
        fraction = (size + 0.5) / _WIDTH_BINS
        opacity = min(1.0, 0.85 * thinning[1] + fraction) if holds else FAINT * min(1.0, thinning[0] + fraction)
        opacity = (1.0 if holds else FAINT) if boost else fade * opacity
        width = style.width(fraction * style.strongest)
        marks.append(Segments(lines[batch], pen.colour, width, pen.dashed, opacity))
    return marks


def _busy_sides(network: Network, positions: np.ndarray) -> np.ndarray:
    """Unit vectors from each gene along its strong edges, which its label should keep off."""

    def unit(vectors: np.ndarray) -> np.ndarray:
        return vectors / (np.sqrt(vectors[:, :1] ** 2 + vectors[:, 1:] ** 2) + 1e-12)

    first, second = network.edge_index.T
    along = unit(positions.take(second, 0) - positions.take(first, 0)) * network.strengths[:, None] ** 2
    p = len(positions)
    return unit(np.column_stack([np.bincount(first, a, p) - np.bincount(second, a, p) for a in along.T]))


def _caption(results: Results, key: NetworkKey, style: NetworkStyle) -> str:
    network, shown = results.network(*key), results.shown(key)
    parts = [counted(network.n_edges, "edge") if network.n_edges else "No edges"]
    if shown is not network:
        parts = [f"{shown.n_edges:,} of {counted(network.n_edges, 'edge')}"]
    if style.truth and style.is_simulated:
        parts = ["{:,} found, {:,} false, {:,} missed".format(*count(shown, style.truth))]
    if shown.n_edges:
        parts.append(f"{results.holds(key)[results.is_shown(key)].sum():,} at {fdr_text(results.view.fdr)}")
    if style.truth and not style.is_simulated:
        parts.append(f"{count(shown, style.truth).tp:,} of the reference's {style.truth.n_edges:,}")
    if shown.n_edges > MOST_DRAWN:
        parts.append(f"the strongest {MOST_DRAWN:,} drawn")
    if results.chosen_by(key) == "hand":
        parts.append("by hand")
    if not network.converged:
        parts.append("not converged")
    return ", ".join(parts)


def network_figure(results: Results, key: NetworkKey, viewport: Viewport = WHOLE_VIEWPORT) -> Figure:
    """Draw one network with its legends, at the viewport's selection and zoom."""
    style = NetworkStyle.of(results, viewport.focus, scale=1.3, genes=GeneStyle.of(results, [key]))
    if results.network(*key).is_signed or style.truth:
        legend = style.legend(style.pens[:2])
    else:
        legend = style.legend(style.pens[2:], "As in a correlation of")
    plot = zoomed(network_plot(results, key, style, viewport.focus), viewport)
    return Figure([[plot]], single_network_size(results), legend, gene_legend(results, style))


def zoomed(plot: Plot, viewport: Viewport) -> Plot:
    """Crop a plot to the viewport's zoom, if it has one."""
    if viewport.zoom is None:
        return plot
    x, y = (Axis(limits, shown=False) for limits in viewport.zoom)
    return replace(plot, x=x, y=y, padding=(0, 0, 0, 0))


def gene_legend(results: Results, style: NetworkStyle) -> list[LegendEntry]:
    """List what the genes' colours and sizes mean, with dots as large as those in the plot."""
    return style.genes.legend(style.dot_size(len(results.data.genes)), style.palette)


def single_network_size(results: Results) -> tuple[float, float]:
    """Return a width and height in mm, which grow with the square root of the number of genes."""
    width = float(np.clip(18 * np.sqrt(len(results.data.genes)), 120, 260))
    return width, 0.9 * width


def grid_rows(results: Results) -> list[list[NetworkKey]]:
    """Arrange the networks with a column for each method and a row for each group. A lone row or column wraps."""
    keys, n_columns = results.planned, len(results.methods)
    if n_columns == 1 or len(results.groups) == 1:
        n_columns = int(np.ceil(np.sqrt(len(keys))))
    return [keys[first : first + n_columns] for first in range(0, len(keys), n_columns)]


def grid_figure(results: Results, viewport: Viewport = WHOLE_VIEWPORT) -> Figure:
    """Draw every planned network as a panel, with one layout and one scale of widths for all."""
    style = NetworkStyle.of(results, viewport.focus, scale=0.8, genes=GeneStyle.of(results, list(results.networks)))
    keys = [results.planned] if len(results.planned) <= 3 else grid_rows(results)
    rows = [[zoomed(network_plot(results, key, style, viewport.focus), viewport) for key in row] for row in keys]
    width = max(183, 45 * len(rows[0])) if len(rows[0]) > 1 else 120
    height = 0.95 * width / len(rows[0]) * len(rows) + 8
    return Figure(rows, (width, height), style.legend(), gene_legend(results, style))
