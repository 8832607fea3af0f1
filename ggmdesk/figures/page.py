"""The size of an exported figure and of its text."""

from typing import ClassVar, NamedTuple

from pydantic import Field

from ggmdesk import defaults
from ggmdesk.figures.figure import Figure
from ggmdesk.problems import Refusal
from ggmdesk.settings import Settings

DEFAULT_TEXT = 6  # points


class Page(Settings):
    """How a figure is set. It is laid out afresh for the size, not scaled.

    Parameters
    ----------
    width, height : float, optional
        In mm. Whatever is left out follows from the figure's own shape, up to ``max_height``.
    text : float
        The size of the smallest text, in points. Titles and axes are a sixth larger.
    dpi : int
        For PNG and TIFF.
    letters : bool
        Whether panels are lettered.
    small_letters : bool
        Whether those are a bold 8 pt a, b, c, as Nature asks, instead of A, B, C.
    captions : bool
        Whether each network says how many edges it has.
    """

    label: ClassVar[str] = "The figure"

    width: float | None = Field(None, ge=30, le=1500)
    height: float | None = Field(None, ge=20, le=1500)
    max_height: float = Field(1500, ge=20, le=1500)
    text: float = Field(DEFAULT_TEXT, ge=4, le=40)
    dpi: int = Field(300, ge=30, le=1200)
    letters: bool = False
    small_letters: bool = False
    captions: bool = True

    @classmethod
    def preset(cls, name: str, **changes: object) -> Page:
        """Return a preset such as ``"nature-2"``, ``"plos-full"`` or ``"slide"``, with any changes."""
        if name.lower() not in PRESETS:
            raise Refusal(f"There is no page called ‘{name}’. Choose from {', '.join(PRESETS)}.")
        return PRESETS[name.lower()].page.but(**changes)

    def size_for(self, figure: Figure) -> tuple[float, float]:
        """Return the figure's width and height on this page, in mm."""
        (natural_width, natural_height), width = figure.size_mm, self.width or figure.size_mm[0]
        # Titles, captions and legends need their room whatever the width, so the height shrinks less than it does.
        text_height = (12 + 15 * len(figure.rows)) * max(0, self.text / DEFAULT_TEXT - width / natural_width)
        return width, self.height or min(natural_height * width / natural_width + text_height, self.max_height)


class Preset(NamedTuple):
    """Pairs a page with the name that menus show for it."""

    label: str
    page: Page


PRESETS = {
    "own": Preset("The figure's own size", Page()),
    "nature-1": Preset("Nature, one column", Page(width=89, max_height=170, dpi=450, letters=True, small_letters=True)),
    "nature-2": Preset(
        "Nature, two columns", Page(width=183, max_height=170, dpi=450, letters=True, small_letters=True)
    ),
    "cell-1": Preset("Cell, one column", Page(width=85, max_height=200)),
    "cell-2": Preset("Cell, two columns", Page(width=174, max_height=200)),
    "plos-column": Preset("PLOS, text column", Page(width=132, max_height=222, text=8)),
    "plos-full": Preset("PLOS, full page", Page(width=190, max_height=222, text=8)),
    "slide": Preset("Slide, 16:9", Page(width=320, height=180, text=11, dpi=200)),
}
DEFAULT_PAGE = PRESETS[defaults.PAGE].page
