"""The settings of a figure that the user composes."""

from typing import ClassVar, Literal

from pydantic import Field

from ggmdesk.prepare.settings import Names
from ggmdesk.settings import Settings


class Scope(Settings):
    """Which part of a network is in view: all of it, one module, or the genes within some links of one gene."""

    module: int | None = Field(None, ge=1)
    around: str | None = None
    depth: int = Field(1, ge=1, le=5)


WHOLE = Scope()


class Panel(Settings):
    """One panel. Without a method or a group, it is about the main network."""

    kind: str = "links"
    method: str | None = None
    group: str | None = None
    gene: str | None = None
    title: str | None = None


class Composition(Settings):
    """Panels, and how their networks look. Without any, it shows the main method's network of each group."""

    label: ClassVar[str] = "The figure"

    panels: tuple[Panel, ...] = ()
    columns: int | None = Field(None, ge=1, le=6)
    scope: Scope = WHOLE
    names: Literal["all", "hubs", "listed", "none"] = "all"
    listed: Names = ()
    colour: Literal["module", "level", "none"] = "module"
    most_links: int | None = Field(None, ge=1)  # the strongest of each whole network
    only_holding: bool = True
    hide_unlinked: bool = True
    sample_sizes: bool = True
    moved: dict[str, tuple[float, float]] = Field(default_factory=dict)  # genes that were dragged, in the whole
