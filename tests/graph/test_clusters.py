"""Clusters, merged networks, and the searches that use them."""

import pytest
from pandas.testing import assert_frame_equal

import cisgraph
from cisgraph import InputError, circuits

from ..circuits.known import weights_of
from .census import census


@pytest.fixture
def kb(kb, small_study):
    kb.load_genes(small_study / "genes.bed", build="hg19")
    kb.load_circuit(small_study / "circuit")
    kb.load_scores(small_study / "scores.tsv")
    return kb


def members(kb):
    return kb.list_clusters().groupby("cluster")["tissue"].agg(list).to_dict()


def test_clusters_are_stored_as_merged_networks_and_replace_earlier_ones(kb, small_study):
    kb.cluster(3)
    found = kb.cluster(2)
    assert_frame_equal(found.table, circuits.cluster(small_study / "circuit", 2).table)
    assert sorted(members(kb).values()) == [["brain", "retina"], ["colon", "liver"]]
    assert len(kb.list_tissues()) == 6
    for name, tissues in members(kb).items():
        first, second = (weights_of(kb.export(tissue)) for tissue in tissues)
        expected = {edge: max(first.get(edge, 0), second.get(edge, 0)) for edge in first | second}
        assert weights_of(kb.export(name)) == expected
        for edge in list(expected)[:5]:
            assert kb.trace(name, *edge).query("counts")["weight"].sum() == pytest.approx(
                expected[edge]
            )


def test_a_merge_replaces_only_a_merge(kb):
    kb.merge("all")
    kb.merge("more", ["all", "liver"])
    before = census(kb)
    for name, tissues, cause in [
        ("liver", "brain", "would replace"),
        ("all", "more", "part of itself"),
    ]:
        with pytest.raises(InputError, match=cause):
            kb.merge(name, tissues)
    assert kb.merge("all")["outcome"].tolist() == ["unchanged"]
    assert census(kb) == before
    kb.merge("all", ["brain"])
    assert members(kb) == {"all": ["brain"], "more": ["all", "liver"]}
    assert kb.list_clusters()["stale"].tolist() == [False, True, True]


def test_the_stored_two_stage_search_equals_the_one_on_files(kb, small_study):
    with pytest.raises(InputError, match="there are no clusters"):
        kb.connectivity(two_stage=True)
    kb.load_clusters(small_study / "clusters.tsv")
    files = [small_study / name for name in ("scores.tsv", "circuit", "genes.bed")]
    expected = cisgraph.connectivity(*files, two_stage=True, clusters=small_study / "clusters.tsv")
    assert_frame_equal(kb.connectivity(two_stage=True).table, expected.table)
    assert sorted(kb.list_results()["stage"]) == expected.table["stage"].tolist()

    kb.remove(tissue="colon")
    with pytest.raises(InputError, match="a member of 'digestive' has changed"):
        kb.connectivity(two_stage=True)
    kb.load_clusters(small_study / "clusters.tsv")
    assert kb.export("digestive").checksum() == kb.export("liver").checksum()
    assert not kb.list_clusters()["stale"].any()


def test_a_published_cluster_keeps_its_network(kb, small_study, write):
    kb.load_network(write("Neural.txt", "TF1\tGENE1\n"))
    outcomes = kb.load_clusters(small_study / "clusters.tsv").set_index("tissue")["outcome"]
    assert outcomes.to_dict() == {"Neural": "kept as loaded", "digestive": "loaded"}
    assert members(kb)["Neural"] == ["brain", "retina"]
    assert len(kb.cluster(1).table) == 4
    assert (list(members(kb)), kb.export("Neural").edge_count) == (["cluster_01"], 1)
    assert "digestive" not in kb.list_tissues()["tissue"].tolist()


def test_types_are_stored_and_compared(kb, small_study):
    path = small_study / "circuit" / "networks" / "liver.txt.gz"
    kb.load_network(path, tissue="other")
    assert kb.load_network(path, tissue="other", type="ChIP")["outcome"].tolist() == ["retyped"]
    result = kb.connectivity(by_type=True)
    assert result.best_of_types().set_index("type")["networks"].to_dict() == {
        "ChIP": 1,
        "regulatory": 4,
    }
    alone = kb.list_results().query("tissue == 'other'")
    assert alone["q"].tolist() == alone["p"].tolist()


def test_studies_of_the_graph_equal_those_of_files(kb, small_study):
    folder, rnaseq = small_study / "circuit", small_study / "rnaseq.tsv"
    stored = kb.stats().table
    assert_frame_equal(stored, circuits.stats(folder).table[stored.columns])
    assert_frame_equal(
        kb.validate_rnaseq(rnaseq).table, circuits.validate_rnaseq(folder, rnaseq).table
    )
