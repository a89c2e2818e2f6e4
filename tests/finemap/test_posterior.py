"""PIPs and credible sets against full enumeration, and in cases with known answers."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import logsumexp

from cisgraph import InputError, finemap
from cisgraph.analysis.finemap.hmc import summarise
from cisgraph.analysis.finemap.locus import CAUTIOUS_VARIANCE

from . import literal

METHODS = ["enumerate", "shotgun", "importance"]


def pips(*arguments, **options):
    return finemap.from_arrays(*arguments, **options).table["pip"].to_numpy()


@pytest.mark.parametrize(
    ("seed", "effects", "variance"), [(0, (6, -5), None), (1, (4,), 25), (2, (5, 5, 7), None)]
)
def test_every_method_gives_the_pips_of_the_papers_formula(seed, effects, variance):
    z, ld = literal.locus(seed, 10, effects)
    expected = literal.pips(z, ld, 3, variance)
    for method, tolerance in zip(METHODS, (1e-4, 0.01, 0.01), strict=True):
        found = pips(z, ld, method=method, max_causal=3, variance=variance)
        assert found == pytest.approx(expected, abs=tolerance)


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.integers(0, 3))
def test_the_search_agrees_with_enumeration(seed, signals):
    z, ld = literal.locus(seed, 30, (5, -6, 5)[:signals])
    assert pips(z, ld, method="shotgun") == pytest.approx(pips(z, ld, method="enumerate"), abs=0.01)


@pytest.mark.parametrize("method", METHODS)
def test_independent_signals_perfect_proxies_and_huge_z(method):
    ld = np.eye(6)
    ld[2, 3] = ld[3, 2] = -1
    for z, expected, sets in [
        ([8, 6, 0, 0, 0, 0], [1, 1, 0, 0, 0, 0], [1, 2, 0, 0, 0, 0]),
        ([0, 0, 7, -7, 0, 0], [0, 0, 0.5, 0.5, 0, 0], [0, 0, 1, 1, 0, 0]),
        ([0, -7, 100, -100, 0, 0], [0, 1, 0.5, 0.5, 0, 0], [0, 2, 1, 1, 0, 0]),
    ]:
        table = finemap.from_arrays(z, ld, method=method).table
        assert table["pip"].tolist() == pytest.approx(expected, abs=0.015)
        assert table["credible_set"].tolist() == sets


@pytest.mark.parametrize("seed", range(3))
def test_recoding_alleles_and_reordering_change_nothing(seed):
    z, ld = literal.locus(seed, 200)
    rng = np.random.default_rng(seed)
    order, signs = rng.permutation(200), rng.choice([-1, 1], 200)
    first = finemap.from_arrays(pd.Series(z), ld).table
    other = finemap.from_arrays(
        pd.Series(z * signs)[order], (ld * np.outer(signs, signs))[np.ix_(order, order)]
    ).table
    assert other["pip"].to_numpy() == pytest.approx(first["pip"].to_numpy()[order], abs=1e-6)
    assert other["credible_set"].tolist() == first["credible_set"][order].tolist()


def test_ld_in_doubt_gives_the_posterior_of_the_discounted_z():
    z, ld = literal.locus(0, 60)
    z += np.random.default_rng(0).normal(0, 0.25, 60)
    result = finemap.from_arrays(z, ld, max_causal=1)
    noise, inflation = result.loci[["noise", "inflation"]].iloc[0]
    assert noise == pytest.approx(0.25**2, rel=0.7)
    expected = literal.pips(z / np.sqrt(inflation), ld, 1, CAUTIOUS_VARIANCE)
    assert result.table["pip"].tolist() == pytest.approx(expected, abs=1e-5)


def test_noise_gets_no_credible_set():
    results = [finemap.from_arrays(*literal.locus(seed, 150, ())) for seed in range(60)]
    assert sum(len(result.sets) for result in results) <= 1
    assert np.median([result.loci["causal"].item() for result in results]) < 0.6


def test_a_set_is_the_fewest_variants_that_reach_the_coverage():
    z, ld = literal.locus(3, 40, (8,))
    result = finemap.from_arrays(z, ld, max_causal=1, min_purity=0)
    ranked = result.table.sort_values("pip", ascending=False)
    members = ranked.index[: np.searchsorted(ranked["pip"].cumsum(), 0.95) + 1]
    assert len(members) > 1
    assert {*ranked.index[ranked["credible_set"] == 1]} == {*members}
    expected = [ranked["pip"][members].sum(), np.abs(ld[np.ix_(members, members)]).min()]
    assert result.sets[["coverage", "purity"]].iloc[0].tolist() == pytest.approx(expected)


def test_hmc_draws_from_the_posterior_that_a_grid_gives():
    z, ld = literal.locus(4, 8, (4.5,))
    marked = (np.arange(8) % 2 == 0).astype(float)
    sets = literal.all_sets(8, 2)
    holds = np.array([np.isin(range(8), it) for it in sets])
    weight, intercept = (
        it.ravel() for it in np.meshgrid(np.linspace(-5, 6, 90), np.linspace(-10, 1, 90))
    )
    factors = np.exp(np.outer(weight, marked))
    odds = intercept[:, None] + np.log(factors / factors.mean(axis=1, keepdims=True))
    logs = odds @ holds.T + literal.log_factors(z, ld, sets, 25)
    penalty = weight**2 / 2 + ((intercept + np.log(99) + 0.125) / 0.5) ** 2 / 2
    logs -= (np.logaddexp(0, odds).sum(axis=1) + penalty)[:, None]
    joint = np.exp(logs - logsumexp(logs))

    result = finemap.from_arrays(
        z, ld, pd.DataFrame({"mark": marked}), max_causal=2, variance=25, iterations=1500
    )
    assert result.table["pip"].tolist() == pytest.approx(joint.sum(axis=0) @ holds, abs=0.02)
    assert result.table["pip_flat"].tolist() == pytest.approx(literal.pips(z, ld, 2, 25), abs=1e-4)
    found = result.parameters
    assert found["mean"].tolist() == pytest.approx(
        joint.sum(axis=1) @ np.c_[weight, intercept], abs=0.07
    )
    spread = np.sqrt(np.cov(weight, aweights=joint.sum(axis=1), ddof=0))
    assert found["high"][0] - found["low"][0] == pytest.approx(2 * 1.96 * spread, rel=0.08)
    assert (found["r_hat"] < 1.02).all()


def test_hmc_draws_the_effect_variance_from_its_posterior():
    found = finemap.from_arrays([20.0, 0], np.eye(2), hmc=True, iterations=1500).parameters.iloc[-1]
    s = np.geomspace(50 * np.exp(-2.25), 50 * np.exp(2.25), 2000)
    logs = -np.hypot(1, np.log(s / 50)) - np.log1p(s) / 2 + 200 * s / (1 + s)
    assert found["mean"] == pytest.approx(s @ np.exp(logs - logsumexp(logs)), rel=0.05)


def test_diagnostics_notice_chains_that_differ_or_move_slowly():
    draws = np.random.default_rng(0).normal(size=(4, 2000, 3))
    draws[0, :, 1] += 2
    draws[:, :, 2] = np.repeat(draws[:, :200, 2], 10, axis=1)
    found = summarise(draws)
    assert (found["r_hat"] > 1.05).tolist() == [False, True, False]
    assert found["effective_draws"][[0, 2]].tolist() == pytest.approx([8000, 800], rel=0.2)


@pytest.mark.parametrize("method", METHODS[:2])
def test_ancestries_multiply_their_factors(method):
    z, ld = (
        np.array(it) for it in zip(*(literal.locus(it, 7, (5,)) for it in (0, 5)), strict=True)
    )
    assert pips(z, ld, max_causal=2, method=method) == pytest.approx(
        literal.pips(z, ld, 2), abs=0.01
    )


def test_sharing_is_colocs_formula():
    ld = literal.locus(0, 30)[1]
    z = {"a": 6 * ld[4], "b": 6 * ld[5] + 0.1 * ld[9], "c": 7 * ld[25]}
    shared = finemap.from_arrays(z, ld, max_causal=1).shared.set_index(["trait", "other"])
    first, second = (np.exp(z[it] ** 2 / 2 * 50 / 51) for it in "ab")
    one = first @ second
    odds = 1e-5 * one / (1e-8 * (first.sum() * second.sum() - one))
    assert shared["probability"]["a", "b"] == pytest.approx(odds / (1 + odds), rel=1e-3)
    assert shared["joint_pip"]["a", "b"] == pytest.approx((first * second).max() / one, rel=1e-3)
    assert shared["probability"].get(("a", "c"), 0) < 0.01


def test_the_papers_options_have_their_known_faults():
    z, ld = literal.locus(1, 60, (8,))
    lead = int(np.abs(z).argmax())
    twins = np.r_[np.arange(60), lead]
    signs = np.r_[np.ones(60), -1]
    z, ld = z[twins] * signs, ld[np.ix_(twins, twins)] * np.outer(signs, signs)
    assert pips(z, ld)[[lead, 60]].sum() < 1.05 < 1.5 < pips(z, ld, krls=True).sum()
    assert pips([8, 6], np.eye(2), min_r=0.2).round(2).tolist() == [1, 0]


@pytest.mark.parametrize(
    ("z", "ld", "options", "cause"),
    [
        ([1, 2], np.eye(3), {}, "are not those of"),
        ([1, np.nan], np.eye(2), {}, "must be finite"),
        ([1, 2], 2 * np.eye(2), {}, "must hold correlations"),
        (np.ones(300), np.eye(300), {"method": "enumerate"}, "too many to enumerate"),
        ([1], [[1]], {"coverage": 1}, "coverage must be from"),
    ],
)
def test_bad_arrays_are_refused(z, ld, options, cause):
    with pytest.raises(InputError, match=cause):
        finemap.from_arrays(z, ld, **options)
