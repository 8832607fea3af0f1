import pandas as pd
import pytest

from ggmdesk import Recipe, Refusal, Study, run
from ggmdesk.analysis import load
from ggmdesk.analysis.capacity import affordable_workers
from tests.data import correlated, frame


@pytest.fixture(scope="module")
def wide(tmp_path_factory):
    path = tmp_path_factory.mktemp("wide") / "t.csv"
    frame(correlated(12, 5001).round(2)).to_csv(path)
    return Recipe(file=path, top=5000, genes_in="columns")


def test_an_analysis_that_would_not_fit_is_refused_with_a_number_of_genes_that_does(wide, monkeypatch, tmp_path):
    monkeypatch.setattr("ggmdesk.analysis.capacity.free_bytes", lambda: 5e8)
    with pytest.raises(Refusal, match=r"need about 1\.\d GB of memory, and 0.5 GB are free.*\n.*top=") as refused:
        run(wide, tmp_path / "out")
    assert not (tmp_path / "out").exists()
    fewer = wide.but(**refused.value.remedy.changes)
    assert 2000 < fewer.top < 5000
    assert affordable_workers(load(fewer), 8) == 1


def test_workers_are_as_many_as_memory_allows(wide, monkeypatch):
    planned, found = load(wide), []
    for free in (2e9, 16e9, 1e12):
        monkeypatch.setattr("ggmdesk.analysis.capacity.free_bytes", lambda free=free: free)
        found.append(affordable_workers(planned, 64))
    assert found[0] == 1 < found[1] < found[2] == 64


@pytest.mark.parametrize(
    "changes, words",
    [
        ({"top": 0, "methods": ["glasso"]}, "at most 5,000"),
        ({"methods": [{"name": "bayes", "sampler": "exact"}]}, "2,000"),
    ],
)
def test_a_stated_limit_comes_with_an_estimate_and_a_filter(wide, changes, words):
    with pytest.raises(Refusal, match=f"{words}.* GB.*\n.*top="):
        run(wide.but(**changes))


def test_a_study_that_would_not_fit_is_refused(monkeypatch):
    monkeypatch.setattr("ggmdesk.simulation.design.free_bytes", lambda: 10**8)
    with pytest.raises(Refusal, match=r"GB are free\. Simulate fewer genes"):
        Study(models="NN:2", p=2000, n=[50], methods=["glasso"]).run()


@pytest.mark.parametrize("tuning", ["cv", "ebic"])
def test_solving_ahead_on_spare_workers_changes_nothing(example, tuning):
    recipe = Recipe(file=example, methods=[{"name": name, "tuning": tuning} for name in ("glasso", "clime")])
    one, many = (run(recipe, n_jobs=n_jobs) for n_jobs in (1, 7))
    pd.testing.assert_frame_equal(one.edges(), many.edges(), check_exact=True)
    assert [len(fit.path) for fit in map(one.fits.get, one.planned)] == [
        len(many.fits[key].path) for key in one.planned
    ]
