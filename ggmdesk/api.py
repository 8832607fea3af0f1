"""A recipe from start to finish, as ``ggmdesk fit`` runs it."""

from collections.abc import Callable, Sequence
from pathlib import Path

from ggmdesk.analysis import Recipe, Results, analyse, load
from ggmdesk.export.folder import DEFAULT_FORMATS, check_folder, write_folder
from ggmdesk.jobs import Pool, Progress


def run(
    recipe: Recipe,
    out: str | Path | None = None,
    *,
    formats: Sequence[str] = DEFAULT_FORMATS,
    overwrite: bool = False,
    n_jobs: int | None = None,
    on_progress: Callable[[Progress], None] | None = None,
) -> Results:
    """Read the recipe's table, fit each method to each group, and write the results if ``out`` is given.

    Parameters
    ----------
    out : path, optional
        A folder for ``summary.csv``, the edge tables, the figures and the recipe.
    formats : sequence of {"png", "svg", "pdf"}
        The figures' formats. Empty for no figures.
    overwrite : bool
        Whether files already in ``out`` may be replaced.
    n_jobs : int, optional
        Threads; by default one per core. It never changes the result.
    on_progress : callable, optional
        Called with a `Progress`, from any thread.
    """
    data = load(recipe)
    if out is not None:
        check_folder(Results(recipe, data), Path(out), formats, overwrite)
    with Pool(n_jobs, on_progress=on_progress) as pool:
        results = analyse(recipe, data, pool)
    if out is not None:
        for fraction in write_folder(results, Path(out), formats):
            if on_progress:
                on_progress(Progress(fraction, None, "Writing files"))
    return results
