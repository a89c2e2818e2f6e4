"""A credible set for each signal."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cisgraph.analysis.compiled import compiled
from cisgraph.analysis.finemap.factors import Evidence, Sets
from cisgraph.analysis.finemap.options import FinemapOptions
from cisgraph.analysis.finemap.posterior import Posterior


@dataclass(frozen=True, eq=False)
class CredibleSet:
    """`members` begin with the lead. `coverage` is the probability that one of them is causal."""

    members: Sets
    coverage: float
    purity: float


def credible_sets(
    evidence: Evidence, found: Posterior, order: Sets, options: FinemapOptions
) -> tuple[list[CredibleSet], Sets]:
    """The sets, strongest first, and a variant for each signal, also for those without a set.

    A typical causal set anchors the signals, and each variant goes with the anchor that it is most
    correlated with. A signal's set takes its variants by PIP until the coverage is reached,
    passing over any that would spoil its purity.
    """
    sizes = (found.sets >= 0).sum(axis=1)
    typical = found.sets[sizes == np.bincount(sizes, found.weights).argmax()]
    best = typical[np.append(np.log(found.pip + 1e-300), 0)[typical].sum(axis=1).argmax()]
    ranked = order[np.argsort(-found.pip[order].round(9), kind="stable")]
    anchors = ranked[np.isin(ranked, best)]
    if not len(anchors):
        return [], anchors
    nearest = np.abs(evidence.ld[:, anchors]).max(axis=0).argmax(axis=0)
    nearest[anchors] = np.arange(len(anchors))
    sets = [
        _smallest(evidence, found, ranked[nearest[ranked] == number], options)
        for number in range(len(anchors))
    ]
    # A signal that falls short may lack variants that went with a neighbour.
    free = np.ones(len(order), bool)
    for own in filter(None, sets):
        free[own.members] = False
    for number, anchor in enumerate(anchors.tolist()):
        if sets[number] is None and free[anchor] and len(anchors) > 1:
            others = ranked[free[ranked] & (ranked != anchor)]
            if wider := _smallest(evidence, found, np.append(anchor, others), options):
                sets[number], free[wider.members] = wider, False
    strength = np.square(evidence.z).sum(axis=0)
    return sorted(filter(None, sets), key=lambda it: -strength[it.members[0]]), anchors


@compiled
def _pure(ld: NDArray[np.float32], ranked: Sets, least: float) -> Sets:
    """In order, each variant that is correlated enough with all those taken before it."""
    taken, count = np.empty_like(ranked), 0
    for variant in ranked:
        fits = True
        for other in taken[:count]:
            closest = 0.0
            for study in range(len(ld)):
                closest = max(closest, abs(ld[study, other, variant]))
            if closest < least:
                fits = False
                break
        if fits:
            taken[count], count = variant, count + 1
    return taken[:count]


def _smallest(
    evidence: Evidence, found: Posterior, ranked: Sets, options: FinemapOptions
) -> CredibleSet | None:
    ranked = _pure(evidence.ld, ranked.astype(np.int32), options.min_purity)
    ranked = ranked[np.argsort(-found.pip[ranked].round(9), kind="stable")]
    ranks = np.full(len(found.pip) + 1, len(ranked))
    ranks[ranked] = np.arange(len(ranked))
    first_hits = ranks[found.sets].min(axis=1)
    coverage = np.cumsum(np.bincount(first_hits, found.weights, len(ranked) + 1))[:-1]
    # The PIPs are less noisy than the draws, and their sum is the coverage or more.
    coverage = np.minimum(coverage, np.cumsum(found.pip[ranked]))
    if coverage[-1] < options.coverage:
        return None
    last = ranked[np.searchsorted(coverage, options.coverage)]
    size = np.count_nonzero(found.pip[ranked] >= found.pip[last] * (1 - 1e-6))  # ties stay together
    members = ranked[:size]
    purity = float(np.abs(evidence.ld[:, members[:, None], members]).max(axis=0).min())
    return CredibleSet(members, min(1.0, float(coverage[size - 1])), min(1.0, purity))
