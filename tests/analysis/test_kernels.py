import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from cisgraph import InputError, Network
from cisgraph.analysis.connectivity import wiring as limits
from cisgraph.analysis.connectivity.options import ConnectivityOptions
from cisgraph.analysis.connectivity.wiring import Selection, rankable_genes

from . import literal
from .worlds import KINDS, genome, wired


@given(
    kind=st.sampled_from(KINDS),
    size=st.integers(30, 220),
    edges_per_gene=st.integers(2, 12),
    distance=st.sampled_from([0, 2_000_000, 30_000_000]),
    seed=st.integers(0, 2**32),
)
def test_curves_and_centrality_equal_the_dense_kernels(kind, size, edges_per_gene, distance, seed):
    rng = np.random.default_rng(seed)
    network, wiring = wired(kind, size, rng, edges_per_gene=edges_per_gene, distance=distance)
    pairs = literal.counted_pairs(network, wiring.genes, distance)
    rankings = np.array([rng.permutation(len(pairs)) for _ in range(3)], np.uint16)
    sizes = np.unique(rng.integers(2, len(pairs) + 1, 6))

    curves = wiring.curves(rankings[:, : sizes[-1]].copy(), sizes)

    expected = [literal.curve(pairs, ranking, sizes) for ranking in rankings]
    assert_allclose(curves, expected, rtol=1e-5, atol=2e-6)
    scored = rng.random(len(pairs)) < 0.8
    expected = literal.centrality(pairs[np.ix_(scored, scored)])
    assert_allclose(wiring.centrality(scored), expected, rtol=1e-5, atol=2e-6)


@pytest.mark.parametrize("kind", ["regulatory", "protein"])
def test_long_orders_and_many_draws_equal_the_dense_kernel(kind):
    """Large enough for several blocks of TFs, of draws and of stretches."""
    rng = np.random.default_rng(0)
    network, wiring = wired(kind, 600, rng)
    pairs = literal.counted_pairs(network, wiring.genes, ConnectivityOptions.neighbour_distance)
    rankings = np.array([rng.permutation(len(pairs)) for _ in range(70)], np.uint16)
    sizes = np.r_[10:400:30, len(pairs)]
    expected = [literal.curve(pairs, ranking, sizes) for ranking in rankings]
    assert_allclose(wiring.curves(rankings, sizes), expected, rtol=1e-5)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (ConnectivityOptions(), ["plain", "before", "after"]),
        (ConnectivityOptions(keep_mhc=True), ["plain", "before", "into", "after"]),
        (ConnectivityOptions(keep_xy=True), ["plain", "before", "after", "x"]),
    ],
)
def test_the_mhc_and_sex_chromosomes_are_left_out_unless_kept(options, expected):
    genes = pd.DataFrame(
        [
            ("x", "X", 0, 10),
            ("after", "6", 34_000_000, 34_000_001),
            ("into", "6", 24_999_000, 25_000_001),
            ("before", "6", 24_000_000, 25_000_000),
            ("plain", "5", 30_000_000, 30_000_100),
        ],
        columns=["symbol", "chromosome", "start", "end"],
    )
    assert rankable_genes(genes, options)["symbol"].tolist() == expected


def star(weight):
    names = [f"G{number}" for number in range(60)]
    return Network.from_edges(
        names, np.zeros(59, int), np.arange(1, 60), np.full(59, weight), directed=True
    )


def test_negative_weights_are_refused():
    with pytest.raises(InputError, match="negative weights"):
        Selection(star(-1.0), genome(60, np.random.default_rng(0)), ConnectivityOptions())


def test_too_many_genes_are_refused_before_any_kernel_is_made(monkeypatch):
    monkeypatch.setattr(limits, "MOST_DENSE_GENES", 50)
    genes = genome(60, np.random.default_rng(0))
    assert len(Selection(star(1.0), genes, ConnectivityOptions()).genes) == 59
    with pytest.raises(InputError, match="the limit for this type of network is 50"):
        Selection(star(1.0), genes, ConnectivityOptions(keep_tfs=True))
