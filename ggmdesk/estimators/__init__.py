"""The methods. To add one, write its file and list it here."""

import numpy as np

from ggmdesk.estimators.clime import ClimeMethod
from ggmdesk.estimators.glasso import GlassoMethod
from ggmdesk.estimators.method import Method
from ggmdesk.estimators.stepgraph import StepGraphMethod
from ggmdesk.jobs import Cancel
from ggmdesk.kernels.rows import padded_copy

METHODS: dict[str, type[Method]] = {
    method.model_fields["name"].default: method for method in (GlassoMethod, ClimeMethod, StepGraphMethod)
}


def warm_up(cancel: Cancel) -> None:
    """Load every method's kernels from the disk cache, compiling those that are not there yet."""
    correlation = np.array([[1, 0.5], [0.5, 1]])
    for method_type in METHODS.values():
        cancel.check()
        method = method_type()
        for estimate in method.descend(correlation, 10, [0.2], cancel):
            method.loss(estimate, padded_copy(correlation), 2)
