"""The colours of figures and of the window. Signs and groups use Wong's colour-blind-safe set."""

from dataclasses import dataclass

DASHES = (2.2, 1.4)  # on and off, in line widths


@dataclass(frozen=True)
class Palette:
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
    groups: tuple[str, ...] = ("#E69F00", "#56B4E9", "#009E73", "#CC79A7", "#B8A800", "#8A8F98")

    def of_sign(self, strength: float) -> str:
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
)
