"""One graphics item that paints all of a plot's marks, in pixels, a batch at a time."""

import sys
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import takewhile
from typing import cast

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QImage, QPainter, QPen, QPixmap, QPolygonF, QTransform

from ggmdesk.figures.figure import Area, Dots, EdgeNames, Image, Labels, Line, Mark, Rule, Segments, Texts
from ggmdesk.figures.labels import place_labels
from ggmdesk.figures.leaders import place_all
from ggmdesk.gui.widgets.plots.raster import Strokes, stroked
from ggmdesk.palette import DASHES

PIXELS_PER_POINT = 96 / 72
_MAX_SEGMENTS_FOR_QT = 300
_MAX_DOTS_ONE_BY_ONE, _MAX_ROUND_DOTS = 200, 2500


def pen(colour: str, width: float, dashed: bool = False, opacity: float = 1.0) -> QPen:
    """Make a pen with flat ends. ``width`` is in points, as in a figure's marks."""
    result = QPen(_colour(colour, opacity), width * PIXELS_PER_POINT, c=Qt.PenCapStyle.FlatCap)
    if dashed:
        result.setDashPattern([length / width for length in _dashes(width)])
    return result


def _dashes(width: float) -> list[float]:
    return [length * max(width, 1) for length in DASHES]


def _colour(name: str, opacity: float) -> QColor:
    colour = QColor(name)
    colour.setAlphaF(opacity)
    return colour


@lru_cache(2000)
def _dot(colour: str, outline: str | None, opacity: float, radius: float, ratio: float) -> QPixmap:
    middle = int(radius * ratio) + 3
    dot = QPixmap(2 * middle, 2 * middle)
    dot.fill(Qt.GlobalColor.transparent)
    with QPainter(dot) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setTransform(QTransform(ratio, 0, 0, ratio, middle, middle))
        painter.setPen(pen(outline, 0.7) if outline else Qt.PenStyle.NoPen)
        painter.setBrush(_colour(colour, opacity))
        painter.drawEllipse(QPointF(), radius, radius)
    dot.setDevicePixelRatio(ratio)
    return dot


class MarksItem(pg.GraphicsObject):
    """Paints ``marks`` in order. Their positions are in data units, and their sizes do not change with the zoom."""

    def __init__(self) -> None:
        super().__init__()
        self.marks: Sequence[Mark] = ()
        self.paper = "white"
        self._transform = QTransform()
        self._tied: tuple[tuple, dict] = (
            (),
            {},
        )  # the last thorough placing of labels, which is slow, and what it was for

    def boundingRect(self) -> QRectF:
        return self.viewRect() or QRectF()

    def viewTransformChanged(self) -> None:
        super().viewTransformChanged()
        self.prepareGeometryChange()

    def paint(self, painter: QPainter, *_: object) -> None:
        try:
            self._paint_marks(painter)
        except Exception:  # PySide crashes on an exception that leaves paint()
            sys.excepthook(*sys.exc_info())

    def _paint_marks(self, painter: QPainter) -> None:
        self._transform = painter.transform()
        area = self._transform.mapRect(self.boundingRect())
        painter.resetTransform()
        lowest = cast(list[Segments], list(takewhile(lambda mark: isinstance(mark, Segments), self.marks)))
        is_crowded = sum(len(mark.points) for mark in lowest) > _MAX_SEGMENTS_FOR_QT
        if is_crowded:
            self._rasterise(painter, lowest, area)
        for mark in self.marks[len(lowest) :] if is_crowded else self.marks:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            match mark:
                case Segments():
                    painter.setPen(pen(mark.colour, mark.width, mark.dashed, mark.opacity))
                    painter.drawLines([QLineF(*line) for line in self._pixels(mark.points).reshape(-1, 4).tolist()])
                case Line():
                    painter.setPen(pen(mark.colour, mark.width, mark.dashed))
                    painter.drawPolyline(self._polygon(mark.points))
                case Area():
                    painter.setBrush(_colour(mark.colour, mark.opacity))
                    painter.drawPolygon(self._polygon(mark.outline))
                case Rule():
                    x, y = self._pixels(np.full(2, mark.at))
                    painter.setPen(pen(mark.colour, mark.width, mark.dashed))
                    ends = (x, area.top(), x, area.bottom()) if mark.vertical else (area.left(), y, area.right(), y)
                    painter.drawLine(QLineF(*ends))
                case Dots():
                    self._dots(painter, mark)
                case Image():
                    rows, columns, _ = mark.rgb.shape
                    image = QImage(mark.rgb.data, columns, rows, 3 * columns, QImage.Format.Format_RGB888)
                    painter.drawImage(self._polygon(np.column_stack([mark.x, mark.y])).boundingRect(), image)
                case EdgeNames():
                    self._edge_names(painter, mark)
                case Texts():
                    painter.setPen(QColor(mark.colour))
                    for (x, y), text in zip(self._pixels(mark.points), mark.texts, strict=True):
                        painter.drawText(QRectF(x - 40, y - 20, 80, 40), Qt.AlignmentFlag.AlignCenter, text)
                case Labels():
                    self._labels(painter, mark, area)

    def _pixels(self, points: np.ndarray) -> np.ndarray:
        t = self._transform
        return points * (t.m11(), t.m22()) + (t.dx(), t.dy())

    def _polygon(self, points: np.ndarray) -> QPolygonF:
        return QPolygonF([QPointF(x, y) for x, y in self._pixels(points).tolist()])

    def _rasterise(self, painter: QPainter, marks: Sequence[Segments], area: QRectF) -> None:
        # Lines are cut off where they touch the image's border, so that lies out of sight.
        ratio, box = painter.device().devicePixelRatioF(), area.toAlignedRect().adjusted(-16, -16, 16, 16)
        scale, corner, batches = ratio * PIXELS_PER_POINT, box.topLeft().toTuple(), []
        for mark in marks:
            dashes = [scale * length for length in _dashes(mark.width)] if mark.dashed else []
            lines = ratio * (self._pixels(mark.points) - corner)
            batches.append(Strokes(lines, mark.colour, scale * mark.width, mark.opacity, *dashes))
        image = stroked(batches, round(ratio * box.width()), round(ratio * box.height()))
        image.setDevicePixelRatio(ratio)
        painter.drawImage(box.topLeft(), image)

    def _dots(self, painter: QPainter, mark: Dots) -> None:
        colours = [mark.colour] * len(mark.points) if isinstance(mark.colour, str) else mark.colour
        centres, radii = self._pixels(mark.points), np.broadcast_to(mark.size, len(colours)) * PIXELS_PER_POINT / 2
        if len(colours) <= _MAX_DOTS_ONE_BY_ONE:
            painter.setPen(pen(mark.outline, 0.7) if mark.outline else Qt.PenStyle.NoPen)
            for colour, (x, y), radius in zip(colours, centres.tolist(), radii.tolist(), strict=True):
                painter.setBrush(_colour(colour, mark.opacity))
                painter.drawEllipse(QPointF(x, y), radius, radius)
            return
        if len(colours) > _MAX_ROUND_DOTS and isinstance(mark.colour, str):
            specks = pg.functions.create_qpolygonf(len(centres))
            pg.functions.ndarray_from_qpolygonf(specks)[:] = centres
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            painter.setPen(
                QPen(_colour(mark.outline if mark.colour == self.paper and mark.outline else mark.colour, 1), 1)
            )
            painter.drawPoints(specks)
            return
        ratio, radii = painter.device().devicePixelRatioF(), (4 * radii).round() / 4
        corners = centres - ((radii * ratio).astype(int)[:, None] + 3) / ratio
        for colour, (x, y), radius in zip(colours, corners.tolist(), radii.tolist(), strict=True):
            painter.drawPixmap(QPointF(x, y), _dot(colour, mark.outline, mark.opacity, radius, ratio))

    def _edge_names(self, painter: QPainter, mark: EdgeNames) -> None:
        points = self._pixels(mark.points)
        font = painter.font()
        font.setPixelSize(int(np.clip(np.linalg.norm(np.diff(points, axis=0), axis=1).min(initial=10), 6, 10)))
        painter.setFont(font)
        painter.setPen(QColor(mark.colour))
        box, side = (
            (QRectF(3, -10, 200, 20), Qt.AlignmentFlag.AlignLeft)
            if mark.upright
            else (QRectF(-203, -10, 200, 20), Qt.AlignmentFlag.AlignRight)
        )
        for (x, y), text in zip(points.tolist(), mark.texts, strict=True):
            painter.setTransform(QTransform.fromTranslate(x, y).rotate(-90 if mark.upright else 0))
            painter.drawText(box, side | Qt.AlignmentFlag.AlignVCenter, text)
        painter.resetTransform()

    def _labels(self, painter: QPainter, mark: Labels, area: QRectF) -> None:
        plain = painter.font()
        plain.setPixelSize(int(np.clip(6 + min(area.width(), area.height()) / 75, 8, 12)))
        bold = QFont(plain)
        bold.setBold(True)
        fonts, metrics = (plain, bold), (QFontMetricsF(plain), QFontMetricsF(bold))

        @cache
        def size(label: int) -> tuple[float, float]:
            return metrics[label < mark.n_bold].horizontalAdvance(mark.texts[label]) + 2, plain.pixelSize() + 1

        origin, to_pixels = np.array([area.left(), area.bottom()]), np.array([1, -1]) * PIXELS_PER_POINT
        task = (
            mark,
            (self._pixels(mark.points) - origin) / to_pixels,
            np.array([area.width(), area.height()]) / PIXELS_PER_POINT,
            lambda label: (size(label)[0] / PIXELS_PER_POINT, size(label)[1] / PIXELS_PER_POINT),
        )
        if mark.is_thorough and self._tied[0] != (mark, area):
            self._tied = (mark, area), place_all(*task)
        placed = {label: spot[0] for label, spot in self._tied[1].items()} if mark.is_thorough else place_labels(*task)
        painter.setPen(pen(mark.colour, 0.5, opacity=0.6))
        for tie in (tie for _, tie in self._tied[1].values() if mark.is_thorough and tie is not None):
            painter.drawLine(QLineF(*(origin + tie * to_pixels).ravel()))
        painter.setPen(QColor(mark.colour))
        for label, centre in placed.items():
            box = QRectF(0, 0, *size(label))
            box.moveCenter(QPointF(*(origin + centre * to_pixels)))
            painter.fillRect(box, _colour(self.paper, 0.75))
            painter.setFont(fonts[label < mark.n_bold])
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, mark.texts[label])
