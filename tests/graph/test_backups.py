"""Backups, restores, checks and a crash of the server, and other commands meanwhile."""

import json
import os
import shutil
import signal
import socket
import stat
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner
from pandas.testing import assert_frame_equal

from cisgraph import GraphError, InputError, KnowledgeBase
from cisgraph.cli.main import main
from cisgraph.workflows.backups import DUMP, MANIFEST

from .census import everything
from .test_interruptions import is_whole, replace_liver


def run(kb, *words):
    return CliRunner().invoke(main, ["--home", str(kb.home), *map(str, words)])


def test_readers_see_whole_results_while_they_are_replaced(loaded, world):
    def replace():
        with KnowledgeBase(loaded.home) as writer:
            for number in range(6):
                scores = writer.home / "cache" / "scores.tsv"
                scores.parent.mkdir(exist_ok=True)
                scores.write_text("".join(f"GENE{it + 1}\t0.{number + 1}\n" for it in range(700)))
                writer.load_scores(scores, trait="asthma")

    statement = "MATCH ()-[s:SCORED_FOR]->(t) RETURN count(s) = max(t.genes) AS whole"
    with ThreadPoolExecutor() as pool:
        writing, seen = pool.submit(replace), []
        while not writing.done():
            seen.append(loaded.cypher(statement)["whole"][0])
    writing.result()
    assert len(seen) > 6
    assert all(seen)


def test_a_backup_brings_back_the_graph_and_its_tables(loaded, small_study, tmp_path):
    loaded.load_gwas(small_study / "gwas.tsv.gz", trait="gout", build="hg19")
    result, path = loaded.connectivity("asthma", permutations=10), tmp_path / "home.zip"
    before, statistics = everything(loaded), loaded.gwas("gout").variants
    with ThreadPoolExecutor() as pool:  # a reader must outlive the pause
        backup, seen = pool.submit(run, loaded, "db", "backup", path), set()
        while not backup.done():
            seen.add(loaded.export("liver").checksum())
            time.sleep(0.05)
    assert (backup.result().exit_code, len(seen)) == (0, 1)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert (loaded.home / "server/password").read_bytes().strip() not in path.read_bytes()
    assert "exists; give --replace" in run(loaded, "db", "backup", path).stderr

    loaded.remove(tissue="brain", trait="gout")
    assert "has a graph" in run(loaded, "db", "restore", path).stderr
    assert len(loaded.list_tissues()) == 2
    damage = """
        MATCH (g:Gene {symbol: 'TF1'}) SET g.start = 'far'
        WITH g MATCH ()-[r:REGULATES_IN_SKIN]->() WITH r LIMIT 1 DELETE r
        WITH 1 AS one MATCH ()-[r:REGULATES_IN_LIVER]->() WITH r LIMIT 2 REMOVE r.weight
    """
    loaded.cypher(damage, write=True)
    shutil.rmtree(loaded.home / "runs")
    checked = run(loaded, "db", "check")
    outcomes = dict(line.split("\t") for line in checked.stdout.splitlines()[1:])
    assert (checked.exit_code, outcomes.pop("store"), outcomes.pop("indexes")) == (1, "ok", "ok")
    assert loaded.status().state != "stopped"  # Browser and drivers would not start it again
    starts = ["1 Gene node(s)", "2 REGULATES_IN_LIVER", "tissue 'skin' has", str(loaded.home)]
    assert [it[: len(start)] for it, start in zip(outcomes.values(), starts, strict=True)] == starts

    assert (loaded.stop(), loaded.stop(), loaded.status().state) == (True, False, "stopped")
    assert run(loaded, "db", "restore", path, "--replace").exit_code == 0
    assert everything(loaded) == before
    assert_frame_equal(loaded.gwas("gout").variants, statistics)
    assert_frame_equal(loaded.result(result.run).curves, result.curves)


def test_a_killed_server_loses_nothing_and_moves_from_a_taken_port(loaded, world, capsys):
    """It follows a restart, or the server would replay the writes of all earlier tests."""
    replace_liver(8, loaded, world)
    before = loaded.status()
    os.kill(before.pid, signal.SIGKILL)
    loaded.stop()
    with socket.create_server(("127.0.0.1", int(before.uri.rpartition(":")[2]))):
        assert is_whole(loaded, world / "networks" / "skin.tsv")
    assert len(loaded.list_tissues()) == 3
    assert (loaded.status().uri != before.uri, loaded.status().browser) == (True, before.browser)
    assert "Finishing the interrupted load of 'liver'" in capsys.readouterr().err


def made_up(path, members, manifest):
    sizes = {name: len(content) for name, content in members.items()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
        archive.writestr(
            MANIFEST, json.dumps({"format": 1, "store": 1, "members": sizes} | manifest)
        )
    return path


@pytest.mark.parametrize(
    ("members", "manifest", "spoil", "message"),
    [
        ({}, {}, lambda data: data[:-30], "damaged or cut short"),
        ({}, {}, lambda data: data.replace(b"store!", b"stove!"), "fails its checksum"),
        ({}, {}, lambda data: data.replace(b"cisgraph-", b"another--"), "not a file that"),
        ({}, {"members": {"runs/a/b": 1}}, bytes, "not those that it lists"),
        ({}, {"format": 99}, bytes, "format version 99"),
        ({}, {"store": 10**18}, bytes, "needs .* of disk"),
        *(
            ({name: "x"}, {}, bytes, "no place in a home")
            for name in ("../out", "runs/../../out", "runs/a/..\\..\\out", "server/password")
        ),
    ],
)
def test_a_bad_backup_is_refused_before_anything_is_written(
    tmp_path, members, manifest, spoil, message
):
    path = made_up(tmp_path / "backup.zip", {DUMP: "store!", **members}, manifest)
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises((InputError, GraphError), match=message):
        KnowledgeBase(tmp_path / "a" / "home").restore(path)
    assert list(tmp_path.iterdir()) == [path]
