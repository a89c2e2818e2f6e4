"""Summary statistics and reference panels in memory."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cisgraph.analysis.gwas.genotypes import Packed, frequencies
from cisgraph.analysis.intervals import CHROMOSOME_SPACING, CHROMOSOMES, Positions
from cisgraph.analysis.normal import absolute_z
from cisgraph.arrays import Indices
from cisgraph.errors import InputError
from cisgraph.tally import Tally

ALLELES = ("effect_allele", "other_allele")
COMPLEMENTS = {"A": "T", "C": "G", "G": "C", "T": "A"}
UNPLACED = len(CHROMOSOMES) * CHROMOSOME_SPACING
ROWS_AT_ONCE = 20_000


def codes(variants: pd.DataFrame, column: str) -> Indices:
    found: Indices = variants[column].array.codes
    return found


def allele_names(variants: pd.DataFrame) -> pd.Index[str]:
    """Both columns of alleles have these sorted categories, with "" for an unknown allele."""
    return variants["effect_allele"].cat.categories


def sites(variants: pd.DataFrame) -> Positions:
    """Positions on one axis. Variants with only an rsID follow, from `UNPLACED` on."""
    chromosomes = codes(variants, "chromosome")
    found = chromosomes.astype(np.int64) * CHROMOSOME_SPACING
    found += variants["position"].to_numpy()
    unplaced = np.flatnonzero(chromosomes < 0)
    found[unplaced] = UNPLACED + variants["rs"].to_numpy()[unplaced].astype(np.int64)
    return found


def taken(variants: pd.DataFrame, rows: Indices | NDArray[np.bool_]) -> pd.DataFrame:
    return pd.DataFrame({name: it.array[rows] for name, it in variants.items()}, copy=False)


def bases(variants: pd.DataFrame, column: str) -> Indices:
    """0 to 3 for A, C, G and T, so that complements add up to 3; -1 for any other allele."""
    numbers = pd.Index(list(COMPLEMENTS)).get_indexer(allele_names(variants)).astype(np.int8)
    return numbers[codes(variants, column)]


def is_palindromic(variants: pd.DataFrame) -> NDArray[np.bool_]:
    effect, other = (bases(variants, column) for column in ALLELES)
    palindromic: NDArray[np.bool_] = effect + other == 3
    return palindromic


def with_alleles(variants: pd.DataFrame, names: pd.Index[str]) -> pd.DataFrame:
    """The same variants, with these categories of alleles."""
    return variants.assign(**{it: variants[it].cat.set_categories(names) for it in ALLELES})


def in_order(variants: pd.DataFrame, tally: Tally) -> pd.DataFrame:
    """Sorted by site, with one row for each variant whatever order the rows came in."""
    site = sites(variants)
    order = np.arange(len(site)) if (site[1:] >= site[:-1]).all() else np.argsort(site)
    follows = np.diff(site[order]) == 0
    shared = np.flatnonzero(np.r_[False, follows] | np.r_[follows, False])
    if len(shared):
        rows = order[shared]
        ranked, kept = _one_row_each(taken(variants, rows), site[rows], tally)
        order[shared] = np.where(kept, rows[ranked], -1)
        order = order[order >= 0]
    unmoved = len(order) == len(site) and (order[1:] > order[:-1]).all()
    return variants if unmoved else taken(variants, order)


def _one_row_each(
    variants: pd.DataFrame, site: Positions, tally: Tally
) -> tuple[Indices, NDArray[np.bool_]]:
    """An order for rows that share sites, and which to keep in that order."""
    effect, other = (bases(variants, column).astype(np.int64) for column in ALLELES)
    is_snv = (effect >= 0) & (other >= 0)
    # An SNV is the same on either strand and in either order. Swapped indels may be two variants.
    spellings = [4 * effect + other, 15 - 4 * effect - other]
    own = np.where(effect + other == 3, spellings[0], np.minimum(*spellings))
    spellings = [4 * other + effect, 15 - 4 * other - effect]
    swapped = np.where(effect + other == 3, spellings[0], np.minimum(*spellings))
    first, second = (codes(variants, column).astype(np.int64) for column in ALLELES)
    identity = np.where(is_snv, np.minimum(own, swapped), 16 + (first << 31) + second)
    direction = variants["direction"].to_numpy() if "direction" in variants else 0
    rows = pd.DataFrame(
        {
            "site": site,
            "identity": identity,
            "strength": variants["neg_log10_p"].to_numpy(),
            "aligned": np.where(is_snv & (swapped < own), -1, 1) * direction,
        }
    )
    statement = rows.columns.tolist()
    ranked = rows.join(variants).sort_values([*statement, *variants.columns])
    copy = ranked.duplicated(statement).to_numpy()
    conflict = np.zeros(len(ranked), bool)
    conflict[~copy] = ranked[~copy].duplicated(["site", "identity"], keep=False)
    tally.count("copies of another row, left out", int(copy.sum()))
    tally.count("rows of one variant that disagree, left out", int(conflict.sum()))
    return ranked.index.to_numpy(), ~copy & ~conflict


@dataclass(frozen=True, eq=False)
class Gwas:
    """A study's `variants`, sorted by place.

    They have `chromosome`, `position`, `rs` (the number of the rsID, or 0), `effect_allele`,
    `other_allele` and `neg_log10_p`. What else the file gives is in `direction` (1, -1, or 0 if
    unknown), `beta`, `se`, `frequency`, `n` or `n_eff`, `info`, `r2pred`, `r2_held_out` and
    `clump_size`.

    `doubt` says why the file's effects have no known allele, if so.
    """

    variants: pd.DataFrame
    build: str | None
    forward_strand: bool = False
    doubt: str = ""

    def __len__(self) -> int:
        return len(self.variants)

    def column(self, name: str) -> NDArray[Any]:
        return self.variants[name].to_numpy()

    @property
    def is_signed(self) -> bool:
        return "direction" in self.variants

    def z(self, rows: Indices | slice = slice(None)) -> NDArray[np.float64]:
        """Signed z of the effect allele, or NaN. Its size is from p, which files round less."""
        self.require_signs()
        size, direction = absolute_z(self.column("neg_log10_p")[rows]), self.column("direction")
        return np.where((direction[rows] == 0) & (size > 0), np.nan, size * direction[rows])

    def require_signs(self) -> None:
        if not self.is_signed:
            raise InputError(
                self.doubt or "this needs signed effects, and the statistics have only p-values"
            )

    def keep(self, rows: Indices | NDArray[np.bool_], step: str) -> Self:
        kept = taken(self.variants, rows)
        if kept.empty:
            raise InputError(f"no variant is left after {step}")
        return replace(self, variants=kept)


@dataclass(frozen=True, eq=False)
class Panel:
    """Reference genotypes, which are read as they are needed.

    `variants` are sorted by place and named as in `Gwas`; the counted allele is `effect_allele`.
    `read` takes values of their `row`.
    """

    variants: pd.DataFrame
    samples: int
    build: str
    read: Callable[[Indices], Packed] = field(repr=False)

    def __len__(self) -> int:
        return len(self.variants)

    def genotypes(self, variants: Indices) -> Packed:
        return self.read(self.variants["row"].to_numpy()[variants])

    def frequencies(self, variants: Indices) -> NDArray[np.float64]:
        pieces = np.array_split(variants, len(variants) // ROWS_AT_ONCE + 1)
        return np.concatenate([frequencies(self.genotypes(piece)) for piece in pieces])


def variant_names(variants: pd.DataFrame) -> list[str]:
    """The rsID, or else the place and the known alleles, in sorted order."""
    columns = (variants[it].tolist() for it in ("rs", "chromosome", "position", *ALLELES))
    return [
        f"rs{rs}" if rs else ":".join([chromosome, str(position), *sorted(filter(None, alleles))])
        for rs, chromosome, position, *alleles in zip(*columns, strict=True)
    ]
