"""The findings, and the figure that is composed from panels."""

import io
from itertools import combinations

import networkx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pypdf import PdfReader
from scipy.spatial.distance import pdist

import ggmdesk
from ggmdesk import Page, Recipe, Refusal
from ggmdesk.analysis import Analysis, NetworkKey
from ggmdesk.analysis.composition import Scope
from ggmdesk.analysis.scenes import scene_of
from ggmdesk.export.composing import composed_figure
from ggmdesk.export.figure_kinds import PANEL_KINDS
from ggmdesk.export.findings import findings_of
from ggmdesk.export.methods_text import methods_text
from ggmdesk.export.report import report_html
from ggmdesk.figures.expression_plots import gene_figure, heat_map, partial_correlation_figure
from ggmdesk.figures.figure import Dots, Labels
from ggmdesk.figures.leaders import TIED_FROM, place_all
from ggmdesk.figures.matrix_plots import diverging_colours
from ggmdesk.figures.printing import rendered
from ggmdesk.jobs import CancelToken
from ggmdesk.network.packing import packed_layout
from ggmdesk.palette import LIGHT
from ggmdesk.project import Project, open_project, project_bytes
from tests.data import frame

MAIN = NetworkKey("bayes", "pooled")


def composed(results, **choices):
    return composed_figure(results.shown_with(figure=choices))


def plots_of(figure):
    return [plot for row in figure.rows for plot in row]


def test_the_findings_count_what_the_edge_table_holds_and_open_the_report(results):
    found, held = dict(findings_of(results)), results.edges(MAIN).query("holds")
    assert f"{len(held)} direct links hold" in found["Direct links"]
    assert f"between {len({*held.Source, *held.Target})} genes" in found["Direct links"]
    assert f"{held.Source[0]} – {held.Target[0]}" in found["Direct links"]
    assert f"p = {results.differences.p_value:.2g}" in found["Groups"]
    report = report_html(results, with_figures=False)
    assert report.index(found["Direct links"]) < report.index("<table>")


def test_the_legend_and_the_methods_paragraph_say_what_the_findings_do(results):
    note = composed(results).gene_legend[-1].text
    assert "fitted together" in note
    assert f"p = {results.differences.p_value:.2g}" in note
    assert f"{results.holds(MAIN).sum()} in the pooled samples. The Bayesian" in methods_text(results)


def test_a_heat_map_beside_a_module_has_its_genes_and_a_title_keeps_the_sample_size(results):
    network, values = plots_of(composed(results, scope={"module": 2}, panels=[{"title": "A"}, {"kind": "heat_map"}]))
    assert network.title == "A (n = 160)"
    assert {text for mark in values.marks for text in getattr(mark, "texts", ())} - {"condition"} == set(
        results.modules().genes[1].split(", ")
    )


def test_only_the_strongest_links_can_be_drawn_and_the_caption_says_so(results):
    held, scene = results.edges(MAIN).query("holds"), scene_of(results, [MAIN], most_links=5)
    strengths = np.abs(results.network(*MAIN).strengths[results.holds(MAIN)])
    assert sorted(np.abs(scene.networks[MAIN].strengths)) == sorted(strengths)[-5:]
    [plot] = plots_of(composed(results, panels=[{}], most_links=5))
    assert plot.caption == f"5 direct links at 10% FDR, {len(held) - 5} weaker not drawn"


def test_by_default_each_group_has_a_panel_with_the_same_names_in_the_same_places(results):
    first, second = plots_of(composed(results))
    assert (first.title, second.title) == ("control (n = 90)", "treated (n = 70)")
    assert first.marks[-1] is second.marks[-1]
    held = results.edges().query("holds and method == 'bayes' and group != 'pooled'")
    assert set(first.marks[-1].texts) == {*held.Source, *held.Target}
    [plot, _] = plots_of(composed(results, names="listed", listed=["SIMA1", "simB2"], sample_sizes=False))
    assert (plot.title, sorted(plot.marks[-1].texts)) == ("control", ["simA1", "simB2"])


def test_panels_of_every_kind_are_drawn_in_their_order_and_saved_in_the_project(results, tmp_path):
    panels = [{"kind": kind, "title": f"My {kind}"} for kind in ("links", *PANEL_KINDS) if kind != "recovery"]
    shown = results.shown_with(figure={"panels": panels, "colour": "level"})
    (tmp_path / "p.ggm").write_bytes(project_bytes(Project(Analysis.of(shown))))
    content, _ = rendered(composed_figure(open_project(tmp_path / "p.ggm").results), "pdf", Page(width=400))
    text = PdfReader(io.BytesIO(content)).pages[0].extract_text()
    places = [text.index(panel["title"]) for panel in panels]
    assert places == sorted(places)
    assert "Higher in treated" in text
    with pytest.raises(Refusal, match="no panel called ‘pie’"):
        composed(results, panels=[{"kind": "pie"}])


def test_sixty_linked_genes_in_two_groups_are_all_named_at_two_columns(tmp_path):
    values = np.random.default_rng(0).normal(size=(300, 60))
    for gene in (gene for gene in range(60) if gene % 12):
        values[:, gene] += 0.8 * values[:, gene - 1 - (gene % 12 > 3) * (gene % 3)]
    names = [f"SLC{k}A{k % 13}" for k in range(60)]
    frame(values).set_axis(names, axis=1).assign(kind=["a", "b"] * 150).to_csv(tmp_path / "t.csv")
    methods = [{"name": "stepgraph", "alpha_forward": 0.25}]
    recipe = Recipe(file=tmp_path / "t.csv", group="kind", methods=methods, differences=False, structure="none")
    content, remarks = rendered(composed(ggmdesk.run(recipe), only_holding=False), "pdf", Page.preset("nature-2"))
    page, sizes = PdfReader(io.BytesIO(content)).pages[0], []
    page.extract_text(visitor_text=lambda text, _, __, font, size: sizes.append((text.strip(), size, font)))
    assert remarks == []
    assert sorted(text for text, *_ in sizes if text.startswith("SLC")) == sorted(2 * names)
    assert any(text == "b" and size == 8 and "Bold" in font["/BaseFont"] for text, size, font in sizes)
    assert not any("DejaVu" in font["/BaseFont"] for text, _, font in sizes if text)


@settings(max_examples=8, derandomize=True, deadline=None)
@given(st.integers(0, 1000))
def test_no_label_covers_another_or_a_gene_and_a_far_one_is_tied_to_its_own(seed):
    points, half = np.random.default_rng(seed).normal(120, 28, (40, 2)), np.array([11, 3.5])
    labels = Labels(points, ["name"] * 40, "black", 3.0, 0 * points, is_thorough=True)
    placed = place_all(labels, points, np.array([240, 240]), lambda _: tuple(2 * half))
    assert len(placed) >= 38
    assert all((np.abs(a[0] - b[0]) >= 2 * half - 1e-9).any() for a, b in combinations(placed.values(), 2))
    for label, (centre, tie) in placed.items():
        gaps = np.linalg.norm(np.maximum(np.abs(points - centre) - half, 0), axis=1) - 1.5
        assert gaps.min() >= 0
        assert (tie is not None) == (gaps[label] > TIED_FROM)


@settings(max_examples=8, derandomize=True, deadline=None)
@given(st.integers(0, 1000))
def test_parts_are_packed_apart_and_no_gene_lies_on_another(seed):
    graph = networkx.disjoint_union(networkx.gnm_random_graph(50, 40, seed), networkx.complete_graph(8))
    edge_index = np.array(graph.edges)
    positions = packed_layout(58, edge_index, np.ones(len(edge_index)), CancelToken())
    assert np.abs(positions).max() <= 1 + 1e-9
    assert pdist(positions).min() > 0.06
    boxes = [positions[list(part)] for part in networkx.connected_components(graph)]
    assert all(((a.max(0) < b.min(0)) | (b.max(0) < a.min(0))).any() for a, b in combinations(boxes, 2))


@pytest.mark.parametrize("depth", [1, 2])
def test_a_neighbourhood_is_the_genes_within_so_many_links_and_marks_its_own(results, depth):
    scope, graph = Scope(around="simA4", depth=depth), results.network(*MAIN).to_networkx()
    scene = scene_of(results, [MAIN], scope, only_holding=False)
    assert networkx.utils.edges_equal(
        scene.networks[MAIN].to_networkx().edges, networkx.ego_graph(graph, "simA4", depth).edges
    )
    labels = plots_of(composed(results, scope=scope, names="none"))[0].marks[-1]
    assert (labels.texts, labels.n_bold) == (["simA4"], 1)


def test_the_plots_beside_a_network_show_the_right_numbers_under_the_right_names(results):
    image, names, *_ = heat_map(results, MAIN).rows[0][0].marks
    values = results.data.values[list(names.texts[1:])]
    shades = -np.clip(((values - values.mean()) / values.std(ddof=0)).to_numpy().T / 2.5, -1, 1)
    assert names.texts[0] == "condition"
    assert len(np.unique(image.rgb[0, :90], axis=0)) == 1
    np.testing.assert_allclose(np.sort(image.rgb[1:], 1), np.sort(diverging_colours(shades, LIGHT), 1), atol=0.51)

    image, _, names, _ = partial_correlation_figure(results, MAIN).rows[0][0].marks
    order = [results.data.genes.index(name) for name in names.texts]
    is_drawn = (image.rgb != 255).any(axis=2) & ~np.eye(len(order), dtype=bool)
    np.testing.assert_array_equal(is_drawn, results.network(*MAIN).adjacency[np.ix_(order, order)])

    dots = [mark for mark in gene_figure(results, 3).rows[0][0].marks if isinstance(mark, Dots)]
    np.testing.assert_allclose(dots[1].points[:, 1], results.data.values.iloc[90:, 3])
