import numpy as np
import pandas as pd
from PySide6.QtCore import Qt

import ggmdesk
from ggmdesk.analysis import NetworkKey
from ggmdesk.figures.figure import Line, Segments
from ggmdesk.figures.network_style import FAINT
from tests.data import correlated, frame
from tests.gui.driving import catch_up, click, drawn_edges, pick, settle


def test_edges_that_do_not_hold_are_faint_and_one_switch_hides_them(fitted):
    key, session = NetworkKey("glasso", "control"), fitted.session
    session.activate(key)
    panel, edges = fitted.networks.panels[key], session.results.edges(key)
    holding = edges[edges.holds]
    assert panel.caption.text() == f"{len(edges)} edges, {len(holding)} at 10% FDR"
    marks = [mark for mark in panel.canvas.plot.marks if isinstance(mark, Segments)]
    assert 0 < sum(len(mark.points) for mark in marks if mark.opacity > FAINT) == len(holding) < len(edges)
    fitted.networks.supported.click()
    assert drawn_edges(panel) == len(holding)
    assert not session.is_stale
    fitted.networks.strength.setValue(35)
    assert 0 < drawn_edges(panel) == (holding.Weight >= 0.35).sum() < len(holding)
    in_group = session.results.edges().query("group == 'control'")
    assert fitted.edges.model.rowCount() == len(in_group.drop_duplicates(["Source", "Target"]))


def test_the_bayesian_handle_shows_the_expected_false_edges(fitted):
    fitted.curves.slider.setValue(fitted.curves.slider.maximum())
    edges = fitted.session.results.edges(fitted.session.active)
    assert edges.probability.min() > 0.05
    expected = (
        f"Probability above 0.05: {len(edges)} edges, about {(1 - edges.probability).sum():.0f} expected to be false"
    )
    assert fitted.curves.reading.text() == expected


def test_intervals_select_their_edge_and_stability_keeps_the_arrangement(qtbot, window, fitted, monkeypatch):
    monkeypatch.setattr("ggmdesk.gui.views.evidence._SUBSAMPLES", 10)
    session, evidence = fitted.session, fitted.evidence
    session.activate(NetworkKey("glasso", "treated"))
    session.slide(5)
    session.move_gene(0, 0.5, 0.5)
    fitted.tabs.setCurrentWidget(evidence)
    catch_up()
    view, strongest = evidence.intervals.views[0], session.results.edges(session.active).iloc[0]
    click(view, view.to_pixel(strongest.ci_high, 0))
    assert fitted.inspector.title.text() == f"{strongest.Source} – {strongest.Target}"
    network = session.network
    click(evidence.resample)
    settle(qtbot, window)
    assert session.network is network
    assert session.results.positions[0].tolist() == [0.5, 0.5]
    assert "stability" in fitted.inspector.evidence.text()
    assert evidence.counts.item(1, 3).text() != "–"
    evidence.fdr.setValue(1)
    assert evidence.counts.item(1, 1).text().startswith(f"{session.results.edges(session.active).holds.sum()} (")


def test_the_verdict_can_go_by_the_tests_instead(fitted):
    fitted.tabs.setCurrentWidget(fitted.evidence)
    catch_up()
    before = fitted.session.results.edges()
    pick(fitted.evidence.holds_by, "q-value")
    after = fitted.session.results.edges()
    assert after.holds.tolist() == (after.q_value <= 0.1).tolist() != before.holds.tolist()
    assert not fitted.session.is_stale


def test_the_planted_difference_is_drawn_inspected_and_exported(qtbot, fitted, answer_dialogs, tmp_path):
    view, results = fitted.differences, fitted.session.results
    fitted.tabs.setCurrentWidget(view)
    catch_up()
    assert view.verdict.text().startswith("The networks of control and treated differ")
    differing, scene = results.differences.table().query("q_value <= 0.1"), view.canvas.shown
    assert set(scene.names) == {*differing.Source, *differing.Target}
    ends = [scene.names.index(gene) for gene in ("simA4", "simA5")]
    click(view.canvas, view.canvas.to_pixel(*scene.positions[ends].mean(axis=0)))
    assert (
        fitted.inspector.title.text()
        == view.pairs.verticalHeaderItem(view.pairs.currentRow()).text()
        == "simA4 – simA5"
    )
    trends = [mark.points for mark in fitted.inspector.scatters[1].plot.marks if isinstance(mark, Line)]
    assert [np.sign(end[1] - start[1]) for start, end in trends] == [1, -1]
    answer_dialogs(tmp_path / "d.csv")
    fitted.exporter.tables["differences"].trigger()
    qtbot.waitUntil((tmp_path / "d.csv").exists)
    assert pd.read_csv(tmp_path / "d.csv").Source[0] == "simA4"


def test_every_method_and_rule_is_reached_from_the_form(qtbot, window, fitted):
    section = fitted.setup.methods
    click(section.more)
    for form in section.forms.values():
        form.tick.setChecked(True)
    qtbot.keyClick(section.correlation, Qt.Key.Key_Down)
    glasso = section.forms["glasso"]
    glasso.boxes["tuning"].setCurrentText("Number of edges")
    assert "number of edges" in fitted.setup.problem.text()
    glasso.fields["n_edges"].setText("12")
    click(fitted.setup.run_bar.run_button)
    settle(qtbot, window)
    results = fitted.session.results
    assert len(results.fits) == 27
    assert results.network("glasso").n_edges == 12
    assert {method.correlation for method in results.recipe.methods[:6]} == {"normal-scores"}
    for method in results.methods:
        fitted.session.select(*results.network(method).edge_index[0], key=NetworkKey(method, "pooled"))
        for tab in range(fitted.tabs.count()):
            fitted.tabs.setCurrentIndex(tab)
            window.grab()
        assert fitted.inspector.reading.text().startswith("Mutual" if method == "forest" else "Strength")


def test_a_slow_method_is_unticked_for_many_genes_until_asked_for(qtbot, window, tmp_path, monkeypatch):
    monkeypatch.setattr("ggmdesk.estimators.methods.clime.ClimeMethod.quick_genes", 5)
    frame(correlated(40, 6)).to_csv(tmp_path / "t.csv")
    window.open_file(tmp_path / "t.csv")
    window.workspace.session.run()
    settle(qtbot, window)
    space = window.workspace
    tick = space.setup.methods.forms["clime"].tick
    assert not tick.isChecked()
    assert "clime" not in space.session.results.methods
    tick.click()
    click(space.setup.run_bar.run_button)
    settle(qtbot, window)
    assert tick.isChecked()
    assert "clime" in space.session.results.methods


def test_a_further_run_loses_no_evidence_and_does_not_freeze_the_layout(qtbot, window, fitted):
    session, before = fitted.session, fitted.session.results
    session.extend(subsamples=500)
    session.cancel()
    assert session.results.fits == before.fits
    assert session.results.view == before.view
    assert not session.is_stale
    session.extend(subsamples=2)
    settle(qtbot, window)
    after = session.results
    assert after.outputs.differences is before.outputs.differences
    assert after.stability
    assert after.positions is before.positions
    session.extend(permutations=19)
    settle(qtbot, window)
    assert session.results.differences.n_permutations == 19
    assert session.results.stability == after.stability
    session.extend(methods=["forest"], subsamples=0)
    settle(qtbot, window)
    assert (session.results.positions == ggmdesk.run(session.results.recipe).positions).all()


def test_hubs_are_listed_and_held_out_samples_check_the_edges(qtbot, window, fitted):
    fitted.tabs.setCurrentWidget(fitted.hubs)
    catch_up()
    fitted.hubs.table.selectRow(0)
    assert fitted.inspector.title.text() == fitted.session.results.hubs("control").index[0]
    fitted.tabs.setCurrentWidget(fitted.replication)
    click(fitted.replication.hold_out)
    settle(qtbot, window)
    qtbot.waitUntil(lambda: "against 5% by chance" in fitted.replication.verdict.text())
    assert fitted.replication.edges.content.rowCount() == fitted.session.network.n_edges
