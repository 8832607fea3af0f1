"""Getting the kernels ready while the user picks a file."""

import numpy as np

from ggmdesk.estimators.registry import METHODS
from ggmdesk.estimators.warming import warm_up
from ggmdesk.gui.widgets.plots.raster import try_stroking
from ggmdesk.jobs import CancelToken
from ggmdesk.network.forces import by_forces
from ggmdesk.tables import Reading, Source, open_source


def warm_basics(cancel: CancelToken) -> None:
    """Load or compile the kernels that read a table, lay a network out and draw it."""
    warm_up([], cancel, [_call_basics])


def warm_everything(cancel: CancelToken) -> None:
    """Load or compile the basic kernels, and then every method's."""
    warm_up([method() for method in METHODS.values()], cancel, [_call_basics])


def _call_basics(cancel: CancelToken) -> None:
    open_source(Source.of_text("", "gene,a,b\nx,1,2\n"), cancel).read(Reading())
    by_forces(2, np.array([[0, 1]]), np.ones(1), cancel)
    try_stroking()
