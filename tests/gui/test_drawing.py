import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QLineF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from ggmdesk.figures.figure import Axis, Plot
from ggmdesk.gui.widgets.plots.raster import Strokes, _stroke, stroked
from ggmdesk.gui.widgets.plots.view import PlotView
from ggmdesk.palette import LIGHT
from tests.data import seeds


def opacities(image):
    return (np.frombuffer(image.constBits(), np.uint32).reshape(image.height(), -1)[:200, :200] >> 24) / 255


@pytest.mark.parametrize("width", [1.15, 2.5, 6.0])
@pytest.mark.parametrize("degrees", [0, 10, 45, 80, 90, 135, 200, 300])
def test_a_line_looks_as_qt_draws_it(qapp, width, degrees):
    line = QLineF.fromPolar(80, degrees).translated(100.3, 99.6)
    theirs = QImage(200, 200, QImage.Format.Format_ARGB32_Premultiplied)
    theirs.fill(0)
    with QPainter(theirs) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(0, 0, 255, 128), width, c=Qt.PenCapStyle.FlatCap))
        painter.drawLine(line)
    edge_index = np.array([[line.p1().toTuple(), line.p2().toTuple()]])
    ours, dashed = (stroked([Strokes(edge_index, "blue", width, 0.5, *dashes)], 200, 200) for dashes in ((), (6, 4)))
    assert ours.pixelColor(line.center().toPoint()).blue() in (0, 255)
    assert opacities(ours).sum() == pytest.approx(opacities(theirs).sum(), rel=0.04)
    assert np.corrcoef(opacities(ours).ravel(), opacities(theirs).ravel())[0, 1] > 0.94
    assert opacities(dashed).sum() == pytest.approx(0.6 * opacities(theirs).sum(), rel=0.12)


@given(seeds, st.floats(0.01, 60), st.floats(0.1, 9), st.sampled_from([0.05, 1.0]))
def test_no_line_is_drawn_outside_its_image(seed, width, dash, opacity):
    rng, room = np.random.default_rng(seed), np.zeros((3, 40, 30), np.uint32)
    odd = rng.choice([0, 29, 30, 39.5, 40, 1e7, -1e7, np.nan, np.inf], (5000, 2, 2))
    lines = np.where(rng.random(odd.shape) < 0.3, odd, rng.uniform(-60, 90, odd.shape))
    _stroke(room[1], lines, 0xFF0000FF, width, opacity, dash, dash)
    assert not room[::2].any()


def test_an_axis_shows_its_numbers_as_they_are_after_any_redraw(qtbot):
    qtbot.addWidget(view := PlotView())
    for limit in (0.5, 0.004, 30_000, 0.6):
        view.show_plot(Plot([], Axis((-limit, limit), "x"), Axis((0, limit), "y")), LIGHT)
        assert [axis.autoSIPrefixScale * axis.scale for axis in view._axes.values()] == [1, 1]
