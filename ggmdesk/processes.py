"""Helper processes, for the two jobs that hold Python's lock: compiling kernels and drawing figures."""

import gc
import signal
import sys
import warnings
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from multiprocessing import current_process, get_context

from ggmdesk.jobs import usable_cores
from ggmdesk.problems import Refusal

_MAX_HELPERS = 6  # each takes 200 MB
_IDLE_SECONDS = 120
# A helper that has been idle ends, and loky remarks on it if a job arrives just then.
warnings.filterwarnings("ignore", "A worker stopped while some jobs")


def n_helpers() -> int:
    """Return how many helper processes may run at once."""
    return min(usable_cores(), _MAX_HELPERS)


def in_helper[Result](work: Callable[..., Result], *arguments: object) -> Result:
    """Run ``work(*arguments)`` in a helper and wait for it. A process that is itself a worker runs it directly."""
    if current_process().name != "MainProcess":
        return work(*arguments)
    from loky import get_reusable_executor

    # loky's own way to start them needs a Python to run, but spares scripts the guard around their main code.
    context = get_context("spawn") if getattr(sys, "frozen", False) else None
    helpers = get_reusable_executor(n_helpers(), context, timeout=_IDLE_SECONDS, initializer=_initialise_helper)
    try:
        helpers.submit(int)  # loky notices the death of a restarted helper only from the next job on
        return helpers.submit(work, *arguments).result()
    except BrokenExecutor as error:
        raise Refusal(
            "A helper process ended early, perhaps for lack of memory. Close other programs, and try again."
        ) from error


def _initialise_helper() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers it
    gc.set_threshold(50_000)
