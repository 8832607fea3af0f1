"""Recipes and studies from start to finish, as the command line runs them."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Self

from ggmdesk.analysis import NetworkKey, Recipe, Results, analyse, load
from ggmdesk.analysis.capacity import affordable_workers
from ggmdesk.analysis.project import Analysis, Project
from ggmdesk.disk import format_of, protect_input, write_atomically
from ggmdesk.export.contents import analysis_entries, file_content, study_entries
from ggmdesk.export.folder import DEFAULT_FORMATS, Entry, check_folder, write_folder
from ggmdesk.figures.page import DEFAULT_PAGE, Page
from ggmdesk.jobs import CancelToken, Pool, Progress
from ggmdesk.prepare import POOLED, Prepared
from ggmdesk.problems import Refusal
from ggmdesk.simulation.design import Design
from ggmdesk.simulation.journal import DESIGN_FILE, REPLICATES_FILE
from ggmdesk.simulation.outcomes import INFORMATIVE, StudyResults
from ggmdesk.simulation.runner import cluster_pool, estimate_seconds, run_study

OnProgress = Callable[[Progress], None] | None


def run(
    recipe: Recipe | Project,
    out: str | Path | None = None,
    *,
    formats: Sequence[str] = DEFAULT_FORMATS,
    graphs: Sequence[str] = (),
    page: Page | str = DEFAULT_PAGE,
    overwrite: bool = False,
    n_jobs: int | None = None,
    on_progress: OnProgress = None,
    on_prepared: Callable[[Prepared], None] | None = None,
) -> Results:
    """Read the recipe's table, fit each method to each group, and write the results if ``out`` is given.

    A project, from `open_project`, is fitted again from the data inside it, and keeps its arrangement.

    Parameters
    ----------
    out : path, optional
        A folder for the project, tables, figures, workbook and report.
    formats : sequence of {"pdf", "svg", "eps", "png", "tiff"}
        The figures' formats. Empty for no figures.
    graphs : sequence of {"graphml", "gexf", "cx2", "sif"}
        Formats to write each network in, besides CSV.
    page : Page or str
        The figures' size, or a preset such as "nature-2".
    overwrite : bool
        Whether files already in ``out`` may be replaced.
    n_jobs : int, optional
        Threads; by default one per core. It never changes the result.
    on_progress : callable, optional
        Called with a `Progress`, from any thread.
    on_prepared : callable, optional
        Called before any fit with the prepared data, which has ``steps`` and ``notices``.
    """
    analysis, inputs = _to_fit(recipe)
    planned, page = analysis.results, _as_page(page)
    assert planned is not None
    if on_prepared:
        on_prepared(planned.data)
    n_workers = affordable_workers(planned, n_jobs)
    if out is not None:
        remedy = None if overwrite else "Choose another folder, or add --overwrite."
        check_folder(analysis_entries(analysis, formats, graphs, page), Path(out), inputs, remedy)
    with Pool(n_workers, on_progress=on_progress) as pool:
        results = analyse(planned, pool)
    if out is not None:
        _write(
            analysis_entries(analysis._replace(results=results), formats, graphs, page), Path(out), n_jobs, on_progress
        )
    return results


def _to_fit(source: Recipe | Project) -> tuple[Analysis, list[Path]]:
    """An analysis whose results are still empty, and the files that it comes from."""
    if isinstance(source, Recipe):
        loaded = load(source)
        return Analysis(source, loaded, loaded.planned(source)), list(source.inputs.values())
    if source.own is None:
        raise Refusal("This project holds a study, and no table. Open it in the window to run or export the study.")
    recipe, loaded, saved, view = source.own
    if saved and saved.fits:
        planned = Results(
            saved.recipe, saved.data, saved.positions, knowledge=saved.knowledge, is_arranged_by_hand=True
        )
    else:
        planned = load(recipe, loaded).planned(recipe)
    return Analysis(recipe, loaded, planned, view), source.inputs


def save(
    source: Results | Project,
    path: str | Path,
    what: str | None = None,
    *,
    method: str | None = None,
    group: str | None = None,
    page: Page | str = DEFAULT_PAGE,
    overwrite: bool = False,
) -> None:
    """Write one file, in the format that its name ends in.

    Parameters
    ----------
    path : path
        A figure (.pdf, .svg, .eps, .png, .tiff), a table (.csv), a graph (.graphml, .gexf, .cx2, .sif), the workbook
        (.xlsx), the report (.html) or the methods paragraph (.txt).
    what : str, optional
        Which figure or table. By default the networks, or their edges.
    method, group : str, optional
        One network, instead of all. Where one is needed, it is by default the first method's pooled network.
    page, overwrite
        As for `run`.
    """
    results = source if isinstance(source, Results) else source.results
    path, key = Path(path), NetworkKey(method or results.main_key.method, group or results.main_key.group)
    results.network(*key)  # refuses one that is not there
    protect_input(path, source.inputs if isinstance(source, Project) else results.recipe.inputs.values())
    if path.exists() and not overwrite:
        raise Refusal(f"{path} exists already. Choose another name, or add --overwrite.")
    write_atomically(path, file_content(results, key, format_of(path), what, bool(method or group), _as_page(page)))


def _as_page(page: Page | str) -> Page:
    return Page.preset(page) if isinstance(page, str) else page


class Study(Design):
    """Every method on the same samples from known networks, over models, sample sizes and replicates.

    Parameters
    ----------
    models : str or sequence
        Such as ``["NN:2,10", "RN:0.05"]``. See `Simulation` for the families.
    n : int or sequence of int
        The sample sizes.
    methods : sequence
        As in a `Recipe`. Cross-validation uses one shuffle unless ``shuffles`` is set.
    replicates : int
        Draws of samples for each model and sample size. Each model keeps one true network.
    supported_only : bool
        Whether to score only the edges that hold at a false discovery rate of 10%.
    p, strengths, distribution, seed
        As in a `Simulation`.
    """

    @classmethod
    def around(cls, results: Results, method: str, group: str = POOLED, generic: bool = False) -> Self:
        """Are my samples enough? A study of a fitted network, or of a generic sparse one, at several n."""
        return cls(**dict(results.study_around(method, group, generic, CancelToken())))

    def estimate_seconds(self, n_jobs: int | None = None) -> float:
        """Roughly how long `run` would take here. Finding out takes a few seconds."""
        return estimate_seconds(self, CancelToken(), n_jobs)

    def run(
        self,
        out: str | Path | None = None,
        *,
        threshold: float = INFORMATIVE,
        formats: Sequence[str] = DEFAULT_FORMATS,
        page: Page | str = DEFAULT_PAGE,
        n_jobs: int | None = None,
        scheduler: str | None = None,
        on_progress: OnProgress = None,
    ) -> StudyResults:
        """Run the study. With ``out``, each fit is saved as it ends, and a later call resumes from there.

        ``threshold`` is the τ under which the written tables and figures call a cell not informative, and
        ``scheduler`` the address of a Dask scheduler. The other parameters are those of `run`.
        """
        if not 0 <= threshold <= 1:
            raise Refusal(f"threshold: {threshold} is not between 0 and 1.")
        folder, page = None if out is None else Path(out), _as_page(page)
        if folder:
            planned = [Entry(REPLICATES_FILE, str), *study_entries(StudyResults(self, {}), threshold, formats)]
            is_a_study = (folder / DESIGN_FILE).exists()
            check_folder(
                planned, folder, (), None if is_a_study else "They are not a study's, so choose another folder."
            )
        with (
            cluster_pool(scheduler, on_progress)
            if scheduler
            else Pool(self.affordable_workers(n_jobs), None, on_progress)
        ) as pool:
            results = run_study(self, folder, pool)
        if folder:
            _write(study_entries(results, threshold, formats, page), folder, n_jobs, on_progress)
        return results


def _write(entries: Sequence[Entry], folder: Path, n_jobs: int | None, on_progress: OnProgress) -> None:
    for fraction in write_folder(entries, folder, n_jobs):
        if on_progress:
            on_progress(Progress(fraction, None, "Writing files"))
