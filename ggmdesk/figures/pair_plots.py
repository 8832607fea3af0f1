"""The samples behind one edge, as figure descriptions."""

from collections.abc import Sequence

import numpy as np

from ggmdesk.analysis import NetworkKey, Results
from ggmdesk.figures.figure import Axis, Dots, Figure, LegendEntry, Line, Mark, Plot, spanning
from ggmdesk.network import Network
from ggmdesk.palette import Palette
from ggmdesk.prepare import Dataset
from ggmdesk.stats.adjustment import residuals
from ggmdesk.stats.correlation import correlate, standardise

_MAX_DOTS = 1500
_MAX_ADJUSTED_FOR = 100


def pair_figure(results: Results, key: NetworkKey, pair: tuple[int, ...], palette: Palette, by_group: bool) -> Figure:
    """Plot two genes against each other: as they are, and with the other genes' influence taken out."""
    dataset = results.data.datasets[key.group]
    if by_group:
        colours = _group_colours(results, palette, results.compared_groups)
        plots = _group_plots(results, key, pair, colours)
    else:
        colours = _group_colours(results, palette, list(dict.fromkeys(dataset.sample_groups)))
        plots = _dataset_plots(dataset, results.network(*key), pair, colours, palette)
    return Figure([plots], (150, 70), [LegendEntry(name, colour, 5, is_dot=True) for name, colour in colours.items()])


def _group_colours(results: Results, palette: Palette, names: list[str]) -> dict[str, str]:
    return {name: colour for name, colour in palette.of_groups([*results.data.groups, *names]).items() if name in names}


def _dataset_plots(
    dataset: Dataset, network: Network, pair: tuple[int, ...], colours: dict[str, str], palette: Palette
) -> list[Plot]:
    given, description = _adjusted_for(dataset.n_effective, [network], pair)
    sample_groups = np.array(dataset.sample_groups or [""] * len(dataset.values))
    shown = _thinned(len(sample_groups), len(sample_groups))

    def scatter(points: np.ndarray, title: str) -> Plot:
        marks = [
            Dots(
                points[shown & (sample_groups == name)], colours.get(name, palette.gene), _dot_size(points), opacity=0.7
            )
            for name in dict.fromkeys(sample_groups.tolist())
        ]
        return _plot(marks, points, dataset.genes, pair, title, [correlate(standardise(points))[0, 1]])

    return [
        scatter(dataset.values[:, pair], "Centred by group" if dataset.is_centred else "As fitted"),
        scatter(residuals(dataset.values, list(pair), given), description),
    ]


def _group_plots(results: Results, key: NetworkKey, pair: tuple[int, ...], colours: dict[str, str]) -> list[Plot]:
    """Each group is adjusted by itself, and has its own trend line."""
    datasets = [results.data.datasets[name] for name in colours]
    # The same genes are adjusted for in every group, or their slopes could not be compared.
    networks = [network for other, network in results.networks.items() if other.method == key.method]
    given, description = _adjusted_for(min(dataset.n_effective for dataset in datasets), networks, pair)

    def scatter(group_points: list[np.ndarray], title: str) -> Plot:
        all_points, marks, correlations = np.concatenate(group_points), list[Mark](), []
        for points, colour in zip(group_points, colours.values(), strict=True):
            marks.append(
                Dots(points[_thinned(len(points), len(all_points))], colour, _dot_size(all_points), opacity=0.6)
            )
        for points, colour in zip(group_points, colours.values(), strict=True):
            r, (x, y), (x_sd, y_sd) = correlate(standardise(points))[0, 1], points.mean(axis=0), points.std(axis=0)
            marks.append(Line(np.array([(x + k * x_sd, y + k * r * y_sd) for k in (-2, 2)]), colour, 2))
            correlations.append(r)
        return _plot(marks, all_points, results.data.genes, pair, title, correlations)

    return [
        scatter([dataset.values[:, pair] for dataset in datasets], "As fitted"),
        scatter([residuals(dataset.values, list(pair), given) for dataset in datasets], description),
    ]


def _plot(
    marks: Sequence[Mark], points: np.ndarray, genes: tuple[str, ...], pair: tuple[int, ...], title: str,
    correlations: list[float],
) -> Plot:  # fmt: skip
    x, y = (Axis(spanning(values), genes[gene]) for values, gene in zip(points.T, pair, strict=True))
    return Plot(marks, x, y, title, "r " + ", ".join(f"{r:.2f}" for r in correlations).replace("-", "−"))


def _thinned(n_points: int, n_in_plot: int) -> np.ndarray:
    return np.arange(n_points) % -(-n_in_plot // _MAX_DOTS) == 0


def _dot_size(points: np.ndarray) -> float:
    return 4.0 if len(points) < 300 else 2.2


def _adjusted_for(n_samples: int, networks: list[Network], pair: tuple[int, ...]) -> tuple[np.ndarray, str]:
    """All other genes where the samples allow. Otherwise the pair's neighbours, which carry the same influence."""
    p = len(networks[0].genes)
    if 1.5 * p <= n_samples and p <= _MAX_ADJUSTED_FOR:
        return np.delete(np.arange(p), pair), "Given the rest"
    around = [network.edges_of(gene) for network in networks for gene in pair]
    neighbours, strengths = map(np.concatenate, zip(*around, strict=True))
    ranked = [gene for gene in dict.fromkeys(neighbours[np.argsort(-np.abs(strengths))].tolist()) if gene not in pair]
    return np.array(ranked[: min(n_samples // 3, _MAX_ADJUSTED_FOR)], int), "Given neighbours"
