"""The tutorial's graph of the 32 real networks, with JEME's links and real fine-mapped loci."""

import gzip
import subprocess
import sys

import pytest

import cisgraph

from ..commands.test_docs import commands_of, run_lines
from ..mirror import fill, serving

B_CELLS = "12_lymphocytes_of_b_lineage"


@pytest.fixture(scope="module")
def kb(real, tmp_path_factory):
    """A server of its own, since emptying the shared one would take as long as the load."""
    kb = cisgraph.KnowledgeBase(tmp_path_factory.mktemp("real"))
    listing = [sys.executable, "-m", "cisgraph", "list", "traits"]
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("CISGRAPH_HOME", str(kb.home))
            patch.delenv("JAVA_TOOL_OPTIONS")
            patch.chdir(tmp_path_factory.mktemp("tutorial"))
            with subprocess.Popen(listing, stdout=subprocess.DEVNULL) as other:
                started = kb.start()  # two commands on a new home must share one server
            assert (other.returncode, kb.status().pid) == (0, started.pid)
            tutorial = commands_of("tutorial.md")
            with serving(fill(tmp_path_factory.mktemp("mirror"), real)):
                run_lines(tutorial[:4])
            kb.load_scores(real.magma_file("multiple_sclerosis"), trait="sclerosis")
            run_lines(tutorial[4:])
        real.load_links_and_height(kb)
        yield kb
    finally:
        kb.stop()


def test_autoimmune_diseases_rank_an_immune_tissue_first_among_the_32(kb):
    assert "IMPORT DONE" in (kb.home / "server/logs/admin.log").read_text()
    assert kb.list_tissues()["edges"].tolist() == [250_000] * 32 + [0]
    best = kb.list_results().groupby("trait").head(1)
    assert [10 <= int(tissue[:2]) <= 15 for tissue in best["tissue"]] == [True, True]
    assert (best["q"] < 0.05).all()


def test_known_immune_genes_drive_arthritis_and_are_shared_with_sclerosis(kb):
    drivers = kb.query("drivers", trait="arthritis", tissue="10_lymphocytes")
    assert {"IL2RA", "CTLA4", "CCR6"} <= {*drivers["gene"][:10]}
    assert not drivers.query("role == 'candidate'")["significant"].any()
    assert {"IL2RA", "CD40"} <= {*kb.query("shared", trait="arthritis", other="sclerosis")["name"]}
    assert "IKZF1" in {*kb.query("tfs", trait="arthritis", tissue="10_lymphocytes", limit=5)["tf"]}


def test_a_b_cell_genes_edges_are_peculiar_to_b_cells(kb):
    regulators = kb.query("regulators", gene="ENSG00000177455", tissue=B_CELLS)  # CD19
    peculiar = kb.query("specific", gene="cd19", tissue=B_CELLS)
    assert len(regulators) == 10  # as in the file
    assert len(peculiar) > 0.8 * len(regulators)
    assert (
        kb.query("differences", gene="CD19", tissue=B_CELLS, other="21_heart")["difference"].min()
        > 0
    )


def test_jemes_links_are_stored_whole(kb, real):
    (report,) = kb.load_links(
        next(real.JEME.glob("liver*")), tissue="liver", build="hg19"
    ).itertuples()
    stored = kb.cypher("MATCH (e)-[:ENHANCES_IN_LIVER]->(g) RETURN count(DISTINCT [e, g])")
    assert (report.outcome, stored.iloc[0, 0]) == ("unchanged", report.links)
    assert report.links > 500


def test_real_variants_reach_genes_through_links_that_have_no_motifs(kb, real):
    rows = kb.query("variants", trait="height", tissue=B_CELLS).dropna(subset="tf")
    assert {*rows["evidence"]} == {"regulates the gene"}
    first = rows.iloc[0]
    line = f"{first['element']},"
    with gzip.open(next(real.JEME.glob("gm12878.*")), "rt") as links:
        assert any(it.startswith(line) and f"${first['gene']}$" in it for it in links)
    assert first["tf"] == kb.query("regulators", gene=first["gene"], tissue=B_CELLS)["tf"][0]
    assert first["gene"] in {*kb.query("elements", variant=first["variant"])["gene"]}
    genes = kb.query("genes", trait="height", locus=first["locus"]).set_index("gene")
    assert genes["pip"][first["gene"]] >= first["pip"]


def test_a_real_study_of_two_chromosomes_says_what_they_cannot_support(kb, real, write):
    study = write(
        "study.toml",
        f"""
        build = "hg19"
        genes = {{ path = '{real.GENES}', names = '{real.HGNC}' }}
        panel = '{real.DENSE}'
        networks = '{real.network_file("21_heart")}'
        annotations = '{real.DATA / "annotations/baseline"}'
        report = {{ loci = 1 }}
        finemap = {{ iterations = 100 }}
        gwas = {{ fibrillation = '{real.ATRIAL_FIBRILLATION}' }}
        """,
    )
    outcomes = dict(cisgraph.run(study, kb)[["step", "outcome"]].to_numpy())
    assert "2 chromosome(s) are scored" in outcomes.pop("connectivity")
    assert [it[:4] for it in outcomes.values()] == ["done"] * 10
    assert "TUBA8" in {*kb.query("genes", trait="fibrillation")["nearest"]}
    report = study.with_suffix(".html").read_text()
    assert all(
        it in report for it in ("2 chromosome(s) are scored", "Credible sets", "<svg viewBox")
    )
