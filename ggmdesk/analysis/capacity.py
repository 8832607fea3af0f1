"""Whether this computer has the memory for an analysis, and with how many workers."""

from ggmdesk.analysis.outputs import Outputs
from ggmdesk.analysis.plan import COMPARE, check_recipe
from ggmdesk.jobs import free_bytes, n_workers
from ggmdesk.prepare.dataset import MAX_MATRIX_GENES, WORKING_BYTES
from ggmdesk.problems import shortage, too_many_genes

# In bytes for each cell of the genes × genes matrix.
_KEPT_PER_GROUP = 12  # p-values, q-values and partial correlations
_COMPARING = 200
_SCREENED_PER_GENE = 40_000  # bytes in each group, where there is no such matrix


def affordable_workers(loaded: Outputs, n_jobs: int | None = None) -> int:
    """As many of the wanted workers as there is memory for. Refuses if that is not even one."""
    assert loaded.data is not None
    check_recipe(loaded.recipe, loaded.data)
    plan, p, free = loaded.plan, len(loaded.data.genes), free_bytes()
    if p > MAX_MATRIX_GENES:
        if (need := _SCREENED_PER_GENE * p * len(loaded.data.datasets)) > free:
            raise too_many_genes(shortage(p, need, free), int(p * free / need) // 100 * 100)
        return n_workers(n_jobs)
    methods = [method for method in plan.methods if not method.is_screened(p)]
    kept = len(loaded.data.datasets) * (_KEPT_PER_GROUP + sum(method.kept_bytes for method in methods))
    working = max(
        [_COMPARING if COMPARE in plan.tasks else WORKING_BYTES, *(method.working_bytes for method in methods)]
    )
    n_fits = sum(name.kind == "fit" for name in plan.tasks)

    def bytes_per_cell(workers: int) -> float:
        # Each fit that is under way holds a solver of its own, besides those of its jobs.
        return kept + working * (workers + (min(n_fits, workers + 1) if workers > 1 else 0))

    if (least := bytes_per_cell(1)) * p * p > free:
        most = max(100, int((0.9 * free / least) ** 0.5) // 100 * 100)
        raise too_many_genes(shortage(p, least * p * p, free), most)
    return max(n for n in range(1, n_workers(n_jobs) + 1) if bytes_per_cell(n) * p * p <= free)
