"""The 32 real networks, JEME's links and real fine-mapped loci in one graph."""

import gzip
import subprocess
import sys

import pytest

from cisgraph import KnowledgeBase

B_CELLS = "12_lymphocytes_of_b_lineage"


@pytest.fixture(scope="module")
def kb(real, tmp_path_factory):
    """A server of its own, since emptying the shared one would take as long as the load."""
    kb = KnowledgeBase(tmp_path_factory.mktemp("real"))
    try:
        # Two commands on a new home must start one server between them.
        listing = subprocess.Popen(
            [sys.executable, "-m", "cisgraph", "--home", kb.home, "list", "traits"],
            stdout=subprocess.DEVNULL,
        )
        kb.load_genes(real.GENES, build="hg19", names=real.HGNC)
        assert listing.wait() == 0
        with pytest.MonkeyPatch.context() as patch:
            patch.delenv("JAVA_TOOL_OPTIONS")
            kb.load_network(real.NETWORKS)
        real.load_real_study(kb)
        kb.connectivity()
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
    assert len(peculiar) > 0.8 * len(regulators) > 10
    assert (
        kb.query("differences", gene="CD19", tissue=B_CELLS, other="21_heart")["difference"].min()
        > 0
    )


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
