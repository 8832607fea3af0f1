"""Figures as the contents of files. matplotlib draws them in helper processes, so that the window stays lively."""

import logging
from functools import cache

from ggmdesk.figures.figure import Figure
from ggmdesk.figures.page import DEFAULT_PAGE, Page
from ggmdesk.figures.remarks import NO_FONT
from ggmdesk.processes import in_helper

_log_once = cache(logging.getLogger(__name__).warning)


def figure_bytes(figure: Figure, file_format: str, page: Page = DEFAULT_PAGE) -> bytes:
    """Return the content of a figure's file, without the remarks that `rendered` also gives."""
    return rendered(figure, file_format, page)[0]


def rendered(figure: Figure, file_format: str, page: Page) -> tuple[bytes, list[str]]:
    """Return the content of a figure's file, and remarks on what could not be shown."""
    content, remarks = in_helper(_render, figure, file_format, page)
    if NO_FONT in remarks:
        _log_once(NO_FONT)
    return content, remarks


def _render(figure: Figure, file_format: str, page: Page) -> tuple[bytes, list[str]]:
    from ggmdesk.figures.render import render  # only helpers import matplotlib

    return render(figure, file_format, page)
