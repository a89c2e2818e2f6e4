"""Summary statistics, panels and gene scores in the graph."""

import shutil

import pytest
from pandas.testing import assert_frame_equal

from cisgraph import InputError, gwas

from ..gwas import cohorts
from .census import census

TRAIT = 'Crohn\'s <b>"x"</b>'


@pytest.fixture
def cohort():
    return cohorts.simulate()


@pytest.fixture
def ready(kb, cohort, tmp_path):
    cohorts.read(cohort.variants, tmp_path)
    kb.load_genes(
        cohorts.write_genes(tmp_path, range(20_000_000, 21_000_000, 90_000)), build="hg19"
    )
    kb.load_gwas(tmp_path / "gwas.tsv", trait=TRAIT, build="hg19")
    kb.load_panel(cohort.write_bed(tmp_path / "ref"), build="hg19")
    return kb


def shelved(kb):
    identity = kb.cypher("MATCH (m:Cisgraph) RETURN m.id").iloc[0, 0]
    return sorted(path.name for path in (kb.home / "shelf" / identity).glob("*/*"))


def test_stored_scores_are_those_of_the_files(ready, tmp_path, write):
    statistics = gwas.harmonise(tmp_path / "gwas.tsv", build="hg19")
    assert_frame_equal(ready.gwas(TRAIT).variants, statistics.variants, check_exact=True)
    settings = {"statistic": "max", "pathways": write("a.gmt", "it's\t\tG1\tg5\n"), "seed": 3}
    panel = gwas.panel(tmp_path / "ref", build="hg19")
    expected = gwas.score_genes(statistics, panel, tmp_path / "genes.bed", **settings)
    result = ready.score_genes(**settings)
    for table in (result.table, ready.list_scores()):
        assert_frame_equal(table.drop(columns="trait"), expected.table, check_dtype=False)
    assert_frame_equal(ready.list_pathways().drop(columns="trait"), expected.pathways)
    run = ready.list_runs().set_index("run").loc[result.run]
    assert (run["command"], run["seed"], "gwas:Crohn" in run["inputs"]) == ("score-genes", 3, True)

    ready.score_genes()
    assert "GeneSet" not in census(ready)
    ready.remove(trait=TRAIT, panel="ref")
    assert (census(ready).keys(), shelved(ready)) == ({"Gene", "GeneTable", "Cisgraph"}, [])
    assert (tmp_path / "ref.bed").exists()


def test_scores_go_stale_with_their_inputs_and_are_then_not_used(ready, cohort, tmp_path, write):
    def after(change):
        ready.score_genes()
        return change()["outcome"].item(), ready.list_traits()["stale"].item()

    def load(table):
        return ready.load_gwas(cohorts.read(table, tmp_path), trait=TRAIT)

    genes, renamed = tmp_path / "genes.bed", write("names.tsv", "symbol\tentrez_id\nG1\t7\n")
    copy, half = cohort.write_bed(tmp_path / "copy"), write("half.txt", "\n".join(cohort.ids[:50]))
    for change, expected in [
        (lambda: load(cohort.variants[::-1]), ("unchanged", False)),
        (lambda: ready.load_panel(copy, name="ref", build="hg19"), ("unchanged", False)),
        (lambda: ready.load_genes(genes, build="hg19", names=renamed), ("replaced", False)),
        (
            lambda: ready.load_panel(copy, name="ref", build="hg19", samples=half),
            ("replaced", True),
        ),
        (lambda: load(cohort.variants[1:]), ("replaced", True)),
        (
            lambda: ready.load_genes(cohorts.write_genes(tmp_path, [1]), build="hg19"),
            ("replaced", True),
        ),
    ]:
        assert after(change) == expected
    assert shelved(ready) == ["panel.json", "statistics.parquet"]
    with pytest.raises(InputError, match="are stale; run `cisgraph score-genes`"):
        ready.connectivity(TRAIT)


def test_scores_from_a_file_are_replaced_only_by_name(ready, write):
    with pytest.raises(InputError, match="have not been computed"):
        ready.connectivity(TRAIT)
    assert ready.load_scores(write("s.txt", "G1\t0.5\n"), trait=TRAIT)["outcome"][0] == "loaded"
    with pytest.raises(InputError, match="no GWAS waits"):
        ready.score_genes()
    assert len(ready.score_genes(TRAIT).table) == len(ready.list_scores()) == 12


def test_new_gene_names_keep_the_snp_counts(ready, tmp_path, write):
    before = ready.score_genes().table.set_index("gene")["n_snps"]
    genes = write("new.bed", (tmp_path / "genes.bed").read_text().replace("G3\n", "NEW\n"))
    ready.load_genes(genes, build="hg19", names=write("n.tsv", "symbol\tprev_symbol\nNEW\tG3\n"))
    found = ready.list_scores().set_index("gene")["n_snps"]
    assert found.to_dict() == before.rename({"G3": "NEW"}).to_dict()


def test_a_vcf_is_kept_in_the_home_and_changed_plink_files_are_noticed(ready, cohort, tmp_path):
    expected = ready.score_genes().table
    ready.load_panel(cohort.write_vcf(tmp_path / "other.vcf"))
    (tmp_path / "other.vcf").unlink()
    with pytest.raises(InputError, match="one of the panels other, ref"):
        ready.score_genes()
    assert_frame_equal(ready.score_genes(panel="other").table, expected)
    (tmp_path / "ref.bed").touch()
    assert len(ready.panel("ref")) == 300
    shutil.copy(
        cohorts.simulate(1).write_bed(tmp_path / "new").with_suffix(".bed"), tmp_path / "ref.bed"
    )
    with pytest.raises(InputError, match=r"ref\.bed has moved or changed"):
        ready.score_genes(panel="ref")


def test_a_refused_load_changes_nothing(ready, cohort, tmp_path, write):
    before = census(ready), shelved(ready), len(ready.list_runs())
    broken = write("cut.vcf", cohort.write_vcf(tmp_path / "whole.vcf").read_text()[:-50])
    for load, cause in [
        (lambda: ready.load_gwas(tmp_path / "gwas.tsv", build="hg38"), "on hg38, but .* hg19"),
        (lambda: ready.load_panel(tmp_path / "ref", build="hg38"), "on hg38, but .* hg19"),
        (lambda: ready.load_genes(tmp_path / "genes.bed", build="hg38"), "on hg38, but .* hg19"),
        (lambda: ready.load_gwas(write("b.txt", "rsid p\nrs1 2\n"), trait=TRAIT), "not a p-value"),
        (lambda: ready.load_panel(broken, name="ref"), "cut short"),
    ]:
        with pytest.raises(InputError, match=cause):
            load()
    assert (census(ready), shelved(ready), len(ready.list_runs())) == before


def test_lost_statistics_can_be_loaded_again(ready, tmp_path):
    for path in (ready.home / "shelf").glob("*/*/statistics.parquet"):
        path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(InputError, match="damaged; load them again"):
        ready.gwas(TRAIT)
    ready.load_gwas(tmp_path / "gwas.tsv", trait=TRAIT, build="hg19")
    assert len(ready.gwas(TRAIT)) == 300
