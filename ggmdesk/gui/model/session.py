"""The jobs that fill the shared state: loading, running, arranging and measuring."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal

from ggmdesk.analysis import Loaded, NetworkKey, Recipe, Results, analyse, genes, load
from ggmdesk.analysis.capacity import affordable_workers
from ggmdesk.analysis.knowledge import Knowledge, Lists
from ggmdesk.analysis.project import Analysis
from ggmdesk.analysis.rerun import carried_over
from ggmdesk.analysis.runner import arranged, warm_reader_and_layout
from ggmdesk.estimators import METHODS
from ggmdesk.estimators.warming import warm_up
from ggmdesk.gui.model.background import Background, JobSlot
from ggmdesk.gui.model.history import History
from ggmdesk.gui.model.invalidation import invalidated_by
from ggmdesk.gui.model.state import State, change_name
from ggmdesk.gui.widgets.plots.raster import try_stroking
from ggmdesk.jobs import CancelToken, Pool, Progress
from ggmdesk.network.layout import Layout
from ggmdesk.prepare import Preparation
from ggmdesk.problems import Refusal, TooManyGenes
from ggmdesk.tables import Reading

_LOADING = Reading.model_fields.keys() | Preparation.model_fields.keys()
_KEPT = ("methods", "seed")  # when another table is opened


def _suits(results: Results, recipe: Recipe) -> bool:
    return results.recipe.needs_same_work_as(recipe)


def _warm_basics(job: CancelToken) -> None:
    warm_reader_and_layout(job)
    try_stroking()


def _warm_everything(job: CancelToken) -> None:
    warm_up([method() for method in METHODS.values()], job, [_warm_basics])


class Session(State):
    progressed = Signal(object)
    networks_wanted = Signal()
    warmed_up = Signal()
    methods_replaced = Signal(object, object)

    def __init__(self, background: Background, parent: QObject) -> None:
        super().__init__(parent)
        self.background = background
        self.set_aside: Analysis | None = None
        self._loading, self._running, self._restyling, self._measuring = (JobSlot(background) for _ in range(4))
        self._earlier: Results | None = None
        self._too_many: TooManyGenes | None = None
        self._run_once_loaded = self.is_warm = self._cannot_measure = False
        background.start(_warm_everything, self._note_warm, self._note_warm)

    @property
    def is_loading(self) -> bool:
        return self._loading.is_busy

    @property
    def is_running(self) -> bool:
        return self._running.is_busy

    @property
    def worth_saving(self) -> Analysis | None:
        """A project may hold the only copy of its table, which a failed attempt to read it anew must not cost."""
        whole = next((state for _, state in reversed(self.history.past) if state.loaded.table), None)
        if self.loaded.table is None and whole:
            return whole._replace(results=self.results, view=self.view)
        # Half of a run must not take the place of a whole one.
        results = self._earlier if self._earlier and self._earlier.fits else self.results
        results = results if results and results.fits else None
        if self.loaded.read is None and results is None:
            return None
        return self.analysis if results is self.results else Analysis(self.recipe, self.loaded, results)

    # The recipe

    def open_table(self, then_run: bool = False, **source: Any) -> None:
        # A study's settings suit the study, and should not follow the user to their own data.
        own = self.set_aside.recipe if self.set_aside else None if self.recipe.simulation else self.recipe
        self.open(Recipe(**source, **{name: getattr(own, name) for name in _KEPT if own}), then_run)

    def open(self, recipe: Recipe, then_run: bool) -> None:
        self.cancel()
        is_displaced = self.table and not self.recipe.simulation
        set_aside = None if not recipe.simulation else self.worth_saving if is_displaced else self.set_aside
        self.restore(Analysis(recipe, Loaded()), set_aside)
        self._run_once_loaded = then_run

    def go_back(self) -> None:
        """Return to the table that a simulation took the place of."""
        if self.set_aside:
            self.restore(self.set_aside)

    def restore(self, analysis: Analysis | None, set_aside: Analysis | None = None) -> None:
        """Start afresh from a state, or from nothing."""
        self.cancel()
        self.set_aside, self.history, self.results = set_aside, History(), None
        self._take_state(analysis or Analysis(Recipe(file=Path()), Loaded()), is_blank=analysis is None)

    def can_step(self, forwards: bool) -> bool:
        return bool(self.history.future if forwards else self.history.past) and not self.is_running

    def step(self, forwards: bool) -> None:
        """Undo, or redo."""
        if not self.can_step(forwards):
            return
        state = self.history.step(self.analysis, forwards)
        old, now = state.results, self.results
        if now and old is None:  # undoing an early choice must not throw away a later run
            loaded = replace(state.loaded, data=None, lists=self.loaded.lists)
            state = Analysis(state.recipe.shown_as(self.recipe), loaded, now)
        elif (
            now
            and old
            and _suits(now, state.recipe)
            and (not _suits(old, state.recipe) or len(old.fits) < len(now.fits))
        ):
            knowledge = state.loaded.knowledge if state.loaded.data else now.knowledge
            recipe = state.recipe.but(handles=now.recipe.handles)
            state = state._replace(results=replace(now, recipe=recipe, knowledge=knowledge))
        if now and (new := state.results) and (new.planned, new.data.genes) == (now.planned, now.data.genes):
            state = state._replace(view=self.view)
        self._take_state(state)

    def _take_state(self, state: Analysis, is_blank: bool = False) -> None:
        for job in (self._loading, self._restyling):
            job.cancel()
        self._run_once_loaded, self._cannot_measure, self.problem = False, False, ""
        if (state.recipe.methods, state.recipe.seed) != (self.recipe.methods, self.recipe.seed):
            self.methods_replaced.emit(state.recipe.methods, state.recipe.seed)
        self.recipe, self.loaded, self.results, view = state
        self.active, self.focus, self.zoom, self.is_enlarged = view.active, view.focus, view.zoom, view.is_enlarged
        if self.data is None and not is_blank:
            self._load()
        self.show_results(state.results)

    def edit(self, **changes: Any) -> None:
        changes = {name: tuple(value) if isinstance(value, list) else value for name, value in changes.items()}
        changed = [name for name, value in changes.items() if value != getattr(self.recipe, name)]
        recipe = self.recipe.but(**invalidated_by(set(changed), self.table, changes.get("genes_in")) | changes)
        if changed:
            self.remember(change_name(changed))
            self.recipe = recipe
        if _LOADING.intersection(changed):
            self.loaded = self.loaded.after(set(changed))
            self._load()
        self.changed.emit()

    def set(self, name: str, value: Any) -> None:
        self.edit(**{name: value})

    def extend(self, **changes: Any) -> None:
        """Ask for more evidence, and get it."""
        self.edit(**changes)
        self.run()

    def _load(self) -> None:
        recipe, known, post, self.problem = self.recipe, self.loaded, self.background.post, ""
        self.loaded = replace(known, data=None)

        def work(job: CancelToken) -> Loaded:
            try:
                return load(recipe, known, partial(post, job, self._take_stage), job)
            except Refusal as refusal:
                post(job, self._note_offer, refusal)
                raise

        self._loading.start(work, self._take_data, self._fail_loading)

    def _note_offer(self, refusal: Refusal) -> None:
        self._too_many = refusal if isinstance(refusal, TooManyGenes) else None

    @property
    def genes_on_offer(self) -> int | None:
        """How many genes to keep, if that would solve the problem."""
        return self._too_many.most if self._too_many and self.problem == str(self._too_many) else None

    def _take_stage(self, loaded: Loaded) -> None:
        self.loaded = loaded
        self.changed.emit()

    def _take_data(self, loaded: Loaded) -> None:
        self._take_stage(loaded)
        if self._run_once_loaded:
            self.run()

    def _fail_loading(self, problem: str) -> None:
        is_undoable = self.loaded.table is None and any(state.loaded.table for _, state in self.history.past)
        self._run_once_loaded = False
        self.fail(problem + " Edit ▸ Undo brings the table back." * is_undoable)

    def fail(self, problem: str) -> None:
        self.problem = problem
        self.changed.emit()

    # Running it

    def run(self) -> None:
        self._run_once_loaded = self.is_loading
        if self.data is None or self.is_running or not self.recipe.methods:
            return
        self._restyling.cancel()
        self.recipe = genes.without_unknown_columns(self.recipe, self.data)
        earlier, post = self.results, self.background.post
        planned = self.loaded.planned(self.recipe)
        try:
            n_workers = affordable_workers(planned)
        except Refusal as refusal:
            self._note_offer(refusal)
            self.fail(str(refusal))
            return

        def work(job: CancelToken) -> Results:
            if not self.is_warm:  # in the compiler's queue, these must come before the methods
                warm_up([], job, [_warm_basics])
            with Pool(n_workers, job, self.background.throttled(job, self._relay_progress)) as pool:
                return analyse(planned, pool, partial(post, job, self._take_partial), earlier)

        self._earlier, self.problem = earlier, ""
        self._running.start(work, self._finish, self._fail_running)
        self.show_results(carried_over(planned, earlier))
        self.networks_wanted.emit()
        self._relay_progress(Progress(0, None))

    def cancel(self) -> None:
        """Stop the run. New networks that are finished stay; if there are none, the earlier ones come back."""
        if self.is_running:
            self._running.cancel()
            self._end_early()

    def remember(self, name: str, continues: bool | None = None) -> None:
        if not self.is_running:  # nobody wants to go back to half of the networks
            super().remember(name, continues)

    def _end_early(self) -> None:
        earlier, self._earlier = self._earlier, None
        olds = earlier.fits if earlier else {}
        has_news = self.results and any(
            self.results.fits[key] is not olds.get(key) for key in self.results.fitted_alone if key in self.results.fits
        )
        self.show_results(self.results if has_news else earlier)

    def _relay_progress(self, progress: Progress) -> None:
        self.progressed.emit(progress if self.is_warm else Progress(progress.fraction, None, "Preparing the methods"))

    def _note_warm(self, _: object) -> None:
        self.is_warm = True
        self.warmed_up.emit()

    def _take_partial(self, results: Results) -> None:
        shown = self.results
        assert shown is not None
        if shown.is_arranged_by_hand:
            results = replace(results, positions=shown.positions, is_arranged_by_hand=True)
        self.show_results(replace(results, recipe=shown.recipe))

    def _finish(self, results: Results) -> None:
        assert self.results is not None
        self._earlier = None
        # The user may have moved a handle meanwhile.
        self._take_partial(replace(results, recipe=self.results.recipe).with_consensus())

    def _fail_running(self, problem: str) -> None:
        self.problem = problem
        self._end_early()

    # Reading the networks

    def arrange(self, layout: Layout) -> None:
        def take(positions: np.ndarray) -> None:
            assert self.results is not None
            self.remember("the layout", continues=False)
            self.recipe, self.zoom, recipe = (
                self.recipe.but(layout=layout),
                None,
                self.results.recipe.but(layout=layout),
            )
            self.show_results(
                replace(self.results, recipe=recipe, positions=positions, is_arranged_by_hand=layout == "modules")
            )

        if self.results and self.results.fits and not self.is_running:
            results = replace(self.results, recipe=self.results.recipe.but(layout=layout))
            self._restyling.start(partial(arranged, results, self.active or results.main_key), take, self.fail)

    def attach(self, field: str, path: Path | None) -> None:
        """Add or remove the ``reference`` or the ``gene_sets``. A file that is refused changes nothing."""
        if self.results is None or self.is_running:
            return
        recipe, data, known = self.recipe.but(**{field: path}), self.results.data, self.loaded.after({field}).lists

        def read(job: CancelToken) -> tuple[Lists, Knowledge]:
            lists = known.completed(recipe, data, job)
            return lists, Knowledge.of(recipe, lists, data)

        def take(outcome: tuple[Lists, Knowledge]) -> None:
            assert self.results is not None
            self.remember(change_name([field]), continues=False)
            self.recipe, self.loaded = self.recipe.but(**{field: path}), replace(self.loaded, lists=outcome[0])
            self.focus = replace(self.focus, against_truth=self.focus.against_truth or field == "reference")
            self._load()
            self.show_results(
                replace(self.results, recipe=self.results.recipe.but(**{field: path}), knowledge=outcome[1])
            )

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

    def _fail_measuring(self, problem: str) -> None:
        self._cannot_measure = True
        self.fail(problem)
