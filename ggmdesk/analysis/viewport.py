"""What the user is looking at. Figures are exported that way, and projects reopen that way."""

from dataclasses import dataclass

from ggmdesk.analysis.plan import NetworkKey

Range = tuple[float, float]


@dataclass(frozen=True)
class Focus:
    """What the user has picked out: no gene, one gene, or the two ends of an edge."""

    genes: tuple[int, ...] = ()
    neighbourhood_only: bool = False
    against_truth: bool = True
    among: tuple[int, ...] = ()  # if given, the only genes for a heat map to take


NO_FOCUS = Focus()


@dataclass(frozen=True)
class Viewport:
    """Where in the results the user is looking. Moving it is no change to the work, and cannot be undone."""

    active: NetworkKey | None = None  # the network that the curves, tables and inspector are about
    focus: Focus = NO_FOCUS
    zoom: tuple[Range, Range] | None = None
    is_enlarged: bool = False


WHOLE_VIEWPORT = Viewport()
