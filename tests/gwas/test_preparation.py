"""Quality control, imputation, the MHC and pruning, on simulated cohorts."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from cisgraph import InputError, gwas
from cisgraph.analysis.gwas.quality import inflation, selection

from . import cohorts, literal


@pytest.mark.parametrize("spacing", [4_000, 30_000])  # more typed SNPs than samples, and fewer
def test_imputation_is_its_literal_twin(tmp_path, spacing):
    cohort = cohorts.simulate(1, 400, 61, spacing)
    is_typed = np.arange(400) % 4 > 0
    typed = cohorts.read(cohort.variants[is_typed], tmp_path)
    result = gwas.impute(typed, cohort.panel(tmp_path), min_r2=0)
    found = result.variants.assign(z=result.z()).set_index("position")
    position, usable = cohort.variants["pos"], literal.minor_frequencies(cohort.dosages) >= 0.01
    assert found.index.tolist() == position[is_typed | usable].tolist()
    assert found.query("r2pred == 1")["z"].tolist() == typed.z().tolist()
    for start in (position - 1).floordiv(10**6).unique() * 10**6:
        near = is_typed & usable & position.between(start - 249_999, start + 1_250_000)
        core = ~is_typed & usable & position.between(start + 1, start + 10**6)
        z, r2pred = literal.impg(
            cohort.dosages[near], found["z"][position[near]].to_numpy(), cohort.dosages[core]
        )
        assert found["z"][position[core]].tolist() == pytest.approx(z, abs=1e-3)
        assert found["r2pred"][position[core]].tolist() == pytest.approx(r2pred, abs=1e-3)
        held_out = literal.held_out_r2(cohort.dosages[near], cohort.dosages[core])
        assert found["r2_held_out"][position[core]].tolist() == pytest.approx(held_out, abs=2e-3)
    kept = gwas.impute(typed, cohort.panel(tmp_path)).variants["position"]
    assert kept.tolist() == found.query("r2pred > 0.6 and r2_held_out > 0.6").index.tolist()


@pytest.mark.parametrize(("seed", "r2", "samples"), [(0, 0.61, 64), (1, 0.21, 23), (2, 0.81, 101)])
def test_pruning_is_its_literal_twin(tmp_path, seed, r2, samples):
    cohort = cohorts.simulate(seed, 100, samples)
    table, statistics = cohort.variants, cohorts.read(cohort.variants, tmp_path)
    for panel, dosages in [(cohort.panel(tmp_path), cohort.dosages), (None, None)]:
        leads = literal.clump_leads(table["pos"].to_numpy(), table["p"], dosages, r2, 16_000)
        pruned = gwas.prune(statistics, panel, r2=r2, distance=16_000).variants
        assert pruned["position"].tolist() == table["pos"][leads].tolist()
        assert pruned["clump_size"].sum() == len(table)


def test_qc_drops_palindromes_and_small_samples(tmp_path):
    table = pd.DataFrame({"chr": 1, "pos": range(1, 6), "ea": [*"AACAA"], "nea": [*"GTGGG"]})
    table = table.assign(p=0.5, n=[10_000, 10_000, 10_000, 9_999, None])
    statistics = cohorts.read(table, tmp_path)
    assert gwas.qc(statistics).variants["position"].tolist() == [1]
    assert len(gwas.qc(statistics, keep_palindromic=True, min_n=0)) == 5
    with pytest.raises(InputError, match="no sample size; give it with --n"):
        gwas.qc(cohorts.read(table.drop(columns="n"), tmp_path))
    assert len(gwas.qc(cohorts.read(table.drop(columns="n"), tmp_path, n=20_000))) == 3
    with pytest.raises(InputError, match="no variant is left after quality control"):
        gwas.qc(statistics, min_n=10**6)


@pytest.mark.parametrize(
    ("build", "first", "last"), [("hg19", 28_477_797, 33_448_354), ("hg38", 28_510_120, 33_480_577)]
)
def test_the_mhc_goes_by_its_bounds_in_the_build(tmp_path, build, first, last):
    places = [first - 1, first, last, last + 1, first]
    table = pd.DataFrame({"chr": [6, 6, 6, 6, 7], "pos": places, "p": 0.5})
    kept = gwas.drop_mhc(cohorts.read(table, tmp_path, build))
    assert kept.variants["position"].tolist() == [first - 1, last + 1, first]


def test_inflation_is_recovered_and_only_a_choice_by_p_is_noticed(tmp_path):
    rng = np.random.default_rng(0)
    p = stats.chi2.sf(1.3 * rng.chisquare(1, 100_000), 1)
    table = pd.DataFrame({"chr": 1, "pos": np.arange(len(p)) + 1, "p": p})
    whole = cohorts.read(table, tmp_path)
    assert inflation(whole) == pytest.approx(1.3, rel=0.02)
    chance = rng.random(len(p)) < 0.1
    assert selection(whole) == selection(whole.keep(chance, "")) == ""
    assert selection(cohorts.read(table.round(2), tmp_path)) == ""
    assert selection(whole.keep(p < 0.05, "")) == "filtered to about p < 0.05"
    assert selection(whole.keep(chance | (p < 0.05), "")) == "thinned above p = 0.05"
