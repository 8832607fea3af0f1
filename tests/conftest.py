import os
import threading

import pytest
from hypothesis import HealthCheck, settings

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
    import ggmdesk

    return ggmdesk.run(ggmdesk.Recipe(file=example, group="condition"))


@pytest.fixture(autouse=True)
def no_thread_is_left_running():
    yield
    for thread in threading.enumerate():
        if thread.name.startswith("ggmdesk"):
            thread.join(60)
            assert not thread.is_alive()
