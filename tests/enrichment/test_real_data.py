"""Null annotations on real LD, and real traits in real annotations."""

import pytest

from benchmarks import enrichment_checks
from cisgraph import enrichment, gwas


@pytest.fixture(scope="module")
def real_ld(real):
    return enrichment_checks.RealLd(gwas.panel(real.DENSE, build="hg19"), every=6)


def test_null_annotations_in_runs_reject_3_to_7_percent_on_real_ld(real_ld):
    table = real_ld.results(range(70), enrichment_checks.ARCHITECTURES["polygenic"])
    planted = table["annotation"] == "planted"
    assert 0.03 <= (table["p"][~planted] <= 0.05).mean() <= 0.07
    assert table["z"][planted].mean() > 2


def test_null_traits_on_real_ld_have_no_enrichment(real_ld):
    results = [enrichment.enrich(*real_ld.draw(seed, 0, 1)) for seed in range(30)]
    assert sum(len(result.table) > 0 for result in results) <= 1


@pytest.fixture(scope="module")
def sources(real):
    return enrichment_checks.real_annotations()


@pytest.mark.parametrize("column", ["T1D_pval", "RA_pval"])
def test_autoimmune_diseases_point_to_immune_cells(real, sources, column):
    path = real.GWAS / "genomewide" / "t1d_ra_immunochip.tsv.gz"
    statistics = gwas.harmonise(path, columns={"p": column})
    assert len(sources["dbSUPER"]) == 102 + 3
    for annotations in sources.values():
        table = enrichment.enrich(statistics, annotations).table.query("group != 'baseline'")
        assert table["annotation"].iloc[0].startswith("CD")


def test_a_table_of_variants_places_statistics_that_have_only_rsids(real):
    statistics = gwas.harmonise(real.GWAS / "genomewide" / "polyfun_sumstats.parquet", build="hg19")
    annotations = enrichment.annotations(real.DATA / "annotations" / "polyfun", build="hg19")
    result = enrichment.enrich(statistics, annotations)
    z = result.table.set_index("annotation")["z"]
    assert result.summary["variants"].item() > 175_000
    assert z["Conserved_LindbladToh_common"] > 2 > -2 > z["Repressed_Hoffman_lowfreq"]
    assert z.isna()["base"]


def test_a_known_locus_gets_its_gene_and_block_and_real_sets_are_read(real):
    statistics = gwas.harmonise(real.GWAS / "genomewide" / "CAD_META_extract.gz", build="hg19")
    loci = enrichment.loci(statistics, real.GENES, blocks=real.LD / "ldetect" / "EUR.b37.bed").table
    best = loci.iloc[0]
    assert (best["block"], best["gene"][:5]) == ("chr9:20463534-22206559", "CDKN2")
    pli = real.DATA / "genes" / "gnomad_table.tsv.gz"
    constraint = enrichment.gene_sets(loci=loci, genes=real.GENES, constraint=pli).iloc[0]
    assert constraint["expected_territory"] > 1.2 * constraint["expected"]
    assert len(enrichment.gene_sets(loci=loci, genes=real.GENES, sets=real.REACTOME)) > 1_500
