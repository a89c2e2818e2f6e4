import csv
import io
import json
import os
import shlex
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from click.testing import CliRunner
from pandas.testing import assert_frame_equal

import cisgraph
from benchmarks.commands import LAST, examples
from cisgraph.cli.main import main

FROM_FILES = "connectivity --scores scores.tsv --network networks --genes genes.bed"


def run(line, *, fails=False):
    result = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)
    assert bool(result.exit_code) == fails, result.output
    return result


def table(line):
    return pd.read_table(io.StringIO(run(line).stdout))


@pytest.fixture(autouse=True)
def _among_the_inputs(world, tmp_path, monkeypatch):
    shutil.copytree(world, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def home(kb, monkeypatch):
    monkeypatch.setenv("CISGRAPH_HOME", str(kb.home))


@pytest.mark.usefixtures("home")
def test_every_command_has_an_example_that_works(examples_study, tmp_path):
    shutil.copytree(
        examples_study, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("circuit")
    )
    for line in [it for it in examples() if not it.startswith(LAST)]:  # those have other tests
        assert run(line).stdout or (tmp_path / line.split()[-1]).stat().st_size, line
    assert {"liver", "gut", "cluster_01", "retina"} - {*table("list tissues")["tissue"]} == {
        "retina"
    }
    assert {path.name for path in tmp_path.glob("*.png")} == {
        "atlas.png",
        "dendrogram.png",
        "genes.png",
        "manhattan.png",
        "stats.png",
        "traits.png",
        "windows.png",
    }
    assert list(table("db status")) == ["state", "uri", "browser", "pid"]
    assert len(list(tmp_path.glob("plots/asthma_*.png"))) == 2


def test_files_need_no_server_and_give_pythons_result(tmp_path):
    found = table(f"{FROM_FILES} --seed 3 --curves curves.csv.gz --home unused")
    expected = cisgraph.connectivity("scores.tsv", "networks", "genes.bed", seed=3)
    assert_frame_equal(found, expected.table, check_dtype=False)
    assert_frame_equal(pd.read_csv("curves.csv.gz"), expected.curves)
    assert not (tmp_path / "unused").exists()


def test_a_harmonised_file_gives_pythons_gene_scores_with_no_server(study, tmp_path):
    source = f"{study}/gwas.tsv.gz --build hg19 --home unused"
    assert run(f"gwas harmonise {source} -o ssf.tsv").stdout == ""
    assert run(f"gwas harmonise {source}").stdout == (tmp_path / "ssf.tsv").read_text()
    found = table(f"score-genes --gwas ssf.tsv --panel {study}/panel --genes {study}/genes.bed")
    statistics = cisgraph.gwas.harmonise(study / "gwas.tsv.gz", build="hg19")
    panel = cisgraph.gwas.panel(study / "panel", build="hg19")
    expected = cisgraph.gwas.score_genes(statistics, panel, study / "genes.bed").table
    assert_frame_equal(found, expected.astype({"chromosome": int}), check_dtype=False)
    assert not (tmp_path / "unused").exists()


def test_formats_hold_the_same_table():
    line = f"{FROM_FILES} --permutations 20"
    plain = table(line)
    assert_frame_equal(pd.DataFrame(json.loads(run(f"{line} --format json").stdout)), plain)
    assert run(f"{line} -o out.csv").stdout == ""
    assert_frame_equal(pd.read_csv("out.csv"), plain)
    aligned = run(f"{line} --format table").stdout.splitlines()
    assert (aligned[0].split(), len(set(map(len, aligned)))) == (list(plain), 1)


@pytest.mark.usefixtures("home")
def test_a_spreadsheet_cannot_run_a_users_text():
    line = "cypher 'RETURN $a AS a, $b AS b' --param 'a==1+1' --param b:=-2.5"
    assert list(csv.reader(io.StringIO(run(f"{line} --format csv").stdout)))[1] == ["'=1+1", "-2.5"]
    assert json.loads(run(f"{line} --format json").stdout) == [{"a": "=1+1", "b": -2.5}]


@pytest.mark.usefixtures("home")
def test_an_export_loads_again_as_the_same_network(kb):
    run("load network networks/liver.tsv")
    run("export --tissue liver -o liver.csv.gz")
    assert table("load network liver.csv.gz")["outcome"].tolist() == ["unchanged"]


@pytest.mark.usefixtures("home")
@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("load network absent.txt", "absent.txt does not exist"),
        ("load network networks --tissue one", "was given for 3 files"),
        ("load genes networks --build hg19", "cannot be read"),
        ("remove", "--tissue or --trait"),
        ("export --tissue liver", "there are none yet"),
        ("list results --run ../x", "unknown connectivity run"),
        ("cypher 'RETURN $a' --param a", "neither NAME=TEXT"),
        ("connectivity --scores scores.tsv", "give all of --scores, --network and --genes"),
        (f"{FROM_FILES} --permutations 0", "between 2 and"),
        (f"{FROM_FILES} -o absent/out.tsv", "does not exist"),
        ("gwas qc", "give a FILE or a --trait"),
        ("gwas qc --trait gout --build hg19", "no option about files"),
        ("gwas harmonise scores.tsv --column p", "not ROLE=COLUMN"),
        ("gwas prune absent.txt --panel nothing", "names no panel"),
        ("score-genes", "no GWAS waits"),
        ("score-genes --gwas gwas.tsv", "give --gwas, --panel and --genes"),
        ("enrich --gwas gwas.tsv", "on files, give --annotations"),
        ("enrich --annotations a.bed --baseline b.bed c.bed", "c.bed needs an --annotations"),
        ("loci --gwas gwas.tsv", "both --gwas and --genes"),
        ("compare-traits", "no two traits have loci"),
        ("gene-sets --gene-list scores.tsv", "either --sets or --constraint"),
        ("finemap --z scores.tsv --ld x --build hg19", "--build does not go with --z"),
        ("finemap --z scores.tsv", "one --ld for each --z"),
        ("finemap --gwas gwas.tsv", "give a --panel"),
        ("check-finemap", "give a --trait"),
        ("demo --folder networks", "holds other files"),
        ("list tissues --home genes.bed", "genes.bed"),
    ],
)
def test_a_mistake_is_one_message(line, cause):
    result = run(line, fails=True)
    assert result.stdout == ""
    assert cause in result.stderr.splitlines()[-1]


@pytest.mark.parametrize("command", ["--help", "db status", "db stop"])
def test_light_commands_import_nothing_heavy(command):
    ended = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "cisgraph", *command.split()],
        capture_output=True,
        text=True,
        check=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in ended.stderr.splitlines()}
    assert imported & {"click", "numpy", "pandas", "neo4j", "numba"} == {"click"}


@pytest.mark.parametrize("group", ["", "load", "circuits", "query"])
def test_help_cuts_no_summary_short(group):
    assert "..." not in run(f"{group} --help").stdout.partition("Commands:")[2]


def test_the_demo_finds_its_tissue_and_touches_no_other_graph(loaded, tmp_path):
    runs = loaded.list_runs()
    users = {"CISGRAPH_HOME": str(loaded.home), "CISGRAPH_URI": loaded.status().uri}
    ended = subprocess.run(
        [sys.executable, "-m", "cisgraph", "demo"],
        env=os.environ | users,
        capture_output=True,
        text=True,
    )
    assert ended.returncode == 0, ended.stderr
    found, folder = pd.read_table(io.StringIO(ended.stdout)), tmp_path / "cisgraph-demo"
    assert found["what"].tolist() == ["tissue", "variant", "gene"]
    assert found["found"].tolist() == ["liver", *found["planted"][1:]]
    assert (
        "significant in 1 of 8 tissues. The first is liver" in (folder / "report.html").read_text()
    )
    assert cisgraph.KnowledgeBase(folder / "home").status().state == "stopped"
    assert_frame_equal(loaded.list_runs(), runs)
