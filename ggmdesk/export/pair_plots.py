"""The samples behind one edge, as figure descriptions."""

import numpy as np

from ggmdesk.analysis import Key, Results
from ggmdesk.export.figure import Axis, Dots, LegendEntry, Plot, spanning
from ggmdesk.network import Network
from ggmdesk.palette import Palette
from ggmdesk.prepare import Dataset
from ggmdesk.stats.adjustment import residuals
from ggmdesk.stats.correlation import correlate, standardise

_MOST_DOTS = 1500
_MOST_ADJUSTED_FOR = 100


def pair_plots(results: Results, key: Key, pair: tuple[int, ...], palette: Palette) -> list[Plot]:
    """Two genes against each other: as they are, and with the other genes' influence taken out."""
    dataset = results.data.datasets[key.group]
    given, description = _adjusted_for(dataset, results.network(*key), pair)
    first, second = (dataset.genes[gene] for gene in pair)
    sample_groups = np.array(dataset.sample_groups or [""] * len(dataset.values))
    shown = np.arange(len(sample_groups)) % -(-len(sample_groups) // _MOST_DOTS) == 0
    colours = {entry.text: entry.colour for entry in group_legend(dataset, palette)}
    size = 4.0 if len(sample_groups) < 300 else 2.2

    def scatter(points: np.ndarray, title: str) -> Plot:
        marks = [
            Dots(points[shown & (sample_groups == name)], colours.get(name, palette.gene), size, opacity=0.7)
            for name in dict.fromkeys(sample_groups.tolist())
        ]
        x, y = Axis(spanning(points[:, 0]), first), Axis(spanning(points[:, 1]), second)
        return Plot(marks, x, y, title, f"r = {correlate(standardise(points))[0, 1]:.2f}".replace("-", "−"))

    return [
        scatter(dataset.values[:, pair], "Centred by group" if dataset.is_centred else "As measured"),
        scatter(residuals(dataset.values, list(pair), given), description),
    ]


def group_legend(dataset: Dataset, palette: Palette) -> list[LegendEntry]:
    names = dict.fromkeys(dataset.sample_groups)
    if len(names) > len(palette.groups):
        return []
    return [LegendEntry(name, colour, 5, is_dot=True) for name, colour in zip(names, palette.groups, strict=False)]


def _adjusted_for(dataset: Dataset, network: Network, pair: tuple[int, ...]) -> tuple[np.ndarray, str]:
    """All other genes where the samples allow. Otherwise the pair's neighbours, which carry the same influence."""
    p = len(dataset.genes)
    if 1.5 * p <= dataset.n_effective and p <= _MOST_ADJUSTED_FOR:
        return np.delete(np.arange(p), pair), "Given the rest"
    neighbours, strengths = map(np.concatenate, zip(*map(network.edges_of, pair), strict=True))
    ranked = [gene for gene in dict.fromkeys(neighbours[np.argsort(-np.abs(strengths))].tolist()) if gene not in pair]
    return np.array(ranked[: min(dataset.n_effective // 3, _MOST_ADJUSTED_FOR)], int), "Given neighbours"
