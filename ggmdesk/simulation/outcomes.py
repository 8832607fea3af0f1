"""What a study has found so far, as tidy tables."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from ggmdesk import defaults
from ggmdesk.estimators.registry import METHODS
from ggmdesk.problems import Notice
from ggmdesk.simulation.design import Design, Trial
from ggmdesk.simulation.scores import SCORE_LABELS, Counts, scores

CELL = ["method", "family", "parameter", "n"]
_SCORES = ["sensitivity", "specificity", "mcc"]


class Outcome(NamedTuple):
    """Holds what a study keeps of one fit: its confusion matrix, the chosen penalty and whether it converged."""

    tp: int
    fp: int
    fn: int
    tn: int
    penalty: float
    converged: bool


def replicate_table(outcomes: dict[Trial, Outcome]) -> pd.DataFrame:
    """Return a row for each fit, with its trial, its outcome, the true density and the scores."""
    table = pd.DataFrame(
        [trial + outcome for trial, outcome in outcomes.items()], columns=[*Trial._fields, *Outcome._fields]
    )
    return table.assign(**derived_columns(table[list(Counts._fields)].to_numpy(float)))


def derived_columns(counts: np.ndarray) -> dict[str, np.ndarray]:
    """Return the true density and each score as a (k,) array, from (k, 4) counts of tp, fp, fn and tn."""
    return {"density": (counts[:, 0] + counts[:, 2]) / counts.sum(axis=1), **scores(counts)}


def _in_cell(table: pd.DataFrame, *cell: object) -> pd.DataFrame:
    return table[(table[CELL] == list(cell)).all(axis=1)]


@dataclass(frozen=True, eq=False)
class StudyResults:
    """Holds a study's outcomes. ``replicates``, ``summary`` and ``d_min()`` are the tables that it writes."""

    design: Design
    outcomes: dict[Trial, Outcome]
    notices: tuple[Notice, ...] = ()

    @cached_property
    def replicates(self) -> pd.DataFrame:
        """This table has a row for each fit, sorted by method, model and sample size."""
        table = replicate_table(self.outcomes)
        return table.sort_values(["method", "family", "density", "parameter", "n", "replicate"], ignore_index=True)

    @cached_property
    def summary(self) -> pd.DataFrame:
        """This table has a row for each method, model and sample size, with means and SDs over the replicates."""
        cells = self.replicates.groupby(["method", "family", "parameter", "density", "n"], sort=False)
        table = cells[_SCORES].mean()
        table["tau"] = table[["sensitivity", "specificity"]].min(axis=1)
        table["false_share"] = cells["false_share"].mean()
        table = table.join(cells[[*_SCORES, "false_share"]].std().add_suffix("_sd"))
        return table.assign(replicates=cells.size()).reset_index()

    def d_min(self, threshold: float = defaults.INFORMATIVE) -> pd.DataFrame:
        """Find the lowest non-zero density at which τ is under the threshold (Maldonado and Ruiz 2022).

        τ is the lower of mean sensitivity and mean specificity. There is a row for each method, family and n.
        """
        summary = self.summary[self.summary.density > 0]
        curves = summary.assign(failing=summary.density.where(summary.tau < threshold)).groupby(
            ["method", "family", "n"]
        )
        table = curves.agg(d_min=("failing", "min"), sparsest=("density", "min"))
        verdicts = [table.d_min.isna(), table.d_min == table.pop("sparsest")]
        return table.assign(verdict=np.select(verdicts, ["always informative", "never informative"], "")).reset_index()

    def d_min_by_n(self, threshold: float = defaults.INFORMATIVE) -> pd.DataFrame:
        """Return `d_min` as text, with a row for each method and family, and a column for each sample size."""
        table = self.d_min(threshold)
        table["text"] = table.verdict.where(table.verdict != "", table.d_min.map("{:.2g}".format).astype("str"))
        return table.pivot(index=["method", "family"], columns="n", values="text").fillna("")

    def describe(self, method: str, family: str, parameter: float, n: int) -> str:
        """Return two lines of text on one row of the summary: what was fitted, and its mean scores."""
        cell = _in_cell(self.summary, method, family, parameter, n).iloc[0]
        known = [f"{label} {cell[score]:.2f}" for score, label in SCORE_LABELS.items() if not np.isnan(cell[score])]
        model = self.design.model_of(family, parameter)
        return f"{METHODS[method].label}, {model}, density {cell.density:.3f}, n = {n:,}\n{', '.join(known)}"

    def typical_replicate(self, method: str, family: str, parameter: float, n: int) -> int:
        """Return the number of the replicate that has the median number of wrong pairs in its cell."""
        cell = _in_cell(self.replicates, method, family, parameter, n)
        return int(cell.replicate.iloc[np.argsort((cell.fp + cell.fn).to_numpy(), kind="stable")[len(cell) // 2]])
