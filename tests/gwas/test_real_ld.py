"""Against PascalX's and PLINK's answers, and on null studies drawn from real LD."""

import numpy as np
import pandas as pd
import pytest

from benchmarks import gwas_checks
from cisgraph import gwas


@pytest.fixture(scope="module")
def panel(real):
    return gwas.panel(real.DENSE_22, build="hg19")


@pytest.fixture(scope="module")
def fibrillation(real):
    return gwas.harmonise(real.ATRIAL_FIBRILLATION, build="hg19")


def test_the_sum_has_pascalxs_snps_and_differs_as_its_shortcuts_imply(real, fibrillation, panel):
    theirs = pd.read_table(real.PASCALX, index_col="gene")
    ours = gwas.score_genes(fibrillation, panel, real.GENES).table.set_index("gene")
    assert ours["n_snps"].to_dict() == theirs["n_snps"].to_dict()
    # Its default drops small eigenvalues. The other keeps them, but is a saddlepoint.
    default, uncut = (theirs[column] / ours["p"] - 1 for column in ("p_default", "p_saddle_all"))
    assert [round(it, 3) for it in default.quantile([0.5, 1])] == [-0.027, 0.058]
    assert (default.idxmin(), round(default.min(), 2)) == ("GGT2", -0.3)
    assert uncut.between(-0.056 - 0.008, 0.072 + 0.008).all()


def test_pruning_keeps_exactly_the_leads_of_plinks_clumping(fibrillation, panel):
    """`python -m benchmarks.gwas_checks` prints PLINK 1.9's count and digest."""
    leads = gwas.prune(gwas_checks.for_clumping(fibrillation, panel)[0], panel).column("position")
    assert (len(leads), gwas_checks.digest(leads)) == (23_685, "93569d1928081928")


def test_masked_z_are_imputed_as_well_as_the_held_out_quality_says(fibrillation, panel):
    found = gwas_checks.masked_imputation(fibrillation, panel)["r2_held_out"]
    assert found["r"].is_monotonic_increasing
    for bounds, r in found["r"].items():
        assert bounds.left - 0.03 < r**2 < bounds.right


@pytest.fixture(scope="module")
def nulls(real):
    return gwas_checks.NullStudies(gwas.panel(real.DENSE, build="hg19"), every=12)


def assert_uniform(tables):
    """Genes of one study are correlated, so the error comes from the spread among studies."""
    for level in (0.01, 0.05, 0.2, 0.5, 0.8):
        shares = np.array([(table["p"] <= level).mean() for table in tables])
        error = shares.std() / np.sqrt(len(shares))
        assert abs(shares.mean() - level) < 3 * error < 0.6 * level


def test_null_studies_give_uniform_sums_and_reject_3_to_7_percent_of_tissues(real, nulls):
    """benchmarks/gwas_checks.py runs more, on more SNPs, and with adaptive draws."""
    tables = [nulls.scores(seed).table for seed in range(80)]
    assert_uniform(tables)
    tissues = [path.name.removesuffix(".txt.gz") for path in sorted(real.NETWORKS.glob("*.txt.gz"))]
    p = gwas_checks.null_connectivity(tables, nulls.genes, tissues[::3], permutations=99)["p"]
    assert 0.03 <= (p <= 0.05).mean() <= 0.07


def test_null_studies_give_uniform_maxima(nulls):
    assert_uniform([nulls.scores(it, "max", genes=nulls.genes[::5]).table for it in range(80)])
