"""The settings of a connectivity run, with the defaults that commands and Python share."""

from dataclasses import dataclass
from typing import Literal, TypedDict

from cisgraph.analysis.checks import check_choice, check_seed
from cisgraph.errors import InputError
from cisgraph.threads import available_cores

NullName = Literal["matched", "published"]
NULLS = ("matched", "published")
MOST_PERMUTATIONS = 10_000_000
MEMORY_GB, BASE_GB, NETWORK_GB, HELD_GB = 4.0, 0.8, 0.4, 0.06


class ConnectivitySettings(TypedDict, total=False):
    """The fields of `ConnectivityOptions`, as keyword arguments."""

    null: NullName
    permutations: int | None
    keep_mhc: bool
    keep_tfs: bool
    keep_xy: bool
    top_fraction: float
    neighbour_distance: int
    seed: int


@dataclass(frozen=True)
class ConnectivityOptions:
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


@dataclass(frozen=True)
class Resources:
    """What a run may use. It has no bearing on the result."""

    threads: int | None = None
    memory_gb: float = MEMORY_GB

    def __post_init__(self) -> None:
        if self.threads is not None and self.threads < 1:
            raise InputError("threads must be at least 1")
        if not 1 <= self.memory_gb <= 10**6:
            raise InputError("the memory must be at least 1 GB")

    @property
    def cores(self) -> int:
        return self.threads or available_cores()

    def most_networks(self, only_held: bool) -> int:
        """Of the published size, in work here or held while a worker has them."""
        return max(1, int((self.memory_gb - BASE_GB) / (HELD_GB if only_held else NETWORK_GB)))
