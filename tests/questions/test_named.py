"""Each named query on the planted graph, and its answer as a network."""

import subprocess
import sys

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal
from scipy import sparse

from cisgraph import GraphError, InputError, UnknownName
from cisgraph.cli.main import main
from cisgraph.queries.statement import literal
from cisgraph.questions import QUESTIONS
from cisgraph.workflows.questions.asking import WITH_STATISTICS

from .planted import LINKED, LOCUS, TRAIT, plant

MOTIF, STAND_IN = "motif", "regulates the gene"
E1, P1 = ["E1", "enhancer", "1", 30000, 30400], ["P1", "promoter", "1", 9990, 10010]
E1_ROWS = [
    [*E1, "liver", 0.7, gene, link, ["TF1", "TF2"], MOTIF]
    for gene, link in [("GA", 0.6), ("GB", 0.3)]
]
IN_E1, LIVER = [LOCUS, "rs1", 0.5, "E1", "enhancer"], {"tissue": "liver"}
CASES = [
    (
        "regulators",
        {"gene": "GA", **LIVER},
        [["TF1", 0.9, ["P1"], ["E1"]], ["TF2", 0.4, [], ["E1"]]],
    ),
    ("regulators", {"gene": "GA", "tissue": "brain"}, [["TF1", 0.2, ["P1"], []]]),
    ("regulators", {"gene": "GA", "tissue": "body", "limit": 1}, [["TF1", 0.9, ["P1"], ["E1"]]]),
    ("regulators", {"gene": "TF1", **LIVER}, []),
    (
        "targets",
        {"tf": "TF1", "min_weight": 0.4, **LIVER},
        [["GA", 0.9, ["P1"], ["E1"]], ["GB", 0.5, [], ["E1"]]],
    ),
    (
        "neighbourhood",
        {"gene": ["GB", "GC"], **LIVER},
        [["TF2", "GC", 0.8, 1], ["TF1", "GB", 0.5, 1]],
    ),
    (
        "neighbourhood",
        {"gene": "GB", "depth": 3, "min_weight": 0.4, **LIVER},
        [["TF1", "GB", 0.5, 1], ["TF1", "GA", 0.9, 2], ["TF2", "GA", 0.4, 3]],
    ),
    (
        "paths",
        {"gene": "GA", "other": "GC", **LIVER},
        [
            [1, 0.32, "GA <- TF2 -> GC", 1, "TF2", "GA", 0.4],
            [1, 0.32, "GA <- TF2 -> GC", 2, "TF2", "GC", 0.8],
            [2, 0.216, "GA <- TF1 -> TF2 -> GC", 1, "TF1", "GA", 0.9],
            [2, 0.216, "GA <- TF1 -> TF2 -> GC", 2, "TF1", "TF2", 0.3],
            [2, 0.216, "GA <- TF1 -> TF2 -> GC", 3, "TF2", "GC", 0.8],
        ],
    ),
    (
        "paths",
        {"gene": "TF1", "other": "TF2", "directed": True, **LIVER},
        [[1, 0.3, "TF1 -> TF2", 1, "TF1", "TF2", 0.3]],
    ),
    (
        "paths",
        {"gene": "TF2", "other": "TF1", "directed": "False", "steps": 1, **LIVER},
        [[1, 0.3, "TF2 <- TF1", 1, "TF1", "TF2", 0.3]],
    ),
    ("elements", {"variant": "RS1"}, E1_ROWS),
    ("elements", {"variant": "1:30001:A:G"}, E1_ROWS),
    ("elements", {"variant": "chr1:30000"}, []),
    (
        "elements",
        {"region": "chr1:10,010-30,401"},
        [
            [*P1, "brain", 0.2, "GA", 0.2, ["TF1"], MOTIF],
            [*P1, "liver", 0.8, "GA", 0.8, ["TF1"], MOTIF],
            *E1_ROWS,
            ["E2", "enhancer", "1", 30400, 30600, None, None, None, None, [], None],
        ],
    ),
    (
        "elements",
        {"variant": "rs2"},
        [[LINKED, "enhancer", "1", 100000, 101000, "brain", None, "GB", 0.7, ["TF2"], STAND_IN]],
    ),
    (
        "variants",
        {"trait": TRAIT},
        [
            [*IN_E1, "GA", 0.6, "TF1", 0.9, MOTIF, "liver"],
            [*IN_E1, "GA", 0.6, "TF2", 0.5, MOTIF, "liver"],
            [*IN_E1, "GB", 0.3, "TF1", 0.9, MOTIF, "liver"],
            [*IN_E1, "GB", 0.3, "TF2", 0.5, MOTIF, "liver"],
            [LOCUS, "rs2", 0.25, LINKED, "enhancer", "GB", 0.7, "TF2", 0.6, STAND_IN, "brain"],
        ],
    ),
    ("variants", {"trait": TRAIT, "tissue": "brain", "min_pip": 0.3}, []),
    (
        "genes",
        {"trait": TRAIT, "locus": "rs4"},
        [[LOCUS, "GB", 0.75, 0.325, 0.125, 2, "GA"], [LOCUS, "GA", 0.5625, 0.35, 0.0, 2, "GA"]],
    ),
    (
        "genes",
        {"trait": "GA", "tissue": "brain"},
        [[LOCUS, "GB", 0.25, 0.175, 0.0, 1, "GA"], [LOCUS, "GA", 0.0, 0.0, 0.0, 0, "GA"]],
    ),
    (
        "tissues",
        {"trait": TRAIT},
        [
            ["liver", 4.0, 0.001, 0.002, "strong", 2, 3.0, 0.003, 0.01, False],
            ["brain", 1.0, 0.2, 0.2, None, 0, None, None, None, True],
        ],
    ),
    ("specific", {"gene": "GA", **LIVER}, [["TF1", "GA", 0.9, 0.3, 0.4, 2]]),
    (
        "differences",
        {"gene": "TF2", "other": "brain", **LIVER},
        [
            ["TF2", "GB", 0.0, 0.6, -0.6],
            ["TF2", "GA", 0.4, 0.0, 0.4],
            ["TF1", "TF2", 0.3, 0.0, 0.3],
        ],
    ),
    (
        "shared",
        {"trait": TRAIT, "other": "GA"},
        [
            ["variant", "rs1", "credible set", 0.5, 0.75],
            ["element", "E1", "holds variants", 0.5, 0.75],
            ["element", LINKED, "holds variants", 0.25, 0.25],
            ["gene", "GA", "gene score", 8.0, 3.0],
            ["gene", "GB", "linked", 0.75, 1.0],
            ["gene", "GA", "linked", 0.5, 0.75],
            ["gene", "GA", "nearest", 0.5, 0.75],
            ["gene", "GB", "nearest", 0.375, 0.25],
            ["tf", "TF1", MOTIF, 0.5, 0.75],
            ["tf", "TF2", MOTIF, 0.5, 0.75],
            ["tf", "TF2", STAND_IN, 0.25, 0.25],
        ],
    ),
]
FIRST_CASES = {name: arguments for name, arguments, _ in reversed(CASES)}


@pytest.fixture(scope="module")
def kb(shared_kb, tmp_path_factory):
    return plant(shared_kb, tmp_path_factory.mktemp("planted"))


def rows_of(table):
    plain = table.round(9).astype(object)
    return plain.where(plain.notna(), None).to_numpy().tolist()


def command(kb, *words):
    result = CliRunner().invoke(main, ["--home", str(kb.home), *map(str, words)])
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.mark.parametrize(("name", "arguments", "expected"), CASES, ids=[it[0] for it in CASES])
def test_each_query_gives_exactly_its_rows(kb, name, arguments, expected):
    assert rows_of(kb.query(name, **arguments)) == expected


@pytest.mark.parametrize("name", sorted(QUESTIONS.keys() - {*WITH_STATISTICS}))
def test_the_shown_statement_gives_the_same_and_scans_no_relationships(kb, name):
    statement = kb.show_cypher(name, **FIRST_CASES[name])
    with kb._connection.graph().session(write=False) as session:
        result = session.run(f"PROFILE {statement}")
        pasted, steps = pd.DataFrame(result.data()), [result.consume().profile]
    assert_frame_equal(pasted, kb.query(name, **FIRST_CASES[name]))
    for step in steps:
        steps += step.get("children", [])
    operators = " ".join(step["operatorType"] for step in steps)
    assert "Expand" in operators
    assert not any(it in operators for it in ("RelationshipsScan", "RelationshipType", "AllNodes"))
    assert kb.export_query(name, **FIRST_CASES[name]).edge_count


@settings(max_examples=25)
@given(st.lists(st.text("\\'\"u0027$ /*`\n{é") | st.floats(0, 1e300) | st.booleans() | st.none()))
def test_a_pasted_value_is_the_value(kb, values):
    assert kb.cypher(f"RETURN {literal(values)} AS it")["it"][0] == values


@pytest.mark.parametrize("gene", ["ga", "OLDA", "olda", "101", "ensg00000000101.7", 101])
def test_a_gene_may_be_named_in_any_way(kb, gene):
    assert kb.query("regulators", gene=gene, tissue="LIVER")["tf"].tolist() == ["TF1", "TF2"]


@pytest.mark.parametrize(
    ("name", "arguments", "error", "message"),
    [
        ("regulator", {}, UnknownName, "did you mean 'regulators'"),
        ("regulators", {"gene": "TF11", **LIVER}, UnknownName, "did you mean 'TF1'"),
        ("regulators", {"gene": "GA", "tissue": "livr"}, UnknownName, "did you mean 'liver'"),
        ("regulators", {"gene": "GA"}, InputError, "needs tissue"),
        ("regulators", {"genes": "GA"}, InputError, "and no genes"),
        ("neighbourhood", {"gene": "GA", "depth": 9, **LIVER}, InputError, "from 1 to 4"),
        (
            "paths",
            {"gene": "GA", "other": "GC", "directed": "no", **LIVER},
            InputError,
            "true or false",
        ),
        ("elements", {"variant": "rs11"}, UnknownName, "did you mean 'rs1'"),
        ("elements", {"region": "chr1:9-2"}, InputError, "no place"),
        ("elements", {"variant": "rs1", "tissue": "skin"}, InputError, "has no elements"),
        ("drivers", {"trait": TRAIT, "tissue": "brain"}, InputError, "no current result"),
    ],
)
def test_a_mistake_is_named(kb, name, arguments, error, message):
    with pytest.raises(error, match=message):
        kb.query(name, **arguments)


def test_cypher_is_read_only_unless_asked(kb):
    with pytest.raises(GraphError, match="--write"):
        kb.cypher("MATCH (t:Trait) SET t.name = 'x'")


@pytest.mark.parametrize(
    ("words", "rows"),
    [
        (["query", "variants", "--trait", TRAIT], 5),
        (["list", "traits"], 2),
        (["cypher", "UNWIND [1, null] AS n RETURN n, 'a' AS text"], 2),
    ],
)
def test_a_lookup_imports_nothing_heavy(kb, words, rows):
    words = ["-m", "cisgraph", "--home", kb.home, *words]
    ended = subprocess.run(
        [sys.executable, "-X", "importtime", *words], capture_output=True, text=True
    )
    assert ended.stdout == command(kb, *words[4:])
    assert len(ended.stdout.splitlines()) == 1 + rows
    assert not any(f" {it}." in ended.stderr for it in ("numpy", "pandas", "scipy", "pyarrow"))


def test_a_neighbourhood_is_the_same_in_every_form(kb, tmp_path):
    network = kb.export("liver", around="GB", depth=2)
    expected = {("TF1", "GB"): 0.5, ("TF1", "GA"): 0.9, ("TF1", "TF2"): 0.3}
    words = ["export", "--tissue", "liver", "--around", "gb", "--depth", 2, "-o"]
    for suffix in ("tsv", "graphml", "npz"):
        command(kb, *words, tmp_path / f"out.{suffix}")
    assert_frame_equal(pd.read_table(tmp_path / "out.tsv"), network.edges())
    assert (sparse.load_npz(tmp_path / "out.npz") != network.matrix).nnz == 0
    assert np.load(tmp_path / "out.npz")["labels"].tolist() == ["GA", "GB", "TF1", "TF2"]
    for graph in (network.to_networkx(), nx.read_graphml(tmp_path / "out.graphml")):
        assert nx.get_edge_attributes(graph, "weight") == expected
        assert (graph.graph["tissue"], graph.nodes["TF1"]["kind"]) == ("liver", "tf")
    edges = network.to_py2neo().relationships
    assert {(it.start_node["name"], it.end_node["name"]): it["weight"] for it in edges} == expected
    assert {type(it).__name__ for it in edges} == {"REGULATES_IN_LIVER"}


def test_an_answer_becomes_a_graph_that_keeps_its_names(kb, tmp_path):
    command(kb, "query", "variants", "--trait", TRAIT, "-o", tmp_path / "variants.graphml")
    assert nx.get_edge_attributes(
        nx.read_graphml(tmp_path / "variants.graphml"), "interaction"
    ) == {
        **dict.fromkeys([("rs1", "E1"), ("rs2", LINKED)], "LIES_IN"),
        **dict.fromkeys([("TF1", "E1"), ("TF2", "E1")], "BINDS"),
        **dict.fromkeys([("E1", "GA"), ("E1", "GB"), (LINKED, "GB")], "REACHES"),
        **dict.fromkeys([("E1", "liver"), (LINKED, "brain")], "ACTIVE_IN"),
        ("TF2", "GB"): "REGULATES",
    }
    words = ["export", "--query", "shared", "--param", f"trait={TRAIT}", "--param", "other=GA"]
    command(kb, *words, "-o", tmp_path / "shared.graphml")
    kinds = nx.get_node_attributes(nx.read_graphml(tmp_path / "shared.graphml"), "kind")
    assert (kinds[TRAIT], kinds["GA (trait)"], kinds["GA"]) == ("trait", "trait", "gene")
    assert kb.export_query("regulators", gene="TF1", tissue="liver").edge_count == 0
