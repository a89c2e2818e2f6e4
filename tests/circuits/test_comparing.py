from functools import partial

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import cisgraph
from cisgraph import InputError, Network, circuits
from cisgraph.analysis.circuits import architecture, clustering, similarity
from cisgraph.analysis.circuits.routes import Router
from cisgraph.workflows.circuits.opening import open_circuit

from . import literal
from .known import weights_of

NAMES = list("ABCDEFGHI")
ends = st.integers(0, len(NAMES) - 1)
edges = st.dictionaries(st.tuples(ends, ends), st.sampled_from([-2, 0.1, 0.5, 1, 1.5]), min_size=1)


def network(weights, directed=True):
    sources, targets = np.array(list(weights)).T
    values = np.array(list(weights.values()), float)
    return Network.from_edges(NAMES, sources, targets, values, directed=directed)


@given(st.lists(edges, min_size=2, max_size=5))
def test_similarity_equals_the_literal_one(several):
    expected = [[literal.extended_jaccard(a, b) for b in several] for a in several]
    found = similarity.extended_jaccard(map(network, several), threads=2)
    np.testing.assert_allclose(found, expected, atol=1e-6)


@given(st.lists(edges, min_size=1, max_size=4))
def test_a_merge_keeps_each_edges_strongest_weight(several):
    expected = {
        edge: max((it[edge] for it in several if edge in it), key=abs)
        for edge in set().union(*several)
    }
    assert weights_of(similarity.merge(map(network, several))) == weights_of(network(expected))


@given(edges, st.booleans())
def test_architecture_equals_networkx(weights, directed):
    graph = (nx.DiGraph if directed else nx.Graph)([(NAMES[a], NAMES[b]) for a, b in weights])
    graph.remove_edges_from(list(nx.selfloop_edges(graph)))
    nodes, lengths = architecture.node_table(network(weights, directed))
    nodes = nodes.set_index("node")
    assert nodes["clustering"].to_dict() == pytest.approx(nx.clustering(graph.to_undirected()))
    assert nodes["betweenness"].to_dict() == pytest.approx(
        nx.betweenness_centrality(graph), abs=1e-6
    )
    paths = [n for _, reached in nx.shortest_path_length(graph) for n in reached.values() if n]
    assert lengths.tolist() == np.bincount(paths, minlength=1).tolist()


def test_architecture_equals_networkx_over_several_blocks_of_sources():
    graph = nx.gnp_random_graph(300, 0.02, seed=1, directed=True)
    sources, targets = np.array(graph.edges).T
    names = [f"{node:03}" for node in graph]
    built = Network.from_edges(names, sources, targets, np.ones(len(sources)), directed=True)
    nodes, _ = architecture.node_table(built)
    expected = list(nx.betweenness_centrality(graph).values())
    np.testing.assert_allclose(nodes["betweenness"], expected, rtol=1e-4)
    np.testing.assert_allclose(
        nodes["clustering"], list(nx.clustering(graph.to_undirected()).values())
    )


def test_stability_is_the_share_of_edges_left_without_one_sample(small_study):
    table = circuits.stats(small_study / "circuit").table.set_index("tissue")
    router = Router(open_circuit(small_study / "circuit"))
    for tissue, samples in router.circuit.tissues.items():
        whole = weights_of(router.tissue_network(tissue))
        assert table.loc[tissue, "edges"] == len(whole)
        others = [[it for it in samples if it != left] for left in samples]
        shares = [
            len(weights_of(router.network(router.layers(it)))) / len(whole) for it in others if it
        ]
        assert table.loc[tissue, "stability"] == pytest.approx(
            np.mean(shares or np.nan), nan_ok=True
        )
    assert table["stability"].isna().sum() == 1


def groups(table):
    return {frozenset(members) for _, members in table.groupby("cluster")["tissue"]}


@pytest.mark.parametrize("linkage", ["average", "complete", "ward"])
def test_clusters_are_the_planted_lineages(study, linkage):
    found = circuits.cluster(study / "circuit", 3, linkage=linkage)
    assert groups(found.table) == groups(pd.read_table(study / "clusters.tsv"))
    from_text = circuits.cluster(study / "circuit" / "networks", 3, linkage=linkage)
    np.testing.assert_allclose(from_text.similarity, found.similarity, atol=1e-6)


def test_clusters_are_named_by_terms_and_their_ancestors(study, write):
    lineages = pd.read_table(study / "clusters.tsv").set_index("tissue")["cluster"]
    ids = {
        name: f"CL:{number}" for number, name in enumerate([*lineages.index, *lineages.unique()])
    }
    obo = "".join(
        f"[Term]\nid: {term}\nname: {name}\n"
        + (f"is_a: {ids[lineages[name]]} ! x\n" if name in lineages else "")
        for name, term in ids.items()
    )
    terms = "tissue,term\n" + "".join(f"{name.upper()},{ids[name]}\n" for name in lineages.index)
    found = circuits.cluster(
        study / "circuit", 3, ontology=write("o.obo", obo), terms=write("t.csv", terms)
    )
    best = found.terms.groupby("cluster").first()
    assert (found.table["cluster"].map(best["name"]) == found.table["tissue"].map(lineages)).all()
    assert sorted(best["p"]) == pytest.approx([1 / 56, 1 / 56, 1 / 28])


def test_random_terms_seldom_name_a_cluster():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"tissue": map(str, range(60)), "cluster": np.repeat(list("abcd"), 15)})
    unnamed = clustering.Clustering(table, pd.DataFrame(), np.empty(0))
    names = {term: term for term in "ABCDEFGH"}

    def is_named():
        terms_of = {it: {term for term in names if rng.random() < 0.4} for it in table["tissue"]}
        return clustering.with_terms(unnamed, terms_of, names).table["term"].notna().any()

    assert np.mean([is_named() for _ in range(200)]) <= 0.05


@pytest.mark.parametrize("clusters", [0, 9])
def test_a_cut_must_fit_the_networks(study, clusters):
    with pytest.raises(InputError, match="between 1 and the 8 networks"):
        circuits.cluster(study / "circuit", clusters)


def test_coexpression_keeps_the_highest_spearman_correlations(small_study):
    circuit = open_circuit(small_study / "circuit")
    varying = circuit.expression[circuit.expression.nunique(axis=1) > 1]
    rho = pd.DataFrame(stats.spearmanr(varying.T).statistic, varying.index, varying.index).stack()
    rho = rho[[tf in circuit.tfs and tf != gene for tf, gene in rho.index]]
    found = circuits.coexpression(small_study / "circuit", edges=300).set_index(["tf", "target"])
    np.testing.assert_allclose(found["weight"], rho.nlargest(300), atol=2e-6)
    np.testing.assert_allclose(found["weight"], rho[found.index], atol=2e-6)


def test_a_genes_expression_is_the_sum_of_its_promoters(small_study):
    circuit = open_circuit(small_study / "circuit")
    raw = pd.read_table(small_study / "expression.tsv.gz", index_col=0)[circuit.samples]
    links = circuit.promoters.links.join(circuit.isoforms["gene"], on="isoform")
    for gene, rows in links.groupby("gene")["element"]:
        expected = raw.loc[circuit.promoters.table["id"][rows.unique()]].sum()
        np.testing.assert_allclose(circuit.expression.loc[gene], expected, rtol=1e-6)


@pytest.fixture
def rank(study):
    return partial(cisgraph.connectivity, study / "scores.tsv", genes=study / "genes.bed")


def test_two_stages_test_only_the_members_of_good_clusters(study, rank):
    table = rank(study / "circuit", two_stage=True, clusters=study / "clusters.tsv").table
    first, second = (table.query(f"stage == {stage}").set_index("tissue") for stage in (1, 2))
    assert set(first.index) == {"digestive", "immune", "neural"}
    lineages = pd.read_table(study / "clusters.tsv")
    assert set(second.index) == set(lineages["tissue"][lineages["cluster"].map(first["q"]) < 0.1])
    assert (first.index[0], second.index[0]) == ("digestive", "liver")

    # Choosing members by their cluster must not make any look better than a full search does.
    full = rank(study / "circuit").table.set_index("tissue")
    assert 0 < len(second) < len(full)
    assert (second["p"] == full["p"][second.index]).all()
    padded = second["p"].reindex(full.index, fill_value=1)
    expected = pd.Series(stats.false_discovery_control(padded), full.index)
    np.testing.assert_allclose(second["q"], expected[second.index])


def test_types_get_their_own_false_discovery_rate(study, rank, tmp_path):
    circuits.coexpression(study / "circuit", edges=8000).to_csv(
        tmp_path / "coexpression.csv", index=False
    )
    result = rank([study / "circuit", tmp_path / "coexpression.csv"], by_type=True)
    for _, rows in result.table.groupby("type"):
        np.testing.assert_allclose(rows["q"], stats.false_discovery_control(rows["p"]))
    best = result.best_of_types()[["type", "networks", "tissue"]].to_numpy().tolist()
    assert best == [["circuit", 8, "liver"], ["coexpression", 1, "coexpression"]]
