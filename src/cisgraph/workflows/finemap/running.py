"""Fine-mapping of loci from any source."""

import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from cisgraph.analysis.enrichment.design import Annotation, design_at
from cisgraph.analysis.enrichment.result import Enrichment
from cisgraph.analysis.finemap.hmc import Prior
from cisgraph.analysis.finemap.locus import Locus, Model, model_of
from cisgraph.analysis.finemap.mapping import Mapped, map_loci
from cisgraph.analysis.finemap.options import FinemapOptions
from cisgraph.analysis.finemap.regions import cut_loci
from cisgraph.analysis.finemap.result import Finemapping
from cisgraph.analysis.finemap.sharing import shared_signals
from cisgraph.analysis.gwas.variants import Gwas, Panel
from cisgraph.analysis.intervals import Intervals, Positions
from cisgraph.analysis.lapack import one_blas_thread
from cisgraph.analysis.tables import stacked
from cisgraph.circuit import PLACE
from cisgraph.errors import InputError
from cisgraph.tally import Tally
from cisgraph.threads import available_cores, ordered_map

LD_IN_MEMORY = 2**29
NO_GENES = pd.DataFrame(columns=["symbol", *PLACE])


@dataclass(frozen=True, eq=False)
class Weights:
    """By annotation: the mean and covariance of the weights, and the unit that they are per."""

    mean: pd.Series[float]
    covariance: pd.DataFrame
    scale: pd.Series[float]


def weights_of(enrichment: Enrichment, model: str, trait: str | None = None) -> Weights:
    """Stage 1's weights that are not 0."""
    table, pairs = enrichment.weights(model), enrichment.pairs
    traits = enrichment.summary["trait"].tolist()
    if trait not in traits and len(traits) > 1:
        raise InputError(f"the enrichment is of several traits, and none is named {trait!r}")
    trait = trait if trait in traits else traits[0]
    table = table[table["trait"] == trait].dropna(subset="z").set_index("annotation")
    pairs = pairs[(pairs["trait"] == trait) & (pairs["model"] == model)]
    upper = pairs.pivot_table("covariance", "annotation", "other") if len(table) else pd.DataFrame()
    covariance = upper.combine_first(upper.T).reindex(index=table.index, columns=table.index)
    return Weights(table["weight"].astype(float), covariance, table["scale"].astype(float))


def annotator(
    annotations: Sequence[Annotation], weights: Weights | None
) -> Callable[[Positions], pd.DataFrame]:
    by_name = {annotation.name: annotation for annotation in annotations}
    names = list(by_name if weights is None else weights.mean.index)
    if lacking := [name for name in names if name not in by_name]:
        raise InputError(f"the enrichment has a weight for {lacking[0]!r}, which is not given")

    def annotate(site: Positions) -> pd.DataFrame:
        design = design_at([by_name[name] for name in names], site)
        values = pd.DataFrame(
            {it: design.column(it) for it in names}, pd.RangeIndex(len(site)), dtype=np.float32
        )
        return values.fillna(values.mean()).fillna(0)

    return annotate


def _models(loci: Iterable[Locus], options: FinemapOptions, threads: int) -> list[Model]:
    """Past some size LD waits in a temporary file, of which a search reads only a few rows."""
    models: list[Model] = []
    spilled, held = {}, 0
    with tempfile.TemporaryFile() as file, one_blas_thread():
        for model in ordered_map(lambda locus: model_of(locus, options), loci, min(threads, 2)):
            if (held := held + model.evidence.ld.nbytes) > LD_IN_MEMORY and models:
                spilled[len(models)] = file.tell() // 4, model.evidence.ld.shape
                model.evidence.ld.tofile(file)
                model = replace(model, evidence=model.evidence._replace(ld=np.empty(0, np.float32)))
            models.append(model)
        file.flush()
        whole = np.asarray(np.memmap(file, np.float32, "c")) if spilled else np.empty(0, np.float32)
    for number, (first, shape) in spilled.items():
        ld = whole[first : first + int(np.prod(shape))].reshape(shape)
        models[number] = replace(models[number], evidence=models[number].evidence._replace(ld=ld))
    return models


def map_trait(
    trait: str,
    loci: Iterable[Locus],
    weights: Weights | None,
    options: FinemapOptions,
    threads: int | None,
    tally: Tally,
) -> Mapped:
    """Without `weights`, those of any annotations have a standard normal prior."""
    threads = threads or available_cores()
    models = _models(loci, options, threads)
    names = models[0].annotations.columns
    if odd := [it.name for it in models if {*it.annotations} != {*names}]:
        raise InputError(f"{odd[0]} has other annotations than {models[0].name}")
    prior = Prior(np.zeros(len(names)), np.eye(len(names)))
    if len(names):
        values = pd.concat([model.annotations for model in models])[names]
        is_flag = values.isin([0, 1]).all()
        centre, scale = values.mean().mask(is_flag, 0), values.std().mask(is_flag, 1)
        if weights is not None:
            prior = Prior(
                *(np.asarray(it, np.float64) for it in (weights.mean, weights.covariance))
            )
        scale = scale.fillna(1).replace(0, 1) if weights is None else weights.scale
        models = [
            replace(it, annotations=(it.annotations[names] - centre) / scale) for it in models
        ]
    tally.note(f"annotations in the prior: {len(names):,}" if len(names) else "the prior is flat")
    mapped = map_loci(trait, models, prior, options, threads, tally)
    tally.log(f"Fine-mapped {trait}: {len(mapped.sets):,} credible set(s) in {len(models):,} loci")
    return mapped


def map_studies(
    trait: str,
    studies: Sequence[tuple[Gwas, Panel]],
    regions: pd.DataFrame,
    annotations: Sequence[Annotation],
    weights: Weights | None,
    options: FinemapOptions,
    threads: int | None,
) -> Mapped:
    if len({panel.build for _, panel in studies}) > 1:
        raise InputError("the panels are on different builds; lift one with --chain")
    tally = Tally()
    loci = cut_loci(studies, regions, annotator(annotations, weights), tally)
    return map_trait(trait, loci, weights, options, threads, tally)


def finished(
    traits: Mapping[str, Mapped], genes: pd.DataFrame, coverage: float, run: str | None = None
) -> Finemapping:
    table, sets, loci, parameters = (
        stacked([getattr(mapped, name) for mapped in traits.values()])
        for name in ("table", "sets", "loci", "parameters")
    )
    if len(genes):
        places = table.dropna(subset="chromosome").groupby(["locus", "chromosome"])["position"]
        spans = places.agg(start="min", end="max").reset_index()
        genes = genes[Intervals.of(genes).touches(Intervals.of(spans).widened(1, 0))]
    shared = shared_signals(traits, coverage)
    return Finemapping(table, sets, loci, parameters, *shared, genes.reset_index(drop=True), run)
