"""Genes' colours and sizes from a column of the gene table, on one scale for all panels."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd

from ggmdesk.analysis import NetworkKey, Results
from ggmdesk.analysis.genes import LEVEL, MEASURES, annotation_columns
from ggmdesk.figures.figure import LegendEntry
from ggmdesk.figures.glossary import title_of
from ggmdesk.figures.labels import shortened
from ggmdesk.palette import LIGHT, Palette, blend
from ggmdesk.prepare import Prepared

_SMALLEST, _LARGEST = 0.55, 1.9  # times the default diameter
_SHADES = 32
_LEVELS = "#1B9E57", "#8E44AD"  # unlike the edges' colours


@dataclass(frozen=True, eq=False)
class GeneStyle:
    """Holds each network's (p,) colours and multiples of the default diameter, and samples for the legend."""

    colours: dict[NetworkKey | None, np.ndarray] = field(default_factory=dict)
    sizes: dict[NetworkKey | None, np.ndarray] = field(default_factory=dict)
    colour_samples: Sequence[tuple[str, str]] = ()
    size_samples: Sequence[tuple[str, float]] = ()

    @classmethod
    def of(cls, results: Results, keys: list[NetworkKey], palette: Palette = LIGHT) -> Self:
        """Apply the view's ``colour_by`` and ``size_by`` to these networks. One that is unset leaves its dict empty."""

        def column(name: str) -> pd.Series:
            tables = [results.measures(key) if name in MEASURES else annotation_columns(results.data) for key in keys]
            return pd.concat([table[name] for table in tables])

        def by_key(values: np.ndarray) -> dict[NetworkKey | None, np.ndarray]:
            return dict(zip(keys, values.reshape(len(keys), -1), strict=True))

        parts: dict = {}
        if keys and (name := results.view.colour_by):
            values = column(name)
            is_ordered = name != "module" and pd.api.types.is_numeric_dtype(values)
            colours, samples = (_shaded if is_ordered else _by_category)(values, palette)
            parts |= {"colours": by_key(colours), "colour_samples": _titled(name, samples)}
        if keys and (name := results.view.size_by):
            fractions, levels = _normalised(column(name))
            # Area, not diameter, is what the eye compares.
            sizes = [(text, _diameter(fraction)) for text, fraction in levels]
            parts |= {"sizes": by_key(_diameter(np.nan_to_num(fractions))), "size_samples": _titled(name, sizes)}
        return cls(**parts)

    def legend(self, dot_size: float, palette: Palette) -> list[LegendEntry]:
        """List the sample colours and then the sample sizes. ``dot_size`` is the default diameter in points."""
        return [
            *(
                LegendEntry(
                    text, palette.gene if colour == palette.paper else colour, 5.5, False, True, colour == palette.paper
                )
                for text, colour in self.colour_samples
            ),
            *(LegendEntry(text, palette.muted, size * dot_size, is_dot=True) for text, size in self.size_samples),
        ]


PLAIN_GENES = GeneStyle()


def by_level(data: Prepared, groups: list[str], palette: Palette) -> tuple[np.ndarray, list[tuple[str, str]]]:
    """Each gene's colour by its difference between the groups, and samples for the legend."""
    levels = data.levels_between(groups)[LEVEL].to_numpy()
    limit = float(f"{np.quantile(np.abs(levels), 0.95):.1g}") or 1.0
    colours = [blend(palette.window, _LEVELS[int(level > 0)], min(abs(level) / limit, 1)) for level in levels.tolist()]
    by = f"by {limit:g}{' (log₂)' if data.transform in ('log', 'log-cpm') else ''} or more"
    if len(groups) > 2:
        return np.array(colours), [("Level in all groups", palette.window), (f"Differs {by}", _LEVELS[1])]
    ends = [(f"Higher in {group} {by}", colour) for group, colour in zip(groups, _LEVELS, strict=True)]
    return np.array(colours), [ends[0], ("No difference", palette.window), ends[1]]


def _diameter(fraction: np.ndarray | float) -> np.ndarray:
    return np.sqrt(_SMALLEST**2 + (_LARGEST**2 - _SMALLEST**2) * np.asarray(fraction))


def _titled(name: str, samples: list) -> list:
    title = shortened(title_of(name), 24)
    return [(f"{title}: {text}" if k == 0 else text, value) for k, (text, value) in enumerate(samples)]


def _normalised(column: pd.Series) -> tuple[np.ndarray, list[tuple[str, float]]]:
    """Scale the values to run from 0 to 1, and choose a few labelled levels for a legend."""
    values = column.to_numpy(float, na_value=np.nan)
    known = values[np.isfinite(values)]
    low, span = (known.min(), np.ptp(known)) if len(known) else (0, 0)
    middle = round(span / 2) / (span or 1) if not (known % 1).any() else 0.5
    levels = dict.fromkeys((0, middle, 1) if span else (0,))
    texts = [np.format_float_positional(low + fraction * span, 3, False, False, "-") for fraction in levels]
    return (values - low) / (span or 1), [
        (text.replace("-", "−"), fraction) for text, fraction in zip(texts, levels, strict=True)
    ]


def _shaded(column: pd.Series, palette: Palette) -> tuple[np.ndarray, list[tuple[str, str]]]:
    fractions, levels = _normalised(column)
    shades = np.array([*(palette.along_ramp(k / _SHADES) for k in range(_SHADES + 1)), palette.paper])
    samples = [(text, palette.along_ramp(fraction)) for text, fraction in levels]
    if np.isnan(fractions).any():
        samples.append(("Unknown", palette.paper))
    return shades[np.nan_to_num(fractions * _SHADES, nan=-1).round().astype(int)], samples


def _by_category(column: pd.Series, palette: Palette) -> tuple[np.ndarray, list[tuple[str, str]]]:
    counts = column.value_counts().sort_index()
    order = counts.index if column.name == "module" else counts.sort_values(ascending=False, kind="stable").index
    known = dict(zip(order, palette.categories, strict=False))
    colours = np.array([palette.paper if pd.isna(value) else known.get(value, palette.border) for value in column])
    samples = [(shortened(str(value), 24), colour) for value, colour in known.items()]
    rest = (("Other", palette.border), ("None", palette.paper))
    return colours, samples + [(text, colour) for text, colour in rest if colour in colours]
