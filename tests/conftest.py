import os
import threading

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

from ggmdesk import Recipe, run
from ggmdesk.cli import main
from ggmdesk.resources import EXAMPLES
from tests.data import AWKWARD, correlated, frame

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def example():
    return EXAMPLES["simulated"].path


@pytest.fixture(scope="session")
def results(example):
    return run(Recipe(file=example, group="condition"))


@pytest.fixture(autouse=True)
def no_thread_is_left_running():
    yield
    for thread in threading.enumerate():
        if thread.name.startswith("ggmdesk"):
            thread.join(60)
            assert not thread.is_alive()


@pytest.fixture
def ggmdesk(capfd):
    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return stop.value.code, *capfd.readouterr()

    return run


@pytest.fixture(scope="session")
def awkward(tmp_path_factory):
    """Names that other programs would take for formulas or markup, and a gene with no edges."""
    values = frame(correlated(80, len(AWKWARD))).set_axis(AWKWARD, axis=1)
    values["lone gene"] = np.linalg.svd(np.column_stack([values, np.ones(80)]))[0][:, -1]
    path = tmp_path_factory.mktemp("awkward") / "t.csv"
    values.assign(kind=["<u>&", "=1+1"] * 40).to_csv(path)
    return run(
        Recipe(
            file=path,
            methods=[{"name": "glasso", "penalty": 0.05}, "forest"],
            group="kind",
            centre_within_groups=False,
            uncorrected="extremes",  # the lone gene is a spike, and unrelated to the rest only as it stands
        )
    )
