"""The methods. To add one, write its file and list it here."""

from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator, SerializeAsAny

from ggmdesk.estimators.clime import ClimeMethod
from ggmdesk.estimators.glasso import GlassoMethod
from ggmdesk.estimators.method import Method
from ggmdesk.estimators.stepgraph import StepGraphMethod
from ggmdesk.jobs import Cancel
from ggmdesk.kernels.rows import padded_copy
from ggmdesk.problems import Refusal

METHODS: dict[str, type[Method]] = {
    method.model_fields["name"].default: method for method in (GlassoMethod, ClimeMethod, StepGraphMethod)
}


def method_from(entry: str | Mapping[str, Any]) -> Method:
    """A method from its name, or from its settings with a ``name`` among them."""
    settings = dict(entry) if isinstance(entry, Mapping) else {"name": entry}
    name = str(settings.pop("name", "")).strip().lower()
    if name not in METHODS:
        raise Refusal(f"There is no method called ‘{name}’. Choose from {', '.join(METHODS)}.")
    return METHODS[name](**settings)


def _look_up_methods(given: Any) -> Any:
    given = given.split(",") if isinstance(given, str) else given
    if not isinstance(given, list | tuple):
        return given
    methods = [entry if isinstance(entry, Method) else method_from(entry) for entry in given]
    if len({method.name for method in methods}) < len(methods):
        raise Refusal("A method is listed twice. List each one once.")
    return methods


# A field that takes methods by name, by their settings, or ready made.
Methods = Annotated[tuple[SerializeAsAny[Method], ...], BeforeValidator(_look_up_methods)]


def default_methods() -> tuple[Method, ...]:
    return tuple(method_type() for method_type in METHODS.values())


def warm_up(cancel: Cancel) -> None:
    """Load every method's kernels from the disk cache, compiling those that are not there yet."""
    correlation = np.array([[1, 0.5], [0.5, 1]])
    # A tolerance beyond single precision brings in Glasso's second kernel.
    for method in (*default_methods(), GlassoMethod(tolerance=1e-12)):
        cancel.check()
        for estimate in method.descend(correlation, 10, [0.2], cancel):
            method.loss(estimate, padded_copy(correlation), 2)
