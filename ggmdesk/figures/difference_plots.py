"""The pairs that differ between groups, as a network."""

from dataclasses import replace

import numpy as np

from ggmdesk.analysis import NetworkKey, Results
from ggmdesk.analysis.scenes import Scene, positions_for
from ggmdesk.analysis.viewport import NO_FOCUS, Focus
from ggmdesk.figures.figure import Figure
from ggmdesk.figures.network_plots import bare_network_plot
from ggmdesk.figures.network_style import Inking, NetworkStyle, Pen, fdr_text, full_width_strength
from ggmdesk.network import Network
from ggmdesk.network.estimate import Estimate
from ggmdesk.palette import LIGHT, Palette
from ggmdesk.problems import counted, listed

DIFFERENCES = NetworkKey("", "")
_MOST_PAIRS = 300
OVERALL_LEVEL = 0.05  # the p-value up to which networks are said to differ


def difference_scene(results: Results) -> tuple[Scene, np.ndarray]:
    """Just the pairs that differ at the view's FDR, and the index of the group that is apart in each.

    An edge's strength is the range of its partial correlations.
    """
    differences = results.differences
    assert differences is not None
    differs = np.flatnonzero(differences.q_values.at(differences.edge_index) <= results.view.fdr)[:_MOST_PAIRS]
    genes, ends = np.unique(differences.edge_index[differs], return_inverse=True)
    ranges, names = np.ptp(differences.strengths[differs], axis=1), tuple(differences.gene_names[k] for k in genes)
    estimate = Estimate.of_strengths(ends.reshape(-1, 2), ranges, len(genes))._replace(partial_correlations=ranges)
    network = Network(names, len(genes), results.view.fdr, estimate, ranges)
    holds = {DIFFERENCES: np.ones(len(differs), bool)}
    return Scene(genes, positions_for([network]), {DIFFERENCES: network}, holds), differences.apart[0][differs]


def difference_verdict(results: Results) -> str:
    """State whether the networks differ overall, at the 5% level, and which pairs, genes and modules do."""
    differences = results.differences
    assert differences is not None
    groups = " and ".join(differences.groups) if len(differences.groups) == 2 else listed(differences.groups)
    overall = "differ" if differences.p_value <= OVERALL_LEVEL else "show no clear difference overall"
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
    found += [f"module{'s' if len(modules) > 1 else ''} {listed(modules.module.tolist(), 6)}"] if len(modules) else []
    return f" Rewired: {'; '.join(found)}." if found else f" No {results.data.noun} or module is clearly rewired."


def difference_figure(
    results: Results, palette: Palette = LIGHT, focus: Focus = NO_FOCUS, scale: float = 1.3
) -> Figure:
    """Draw each differing pair in the colour of the group that is apart."""
    differences = results.differences
    assert differences is not None
    scene, highest = difference_scene(results)
    network = scene.networks[DIFFERENCES]
    colours = palette.of_groups(results.groups)
    how = "Higher" if len(differences.groups) == 2 else "Apart"
    pens = [Pen(f"{how} in {group}", colours[group], k % 2 == 1) for k, group in enumerate(differences.groups)]
    n_found, own = differences.n_found(results.view.fdr), Focus(scene.places_of(focus.genes))
    style = NetworkStyle(palette, full_width_strength([network]), scale)
    plot = bare_network_plot(network, scene.positions, style, own, Inking(pens, highest, ~scene.holds[DIFFERENCES]))
    caption = f"{counted(n_found, 'pair')} at {fdr_text(results.view.fdr)}; overall p = {differences.p_value:.2g}"
    message = "" if n_found else "No single pair differs beyond chance, so there is nothing to draw."
    plot = replace(plot, title="Differences in partial correlation", caption=caption, message=message)
    width = float(np.clip(17 * np.sqrt(len(scene.genes)), 89, 183))
    return Figure([[plot]], (width, 0.9 * width), style.legend(pens, "By") if n_found else [])
