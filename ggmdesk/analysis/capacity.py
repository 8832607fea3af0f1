"""What an analysis will cost, whether this computer has the memory for it, and with how many workers."""

from collections.abc import Sequence

from ggmdesk.analysis.outputs import Outputs
from ggmdesk.analysis.plan import COMPARE, check_recipe
from ggmdesk.estimators.method import Method
from ggmdesk.estimators.registry import affordable
from ggmdesk.jobs import duration, free_bytes, n_workers
from ggmdesk.prepare.dataset import MAX_MATRIX_GENES, WORKING_BYTES
from ggmdesk.problems import shortage, too_many_genes

# In bytes for each cell of the genes × genes matrix.
_KEPT_PER_GROUP = 12  # p-values, q-values and partial correlations
_COMPARING = 200
_PER_GENE, _PER_VALUE, _FOR_THE_PROGRAM = 30_000, 80, 0.5e9  # bytes, the first where there is no such matrix


def affordable_workers(loaded: Outputs, n_jobs: int | None = None) -> int:
    """As many of the wanted workers as there is memory for. Refuses if that is not even one."""
    assert loaded.data is not None
    check_recipe(loaded.recipe, loaded.data)
    (n, p), n_groups, free = loaded.data.values.shape, len(loaded.data.datasets), free_bytes()

    def need(n_genes: int, workers: int) -> float:
        return _bytes(loaded.plan.methods, n, n_genes, n_groups, workers, COMPARE in loaded.plan.tasks)

    if need(p, 1) > free:
        most = max((count for count in range(100, p, 100) if need(count, 1) <= 0.9 * free), default=100)
        raise too_many_genes(shortage(p, need(p, 1), free), most)
    return max(workers for workers in range(1, n_workers(n_jobs) + 1) if need(p, workers) <= free)


def rough_cost(methods: Sequence[Method], n_samples: int, n_genes: int, n_datasets: int) -> str:
    """Such as "about 40 s and 1.3 GB". The time is a guide, from runs on real tables and a fast processor."""
    methods, workers = affordable(methods, n_genes), n_workers(None)
    seconds = n_datasets * sum(
        each.rough_seconds(n_samples, n_genes) / min(workers, each.most_workers) for each in methods
    )
    gigabytes = (_FOR_THE_PROGRAM + _bytes(methods, n_samples, n_genes, n_datasets, workers, False)) / 1e9
    return f"{duration(seconds)} and {gigabytes:.1f} GB of memory"


def _bytes(methods: Sequence[Method], n: int, p: int, n_datasets: int, workers: int, compares: bool) -> float:
    if p > MAX_MATRIX_GENES:
        return p * (n_datasets * _PER_GENE + n * _PER_VALUE)
    with_matrices = [method for method in methods if not method.is_screened(p)]
    kept = n_datasets * (_KEPT_PER_GROUP + sum(method.kept_bytes for method in with_matrices))
    working = max([_COMPARING if compares else WORKING_BYTES, *(method.working_bytes for method in with_matrices)])
    # Each fit that is under way holds a solver of its own, besides those of its jobs.
    under_way = min(n_datasets * len(methods), workers + 1) if workers > 1 else 0
    return (kept + working * (workers + under_way)) * p * p + _PER_VALUE * n * p
