"""The pairs that differ between groups, as a network on the shared layout."""

from dataclasses import replace

import numpy as np

from ggmdesk.analysis import Results
from ggmdesk.analysis.viewport import NO_FOCUS, Focus
from ggmdesk.figures.figure import Figure
from ggmdesk.figures.network_plots import bare_network_plot, single_network_size
from ggmdesk.figures.network_style import Inking, NetworkStyle, Pen, fdr_text, full_width_strength
from ggmdesk.network import Network
from ggmdesk.network.estimate import Estimate
from ggmdesk.palette import LIGHT, Palette
from ggmdesk.problems import counted, listed

_NEAREST = 10


def difference_network(results: Results) -> tuple[Network, np.ndarray]:
    """The pairs that differ at the recipe's FDR, each as strong as its range, and the group where each is highest.

    If there are none, it has those that come nearest.
    """
    found = results.differences
    assert found is not None
    differs, p = found.q_values.at(found.edge_index) <= results.view.fdr, len(found.genes)
    differs[:_NEAREST] |= not differs.any()
    edge_index, ranges = found.edge_index[differs], np.ptp(found.strengths[differs], axis=1)
    estimate = Estimate.of_strengths(edge_index, ranges, p)._replace(partial_correlations=ranges)
    return Network(found.genes, p, results.view.fdr, estimate, ranges), found.strengths[differs].argmax(axis=1)


def difference_verdict(results: Results) -> str:
    found = results.differences
    assert found is not None
    groups = " and ".join(found.groups) if len(found.groups) == 2 else listed(found.groups)
    overall = "differ" if found.p_value <= 0.05 else "show no clear difference overall"
    count = found.n_found(results.view.fdr)
    pairs = f"{counted(count, 'pair')} differ{'s' * (count == 1)}" if count else "No single pair differs"
    how = f"{found.n_permutations:,} {'paired ' * found.is_paired}permutations"
    level = fdr_text(results.view.fdr)
    return f"The networks of {groups} {overall} (p = {found.p_value:.2g}, {how}). {pairs} at {level}."


def difference_figure(
    results: Results, palette: Palette = LIGHT, focus: Focus = NO_FOCUS, scale: float = 1.3
) -> Figure:
    found = results.differences
    assert found is not None
    network, highest = difference_network(results)
    colours = palette.of_groups(results.groups)
    pens = [Pen(f"Higher in {group}", colours[group], k % 2 == 1) for k, group in enumerate(found.groups)]
    n_found, fdr = found.n_found(results.view.fdr), results.view.fdr
    style = NetworkStyle(
        palette,
        full_width_strength([network]),
        scale,
        faint_above=None if n_found else fdr,
        has_selection=bool(focus.genes),
    )
    plot = bare_network_plot(
        network, results.positions, style, focus, Inking(pens, highest, np.full(len(highest), not n_found))
    )
    caption = f"{counted(n_found, 'pair')} at {fdr_text(results.view.fdr)}; overall p = {found.p_value:.2g}"
    plot = replace(plot, title="Differences in partial correlation", caption=caption)
    return Figure([[plot]], single_network_size(results), style.legend(pens, "By"))
