import os
import threading

import pytest
from hypothesis import HealthCheck, settings

from ggmdesk import Recipe, run
from ggmdesk.cli import main
from ggmdesk.resources import EXAMPLES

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
