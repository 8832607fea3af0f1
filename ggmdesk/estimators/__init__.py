"""The methods. To add one, write its file and list it here."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from pydantic import BeforeValidator, SerializeAsAny

from ggmdesk.estimators.method import Method
from ggmdesk.estimators.methods.bayes import BayesMethod
from ggmdesk.estimators.methods.clime import ClimeMethod
from ggmdesk.estimators.methods.consensus import ConsensusMethod
from ggmdesk.estimators.methods.forest import ForestMethod
from ggmdesk.estimators.methods.glasso import GlassoMethod
from ggmdesk.estimators.methods.neighborhood import NeighborhoodMethod
from ggmdesk.estimators.methods.stepgraph import StepGraphMethod
from ggmdesk.estimators.methods.tests import EdgeTestsMethod
from ggmdesk.problems import Refusal

_LISTED: tuple[type[Method], ...] = (
    BayesMethod,
    GlassoMethod,
    ClimeMethod,
    StepGraphMethod,
    NeighborhoodMethod,
    EdgeTestsMethod,
    ForestMethod,
    ConsensusMethod,
)
METHODS = {method.model_fields["name"].default: method for method in _LISTED}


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
    return BayesMethod(only_if_quick=True), GlassoMethod(), ClimeMethod(), StepGraphMethod()


def affordable(methods: Sequence[Method], n_genes: int) -> tuple[Method, ...]:
    """Without the defaults that this many genes would make slow."""
    return tuple(method for method in methods if not method.only_if_quick or n_genes <= method.quick_genes)
