"""Circuits and links in the graph."""

import pandas as pd
import pytest

from cisgraph import InputError
from cisgraph.demo.run import infer_from

from ..circuits import known, literal
from ..circuits.known import toy_weights, weights_of
from .census import census

# What a user would write: each weight, from the layers alone.
FROM_LAYERS = """
    CALL {
        MATCH (tf)-[b:BINDS]->(p:Promoter)-[a:ACTIVE_IN]->(:Tissue {name: 'liver'}),
              (p)-[:INITIATES]->()-[:ISOFORM_OF]->(gene)
        RETURN tf, gene, max(b.confidence * a.activity) AS route
        UNION ALL
        MATCH (tf)-[b:BINDS]->(:Enhancer)-[e:ENHANCES_IN_LIVER]->()-[:ISOFORM_OF]->(gene)
        RETURN tf, gene, max(b.confidence * e.weight) AS route
    }
    RETURN tf.symbol, gene.symbol, sum(route)
"""
LINKS = """
    MATCH (t:Tissue {name: 'liver'})<-[:ACTIVE_IN]-(e:Enhancer)-[r:ENHANCES_IN_LIVER]->(g:Gene)
    RETURN e.id, g.symbol, r.weight
"""


def pairs(kb, statement):
    return {(first, second): value for first, second, value in kb.cypher(statement).to_numpy()}


def test_the_toy_circuit_is_read_back_with_the_authors_weights(kb, toy):
    assert kb.load_circuit(toy)["tissue"].tolist() == ["s1", "s2", "s3"]
    for sample in ("s1", "s2", "s3"):
        assert weights_of(kb.export(sample)) == pytest.approx(toy_weights(sample), abs=1e-7)
        for route, expected in [
            ("promoter", known.PROMOTER_ROUTES),
            ("enhancer", known.ENHANCER_ROUTES),
        ]:
            for edge, weight in expected[sample].items():
                counted = kb.trace(sample, *edge).query(f"counts and route == '{route}'")
                assert counted["weight"].tolist() == pytest.approx([weight], abs=1e-7)
    assert kb.trace("s1", "tf1", "g2").empty


def test_a_circuit_leaves_its_networks_in_place_if_they_are_stored(kb, toy, tmp_path):
    kb.load_circuit(toy)
    expected, tissues = census(kb), kb.list_tissues()
    network = kb.export("s1").edges()
    kb.remove(tissue=["s1", "s2", "s3"])
    network.to_csv(tmp_path / "s1.tsv", sep="\t", index=False)
    kb.load_network(tmp_path / "s1.tsv", directed=True)
    kb.cypher("MATCH ()-[r:REGULATES_IN_S1]->() SET r.seen = true", write=True)
    assert kb.load_circuit(toy)["outcome"].tolist() == ["replaced", "loaded", "loaded"]
    assert census(kb) == expected
    assert kb.list_tissues().equals(tissues)
    seen = kb.cypher("MATCH ()-[r:REGULATES_IN_S1]->() RETURN r.seen AS seen")["seen"]
    assert seen.tolist() == [True] * len(network)


def test_a_circuit_leaves_its_edge_list_in_place_and_replaces_any_other(kb, small_study, tmp_path):
    circuit, both = small_study / "circuit", ["brain", "liver"]
    kb.load_circuit(circuit, tissue=both)
    expected, brain = census(kb), kb.export("brain")
    kb.remove(tissue=both)
    other = brain.edges()
    other.loc[0, "weight"] *= 1 + 1e-6
    other.to_csv(tmp_path / "brain.tsv", sep="\t", index=False)
    kb.load_network([tmp_path / "brain.tsv", circuit / "networks/liver.txt.gz"], directed=True)
    kb.cypher("MATCH (:TF)-[r]->(:Gene) SET r.seen = true", write=True)

    for outcome in ("replaced", "unchanged"):
        assert kb.load_circuit(circuit, tissue=both)["outcome"].tolist() == [outcome] * 2
    assert (census(kb), kb.export("brain").checksum()) == (expected, brain.checksum())
    seen = pairs(kb, "MATCH (:TF)-[r {seen: true}]->() RETURN type(r), 'edges', count(r)")
    assert seen == {("REGULATES_IN_LIVER", "edges"): kb.export("liver").edge_count}


def test_every_weight_follows_from_the_stored_layers(kb, small_study):
    kb.load_circuit(small_study / "circuit")
    stored = weights_of(kb.export("liver"))
    assert stored == pytest.approx(literal.networks(small_study)["liver"], abs=2e-7)
    assert pairs(kb, FROM_LAYERS) == pytest.approx(stored, abs=1e-12)


def test_loading_again_or_in_parts_changes_nothing(kb, small_study):
    kb.load_circuit(small_study / "circuit", tissue="Liver")
    outcomes = kb.load_circuit(small_study / "circuit").set_index("tissue")["outcome"]
    assert outcomes.value_counts().to_dict() == {"loaded": 3, "unchanged": 1}
    before, runs = census(kb), len(kb.list_runs())
    assert set(kb.load_circuit(small_study / "circuit")["outcome"]) == {"unchanged"}
    assert (census(kb), len(kb.list_runs())) == (before, runs)
    assert (before["Circuit"], before["Element:Enhancer"]) == (1, 300)


def test_shared_layers_go_with_their_last_tissue(kb, small_study, tmp_path):
    infer_from(small_study, tmp_path, motif_upstream=100)
    kb.load_circuit(small_study / "circuit", tissue=["brain", "liver"])
    brain = kb.export("brain").checksum()
    assert kb.load_circuit(tmp_path, tissue="liver")["outcome"].tolist() == ["replaced"]
    assert census(kb)["Circuit"] == 2
    assert pairs(kb, FROM_LAYERS) == pytest.approx(weights_of(kb.export("liver")))
    kb.remove(tissue="liver")
    assert (census(kb)["Circuit"], kb.export("brain").checksum()) == (1, brain)
    kb.remove(tissue="brain")
    assert census(kb) == {"Cisgraph": 1}


def test_an_element_that_a_user_has_tied_something_to_stays(kb, small_study):
    kb.load_circuit(small_study / "circuit", tissue="liver")
    kb.cypher("MATCH (e:Enhancer) WITH e LIMIT 1 CREATE (:Guide)-[:CUTS]->(e)", write=True)
    kb.remove(tissue="liver")
    assert census(kb) == {"Cisgraph": 1, "Guide": 1, "Element:Enhancer": 1, "CUTS": (1, 0)}


def test_a_plain_network_drops_the_circuit_but_not_the_links(kb, small_study, write):
    kb.load_circuit(small_study / "circuit", tissue="liver")
    network = kb.export("liver").checksum()
    kb.load_links(small_study / "links.tsv", tissue="LIVER", build="hg19")
    links = pairs(kb, LINKS)
    assert kb.export("liver").checksum() == network
    assert pairs(kb, FROM_LAYERS) == pytest.approx(weights_of(kb.export("liver")))

    kb.load_network(write("liver.txt", "TF1\tGENE1\n"))
    assert "BINDS" not in census(kb)
    assert pairs(kb, LINKS) == links != {}
    with pytest.raises(InputError, match="without its circuit"):
        kb.trace("liver", "TF1", "GENE1")
    with pytest.raises(InputError, match="use `load circuit`"):
        kb.load_network(small_study / "circuit")


def test_links_replace_earlier_ones_and_need_no_network(kb, write):
    first = write("first.bed", "chr1\t10\t20\tA\t0.5\nchr1\t10\t20\tB\t0.2\n")
    second = write("second.bed", "chr2\t30\t40\tA\t0.7\n")
    outcomes = [
        kb.load_links(it, tissue="liver", build="hg19")["outcome"][0]
        for it in (first, second, second)
    ]
    assert outcomes == ["loaded", "replaced", "unchanged"]
    assert pairs(kb, LINKS) == {("chr2:30-40", "A"): 0.7}
    assert (census(kb)["Element:Enhancer"], census(kb)["Gene"]) == (1, 1)
    assert kb.list_tissues()[["edges", "links"]].to_numpy().tolist() == [[0, True]]
    with pytest.raises(InputError, match="has links, but no network"):
        kb.export("liver")


def test_builds_are_never_mixed(kb, small_study):
    kb.load_circuit(small_study / "circuit", tissue="liver")
    before = census(kb)
    with pytest.raises(InputError, match=r"genes are on hg38.*hg19"):
        kb.load_genes(small_study / "genes.bed", build="hg38")
    with pytest.raises(InputError, match=r"hg38.*hg19"):
        kb.load_links(small_study / "links.tsv", build="hg38")
    assert census(kb) == before


def test_genes_may_be_loaded_before_or_after_a_circuit(kb, small_study, write):
    lower = pd.read_table(small_study / "genes.bed", header=None)
    lower[3] = lower[3].str.capitalize()
    genes = write("genes.bed", lower.to_csv(sep="\t", header=False, index=False))

    def load_circuit_and_links():
        kb.load_circuit(small_study / "circuit", tissue="liver")
        kb.load_links(small_study / "links.tsv", tissue="liver", build="hg19")

    load_circuit_and_links()
    kb.load_genes(genes, build="hg19")
    renamed = census(kb), pairs(kb, FROM_LAYERS), pairs(kb, LINKS)
    assert renamed[1] == pytest.approx(weights_of(kb.export("liver")))
    assert all(tf.startswith("Tf") for tf, _ in renamed[1])
    kb.remove(tissue="liver")
    load_circuit_and_links()
    assert (census(kb), pytest.approx(pairs(kb, FROM_LAYERS)), pairs(kb, LINKS)) == renamed


def test_real_links_load(kb, real):
    kb.load_genes(real.GENES, build="hg19")
    for path in (real.CIRCUIT_INPUTS / "links").iterdir():  # JEME's are in test_real_data.py
        (report,) = kb.load_links(path, tissue="liver", build="hg19").itertuples()
        assert len(pairs(kb, LINKS)) == report.links > 500
