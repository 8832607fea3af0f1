"""The joint graphical lasso."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from ggmdesk.citations import Work
from ggmdesk.estimators.method import BY_HAND, Criterion, Method, TuningResult, groups_together
from ggmdesk.estimators.penalised import geometric_grid
from ggmdesk.estimators.solvers.joint import Coupling, solve_path
from ggmdesk.estimators.standardised import StandardisedData
from ggmdesk.jobs import CancelToken, JobGroup
from ggmdesk.network.estimate import Estimate
from ggmdesk.settings import Option
from ggmdesk.stats.correlation import largest_correlation

_RATIOS = (0.05, 0.25, 1.0)
_PATIENCE = 3  # steps past the best
Path = list[tuple[list[Estimate], float]]


class JointMethod(Method):
    """Glasso on all the groups at once, with a second penalty that draws their networks together."""

    label = "Joint Glasso"
    full_name = "the joint graphical lasso"
    citation = Work(
        "Danaher P, Wang P, Witten DM",
        2014,
        "The joint graphical lasso for inverse covariance estimation across multiple classes",
        "Journal of the Royal Statistical Society B 76, 373–397",
        "10.1111/rssb.12033",
    )
    summary = "Glasso for groups that are mostly alike. They are made to share edges, so that is no proof that they do."
    quick_genes = 250
    most_genes = 1000
    working_bytes = 250
    options: ClassVar = Method.options | {
        "coupling": {
            "fused": Option("Fused", "Groups are drawn toward the same edges and the same strengths."),
            "group": Option("Group", "Groups are drawn toward the same edges, of any strengths."),
        }
    }

    name: Literal["joint"] = "joint"
    penalty: float | None = Field(
        None, gt=0, title="Penalty", description="Higher gives fewer edges. Automatic: by AIC."
    )
    coupling: Coupling = Field("fused", title="Coupling")
    ratio: float | None = Field(
        None, ge=0, title="Likeness", description="The second penalty, as a multiple of the first. Automatic: by AIC."
    )

    def fitted_together(self, groups: Sequence[str]) -> list[tuple[str, ...]]:
        return groups_together(groups)

    def expected_jobs(self, n_samples: int, n_genes: int) -> int:
        return 1

    def choose(self, data: StandardisedData, seed: int, jobs: JobGroup) -> TuningResult:
        return self.choose_together({"": data}, seed, jobs)[""]

    def choose_together(
        self, datasets: Mapping[str, StandardisedData], seed: int, jobs: JobGroup
    ) -> dict[str, TuningResult]:
        groups = list(datasets.values())
        highest = max(largest_correlation(data.correlation) for data in groups)
        grid = [self.penalty] if self.penalty else geometric_grid(highest, 0.02, 14).tolist()
        ratios = [self.ratio or 0.0] if self.ratio is not None or len(groups) == 1 else _RATIOS
        paths = jobs.map([partial(self._path, groups, grid, ratio) for ratio in ratios])
        ratio, path = min(zip(ratios, paths, strict=True), key=lambda pair: min(aic for _, aic in pair[1]))
        curve = np.array([aic for _, aic in path])
        return {
            name: TuningResult(
                grid[: len(path)],
                int(curve.argmin()),
                BY_HAND if self.penalty else "AIC",
                len(path),
                None if self.penalty else Criterion("AIC", curve),
                estimates=[estimates[k] for estimates, _ in path],
                learnt_settings={"ratio": ratio},
            )
            for k, name in enumerate(datasets)
        }

    def estimates(
        self, data: StandardisedData, penalties: Sequence[float], seed: int, cancel: CancelToken
    ) -> Iterator[Estimate]:
        for [precision], converged in solve_path(data.correlation[None], np.ones(1), penalties, 0, "fused", cancel):
            yield Estimate.of_matrix(precision)._replace(converged=converged)

    def _path(self, groups: list[StandardisedData], grid: list[float], ratio: float, cancel: CancelToken) -> Path:
        """The estimates with their AIC, until that has turned. Entries that are fused count as one parameter."""
        correlations, sizes = np.array([each.correlation for each in groups]), np.array([d.n_effective for d in groups])
        path: Path = []
        for precisions, converged in solve_path(correlations, sizes / sizes.mean(), grid, ratio, self.coupling, cancel):
            estimates = [Estimate.of_matrix(each)._replace(converged=converged) for each in precisions]
            misfits = (correlations * precisions).sum(axis=(1, 2)) - [each.log_determinant for each in estimates]
            ordered = np.sort(np.triu(precisions, 1), axis=0)
            n_parameters = ((np.diff(ordered, axis=0, prepend=np.inf) != 0) & (ordered != 0)).sum()
            path.append((estimates, float(sizes @ misfits + 2 * n_parameters)))
            if len(path) - np.argmin([aic for _, aic in path]) > _PATIENCE:
                break
        return path
