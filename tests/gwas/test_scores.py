"""Gene and pathway scores on simulated cohorts."""

import numpy as np
import pytest
from pandas.testing import assert_frame_equal
from scipy import stats

from cisgraph import InputError, gwas

from . import cohorts, literal

STARTS = 20_000_000 + 90_000 * np.arange(13)


@pytest.fixture(scope="module")
def cohort():
    return cohorts.simulate()


def scored(cohort, folder, table=None, starts=STARTS, **settings):
    statistics = cohorts.read(cohort.variants if table is None else table, folder)
    genes = cohorts.write_genes(folder, starts)
    return gwas.score_genes(statistics, cohort.panel(folder), genes, **settings)


def snps_of(cohort, starts, window=50_000):
    position = cohort.variants["pos"].to_numpy()[:, None]
    inside = (position > np.array(starts) - window) & (
        position <= np.array(starts) + 20_000 + window
    )
    return inside.any(axis=1) & (literal.minor_frequencies(cohort.dosages) > 0.05)


@pytest.mark.parametrize("window", [50_000, 500_000])
def test_the_sum_is_its_literal_twin_also_with_more_snps_than_samples(cohort, tmp_path, window):
    table = scored(cohort, tmp_path, window=window).table
    assert len(table) == len(STARTS)
    for gene in table.itertuples():
        own = cohort[snps_of(cohort, [gene.start], window)]
        assert gene.n_snps == len(own.dosages)
        assert gene.p == pytest.approx(literal.sum_p(own.dosages, own.variants["p"]), rel=1e-4)


def test_the_max_is_its_literal_twin(cohort, tmp_path):
    for gene in scored(cohort, tmp_path, statistic="max").table.itertuples():
        own = cohort[snps_of(cohort, [gene.start])]
        exact = literal.max_p(own.dosages, own.variants["p"], 50_000)
        error = np.hypot(gene.relative_se, np.sqrt((1 - exact) / exact / 50_000))
        assert gene.p == pytest.approx(exact, rel=3.5 * error)


def test_a_window_includes_both_its_ends(tmp_path):
    cohort = cohorts.simulate(variants=4)
    cohort.variants["pos"] = [950_000, 950_001, 1_070_000, 1_070_001]
    table = scored(cohort, tmp_path, starts=[1_000_000], maf=0).table
    assert table["n_snps"].tolist() == [2]


@pytest.mark.parametrize("statistic", ["sum", "max"])
def test_a_planted_gene_leads_and_p_has_no_floor(cohort, tmp_path, statistic):
    table = cohort.variants.drop(columns=["beta", "se"]).astype({"p": str})
    lead = np.flatnonzero(snps_of(cohort, [STARTS[5]], 0))[0]
    strengths = []
    for text in ("1e-400", "1e-4000"):
        table.loc[lead, "p"] = text
        best = scored(cohort, tmp_path, table, statistic=statistic).table.iloc[0]
        assert (best["gene"], best["p"] < 1e-40) == ("G5", True)
        strengths.append(best["neg_log10_p"])
    assert 9 < strengths[1] / strengths[0] < 11


@pytest.mark.parametrize("statistic", ["sum", "max"])
def test_a_gene_of_one_snp_has_that_snps_p(cohort, tmp_path, statistic):
    row = cohort.variants[literal.minor_frequencies(cohort.dosages) > 0.1].iloc[[3]]
    table = scored(cohort, tmp_path, row, statistic=statistic).table
    assert table["p"].tolist() == pytest.approx([row["p"].item()] * len(table))


def test_a_gene_depends_on_neither_threads_nor_other_genes(cohort, tmp_path):
    every = scored(cohort, tmp_path, statistic="max", threads=2).table.set_index("start")
    one = scored(cohort, tmp_path, starts=STARTS[[7]], statistic="max", threads=1).table
    assert one["p"].item() == every["p"][STARTS[7]]
    other_seed = scored(cohort, tmp_path, statistic="max", seed=1).table.set_index("start")
    assert (other_seed["p"].sort_index() != every["p"].sort_index()).any()


@pytest.mark.parametrize("seed", range(3))
def test_recoding_alleles_and_shuffling_rows_changes_no_result(cohort, tmp_path, seed):
    panel, genes = cohort.panel(tmp_path), cohorts.write_genes(tmp_path, STARTS)
    typed = cohort.variants[np.arange(len(cohort.variants)) % 5 > 0]

    def results(table):
        statistics = cohorts.read(table, tmp_path)
        yield gwas.score_genes(statistics, panel, genes).table
        yield gwas.score_genes(statistics, panel, genes, statistic="max").table
        for prepared in (statistics, gwas.impute(statistics, panel), gwas.prune(statistics, panel)):
            yield gwas.qc(prepared, panel, min_n=0).variants

    for found, expected in zip(results(cohorts.recoded(typed, seed)), results(typed), strict=True):
        assert_frame_equal(found, expected, rtol=1e-6, atol=1e-7)


def test_pathways_are_their_literal_twin(cohort, tmp_path, write):
    sets = {"chain": [0, 1, 2, 9], "apart": [3, 7, 11], "one": [4]}
    lines = [f"{name}\tx\t" + "\t".join(f"G{n}" for n in own) + "\n" for name, own in sets.items()]
    result = scored(
        cohort, tmp_path, pathways=write("a.gmt", "".join(lines)), fusion_distance=70_000
    )
    p = result.table.set_index("gene")["p"]
    fused = cohort[snps_of(cohort, STARTS[:3])]
    units = {
        "chain": [literal.sum_p(fused.dosages, fused.variants["p"]), p["G9"]],
        "apart": [p["G3"], p["G7"], p["G11"]],
    }
    assert {*result.pathways["pathway"]} == {*units}
    for row in result.pathways.itertuples():
        ranks = [(p < it).sum() + ((p == it).sum() + 1) / 2 for it in units[row.pathway]]
        total = stats.chi2.isf(np.array(ranks) / (len(p) + 1), 1).sum()
        assert (row.genes, row.units) == (len(sets[row.pathway]), len(ranks))
        assert row.p == pytest.approx(stats.chi2.sf(total, len(ranks)))


def test_the_planted_pathway_alone_is_significant(study):
    statistics = gwas.harmonise(study / "gwas.tsv.gz", build="hg19")
    panel = gwas.panel(study / "panel", build="hg19")
    result = gwas.score_genes(
        statistics, panel, study / "genes.bed", pathways=study / "pathways.gmt"
    )
    assert result.pathways.query("q < 0.05")["pathway"].tolist() == ["liver module"]


def test_imputed_rows_add_nothing_to_gene_scores(cohort, tmp_path):
    panel, genes = cohort.panel(tmp_path), cohorts.write_genes(tmp_path, STARTS)
    typed = cohorts.read(cohort.variants[::2], tmp_path)
    assert_frame_equal(
        *(gwas.score_genes(it, panel, genes).table for it in (typed, gwas.impute(typed, panel)))
    )


def test_variants_chosen_by_their_p_are_refused(cohort, tmp_path):
    with pytest.raises(InputError, match=r"filtered to about p < 0\.[01]"):
        scored(cohort, tmp_path, cohort.variants.assign(p=cohort.variants["p"] / 10))
    panel = cohort.panel(tmp_path)
    gwas.write(gwas.prune(cohorts.read(cohort.variants, tmp_path), panel), tmp_path / "pruned.tsv")
    with pytest.raises(InputError, match="pruned"):
        gwas.score_genes(gwas.harmonise(tmp_path / "pruned.tsv"), panel, tmp_path / "genes.bed")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"starts": [1_000]}, "no gene has a matched variant"),
        ({"starts": [50_000_000, 50_900_000, 51_000_000, 51_100_000]}, "no gene has"),
        ({"statistic": "mean"}, "one of sum, max"),
        ({"window": -1}, "window must be from 0"),
        ({"maf": float("nan")}, "frequency must be from 0"),
    ],
)
def test_nothing_scored_is_an_error(cohort, tmp_path, settings, cause):
    with pytest.raises(InputError, match=cause):
        scored(cohort, tmp_path, **settings)
