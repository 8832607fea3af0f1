"""Getting kernels ready before they are needed: from the disk cache, or else compiled on every core."""

from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np

from ggmdesk.estimators.method import Method
from ggmdesk.estimators.standardised import StandardisedData
from ggmdesk.jobs import CancelToken, Job, Pool
from ggmdesk.prepare import Dataset
from ggmdesk.processes import n_helpers

_warm: set[str] = set()


def warm_up(methods: Iterable[Method], cancel: CancelToken, first: Sequence[Job] = ()) -> None:
    """Call the methods' kernels once on tiny data, several at a time. The ``first`` jobs go ahead of them."""
    jobs: list[Job] = [partial(_warm_one, method) for method in methods if method.name not in _warm]
    with Pool(n_helpers(), cancel) as pool:
        pool.job_group().map([*first, *jobs])


def _warm_one(method: Method, cancel: CancelToken) -> None:
    data = StandardisedData.of(Dataset.of(np.random.default_rng(0).normal(size=(20, 2))), "pearson", cancel)
    type(method)().warm_up(data, cancel)
    _warm.add(method.name)
