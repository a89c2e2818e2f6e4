"""Loci with known causal variants, drawn from a real panel's LD."""

from dataclasses import dataclass

import numpy as np

from cisgraph.analysis.gwas.genotypes import counts, minor_frequencies, standardised


@dataclass
class Simulated:
    """`other_ld` is from samples that had no part in z."""

    z: np.ndarray
    ld: np.ndarray
    other_ld: np.ndarray
    causal: np.ndarray
    annotations: np.ndarray


class Loci:
    """Runs of common SNPs. z comes from every second sample, and the other LD from the rest."""

    WEIGHTS = np.array([3.0, 2.0, 0, 0, 0])

    def __init__(self, panel):
        packed = panel.genotypes(np.arange(len(panel)))
        packed = packed[
            (minor_frequencies(packed) >= 0.05) & (sum(counts(packed)) == panel.samples)
        ]
        whole = standardised(packed, panel.samples)
        halves = [it - it.mean(axis=1, keepdims=True) for it in (whole[:, ::2], whole[:, 1::2])]
        lengths = [np.linalg.norm(it, axis=1, keepdims=True) for it in halves]
        varies = (np.minimum(*lengths) > 1e-3).ravel()
        self._halves = [it[varies] / own[varies] for it, own in zip(halves, lengths, strict=True)]

    def draw(self, seed, size=300, causal=None, annotated=False):
        """1, 2 or 3 causal SNPs in turn, with |z| from 5 to 7. Each annotation covers a tenth."""
        rng = np.random.default_rng(seed)
        first = rng.integers(len(self._halves[0]) - size)
        own, other = (it[first : first + size] for it in self._halves)
        annotations = (rng.random((size, len(self.WEIGHTS))) < 0.1).astype(float)
        chances = np.exp(annotations @ self.WEIGHTS * annotated)
        count = seed % 3 + 1 if causal is None else causal
        chosen = rng.choice(size, count, replace=False, p=chances / chances.sum())
        effects = rng.uniform(5, 7, count) * rng.choice([-1, 1], count)
        z = own @ (effects @ own[chosen] + rng.standard_normal(own.shape[1]))
        return Simulated(z, own @ own.T, other @ other.T, chosen, annotations)
