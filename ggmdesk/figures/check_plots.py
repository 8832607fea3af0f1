"""The samples before and after their structure is taken out, as a figure description."""

import numpy as np
import pandas as pd

from ggmdesk.figures.figure import Axis, Figure, Image, LegendEntry, Plot
from ggmdesk.figures.matrix_plots import diverging_colours
from ggmdesk.figures.sample_plots import component_plot, sample_colours
from ggmdesk.palette import LIGHT, Palette
from ggmdesk.prepare import POOLED, Prepared
from ggmdesk.prepare.overview import Overview
from ggmdesk.stats.correlation import standardise
from ggmdesk.stats.samples.similarity import unit_rows

_MAX_SAMPLES, _MAX_GENES = 300, 200


def check_figure(data: Prepared, palette: Palette = LIGHT) -> Figure:
    """The samples' correlations and principal components over the chosen genes. A target is a sample's name."""
    pooled = data.datasets[POOLED]
    part = np.s_[:: -(-len(pooled.samples) // _MAX_SAMPLES), :: -(-len(pooled.genes) // _MAX_GENES)]
    shown = data.values.iloc[part]
    stages = {
        name: pd.DataFrame(standardise(values / np.abs(values).max(axis=0).clip(1e-300)), shown.index, shown.columns)
        for name, values in (("before", shown.to_numpy()), ("after", pooled.values[part]))
    }
    groups = pd.Series(pooled.sample_groups, pooled.samples) if pooled.sample_groups else None
    colours, legend = sample_colours(shown.index, groups, palette)
    components = [
        component_plot(Overview.of(values, np.zeros(len(values))), colours, palette, f"Components, {name}")
        for name, values in stages.items()
    ]
    maps = [_heat_map(values, f"Samples' correlations, {name}", palette) for name, values in stages.items()]
    scale = [LegendEntry("r = +1", palette.positive, 8), LegendEntry("r = −1", palette.negative, 8)]
    return Figure([maps, components], (170, 160), [*scale, *legend])


def _heat_map(values: pd.DataFrame, title: str, palette: Palette) -> Plot:
    rows, n = unit_rows(values.to_numpy()), len(values)
    image = Image(diverging_colours((rows @ rows.T).clip(-1, 1), palette).astype(np.uint8), (0, n), (-n, 0))
    targets = [(k + 0.5, -k - 0.5, name) for k, name in enumerate(values.index)]
    axes = Axis((0, n), shown=False), Axis((-n, 0), shown=False)
    return Plot([image], *axes, title, padding=(4, 4, 4, 4), targets=targets)
