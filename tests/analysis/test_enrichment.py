import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from cisgraph import InputError
from cisgraph.analysis.connectivity.curve import Grid
from cisgraph.analysis.connectivity.enrichment import (
    Effort,
    Untestable,
    effort_for,
    measure_enrichment,
)
from cisgraph.analysis.connectivity.nulls import MatchedNull
from cisgraph.analysis.connectivity.options import ConnectivityOptions
from cisgraph.analysis.fdr import benjamini_hochberg

from . import literal
from .worlds import wired

SIZES = np.arange(10, 81, 10)

USUAL = effort_for(1)


@pytest.fixture(scope="module", params=["regulatory", "protein"])
def case(request):
    """400 scored genes, of which those close to one gene score a little higher."""
    rng = np.random.default_rng(5)
    network, wiring = wired(request.param, 560, rng, edges_per_gene=10)
    pairs = literal.counted_pairs(network, wiring.genes, ConnectivityOptions.neighbour_distance)
    scores = rng.normal(size=len(pairs)) + 0.6 * (pairs[0] > np.nanquantile(pairs[0], 0.85))
    scores[rng.permutation(len(scores))[400:]] = np.nan
    scored = ~np.isnan(scores)
    return wiring, scores, pairs[np.ix_(scored, scored)], np.argsort(-scores[scored])


def test_the_published_test_agrees_with_the_literal_one(case):
    wiring, scores, pairs, ranking = case
    bins = literal.equal_bins(range(400), -literal.centrality(pairs), 100)
    rng = np.random.default_rng(0)
    null = np.array(
        [
            literal.curve(pairs, literal.published_draw(ranking, bins, rng), SIZES)
            for _ in range(2000)
        ]
    )
    observed = literal.curve(pairs, ranking, SIZES)

    found = measure_enrichment(wiring, scores, ConnectivityOptions("published", 4000), USUAL)

    assert_allclose(found.curve["observed"], observed, rtol=1e-5)
    for part, points in enumerate([8, 2]):
        auc, z, p = literal.summary(observed[:points], null[:, :points], SIZES[:points])
        spread = np.log2(null[:, :points]).std(axis=0).mean()
        error_of_medians = 1.25 * spread * np.sqrt(1 / 2000 + 1 / 4000)
        assert found.auc[part] == pytest.approx(auc, abs=3 * error_of_medians)
        assert found.z[part] == pytest.approx(z, abs=0.15)
        assert found.p[part] == pytest.approx(p, abs=0.04)


def test_the_matched_test_equals_the_literal_one_on_the_same_draws(case):
    wiring, scores, pairs, ranking = case
    genes = wiring.genes[~np.isnan(scores)]
    centrality = literal.centrality(pairs)
    lengths = (genes["end"] - genes["start"]).to_numpy()
    chromosomes = genes["chromosome"].factorize()[0]
    matched = MatchedNull(centrality, lengths, chromosomes, ranking, 80, 0)
    products = np.outer(centrality, centrality)
    np.fill_diagonal(products, np.nan)
    expected = literal.curve(products, ranking, SIZES)
    null, undealt = (
        [
            literal.curve(pairs, draw, SIZES) * expected / literal.curve(products, draw, SIZES)
            for draw in matched.draw(0, 201, dealt=dealt)
        ]
        for dealt in (True, False)
    )

    found = measure_enrichment(wiring, scores, ConnectivityOptions(permutations=201), USUAL)

    slow = literal.summary(literal.curve(pairs, ranking, SIZES), null, SIZES, undealt)
    assert_allclose([found.auc[0], found.z[0], found.p[0]], slow, rtol=1e-3, atol=1e-5)
    assert_allclose(found.curve["median"], np.median(null, axis=0), rtol=1e-5)


@pytest.mark.parametrize("null", ["matched", "published"])
def test_the_seed_decides_the_result_and_the_threads_do_not(case, null):
    wiring, scores, *_ = case
    one, three, other = (
        measure_enrichment(
            wiring, scores, ConnectivityOptions(null, 700, seed=seed), USUAL, threads
        )
        for seed, threads in [(1, 1), (1, 3), (2, 1)]
    )
    assert_array_equal([one.z, one.p, one.auc], [three.z, three.p, three.auc])
    assert one.z[0] != other.z[0]


def test_draws_are_few_for_a_null_pair_and_many_for_a_strong_one(case):
    wiring, scores, pairs, _ = case
    strong, repelled = scores.copy(), scores.copy()
    # The second eigenvector of K splits the genes into two sets that are each closely wired.
    sides = np.linalg.eigh(np.nan_to_num(pairs))[1][:, -2]
    strong[~np.isnan(scores)] = sides
    chosen = [0]
    while len(chosen) < 80:
        closeness = np.nan_to_num(pairs[chosen]).sum(axis=0) / literal.centrality(pairs)
        closeness[chosen] = np.inf
        chosen.append(closeness.argmin())
    repelled[np.flatnonzero(~np.isnan(scores))[chosen]] = np.arange(180, 100, -1)

    for tissues, least_q, fewest in [(100, 0.01, 256), (394, 0.025, 64)]:
        effort = effort_for(tissues)
        found = measure_enrichment(wiring, strong, ConnectivityOptions(), effort)
        assert found.draws == effort.most
        assert found.p[0] * tissues < least_q
        found = measure_enrichment(wiring, repelled, ConnectivityOptions(), effort)
        assert (found.draws, found.p[0]) == (fewest, 1)


@pytest.mark.parametrize(
    ("effort", "sets"), [(Effort(256, 50, 1000), 500), (effort_for(394), 1000)], ids=["few", "many"]
)
def test_adaptive_p_values_are_uniform_on_random_scores(case, effort, sets):
    wiring, scores, *_ = case
    rng = np.random.default_rng(0)
    p = [
        measure_enrichment(
            wiring, rng.permutation(scores), ConnectivityOptions(seed=seed), effort
        ).p[0]
        for seed in range(sets)
    ]
    assert stats.kstest(p, "uniform").pvalue > 0.01
    assert 0.03 <= np.mean(np.array(p) <= 0.05) <= 0.07


def test_the_order_of_tied_genes_does_not_reach_the_observed_curve(case):
    wiring, scores, *_ = case
    tied = np.minimum(scores.round(1), 1)
    first, second = (
        measure_enrichment(wiring, tied, ConnectivityOptions(permutations=10, seed=seed), USUAL)
        for seed in (0, 1)
    )
    assert_allclose(first.curve["observed"], second.curve["observed"], rtol=1e-5)
    assert first.curve["genes"][0] == (tied == 1).sum()


def test_too_few_or_equal_scores_cannot_be_tested(case):
    wiring, scores, *_ = case
    with pytest.raises(Untestable, match="same score"):
        measure_enrichment(wiring, scores * 0, ConnectivityOptions(), USUAL)
    with pytest.raises(Untestable, match="needs 50"):
        measure_enrichment(
            wiring, np.where(scores > 2, scores, np.nan), ConnectivityOptions(), USUAL
        )


@given(st.lists(st.integers(0, 40), min_size=50, max_size=600), st.floats(0.01, 1))
def test_no_point_of_the_curve_splits_a_tie(values, fraction):
    ordered = -np.sort(values).astype(float)
    grid = Grid(ordered, fraction)
    assert all(point == len(values) or ordered[point - 1] > ordered[point] for point in grid.points)
    assert_allclose(grid.areas(np.full((1, len(grid.points)), 8.0), np.ones(len(grid.points))), 3)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=40))
def test_q_values_equal_scipys_and_pass_over_missing_ones(p):
    q = benjamini_hochberg([np.nan, *p])
    assert np.isnan(q[0])
    assert_allclose(q[1:], stats.false_discovery_control(p), atol=1e-300)


@pytest.mark.parametrize(
    "setting",
    [{"null": "other"}, {"permutations": 1}, {"top_fraction": 0}, {"seed": -1}],
    ids=str,
)
def test_impossible_options_are_refused(setting):
    with pytest.raises(InputError):
        ConnectivityOptions(**setting)
