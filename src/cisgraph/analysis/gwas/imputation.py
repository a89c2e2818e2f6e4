"""z-scores of untyped variants from those of their neighbours (ImpG; Pasaniuc et al. 2014)."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.linalg import lapack

from cisgraph.analysis.gwas.genotypes import minor_frequencies, standardised
from cisgraph.analysis.gwas.matching import match, placed_by
from cisgraph.analysis.gwas.quality import require_whole
from cisgraph.analysis.gwas.variants import (
    ALLELES,
    Gwas,
    Panel,
    allele_names,
    codes,
    in_order,
    sites,
    taken,
    with_alleles,
)
from cisgraph.analysis.lapack import one_blas_thread
from cisgraph.analysis.normal import neg_log10_p_of
from cisgraph.arrays import Indices, Singles
from cisgraph.errors import InputError
from cisgraph.progress import bar
from cisgraph.tally import Tally
from cisgraph.threads import ordered_map

WINDOW, FLANK = 1_000_000, 250_000
RIDGE, MAF = 0.1, 0.01


def predict(typed: Singles, z: NDArray[np.float64], untyped: Singles) -> Singles:
    """For each untyped row its z, r2pred and held-out r². Rows are standardised genotypes.

    r2pred is the r² of a ridge regression on the samples that it was fitted to, and nears 1 for
    any variant once typed ones outnumber them. The other predicts each sample from the rest.
    """
    samples, scores = typed.shape[1], z.astype(np.float32)
    if len(typed) > samples:  # the same solution, from the smaller system
        inverse = _ridge_inverse(typed.T @ typed)
        weights, kept = inverse @ (scores @ typed), 1 - RIDGE * inverse.diagonal()
        residuals = untyped @ (RIDGE * inverse)
    else:
        solved = _ridge_inverse(typed @ typed.T) @ typed
        weights, kept = scores @ solved, np.einsum("ij,ij->j", typed, solved)
        residuals = untyped - untyped @ typed.T @ solved
    r2pred = 1 - np.einsum("ij,ij->i", untyped, residuals)
    residuals /= 1 - kept - 1 / samples  # each sample's leverage, with the mean's share
    held_out = 1 - np.einsum("ij,ij->i", residuals, residuals)
    return np.array([untyped @ weights, r2pred, held_out], np.float32)


def _ridge_inverse(gram: Singles) -> Singles:
    factor = np.linalg.cholesky(gram.astype(np.float64) + RIDGE * np.eye(len(gram)))
    whiten = lapack.dtrtri(factor, lower=1)[0]
    return np.asarray(whiten.T @ whiten, np.float32)


def impute(gwas: Gwas, panel: Panel, min_r2: float, threads: int, tally: Tally) -> Gwas:
    """The study's own rows, with r2pred 1, and the panel's other common variants."""
    if not 0 <= min_r2 < 1:
        raise InputError("the least r2 must be from 0 to below 1")
    gwas.require_signs()
    require_whole(gwas, "imputed z-scores")
    gwas = placed_by(observed(gwas, tally), panel)
    found = match(gwas, panel, tally, signed=True)
    z, site, own = gwas.z(found.rows) * found.sign, sites(panel.variants), sites(gwas.variants)
    typed_sites = site[found.panel_rows]
    spelled = np.asarray(allele_names(panel.variants).str.fullmatch("[ACGT]+"))
    wanted = np.logical_and(*(spelled[codes(panel.variants, it)] for it in ALLELES))
    wanted &= own[np.searchsorted(own, site).clip(max=len(own) - 1)] != site
    targets = np.flatnonzero(wanted)
    starts = site[targets] - (panel.variants["position"].to_numpy()[targets] - 1) % WINDOW
    firsts = np.flatnonzero(np.diff(starts, prepend=-1))
    windows = list(zip(starts[firsts].tolist(), np.split(targets, firsts[1:]), strict=False))

    def in_window(window: tuple[int, Indices]) -> tuple[Indices, Singles]:
        start, rows = window
        near = np.arange(*np.searchsorted(typed_sites, [start - FLANK, start + WINDOW + FLANK]))
        typed = panel.genotypes(found.panel_rows[near])
        if not (usable := minor_frequencies(typed) >= MAF).any():
            return rows[:0], np.empty((3, 0), np.float32)
        untyped = panel.genotypes(rows)
        common = minor_frequencies(untyped) >= MAF
        return rows[common], predict(
            standardised(typed[usable], panel.samples),
            z[near[usable]],
            standardised(untyped[common], panel.samples),
        )

    if not len(targets):
        raise InputError("the statistics have every variant of the panel; none is left to impute")
    results = []
    with one_blas_thread(), bar("Imputing", len(windows)) as advance:
        for result in ordered_map(in_window, windows, threads):
            results.append(result)
            advance(1)
    rows = np.concatenate([result[0] for result in results])
    imputed, r2pred, held_out = np.hstack([result[1] for result in results])
    good = (r2pred > min_r2) & ((held_out > min_r2) | (min_r2 == 0))
    tally.note(f"variants imputed: {good.sum():,}")
    tally.count(f"variants with r2pred up to {min_r2}, left out", int((r2pred <= min_r2).sum()))
    tally.count(
        f"further ones with a held-out r2 up to {min_r2}, left out",
        int((~good & (r2pred > min_r2)).sum()),
    )
    new = taken(panel.variants.drop(columns="row"), rows[good]).assign(
        neg_log10_p=neg_log10_p_of(imputed[good].astype(np.float64)),
        direction=np.sign(imputed[good]).astype(np.int8),
        r2pred=r2pred[good].clip(max=0.9999),
        r2_held_out=held_out[good].clip(0),
    )
    names = allele_names(gwas.variants).union(allele_names(new))
    parts = [gwas.variants.assign(r2pred=np.float32(1), r2_held_out=np.float32(1)), new]
    both = pd.concat([with_alleles(part, names) for part in parts], ignore_index=True)
    return replace(gwas, variants=in_order(both, tally))


def observed(gwas: Gwas, tally: Tally) -> Gwas:
    """Without imputed rows, whose z has a null variance below 1 and adds no evidence."""
    if "r2pred" not in gwas.variants:
        return gwas
    imputed = gwas.column("r2pred") < 1
    tally.count("imputed rows, passed over", int(imputed.sum()))
    return gwas.keep(~imputed, "leaving out imputed rows")
