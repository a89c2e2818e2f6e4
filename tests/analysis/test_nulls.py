import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy import stats

from cisgraph.analysis.connectivity import nulls
from cisgraph.analysis.connectivity.nulls import Bins, MatchedNull, PublishedNull

from . import literal


def inputs(size, seed):
    rng = np.random.default_rng(seed)
    chromosomes = np.unique(np.sort(rng.integers(0, 5, size)), return_inverse=True)[1]
    return rng.random(size), rng.integers(1, 5000, size), chromosomes, rng.permutation(size)


def matched_bins(centrality, lengths):
    """The bins of both deals, for a genome large enough to have them all."""
    genes = range(len(lengths))
    crossed = [
        members
        for stratum in literal.equal_bins(genes, lengths, nulls.LENGTH_STRATA)
        for members in literal.equal_bins(stratum, -centrality, nulls.CENTRALITY_BINS_IN_STRATUM)
    ]
    return literal.equal_bins(genes, -centrality, nulls.CENTRALITY_BINS), crossed


def test_matched_draws_equal_the_literal_ones():
    centrality, lengths, chromosomes, ranking = inputs(9001, 0)
    fine, crossed = matched_bins(centrality, lengths)
    drawn = MatchedNull(centrality, lengths, chromosomes, ranking, 1800, seed=3).draw(0, 12)
    for fast, uniforms in zip(drawn, nulls._uniforms(3, 0, 12, 15), strict=True):
        slow = literal.moved(ranking, chromosomes, uniforms)
        slow = literal.dealt(literal.dealt(slow, ranking, fine), ranking, crossed)
        assert_array_equal(fast, slow[:1800])


@given(size=st.integers(50, 3000), seed=st.integers(0, 2**32), first=st.integers(1, 9))
def test_a_draw_ranks_each_gene_once_and_depends_only_on_its_number(size, seed, first):
    centrality, lengths, chromosomes, ranking = inputs(size, seed)
    for null in [
        PublishedNull(centrality, ranking, size, seed),
        MatchedNull(centrality, lengths, chromosomes, ranking, size, seed),
    ]:
        drawn = null.draw(0, 10)
        assert (np.sort(drawn) == np.arange(size)).all()
        assert_array_equal(null.draw(first, 10 - first), drawn[first:])
        assert len(np.unique(drawn, axis=0)) == 10


@given(size=st.integers(1, 20_000), smallest=st.integers(1, 40))
def test_bins_are_even_and_never_too_small(size, smallest):
    first, second = np.random.default_rng(size).integers(0, 50, (2, size))
    sizes = np.diff(Bins((first, 30), (second, 12), smallest=smallest).starts)
    assert sizes.min() >= min(size, smallest)
    assert sizes.max() - sizes.min() <= 1


def test_published_draws_are_uniform_within_bins_of_centrality():
    centrality, _, _, ranking = inputs(1000, 1)
    bins = literal.equal_bins(range(1000), -centrality, 100)
    drawn = PublishedNull(centrality, ranking, 200, seed=0).draw(0, 3000)
    evenness = []
    for rank, gene in enumerate(ranking[:200]):
        (members,) = (members for members in bins if gene in members)
        counts = np.bincount(drawn[:, rank], minlength=1000)[members]
        assert counts.sum() == 3000
        evenness.append(stats.chisquare(counts).pvalue)
    assert stats.kstest(evenness, "uniform").pvalue > 0.01


def test_matched_draws_keep_most_of_the_streaks_and_the_published_ones_do_not():
    centrality, lengths, chromosomes, _ = inputs(12_000, 2)
    streaks = np.repeat(np.random.default_rng(0).random(2400), 5)
    ranking = np.argsort(-streaks, kind="stable")

    def beside_another(top):
        return np.isin(top.astype(int) + 1, top).mean()

    matched = MatchedNull(centrality, lengths, chromosomes, ranking, 2400, 0).draw(0, 1)[0]
    published = PublishedNull(centrality, ranking, 2400, 0).draw(0, 1)[0]
    chance, observed = 0.2, beside_another(ranking[:2400])
    assert beside_another(matched) > (chance + observed) / 2
    assert beside_another(published) < chance + 0.05
