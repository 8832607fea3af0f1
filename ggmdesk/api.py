"""Recipes and studies from start to finish, as the command line runs them."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Self

from ggmdesk import defaults
from ggmdesk.analysis import Analysis, NetworkKey, Results, load
from ggmdesk.analysis.capacity import affordable_workers
from ggmdesk.analysis.genes import check_gene_columns
from ggmdesk.analysis.running import analyse
from ggmdesk.analysis.user_recipe import Recipe
from ggmdesk.disk import format_of, protect_input, write_atomically
from ggmdesk.export.contents import PROJECT_FILE, analysis_entries, file_content, files_of_its_project, study_entries
from ggmdesk.export.folder import OVERWRITE, Destination, Entry
from ggmdesk.figures.page import DEFAULT_PAGE, Page
from ggmdesk.folders import claimed
from ggmdesk.jobs import CancelToken, Pool, Progress
from ggmdesk.prepare import POOLED, Prepared
from ggmdesk.problems import Refusal, listed
from ggmdesk.project import Project
from ggmdesk.project.stored_inputs import load_recipe
from ggmdesk.simulation.design import Design
from ggmdesk.simulation.journal import DESIGN_FILE, REPLICATES_FILE
from ggmdesk.simulation.outcomes import StudyResults
from ggmdesk.simulation.runner import cluster_pool, estimate_seconds, run_study

OnProgress = Callable[[Progress], None] | None


def run(
    recipe: Recipe | Project,
    out: str | Path | None = None,
    *,
    formats: Sequence[str] = defaults.FIGURE_FORMATS,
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
        Whether an earlier run in ``out`` may be replaced. Other files there stay.
    n_jobs : int, optional
        Threads; by default one per core. It never changes the result.
    on_progress : callable, optional
        Called with a `Progress`, from any thread.
    on_prepared : callable, optional
        Called before any fit with the prepared data, which has ``steps`` and ``notices``.
    """
    (start, inputs), page, folder = _start_of(recipe), _as_page(page), None if out is None else Path(out)
    if on_prepared:
        on_prepared(start.data)
    check_gene_columns(start.view, start.data)
    n_workers = affordable_workers(start.outputs, n_jobs)
    if folder is None:
        with Pool(n_workers, on_progress=on_progress) as pool:
            return analyse(start, pool)
    planned = analysis_entries(start, folder, formats, graphs, page)
    destination = Destination(folder, inputs, overwrite, files_of_its_project)
    with claimed(folder):
        destination.check(planned)
        with Pool(n_workers, on_progress=on_progress) as pool:
            results = analyse(start, pool)
        _write(destination, analysis_entries(results, folder, formats, graphs, page), n_jobs, on_progress)
    return results


def _start_of(source: Recipe | Project) -> tuple[Results, list[Path]]:
    """Results that hold the prepared data and no network yet, and the files that they come from."""
    if isinstance(source, Recipe):
        analysis, inputs = load_recipe(source)
    elif source.own is None:
        raise Refusal("This project holds a study, and no table. Open it in the window to run or export the study.")
    elif (saved := source.own.results) and saved.fits:
        pinned = saved.view.but(arrangement=replace(saved.view.arrangement, is_by_hand=True))
        analysis, inputs = Analysis(saved.outputs.only_loaded(), view=pinned), source.inputs
    else:
        analysis, inputs = Analysis(load(source.own.loaded), view=source.own.view), source.inputs
    start, view = Results(analysis.loaded, analysis.view), analysis.view
    references = view.references.for_files(view.reference, view.gene_sets, start.data, CancelToken())
    return start.shown_with(references=references), inputs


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
    protect_input(path, source.inputs if isinstance(source, Project) else Analysis.of(results).inputs)
    if path.exists() and not overwrite:
        raise Refusal(f"{path} exists already. Choose another name, or overwrite it.", OVERWRITE)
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
    structure : {"auto", "none"}
        Whether samples with a ``flaw`` are corrected before they are fitted. Others never are.
    p, strengths, distribution, flaw, seed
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
        threshold: float = defaults.INFORMATIVE,
        formats: Sequence[str] = defaults.FIGURE_FORMATS,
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
        with claimed(folder) if folder else nullcontext():
            destination = self._destination(folder, threshold, formats) if folder else None
            with (
                cluster_pool(scheduler, on_progress)
                if scheduler
                else Pool(self.affordable_workers(n_jobs), None, on_progress)
            ) as pool:
                results = run_study(self, folder, pool)
            if destination:
                _write(destination, study_entries(results, threshold, formats, page), n_jobs, on_progress)
        return results

    def _destination(self, folder: Path, threshold: float, formats: Sequence[str]) -> Destination:
        destination = Destination(folder, [folder / DESIGN_FILE, folder / REPLICATES_FILE], may_replace=True)
        planned = study_entries(StudyResults(self, {}), threshold, formats)
        others = destination.in_the_way([Entry(REPLICATES_FILE, str), *planned])
        if others and (not (folder / DESIGN_FILE).exists() or (folder / PROJECT_FILE).exists()):
            others = [name for name in others if name != REPLICATES_FILE] or others
            raise Refusal(
                f"{folder} already holds {listed(others, 3)}. They are not a study's, so choose another folder."
            )
        destination.check(planned)
        return destination


def _write(destination: Destination, entries: Sequence[Entry], n_jobs: int | None, on_progress: OnProgress) -> None:
    def report(fraction: float) -> None:
        if on_progress:
            on_progress(Progress(fraction, None, "Writing files"))

    destination.write(entries, n_jobs, report)
