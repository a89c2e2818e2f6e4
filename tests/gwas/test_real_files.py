"""Every published file of statistics and genotypes that the tests have."""

import numpy as np
import pytest
from liftover import ChainFile

from cisgraph import InputError, gwas
from cisgraph.analysis import mhc
from cisgraph.analysis.intervals import CHROMOSOME_SPACING, CHROMOSOMES
from cisgraph.loader.files.builds import LENGTHS
from cisgraph.loader.files.chains import read_chain

HG18, HG19, HG38 = ({"build": build} for build in ("hg18", "hg19", "hg38"))
LIPIDS = {"z": "ldl.Zscore", "effect_allele": "hdl.A1", "other_allele": "hdl.A0"}
# The options, the variants, and what the file's first row says: its place or rsID, its effect
# allele, its other allele, its direction and its p.
FILES = {
    "formats/ALSvcf.vcf": ({}, 99, 10583, "A", "G", 1, 10**-0.369267),
    "formats/DGI_three_regions.txt": (HG18, 2369, "rs2954939", "C", "T", 1, 0.2865),
    "formats/METAANALYSIS1.TBL": ({}, 2495, "rs217377", "T", "C", 1, 0.2625),
    "formats/bolt_example.stats.gz": (HG19, 5475, 2748, "T", "A", 1, 0.23),
    "formats/chic_iq.sumstat_1_raw.gz": (HG18, 2337, 141663261, "T", "C", -1, 0.2648),
    "formats/eduAttainOkbay.txt": (HG19, 93, 100821548, "A", "C", 1, 2.693e-24),
    "formats/example_binary.SAIGE.*": (HG19 | {"p_scale": "ln"}, 10, 4, "C", "A", -1, 0.961111),
    "formats/finngen_*": ({}, 10, 13668, "A", "G", -1, 0.831495),
    "formats/gwas_ssf_0000123.tsv": ({}, 5, 869388, "A", "G", -1, 0.1),
    "formats/gwasvcf_data.vcf.gz": ({}, 92, 721290, "C", "G", -1, 10**-0.193006),
    "formats/ldsc_correct.sumstats": ({}, 4, "rs11250701", "A", "G", 1, 0.48158),
    "formats/metal_case03.txt.gz": (HG19, 3446, 71002191, "A", "G", 1, 0.6119),
    "formats/new_format_*": ({}, 999, 1026830, "G", "A", 1, 0.000646772),
    "formats/old_format_*": ({}, 998, 49413, "A", "G", -1, 0.1814),
    "formats/pgc_daner_case04.txt.gz": (HG19, 3571, 48622864, "A", "G", -1, 0.9353),
    "formats/pgc_mdd_hg18.*": ({}, 2337, 24153516, "T", "G", 1, 0.08207),
    "formats/pgc_scz2.*": ({}, 2337, 85674576, "A", "C", -1, 0.2696),
    "formats/plink1_*": (HG18, 2586, 78730865, "T", "", 1, 0.6118),
    "formats/plink2_*.logistic": (HG19, 400, 51, "D", "d", 1, 0.15216),
    "formats/plink2_*.linear": (HG19, 400, 51, "D", "d", 1, 0.973514),
    "formats/*.regenie": (HG19, 1000, 1, "1", "2", 1, 10**-0.133163),
    "gwas/*/t1d_cooper*": (HG19, 68276, 16849941, "", "", None, 0.798),
    "gwas/*/noEAF*": (HG19, 329704, 9694537, "T", "C", -1, 0.1288),
    "gwas/*/PH251*": (HG19, 63147, 14595264, "A", "T", 1, 0.664),
    "gwas/*/ukb_height*": (HG19, 15935, 16871137, "A", "G", -1, 0.420036),
    "gwas/*/OKADA*": (HG19, 107436, 16936262, "", "", None, 0.832),
    "gwas/*/apoe*": (HG19, 2597, 44912202, "C", "T", 1, 10**-1.368),
    "gwas/*/fto*": (HG19, 19050, 53532568, "A", "C", -1, 0.1559),
    "gwas/*/ctla4*": (
        HG38 | {"columns": {"chromosome": "none"}},
        29166,
        202868829,
        "T",
        "G",
        None,
        0.102,
    ),
    "gwas/*/ldl*": ({}, 2183, "rs9936840", "A", "G", -1, 0.420918),
    "gwas/*/phactr1*": ({}, 6346, "rs13211945", "", "", None, 0.3359306),
    "gwas/*/tcf7l2*": (HG19, 334, 114552267, "G", "A", None, 0.86),
    "gwas/*/bodyfat*": (HG18, 159310, 1120590, "", "", None, 0.04328),
    "gwas/*/CAD_META*": (HG19, 50000, 120148567, "A", "T", 1, 0.1267),
    "gwas/*/crohns*": (HG38, 21714, 1006415, "T", "TGGCAGCTC", -1, 0.000468758),
    "gwas/*/T2D*": (HG19, 70000, 171965315, "A", "G", 1, 0.99),
    "gwas/*/scz*": (HG19, 100000, 31819813, "C", "G", -1, 0.8444),
    "gwas/*/bmi*": ({}, 50000, "rs10510371", "T", "C", 1, 0.3335),
    "gwas/*/polyfun*": (HG19, 182297, "rs151055642", "T", "A", 1, 0.64606),
    "gwas/*/t1d_ra*": ({"columns": {"p": "RA_pval"}}, 113442, 1118275, "T", "C", None, 0.3552),
    "gwas/*/CHR01locus1": (HG19, 123, 109291137, "T", "C", -1, 0.004651),
    "gwas/*/*.post.filt.300": (HG19 | {"columns": LIPIDS}, 300, 3351705, "C", "T", 1, 0.000182391),
}


@pytest.mark.parametrize("pattern", FILES)
def test_every_format_gives_what_its_first_row_says(real, pattern):
    reading, count, name, effect, other, direction, p = FILES[pattern]
    (path,) = real.DATA.glob(pattern)
    variants = gwas.harmonise(path, **reading).variants
    named = f"position == {name}" if isinstance(name, int) else f"rs == {name[2:]}"
    (row,) = variants.query(named).to_dict("records")
    assert (row["effect_allele"], row["other_allele"]) == (effect, other)
    assert (len(variants), row.get("direction")) == (count, direction)
    assert 10 ** -row["neg_log10_p"] == pytest.approx(p, rel=1e-4)


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("formats/example_binary.SAIGE.*", "--p-scale"),
        ("formats/pgc_mdd_hg18.*", "on hg18 by its own account"),
        ("formats/plink1_*", "seems to be on hg18"),
        ("gwas/*/crohns*", "seems to be on hg38"),
        ("gwas/*/ctla4*", "holds '#CHR', no chromosome"),
        ("gwas/*/t1d_ra*", "T1D_pval.*RA_pval.*--column p="),
    ],
)
def test_published_files_that_would_be_misread_on_hg19_are_refused(real, pattern, cause):
    with pytest.raises(InputError, match=cause):
        gwas.harmonise(next(real.DATA.glob(pattern)), build="hg19")


@pytest.mark.parametrize("name", ["hg18ToHg19", "hg19ToHg38", "hg38ToHg19"])
def test_chains_lift_as_another_implementation_does(real, name):
    path = real.CHAINS / f"{name}.over.chain.gz"
    ours, theirs, rng = read_chain(path), ChainFile(str(path)), np.random.default_rng(0)
    chromosomes = rng.integers(0, 24, 20_000)
    starts = rng.integers(0, np.array(LENGTHS[ours.source])[chromosomes])
    expected = {}
    for row, (chromosome, start) in enumerate(zip(CHROMOSOMES[chromosomes], starts, strict=True)):
        found = theirs.query(f"chr{chromosome}", int(start))
        if len(found) == 1 and found[0][0][3:] in CHROMOSOMES:
            place = CHROMOSOMES.get_loc(found[0][0][3:]) * CHROMOSOME_SPACING + found[0][1]
            expected[row] = place, found[0][2] == "-"
    rows, places, backwards = ours.moved(chromosomes * CHROMOSOME_SPACING + starts)
    assert dict(zip(rows, zip(places, backwards, strict=True), strict=True)) == expected
    assert backwards.any()
    ends = ours.moved(5 * CHROMOSOME_SPACING + np.array(mhc.BOUNDS[ours.source]) - 1)[1]
    assert ends % CHROMOSOME_SPACING + 1 == pytest.approx(mhc.BOUNDS[ours.target], abs=100)


def test_a_locus_meets_its_panel_once_it_is_lifted(real):
    folder, path = real.LD / "1000g_vcf", real.GWAS / "loci" / "ctla4_ra_hg38.tsv.gz"
    vcf, table = folder / "1KGP_hg19_CTLA4_1MB.vcf.gz", next(folder.glob("*.panel"))
    panel = gwas.panel(vcf, samples=table, population="EUR")
    reading = {"build": "hg38", "columns": {"chromosome": "none", "effect_allele": "ALT"}}
    with pytest.raises(InputError, match=r"on hg38, but the panel is on hg19.*--chain"):
        gwas.qc(gwas.harmonise(path, **reading), panel, min_n=0)
    lifted = gwas.harmonise(path, chain=real.HG38_TO_HG19, forward_strand=True, **reading)
    assert panel.samples == 503
    assert len(gwas.qc(lifted, panel, min_n=0, keep_palindromic=True)) > 1800


@pytest.mark.parametrize(
    ("path", "build", "cause"),
    [
        ("genomewide/crohns_ukbb_hg38.tsv.gz", "hg38", "filtered to about p < 0.001"),
        ("genomewide/bodyfat_hg18.tsv.gz", "hg18", "filtered to about p < 0.05"),
        ("genomewide/bmi_giant_sample.tsv.gz", None, "the panel has no rsIDs"),
        ("loci/fto_locus.tsv.gz", "hg19", "covers chromosome 22; the statistics cover 16"),
    ],
)
def test_published_files_that_can_give_no_gene_scores(real, path, build, cause):
    statistics = gwas.harmonise(real.GWAS / path, build=build)
    with pytest.raises(InputError, match=cause):
        gwas.score_genes(statistics, gwas.panel(real.DENSE_22, build="hg19"), real.GENES)


def test_genes_on_another_build_are_noticed(real):
    panel = gwas.panel(real.DENSE_22, build="hg19", chain=real.CHAINS / "hg19ToHg38.over.chain.gz")
    statistics = gwas.harmonise(real.FORMATS / "finngen_R9_AB1_ACTINOMYCOSIS.gz")
    with pytest.raises(InputError, match="seems to be on hg19, not on hg38"):
        gwas.score_genes(statistics, panel, real.GENES)
