import networkx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist
from scipy.stats import false_discovery_control, fisher_exact

import ggmdesk
from ggmdesk.analysis import NetworkKey
from ggmdesk.analysis.enrichment import over_representation
from ggmdesk.figures.gene_style import GeneStyle
from ggmdesk.jobs import CancelToken
from ggmdesk.network import Network
from ggmdesk.network.estimate import Estimate
from ggmdesk.network.layout import LAYOUTS, shared_layout
from ggmdesk.network.structure import betweenness
from tests.data import seeds, shared

QUICK = [{"name": "glasso", "penalty": 0.2}]


def random_network(seed, p, density):
    edge_index = np.array(networkx.gnp_random_graph(p, density, seed).edges, np.int32).reshape(-1, 2)
    strengths = np.random.default_rng(seed).uniform(0.1, 0.5, len(edge_index))
    return Network(tuple(f"g{k}" for k in range(p)), p, 1, Estimate.of_strengths(edge_index, strengths, p), strengths)


@given(seeds, st.integers(2, 40), st.sampled_from([0, 0.05, 0.1, 0.5, 1]))
def test_betweenness_matches_networkx(seed, p, density):
    network = random_network(seed, p, density)
    expected = networkx.betweenness_centrality(networkx.from_numpy_array(network.adjacency))
    np.testing.assert_allclose(betweenness(p, network.edge_index, CancelToken()), list(expected.values()), atol=1e-12)


@given(seeds, st.integers(2, 60), st.sampled_from([0, 0.02, 0.05, 0.3]), st.sampled_from(list(LAYOUTS)))
def test_layouts_keep_genes_apart_and_park_lone_ones_below(seed, p, density, layout):
    network = random_network(seed, p, density)
    positions, is_lone = shared_layout(network.genes, [network], CancelToken(), layout), network.degrees == 0
    assert np.abs(positions).max() <= 1 + 1e-9
    assert pdist(positions).min() > 0.01
    assert positions[is_lone, 1].max(initial=-2) < positions[~is_lone, 1].min(initial=2)


def test_the_gene_table_against_least_squares_and_networkx(results):
    genes, network = results.genes("stepgraph", "control"), results.network("stepgraph", "control")
    graph, values = network.to_networkx(), results.data.datasets["control"].values
    assert genes.degree.to_dict() == dict(graph.degree)
    assert genes.strength.to_dict() == pytest.approx(dict(graph.degree(weight="weight")))
    for gene, is_near in enumerate(network.adjacency):
        design = np.column_stack([np.ones(90), values[:, is_near]])
        left = np.linalg.lstsq(design, values[:, gene])[1][0] / (90 - design.shape[1])
        assert genes.variance_explained.iloc[gene] == pytest.approx(
            max(0, 1 - left / values[:, gene].var(ddof=1)), abs=1e-7
        )


def test_modules_are_the_planted_blocks_and_each_gets_its_own_place():
    simulation = ggmdesk.Simulation(model="BG:4", p=24, n=600)
    results = ggmdesk.run(ggmdesk.Recipe(simulation=simulation, methods=["stepgraph"], layout="modules"))
    modules = results.genes("stepgraph").module
    found = {frozenset(own.index) for _, own in modules.groupby(modules)}
    assert found == set(map(frozenset, networkx.connected_components(results.truth.to_networkx())))
    centres = pd.DataFrame(results.positions).groupby(modules.to_numpy()).mean().to_numpy()
    assert (np.linalg.norm(results.positions[:, None] - centres, axis=2).argmin(axis=1) + 1 == modules).all()


def test_hidden_edges_do_not_count_and_styles_share_one_scale(results):
    strict = results.shown_with(min_strength=0.2, size_by="degree", colour_by="degree")
    keys = [NetworkKey("glasso", "pooled"), NetworkKey("stepgraph", "treated")]
    assert strict.genes(*keys[0]).degree.sum() == 2 * len(strict.edges(keys[0])) < results.genes(*keys[0]).degree.sum()
    style, degrees = GeneStyle.of(strict, keys), np.concatenate([strict.genes(*key).degree for key in keys])
    looks = pd.DataFrame({name: np.concatenate(list(vars(style)[name].values())) for name in ("sizes", "colours")})
    by_degree = looks.groupby(degrees)
    assert (by_degree.nunique() == 1).all(axis=None)
    assert (by_degree.sizes.first().diff().dropna() > 0).all()


def test_an_unknown_gene_column_is_refused_with_the_choices(example):
    with pytest.raises(ggmdesk.Refusal, match=r"size_by.*module.*degree, strength"):
        ggmdesk.run(ggmdesk.Recipe(file=example, methods=QUICK, size_by="module"))


@given(seeds)
def test_over_representation_is_fishers_test_among_the_analysed_genes(seed):
    rng = np.random.default_rng(seed)
    modules, genes = (
        rng.permutation(np.repeat([0, 1, 2, 3], [5, 14, 9, 2])),
        pd.DataFrame(index=[f"g{k}" for k in range(30)]),
    )
    sets = {name: sorted(rng.choice(30, size, replace=False)) for name, size in (("a", 3), ("b", 8), ("c", 20))}
    expected = pd.Series(
        {
            (module, name): fisher_exact(pd.crosstab(modules == module, np.isin(range(30), own)), "greater").pvalue
            for module in (1, 2)
            for name, own in sets.items()
        }
    )
    table = over_representation(modules, sets, genes).set_index(["module", "gene_set"])
    np.testing.assert_allclose(table.p_value, expected[table.index])
    np.testing.assert_allclose(table.q_value, pd.Series(false_discovery_control(expected), expected.index)[table.index])


def test_probes_of_one_gene_count_once():
    genes = pd.DataFrame({"Gene Symbol": [*"AAABCDEF"]}, index=[f"p{k}" for k in range(8)], dtype="str")
    [row] = over_representation(np.array([1, 1, 1, 1, 1, 0, 0, 0]), {"s": [0, 1, 2, 3, 4]}, genes).itertuples()
    assert (row.overlap, row.module_size, row.set_size, row.p_value) == (3, 3, 3, pytest.approx(1 / 20))


def test_gene_sets_are_matched_in_any_case_and_a_file_for_other_genes_is_refused(example, tmp_path):
    (tmp_path / "s.gmt").write_text("A genes\t\t" + "\t".join(f"SIMA{k}" for k in range(1, 7)) + "\tTP53\n")
    recipe = ggmdesk.Recipe(file=example, methods=["stepgraph"], group="condition", gene_sets=tmp_path / "s.gmt")
    best = ggmdesk.run(recipe).enrichment("stepgraph").iloc[0]
    assert (best.gene_set, best.set_size) == ("A genes", 6)
    assert best.q_value < 0.05
    (tmp_path / "s.gmt").write_text("other\t\tTP53\tMDM2\tATM\n")
    with pytest.raises(ggmdesk.Refusal, match=r"No set of s.gmt.*TP53"):
        ggmdesk.run(recipe)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "simA1,simA2\nsimB1,simA1\n"),
        (
            "a.csv",
            '\ufeff"from";"to";"score"\r\n"SIMA2";"sima1";0,9\r\n\r\nsimA1;simB1;0,5\r\nsimA1;simA2;1\r\nsimA1;TP53;1\r\n',
        ),
        ("a.tsv", "Known edges, 2026\nid\ta\tb\n1\tsimA1\tsimA2\n2\tsimA1\tsimB1\n3\tsimA1\tsimA1\n"),
        ("a.tsv", "simA1\tsimA2\t1\nsimA1\tsimB1\t1\nsimA2\tsimB1\t0\nsimA3\tsimB1\t0\n"),
        ("a.csv", "a,b,inhibits\nsimA1,simA2,0\nsimA1,simB1,1\n"),
        ("a.sif", "simA1 pp simA2 simB1\nsimC1\n"),
        ("a.txt", "dag{\nsimA1\nsimA2\nsimA1 -> simA2\nsimB1 -> simA1\n}\n"),
    ],
)
def test_a_reference_is_the_same_however_it_is_written(example, tmp_path, name, text):
    (tmp_path / name).write_text(text, newline="")
    known = ggmdesk.run(ggmdesk.Recipe(file=example, reference=tmp_path / name, methods=["tests"])).references
    assert known.network.edges()[["Source", "Target"]].to_numpy().tolist() == [
        ["simA1", "simA2"],
        ["simA1", "simB1"],
    ]
    assert "does not name" in known.notices[0].message


@pytest.mark.parametrize(
    "text",
    [
        "",
        "TP53,MDM2\n",
        "set\t\tsimA1\tsimA2\tsimA3\n",
        "id,simA1,simA2,simA3\ns1,1,2,3\n",
        "simA1\nsimA2\n",
        ",simA1,simA2\nsimA1,0,1\nsimA2,1,0\n",
    ],
)
def test_what_is_no_edge_list_of_these_genes_is_refused(example, tmp_path, text):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(ggmdesk.Refusal, match="a row for each edge"):
        ggmdesk.run(ggmdesk.Recipe(file=example, reference=tmp_path / "a.csv"))


@pytest.mark.parametrize(
    ("table", "reference"),
    [
        ("sachs_data.csv", "sachs_consensus_edges.csv"),
        ("dream4_size100_multifactorial_1.tsv", "dream4_size100_multifactorial_1_gold.csv"),
    ],
)
def test_recovery_of_published_networks_is_counted_over_unordered_pairs(table, reference):
    table, reference = (shared(f"data/benchmarks/{name}") for name in (table, reference))
    results = ggmdesk.run(ggmdesk.Recipe(file=table, genes_in="columns", reference=reference, methods=QUICK))
    known, drawn = (set(map(frozenset, edges.to_numpy()[:, :2])) for edges in (pd.read_csv(reference), results.edges()))
    [row] = results.summary().itertuples()
    assert (row.tp, row.fp, row.fn) == (len(known & drawn), len(drawn - known), len(known - drawn))
    assert row.tp > 5
