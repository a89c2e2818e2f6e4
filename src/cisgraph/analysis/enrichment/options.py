"""The settings of annotation enrichment and of loci. This module is light, for the help."""

from dataclasses import dataclass
from typing import TypedDict

from cisgraph.analysis.checks import check_choice
from cisgraph.errors import InputError

MODELS = ("ridge", "groups", "sparse")
PRIORS = ("sparse", "ridge", "flat")
PRUNINGS = ("blind", "by-p", "none")
ERRORS = ("ld", "independent")
SPARSITIES = tuple(step / 10 for step in range(1, 10))
BASELINE = "baseline"
FLANK = 500
SET_SIZES = (5, 2_000)
SIMILARITIES = ("enrichment", "blocks")
MOST_ANNOTATIONS = 2_000


class EnrichSettings(TypedDict, total=False):
    pruning: str
    errors: str
    sparsity: float | None
    keep_mhc: bool


@dataclass(frozen=True)
class EnrichOptions:
    """A `sparsity` of None is the one with the highest penalised likelihood."""

    pruning: str = PRUNINGS[0]
    errors: str = ERRORS[0]
    sparsity: float | None = 0.9
    keep_mhc: bool = False

    def __post_init__(self) -> None:
        check_choice("pruning", self.pruning, PRUNINGS)
        check_choice("kind of errors", self.errors, ERRORS)
        if self.sparsity not in (None, *SPARSITIES):
            raise InputError("the sparsity must be one of 0.1, 0.2, ..., 0.9")


class LocusSettings(TypedDict, total=False):
    min_ppa: float
    max_p: float
    distance: int
    keep_mhc: bool


@dataclass(frozen=True)
class LocusOptions:
    min_ppa: float = 0.6
    max_p: float = 1e-5
    distance: int = 100_000
    keep_mhc: bool = False

    def __post_init__(self) -> None:
        if not (0 <= self.min_ppa < 1 and 0 < self.max_p <= 1 and 0 < self.distance <= 10**7):
            raise InputError("PPA and p must lie between 0 and 1, and the distance up to 10 Mb")
