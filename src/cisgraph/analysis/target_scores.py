"""Do a TF's targets score higher for a trait than genes like them?

Each TF's weights are regressed on the genes' normal scores, once both are freed of what gene
length, gene density and a gene's total input explain. Neighbours share their scores through LD and
their TFs through enhancers, so the variance allows for the scores' correlation by distance.
"""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import ndtr, ndtri

from cisgraph.analysis.fdr import benjamini_hochberg
from cisgraph.analysis.intervals import runs
from cisgraph.analysis.mhc import in_extended_mhc
from cisgraph.arrays import Doubles, Indices
from cisgraph.errors import InputError
from cisgraph.network import Network

FEWEST_GENES, FEWEST_TARGETS, LEADING = 50, 10, 5
KNOTS, GENES_PER_KNOT = 8, 100
# The upper ends of the classes of distance between two genes' spans.
GAPS = np.array([0, 10, 30, 60, 100, 200, 400, 1_000]) * 1_000
COLUMNS = ["tf", "targets", "effect", "z", "p", "q", "leading"]


def near_pairs(genes: pd.DataFrame) -> tuple[Indices, Indices, Indices]:
    """For genes in genome order: the pairs within the largest gap, and the class of each."""
    shift = pd.factorize(genes["chromosome"])[0].astype(np.int64) << 32
    starts, ends = (genes[side].to_numpy() + shift for side in ("start", "end"))
    reach = np.searchsorted(starts, ends + GAPS[-1], "right")
    first, second = runs(np.arange(len(genes)) + 1, reach)
    return first, second, np.searchsorted(GAPS, starts[second] - ends[first])


def confounders(columns: list[Doubles], linear: list[Doubles]) -> Doubles:
    """An orthonormal basis of lines that bend at quantiles of each column, and of `linear`."""
    genes = len(columns[0])
    shares = np.linspace(0, 1, min(KNOTS, max(1, genes // GENES_PER_KNOT)), endpoint=False)
    bent = [np.maximum(it - knot, 0) for it in columns for knot in np.quantile(it, shares)]
    design = np.column_stack([np.ones(genes), *bent, *linear])
    design /= np.linalg.norm(design, axis=0).clip(1e-300)
    values, vectors = np.linalg.eigh(design.T @ design)
    kept = values > 1e-10
    return np.asarray(design @ (vectors[:, kept] / np.sqrt(values[kept])))


def score_regulators(network: Network, scored: pd.DataFrame) -> pd.DataFrame:
    """`scored` has the `symbol`, `chromosome`, `start`, `end` and `neg_log10_p` of genes."""
    usable = scored["symbol"].isin(network.labels[network.is_target])
    usable &= ~in_extended_mhc(scored) & ~scored["chromosome"].isin(["X", "Y"])
    genes = scored[usable].sort_values(["chromosome", "start", "end", "symbol"])
    if len(genes) < FEWEST_GENES or genes["neg_log10_p"].nunique() < 2:
        raise InputError(f"the test needs {FEWEST_GENES} targets with coordinates and scores")
    tfs = np.flatnonzero(network.is_regulator)
    nodes = pd.Index(network.labels).get_indexer(pd.Index(genes["symbol"]))
    weights = abs(network.matrix[tfs])[:, nodes].astype(np.float32).toarray()
    counts = np.count_nonzero(weights, axis=1)
    first, second, gap = near_pairs(genes)
    inputs = [weights.sum(axis=0, dtype=np.float64), np.count_nonzero(weights, axis=0) * 1.0]
    length = (genes["end"] - genes["start"]).to_numpy()
    density = np.bincount(np.r_[first, second], minlength=len(genes))
    basis = confounders([np.log(it + 1e-9) for it in (length, density + 1, *inputs)], inputs)

    scores = ndtri(genes["neg_log10_p"].rank().to_numpy() / (len(genes) + 1))
    scores -= basis @ (basis.T @ scores)
    variance = scores @ scores / (len(genes) - basis.shape[1])
    products = np.bincount(gap, scores[first] * scores[second], len(GAPS))
    covariances = (products / np.bincount(gap, minlength=len(GAPS)).clip(1)).clip(0)
    between = sparse.csr_array(
        (covariances[gap].astype(np.float32), (first, second)), shape=(len(genes),) * 2
    )

    tested = counts >= FEWEST_TARGETS
    weights, single = weights[tested], basis.astype(np.float32)
    own = np.ascontiguousarray((weights - (weights @ single) @ single.T).T)
    squares = np.einsum("gt,gt->t", own, own, dtype=np.float64)
    spread = variance * squares + 2 * np.einsum("gt,gt->t", own, between @ own, dtype=np.float64)
    totals = weights @ scores.astype(np.float32)
    # A TF that the confounders explain wholly leaves nothing to test.
    free = squares > 1e-8 * np.einsum("tg,tg->t", weights, weights)
    z = np.divide(totals, np.sqrt(spread), out=np.zeros(len(totals)), where=free)
    shares, symbols = weights * scores.astype(np.float32), genes["symbol"].to_numpy()
    best = np.argpartition(-shares, LEADING, axis=1)[:, :LEADING]
    table = pd.DataFrame(
        {
            "tf": network.labels[tfs[tested]],
            "targets": counts[tested],
            "effect": totals / weights.sum(axis=1, dtype=np.float64),
            "z": z,
            "p": ndtr(-z),
            "q": benjamini_hochberg(ndtr(-z)),
            "leading": [
                [symbols[it] for it in sorted(top, key=lambda it: (-row[it], it)) if row[it] > 0]
                for row, top in zip(shares, best, strict=True)
            ],
        },
        columns=COLUMNS,
    )
    return table.sort_values(["z", "tf"], ascending=[False, True], ignore_index=True)
