import hashlib
import json

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from cisgraph import GraphError, InputError, UnknownName
from cisgraph.queries import networks

from ..files import read

AWKWARD_NAMES = [
    "Wilms' tumor",
    'CD4+ "T" cells',
    "CD4- T cells",
    "x`]->() DETACH DELETE n //",
    "肝",
    "$name {}",
]


def contents(kb):
    """Everything in the graph but the runs."""
    nodes = kb.cypher("MATCH (n) WHERE NOT n:Run RETURN labels(n) AS labels, n")
    edges = kb.cypher(
        "MATCH (a)-[r]->(b) RETURN a.symbol, a.name, type(r), r, b.symbol, b.name"
    ).to_numpy()
    return sorted(map(str, nodes.to_numpy().tolist())), sorted(map(str, edges.tolist()))


def test_a_network_comes_back_as_it_went_in(kb, world, monkeypatch):
    monkeypatch.setattr("cisgraph.loader.graph.edges.EDGES_PER_TRANSACTION", 500)
    monkeypatch.setattr(networks, "EDGES_PER_READER", 500)
    report = kb.load_network(world / "networks")
    assert report["outcome"].tolist() == ["loaded"] * 3
    plain = pd.read_table(world / "networks" / "liver.tsv").sort_values(["tf", "target"])

    by_cypher = kb.cypher(
        """
        MATCH (tf:TF)-[r:REGULATES_IN_LIVER]->(g:Gene)
        RETURN tf.symbol AS tf, g.symbol AS target, r.weight AS weight ORDER BY tf, target
        """
    )
    assert by_cypher.to_numpy().tolist() == plain.to_numpy().tolist()
    network = kb.export("LIVER")
    assert network.edges().to_numpy().tolist() == plain.to_numpy().tolist()
    tf, target, weight = plain.iloc[7]
    labels = network.labels.tolist()
    assert network.matrix[labels.index(tf), labels.index(target)] == weight
    assert kb.list_tissues().set_index("tissue")["edges"]["liver"] == len(plain)
    assert kb.cypher("MATCH (n {symbol: 'TF1'}) RETURN n:TF AND n:Gene").to_numpy().tolist() == [
        [True]
    ]


def test_an_export_can_be_cut_to_genes_and_a_weight(loaded):
    whole = loaded.export("liver").edges()
    genes = [*(f"TF{n}" for n in range(1, 9)), *(f"GENE{n}" for n in range(1, 200))]
    among = whole["source"].isin(genes) & whole["target"].isin(genes)
    heavy = whole["weight"] >= 0.3
    for kept, cut in [
        (among, {"genes": [gene.lower() for gene in genes]}),
        (heavy, {"min_weight": 0.3}),
        (among & heavy, {"genes": genes, "min_weight": 0.3}),
    ]:
        assert 0 < kept.sum() < len(whole)
        assert_frame_equal(
            loaded.export("liver", **cut).edges(), whole[kept].reset_index(drop=True)
        )
    assert loaded.export("liver", min_weight=99).matrix.shape == (0, 0)
    with pytest.raises(UnknownName, match="did you mean 'liver'"):
        loaded.export("livr")
    with pytest.raises(UnknownName, match="unknown gene 'GENE1X'; did you mean 'GENE1'"):
        loaded.export("liver", genes="GENE1X")


def test_an_undirected_pair_is_stored_once_and_exported_both_ways(kb, write):
    kb.load_network(write("ppi.txt", "B\tA\t0.5\nA\tB\t0.5\nC\tA\t2\nC\tC\t1\n"), directed=False)
    assert len(kb.cypher("MATCH (:Gene)-[r:INTERACTS_IN_PPI]->(:Gene) RETURN r")) == 3
    assert kb.cypher("MATCH (n:TF) RETURN n").empty
    assert kb.export("ppi").matrix.toarray().tolist() == [[0, 0.5, 2], [0.5, 0, 0], [2, 0, 1]]


def test_loading_the_same_files_again_changes_nothing(loaded, world):
    before, runs = contents(loaded), loaded.list_runs()
    reports = [
        loaded.load_genes(world / "genes.bed", build="GRCh37"),
        loaded.load_network(world / "networks"),
        loaded.load_scores(world / "scores.tsv", trait="asthma"),
    ]
    assert set(pd.concat(reports)["outcome"]) == {"unchanged"}
    assert contents(loaded) == before
    assert_frame_equal(loaded.list_runs(), runs)


def test_one_bad_file_changes_nothing(loaded, write):
    before = contents(loaded)
    good, bad = write("liver.txt", "TF1\tGENE1\t1\n"), write("z.txt", "TF1\tGENE1\t1\nA\tB\tx\n")
    with pytest.raises(InputError, match=r"z\.txt, line 2"):
        loaded.load_network([good, bad])
    with pytest.raises(InputError, match="not a p-value"):
        loaded.load_scores([write("a.txt", "GENE1\t0.5\n"), write("asthma.txt", "GENE1\t5\n")])
    with pytest.raises(InputError, match="unknown genome build"):
        loaded.load_genes(write("a.bed", "1\t0\t9\tA\n"), build="mm10")
    assert contents(loaded) == before
    assert not list(loaded.home.glob("pending/*/*"))


def test_replacing_and_removing_leave_nothing_behind(loaded, write):
    before = contents(loaded)
    loaded.load_network(write("new.txt", "FAMILY\tNOVEL\nGENE1\tGENE2\n"))
    loaded.load_scores(write("new.csv", "GENE1,0.5\nUNHEARD,0.1\n"))
    report = loaded.load_network(write("new.txt", "GENE3\tGENE4\t2\n"), directed=False)
    assert report["outcome"].tolist() == ["replaced"]
    assert read.edges(write("out.csv", loaded.export("new").edges().to_csv(index=False))) == {
        ("GENE3", "GENE4"): 2
    }
    with pytest.raises(UnknownName):
        loaded.remove(tissue=["new", "nosuch"])
    assert "new" in loaded.list_tissues()["tissue"].tolist()
    loaded.remove(tissue="new", trait="new")
    assert contents(loaded) == before


def test_names_stay_text_and_each_tissue_gets_its_own_type(kb, write):
    for number, name in enumerate(AWKWARD_NAMES, 1):
        kb.load_network(write("net.txt", f"A'`\tB\t{number}\n"), tissue=name)
        kb.load_scores(write("scores.txt", "B\t0.5\n"), trait=name)
    listed = kb.list_tissues()
    assert sorted(listed["tissue"]) == sorted(kb.list_traits()["trait"]) == sorted(AWKWARD_NAMES)
    assert listed["relationship_type"].str.fullmatch("REGULATES_IN_[A-Z0-9_]+").all()
    for number, name in enumerate(AWKWARD_NAMES, 1):
        assert kb.export(name).edges().to_numpy().tolist() == [["A'`", "B", number]]


def test_the_order_of_loads_does_not_matter(kb, write):
    kb.load_network(write("net.txt", "OLD\t2\t0.5\nA\tB\t0.7\nA\tc\t1\n"))
    kb.load_scores(write("trait.txt", "OLD\t1e-400\nc\t0.5\n"))
    names = write("names.txt", "symbol\tprev_symbol\tentrez_id\nA\tOLD\t1\nB\t\t2\n")
    kb.load_genes(write("a.bed", "1\t0\t9\tA\n1\t0\t9\tB\n2\t5\t9\tC\n"), build="hg38", names=names)

    assert kb.export("net").edges().to_numpy().tolist() == [["A", "B", 0.7], ["A", "C", 1]]
    scored = kb.cypher(
        "MATCH (g)-[s:SCORED_FOR]->() RETURN g.symbol, s.given_name, s.neg_log10_p ORDER BY s.p"
    )
    assert scored.to_numpy().tolist()[0] == ["A", "OLD", 400]
    assert len(kb.cypher("MATCH (n:Gene|TF) RETURN n")) == 3
    assert kb.load_network(names.with_name("net.txt"))["outcome"].tolist() == ["unchanged"]


def test_a_tissue_that_a_statement_changed_is_refused_until_loaded_again(loaded, world):
    loaded.cypher("MATCH ()-[r:REGULATES_IN_LIVER]->() WITH r LIMIT 1 DELETE r", write=True)
    with pytest.raises(GraphError, match="something else has changed it"):
        loaded.export("liver")
    path = world / "networks" / "liver.tsv"
    assert loaded.load_network(path)["outcome"].tolist() == ["replaced"]
    assert loaded.export("liver").checksum() == read.network(path).checksum()


def test_a_run_records_its_files_checksums(loaded, world):
    run = loaded.list_runs().set_index("command").loc["load scores"]
    path = world / "scores.tsv"
    assert json.loads(run["inputs"]) == {str(path): hashlib.sha256(path.read_bytes()).hexdigest()}


def test_cypher_takes_parameters_and_writes_only_when_allowed(kb):
    found = kb.cypher("UNWIND $all AS n RETURN n", {"all": [2**60 + 1, None]})["n"]
    assert (found[0], np.isnan(found.astype(float)[1])) == (2**60 + 1, True)
    with pytest.raises(GraphError, match="--write"):
        kb.cypher("CREATE (:Note)")
    with pytest.raises(GraphError, match="Neo4j says: Invalid input"):
        kb.cypher("RETRN 1")
    assert kb.cypher("MATCH (n) RETURN n").empty
    kb.cypher("CREATE (:Note {text: $text})", {"text": "'"}, write=True)
    assert kb.cypher("MATCH (n) RETURN n")["n"].tolist() == [{"text": "'"}]
