"""Figure descriptions → PDF, SVG, EPS, PNG and TIFF, with matplotlib."""

import io
import threading
import warnings
from collections.abc import Sequence
from string import ascii_uppercase

import matplotlib
import numpy as np
import PIL.Image
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure as Canvas
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import ScaledTranslation

from ggmdesk.figures.drawing import Painter, dashes, size_of
from ggmdesk.figures.figure import Figure, LegendEntry, Plot
from ggmdesk.figures.page import DEFAULT_TEXT, Page
from ggmdesk.figures.remarks import NO_FONT
from ggmdesk.figures.typesetting import SANS_SERIF, font_families, text_width, wrapped
from ggmdesk.palette import LIGHT
from ggmdesk.problems import Refusal, counted

_POINTS_PER_MM = 72 / 25.4
_MAX_PIXELS = 200e6
_MIN_PANEL = 20  # points, at the default size of text
_STYLE: dict = {
    "backend": "agg",
    "font.sans-serif": SANS_SERIF,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "text.parse_math": False,  # gene names are text, whatever is in them
    "text.hinting": "no_hinting",  # so that a preview's text is as wide as the file's
    "pdf.fonttype": 42,  # journals ask for text that can be edited
    "ps.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "ggmdesk",
}
# matplotlib's settings and font caches are shared by all threads.
_matplotlib_lock = threading.Lock()


def render(figure: Figure, file_format: str, page: Page) -> tuple[bytes, list[str]]:
    """Draw a figure in this process, and return the file's content and remarks on what could not be shown.

    It refuses a page that is too small for the figure or has too many pixels. Drawing holds the GIL, so the application
    calls it through `printing.rendered`.
    """
    size, k = np.array(page.size_for(figure)) * _POINTS_PER_MM, page.text / DEFAULT_TEXT
    if file_format in ("png", "tiff") and (size / 72 * page.dpi).prod() > _MAX_PIXELS:
        raise Refusal("This figure would have over 200 million pixels. Lower its size or its resolution, or use PDF.")
    style: dict = _STYLE | {"font.family": font_families(), "font.size": 7 * k, "axes.linewidth": 0.6 * k}
    with (
        _matplotlib_lock,
        matplotlib.rc_context(matplotlib.rcParamsDefault | style),
        warnings.catch_warnings(record=True) as caught,
    ):
        warnings.filterwarnings("always", "Glyph|constrained_layout")
        painter = Painter(k, file_format == "eps")
        canvas = Canvas(size / 72, dpi=72, layout="constrained")
        FigureCanvasAgg(canvas)
        for axes, plot in _laid_out(canvas, figure, page):
            if (
                any("constrained_layout" in str(warning.message) for warning in caught)
                or size_of(axes).min() < k * _MIN_PANEL
            ):
                raise Refusal("The figure does not fit this size. Make it larger, or its text smaller.")
            x_limits, y_limits = plot.padded_limits(*size_of(axes) / k)
            axes.set(xlim=x_limits, ylim=y_limits, autoscale_on=False)
            _thin_ticks(axes, plot, 7 * k)
            for layer, mark in enumerate(plot.marks):
                painter.draw(axes, mark, layer)
        content = _saved(canvas, file_format, page.dpi)
    remarks = []
    if painter.n_unlabelled:
        remarks.append(
            f"Up to {counted(painter.n_unlabelled, 'name')} in a panel found no room. A larger size shows more."
        )
    if any("Glyph" in str(warning.message) for warning in caught):
        remarks.append(NO_FONT)
    return content, remarks


def _laid_out(canvas: Canvas, figure: Figure, page: Page) -> list[tuple[Axes, Plot]]:
    """Padding and labels are in points, so they have to wait until each panel's size is fixed."""
    k, shape = page.text / DEFAULT_TEXT, (len(figure.rows), len(figure.rows[0]))
    legends = _add_legends(canvas, [entries for entries in (figure.gene_legend, figure.legend) if entries], k)
    above = legends / canvas.bbox.height
    if above > 0.6:
        raise Refusal("The figure's legend does not fit this size. Make it larger, or its text smaller.")
    canvas.set_layout_engine(
        "constrained", rect=(0, above, 1, 1 - above), w_pad=0.03 * k, h_pad=0.045 * k, wspace=0, hspace=0
    )
    grid = canvas.add_gridspec(*shape)
    panels = [(canvas.add_subplot(grid[r, c]), plot) for r, row in enumerate(figure.rows) for c, plot in enumerate(row)]
    cell = (size_of(canvas) - (0, legends)) / shape[::-1] - 8 * k
    titles = []
    for index, (axes, plot) in enumerate(panels):
        letter = ascii_uppercase[index % 26] * (1 + index // 26) if page.letters and len(panels) > 1 else ""
        titles.append(_frame(axes, plot, letter.lower() if page.small_letters else letter, page, cell))
    canvas.align_ylabels()
    engine = canvas.get_layout_engine()
    assert engine is not None
    engine.execute(canvas)
    # Tick labels have taken some of the room that the text was wrapped to.
    if any(plot.y.shown for _, plot in panels):
        for (axes, plot), title in zip(panels, titles, strict=True):
            _fit_texts(axes, plot, title, k)
        engine.execute(canvas)
    canvas.set_layout_engine("none")
    return panels


def _frame(axes: Axes, plot: Plot, letter: str, page: Page, cell: np.ndarray) -> Text:
    """Set the axes and their texts, and return the title."""
    k = page.text / DEFAULT_TEXT
    axes.set(xlim=plot.x.limits, ylim=plot.y.limits, xlabel=plot.x.label, ylabel=plot.y.label)
    indent = text_width(letter, 8 * k, True) + 4 * k if letter else 0
    text = wrapped(plot.title, cell[0] - indent, 7 * k, True)
    title = axes.set_title(text, loc="left", weight="bold", size=7 * k, pad=3 * k, y=1)
    if letter:
        title.set_transform(title.get_transform() + ScaledTranslation(indent / 72, 0, axes.figure.dpi_scale_trans))
        axes.annotate(letter, (0, 1), (0, 3 * k), "axes fraction", "offset points", size=8 * k, weight="bold")
    axes.tick_params(length=2.5 * k, width=0.6 * k, pad=2 * k)
    for axis, description in ((axes.xaxis, plot.x), (axes.yaxis, plot.y)):
        if description.ticks is not None:
            axis.set_ticks([at for at, _ in description.ticks], [text for _, text in description.ticks])
    if not plot.x.shown:
        axes.set(xticks=[], yticks=[])
        caption = wrapped(plot.caption if page.captions else "", cell[0], page.text)
        axes.set_xlabel(caption, loc="left", color=LIGHT.ink, size=page.text, labelpad=2 * k)
        axes.spines[:].set(visible=True, color=LIGHT.border)
    if plot.message:
        message = wrapped(plot.message, 0.8 * cell[0], 7 * k, max_lines=max(1, int(cell[1] / (14 * k))))
        axes.text(
            0.5, 0.5, message, transform=axes.transAxes, ha="center", va="center", color=LIGHT.muted, in_layout=False
        )
    return title


def _fit_texts(axes: Axes, plot: Plot, title: Text, k: float) -> None:
    width, height = np.maximum(size_of(axes), _MIN_PANEL * k)
    title.set_text(wrapped(plot.title, width - 10 * k, 7 * k, True))
    if plot.x.shown:
        axes.set(xlabel=wrapped(plot.x.label, width, 7 * k), ylabel=wrapped(plot.y.label, height, 7 * k))


def _thin_ticks(axes: Axes, plot: Plot, size: float) -> None:
    """Leave out each tick label that would run into the one before it."""
    for side, (axis, description) in enumerate(((axes.xaxis, plot.x), (axes.yaxis, plot.y))):
        if description.shown and description.ticks:
            positions = axes.transData.transform([(at, at) for at, _ in description.ticks])[:, side]
            texts, reached = [text for _, text in description.ticks], -np.inf
            for tick in np.argsort(positions):
                half = (
                    0.48 * size
                    if side
                    else max(text_width(line, size) for line in texts[tick].split("\n")) / 2 + 0.25 * size
                )
                texts[tick], reached = (
                    (texts[tick], positions[tick] + half) if positions[tick] - half >= reached else ("", reached)
                )
            axis.set_ticks([at for at, _ in description.ticks], texts)


def _add_legends(canvas: Canvas, legends: list[Sequence[LegendEntry]], k: float) -> float:
    """Lines of entries at the bottom, from the lowest up. Gives the height that they take."""
    full_width, size, height = canvas.bbox.width - 8 * k, DEFAULT_TEXT * k, 0.0
    for entries in legends:
        lines: list[list[tuple[LegendEntry, str]]] = []
        width_left = 0.0
        texts = [wrapped(entry.text, full_width - 4 * size, size, max_lines=1) for entry in entries]
        widths = [text_width(text, size) + 3.5 * size for text in texts]
        for index, (entry, text, needed) in enumerate(zip(entries, texts, widths, strict=True)):
            # A scale such as "Degree: 1, 5, 9" starts a new line rather than be split.
            if (sum(widths[index:]) if ": " in text else needed) > width_left:
                lines.append([])
                width_left = full_width
            lines[-1].append((entry, text))
            width_left -= needed
        for line in reversed(lines):
            line_height = max(1.6 * size, *(k * entry.width + 2 for entry, _ in line))
            middle = height + line_height / 2 + k
            canvas.legend(
                [_legend_handle(entry, k) for entry, _ in line], [text for _, text in line], loc="center",
                bbox_to_anchor=(0.5, middle / canvas.bbox.height), fontsize=size, frameon=False,
                ncols=len(line), handlelength=1.8, handletextpad=0.4, columnspacing=1.2, borderpad=0,
            )  # fmt: skip
            height += line_height
    return height + k if legends else height


def _legend_handle(entry: LegendEntry, k: float) -> Line2D:
    if entry.is_dot:
        fill, edge = (LIGHT.paper, entry.colour) if entry.is_hollow else (entry.colour, LIGHT.gene)
        return Line2D([], [], color=edge, marker="o", markersize=k * entry.width, ls="", mfc=fill, mew=0.5 * k)
    return Line2D([], [], color=entry.colour, lw=k * entry.width, ls=dashes(entry.dashed), solid_capstyle="butt")


def _saved(canvas: Canvas, file_format: str, dpi: int) -> bytes:
    content = io.BytesIO()
    if file_format in ("png", "tiff"):
        canvas.set_dpi(dpi)
        pixels, size = FigureCanvasAgg(canvas).print_to_buffer()
        # Journals want no alpha channel, and LZW in a TIFF.
        options = {"compression": "tiff_lzw"} if file_format == "tiff" else {"compress_level": 3}
        PIL.Image.frombuffer("RGBA", size, pixels).convert("RGB").save(content, file_format, dpi=(dpi, dpi), **options)
    else:
        canvas.savefig(content, format=file_format, dpi=dpi)
    return content.getvalue()
