"""The graph is what the schema declares, and cisgraph touches nothing else."""

import pytest

from cisgraph import GraphError, KnowledgeBase
from cisgraph.schema.model import FORMAT_VERSION, VALUE_TYPES
from cisgraph.schema.nodes import MADE_BY, NODES
from cisgraph.schema.relationships import RELATIONSHIPS


def conforms(values, properties):
    declared = {item.name: VALUE_TYPES[item.type] for item in properties}
    return all(type(value) is declared.get(name) for name, value in values.items())


def test_everything_stored_is_declared_and_everything_declared_is_stored(
    loaded, small_study, write
):
    wide = "".join(f"chr{number}:1-3000000\tGENE3\n" for number in range(1, 23))
    loaded.load_network(write("ppi.txt", "gene3\tGENE4\n"), directed=False)
    loaded.load_circuit(small_study / "circuit", tissue=["colon", "liver"])
    loaded.load_links(small_study / "links.tsv", build="hg19")
    loaded.load_gwas(small_study / "gwas.tsv.gz", build="hg19")
    loaded.load_panel(small_study / "panel", build="hg19")
    loaded.score_genes(statistic="max", pathways=small_study / "pathways.gmt")
    loaded.cluster(1, ["colon", "liver"])
    loaded.load_gwas(small_study / "stroke.tsv.gz", build="hg19")
    loaded.load_annotations(small_study / "annotations", build="hg19", group="all", tissue="liver")
    loaded.load_links(write("wide.tsv", "enhancer\tgene\n" + wide), build="hg19", tissue="skin")
    loaded.load_blocks(small_study / "blocks.bed", build="hg19")
    loaded.enrich()
    nearest = loaded.loci(distance=20_000, max_p=1e-3).table["gene"].dropna().tolist()
    sets = {"near": nearest, "all": [f"GENE{number}" for number in range(700)]}
    loaded.compare_traits()
    loaded.finemap(regions="hits", hmc=False)
    lines = ("\t".join([name, "", *genes]) for name, genes in sets.items())
    loaded.gene_sets(sets=write("sets.gmt", "\n".join(lines)))
    loaded.gene_sets(constraint=small_study / "pli.tsv")
    loaded.connectivity(permutations=50, two_stage=True)
    nodes = {node.label: node for node in NODES}
    stored = loaded.cypher("MATCH (n) UNWIND labels(n) AS label RETURN label, labels(n), n")
    assert set(stored["label"]) == set(nodes)
    for _, labels, values in stored.to_numpy():
        declared = [item for label in labels for item in nodes[label].properties]
        assert values["made_by"] == "cisgraph"
        assert conforms(values, [*declared, MADE_BY]), values

    seen = set()
    edges = loaded.cypher("MATCH (a)-[r]->(b) RETURN labels(a), type(r), r, labels(b)")
    for starts, name, values, ends in edges.to_numpy():
        (kind,) = (
            kind
            for kind in RELATIONSHIPS
            if name.startswith(kind.type) and kind.end.label in ends and kind.start.label in starts
        )
        assert conforms(values, kind.properties), values
        seen.add(kind)
    assert seen == set(RELATIONSHIPS)


def test_keys_are_unique(loaded):
    constraints = loaded.cypher("SHOW CONSTRAINTS YIELD labelsOrTypes AS on, properties AS keys")
    expected = [[[node.label], node.keys] for node in NODES if node.keys]
    assert sorted(constraints.to_numpy().tolist()) == sorted(expected)


def test_a_newer_graph_is_refused(loaded, world):
    loaded.cypher("MATCH (m:Cisgraph) SET m.format = $n", {"n": FORMAT_VERSION + 1}, write=True)
    for use in (loaded.list_tissues, lambda: loaded.load_network(world / "networks")):
        with pytest.raises(GraphError, match=f"format version {FORMAT_VERSION + 1}.*upgrade"):
            use()


def test_a_newer_home_is_refused_before_its_server_starts(write, tmp_path):
    write("cisgraph-format", f"{FORMAT_VERSION + 1}\n")
    with pytest.raises(GraphError, match="upgrade"):
        KnowledgeBase(tmp_path).list_tissues()
    assert not (tmp_path / "server").exists()


def test_another_programs_genes_are_refused_and_left_alone(kb, running, world):
    kb.cypher("CREATE (:Gene {symbol: 'TF1'})", write=True)
    with KnowledgeBase(kb.home) as fresh:
        for use in (fresh.list_tissues, lambda: fresh.load_network(world / "networks")):
            with pytest.raises(GraphError, match=":Gene nodes that cisgraph did not make"):
                use()
    with running._connection.graph().session(write=False) as session:
        assert session.run("MATCH (n) RETURN properties(n)").value() == [{"symbol": "TF1"}]


def test_a_users_own_nodes_and_links_outlive_loads_and_removals(kb, write):
    kb.cypher("CREATE (:Drug)-[:REGULATES_IN_LIVER]->(:Drug)", write=True)
    kb.load_network(write("liver.txt", "A\tB\nA\tC\n"))
    assert kb.list_tissues()["relationship_type"].tolist() == ["REGULATES_IN_LIVER_2"]
    kb.cypher("MATCH (n:Gene {symbol: 'B'}) CREATE (:Drug)-[:INHIBITS]->(n)", write=True)
    kb.cypher("MATCH (n:Tissue) CREATE (:Drug)-[:HARMS]->(n)", write=True)
    with pytest.raises(GraphError, match="HARMS relationships that cisgraph did not make"):
        kb.remove(tissue="liver")
    assert kb.export("liver").edge_count == 2

    kb.cypher("MATCH ()-[r:HARMS]->() DELETE r", write=True)
    kb.remove(tissue="liver")
    left = kb.cypher("MATCH ()-[r]->() RETURN type(r) AS type ORDER BY type")
    assert left["type"].tolist() == ["INHIBITS", "REGULATES_IN_LIVER"]
