"""The state of one study: its design, its run and its results."""

import hashlib
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from ggmdesk import defaults
from ggmdesk.analysis.user_recipe import Recipe
from ggmdesk.estimators.method import Method
from ggmdesk.gui import preferences
from ggmdesk.gui.model.background import Background, JobSlot
from ggmdesk.jobs import CancelToken, Pool, Progress
from ggmdesk.problems import Notice, Refusal
from ggmdesk.project import StudyState
from ggmdesk.simulation.design import Design
from ggmdesk.simulation.journal import DESIGN_FILE, REPLICATES_FILE, read_study, stored_design
from ggmdesk.simulation.outcomes import StudyResults
from ggmdesk.simulation.runner import run_study
from ggmdesk.simulation.sampling import Simulation

Cell = tuple[str, str, float, int]


def studies_folder() -> Path:
    """Return the folder that has a subfolder for each study run from the window."""
    return preferences.data_folder() / "studies"


def latest_study() -> Path | None:
    """Return the folder of the study whose journal was written last, if there is any."""
    journals = studies_folder().glob(f"*/{REPLICATES_FILE}")
    return max(
        (path.parent for path in journals), key=lambda folder: (folder / REPLICATES_FILE).stat().st_mtime, default=None
    )


def folder_for(design: Design, opened: Path | None = None) -> Path:
    """Where this design's finished fits are, or will be, so that running it again always resumes."""
    if opened and _can_hold(opened, design):
        return opened
    identity = design.model_dump_json(
        exclude={"methods", "replicates", *(() if design.flaw else ("flaw", "structure"))}
    )
    stem = hashlib.sha256(identity.encode()).hexdigest()[:12]
    return next(folder for k in count(1) if _can_hold(folder := studies_folder() / f"{stem}-{k}", design))


def _can_hold(folder: Path, design: Design) -> bool:
    try:
        return not (folder / DESIGN_FILE).exists() or not design.differences_from(stored_design(folder))
    except Refusal:
        return False


def _with_tables(results: StudyResults) -> StudyResults:
    """Work the tables out here, so that the GUI thread need not."""
    _ = results.summary
    return results


class StudySession(QObject):
    """Holds a study's design and results, and runs it. If ``is_stored``, fits go to disk, so a run can resume."""

    changed = Signal()
    progressed = Signal(object)
    opened = Signal(object)  # a design that the form should show
    recipe_requested = Signal(object)

    def __init__(self, background: Background, parent: QObject, is_stored: bool = True) -> None:
        super().__init__(parent)
        self.background, self._is_stored = background, is_stored
        self.design: Design | None = None
        self.results: StudyResults | None = None
        self.threshold, self.problem = defaults.INFORMATIVE, ""
        self._opened_folder: Path | None = None
        self._running, self._reading = JobSlot(background), JobSlot(background)
        self.is_in_project = False  # whether it is part of the open project, and not just the last one that was run

    @property
    def is_running(self) -> bool:
        """Whether replicates are being fitted. Reading a folder does not count."""
        return self._running.is_busy

    @property
    def worth_saving(self) -> StudyState | None:
        """The state for a project to hold, if the study is part of the project and has results."""
        return StudyState(self.design, self.results, self.threshold) if self.is_in_project and self.results else None

    def restore(self, state: StudyState | None) -> None:
        """Cancel any run, and start afresh from a project's study, or from nothing."""
        self.cancel()
        (self.design, self.results, self.threshold), self.problem = state or StudyState(), ""
        self.is_in_project, self._opened_folder = state is not None, None
        if design := self.design or (self.results and self.results.design):
            self.opened.emit(design)
        self.changed.emit()

    def set_design(self, design: Design | None, problem: str = "") -> None:
        """Take the form's design, or None with the reason why the form is not valid. The results stay."""
        self.design, self.problem = design, problem
        self.changed.emit()

    def set_threshold(self, threshold: float) -> None:
        """Set the τ, from 0 to 1, at which a method counts as informative."""
        self.threshold = threshold
        self.changed.emit()

    def open_design(self, design: Design) -> None:
        """Cancel any run, drop the results, and ask the form to show this design."""
        self.cancel()
        self.results = None
        self.opened.emit(design)

    def open_folder(self, folder: Path, is_in_project: bool = True) -> None:
        """Read a stored study in the background. A later run of the same design resumes in that folder."""
        self.cancel()
        self._opened_folder, self.is_in_project = folder, is_in_project
        self._reading.start(lambda _: _with_tables(read_study(folder)), self._take_opened, self._fail)

    def reopen_latest(self) -> None:
        """Bring back the last study, which may have been cut short."""
        if folder := latest_study():
            self.open_folder(folder, is_in_project=False)

    def run(self) -> None:
        """Run the design in the background. ``changed`` is emitted as partial results arrive."""
        if self.design is None or self.is_running:
            return
        self.cancel()
        design, opened, background = self.design, self._opened_folder, self.background

        def work(token: CancelToken) -> StudyResults:
            def report(so_far: StudyResults) -> None:
                background.post(token, self._take, _with_tables(so_far))

            folder = folder_for(design, opened) if self._is_stored else None
            with Pool(design.affordable_workers(), token, background.throttled(token, self.progressed.emit)) as pool:
                return _with_tables(run_study(design, folder, pool, report))

        self.results, self.problem, self.is_in_project = None, "", True
        self._running.start(work, self._take, self._fail)
        self.changed.emit()
        self.progressed.emit(Progress(0, None))

    def cancel(self) -> None:
        """Stop running or reading, and keep the results that have arrived."""
        self._reading.cancel()
        if self.is_running:
            self._running.cancel()
            self.changed.emit()

    def describe(self, cell: Cell) -> str:
        """Return the tooltip for a cell, which is (method, family, parameter, n)."""
        assert self.results is not None
        return self.results.describe(*cell)

    def open_replicate(self, cell: Cell) -> None:
        """Request an analysis of the cell's typical replicate, with the cell's method first."""
        assert self.results is not None
        design, (method, family, parameter, n) = self.results.design, cell
        simulation = design.simulation(design.model_of(family, parameter), n, self.results.typical_replicate(*cell))
        methods = sorted(design.methods_as_run().values(), key=lambda other: other.name != method)
        self.request_fit(design, simulation, methods)

    def request_fit(self, design: Design, simulation: Simulation, methods: Sequence[Method]) -> None:
        """Request an analysis of one of a design's data sets, made as the study makes it."""
        recipe = Recipe(simulation=simulation, methods=methods, seed=design.seed, structure=design.structure_as_run)
        self.recipe_requested.emit(recipe.but(supported_only=design.supported_only))

    def _take_opened(self, results: StudyResults) -> None:
        self.opened.emit(results.design)
        self._take(results)

    def _take(self, results: StudyResults) -> None:
        self.results = results if results.outcomes else None
        self.changed.emit()

    def _fail(self, problem: Notice) -> None:
        self.problem = problem.message
        self.changed.emit()
