"""The methods by name."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Annotated, Any

from pydantic import BeforeValidator, SerializeAsAny

from ggmdesk import defaults
from ggmdesk.estimators import METHOD_NAMES
from ggmdesk.estimators.method import Method
from ggmdesk.problems import Refusal


def _method_class(name: str) -> type[Method]:
    for found in vars(import_module(f"ggmdesk.estimators.methods.{name}")).values():
        if isinstance(found, type) and issubclass(found, Method) and found.model_fields["name"].default == name:
            return found
    raise ImportError(f"methods/{name}.py needs a subclass of Method whose field `name` is {name!r}.")


METHODS = {name: _method_class(name) for name in METHOD_NAMES}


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
    """Those that run unless others are named. Each is then left out where it would be too slow."""
    return tuple(METHODS[name](only_if_quick=True) for name in defaults.METHODS)


def affordable(methods: Sequence[Method], n_genes: int) -> tuple[Method, ...]:
    """Without the defaults that this many genes would make slow."""
    return tuple(method for method in methods if not method.only_if_quick or method.is_quick(n_genes))
