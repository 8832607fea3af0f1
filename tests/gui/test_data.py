import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication

from ggmdesk.gui.views.setup.gene_dialog import GeneDialog
from ggmdesk.gui.views.setup.group_dialog import GroupDialog
from tests.data import correlated, frame
from tests.gui.driving import catch_up, click, note_rows, notes, pick, settle, trigger
from tests.prepare.test_checks import flawed
from tests.prepare.test_steps import counts

COUNTS = frame(counts(36, 1200)).T.rename_axis("gene_id").add_suffix("_sorted.bam")


@pytest.fixture
def opened(qtbot, window, tmp_path):
    COUNTS.assign(symbol=[f"SYM{k}" for k in range(1200)]).to_csv(tmp_path / "counts.tsv", sep="\t")
    window.open_file(tmp_path / "counts.tsv")
    settle(qtbot, window)
    return window.workspace


def test_from_counts_and_a_sheet_to_networks(qtbot, window, opened, answer_dialogs, tmp_path):
    session, prepare = opened.session, opened.setup.prepare
    assert opened.data.importing.summary.text() == "36 samples × 1,200 genes, with genes in rows"
    assert prepare.transform.box.currentText() == "Log-CPM (auto)"
    assert "counts per million" in opened.data.steps.text()
    sheet = pd.DataFrame({"id": [f"s{k}" for k in range(36)], "kind": list("abc") * 12, "lane": [1, 2] * 18})
    sheet[::-1].to_excel(tmp_path / "sheet.xlsx", index=False)
    answer_dialogs(tmp_path / "sheet.xlsx")
    for step in (
        lambda: trigger(prepare.sheet.menu, "Choose a file…"),
        lambda: pick(prepare.group, "kind"),
        lambda: trigger(prepare.covariates, "lane"),
        lambda: pick(opened.data.importing.label_by, "symbol"),
    ):
        step()
        settle(qtbot, window)

    click(prepare.edit_groups)
    dialog = prepare.findChild(GroupDialog)
    dialog.rows["a"][1].setText("b")
    dialog.accept()
    click(prepare.genes)
    dialog = prepare.findChild(GeneDialog)
    dialog.names.setPlainText(" ".join(f"sym{k}" for k in np.argsort(-COUNTS.sum(axis=1).to_numpy())[:6]) + " NOSUCH")
    dialog.accept()
    settle(qtbot, window)
    assert opened.data.title.text() == "Ready to run: 36 samples × 6 genes, 2 groups"
    assert "NOSUCH" in notes(opened)
    assert "many links will be missed" in notes(opened)
    click(opened.setup.run_bar.run_button)
    settle(qtbot, window)
    assert opened.findings.isVisible()
    assert session.results.groups == ["b", "c", "pooled"]
    assert session.data.datasets["b"].n_effective == 22
    assert session.data.genes[0].startswith("SYM")

    trigger(prepare.sheet.menu, "Remove")
    settle(qtbot, window)
    assert not session.problem
    assert session.data.summary() == "36 samples × 6 genes"
    assert session.is_stale


def test_a_click_leaves_a_sample_out_and_the_menu_brings_it_back(qtbot, window, opened):
    page, session = opened.data.samples, opened.session
    opened.data.pages.setCurrentWidget(page)
    catch_up()
    overview = session.data.overview
    outermost = overview.components[:, 0].argmax()
    click(page.views[0], page.views[0].to_pixel(*overview.components[outermost]))
    settle(qtbot, window)
    assert overview.samples.difference(session.data.values.index).tolist() == [overview.samples[outermost]]
    trigger(page.menu, "Bring all back")
    settle(qtbot, window)
    opened.data.pages.setCurrentWidget(opened.data.values)
    assert opened.data.values.grid.cells.columnCount() == 36
    pick(opened.data.values.stage, "Everything, as read")
    assert opened.data.values.grid.cells.index(3, 2).data() == str(COUNTS.iloc[3, 2])


def test_a_role_is_changed_from_the_preview(qtbot, window, opened):
    page = opened.data.importing
    header = page.preview.horizontalHeader()
    click(header, QPoint(header.sectionViewportPosition(1) + 20, 10))
    trigger(page.menu, "Ignored")
    page.menu.close()
    settle(qtbot, window)
    assert page.summary.text().startswith("35 samples")
    assert "ignored" in page.preview.cells.columns[1]


def test_an_unclear_workbook_asks_for_its_sheet_and_then_its_orientation(qtbot, window, tmp_path):
    table = pd.DataFrame(correlated(10, 9), list("abcdefghij"), list("klmnopqrs"))
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        table.to_excel(book, sheet_name="One")
        table.to_excel(book, sheet_name="Two")
    window.open_file(tmp_path / "t.xlsx")
    settle(qtbot, window)
    space = window.workspace
    assert ["One" in space.question.buttons[0].text(), "Two" in space.question.buttons[1].text()] == [True, True]
    click(space.question.buttons[1])
    settle(qtbot, window)
    assert space.question.buttons[0].text() == "Genes are in rows"
    click(space.question.buttons[0])
    settle(qtbot, window)
    assert space.banner.isHidden()
    assert space.session.table.sheet == "Two"
    assert len(space.session.data.genes) == 10


def test_a_pasted_table(qtbot, window):
    QApplication.clipboard().setText(frame(correlated(12, 4)).to_csv(sep="\t", decimal=","))
    qtbot.mouseClick(window.start_page.paste_button, Qt.MouseButton.LeftButton)
    settle(qtbot, window)
    np.testing.assert_allclose(window.workspace.session.data.values, correlated(12, 4))


def test_the_folded_choices_reach_the_recipe(qtbot, window, fitted):
    prepare = fitted.setup.prepare
    click(prepare.fold)
    prepare.centre.click()
    pick(prepare.missing, "Drop those genes")
    pick(prepare.zeros, "Are missing")
    pick(prepare.normalise, "Yes")
    prepare.min_count.setValue(3)
    settle(qtbot, window)
    recipe = fitted.session.recipe
    assert (recipe.missing, recipe.zero_is_missing, recipe.normalise, recipe.min_count) == ("drop", True, True, 3)
    assert not fitted.session.data.datasets["pooled"].is_centred
    assert "overall level" in fitted.session.data.steps[0]


def test_a_notices_button_carries_out_its_remedy_and_a_step_can_be_undone(qtbot, window, tmp_path):
    rng = np.random.default_rng(0)
    counts = frame(rng.poisson(np.exp(5 + 0.3 * correlated(30, 12))))
    counts.iloc[4] //= 50
    counts.to_csv(tmp_path / "t.csv")
    window.open_file(tmp_path / "t.csv")
    settle(qtbot, window)
    space = window.workspace
    [remedy] = [button for text, button in note_rows(space) if "usual depth: s4" in text.text()]
    click(remedy)
    settle(qtbot, window)
    assert space.session.recipe.leave_out == ("s4",)
    assert "usual depth" not in notes(space)
    trigger(space.data.undo_menu, "Do not transform the values")
    settle(qtbot, window)
    assert "raw counts" in notes(space)
    assert space.data.undo.isHidden()


def test_a_refusals_button_asks_for_what_only_the_user_knows(qtbot, window, tmp_path):
    frame(correlated(12, 12)).rename_axis("").rename(index="x{}".format, columns="y{}".format).to_csv(
        tmp_path / "t.csv"
    )
    window.open_file(tmp_path / "t.csv")
    settle(qtbot, window)
    space = window.workspace
    assert "does not show whether" in space.banner.text()
    click(space.remedy)
    trigger(space.remedy.choices, "In rows")
    space.remedy.choices.close()
    settle(qtbot, window)
    assert space.session.data.genes[0] == "xs0"
    assert space.remedy.isHidden()


def test_a_sheet_that_was_edited_is_read_again_when_it_is_chosen_again(qtbot, window, answer_dialogs, tmp_path):
    frame(correlated(20, 4)).to_csv(tmp_path / "t.csv")
    window.open_file(tmp_path / "t.csv")
    answer_dialogs(tmp_path / "sheet.csv")
    for kinds in ("ab", "xy"):
        settle(qtbot, window)
        sheet = pd.DataFrame({"id": [f"s{k}" for k in range(20)], "kind": list(kinds) * 10})
        sheet.to_csv(tmp_path / "sheet.csv", index=False)
        trigger(window.workspace.setup.prepare.sheet.menu, "Choose a file…")
        settle(qtbot, window)
        assert set(window.workspace.session.table.samples.kind) == set(kinds)


def test_a_correction_is_shown_and_can_be_undone_and_made_again(qtbot, window, tmp_path):
    flawed("replicates", 20).to_csv(tmp_path / "t.csv")
    window.open_file(tmp_path / "t.csv")
    settle(qtbot, window)
    space, page = window.workspace, window.workspace.data.checks
    assert space.setup.summary.text().startswith("1 warning, 1 correction")
    assert notes(space).startswith("With so few samples")
    catch_up()
    assert page.corrected.rows[0][0].text().startswith("60 samples are 20 specimens")
    assert len(page.figure_view.views) == 4
    for findings, n_samples in ((page.corrected, 60), (page.undone, 20)):
        click(findings.rows[0][1])
        settle(qtbot, window)
        assert len(space.session.data.values) == n_samples
    pick(page.structure, "No")
    settle(qtbot, window)
    assert "not checked" in page.verdict.text()
    assert len(space.session.data.values) == 60


def test_a_close_call_is_asked_with_a_preview_of_each_answer(qtbot, window, tmp_path):
    values = frame(correlated(12, 9)).set_axis(list("abcdefghijkl")).set_axis(list("mnopqrstu"), axis=1)
    values.rename_axis(None).to_csv(tmp_path / "t.csv")
    window.open_file(tmp_path / "t.csv")
    settle(qtbot, window)
    question = window.workspace.question
    assert [grid.cells.text(0, 0) for grid in question.grids[:2]] == ["Gene a", "Gene m"]
    click(question.buttons[1])
    settle(qtbot, window)
    assert not question.isVisible()
    assert window.workspace.session.data.summary() == "12 samples × 9 genes"


def test_annotations_are_made_from_names_and_typed_in(qtbot, window, tmp_path, answer_dialogs):
    (tmp_path / "run").mkdir()
    for k, reads in enumerate(np.random.default_rng(0).poisson(200, (20, 12))):
        lines = (f"g{gene}\t{count}\n" for gene, count in enumerate(reads))
        (tmp_path / f"run/03-{200 + k // 2}{'AB'[k % 2]}.txt").write_text("".join(lines))
    answer_dialogs(tmp_path / "run")
    click(window.start_page.folder_button)
    settle(qtbot, window)
    page, session = window.workspace.data.annotations, window.workspace.session
    window.workspace.data.pages.setCurrentWidget(page)
    click(page.split)
    dialog = QApplication.activeModalWidget()
    dialog.name.setText("patient")
    dialog.accept()
    settle(qtbot, window)
    assert session.table.samples.patient.iloc[:3].tolist() == ["03-200", "03-200", "03-201"]
    page.grid.model().setData(page.grid.model().index(1, 0), "someone else")
    qtbot.waitUntil(lambda: bool(session.recipe.edits))
    settle(qtbot, window)
    assert session.table.samples.patient["03-200B"] == "someone else"
