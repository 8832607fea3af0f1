"""The fonts of exported figures, and text that fits a width."""

import logging
from contextlib import suppress
from functools import cache, lru_cache

from matplotlib.font_manager import FontProperties, findSystemFonts, fontManager
from matplotlib.textpath import text_to_path

from ggmdesk.resources import resource

# Journals ask for Arial or Helvetica. Liberation Sans, which comes with ggmdesk, has Arial's widths.
SANS_SERIF = ["Arial", "Helvetica", "Liberation Sans", "DejaVu Sans"]
_FOR_OTHER_SCRIPTS = (
    "DejaVu Sans", "Microsoft YaHei", "Malgun Gothic", "Arial Unicode MS", "PingFang SC", "Noto Sans CJK JP",
    "Noto Sans CJK SC", "WenQuanYi Zen Hei", "Droid Sans Fallback",
)  # fmt: skip
# Some of those have one weight only, which matplotlib would report at every size.
logging.getLogger("matplotlib.font_manager").addFilter(lambda record: "font weight" not in str(record.msg))


@cache
def font_families() -> list[str]:
    """List the installed font families to try. matplotlib takes each character from the first that has it."""
    # It lists the system's fonts only once ever, and would miss any installed since.
    for path in {*findSystemFonts(), *map(str, resource("fonts").glob("*.ttf"))} - {
        font.fname for font in fontManager.ttflist
    }:
        with suppress(OSError, RuntimeError, NotImplementedError):
            fontManager.addfont(path)
    installed = set(fontManager.get_font_names())
    return ["sans-serif", *(name for name in _FOR_OTHER_SCRIPTS if name in installed)]


@lru_cache(20_000)
def _unit_width(text: str, bold: bool) -> float:
    font = FontProperties(size=10, weight="bold" if bold else "normal")
    return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0] / 10


def text_width(text: str, size: float, bold: bool = False) -> float:
    """Measure one line of text in matplotlib's current font. The size and the width are in points."""
    return size * _unit_width(text, bold)


def wrapped(text: str, width: float, size: float, bold: bool = False, max_lines: int = 3) -> str:
    """Break text into lines of at most ``width`` points. What is still too wide or long ends in an ellipsis."""
    lines: list[str] = []
    for word in text.split():
        if lines and (len(lines) == max_lines or text_width(f"{lines[-1]} {word}", size, bold) <= width):
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    for index, line in enumerate(lines):
        while len(line) > 1 and (excess := text_width(line, size, bold) / width) > 1:
            lines[index] = line = line[: min(len(line) - 2, int(len(line) / excess))] + "…"
    return "\n".join(lines)
