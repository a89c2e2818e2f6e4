"""The shotgun search, as a Markov chain whose draws follow the posterior.

A set has a fixed number of places. A step empties one and scores all that could fill it, which
are the set's neighbours by adding, deleting and swapping. Their probabilities, summed over the
steps, are the PIPs. A second kind of step renews two places at once, and so crosses between
explanations that share no variant.
"""

import math
from dataclasses import dataclass

import numpy as np

from cisgraph.analysis.compiled import compiled, vectorised
from cisgraph.analysis.finemap.factors import Evidence, Sets, add_one, log_factor
from cisgraph.arrays import Doubles

EMPTY_CHANCE = 0.3


@dataclass(eq=False)
class Chain:
    """`order` lists the variants in a way that does not depend on the order of the input."""

    evidence: Evidence
    order: Sets
    members: Sets
    s: Doubles
    offers: Doubles
    rng: np.random.Generator

    def run(
        self, sweeps: int, log_odds: Doubles, grid: Doubles, log_prior: Doubles, totals: Doubles
    ) -> Sets:
        """Add each sweep's PIPs to `totals`, and return its set. Without a `grid`, s stays."""
        places = len(self.members)
        uniforms = self.rng.random((sweeps, places + 5 + 2 * len(self.s)))
        sets = np.empty((sweeps, places), np.int32)
        state = self.order, self.members, self.s, self.offers
        _sweeps(self.evidence, *state, log_odds, grid, log_prior, uniforms, totals, sets)
        return sets


@compiled
def _pick(weights: Doubles, order: Sets, target: float) -> int:
    """The variant at which the running sum passes the target, or -1."""
    for variant in order:
        target -= weights[variant]
        if target < 0:
            return int(variant)
    return -1


@vectorised
def _fill(
    evidence: Evidence,
    members: Sets,
    s: Doubles,
    log_odds: Doubles,
    work: Doubles,
    chances: Doubles,
) -> float:
    """Each variant's chance to fill one empty place. Returns the log of the normalising sum."""
    highest = add_one(evidence, members, s, log_odds, work, chances)
    # A set can lie in its places in many ways, which must not count as more prior weight.
    empty, total = 0, 0.0
    for member in members:
        empty += member < 0
    highest -= math.log(empty)
    for j in range(len(chances)):
        total += chances[j]
    if not total:
        return 0.0
    filled = highest + math.log(total)
    whole = max(filled, 0.0) + math.log1p(math.exp(-abs(filled)))
    factor = math.exp(highest - whole)
    for j in range(len(chances)):
        chances[j] *= factor
    return whole


@compiled
def _log_state(
    evidence: Evidence, members: Sets, s: Doubles, log_odds: Doubles, work: Doubles
) -> float:
    total, empty = 0.0, len(members)
    for member in members:
        if member >= 0:
            total += log_odds[member] - math.log(empty)
            empty -= 1
    for study in range(len(s)):
        total += log_factor(evidence, study, members, s[study], work)
    return total


@compiled
def _sweeps(
    evidence: Evidence,
    order: Sets,
    members: Sets,
    s: Doubles,
    offers: Doubles,
    log_odds: Doubles,
    grid: Doubles,
    log_prior: Doubles,
    uniforms: Doubles,
    totals: Doubles,
    sets: Sets,
) -> None:
    places, count = len(members), len(order)
    work, small = np.empty((places + 4, count)), np.empty((places + 1, places + 1))
    chances, others = np.empty(count), np.empty(count)
    for sweep in range(len(uniforms)):
        draws, is_current = uniforms[sweep], False
        for place in range(places):
            if members[place] >= 0 or not is_current:
                members[place] = -1
                _fill(evidence, members, s, log_odds, work, chances)
            for j in range(count):
                totals[j] += chances[j]
            members[place] = _pick(chances, order, draws[place])
            is_current = members[place] < 0
        for place in range(places):  # numba takes seconds to compile the assignment of a row
            sets[sweep, place] = members[place]

        if places > 1:
            first = int(draws[places] * places)
            second = (first + 1 + int(draws[places + 1] * (places - 1))) % places
            old, partner = members[first], members[second]
            new = _pick(offers, order, draws[places + 2] / (1 - EMPTY_CHANCE))
            is_taken = False
            for place in range(places):
                is_taken |= place != second and members[place] == new >= 0
            if new != old and not is_taken:
                members[second], ratio = -1, 0.0
                for sign in range(-1, 2, 2):
                    variant = members[first] = old if sign < 0 else new
                    offer = offers[variant] * (1 - EMPTY_CHANCE) if variant >= 0 else EMPTY_CHANCE
                    value = _log_state(evidence, members, s, log_odds, small) - math.log(offer)
                    if value > -math.inf:
                        value += _fill(evidence, members, s, log_odds, work, others)
                    ratio += sign * value
                if math.log(draws[places + 3] + 1e-300) < ratio:
                    members[second] = _pick(others, order, draws[places + 4])
                else:
                    members[first], members[second] = old, partner

        for study in range(len(s) if len(grid) > 1 else 0):
            point = int(np.searchsorted(grid, s[study] * (1 - 1e-9)))
            step = point + (1 if draws[places + 5 + 2 * study] < 0.5 else -1)
            if 0 <= step < len(grid):
                ratio = log_prior[step] + log_factor(evidence, study, members, grid[step], small)
                ratio -= log_prior[point] + log_factor(evidence, study, members, s[study], small)
                if math.log(draws[places + 6 + 2 * study] + 1e-300) < ratio:
                    s[study] = grid[step]
