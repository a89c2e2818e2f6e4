"""The ridge, cell-group and sparse models of one trait."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr, ndtri

from cisgraph.analysis.enrichment import selection
from cisgraph.analysis.enrichment.dependence import Dependence, flag_counts
from cisgraph.analysis.enrichment.design import Annotation, Design, design_at, tables_of
from cisgraph.analysis.enrichment.fitting import Fit, maximise
from cisgraph.analysis.enrichment.mixture import Mixture
from cisgraph.analysis.enrichment.options import BASELINE, SPARSITIES, EnrichOptions
from cisgraph.analysis.enrichment.result import PAIRS, PATH, WEIGHTS, Enrichment
from cisgraph.analysis.fdr import benjamini_hochberg
from cisgraph.analysis.gwas.quality import require_whole
from cisgraph.analysis.gwas.variants import Gwas, Panel, sites
from cisgraph.analysis.intervals import Positions
from cisgraph.analysis.lapack import one_blas_thread
from cisgraph.analysis.normal import LN10
from cisgraph.analysis.tables import stacked
from cisgraph.arrays import Doubles
from cisgraph.errors import InputError
from cisgraph.tally import Tally

FEWEST_VARIANTS = 1_000
LEVEL = 0.05
UNION = "\0union of "


class Problem:
    """Pruned variants with their annotations. Measures are scaled to a standard deviation of 1."""

    def __init__(
        self,
        design: Design,
        groups: Mapping[str, str],
        site: Positions,
        log_p: Doubles,
        errors: str,
        threads: int,
    ) -> None:
        """`groups` gives each annotation's. Any other column of the design is a covariate."""
        self.group_of, self._log_p, self._threads = groups, log_p, threads
        self.covered = dict(zip(design.flags, flag_counts(design.bits, 0).tolist(), strict=False))
        self.scales = dict(zip(design.measures, design.values.std(0, float).tolist(), strict=True))
        self.covered |= {it: int(np.count_nonzero(design.column(it))) for it in design.measures}
        self.estimable = [
            *(name for name in design.flags if 0 < self.covered[name] < len(design)),
            *(name for name in design.measures if np.ptp(design.column(name)) > 0),
        ]
        self.fixed = [name for name in self.estimable if groups.get(name, BASELINE) == BASELINE]
        # An annotation of no group is a group of its own.
        self.members: dict[str, list[str]] = defaultdict(list)
        for name in self.estimable:
            if groups.get(name, BASELINE) != BASELINE:
                self.members[groups[name] or name].append(name)
        self.unions = {
            group: names[0] if len(names) == 1 else UNION + group
            for group, names in self.members.items()
        }
        joined = [group for group, names in self.members.items() if len(names) > 1]
        rows = [np.flatnonzero(design.any_of(self.members[group])) for group in joined]
        self.covered |= {UNION + group: len(own) for group, own in zip(joined, rows, strict=True)}
        design = design.with_flags([UNION + group for group in joined], rows)
        spread = np.array([it or 1 for it in self.scales.values()], np.float32)
        centre = design.values.mean(0, float).astype(np.float32)
        self.design = replace(design, values=(design.values - centre) / spread)
        self._dependence = Dependence(self.design, site, threads) if errors == "ld" else None

    def mixture(self, names: Sequence[str]) -> Mixture:
        return Mixture(self.design, names, self._log_p, self._threads)

    def covariance(self, fit: Fit) -> pd.DataFrame:
        """Of the weights: the inverse of the observed information, widened for LD."""
        weights = slice(1, len(fit.names) + 1)
        widening = np.ones(len(fit.names))
        if self._dependence:
            residuals = self.mixture(fit.names).residuals(fit.parameters)
            widening = self._dependence.widening(fit.names, residuals)
        widened = fit.covariance[weights, weights] * np.outer(widening, widening)
        return pd.DataFrame(widened, fit.names, fit.names)

    def table(self, fit: Fit, covariance: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
        """A row for each of these columns, the most enriched first."""
        errors = pd.Series(np.sqrt(np.diag(covariance)), fit.names, float)
        table = pd.DataFrame({"weight": fit.weights, "se": errors}).reindex(list(names))
        table["z"] = table["weight"] / table["se"]
        table["p"] = 2 * ndtr(-table["z"].abs())
        table = table.assign(
            annotation=[name.removeprefix(UNION) for name in names],
            group=[self.group_of.get(name, name.removeprefix(UNION)) for name in names],
            q=benjamini_hochberg(table["p"]),
            variants=[self.covered[name] for name in names],
            scale=[self.scales.get(name, 1.0) for name in names],
        )
        return table[WEIGHTS].sort_values(["z", "annotation"], ascending=[False, True])


def enrich(
    trait: str,
    gwas: Gwas,
    annotations: Sequence[Annotation],
    build: str,
    panel: Panel | None,
    options: EnrichOptions,
    threads: int,
    tally: Tally,
) -> Enrichment:
    require_whole(gwas, "enrichments")
    tables = tables_of(annotations)
    gwas = selection.with_positions(gwas, tables, panel, build, tally)
    gwas = selection.usable(gwas, tables, options.keep_mhc, tally)
    rows, covariates = selection.pruned(gwas, panel, options.pruning, threads, tally)
    if len(rows) < FEWEST_VARIANTS:
        raise InputError(
            f"{len(rows):,} variants are left, and enrichment needs {FEWEST_VARIANTS:,}, "
            "from many loci"
        )
    summary = {"variants": len(gwas), "pruned": len(rows), "signal": selection.has_signal(gwas)}
    found = [pd.DataFrame(columns=it) for it in (WEIGHTS, WEIGHTS, WEIGHTS, PATH, PAIRS)]
    fitted = dict.fromkeys(["base_rate", "alpha", "likelihood", "sparsity"], np.nan)
    if summary["signal"]:
        site, log_p = sites(gwas.variants)[rows], -LN10 * gwas.column("neg_log10_p")[rows]
        design = design_at(annotations, site).with_measures(covariates)
        groups = {annotation.name: annotation.group for annotation in annotations}
        with one_blas_thread():
            problem = Problem(design, groups, site, log_p, options.errors, threads)
            del design
            found, fitted = fit_models(problem, options.sparsity, tally)
    else:
        tally.note("no enrichment: the p-values are no smaller than chance would make them")
    found.append(pd.DataFrame([summary | fitted]))
    table, groups_table, sparse, path, pairs, overall = (
        it.assign(trait=trait)[["trait", *it]].reset_index(drop=True) for it in found
    )
    return Enrichment(table, groups_table, sparse, path, pairs, overall)


def fit_models(
    problem: Problem, sparsity: float | None, tally: Tally
) -> tuple[list[pd.DataFrame], dict[str, float]]:
    """The tables of `Enrichment` but the summary, and the figures for that."""
    names, usable = list(problem.group_of), set(problem.estimable)
    empty = {name for name in names if not problem.covered[name]}
    tally.names("not estimable, as they cover no variant (too small, or on another build?)", empty)
    tally.names("not estimable, as they are the same at every variant", {*names} - usable - empty)
    if usable.isdisjoint(names):
        raise InputError("no annotation covers some variants and not others; check their build")
    baseline = [name for name in names if problem.group_of[name] == BASELINE]

    coarse = maximise(problem.mixture([*problem.fixed, *problem.unions.values()]))
    is_same = usable == {*coarse.names}
    ridge = coarse if is_same else maximise(problem.mixture(problem.estimable), start=coarse)
    covariances = {"groups": problem.covariance(coarse)}
    covariances["ridge"] = covariances["groups"] if is_same else problem.covariance(ridge)
    table = problem.table(ridge, covariances["ridge"], names)
    groups = problem.table(coarse, covariances["groups"], [*baseline, *problem.unions.values()])

    z = {group: float(groups["z"][column]) for group, column in problem.unions.items()}
    fits = _sparse_path(problem, z, coarse, ridge)
    path = []
    for level, (fit, covariance) in fits.items():
        scores: pd.Series[float] = fit.weights / np.sqrt(np.diag(covariance))
        for group, members in problem.members.items():
            active = members[0] in scores
            path.append((level, group, active, scores[members].sum() if active else 0.0, fit.value))
    sparsity = sparsity or max(reversed(fits), key=lambda level: fits[level][0].value)
    fit, covariances["sparse"] = fits[sparsity]
    sparse = problem.table(fit, covariances["sparse"], names)
    sparse.loc[[*usable.intersection(names).difference(fit.names)], "weight"] = 0.0

    if not any((it["q"] < LEVEL)[it["z"] > 0].any() for it in (table, groups)):
        tally.note(f"no enrichment reaches q < {LEVEL}, so the order of the rows means little")
    pairs = stacked([_pairs(model, it, names) for model, it in covariances.items()])
    figures = {"base_rate": expit(ridge.parameters[0]), "alpha": ridge.parameters[-1]}
    tables = [table, groups, sparse, pd.DataFrame(path, columns=PATH), pairs]
    return tables, figures | {"likelihood": ridge.value, "sparsity": sparsity}


def _sparse_path(
    problem: Problem, z: Mapping[str, float], coarse: Fit, ridge: Fit
) -> dict[float, tuple[Fit, pd.DataFrame]]:
    """A group is active if its z is near enough to the best, and significant by itself."""
    least = -ndtri(LEVEL / max(len(z), 1))
    by_groups: dict[tuple[str, ...], tuple[Fit, pd.DataFrame]] = {}
    fits, start = {}, coarse
    for level in reversed(SPARSITIES):
        active = tuple(it for it in z if z[it] > max(least, level * max(z.values())))
        if active not in by_groups:
            start = sparse_fit(problem, [problem.members[it] for it in active], start, ridge)
            by_groups[active] = start, problem.covariance(start)
        fits[level] = by_groups[active]
    return dict(reversed(fits.items()))


def sparse_fit(problem: Problem, groups: list[list[str]], start: Fit, ridge: Fit) -> Fit:
    """The group lasso over these groups. Any that it sets to 0 is left out of the result."""
    names = [*problem.fixed, *(name for group in groups for name in group)]
    fit = maximise(problem.mixture(names), groups, start, ridge.weights.to_dict())  # type: ignore[arg-type]
    kept = [group for group in groups if np.linalg.norm(fit.weights[group]) > 1e-3]
    return fit if len(kept) == len(groups) else sparse_fit(problem, kept, fit, ridge)


def _pairs(model: str, covariance: pd.DataFrame, annotations: Sequence[str]) -> pd.DataFrame:
    wanted = set(annotations)
    columns = [name for name in covariance.index if name in wanted or name.startswith(UNION)]
    values = covariance.loc[columns, columns].to_numpy()
    precision = np.linalg.inv(values)
    partial = -precision / np.sqrt(np.outer(precision.diagonal(), precision.diagonal()))
    np.fill_diagonal(partial, 1)
    names = pd.Index([name.removeprefix(UNION) for name in columns], dtype=str)
    first, second = np.triu_indices(len(names))
    cells = model, names[first], names[second], values[first, second], partial[first, second]
    return pd.DataFrame(dict(zip(PAIRS, cells, strict=True)))
