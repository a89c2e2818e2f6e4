"""The settings of a connectivity run, with the defaults that commands and Python share."""

from dataclasses import dataclass
from typing import Literal, TypedDict

from cisgraph.analysis.checks import check_choice, check_seed
from cisgraph.errors import InputError

NullName = Literal["matched", "published"]
NULLS = ("matched", "published")
MOST_PERMUTATIONS = 10_000_000


class Settings(TypedDict, total=False):
    """The fields of `Options`, as keyword arguments."""

    null: NullName
    permutations: int | None
    keep_mhc: bool
    keep_tfs: bool
    keep_xy: bool
    top_fraction: float
    neighbour_distance: int
    seed: int


@dataclass(frozen=True)
class Options:
    null: NullName = "matched"
    permutations: int | None = None
    keep_mhc: bool = False
    keep_tfs: bool = False
    keep_xy: bool = False
    top_fraction: float = 0.2
    neighbour_distance: int = 2_000_000
    seed: int = 0

    def __post_init__(self) -> None:
        check_choice("null", self.null, NULLS)
        if self.permutations is not None and not 2 <= self.permutations <= MOST_PERMUTATIONS:
            raise InputError(f"permutations must lie between 2 and {MOST_PERMUTATIONS:,}")
        if not 0 < self.top_fraction <= 1:
            raise InputError("the top fraction must be above 0 and at most 1")
        if not 0 <= self.neighbour_distance <= 10**9:
            raise InputError("the neighbour distance must lie between 0 and 1,000,000,000 bases")
        check_seed(self.seed)
