"""Batches and other covariates, as columns to regress out."""

import re
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy.linalg import orth

from ggmdesk.prepare.annotations import annotation_name, known_values
from ggmdesk.prepare.checks import report
from ggmdesk.prepare.dataset import MIN_SAMPLES
from ggmdesk.prepare.settings import Preparation
from ggmdesk.prepare.step import Log, Step, WorkingTable, stored_as
from ggmdesk.problems import Refusal, Remedy, counted, listed

_LABELS = re.compile(
    r"(?i)(.*[\W_])?(batch|plate|lane|run|chip|slide|site|cent(re|er)|donor|patient|subject|litter|cage|id)"
    r"([\W_]?(id|no\.?|nr|num(ber)?))?"
)
_BATCH = re.compile(
    r"(?i)(\w*[\W_])?(batch|plate|lane|run|chip|slide|flow[\W_]?cell|plex)([\W_]?(id|no\.?|nr|number))?"
)
_MAX_CODES = 6
_UNEVEN_DEPTHS = 4
CONFOUNDED = 0.5  # the share of the difference between groups that a covariate explains


@dataclass(frozen=True)
class ChooseCovariates(Step):
    """Turn the annotations to adjust for, and uneven depths, into columns. `SplitGroups` regresses them out."""

    kind = "choose_covariates"

    names: tuple[str, ...] = stored_as("annotations")
    trends: tuple[str, ...] = stored_as("trends")  # those that count as numbers, and not as labels
    adjusts_depth: bool = stored_as("adjusts_depth")

    @classmethod
    def learn(cls, table: WorkingTable, settings: Preparation, log: Log) -> Self:
        annotations = table.sample_annotations
        trends = tuple(name for name in settings.adjust if _is_trend(name, known_values(annotations, name), settings))
        for name in (name for name in settings.adjust if name not in settings.adjust_as):
            _offer_the_other_way(name, known_values(annotations, name), name in trends, settings, log)
        # The log of a low count is too low, the more so the shallower its sample. That joins the low genes.
        is_uneven = table.depths is not None and table.depths.max() >= _UNEVEN_DEPTHS * table.depths.min()
        # It is not worth losing a group of just enough samples for.
        is_affordable = not (table.groups.value_counts() == MIN_SAMPLES).any()
        return cls((*settings.adjust, *_batches(table, settings, log)), trends, bool(is_uneven and is_affordable))

    @property
    def used_annotations(self) -> tuple[str, ...]:
        return self.names

    def for_new_samples(self, table: WorkingTable) -> Self:
        lacking = [name for name in self.names if _BATCH.fullmatch(name) and name not in table.sample_annotations]
        return replace(self, names=tuple(name for name in self.names if name not in lacking))

    def apply(self, table: WorkingTable, log: Log) -> WorkingTable:
        groups, annotations, descriptions = table.groups, table.sample_annotations, []
        columns = [np.empty((len(groups), 0)) if table.covariates is None else table.covariates.loc[groups.index]]
        for name in self.names:
            text = known_values(annotations, name)
            if name in self.trends:
                numbers = _as_numbers(text)
                if not np.isfinite(numbers).all():
                    raise _not_all_numbers(name, text)
                columns.append(((numbers - numbers.mean()) / (numbers.std() or 1))[:, None])
                descriptions.append(f"{name} (as a trend)")
            else:
                columns.append(indicators(text))
                descriptions.append(f"{name} ({counted(text.nunique(), 'level')})")
            _check_confounding(name, columns[-1], groups, log)
        if self.names:
            where = ", within each group" if groups.iloc[0] else ""
            log.did(f"regressed out {listed(descriptions)}{where}, and lowered the degrees of freedom to match")
        if self.adjusts_depth and table.depths is not None:
            depths = table.depths.loc[groups.index].to_numpy()
            log.did(
                f"regressed out the remaining effect of depth, which differs {depths.max() / depths.min():.0f}-fold"
            )
            columns.append(1 / depths[:, None])
        return replace(table, covariates=pd.DataFrame(np.column_stack(columns), groups.index, copy=False))


def indicators(labels: pd.Series) -> np.ndarray:
    """A column of 0 and 1 for each label, of shape (n_samples, n_labels)."""
    return pd.get_dummies(labels, dtype=float).to_numpy()


def _as_numbers(text: pd.Series) -> np.ndarray:
    return pd.to_numeric(text.str.replace(",", "."), errors="coerce").to_numpy(float)


def _not_all_numbers(name: str, text: pd.Series) -> Refusal:
    others = text[~np.isfinite(_as_numbers(text))].unique()
    return Refusal(f"{name} holds numbers, but also {listed(others)}. Correct or empty those cells.")


def _offer_the_other_way(name: str, text: pd.Series, is_trend: bool, settings: Preparation, log: Log) -> None:
    """Whole numbers that repeat can be amounts or codes."""
    numbers = _as_numbers(text)
    if 2 < text.nunique() <= len(text) / 2 and (numbers % 1 == 0).all():
        taken, other = (
            ("an amount, with a trend", "labels") if is_trend else ("labels, each with its own effect", "trend")
        )
        remedy = Remedy(
            f"Take it as {'labels' if is_trend else 'a trend'}", {"adjust_as": {**settings.adjust_as, name: other}}
        )
        log.warn("covariate_kind", f"The numbers in {name} are taken as {taken}.", [name], remedy)


def _is_trend(name: str, text: pd.Series, settings: Preparation) -> bool:
    """Numbers count as a trend, unless they are a few whole codes, or repeat under a name such as “plate”."""
    numbers, told = _as_numbers(text), settings.adjust_as.get(name)
    is_number, n_levels = np.isfinite(numbers), text.nunique()
    are_codes = not (numbers[is_number] % 1).any() and (n_levels <= _MAX_CODES or bool(_LABELS.fullmatch(name)))
    if told == "trend" or (told is None and is_number.mean() > 0.8 and not are_codes):
        if not is_number.all():
            raise _not_all_numbers(name, text)
        return True
    if n_levels > len(text) - 2:
        raise Refusal(
            f"Nearly every sample has its own {name}, so adjusting for it would leave nothing. Choose another."
        )
    return False


def _batches(table: WorkingTable, settings: Preparation, log: Log) -> list[str]:
    """The annotations that are plainly batches, are not adjusted for already, and can be."""
    annotations, groups, found = table.sample_annotations, table.groups, list[str]()
    taken = {annotation_name(annotations, name) for name in settings.sample_annotations}
    n_spare = spare_samples(table, settings) - (table.covariates is not None)
    for name in filter(_BATCH.fullmatch, annotations if settings.corrects("batch") else ()):
        labels = known_values(annotations, name)
        if name in taken or not 2 <= labels.nunique() <= len(labels) / 3:
            continue
        n_used = labels.groupby(groups).nunique() - 1
        if share_of_groups(indicators(labels), groups) > CONFOUNDED:
            text = f"{name} goes with the groups, so it is not adjusted for, and a difference may be due to it."
            log.warn("confounded", text, [name], Remedy("Adjust for it", {"adjust": [*settings.adjust, name]}))
        elif (n_used[n_spare.index] <= n_spare).all():
            text = f"By {name}, the samples come in {labels.nunique():,} batches. That is adjusted for."
            report(log, settings, "batch", text, [name])
            found.append(name)
            n_spare -= n_used[n_spare.index]
    return found


def spare_samples(table: WorkingTable, settings: Preparation) -> pd.Series:
    """For each group that is large enough, the degrees of freedom that it can spend on what was not asked for."""
    sizes = table.groups.value_counts()
    n_spare = sizes - MIN_SAMPLES - (table.depths is not None)
    for name in settings.adjust:
        labels = known_values(table.sample_annotations, name)
        n_spare -= 1 if _is_trend(name, labels, settings) else labels.groupby(table.groups).nunique() - 1
    return n_spare[sizes.index[sizes >= MIN_SAMPLES]]


def share_of_groups(columns: np.ndarray, groups: pd.Series) -> float:
    """The largest share of any difference between the groups that these (n_samples, k) columns explain."""
    if groups.nunique() < 2:
        return 0.0
    of_covariate, of_groups = (orth(part - part.mean(axis=0), rcond=1e-9) for part in (columns, indicators(groups)))
    return float(np.linalg.svd(of_covariate.T @ of_groups, compute_uv=False).max(initial=0) ** 2)


def _check_confounding(name: str, columns: np.ndarray, groups: pd.Series, log: Log) -> None:
    if (share := share_of_groups(columns, groups)) > CONFOUNDED:
        degree = "fully" if share > 0.999 else "largely"
        text = (
            f"{name} is {degree} confounded with the groups, so a difference between them may be due to {name}, even "
            "after adjustment."
        )
        log.warn("confounded", text, [name])
