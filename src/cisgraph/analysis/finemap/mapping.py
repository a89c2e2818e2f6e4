"""One trait's loci, from their models to tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cisgraph.analysis.finemap import hmc
from cisgraph.analysis.finemap.credible import CredibleSet, credible_sets
from cisgraph.analysis.finemap.factors import given
from cisgraph.analysis.finemap.locus import Model
from cisgraph.analysis.finemap.options import FinemapOptions
from cisgraph.analysis.finemap.posterior import Posterior, posterior
from cisgraph.analysis.lapack import one_blas_thread
from cisgraph.analysis.normal import neg_log10_p_of
from cisgraph.analysis.tables import stacked
from cisgraph.arrays import Doubles
from cisgraph.progress import bar
from cisgraph.tally import Tally
from cisgraph.workers import spread

SETS = ["trait", "locus", "credible_set", "size", "lead", "pip", "coverage", "purity"]
_NO_PARAMETERS = pd.DataFrame(columns=["trait", *hmc.DRAWS])
MOST_R_HAT, MOST_ERROR = 1.05, 0.05


@dataclass(frozen=True, eq=False)
class Signal:
    """For each variant of a credible set's locus: its chance of being the signal under a flat
    prior, and its annotations' part of the log prior odds."""

    locus: str
    credible_set: int
    variants: pd.DataFrame
    chances: Doubles
    prior: Doubles


@dataclass(frozen=True, eq=False)
class Mapped:
    """One trait's part of a `Finemapping`."""

    table: pd.DataFrame
    sets: pd.DataFrame
    loci: pd.DataFrame
    parameters: pd.DataFrame
    signals: list[Signal]


def map_loci(
    trait: str,
    models: Sequence[Model],
    prior: hmc.Prior,
    options: FinemapOptions,
    threads: int,
    tally: Tally,
) -> Mapped:
    def fixed(weights: Doubles) -> list[Posterior]:
        def one(model: Model) -> Posterior:
            log_odds = model.log_odds(model.annotations.to_numpy(np.float64) @ weights)
            return posterior(model, log_odds, options)

        posteriors = []
        with bar("Fine-mapping", len(models)) as advance:
            for found in spread(one, models, min(threads, len(models))):
                posteriors.append(found)
                advance(1)
        return posteriors

    can_sample = len(prior.mean) > 0 and options.method in ("auto", "shotgun")
    parameters, weights = _NO_PARAMETERS.copy(), prior.mean
    with one_blas_thread():
        final = flat = fixed(0 * weights)
        if can_sample if options.hmc is None else options.hmc:
            effort = [len(it.sets) * (it.method == "shotgun") for it in flat]
            final, parameters = hmc.sample(models, effort, prior, options, threads)
            parameters.insert(0, "trait", trait)
            weights = parameters["mean"].to_numpy()[: len(weights)]
            unsettled = parameters["name"][parameters["r_hat"] > MOST_R_HAT]
            tally.names(f"R-hat over {MOST_R_HAT}, so raise --iterations", unsettled)
        elif weights.any():
            final = fixed(weights)
    columns, sets, loci, signals = [], [], [], []
    for model, found, plain in zip(models, final, flat, strict=True):
        credible, anchors = credible_sets(model.evidence, found, model.order, options)
        names = model.variants["variant"].to_numpy()
        columns.append(_columns(model, found, plain, credible))
        loci.append(_summary(model, names, found, len(credible)))
        prior_part = model.annotations.to_numpy(np.float64) @ weights
        for number, own in enumerate(credible, 1):
            lead = own.members[0]
            figures = names[lead], found.pip[lead], own.coverage, own.purity
            sets.append((trait, model.name, number, len(own.members), *figures))
            others = np.delete(anchors, np.abs(model.evidence.ld[0, lead, anchors]).argmax())
            chances = given(model.evidence, others, model.log_odds())[0]
            signals.append(Signal(model.name, number, model.variants, chances, prior_part))
    _report(loci, tally)

    variants = stacked([model.variants for model in models])
    owners = np.repeat([it.name for it in models], [len(it.order) for it in models])
    table = {"trait": trait, "locus": owners} | {name: it.array for name, it in variants.items()}
    table |= {name: np.concatenate([it[name] for it in columns]) for name in columns[0]}
    summaries = pd.DataFrame([{"trait": trait, **it} for it in loci])
    return Mapped(
        pd.DataFrame(table), pd.DataFrame(sets, columns=SETS), summaries, parameters, signals
    )


def _columns(
    model: Model, found: Posterior, flat: Posterior, sets: list[CredibleSet]
) -> dict[str, NDArray[Any]]:
    numbers, values = np.zeros(len(model.order), np.int64), model.annotations.to_numpy(np.float64)
    for number, own in enumerate(sets, 1):
        numbers[own.members] = number
    covers = (values == 1) & ((values == 0) | (values == 1)).all(axis=0)
    marks = np.full(len(numbers), "", object)
    for name, rows in zip(model.annotations.columns, covers.T, strict=True):
        marks[rows] = [f"{it}; {name}" if it else name for it in marks[rows]]
    lead = model.order[model.usable[model.order]][0]
    return {
        "z": model.z,
        "neg_log10_p": neg_log10_p_of(model.z),
        "pip": found.pip,
        "pip_flat": flat.pip,
        "credible_set": numbers,
        "r2_lead": np.square(model.evidence.ld[0, lead], dtype=np.float64).round(6),
        "check": np.select([model.dropped, model.flipped], ["outlier", "flipped"], ""),
        "annotations": marks,
    }


def _summary(model: Model, names: NDArray[Any], found: Posterior, sets: int) -> dict[str, Any]:
    return {
        **{"locus": model.name, "variants": len(names), "sets": sets},
        **{"causal": found.pip.sum(), "method": found.method, "error": found.error},
        **{"noise": model.noise, "inflation": model.inflation},
        **{"flipped": " ".join(names[model.flipped]), "outliers": " ".join(names[model.dropped])},
        "missing": " ".join(model.missing),
    }


def _report(loci: list[dict[str, Any]], tally: Tally) -> None:
    for column, reason in [
        ("flipped", "variants whose sign contradicts their neighbours', taken as flipped"),
        ("outliers", "variants whose z contradicts their neighbours', left out"),
        ("missing", "strong variants that cannot be used; their proxies get their probability"),
    ]:
        tally.names(reason, (name for locus in loci for name in locus[column].split()))
    doubtful = (it["locus"] for it in loci if it["noise"])
    tally.names("loci where z and LD disagree, so that the evidence is discounted", doubtful)
    unsettled = (it["locus"] for it in loci if it["error"] > MOST_ERROR)
    tally.names(f"loci where a PIP has a standard error over {MOST_ERROR}", unsettled)
    tally.count("loci with no credible set", sum(not it["sets"] for it in loci))
