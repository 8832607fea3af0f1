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
    found: str
    false: str
    ramp: tuple[str, ...]  # for ordered series, lowest first
    series: tuple[str, ...] = ("#3A8FD0", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#8A8F98", "#8E6BD8")
    groups: tuple[str, ...] = ("#E69F00", "#56B4E9", "#009E73", "#CC79A7", "#B8A800", "#8A8F98")

    def along_ramp(self, share: float) -> str:
        place = share * (len(self.ramp) - 1)
        lower = min(int(place), len(self.ramp) - 2)
        low, high = (bytes.fromhex(colour[1:]) for colour in self.ramp[lower : lower + 2])
        return "#" + bytes(round(a + (b - a) * (place - lower)) for a, b in zip(low, high, strict=True)).hex()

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
    found="#009E73",
    false="#C2509A",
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
    ramp=("#FDE725", "#7AD151", "#2BC0B4", "#5A9BE6", "#C68CF0"),
)
