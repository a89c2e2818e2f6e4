import json

import pytest
from pandas.testing import assert_frame_equal

import cisgraph
from cisgraph import InputError, UnknownName


def test_the_graph_gives_the_files_result_and_stores_it(loaded, world, write):
    options = {"seed": 4, "exclude": write("out.txt", "GENE1\nGENE2\n")}
    stored = loaded.connectivity("asthma", **options)
    files = cisgraph.connectivity(
        world / "scores.tsv", world / "networks", world / "genes.bed", **options
    )
    assert_frame_equal(stored.table, files.table.assign(trait="asthma"), check_exact=True)

    best = loaded.cypher(
        """
        MATCH (:Trait {name: 'asthma'})-[r:CONNECTED_IN]->(t:Tissue), (run:Run {id: r.run})
        RETURN t.name, r.z, r.p, r.q, run.seed ORDER BY r.z DESC LIMIT 1
        """
    )
    assert best.iloc[0].tolist() == ["liver", *stored.table.loc[0, ["z", "p", "q"]], 4]
    listed = loaded.list_results()
    assert_frame_equal(listed[stored.table.columns], stored.table, check_dtype=False)


def test_a_run_can_be_repeated_from_its_record_and_replaces_the_earlier_one(loaded):
    first = loaded.connectivity(tissue=["skin", "liver"], null="published", permutations=50, seed=9)
    parameters = json.loads(loaded.list_runs().set_index("run")["parameters"][first.run])
    del parameters["build"]
    again = loaded.connectivity(**parameters)
    assert_frame_equal(again.table, first.table, check_exact=True)
    assert loaded.list_results()["run"].tolist() == [again.run] * 2
    assert_frame_equal(loaded.result(first.run).curves, first.curves)


def test_results_go_stale_with_their_inputs(loaded, world, write):
    def stale():
        return sorted(loaded.list_results().query("stale")["tissue"])

    everything = ["brain", "liver", "skin"]
    for change, expected in [
        (lambda: loaded.load_network(world / "networks"), []),
        (lambda: loaded.load_network(world / "networks/brain.tsv", tissue="skin"), ["skin"]),
        (lambda: loaded.load_genes(world / "genes.bed", build="hg38"), everything),
        (lambda: loaded.load_scores(write("asthma.txt", "GENE1\t0.5\n")), everything),
    ]:
        loaded.connectivity(permutations=5)
        assert stale() == []
        change()
        assert stale() == expected


def test_what_is_missing_is_named(kb, world):
    with pytest.raises(InputError, match="load genes"):
        kb.connectivity()
    kb.load_genes(world / "genes.bed", build="hg19")
    with pytest.raises(InputError, match="load scores"):
        kb.connectivity()
    kb.load_scores(world / "scores.tsv", trait="asthma")
    with pytest.raises(InputError, match="load network"):
        kb.connectivity()
    with pytest.raises(UnknownName, match="did you mean 'asthma'"):
        kb.connectivity("astma")
