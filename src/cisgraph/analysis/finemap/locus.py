"""A locus as it is given, and as the model sees it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cisgraph.analysis.finemap.agreement import CLOSEST_PAIR, Agreement, krls, reconcile
from cisgraph.analysis.finemap.factors import Evidence, Sets, variance_grid
from cisgraph.analysis.finemap.options import FinemapOptions
from cisgraph.arrays import Doubles

NAMING = ["variant", "chromosome", "position", "effect_allele", "other_allele"]
LEAST_PROXY_R = 0.7
# Where LD is in doubt, a larger s would let its errors pass for effects that cancel.
CAUTIOUS_VARIANCE = 36.0


@dataclass(frozen=True, eq=False)
class Study:
    """One ancestry's z and LD for some `rows` of a locus. `samples` is the size of its panel."""

    rows: NDArray[np.intp]
    z: Doubles
    ld: NDArray[np.float32]
    samples: int | None = None


@dataclass(frozen=True, eq=False)
class Locus:
    """`variants` has the columns of `NAMING`, and `annotations` a row for each of them.

    `missing` names strong variants that could not be used.
    """

    name: str
    variants: pd.DataFrame
    studies: Sequence[Study]
    annotations: pd.DataFrame
    missing: Sequence[str] = field(default=())


@dataclass(frozen=True, eq=False)
class Model:
    """`z` is as given, from the first study that has each variant."""

    name: str
    variants: pd.DataFrame
    annotations: pd.DataFrame
    missing: Sequence[str]
    z: Doubles
    evidence: Evidence
    usable: NDArray[np.bool_]
    order: Sets
    grid: tuple[Doubles, Doubles]
    flipped: NDArray[np.bool_]
    dropped: NDArray[np.bool_]
    noise: float
    inflation: float

    def log_odds(self, offsets: Doubles | float = 0.0) -> Doubles:
        """What annotations add is rescaled, so that they move the odds and leave their sum."""
        own = np.broadcast_to(offsets, self.usable.shape)[self.usable]
        mean = np.logaddexp.reduce(own) - np.log(len(own))
        return np.where(self.usable, self.intercept() + offsets - mean, -np.inf)

    def intercept(self) -> float:
        """One causal variant is expected, or one in a hundred."""
        return -float(np.log(max(int(self.usable.sum()), 100) - 1))


def model_of(locus: Locus, options: FinemapOptions) -> Model:
    count = len(locus.variants)
    given, strength = np.full(count, np.nan), np.zeros(count)
    for study in reversed(locus.studies):
        given[study.rows] = study.z
        strength[study.rows] += study.z**2
    order = np.lexsort((locus.variants["variant"].to_numpy(), -strength.round(9))).astype(np.int32)
    ranks, usable = np.argsort(order), np.zeros(count, bool)
    for study in locus.studies:
        usable[study.rows] |= np.abs(study.ld[np.argmin(ranks[study.rows])]) >= options.min_r

    studies, agreements = [], []
    flipped, dropped = np.zeros(count, bool), np.zeros(count, bool)
    for study in locus.studies:
        ld, nothing = study.ld, np.zeros(len(study.z), bool)
        if options.krls or options.trust_ld:
            ld, found = (
                krls(study.z, ld) if options.krls else ld,
                Agreement(study.z, nothing, nothing),
            )
        else:
            own_order = np.argsort(ranks[study.rows]).astype(np.int32)
            found = reconcile(study.z, ld, usable[study.rows], own_order, study.samples)
        flipped[study.rows] |= found.flipped
        dropped[study.rows] |= found.dropped
        studies.append(Study(study.rows, np.where(found.dropped, np.nan, found.z), ld))
        agreements.append(found)
    z, ld, is_known = _side_by_side(studies, count)
    inflation = max(it.inflation for it in agreements)
    variance = options.variance or (CAUTIOUS_VARIANCE if inflation > 1 else None)
    return Model(
        *(locus.name, locus.variants, locus.annotations, locus.missing, given),
        Evidence(z, ld, CLOSEST_PAIR if inflation > 1 else np.inf),
        *(usable & is_known, order, variance_grid(z, variance), flipped, dropped),
        *(max(it.noise for it in agreements), inflation),
    )


def _side_by_side(
    studies: Sequence[Study], count: int
) -> tuple[Doubles, NDArray[np.float32], NDArray[np.bool_]]:
    """z and LD of all variants in each study, and which variants some study has.

    A variant that a study lacks takes the place of its best proxy there, by the LD of the others,
    and so is neither favoured nor penalised. With no proxy it counts as a null variant.
    """
    if len(studies) == 1 and (studies[0].rows == np.arange(count)).all():
        return np.nan_to_num(studies[0].z)[None], studies[0].ld[None], ~np.isnan(studies[0].z)
    z, ld = np.zeros((len(studies), count)), np.zeros((len(studies), count, count), np.float32)
    is_known = np.zeros(z.shape, bool)
    for number, study in enumerate(studies):
        z[number, study.rows], is_known[number, study.rows] = study.z, ~np.isnan(study.z)
        ld[number][np.ix_(study.rows, study.rows)] = study.ld
    sources = np.tile(np.arange(count), (len(studies), 1))
    for source, known in zip(sources, is_known, strict=True):
        closeness = np.abs(ld[:, ~known]).max(axis=0) * known
        source[~known] = np.where(
            closeness.max(axis=1) >= LEAST_PROXY_R, closeness.argmax(axis=1), -1
        )
    for number, source in enumerate(sources):
        z[number] = np.where(source < 0, 0, z[number, source])
        ld[number] = ld[number][np.ix_(source, source)] * np.outer(source >= 0, source >= 0)
        np.fill_diagonal(ld[number], 1)
    return z, ld, is_known.any(axis=0)


def variant_keys(variants: pd.DataFrame) -> pd.Series[str]:
    """The place and the sorted alleles, which mean the same in any study; or else the name."""
    alleles = variants[["effect_allele", "other_allele"]].fillna("").astype(str)
    first, second = (alleles[name] for name in alleles)
    both = (first + ":" + second).where(first <= second, second + ":" + first)
    place = (
        variants["chromosome"].astype(str) + ":" + variants["position"].astype("Int64").astype(str)
    )
    return (
        (place + ":" + both).str.replace(r":+$|:(?=:)", "", regex=True).fillna(variants["variant"])
    )
