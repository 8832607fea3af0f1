"""The colours of figures and of the window. Signs and groups use Wong's colour-blind-safe set."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import cycle

DASHES = (2.2, 1.4)  # on and off, in line widths


def blend(first: str, second: str, share: float) -> str:
    """Interpolate between two #RRGGBB colours, from ``first`` at a share of 0 to ``second`` at 1."""
    channels = zip(bytes.fromhex(first[1:]), bytes.fromhex(second[1:]), strict=True)
    return "#" + bytes(round(a + (b - a) * share) for a, b in channels).hex()


@dataclass(frozen=True)
class Palette:
    """Holds a theme's #RRGGBB colours by role. ``paper`` is a figure's background and ``ink`` its text."""

    paper: str
    window: str
    border: str
    ink: str
    muted: str
    gene: str
    positive: str
    negative: str
    accent: str
    highlight: str
    warning: str
    found: str
    false: str
    unsigned: str
    ramp: tuple[str, ...]  # for ordered series, lowest first
    series: tuple[str, ...] = ("#CC79A7", "#3A8FD0", "#E69F00", "#009E73", "#D55E00", "#8E6BD8", "#B8A800", "#8A8F98")
    categories: tuple[str, ...] = (
        "#E69F00",
        "#56B4E9",
        "#009E73",
        "#F0E442",
        "#CC79A7",
        "#332288",
        "#882255",
        "#A9DDC8",
    )
    groups: tuple[str, ...] = ("#E69F00", "#56B4E9", "#009E73", "#CC79A7", "#B8A800", "#8A8F98")

    def along_ramp(self, share: float) -> str:
        """Interpolate the sequential colour map at a share from 0 to 1."""
        position = share * (len(self.ramp) - 1)
        lower = min(int(position), len(self.ramp) - 2)
        return blend(self.ramp[lower], self.ramp[lower + 1], position - lower)

    def of_groups(self, names: Iterable[str]) -> dict[str, str]:
        """Give each distinct name a colour, in order of first appearance. Colours repeat when they run out."""
        return dict(zip(dict.fromkeys(names), cycle(self.groups)))

    def of_sign(self, strength: float) -> str:
        """Return the colour of an edge of this signed strength. Zero counts as negative."""
        return self.positive if strength > 0 else self.negative


LIGHT = Palette(
    paper="#FFFFFF",
    window="#F2F4F7",
    border="#D5DAE1",
    ink="#1C2430",
    muted="#5F6B7A",
    gene="#39465A",
    positive="#0072B2",
    negative="#D55E00",
    accent="#0B6BCB",
    highlight="#F5C518",
    warning="#8A4B00",
    found="#009E73",
    false="#C2509A",
    unsigned="#7A4FC4",
    ramp=("#E0A100", "#5DB043", "#1F9E9B", "#31688E", "#440154"),
)
DARK = Palette(
    paper="#171B22",
    window="#212730",
    border="#39424F",
    ink="#E6EAF0",
    muted="#9AA6B5",
    gene="#C9D2DE",
    positive="#56B4E9",
    negative="#F5863A",
    accent="#3D8BE0",
    highlight="#E0B400",
    warning="#F2B866",
    found="#2CC79A",
    false="#EE8CC8",
    unsigned="#B79AF0",
    ramp=("#FDE725", "#7AD151", "#2BC0B4", "#5A9BE6", "#C68CF0"),
)
