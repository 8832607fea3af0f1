import io
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import PIL.Image
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.image import imread
from matplotlib.text import Text
from pypdf import PdfReader

import ggmdesk
from ggmdesk.analysis import NetworkKey
from ggmdesk.analysis.viewport import Viewport
from ggmdesk.disk import write_atomically
from ggmdesk.export.catalogue import FIGURES
from ggmdesk.export.files import csv_text, file_stems
from ggmdesk.figures.curve_plots import curve_figure
from ggmdesk.figures.figure import Labels, Segments
from ggmdesk.figures.labels import place_labels
from ggmdesk.figures.matrix_plots import precision_figure
from ggmdesk.figures.network_plots import grid_figure, network_figure
from ggmdesk.figures.page import PRESETS, Page
from ggmdesk.figures.pair_plots import pair_figure
from ggmdesk.figures.printing import figure_bytes, rendered
from ggmdesk.figures.render import render
from ggmdesk.palette import LIGHT
from tests.data import AWKWARD, correlated, frame, seeds

KEY = NetworkKey("glasso", "pooled")


def svg_texts(figure):
    return {element.text for element in ElementTree.fromstring(figure_bytes(figure, "svg")).findall(".//{*}text")}


def test_every_edge_is_drawn_once_between_its_genes_with_its_sign(results):
    network = results.network(*KEY)
    batches = [mark for mark in network_figure(results, KEY).rows[0][0].marks if isinstance(mark, Segments)]
    drawn = [(points.tobytes(), batch.dashed) for batch in batches for points in batch.points]
    expected = zip(
        (points.tobytes() for points in results.positions[network.edge_index]), network.strengths < 0, strict=True
    )
    assert sorted(drawn) == sorted(expected)


def test_the_pdf_has_its_size_and_real_text(results):
    page = PdfReader(io.BytesIO(figure_bytes(grid_figure(results), "pdf"))).pages[0]
    assert float(page.mediabox.width) == pytest.approx(183 / 25.4 * 72, abs=0.1)
    assert "StepGraph" in page.extract_text()
    assert "simB1" in page.extract_text()


def test_the_png_shows_both_signs(results):
    red, _, blue = imread(io.BytesIO(figure_bytes(network_figure(results, KEY), "png"))).reshape(-1, 3).T
    assert (blue > red + 0.3).sum() > 1000
    assert (red > blue + 0.3).sum() > 1000


def test_curves_name_their_axes(results):
    assert {"Held-out misfit", "Edges", "Penalty λ"} <= svg_texts(curve_figure(results, KEY))


def test_the_adjusted_scatter_shows_the_sample_partial_correlation(results):
    inverse = np.linalg.inv(np.cov(results.data.datasets["control"].values.T))
    points = (
        pair_figure(results, NetworkKey("glasso", "control"), (0, 1), LIGHT, by_group=False).rows[0][1].marks[0].points
    )
    assert np.corrcoef(points.T)[0, 1] == pytest.approx(-inverse[0, 1] / np.sqrt(inverse[0, 0] * inverse[1, 1]))


def test_awkward_names_stay_text(tmp_path):
    frame(correlated(60, 5)).set_axis(AWKWARD, axis=1).to_csv(tmp_path / "t.csv")
    results = ggmdesk.run(ggmdesk.Recipe(file=tmp_path / "t.csv", methods=[{"name": "glasso", "penalty": 0.01}]))
    assert set(AWKWARD) <= svg_texts(network_figure(results, KEY)) & svg_texts(precision_figure(results, KEY))
    edges = pd.read_csv(io.StringIO(csv_text(results.edges())))
    assert {*edges.Source, *edges.Target} == {"'=SUM(A1)", *AWKWARD[1:]}


def test_a_tiny_weight_is_not_rounded_to_zero():
    assert csv_text(pd.DataFrame({"Weight": [1e-7], "r": [-0.4]})) == "Weight,r\n1e-07,-0.4\n"


def test_a_failed_write_leaves_the_earlier_file(tmp_path, monkeypatch):
    def disk_full(_):
        raise OSError(28, "No space left on device")

    (tmp_path / "a.csv").write_text("earlier")
    monkeypatch.setattr("os.fsync", disk_full)
    with pytest.raises(ggmdesk.Refusal, match="No space"):
        write_atomically(tmp_path / "a.csv", "later")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a.csv", "earlier")]


@given(st.lists(st.text("aA/\\.: _2é\0*", max_size=4), unique=True))
def test_file_names_are_safe_and_differ_by_more_than_case(names):
    stems = list(file_stems(names).values())
    assert len({stem.casefold() for stem in stems}) == len(names)
    assert not any(set(stem) & set("/\\.: \0*") or not stem for stem in stems)


@given(seeds, st.integers(1, 80))
def test_labels_neither_overlap_nor_leave_the_panel(seed, count):
    area, size = np.array([200.0, 150.0]), np.array([30.0, 8.0])
    points = np.random.default_rng(seed).uniform(0, 1, (count, 2)) * area
    centres = place_labels(
        Labels(points, ["x"] * count, "", 4, np.zeros((count, 2))), points, area, lambda _: size
    ).values()
    assert centres
    assert all(((centre >= size / 2) & (centre <= area - size / 2)).all() for centre in centres)
    assert not any((np.abs(a - b) < size - 1e-9).all() for a, b in combinations(centres, 2))


@pytest.mark.parametrize("name", [name for name in PRESETS if name != "own"])
def test_a_preset_sets_the_width_and_the_text_size(results, name):
    page, sizes = Page.preset(name), set()
    pdf = PdfReader(io.BytesIO(figure_bytes(network_figure(results, KEY), "pdf", page))).pages[0]
    pdf.extract_text(visitor_text=lambda text, _, __, font, size: sizes.add(size) if text.strip() else None)
    assert float(pdf.mediabox.width) * 25.4 / 72 == pytest.approx(page.width, abs=0.01)
    assert float(pdf.mediabox.height) * 25.4 / 72 <= page.max_height + 0.01
    assert (min(sizes), max(sizes)) == pytest.approx((page.text, page.text * 7 / 6))


def test_tiff_and_eps_are_as_journals_ask(results, caplog):
    figure, page = network_figure(results, KEY), Page(width=127, height=50.8, dpi=400)
    tiff = PIL.Image.open(io.BytesIO(figure_bytes(figure, "tiff", page)))
    assert (tiff.size, tiff.mode, tiff.info["compression"], tiff.info["dpi"]) == (
        (2000, 800),
        "RGB",
        "tiff_lzw",
        (400, 400),
    )
    eps = figure_bytes(figure, "eps", page)
    assert b"%%HiResBoundingBox: 0.000000 0.000000 360.000000 144.0" in eps
    assert b"/FontType 42" in eps
    assert "transparency" not in caplog.text


@pytest.mark.parametrize(
    "page", [Page.preset("nature-1", letters=True), Page.preset("plos-full")], ids=["narrow", "wide"]
)
@pytest.mark.parametrize("name", [name for name in FIGURES if name != "recovery"])
def test_no_text_overlaps_or_leaves_the_page(results, monkeypatch, name, page):
    def boxes(canvas, *_):
        drawn = []
        monkeypatch.setattr(Text, "draw", lambda text, renderer: drawn.append(text) if text.get_visible() else None)
        canvas.draw_without_rendering()
        return canvas.bbox.padded(0.5), [text.get_window_extent().padded(-0.5) for text in drawn if text.get_text()]

    monkeypatch.setattr("ggmdesk.figures.render._saved", boxes)
    styled = results.shown_with(colour_by="module", size_by="betweenness")
    (whole, texts), _ = render(FIGURES[name].make(styled, KEY, Viewport()), "pdf", page)
    assert len(texts) > 5
    assert all(whole.contains(*box.min) and whole.contains(*box.max) for box in texts)
    assert not any(first.overlaps(second) for first, second in combinations(texts, 2))


def test_a_figure_keeps_the_zoom_and_says_when_names_find_no_room(results):
    x, y = results.positions[0]
    zoomed = svg_texts(network_figure(results, KEY, Viewport(zoom=((x - 0.01, x + 0.01), (y - 0.01, y + 0.01)))))
    assert zoomed & set(results.data.genes) == {results.data.genes[0]}
    assert rendered(network_figure(results, KEY), "svg", Page())[1] == []
    assert "found no room" in rendered(network_figure(results, KEY), "svg", Page(width=40, height=45))[1][0]
