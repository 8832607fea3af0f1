"""A scene's networks, and the map of a large network's modules."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ggmdesk.analysis import NetworkKey, Results
from ggmdesk.analysis.composition import Composition, Scope
from ggmdesk.analysis.references import LEAST_GENES
from ggmdesk.analysis.scenes import Scene
from ggmdesk.analysis.viewport import NO_FOCUS, Focus
from ggmdesk.figures.figure import Axis, Dots, Labels, LegendEntry, Mark, Plot, Segments, Texts
from ggmdesk.figures.gene_style import PLAIN_GENES, GeneStyle, by_level
from ggmdesk.figures.labels import shortened
from ggmdesk.figures.network_plots import bare_network_plot
from ggmdesk.figures.network_style import FAINT, NetworkStyle, fdr_text, full_width_strength
from ggmdesk.jobs import CancelToken
from ggmdesk.network.forces import by_forces
from ggmdesk.palette import LIGHT, Palette, blend
from ggmdesk.problems import counted

MOST_DRAWN_SINGLY = 250  # linked genes. With more, an overview is a map of the modules.
_MODULES_ON_MAP, _HUBS_NAMED, _LONGEST_NAME, _LINKS_AT_FULL_WIDTH = 24, 12, 36, 90


def module_titles(modules: pd.DataFrame) -> dict[int, str]:
    """From `Results.modules`: each one's name or, if no set gives it one, its most strongly joined gene."""
    return {row.module: row.name or f"around {row.hub}" for row in modules.itertuples()}


def scene_style(results: Results, scene: Scene, colour: str, palette: Palette, scale: float) -> NetworkStyle:
    """One style for all of a scene's networks. ``colour`` is as in a `Composition`."""
    genes = PLAIN_GENES
    if colour == "level" and len(results.compared_groups) > 1:
        colours, samples = by_level(results.data, results.compared_groups, palette)
        genes = GeneStyle({None: colours[scene.genes]}, colour_samples=samples)
    elif colour == "module":
        genes = _by_module(results, scene, palette)
    networks, has_faint = scene.networks.values(), not all(holds.all() for holds in scene.holds.values())
    n_links = max(1, *(network.n_edges for network in networks))
    return NetworkStyle(
        palette, full_width_strength(networks), scale, faint_above=results.view.fdr if has_faint else None,
        has_unsigned=not all(network.is_signed for network in networks), genes=genes,
        thinning=float(np.clip(np.sqrt(_LINKS_AT_FULL_WIDTH / n_links), 0.45, 1)),
    )  # fmt: skip


def _by_module(results: Results, scene: Scene, palette: Palette) -> GeneStyle:
    in_all = results.shown(results.main_key).modules
    modules, table = in_all[scene.genes], results.modules()
    present, counts = np.unique(modules[modules > 0], return_counts=True)
    present = present[np.argsort(-counts, kind="stable")]
    largest = np.sort(present[np.bincount(in_all)[present] >= LEAST_GENES][: len(palette.categories)])
    # Where it can, a module keeps its colour from view to view.
    places = largest - 1 if largest.max(initial=0) <= len(palette.categories) else range(len(largest))
    known = {module: palette.categories[place] for module, place in zip(largest.tolist(), places, strict=True)}
    if not known:
        return PLAIN_GENES
    titles = module_titles(table[table.module.isin(largest)])
    samples = [(f"Module {module}, {shortened(titles[module], 60)}", colour) for module, colour in known.items()]
    samples += [] if np.isin(modules, largest).all() else [(f"Other {results.data.noun}s", palette.border)]
    return GeneStyle({None: np.array([known.get(module, palette.border) for module in modules])}, {}, samples)


def scene_legend(style: NetworkStyle, scene: Scene) -> list[LegendEntry]:
    """What the lines mean, in plain words. It has only the kinds that are drawn."""
    used = {choice for network in scene.networks.values() for choice in style.inking(network).choices.tolist()}
    words, middle = (
        ("Rise and fall together", "One rises as the other falls", "Depend"),
        style.width(style.strongest / 2),
    )
    entries = [LegendEntry(words[k], pen.colour, middle, pen.dashed) for k, pen in enumerate(style.pens) if k in used]
    if style.faint_above:
        faint = blend(style.palette.paper, style.palette.positive, FAINT)
        entries.append(LegendEntry("Faint: may be chance", faint, middle))
    weak, strong = style.strongest / 4, style.strongest
    widths = [(f"Partial correlation: {weak:.2g}", weak), (f"{strong:.2g}", strong)] if used else []
    return entries + [LegendEntry(text, style.palette.muted, style.width(strength)) for text, strength in widths]


def scene_plot(
    scene: Scene, key: NetworkKey, style: NetworkStyle, focus: Focus = NO_FOCUS, marked: str | None = None
) -> Plot:
    """One of the scene's networks. The ``marked`` gene, such as a neighbourhood's own, has a ring."""
    network, places = scene.networks[key], scene.places_of(focus.genes)
    # Selecting fades the other edges, which the marked gene has no need of.
    own = NO_FOCUS if [network.genes[place] for place in places] == [marked] else Focus(places)
    plot = bare_network_plot(
        network, scene.positions, style, own, style.inking(network, ~scene.holds[key]), marked=marked
    )
    return replace(plot, padding=(26, 16, 26, 16))


def link_caption(results: Results, scene: Scene, key: NetworkKey) -> str:
    """How many links are drawn, and how far they can be trusted."""
    holds, noun = scene.holds[key], results.data.noun
    parts = [f"{counted(int(holds.sum()), 'direct link')} at {fdr_text(results.view.fdr)}"]
    parts += [] if holds.all() else [f"{(~holds).sum():,} faint"]
    parts += [f"{n_weaker:,} weaker not drawn"] if (n_weaker := scene.n_weaker.get(key)) else []
    parts += [f"{counted(scene.n_left_out, f'more {noun}')} not drawn"] if scene.n_left_out else []
    return ", ".join(parts)


def scope_title(results: Results, scope: Scope) -> str:
    """What a part of the network is, or "" for the whole."""
    if scope.module:
        titles = module_titles(results.modules()[scope.module - 1 : scope.module])
        return f"Module {scope.module}, {titles.get(scope.module, 'empty')}"
    return f"{scope.around} and its neighbours{' and theirs' if scope.depth > 1 else ''}" if scope.around else ""


def shared_labels(scene: Scene, figure: Composition, style: NetworkStyle, listed: Sequence[int]) -> Labels:
    """Names that are the same, and in the same places, in each of the scene's panels."""
    networks = list(scene.networks.values())
    names, strengths = networks[0].genes, np.sum([network.total_strengths for network in networks], axis=0)
    is_marked = np.array([name == figure.scope.around for name in names], bool)
    is_named = {
        "all": np.ones(len(names), bool),
        "hubs": np.argsort(np.argsort(-strengths, kind="stable")) < _HUBS_NAMED,
        "listed": np.isin(scene.genes, listed),
        "none": is_marked,
    }[figure.names] | is_marked
    order = np.lexsort((-strengths, ~is_named, ~is_marked))
    links = np.argsort(order)[np.concatenate([network.edge_index for network in networks])]
    return Labels(
        scene.positions[order], [shortened(names[k], _LONGEST_NAME) for k in order[: is_named.sum()]], LIGHT.ink,
        style.dot_size(len(names)), np.zeros((len(names), 2)), int(is_marked.sum()), links, is_thorough=True,
    )  # fmt: skip


def module_map(results: Results, palette: Palette = LIGHT, scale: float = 1.0, longest_name: int = 48) -> Plot:
    """The largest modules as discs, joined where links hold between their genes. Its targets are their numbers."""
    key, table = results.main_key, results.modules().query(f"size >= {LEAST_GENES}")
    shown, unit = table[:_MODULES_ON_MAP], Axis((-1, 1), shown=False)
    if len(shown) < 2:
        return Plot([], unit, unit, "Modules", message="There are too few modules for a map.")
    ends = (
        np.sort(results.shown(key).modules[results.shown(key).edge_index[results.holds(key)[results.is_shown(key)]]])
        - 1
    )
    pairs, counts = np.unique(ends[(ends[:, 0] < ends[:, 1]) & (ends[:, 1] < len(shown))], axis=0, return_counts=True)
    order = np.argsort(-counts, kind="stable")[: round(1.5 * len(shown))]
    pairs, shares = pairs[order].astype(np.int64), counts[order] / counts.max(initial=1)
    positions = by_forces(len(shown), pairs, shares, CancelToken())
    sizes, titles = scale * (9 + 11 * np.sqrt(shown["size"].to_numpy() / shown["size"].max())), module_titles(shown)
    marks: list[Mark] = [
        Segments(positions[pair][None], palette.muted, scale * (0.4 + 2.5 * share), opacity=0.4)
        for pair, share in zip(pairs, shares, strict=True)
    ]
    colours = [palette.categories[1] if name else LIGHT.border for name in shown.name]
    texts = [f"{module}: {shortened(title, longest_name)}" for module, title in titles.items()]
    marks += [
        Dots(positions, colours, sizes, palette.gene),
        Texts(positions, list(map(str, titles)), LIGHT.ink),
        Labels(positions, texts, palette.ink, sizes, np.zeros_like(positions), links=pairs, is_thorough=True),
    ]
    caption = f"The {len(shown)} largest of {counted(len(table), 'module')}"
    targets = [(x, y, module) for (x, y), module in zip(positions.tolist(), titles, strict=True)]
    return Plot(marks, unit, unit, "Modules", caption, padding=(50, 28, 50, 28), targets=targets)


def map_legend(palette: Palette = LIGHT) -> list[LegendEntry]:
    """What the map's marks mean."""
    return [
        LegendEntry("A module that a Gene Ontology set names", palette.categories[1], 7, is_dot=True),
        LegendEntry("One that none does", LIGHT.border, 7, is_dot=True),
        LegendEntry("Links between modules", palette.muted, 1.2),
    ]
