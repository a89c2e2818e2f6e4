"""The settings of fine-mapping. This module is light, for the commands' help."""

from dataclasses import dataclass
from typing import TypedDict

from cisgraph.analysis.checks import check_choice, check_range, check_seed
from cisgraph.errors import InputError

METHODS = ("auto", "shotgun", "enumerate", "importance")
MOST_VARIANTS = 20_000
HIT_P, HIT_DISTANCE = 5e-8, 250_000


class FinemapSettings(TypedDict, total=False):
    method: str
    max_causal: int
    variance: float | None
    coverage: float
    min_purity: float
    hmc: bool | None
    iterations: int
    trust_ld: bool
    krls: bool
    min_r: float
    seed: int


@dataclass(frozen=True)
class FinemapOptions:
    """With `hmc` None, the weights are sampled wherever there are annotations."""

    method: str = METHODS[0]
    max_causal: int = 5
    variance: float | None = None
    coverage: float = 0.95
    min_purity: float = 0.5
    hmc: bool | None = None
    iterations: int = 500
    trust_ld: bool = False
    krls: bool = False
    min_r: float = 0.0
    seed: int = 0

    def __post_init__(self) -> None:
        check_choice("method", self.method, METHODS)
        check_seed(self.seed)
        check_range("most causal variants", self.max_causal, 1, 15)
        check_range("variance", 1 if self.variance is None else self.variance, 0.01, 10**7)
        check_range("coverage", self.coverage, 0.5, 0.999)
        check_range("purity", self.min_purity, 0, 1)
        check_range("iterations", self.iterations, 50, 100_000)
        check_range("least r", self.min_r, 0, 1)
        if self.hmc and self.method not in METHODS[:2]:
            raise InputError("HMC works with the shotgun search alone")
