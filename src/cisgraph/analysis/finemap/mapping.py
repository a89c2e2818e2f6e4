"""One trait's loci, from their models to tables."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from cisgraph.analysis.enrichment.result import stacked
from cisgraph.analysis.finemap import hmc
from cisgraph.analysis.finemap.credible import credible_sets
from cisgraph.analysis.finemap.factors import Floats, given
from cisgraph.analysis.finemap.locus import Model, variant_keys
from cisgraph.analysis.finemap.options import FinemapOptions
from cisgraph.analysis.finemap.posterior import Posterior, posterior
from cisgraph.analysis.normal import neg_log10_p_of
from cisgraph.progress import bar
from cisgraph.tally import Tally
from cisgraph.threads import ordered_map

SETS = ["locus", "credible_set", "size", "lead", "pip", "coverage", "purity"]
SIGNALS = ["locus", "credible_set", "key", "variant", "chance", "prior"]
MOST_R_HAT, MOST_ERROR = 1.05, 0.05


@dataclass(frozen=True, eq=False)
class Mapped:
    """Tables as in `Finemapping`. `signals` has each set's chances under a flat prior."""

    table: pd.DataFrame
    sets: pd.DataFrame
    loci: pd.DataFrame
    signals: pd.DataFrame
    parameters: pd.DataFrame


def map_loci(
    models: Sequence[Model], prior: hmc.Prior, options: FinemapOptions, threads: int, tally: Tally
) -> Mapped:
    def fixed(weights: Floats) -> list[Posterior]:
        def one(model: Model) -> Posterior:
            log_odds = model.log_odds(model.annotations.to_numpy(np.float64) @ weights)
            rng = np.random.default_rng(options.seed)
            found = posterior(model.evidence, log_odds, model.order, options, rng)
            advance(1)
            return found

        with bar("Fine-mapping", len(models)) as advance:
            return list(ordered_map(one, models, min(threads, len(models))))

    can_sample = len(prior.mean) > 0 and options.method in ("auto", "shotgun")
    parameters, weights = pd.DataFrame(columns=hmc.DRAWS), prior.mean
    with threadpool_limits(1):
        final = flat = fixed(0 * weights)
        if can_sample if options.hmc is None else options.hmc:
            effort = [len(it.sets) * (it.method == "shotgun") for it in flat]
            final, parameters = hmc.sample(models, effort, prior, options, threads)
            weights = parameters["mean"].to_numpy()[: len(weights)]
            unsettled = parameters["name"][parameters["r_hat"] > MOST_R_HAT]
            tally.names(f"R-hat over {MOST_R_HAT}, so raise --iterations", unsettled)
        elif weights.any():
            final = fixed(weights)
    parts = [_tables(*it, weights, options) for it in zip(models, final, flat, strict=True)]
    table, sets, loci, signals = (stacked(list(it)) for it in zip(*parts, strict=True))
    _report(loci, tally)
    return Mapped(table, sets, loci, signals, parameters)


def _tables(
    model: Model, found: Posterior, flat: Posterior, weights: Floats, options: FinemapOptions
) -> tuple[pd.DataFrame, ...]:
    evidence, names = model.evidence, model.variants["variant"].to_numpy()
    sets, anchors = credible_sets(evidence, found, model.order, options)
    numbers, rows, signals = np.zeros(len(names), np.int64), [], [pd.DataFrame(columns=SIGNALS)]
    values = model.annotations.to_numpy(np.float64)
    keys = variant_keys(model.variants).to_numpy() if sets else names
    for number, own in enumerate(sets, 1):
        lead, numbers[own.members] = own.members[0], number
        rows.append(
            (
                model.name,
                number,
                len(own.members),
                names[lead],
                found.pip[lead],
                own.coverage,
                own.purity,
            )
        )
        others = np.delete(anchors, np.abs(evidence.ld[0, lead, anchors]).argmax())
        chances = given(evidence, others, model.log_odds())[0]
        kept = chances > 1e-12
        cells = model.name, number, keys[kept], names[kept], chances[kept], values[kept] @ weights
        signals.append(pd.DataFrame(dict(zip(SIGNALS, cells, strict=True))))

    labels = np.array(model.annotations.columns, object)
    is_flag = ((values == 0) | (values == 1)).all(axis=0)
    lead = model.order[model.usable[model.order]][0]
    table = pd.DataFrame(
        {
            "locus": model.name,
            **{name: cells.array for name, cells in model.variants.items()},
            "z": model.z,
            "neg_log10_p": neg_log10_p_of(model.z),
            "pip": found.pip,
            "pip_flat": flat.pip,
            "credible_set": numbers,
            "r2_lead": np.square(evidence.ld[0, lead], dtype=np.float64).round(6),
            "check": np.select([model.dropped, model.flipped], ["outlier", "flipped"], ""),
            "annotations": ["; ".join(labels[it]) for it in (values == 1) & is_flag]
            if len(labels)
            else "",
        }
    )
    summary = {
        **{"locus": model.name, "variants": len(names), "sets": len(sets)},
        **{"causal": found.pip.sum(), "method": found.method, "error": found.error},
        **{"noise": model.noise, "inflation": model.inflation},
        **{"flipped": " ".join(names[model.flipped]), "outliers": " ".join(names[model.dropped])},
        "missing": " ".join(model.missing),
    }
    return table, pd.DataFrame(rows, columns=SETS), pd.DataFrame([summary]), stacked(signals)


def _report(loci: pd.DataFrame, tally: Tally) -> None:
    for column, reason in [
        ("flipped", "variants whose sign contradicts their neighbours', taken as flipped"),
        ("outliers", "variants whose z contradicts their neighbours', left out"),
        ("missing", "strong variants that cannot be used; their proxies get their probability"),
    ]:
        tally.names(reason, " ".join(loci[column]).split())
    doubtful = loci["locus"][loci["noise"] > 0]
    tally.names("loci where z and LD disagree, so that the evidence is discounted", doubtful)
    unsettled = loci["locus"][loci["error"] > MOST_ERROR]
    tally.names(f"loci where a PIP has a standard error over {MOST_ERROR}", unsettled)
    tally.count("loci with no credible set", int((loci["sets"] == 0).sum()))
