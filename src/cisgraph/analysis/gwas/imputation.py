"""z-scores of untyped variants from those of their neighbours (ImpG; Pasaniuc et al. 2014)."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.linalg import lapack
from threadpoolctl import threadpool_limits

from cisgraph.analysis.gwas.genotypes import is_common, standardised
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
from cisgraph.analysis.lapack import Singles
from cisgraph.analysis.normal import neg_log10_p_of
from cisgraph.errors import InputError
from cisgraph.network import Indices
from cisgraph.progress import bar
from cisgraph.tally import Tally
from cisgraph.threads import ordered_map

WINDOW, FLANK = 1_000_000, 250_000
RIDGE, MAF = 0.1, 0.01


def predict(typed: Singles, z: NDArray[np.float64], untyped: Singles) -> tuple[Singles, Singles]:
    """z and r2pred of the untyped rows. Rows are standardised genotypes."""
    over_samples = len(typed) > typed.shape[1]  # the same solution, from the smaller system
    gram = (typed.T @ typed if over_samples else typed @ typed.T).astype(np.float64)
    factor = np.linalg.cholesky(gram + RIDGE * np.eye(len(gram)))
    whiten = lapack.dtrtri(factor, lower=1)[0].astype(np.float32)
    scores = z.astype(np.float32)
    if over_samples:
        projected, scores = untyped @ whiten.T, scores @ typed
    else:
        projected = untyped @ (whiten @ typed).T
    squares = np.einsum("ij,ij->i", projected, projected)
    return projected @ (whiten @ scores), 1 - RIDGE * squares if over_samples else squares


def impute(gwas: Gwas, panel: Panel, min_r2pred: float, threads: int, tally: Tally) -> Gwas:
    """The study's own rows, with r2pred 1, and the panel's other common variants."""
    if not 0 <= min_r2pred < 1:
        raise InputError("the least r2pred must be from 0 to below 1")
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
    windows = np.split(targets, np.flatnonzero(np.diff((site[targets] - 1) // WINDOW)) + 1)

    def in_window(rows: Indices) -> tuple[Indices, Singles, Singles]:
        start = (site[rows[0]] - 1) // WINDOW * WINDOW + 1
        near = np.arange(*np.searchsorted(typed_sites, [start - FLANK, start + WINDOW + FLANK]))
        typed = panel.genotypes(found.panel_rows[near])
        if not (usable := is_common(typed, MAF)).any():
            return rows[:0], np.empty(0, np.float32), np.empty(0, np.float32)
        untyped = panel.genotypes(rows)
        common = is_common(untyped, MAF)
        return rows[common], *predict(
            standardised(typed[usable], panel.samples),
            z[near[usable]],
            standardised(untyped[common], panel.samples),
        )

    if not len(targets):
        raise InputError("the statistics have every variant of the panel; none is left to impute")
    results = []
    with threadpool_limits(1), bar("Imputing", len(windows)) as advance:
        for result in ordered_map(in_window, windows, threads):
            results.append(result)
            advance(1)
    rows, imputed, r2pred = map(np.concatenate, zip(*results, strict=True))
    good = r2pred > min_r2pred
    tally.note(f"variants imputed: {good.sum():,}")
    tally.count(f"variants with r2pred up to {min_r2pred}, left out", int((~good).sum()))
    new = taken(panel.variants.drop(columns="row"), rows[good]).assign(
        neg_log10_p=neg_log10_p_of(imputed[good].astype(np.float64)),
        direction=np.sign(imputed[good]).astype(np.int8),
        r2pred=r2pred[good].clip(max=0.9999),
    )
    names = allele_names(gwas.variants).union(allele_names(new))
    parts = [gwas.variants.assign(r2pred=np.float32(1)), new]
    both = pd.concat([with_alleles(part, names) for part in parts], ignore_index=True)
    return replace(gwas, variants=in_order(both, tally))


def observed(gwas: Gwas, tally: Tally) -> Gwas:
    """Without imputed rows, whose z has a null variance below 1 and adds no evidence."""
    if "r2pred" not in gwas.variants:
        return gwas
    imputed = gwas.column("r2pred") < 1
    tally.count("imputed rows, passed over", int(imputed.sum()))
    return gwas.keep(~imputed, "leaving out imputed rows")
