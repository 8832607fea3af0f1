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
    """Return the pairs that differ at the view's FDR, and the index of the group that is apart in each.

    An edge's strength is the range of its partial correlations. If no pair differs, those that come nearest are given.
    """
    differences = results.differences
    assert differences is not None
    differs, p = differences.q_values.at(differences.edge_index) <= results.view.fdr, len(differences.gene_names)
    differs[:_NEAREST] |= not differs.any()
    edge_index, ranges = differences.edge_index[differs], np.ptp(differences.strengths[differs], axis=1)
    estimate = Estimate.of_strengths(edge_index, ranges, p)._replace(partial_correlations=ranges)
    return Network(differences.gene_names, p, results.view.fdr, estimate, ranges), differences.apart[0][differs]


def difference_verdict(results: Results) -> str:
    """State whether the networks differ overall, at the 5% level, and which pairs, genes and modules do."""
    differences = results.differences
    assert differences is not None
    groups = " and ".join(differences.groups) if len(differences.groups) == 2 else listed(differences.groups)
    overall = "differ" if differences.p_value <= 0.05 else "show no clear difference overall"
    count = differences.n_found(results.view.fdr)
    pairs = f"{counted(count, 'pair')} {'differs' if count == 1 else 'differ'}" if count else "No single pair differs"
    how = f"{differences.n_permutations:,} {'paired ' if differences.is_paired else ''}permutations"
    level = fdr_text(results.view.fdr)
    whole = f"The networks of {groups} {overall} (p = {differences.p_value:.2g}, {how})."
    return f"{whole} {pairs} at {level}.{_rewired(results)}"


def _rewired(results: Results) -> str:
    if (differences := results.differences) is None or differences.rewiring is None:
        return ""
    genes, modules = (
        table[table.q_value <= results.view.fdr] for table in (differences.genes(), differences.modules())
    )
    found = [listed(genes.gene.tolist(), 6)] if len(genes) else []
    found += [f"module {listed(modules.module.tolist(), 6)}"] if len(modules) else []
    return f" Rewired: {'; '.join(found)}." if found else " No gene or module is clearly rewired."


def difference_figure(
    results: Results, palette: Palette = LIGHT, focus: Focus = NO_FOCUS, scale: float = 1.3
) -> Figure:
    """Draw each differing pair in the colour of the group that is apart or, if none does, the nearest faintly."""
    differences = results.differences
    assert differences is not None
    network, highest = difference_network(results)
    colours = palette.of_groups(results.groups)
    how = "Higher" if len(differences.groups) == 2 else "Apart"
    pens = [Pen(f"{how} in {group}", colours[group], k % 2 == 1) for k, group in enumerate(differences.groups)]
    n_found, fdr = differences.n_found(results.view.fdr), results.view.fdr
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
    caption = f"{counted(n_found, 'pair')} at {fdr_text(results.view.fdr)}; overall p = {differences.p_value:.2g}"
    plot = replace(plot, title="Differences in partial correlation", caption=caption)
    return Figure([[plot]], single_network_size(results), style.legend(pens, "By"))
