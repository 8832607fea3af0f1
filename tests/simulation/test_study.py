import os
import signal
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest
from distributed import LocalCluster

from ggmdesk import Recipe, Refusal, Study, run
from ggmdesk.jobs import Cancelled, CancelToken, Pool
from ggmdesk.simulation import runner
from ggmdesk.simulation.design import Trial
from ggmdesk.simulation.enough import verdicts
from ggmdesk.simulation.journal import open_journal
from ggmdesk.simulation.outcomes import Outcome, StudyResults

SMALL = Study(models=["NN:2,6", "BG:1,20"], p=20, n=[30, 80], replicates=3, methods=["glasso", "clime", "stepgraph"])
LONGER = SMALL.but(replicates=12)


@pytest.fixture(scope="module")
def unbroken():
    return LONGER.run(n_jobs=1)


@pytest.fixture
def fitted_trials(monkeypatch):
    seen, run_trial = [], runner._run_trial

    def record(design, method, trial, cancel):
        seen.append(trial)
        return run_trial(design, method, trial, cancel)

    monkeypatch.setattr(runner, "_run_trial", record)
    return seen


def test_a_replicate_opened_by_itself_has_the_numbers_of_the_study(unbroken):
    simulation = LONGER.simulation(LONGER.models[1], 80, 7)
    opened = run(Recipe(simulation=simulation, methods=list(LONGER.methods_as_run().values()), seed=LONGER.seed))
    for row in opened.summary().itertuples():
        assert unbroken.outcomes[Trial(row.method, "NN", 6, 80, 7)][:5] == (row.tp, row.fp, row.fn, row.tn, row.penalty)
    assert (opened.edges().truth == "found").sum() == opened.summary().tp.sum()


def test_tau_and_d_min_follow_their_definitions():
    counts = {  # (parameter, n): tp, fp, fn, tn
        (0, 30): (0, 50, 0, 50), (1, 30): (6, 0, 4, 90), (2, 30): (20, 0, 0, 80), (3, 30): (100, 0, 0, 0),
        (0, 50): (0, 50, 0, 50), (1, 50): (7, 0, 3, 90), (2, 50): (20, 40, 0, 40), (3, 50): (10, 0, 90, 0),
        (0, 99): (0, 50, 0, 50), (1, 99): (9, 0, 1, 90), (2, 99): (20, 8, 0, 72), (3, 99): (80, 0, 20, 0),
    }  # fmt: skip
    outcomes = {Trial("glasso", "RN", value, n, 1): Outcome(*c, 0.1, True) for (value, n), c in counts.items()}
    results = StudyResults(SMALL, outcomes)
    assert results.summary.query("n == 99").tau.tolist() == [0.5, 0.9, 0.9, 0.8]
    np.testing.assert_array_equal(results.d_min().d_min, [0.1, 0.2, np.nan])
    assert results.d_min().verdict.tolist() == ["never informative", "", "always informative"]
    assert results.d_min(0.85).d_min.iloc[2] == 1


def test_more_replicates_and_methods_reuse_the_folder(tmp_path, unbroken, fitted_trials):
    SMALL.but(methods=["clime"]).run(tmp_path, formats=())
    results = LONGER.run(tmp_path, formats=())
    assert len(fitted_trials) == len(set(fitted_trials)) == LONGER.n_fits
    assert results.outcomes == unbroken.outcomes
    assert SMALL.run(tmp_path, formats=()).outcomes == unbroken.outcomes  # asking for less loses nothing


def test_cancel_and_a_torn_last_line_resume_to_the_same_numbers(tmp_path, unbroken):
    cancel = CancelToken()
    with pytest.raises(Cancelled), Pool(2, cancel, lambda state: state.fraction > 0.2 and cancel.request()) as pool:
        runner.run_study(LONGER, tmp_path, pool)
    journal = tmp_path / "replicates.csv"
    assert 0 < len(pd.read_csv(journal)) < LONGER.n_fits
    journal.write_text(journal.read_text() + "\0\0\0\nglasso,NN,2.0,30,12,1,1,1,1,0.5,Tr")
    assert LONGER.run(tmp_path, formats=()).outcomes == unbroken.outcomes


def test_kill_9_resumes_to_the_same_files(tmp_path, ggmdesk):
    options = ["study", "--model", "NN:2,6", "--p", "20", "--n", "30,80", "--replicates", "30", "--figures", "none"]
    options += ["--method", "glasso,stepgraph"]
    journal = tmp_path / "killed" / "replicates.csv"
    with subprocess.Popen([sys.executable, "-m", "ggmdesk", *options, "--out", journal.parent]) as process:
        while process.poll() is None and not (journal.exists() and journal.read_text().count("\n") > 20):
            time.sleep(0.01)
        process.kill()
    assert not (journal.parent / "summary.csv").exists()
    status, _, err = ggmdesk("study", "--out", journal.parent, "--figures", "none")
    assert status == 0
    assert "Reused" in err
    ggmdesk(*options, "--out", tmp_path / "whole")
    for name in ("replicates.csv", "summary.csv", "d_min.csv"):
        assert (journal.parent / name).read_text() == (tmp_path / "whole" / name).read_text()


def test_a_cluster_gives_the_same_numbers_though_a_worker_is_killed(unbroken):
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        victims = [next(iter(cluster.workers.values())).pid]

        def kill_one(progress):
            if progress.fraction > 0.3 and victims:
                os.kill(victims.pop(), signal.SIGKILL)

        results = LONGER.run(scheduler=cluster.scheduler_address, on_progress=kill_one)
    assert not victims
    assert results.outcomes == unbroken.outcomes


@pytest.mark.parametrize(
    "change",
    [
        {"p": 40},
        {"seed": 1},
        {"n": [30]},
        {"models": "NN:2"},
        {"distribution": "skewed"},
        {"methods": [{"name": "clime", "folds": 3}]},
    ],
    ids=str,
)
def test_a_different_design_is_refused_and_changes_nothing(tmp_path, change):
    study = SMALL.but(replicates=1)
    study.run(tmp_path, formats=())
    before = {path: path.read_bytes() for path in tmp_path.glob("*.*s*")}
    with pytest.raises(Refusal, match="different study"):
        study.but(**change).run(tmp_path, formats=())
    assert len(before) == 5
    assert before == {path: path.read_bytes() for path in before}


def test_a_folder_in_use_or_with_other_files_is_refused(tmp_path):
    with open_journal(tmp_path / "busy", SMALL), pytest.raises(Refusal, match="already running"):
        SMALL.run(tmp_path / "busy")
    (tmp_path / "summary.csv").write_text("mine")
    with pytest.raises(Refusal, match="not a study's"):
        SMALL.run(tmp_path)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--model", "BG:3"], "model: BG(3) is impossible with p = 100 genes: q must"),
        (["--model", "nn:100"], "k must be a whole number from 1 to 99"),
        (["--model", "RN:2"], "probability"),
        (["--model", "ring:2"], "no family"),
        (["--model", "NN"], "such as NN:2,10"),
        (["--model", "NN:2", "--n", "4"], "4 samples cannot be split into Glasso's 5 folds"),
        (["--model", "NN:2", "--n", "many"], "'n"),
        (["--model", "NN:2,2"], "listed twice"),
        (["--preset", "paper", "--p", "50"], "model: NN(50)"),
        (["--preset", "paper", "--replicates", "9999"], "replicates: "),
        ([], "--preset quick"),
    ],
)
def test_an_impossible_design_is_refused_before_anything_runs(ggmdesk, tmp_path, options, words):
    status, _, err = ggmdesk("study", *options, "--out", tmp_path / "study")
    assert status == 2
    assert words in err
    assert not (tmp_path / "study").exists()


def test_the_published_design():
    study = Study.preset("paper")
    assert (len(study.models), study.n_fits) == (28, 3 * 7000)
    grid = study.methods[0].grid(np.array([[1, -0.6], [-0.6, 1]]), 30)
    np.testing.assert_allclose(grid, np.geomspace(0.6, 0.006, 10))


def test_the_folder_holds_tidy_tables_and_figures(ggmdesk, tmp_path):
    options = ["--model", "BG:1,5,10", "--p", "10", "--n", "40", "--method", "glasso", "--replicates", "2"]
    assert ggmdesk("study", *options, "--figures", "svg", "--out", tmp_path)[0] == 0
    summary = pd.read_csv(tmp_path / "summary.csv")
    columns = "method,family,parameter,density,n,sensitivity,specificity,mcc,tau,false_share,sensitivity_sd"
    assert ",".join(summary).startswith(columns)
    assert summary.sensitivity.isna().tolist() == [True, False, False] == summary.specificity.isna().tolist()[::-1]
    assert ",".join(pd.read_csv(tmp_path / "d_min.csv")) == "method,family,n,d_min,verdict"
    assert len(list(tmp_path.glob("*.svg"))) == 12


def test_a_simulated_data_set_is_written_with_its_truth(ggmdesk, tmp_path):
    options = ["--model", "band:1", "--p", "8", "--method", "stepgraph", "--figures", "png", "--out", tmp_path]
    assert ggmdesk("simulate", *options)[0] == 0
    assert pd.read_csv(tmp_path / "samples.csv").shape == (100, 9)
    assert len(pd.read_csv(tmp_path / "true_edges.csv")) == 7
    assert (tmp_path / "recovery_stepgraph_pooled.png").exists()
    assert ggmdesk("run", tmp_path / "recipe.json")[1] == (tmp_path / "edges_stepgraph_pooled.csv").read_text()


def test_are_my_samples_enough(results):
    study = Study.around(results, "stepgraph", "treated")
    assert study.n == (35, 70, 140, 280, 560)
    truth = study.simulation(study.models[0], 70).truth().network
    fitted = results.network("stepgraph", "treated")
    assert truth.adjacency[*fitted.edge_index.T].mean() > 0.8
    assert truth.n_edges > fitted.n_edges
    outcome = study.but(replicates=3).run()
    found = outcome.summary.query("method == 'stepgraph'").set_index("n").sensitivity
    assert 1 > found[560] > found[35] + 0.2
    assert f"With your 70 samples, StepGraph would find {found[70]:.0%} of the edges" in verdicts(outcome, 70)[3]


def test_an_empty_network_is_offered_a_generic_graph(ggmdesk, example):
    options = ["enough", example, "--method", "stepgraph", "--replicates", "2"]
    status, _, err = ggmdesk(*options, "--set", "stepgraph.alpha_forward=0.99")
    assert status == 2
    assert "--truth generic" in err
    assert "takes a generic sparse graph as true" in ggmdesk(*options, "--truth", "generic")[1]


def test_a_study_shows_what_a_flaw_costs_and_what_correcting_it_saves():
    study = Study(models="NN:2", p=30, n=80, methods=["stepgraph"], replicates=3, flaw="replicates")
    corrected, uncorrected = (each.run().summary.mcc[0] for each in (study, study.but(structure="none")))
    assert corrected > uncorrected + 0.2
    assert study.differences_from(study.but(structure="none")) == ["structure"]
