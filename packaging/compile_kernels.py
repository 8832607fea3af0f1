"""Compile every kernel into the cache, on several cores: ``python packaging/compile_kernels.py``.

Run it before tests that run in parallel, or while building an image, so that nothing waits for the compiler later.
"""

import re
import sys
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

import numpy as np

import ggmdesk
from ggmdesk.estimators.registry import METHODS
from ggmdesk.estimators.solvers import glasso
from ggmdesk.estimators.warming import warm_up
from ggmdesk.gui.widgets.plots.raster import try_stroking
from ggmdesk.jobs import CancelToken, Job
from ggmdesk.kernels.cache import cache_root
from ggmdesk.kernels.compiling import Kernel
from ggmdesk.network.forces import by_forces
from ggmdesk.network.structure import betweenness
from ggmdesk.stats.refit import refit_on_edges
from ggmdesk.tables import Reading, Source, open_source

_CORRELATION, _EDGE = np.array([[1, 0.7], [0.7, 1]]), np.array([[0, 1]])
# What the methods' own warming up does not reach.
_OTHER_CALLS: list[Job] = [
    # Single precision cannot meet this tolerance, so the solver goes on in double precision.
    lambda cancel: list(glasso.solve_path(_CORRELATION, [0.1], cancel, tolerance=1e-12)),
    lambda cancel: open_source(Source.of_text("", "gene,a,b\nx,1,2\n"), cancel).read(Reading()),
    lambda cancel: by_forces(2, _EDGE, np.ones(1), cancel),
    lambda cancel: betweenness(2, _EDGE, cancel),
    lambda cancel: refit_on_edges(_CORRELATION, _EDGE, 20, cancel),
    lambda _: try_stroking(),
    lambda _: ggmdesk.SpikeSlab(sampler="screened", max_sweeps=200, n_jobs=1).fit(np.vander(np.arange(20.0), 3)[:, :2]),
]


def every_kernel() -> Iterator[tuple[str, Kernel]]:
    """Find the kernels in the sources, so that a new one cannot be forgotten above."""
    package = Path(ggmdesk.__file__).parent
    for path in sorted(package.rglob("*.py")):
        module = ".".join(path.relative_to(package.parent).with_suffix("").parts)
        for name in re.findall(r"^@(?:brief_)?kernel\ndef (\w+)", path.read_text("utf-8"), re.MULTILINE):
            yield f"{module}.{name}", getattr(import_module(module), name)


def main() -> None:
    """Call every kernel once, and fail if one was missed."""
    if cache_root() is None:
        sys.exit("No folder for the cache can be written to. Name one in NUMBA_CACHE_DIR.")
    warm_up([method() for method in METHODS.values()], CancelToken(), _OTHER_CALLS)
    kernels = dict(every_kernel())
    if missed := [name for name, kernel in kernels.items() if kernel.dispatcher is None]:
        sys.exit(f"Nothing calls {', '.join(missed)}. Add a call to {Path(__file__).name} or to a method's warm_up.")
    print(f"{len(kernels)} kernels are ready in {cache_root()}.")


if __name__ == "__main__":
    main()
