"""A load or a removal that is killed is finished by the next command."""

import signal
import subprocess
import sys

import pytest

from benchmarks.kills import Trials
from cisgraph import GraphError, KnowledgeBase
from cisgraph.demo.run import infer_from

from ..files import read
from .census import census

# Runs a command in small transactions, and dies just before its n-th write.
DOOMED = """
import itertools, os, signal, sys
from cisgraph.cli.main import main
from cisgraph.graph import Graph
from cisgraph.loader.graph import edges

edges.EDGES_PER_TRANSACTION = 1000
writes, write = itertools.count(), Graph.write

def write_or_die(*arguments, **named):
    if next(writes) == int(sys.argv[1]):
        os.kill(os.getpid(), signal.SIGKILL)
    return write(*arguments, **named)

Graph.write = write_or_die
main(sys.argv[2:])
"""


def kill_at(write_number, kb, *command):
    arguments = [sys.executable, "-c", DOOMED, write_number, "--home", kb.home, *command]
    ended = subprocess.run(list(map(str, arguments)), capture_output=True, text=True)
    assert ended.returncode == -signal.SIGKILL, ended.stderr


def replace_liver(write_number, kb, world):
    kill_at(write_number, kb, "load", "network", world / "networks/skin.tsv", "--tissue", "liver")


def is_whole(kb, path):
    (count,) = kb.cypher("MATCH ()-[r:REGULATES_IN_LIVER]->() RETURN count(r)").iloc[0]
    network = read.network(path)
    return count == network.edge_count and kb.export("liver").checksum() == network.checksum()


@pytest.mark.parametrize(
    ("write_number", "survivor"), [(0, "liver"), (1, "skin"), (3, "skin"), (8, "skin")]
)
def test_a_replaced_tissue_is_whole_after_a_kill(loaded, world, write_number, survivor):
    """The kills fall before the mark, before and in the deletion, and among the new edges."""
    replace_liver(write_number, loaded, world)
    assert loaded.list_tissues()["tissue"].tolist() == ["brain", "liver", "skin"]
    assert is_whole(loaded, world / "networks" / f"{survivor}.tsv")
    loaded.remove(tissue="brain")
    assert not list(loaded.home.glob("pending/*/*"))


def test_kills_at_random_moments_leave_the_old_or_the_new(kb, world, tmp_path):
    """benchmarks/kills.py makes 50, also of the server, and in backups and imports."""
    trials, left = Trials(kb, world, tmp_path), []
    for task in ("replace", "results"):
        trials.learn(task)
        left += [trials.kill(task, "command") for _ in range(2)]
    assert {"old", "new"} & {*left}


def test_a_killed_removal_is_finished(loaded):
    kill_at(2, loaded, "remove", "--tissue", "liver")
    assert loaded.list_tissues()["tissue"].tolist() == ["brain", "skin"]
    assert loaded.cypher("MATCH ()-[r:REGULATES_IN_LIVER]->() RETURN r").empty


@pytest.mark.parametrize(
    ("write_number", "edges"), [(3, "old"), (9, "old"), (16, "new"), (24, "new")]
)
def test_a_killed_circuit_is_undone_or_finished(kb, small_study, tmp_path, write_number, edges):
    """The kills fall among the new shared layers, and then among the tissue's own edges."""
    folders = {"old": small_study / "circuit", "new": tmp_path}
    infer_from(small_study, tmp_path, motif_upstream=100)
    kb.load_circuit(folders["old"], tissue="liver")
    kill_at(write_number, kb, "load", "circuit", folders["new"], "--tissue", "liver")
    after_the_kill = census(kb)
    assert kb.load_circuit(folders[edges], tissue="liver")["outcome"].tolist() == ["unchanged"]
    kb.remove(tissue="liver")
    kb.load_circuit(folders[edges], tissue="liver")
    assert after_the_kill == census(kb)


def test_another_home_never_reads_a_half_loaded_tissue(loaded, world, tmp_path):
    replace_liver(8, loaded, world)
    password = (loaded.home / "server" / "password").read_text().strip()
    with KnowledgeBase(tmp_path, uri=loaded.status().uri, password=password) as other:
        assert other.list_tissues()["tissue"].tolist() == ["brain", "skin"]
        with pytest.raises(GraphError, match="still loading"):
            other.export("liver")
        assert set(other.connectivity(permutations=5).table["tissue"]) == {"brain", "skin"}
    assert is_whole(loaded, world / "networks" / "skin.tsv")


def test_two_commands_loading_at_once_both_succeed(kb, world):
    command = [sys.executable, "-m", "cisgraph", "--home", kb.home, "load", "network"]
    loads = [
        subprocess.Popen([*command, world / "networks"], stdout=subprocess.PIPE, text=True)
        for _ in range(2)
    ]
    outputs = "".join(load.communicate()[0] for load in loads)
    assert (outputs.count("loaded"), outputs.count("unchanged")) == (3, 3)
    assert is_whole(kb, world / "networks" / "liver.tsv")
