"""Slow twins that follow the papers' words, one variant or gene at a time."""

from collections import Counter

import mpmath
import numpy as np
from scipy import integrate, stats

COMPLEMENT = dict(zip("ACGT", "TGCA", strict=True))


def correlations(dosages):
    """Of rows of dosages, in which a missing call (-1) takes the row's mean."""
    values = np.where(dosages < 0, np.nan, dosages)
    return np.atleast_2d(
        np.corrcoef(np.where(dosages < 0, np.nanmean(values, axis=1, keepdims=True), values))
    )


def minor_frequencies(dosages):
    frequency = np.nanmean(np.where(dosages < 0, np.nan, dosages), axis=1) / 2
    return np.minimum(frequency, 1 - frequency)


def sign(ours, theirs):
    """1 or -1 if two SNVs have the same alleles on some strand, else 0."""
    for alleles in (ours, tuple(COMPLEMENT[base] for base in ours)):
        if alleles in (theirs, theirs[::-1]):
            return 1 if alleles == theirs else -1
    return 0


def paired_tail(weights, total):
    """P(sum of weight * chi2_2 > total) in closed form, for distinct weights."""
    with mpmath.workdps(600):
        weights = [mpmath.mpf(weight) for weight in weights]
        return mpmath.fsum(
            mpmath.exp(-total / (2 * own))
            * mpmath.fprod(own / (own - other) for other in weights if other != own)
            for own in weights
        )


def ruben_tail(weights, total):
    """P(sum of weight * chi2_1 > total) as Ruben's mixture of chi-squares, to 30 digits."""
    with mpmath.workdps(50):
        least, count = mpmath.mpf(min(weights)), len(weights)
        ratios, x = [1 - least / weight for weight in weights], total / least / 2
        share = mpmath.fprod(mpmath.sqrt(least / weight) for weight in weights)
        shape = mpmath.mpf(count) / 2
        tail = mpmath.gammainc(shape, x, regularized=True)
        step = mpmath.exp(shape * mpmath.log(x) - x - mpmath.loggamma(shape + 1))
        sums, p, k = [0] * count, share * tail, 0
        while k < 20 or k < x or share > p * 1e-30:
            k += 1
            sums = [ratio * (own + share) for ratio, own in zip(ratios, sums, strict=True)]
            share = mpmath.fsum(sums) / (2 * k)
            tail, step = tail + step, step * x / (shape + k)
            p += share * tail
        return p


def imhof_tail(weights, total):
    """The same by Imhof's integral, which is accurate for p far from 0."""

    def integrand(u):
        angle = (np.arctan(weights * u).sum() - total * u) / 2
        return np.sin(angle) / u * np.exp(-np.log1p((weights * u) ** 2).sum() / 4)

    return 0.5 + integrate.quad(integrand, 0, np.inf, limit=2000, full_output=1)[0] / np.pi


def sum_p(dosages, p):
    spectrum = np.linalg.eigvalsh(correlations(dosages)).clip(0)
    return imhof_tail(spectrum, stats.chi2.isf(p, 1).sum())


def max_p(dosages, p, draws=100_000):
    rng, threshold = np.random.default_rng(0), stats.norm.isf(min(p) / 2)
    z = rng.multivariate_normal(np.zeros(len(p)), correlations(dosages), draws, method="eigh")
    return (np.abs(z).max(axis=1) >= threshold).mean()


def equicorrelated_log_max_p(count, r, threshold):
    """Given their common part, the z are independent."""
    common = np.linspace(-threshold - 12, threshold + 12, 40_001)
    centre, spread = np.sqrt(r) * common, np.sqrt(1 - r)
    one = np.logaddexp(*(stats.norm.logsf((threshold + it * centre) / spread) for it in (1, -1)))
    with np.errstate(divide="ignore"):
        exact = np.log(-np.expm1(count * np.log1p(-np.exp(one).clip(max=1))))
    terms = np.where(one < -30, one + np.log(count), exact) + stats.norm.logpdf(common)
    return np.logaddexp.reduce(terms) + np.log(common[1] - common[0])


def impg(typed, z, untyped):
    """The imputed z and r2pred of each untyped row."""
    every = correlations(np.vstack([typed, untyped]))
    among, across = every[: len(typed), : len(typed)], every[: len(typed), len(typed) :]
    weights = np.linalg.inv(among + 0.1 * np.eye(len(typed))) @ across
    return weights.T @ z, (weights * across).sum(axis=0)


def held_out_r2(typed, untyped):
    """Predict each sample from all the others, by ridge regression with an intercept."""
    filled = np.vstack([typed, untyped]).astype(float)
    filled[filled < 0] = np.nan
    filled = np.nan_to_num(filled - np.nanmean(filled, axis=1, keepdims=True))
    x, y = np.split(
        (filled / np.linalg.norm(filled, axis=1, keepdims=True)).T, [len(typed)], axis=1
    )
    errors = 0
    for sample in range(len(x)):
        others, known = np.delete(x, sample, 0), np.delete(y, sample, 0)
        centred = others - others.mean(0)
        slopes = centred.T @ np.linalg.solve(centred @ centred.T + 0.1 * np.eye(len(others)), known)
        errors += (y[sample] - known.mean(0) - (x[sample] - others.mean(0)) @ slopes) ** 2
    return (1 - errors).clip(0)


def haplotype_r2(first, second):
    """At the most likely haplotype frequencies, found by trying them all."""
    called = (first >= 0) & (second >= 0)
    a, b = first[called].mean() / 2, second[called].mean() / 2
    if not (0 < a < 1 and 0 < b < 1):
        return 0
    both = np.linspace(max(0, a + b - 1), min(a, b), 4001)
    frequency = {(1, 1): both, (1, 0): a - both, (0, 1): b - both, (0, 0): 1 - a - b + both}
    likelihood = 0
    for genotype, count in Counter(zip(first[called], second[called], strict=True)).items():
        chance = sum(
            frequency[one] * frequency[two]
            for one in frequency
            for two in frequency
            if (one[0] + two[0], one[1] + two[1]) == genotype
        )
        likelihood = likelihood + count * np.log(chance.clip(1e-300))
    return (both[np.argmax(likelihood)] - a * b) ** 2 / (a * (1 - a) * b * (1 - b))


def clump_leads(positions, p, dosages, r2, distance):
    kept, removed = [], set()
    for lead in np.argsort(p):
        if lead not in removed:
            kept.append(lead)
            removed |= {
                other
                for other in np.flatnonzero(np.abs(positions - positions[lead]) <= distance)
                if dosages is None or haplotype_r2(dosages[lead], dosages[other]) > r2
            }
    return sorted(kept)
