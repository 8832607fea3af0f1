"""Set GGMDESK_LONG=1 for thousands of actions and a hundred rounds."""

import gc
import logging
import os
import random
import threading
import weakref

import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QMenu,
    QMessageBox,
    QSlider,
    QTabBar,
    QWidget,
)

import ggmdesk
from ggmdesk.resources import EXAMPLES
from tests.data import correlated, frame
from tests.gui.driving import catch_up, click, drag, settle

IS_LONG = bool(os.environ.get("GGMDESK_LONG"))
QUICK_METHODS = [{"name": name, "shuffles": 1} for name in ("glasso", "clime", "stepgraph")] + ["tests", "forest"]


class Walker:
    def __init__(self, new_window, qtbot, folder, seed):
        self.new_window, self.qtbot, self.folder, self.rng = new_window, qtbot, folder, random.Random(seed)
        self.window, self.n_checked = new_window(), 0
        for k, (n, p) in enumerate([(40, 8), (24, 12), (60, 3), (5, 4)]):
            kinds = {"kind": ["a", "b"] * 30, "batch": ["x", "x", "y", "z"] * 15}
            frame(correlated(n, p, k)).assign(**{name: own[:n] for name, own in kinds.items()}).to_csv(
                folder / f"{k}.csv"
            )
        (folder / "broken.ggm").write_text("PK")

    @property
    def session(self):
        return self.window.workspace.session

    def any_file(self, *_):
        return str(self.rng.choice(sorted(path for path in self.folder.iterdir() if path.is_file()))), ""

    def new_file(self, _, __, suggestion, ___):
        (self.folder / "out").mkdir(exist_ok=True)
        suffix = suggestion.rpartition(".")[2]
        return str(self.folder / ("." if suffix == "ggm" else "out") / f"saved{self.rng.randrange(3)}.{suffix}"), ""

    def open(self):
        self.window.choose_file()

    def run(self):
        if self.window.page is self.window.workspace:
            self.session.run()

    def cancel(self):
        self.session.cancel()

    def edit(self):
        rng = self.rng
        changes = [
            {"group": rng.choice([None, "kind", "batch"]), "permutations": 19},
            {"top": rng.choice([0, 3, 6])},
            {"transform": rng.choice(["auto", "normal-scores"])},
            {"methods": rng.sample(QUICK_METHODS, 2)},
            {"adjust": rng.choice([(), ("batch",)])},
        ]
        if self.session.table and not self.session.is_running:
            self.session.edit(**rng.choice(changes))

    def undo(self):
        self.session.step(self.rng.random() < 0.3)

    def save(self):
        if self.window.projects.can_save:
            self.window.save(self.rng.random() < 0.3)

    def close_project(self):
        self.window.close_project()

    def close_window(self):
        self.run()
        self.window.close()

    def poke(self):
        rng, top = self.rng, QApplication.activeModalWidget() or self.window
        kinds = QAbstractButton | QComboBox | QTabBar | QSlider | QAbstractScrollArea
        widgets = [
            own for own in top.findChildren(QWidget) if isinstance(own, kinds) and own.isVisible() and own.isEnabled()
        ]
        widget = rng.choice(widgets)
        if getattr(widget, "menu", lambda: None)():
            widget.menu().aboutToShow.emit()
            if actions := [own for own in widget.menu().actions() if own.isEnabled() and own.isVisible()]:
                rng.choice(actions).trigger()
        elif isinstance(widget, QAbstractButton):
            widget.click()
        elif isinstance(widget, QComboBox):
            QTest.keyClick(widget, rng.choice([Qt.Key.Key_Up, Qt.Key.Key_Down]))
        else:
            here, there = (
                QPoint(rng.randint(1, widget.width() + 1), rng.randint(1, widget.height() + 1)) for _ in "ab"
            )
            drag(widget, here, there) if isinstance(widget, QAbstractScrollArea) and rng.random() < 0.3 else click(
                widget, here
            )

    def wait(self):
        """A window that closes once it has saved leaves its jobs unfinished."""
        self.qtbot.waitUntil(
            lambda: not (self.session.is_running or self.session.is_loading) or not self.window.isVisible(),
            timeout=120_000,
        )

    def check(self):
        """Networks that are not marked as stale are those that the recipe gives."""
        self.wait()
        session, results = self.session, self.session.results
        if results and session.data and not (session.is_stale or session.is_running) and not session.recipe.simulation:
            fresh = ggmdesk.run(
                results.recipe.but(**dict(session.recipe) | {"subsamples": 0, "differences": False, "compare": ()})
            )
            for key in set(results.fits) & set(results.fitted_to_data):
                pd.testing.assert_frame_equal(results.shown(key).edges(), fresh.shown(key).edges())
                self.n_checked += 1

    def step(self):
        weights = {"poke": 50, "run": 10, "edit": 10, "undo": 8, "cancel": 4, "open": 4, "save": 3, "check": 3}
        weights |= {"close_project": 0.5, "close_window": 0.5}
        [name] = self.rng.choices(list(weights), list(weights.values()))
        getattr(self, "poke" if QApplication.activeModalWidget() else name)()
        # Mostly the next action comes while jobs are still under way.
        if self.rng.random() < 0.25:
            self.wait()
        catch_up()
        for other in self.window.findChildren(QWidget):
            if isinstance(other, QMenu) or (
                isinstance(other, QDialog) and other.isVisible() and self.rng.random() < 0.3
            ):
                other.close()
        assert "fault of its own" not in str(self.session.problem)
        if not self.window.isVisible():  # at once, or after saving
            assert "ggmdesk-job" not in [thread.name for thread in threading.enumerate()]
            self.window = self.new_window()


@pytest.mark.parametrize("seed", range(4 if IS_LONG else 1))
def test_a_random_walk_meets_no_fault_and_no_stale_network(new_window, qtbot, monkeypatch, tmp_path, caplog, seed):
    caplog.set_level(logging.INFO, "ggmdesk")
    (folder := tmp_path / "files").mkdir()
    rng, buttons = random.Random(seed), QMessageBox.StandardButton
    monkeypatch.setattr(QMessageBox, "exec", lambda box: box.standardButton(rng.choice(box.buttons())) or buttons.No)
    walker = Walker(new_window, qtbot, folder, seed)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", walker.any_file)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", walker.new_file)
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: "")
    walker.window.open_file(folder / "0.csv")
    walker.run()
    walker.check()
    for count in range(1500 if IS_LONG else 200):
        walker.step()
        if count % 50 == 0:
            gc.collect()
    assert walker.n_checked
    assert not [record.exc_text or record.exc_info for record in caplog.records if record.exc_info]


def test_nothing_piles_up_over_rounds_of_open_run_and_close(window, qtbot, questions):
    n_rounds, n_widgets, held = 100 if IS_LONG else 6, [], []
    questions.answers += ["Discard"] * n_rounds
    recipe = ggmdesk.Recipe(file=EXAMPLES["simulated"].path, group="condition", permutations=19)
    for count in range(n_rounds):
        window.open_recipe(recipe.but(methods=QUICK_METHODS[: 1 + count % 2]))
        settle(qtbot, window)
        held.append(what_takes_memory(window.workspace.session))
        assert len(held[-1]) == 3 + 3 * (1 + count % 2)
        window.close_project()
        catch_up()
        gc.collect()
        n_widgets.append(len(QApplication.allWidgets()))
    assert n_widgets[-1] == n_widgets[1]
    # Hidden panels keep what they last drew until they are shown again.
    assert [reference() for references in held[:-1] for reference in references if reference()] == []


def what_takes_memory(session):
    return [
        weakref.ref(part)
        for part in (session.table, session.data, session.results.outputs, *session.results.networks.values())
    ]
