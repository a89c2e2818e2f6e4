"""The settings of gene scoring. This module is light, for the commands' help."""

from dataclasses import dataclass
from typing import TypedDict

from cisgraph.analysis.checks import check_choice, check_range, check_seed

STATISTICS = ("sum", "max")
WIDEST_WINDOW = 1_000_000
FEWEST_DRAWS, MOST_DRAWS = 100, 100_000


class ScoreSettings(TypedDict, total=False):
    statistic: str
    window: int
    maf: float
    draws: int
    fusion_distance: int
    keep_mhc: bool
    seed: int


@dataclass(frozen=True)
class ScoreOptions:
    statistic: str = "sum"
    window: int = 50_000
    maf: float = 0.05
    draws: int = 2_000
    fusion_distance: int = 1_000_000
    keep_mhc: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        check_choice("statistic", self.statistic, STATISTICS)
        check_seed(self.seed)
        check_range("window", self.window, 0, WIDEST_WINDOW)
        check_range("minor allele frequency", self.maf, 0, 0.5)
        check_range("number of draws", self.draws, FEWEST_DRAWS, MOST_DRAWS)
        check_range("fusion distance", self.fusion_distance, 0, 10 * WIDEST_WINDOW)
