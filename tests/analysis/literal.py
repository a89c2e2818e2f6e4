"""The connectivity test as the paper and docs/connectivity.md word it: dense, slow and plain."""

from itertools import combinations

import numpy as np


def kernel(network):
    weights = network.matrix.toarray()
    weights = np.maximum(weights, weights.T)
    np.fill_diagonal(weights, 0)
    degrees = weights.sum(axis=1)
    scale = np.diag([degree**-0.5 if degree else 0 for degree in degrees])
    return np.linalg.matrix_power(np.eye(len(weights)) + scale @ weights @ scale, 4)


def are_neighbours(first, second, distance):
    gap = max(first.start, second.start) - min(first.end, second.end)
    return first.chromosome == second.chromosome and gap < distance


def counted_pairs(network, genes, distance):
    """K among the genes, with NaN for a gene and itself or its neighbour."""
    nodes = [network.labels.tolist().index(symbol) for symbol in genes["symbol"]]
    pairs = kernel(network)[np.ix_(nodes, nodes)]
    np.fill_diagonal(pairs, np.nan)
    for (i, first), (j, second) in combinations(enumerate(genes.itertuples()), 2):
        if are_neighbours(first, second, distance):
            pairs[i, j] = pairs[j, i] = np.nan
    return pairs


def mean(values, otherwise=np.nan):
    counted = values[~np.isnan(values)]
    return counted.mean() if counted.size else otherwise


def centrality(pairs):
    return np.array([mean(row, otherwise=0) for row in pairs])


def curve(pairs, ranking, sizes):
    return np.array([mean(pairs[np.ix_(ranking[:size], ranking[:size])]) for size in sizes])


def area(values, median, sizes):
    return np.trapezoid(np.log2(values / median), sizes) / (sizes[-1] - sizes[0])


def equal_bins(genes, values, count):
    ordered = sorted(genes, key=lambda gene: (values[gene], gene))
    bins = [[] for _ in range(count)]
    for place, gene in enumerate(ordered):
        bins[place * count // len(ordered)].append(gene)
    return bins


def published_draw(ranking, bins, rng):
    new_label = {}
    for members in bins:
        new_label |= zip(members, rng.permutation(members), strict=True)
    return [new_label[gene] for gene in ranking]


def moved(ranking, chromosomes, uniforms):
    """Each chromosome's scores are turned and perhaps mirrored, and laid down in a new order."""
    rank_at = np.argsort(ranking)
    runs = [rank_at[chromosomes == name] for name in np.unique(chromosomes)]
    places, turns, flips = np.split(uniforms, 3)
    for index, run in enumerate(runs):
        turn = int(turns[index] * len(run))
        runs[index] = np.roll(run[::-1], turn + 1) if flips[index] < 0.5 else np.roll(run, turn)
    return np.argsort(np.concatenate([runs[index] for index in np.argsort(places)]))


def dealt(drawn, observed, bins):
    """Each bin's observed ranks go to its genes in the order of the drawn ranking."""
    drawn_rank, observed_rank = np.argsort(drawn), np.argsort(observed)
    ranking = np.empty(len(drawn), int)
    for members in bins:
        ranking[sorted(observed_rank[members])] = sorted(members, key=drawn_rank.__getitem__)
    return ranking


def summary(observed, null_curves, sizes, undealt=None):
    """The area, its z and its p. The null is as wide as that of any `undealt` curves, or wider."""
    median = np.median(null_curves, axis=0)
    auc = area(observed, median, sizes)
    null = np.array([area(values, median, sizes) for values in null_curves])
    if undealt is not None:
        spread = max(null.std(), np.std([area(values, median, sizes) for values in undealt]))
        null = null.mean() + (null - null.mean()) * spread / null.std()
    return auc, (auc - null.mean()) / null.std(ddof=1), (1 + sum(null >= auc)) / (1 + len(null))
