"""The statistics of `query tfs` and `query drivers`, against plain twins and planted truth."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.simulated_networks import simulate
from cisgraph import Network
from cisgraph.analysis import target_scores
from cisgraph.analysis.connectivity.curve import Grid
from cisgraph.analysis.connectivity.drivers import contributions, find_drivers
from cisgraph.analysis.connectivity.options import ConnectivityOptions
from cisgraph.analysis.connectivity.wiring import Selection, Wiring, rankable_genes


@pytest.fixture(scope="module")
def case():
    world = simulate(genes=800, tfs=30, module=40, tissues=["liver"])
    edges = world.networks["liver"]
    ends, names = pd.factorize(pd.concat([edges["tf"], edges["target"]]).to_numpy())
    network = Network.from_edges(
        names, *np.split(ends, 2), edges["weight"].to_numpy(), directed=True
    )
    genes = world.genes.assign(
        chromosome=world.genes["chromosome"].str[3:], neg_log10_p=-np.log10(world.scores["p"])
    )
    wired = edges[:120]
    genes["neg_log10_p"] += genes["symbol"].isin(wired["target"])  # a clear signal
    return network, genes[genes["symbol"].isin(edges["target"])], {*wired["tf"]}, {*wired["target"]}


def test_the_test_of_tfs_equals_a_regression_with_a_dense_covariance(case):
    network, genes, *_ = case
    weights = pd.DataFrame(network.matrix.toarray(), network.labels, network.labels)
    weights = weights.loc[network.is_regulator, genes["symbol"]]
    start, end, chromosome = (genes[it].to_numpy() for it in ("start", "end", "chromosome"))
    gaps = np.maximum(start[:, None] - end, start - end[:, None]).astype(float)
    gaps[(chromosome[:, None] != chromosome) | np.eye(len(genes), dtype=bool)] = np.inf
    inputs = [weights.sum().to_numpy(), (weights > 0).sum().to_numpy()]
    logs = [np.log(it) for it in (end - start, (gaps <= 1e6).sum(axis=1) + 1, *inputs)]
    bent = [np.maximum(it - np.quantile(it, n / 7), 0) for it in logs for n in range(7)]
    design = np.column_stack([np.ones(len(genes)), *bent, *inputs])
    free = np.eye(len(genes)) - design @ np.linalg.pinv(design, 1e-8)
    scores = free @ stats.norm.ppf(stats.rankdata(genes["neg_log10_p"]) / (len(genes) + 1))
    covariance = np.eye(len(genes)) * (scores @ scores) / np.trace(free)
    for low, high in zip([-np.inf, *target_scores.GAPS], target_scores.GAPS, strict=False):
        if (pairs := (low < gaps) & (gaps <= high)).any():
            covariance[pairs] = max(0, np.outer(scores, scores)[pairs].mean())
    expected = {
        tf: w @ scores / np.sqrt(w @ free @ covariance @ free @ w)
        for tf, w in zip(weights.index, weights.to_numpy(), strict=True)
    }
    found = target_scores.score_regulators(network, genes)
    assert len(genes) // target_scores.GENES_PER_KNOT == 7
    assert found["z"].tolist() == pytest.approx(found["tf"].map(expected).tolist(), abs=1e-3)


def test_the_planted_tfs_and_module_are_found_in_any_order_of_genes(case):
    network, genes, tfs, module = case
    found = target_scores.score_regulators(network, genes)
    assert {*found["tf"][:3]} == tfs
    assert found.equals(target_scores.score_regulators(network, genes[::-1]))
    table = find_drivers(network, genes, ConnectivityOptions(), len(genes)).set_index("gene")
    drivers, candidates = (table.index[table["role"] == it] for it in ("driver", "candidate"))
    assert drivers.isin(module).mean() > 0.8
    # The module is a twentieth of the genes, and its TFs have other targets too.
    assert candidates.isin(module).mean() > 0.5
    assert candidates.isin(network.edges().query("source in @tfs")["target"]).mean() > 0.8
    assert table["partners"].explode().isin(table.index[table["role"] == "driver"]).all()


def test_the_genes_shares_follow_the_dense_kernel(case):
    network, genes, *_ = case
    selection = Selection(
        network, rankable_genes(genes, ConnectivityOptions()), ConnectivityOptions()
    )
    wiring, ranked = Wiring(selection, 2_000_000, 1), selection.genes
    weights = network.matrix.toarray()
    weights = np.maximum(weights, weights.T) * (1 - np.eye(len(weights)))
    scale = weights.sum(axis=1) ** -0.5
    kernel = np.linalg.matrix_power(np.eye(len(weights)) + weights * np.outer(scale, scale), 4)
    start, end, chromosome = (ranked[it].to_numpy() for it in ("start", "end", "chromosome"))
    near = np.maximum(start[:, None] - end, start - end[:, None]) < 2e6
    near &= chromosome[:, None] == chromosome
    kernel = np.where(near, np.nan, kernel[np.ix_(selection.nodes, selection.nodes)])
    centrality, scores = np.nanmean(kernel, axis=1), ranked["neg_log10_p"].to_numpy()
    grid, expected = Grid(np.sort(scores)[::-1], 0.05), np.zeros(len(scores))
    for size in grid.sizes:  # so few points that each is taken
        top = np.argsort(-scores)[:size]
        chance = centrality[top, None] * ~near[np.ix_(top, top)]
        chance *= centrality[top].mean() / centrality.mean()
        expected[top] += np.nansum(kernel[np.ix_(top, top)] - chance, axis=1) / chance.sum()
    found = contributions(wiring, scores, centrality, grid)
    assert found == pytest.approx(expected / len(grid.sizes), abs=1e-5)
