"""`cisgraph run`."""

import os
import shutil

import pytest

import cisgraph
from cisgraph import InputError, KnowledgeBase
from cisgraph.study.plan import read_study

from .test_docs import blocks

HEAD = 'build = "hg19"\ngenes = "genes.bed"\n'
GWAS = '[gwas]\ngout = "gwas.tsv.gz"\n'
STUDY = f"""{HEAD}panel = "panel"
circuit = "circuit"
report = {{ path = "out.html", loci = 0 }}
connectivity = {{ permutations = 20 }}
finemap = {{ hmc = false }}
[gwas]
"Crohn's <b>" = "gwas.tsv.gz"
"""


@pytest.fixture
def folder(small_study, tmp_path):
    return shutil.copytree(small_study, tmp_path / "my study")


def run(kb, folder, text=STUDY):
    (folder / "study.toml").write_text(text, "utf-8-sig", newline="\r\n")
    table = cisgraph.run(folder / "study.toml", kb)
    return table["step"][table["outcome"] != "unchanged"].tolist()


def test_a_study_goes_on_after_a_kill_and_repeats_only_what_has_changed(kb, folder, monkeypatch):
    def killed(*_, **__):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(KnowledgeBase, "enrich", killed)
        run(kb, folder)
    assert run(kb, folder) == ["enrich", "loci", "finemap", "report"]
    assert "Crohn&#39;s &lt;b&gt;" in (folder / "out.html").read_text()
    runs = len(kb.list_runs())
    assert run(kb, folder) == []
    os.utime(folder / "gwas.tsv.gz")
    assert run(kb, folder) == ["load gwas"]
    assert len(kb.list_runs()) == runs
    assert run(kb, folder, STUDY.replace("= 20", "= 21")) == ["connectivity", "report"]
    kb.remove(panel="panel")
    assert run(kb, folder, STUDY.replace("= 20", "= 21")) == ["load panel"]


def test_a_bad_last_input_is_found_before_the_first_is_stored(kb, folder):
    (folder / "blocks.bed").write_text("chr1\t500\tfar\n")
    with pytest.raises(InputError, match=r"blocks\.bed"):
        run(kb, folder, f'{HEAD}blocks = "blocks.bed"\n{GWAS}')
    assert kb.list_runs().empty


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GWAS, "needs a `build` and `genes`"),
        (HEAD, "needs a trait"),
        (f'{HEAD}network = "x"\n{GWAS}', "did you mean 'networks'"),
        (f'{HEAD}gwas = "gwas.tsv.gz"', "gwas must be a table"),
        (f'{HEAD}blocks = "absent.bed"\n{GWAS}', "absent.bed does not exist"),
        (f'{HEAD}blocks = "b.bed"\npanel = "p"\n{GWAS}', "(?s)p names no panel.*b.bed does not"),
        (f'{HEAD}blocks = "C:\\data"\n{GWAS}', "single quotes"),
        (f'{HEAD}{GWAS}b = {{ path = "gwas.tsv.gz", n = "many" }}', "gwas.b.n must be a number"),
        (f"{HEAD}{GWAS}[finemap]\ncoverage = 2", "coverage must be from"),
        (f"{HEAD}{GWAS}[finemap]\niterations = 'x'", "must be a whole number"),
        (f'{HEAD}report = "genes.bed"\n{GWAS}', "must be an .html file"),
    ],
)
def test_a_mistake_in_the_file_is_named_before_any_server_starts(
    small_study, tmp_path, text, message
):
    for name in ("genes.bed", "gwas.tsv.gz"):
        shutil.copy(small_study / name, tmp_path)
    with pytest.raises(InputError, match=message):
        run(KnowledgeBase(tmp_path / "home"), tmp_path, text)
    assert not (tmp_path / "home").exists()


def test_the_manuals_study_is_valid(folder):
    (folder / "study.toml").write_text(*blocks("study.md", "toml"))
    study = read_study(folder / "study.toml")
    assert [it.name for it in study.of("gwas")] == ["gout", "ischaemic stroke"]
    assert study.settings["finemap"] == {"max_causal": 3, "seed": 1}
