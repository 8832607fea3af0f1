"""The jobs that fill the shared state: loading, running, arranging and measuring."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal

from ggmdesk.analysis import Analysis, NetworkKey, Outputs, Recipe, Results, View, genes, load
from ggmdesk.analysis.capacity import affordable_workers
from ggmdesk.analysis.references import ReferenceData
from ggmdesk.analysis.running import analyse, arranged, start_of_run
from ggmdesk.analysis.view import Arrangement
from ggmdesk.gui.model.background import Background, JobSlot
from ggmdesk.gui.model.history import History
from ggmdesk.gui.model.invalidation import invalidated_by
from ggmdesk.gui.model.state import BLANK, State, change_name
from ggmdesk.gui.model.warming import warm_basics, warm_everything
from ggmdesk.jobs import CancelToken, Pool, Progress
from ggmdesk.network.layout import Layout
from ggmdesk.problems import Notice, Refusal, Remedy

_KEPT = ("methods", "seed")  # when another table is opened


class Session(State):
    """The state, with the work that changes it. That runs off the GUI thread, and reports through ``changed``."""

    progressed = Signal(object)
    started = Signal()
    networks_wanted = Signal()
    findings_wanted = Signal()
    warmed_up = Signal()
    methods_replaced = Signal(object, object)

    def __init__(self, background: Background, parent: QObject) -> None:
        super().__init__(parent)
        self.background = background
        self.set_aside: Analysis | None = None
        self._loading, self._running, self._restyling, self._measuring = (JobSlot(background) for _ in range(4))
        self._before_run: Analysis | None = None
        self._before_extending: Recipe | None = None
        self._narrowed: tuple[Analysis, tuple[str, ...]] | None = None
        self.draft: Outputs | None = None  # a first look, during a run
        self._run_once_loaded = self.is_warm = self._cannot_measure = False
        background.start(warm_everything, self._note_warm, self._note_warm)

    @property
    def is_loading(self) -> bool:
        """Whether the table is being read or prepared."""
        return self._loading.is_busy

    @property
    def is_running(self) -> bool:
        """Whether networks are being fitted."""
        return self._running.is_busy

    @property
    def last_whole_table(self) -> Outputs | None:
        """If the table could not be read or joined as the recipe stands, the latest that undo can bring back."""
        earlier = (past.loaded for _, past in reversed(self.history.past) if past.loaded.joined)
        return None if self.loaded.joined else next(earlier, None)

    @property
    def worth_saving(self) -> Analysis | None:
        """The state for a project to hold, if there is anything in it."""
        state, before = replace(self.analysis, viewport=self.viewport), self._before_run
        # A project may hold the only copy of its table, which a failed attempt to read it anew must not cost.
        state = replace(state, loaded=self.last_whole_table or state.loaded)
        # Half of a run must not take the place of a whole one.
        if before and before.results and before.results.fits:
            return Analysis(state.loaded, before.fitted, state.view.placed_like(before.view))
        if self.results and self.results.fits:
            return state
        return Analysis(state.loaded, view=state.view.placed_like(View())) if state.loaded.source else None

    # The recipe

    def open_table(self, then_run: bool = False, **source: Any) -> None:
        """Start on another table, with the methods and seed that the user had."""
        # A study's settings suit the study, and should not follow the user to their own data.
        own = self.set_aside.recipe if self.set_aside else None if self.recipe.simulation else self.recipe
        self.open(Recipe(**source, **{name: getattr(own, name) for name in _KEPT if own}), then_run)

    def open(self, recipe: Recipe, then_run: bool) -> None:
        """Start on a recipe, which may have the settings of a view too. A simulation sets the user's table aside."""
        self.cancel()
        is_displaced = self.table and not self.recipe.simulation
        set_aside = None if not recipe.simulation else self.worth_saving if is_displaced else self.set_aside
        self.restore(Analysis(Outputs(recipe.part(Recipe)), view=recipe.part(View)), set_aside)
        self._run_once_loaded = then_run

    def go_back(self) -> None:
        """Return to the table that a simulation took the place of."""
        if self.set_aside:
            self.restore(self.set_aside)

    def restore(self, analysis: Analysis | None, set_aside: Analysis | None = None) -> None:
        """Start afresh from a state, or from nothing."""
        self.cancel()
        state, before, self._narrowed = analysis or BLANK, self.recipe, None
        # So that `show` has nothing to compare it with but itself, and keeps its viewport.
        self.set_aside, self.history, self.analysis = set_aside, History(), state
        viewport = state.viewport
        self.active, self.focus, self.zoom = viewport.active, viewport.focus, viewport.zoom
        self.is_enlarged = viewport.is_enlarged
        self._go_to(state, before)

    def can_step(self, forwards: bool) -> bool:
        """Whether there is anything to redo, or to undo."""
        return bool(self.history.future if forwards else self.history.past) and not self.is_running

    def step(self, forwards: bool) -> None:
        """Undo, or redo."""
        if self.can_step(forwards):
            self._go_to(self.history.step(self.analysis, forwards).with_run_of(self.analysis), self.recipe)

    def _go_to(self, state: Analysis, before: Recipe) -> None:
        self._restyling.cancel()
        self._run_once_loaded = self._cannot_measure = False
        self._tell_the_forms(state.recipe, before)
        self._load(state)

    def _tell_the_forms(self, recipe: Recipe, before: Recipe) -> None:
        if (recipe.methods, recipe.seed) != (before.methods, before.seed):
            self.methods_replaced.emit(recipe.methods, recipe.seed)

    def edit(self, **changes: Any) -> None:
        """Change fields of the recipe, and load whatever that calls for. The networks stay until the next run."""
        asked = {name: tuple(value) if isinstance(value, list) else value for name, value in changes.items()}
        changed = [name for name, value in asked.items() if value != getattr(self.recipe, name)]
        state = self.analysis
        if changed:
            recipe = self.recipe.but(**invalidated_by(set(changed), self.table, changes.get("genes_in")) | asked)
            self.remember(change_name(changed))
            state = state.with_recipe(recipe)
        if changed and state.loaded.data is None:
            self._load(state)
        else:
            self.show(state)

    def join_file(self, field: str, path: Path) -> None:
        """Choose the sample sheet or the gene annotation. The same file is read afresh: it may have been edited."""
        if path == getattr(self.recipe, field):
            self.remember(change_name([field]), continues=False)
            self._load(self.analysis.with_file_unread(field))
        else:
            self.edit(**{field: path, f"{field}_sheet": None})

    def set(self, name: str, value: Any) -> None:
        """`edit` for one field."""
        self.edit(**{name: value})

    def extend(self, **changes: Any) -> None:
        """Ask for more evidence, and get it. Cancel takes the request back."""
        before = self.recipe
        self.edit(**changes)
        self.run()
        self._before_extending = before if self.is_running else None

    def narrow_to(self, genes: Iterable[str], name: str) -> None:
        """Run on just these genes."""
        whole = self.whole or self.analysis
        self.edit(genes=list(genes), gene_set=name, genes_file=None, top=None, neighbors_of=None)
        self._narrowed = whole, self.recipe.genes
        self.run()

    @property
    def whole(self) -> Analysis | None:
        """The analysis that the present genes were picked from, if they were."""
        return self._narrowed[0] if self._narrowed and self._narrowed[1] == self.recipe.genes else None

    def widen(self) -> None:
        """Go back to that analysis."""
        if whole := self.whole:
            self.cancel()
            self.remember("going back to the whole network", continues=False)
            self._go_to(whole, self.recipe)

    def apply(self, remedy: Remedy) -> None:
        """Make the change that a notice or a refusal offers, and bring any networks up to date."""
        before, was_refused = self.recipe, self.problem is not None
        self.edit(**remedy.changes)
        self._tell_the_forms(self.recipe, before)
        if self.results or was_refused:
            self.run()

    def _load(self, state: Analysis) -> None:
        """Show a state, and work out whatever its data still need."""
        view, post, self.problem = state.view, self.background.post, None

        def work(job: CancelToken) -> tuple[Outputs, ReferenceData]:
            loaded = load(state.loaded, job, partial(post, job, self._take_loaded))
            assert loaded.data is not None
            references = view.references.for_files(view.reference, view.gene_sets, loaded.data, job)
            references.matched(loaded.data)  # here, so that the GUI thread need not
            _ = loaded.data.search, loaded.data.identified
            return loaded, references

        def take(outcome: tuple[Outputs, ReferenceData]) -> None:
            if self.view.references is view.references is not outcome[1]:
                self.analysis = replace(self.analysis, view=self.view.but(references=outcome[1]))
            self._take_loaded(outcome[0])
            if self._run_once_loaded:
                self.run()

        self._loading.cancel()
        if state.loaded.data is None and state is not BLANK:
            self._loading.start(work, take, self._fail_loading)
        self.show(state)

    def _take_loaded(self, loaded: Outputs) -> None:
        self.show(replace(self.analysis, loaded=loaded))

    def _fail_loading(self, problem: Notice) -> None:
        self._run_once_loaded = False
        self.fail(problem)

    def fail(self, problem: Notice) -> None:
        """Show why something could not be done."""
        self.problem = problem
        self.changed.emit()

    # Running it

    def run(self) -> None:
        """Do whatever the recipe needs that the last run has not done; if the table is still loading, after that."""
        self._run_once_loaded = self.is_loading
        if self.data is None or self.is_running or not self.recipe.methods:
            return
        self._restyling.cancel()
        try:
            n_workers = affordable_workers(self.loaded)
        except Refusal as refusal:
            self.fail(Notice.of_error(refusal))
            return
        earlier, post = self.analysis.fitted, self.background.post
        start = start_of_run(self.loaded, genes.without_unknown_columns(self.view, self.data), earlier)

        def work(job: CancelToken) -> Results:
            if not self.is_warm:  # in the compiler's queue, these must come before the methods
                warm_basics(job)
            with Pool(n_workers, job, self.background.throttled(job, self._relay_progress)) as pool:
                return analyse(
                    start, pool, partial(post, job, self._take_partial), earlier, partial(post, job, self._take_draft)
                )

        self._before_run, self.problem, self._before_extending, self.draft = self.analysis, None, None, None
        self._running.start(work, self._finish, self._fail_running)
        self.show(Analysis(self.loaded, start.outputs, start.view))
        self.started.emit()
        self._relay_progress(Progress(0, None))

    def cancel(self) -> None:
        """Stop the run. New networks that are finished stay; if there are none, the earlier ones come back."""
        if self.is_running:
            self._running.cancel()
            self._end_early()
            if before := self._before_extending:
                self._take_back(before)

    def _take_back(self, recipe: Recipe) -> None:
        state = self.analysis.with_recipe(recipe)
        if state.fitted and state.loaded.data:
            state = replace(state, fitted=state.loaded.reusing(state.fitted))
        self._load(state)

    def remember(self, name: str, continues: bool | None = None) -> None:
        if not self.is_running:  # nobody wants to go back to half of the networks
            super().remember(name, continues)

    def _end_early(self) -> None:
        before, self._before_run, now, self.draft = self._before_run, None, self.results, None
        assert before is not None
        assert now is not None
        old_fits = before.fitted.fits if before.fitted else {}
        if any(key in now.fits and fit is not old_fits.get(key) for key, fit in now.outputs.fits.items()):
            self.changed.emit()
        else:
            styled = self.view.but(colour_by=before.view.colour_by, size_by=before.view.size_by)
            self.show(Analysis(self.loaded, before.fitted, styled.placed_like(before.view)))

    def _relay_progress(self, progress: Progress) -> None:
        self.progressed.emit(progress if self.is_warm else Progress(progress.fraction, None, "Preparing the methods"))

    def _note_warm(self, _: object) -> None:
        self.is_warm = True
        self.warmed_up.emit()

    def _take_partial(self, results: Results) -> None:
        # The user may have changed the view meanwhile, so only the layout is taken from the run's.
        view = self.view if self.view.arrangement.is_by_hand else self.view.but(arrangement=results.view.arrangement)
        self.show(Analysis(self.loaded, results.outputs, view))

    def _take_draft(self, draft: Outputs) -> None:
        self.draft = draft
        self.changed.emit()

    def _finish(self, results: Results) -> None:
        self._before_run = self.draft = None
        self._take_partial(results)

    def _fail_running(self, problem: Notice) -> None:
        self.problem = problem
        self._end_early()

    # Reading the networks

    def arrange(self, layout: Layout) -> None:
        """Lay the networks out afresh."""

        def take(positions: np.ndarray) -> None:
            # By module it goes by the active network, which a run could not know.
            self.zoom, arrangement = None, Arrangement(positions, is_by_hand=layout == "modules")
            self.change_view("the layout", self.view.but(layout=layout, arrangement=arrangement), continues=False)

        if self.results and self.results.fits and not self.is_running:
            work = partial(arranged, self.results.shown_with(layout=layout), self.active or self.results.main_key)
            self._restyling.start(work, take, self.fail)

    def attach(self, field: str, path: Path | None) -> None:
        """Add or remove the ``reference`` or the ``gene_sets``. A file that is refused changes nothing."""
        if self.results is None or self.is_running:
            return
        data, without, wanted = self.results.data, self.view.but(**{field: None}), self.view.but(**{field: path})

        def read(job: CancelToken) -> ReferenceData:
            others = without.references.for_files(without.reference, without.gene_sets, data, job)
            references = others.for_files(wanted.reference, wanted.gene_sets, data, job)
            references.matched(data)
            return references

        def take(references: ReferenceData) -> None:
            self.focus = replace(self.focus, against_truth=self.focus.against_truth or field == "reference")
            self.problem, view = None, self.view.but(**{field: path}, references=references)
            self.change_view(change_name([field]), view, continues=False)

        self._restyling.start(read, take, self.fail)

    def has_measures(self, keys: Iterable[NetworkKey]) -> bool:
        """Whether these networks' gene tables are ready. If not, ``changed`` will say when to ask again."""
        assert self.results is not None
        missing = [self.results.measuring(key) for key in keys if not genes.is_measured(self.results.shown(key))]
        if missing and not (self._measuring.is_busy or self._cannot_measure):
            self._measuring.start(
                lambda job: [measure(job) for measure in missing], lambda _: self.changed.emit(), self._fail_measuring
            )
        return not missing

    def _fail_measuring(self, problem: Notice) -> None:
        self._cannot_measure = True
        self.fail(problem)
