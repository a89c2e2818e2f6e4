"""Large loads: the offline importer, the swap of stores, the disk, and cut networks."""

import resource
import shutil
import subprocess
import sys
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import pytest

from cisgraph import InputError
from cisgraph.home import Home
from cisgraph.server import swapping
from cisgraph.workflows.loading import importing

from ..files import read
from .census import census, everything

OFFLINE = "Importing offline"


@pytest.fixture
def _any_load_is_large(monkeypatch):
    monkeypatch.setattr(importing, "FEWEST_EDGES", 0)


def test_the_importer_and_bolt_give_the_same_graph(kb, small_study, write, monkeypatch, capsys):
    names = write("names.tsv", "101\tGENE1\n")
    kb.load_genes(small_study / "genes.bed", build="hg19", names=names)
    kb.load_scores(small_study / "scores.tsv", trait='Crohn\'s <b>"x"</b>, é;')
    tissues = kb.load_circuit(small_study / "circuit")["tissue"]
    by_bolt = everything(kb)
    assert OFFLINE not in capsys.readouterr().err
    kb.remove(tissue=tissues)

    monkeypatch.setattr(importing, "FEWEST_EDGES", 0)
    assert set(kb.load_circuit(small_study / "circuit")["outcome"]) == {"loaded"}
    assert OFFLINE in capsys.readouterr().err
    assert everything(kb) == by_bolt
    assert kb.export("liver", around=["101", "TF1"]).edge_count  # the table of names came along
    assert set(kb.load_circuit(small_study / "circuit")["outcome"]) == {"unchanged"}
    assert not [*kb.home.glob("incoming*"), *kb.home.glob("pending/*/*")]


@pytest.mark.usefixtures("_any_load_is_large")
@pytest.mark.parametrize(
    "own",
    [
        "CREATE (:Drug {since: date()})",
        "MATCH (g:Gene {symbol: 'TF1'}) SET g.note = ''",
        "MATCH (g:Gene {symbol: 'TF1'}) CREATE (g)-[:LIKES]->(g)",
    ],
)
def test_a_graph_with_a_users_own_data_is_not_swapped(kb, world, own, capsys):
    kb.load_genes(world / "genes.bed", build="hg19")
    kb.cypher(own, write=True)
    server = kb.status().pid
    assert kb.load_network(world / "networks/liver.tsv")["outcome"].tolist() == ["loaded"]
    assert "offline import is not used" in capsys.readouterr().err
    assert (kb.status().pid, len(kb.list_runs())) == (server, 2)


def test_a_swap_that_is_cut_off_anywhere_leaves_the_old_home_or_the_new(tmp_path, monkeypatch):
    parts = (swapping.STORE, "server/data/transactions/neo4j", "runs")

    def fill(folder, text):
        for part in parts:
            (folder / part).mkdir(parents=True)
            (folder / part / text).touch()

    def dying(function):
        def step(*arguments, **named):
            if next(steps) >= last:
                raise KeyboardInterrupt
            return function(*arguments, **named)

        return step

    survivors = []
    for last in range(10):
        home, steps = Home(tmp_path / str(last)), count()
        fill(home.path, "old")
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
            patch.setattr(Path, "rename", dying(Path.rename))
            patch.setattr(shutil, "rmtree", dying(shutil.rmtree))
            with swapping.incoming(home) as new:
                fill(new, "new")
            raise KeyboardInterrupt
        swapping.settle(home)
        survivors.append([path.name for path in home.path.rglob("*") if path.is_file()])
    assert survivors == [["old"] * 3] + [["new"] * 3] * 9


def test_a_load_says_its_need_of_disk_and_refuses_without_it(kb, world, monkeypatch, capsys):
    kb.load_network(world / "networks/skin.tsv")
    assert "This load needs 2" in capsys.readouterr().err
    before = census(kb)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=21e6))
    with pytest.raises(InputError, match=r"has 21 MB free; nothing was changed.*--top-edges"):
        kb.load_network(world / "networks")
    assert census(kb) == before
    assert not list(kb.home.glob("pending/*/*"))


def test_a_write_that_the_disk_refuses_is_one_message_and_changes_nothing(loaded, world):
    words = [
        "--home",
        loaded.home,
        "load",
        "network",
        world / "networks/skin.tsv",
        "--tissue=liver",
    ]
    before = census(loaded)
    ended = subprocess.run(
        [sys.executable, "-m", "cisgraph", *words],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000)),
        capture_output=True,
        text=True,
    )
    assert (ended.returncode, ended.stderr.splitlines()[-1][:6]) == (1, "Error:")
    assert census(loaded) == before


def test_a_cut_is_stored_and_shown_with_every_result(loaded, world, write, capsys):
    path = world / "networks/liver.tsv"
    whole = read.network(path).edges()
    loaded.load_network(path, top_edges=2_000)
    kept = loaded.export("liver")
    least = whole["weight"].nlargest(2_000).min()
    assert kept.edges().equals(whole[whole["weight"] >= least].reset_index(drop=True))
    cut = f"the strongest {kept.edge_count:,} of {len(whole):,} edges, from weight {least:.3g}"
    assert (kept.about["cut"], cut in capsys.readouterr().err) == (cut, True)
    tables = [loaded.connectivity(permutations=20).table, loaded.list_results()]
    for table in [*tables, loaded.list_tissues(), loaded.query("tissues", trait="asthma")]:
        assert dict(table[["tissue", "cut"]].dropna().to_numpy()) == {"liver": cut}
    assert cut in loaded.query("targets", tf="TF1", tissue="liver")["cut"][0]
    loaded.merge("both", ["liver", "skin"])
    loaded.load_network(path)
    assert loaded.list_tissues().dropna(subset="cut")["tissue"].tolist() == ["both"]
    with pytest.raises(InputError, match="tie"):
        loaded.load_network(write("flat.txt", "A\tB\nA\tC\n"), top_edges=1)
