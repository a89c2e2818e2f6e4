"""Genome builds: their names, and what gives them away."""

import re
from collections.abc import Mapping

import numpy as np

from cisgraph.analysis.intervals import CHROMOSOME_SPACING, CHROMOSOMES, Positions
from cisgraph.errors import InputError
from cisgraph.loader.files.regions import known_chromosome

NAMES = {
    "hg18": ("hg18", "ncbi36", "b36", "36"),
    "hg19": ("hg19", "grch37", "b37", "37"),
    "hg38": ("hg38", "grch38", "b38", "38"),
}
# Of chromosomes 1 to 22, X and Y.
LENGTHS = {
    "hg18": (
        *(247_249_719, 242_951_149, 199_501_827, 191_273_063, 180_857_866, 170_899_992),
        *(158_821_424, 146_274_826, 140_273_252, 135_374_737, 134_452_384, 132_349_534),
        *(114_142_980, 106_368_585, 100_338_915, 88_827_254, 78_774_742, 76_117_153),
        *(63_811_651, 62_435_964, 46_944_323, 49_691_432, 154_913_754, 57_772_954),
    ),
    "hg19": (
        *(249_250_621, 243_199_373, 198_022_430, 191_154_276, 180_915_260, 171_115_067),
        *(159_138_663, 146_364_022, 141_213_431, 135_534_747, 135_006_516, 133_851_895),
        *(115_169_878, 107_349_540, 102_531_392, 90_354_753, 81_195_210, 78_077_248),
        *(59_128_983, 63_025_520, 48_129_895, 51_304_566, 155_270_560, 59_373_566),
    ),
    "hg38": (
        *(248_956_422, 242_193_529, 198_295_559, 190_214_555, 181_538_259, 170_805_979),
        *(159_345_973, 145_138_636, 138_394_717, 133_797_422, 135_086_622, 133_275_309),
        *(114_364_328, 107_043_718, 101_991_189, 90_338_345, 83_257_441, 80_373_285),
        *(58_617_616, 64_444_167, 46_709_983, 50_818_468, 156_040_895, 57_227_415),
    ),
}
_CONTIG = re.compile(r"^##contig=<ID=([^,>]+).*?[,<]length=(\d+)", re.MULTILINE)


def known_build(build: str) -> str:
    for name, others in NAMES.items():
        if re.sub(r"\.p\d+$", "", build.lower()) in others:
            return name
    raise InputError(f"unknown genome build {build!r}; use one of {', '.join(NAMES)}")


def check_builds(
    first: str, first_build: str | None, second: str, second_build: str | None, advice: str = ""
) -> None:
    if first_build and second_build and first_build != second_build:
        raise InputError(
            f"{first} are on {first_build}, but {second} are on {second_build}{advice}"
        )


def build_of_lengths(lengths: Mapping[str, int]) -> str | None:
    """The build that has a chromosome of exactly such a length."""
    given = {(known_chromosome(name), length) for name, length in lengths.items()}
    found = [
        name for name, own in LENGTHS.items() if given & {*zip(CHROMOSOMES, own, strict=False)}
    ]
    return found[0] if len(found) == 1 else None


def build_of_header(text: str) -> str | None:
    """From the `##contig` lines of a VCF or .pvar file."""
    return build_of_lengths({name: int(length) for name, length in _CONTIG.findall(text)})


def settled_build(origin: str, given: str | None, stated: str | None) -> str:
    """One build, from what the user gives and what the file states."""
    given = given and known_build(given)
    if given and stated and given != stated:
        raise InputError(
            f"{origin} is on {stated} by its own account, not on {given}; to move it there, "
            f"give --build {stated} and a --chain file"
        )
    if not (build := given or stated):
        raise InputError(f"{origin} does not state its genome build; give it with --build")
    return build


def check_places(origin: str, build: str, rising: Positions) -> None:
    """Refuse places past the ends of the build's chromosomes that fit another build."""
    starts = np.arange(len(LENGTHS[build]) + 1) * CHROMOSOME_SPACING
    beyond = {
        name: np.searchsorted(rising, starts[1:])
        - np.searchsorted(rising, starts[:-1] + own, "right")
        for name, own in LENGTHS.items()
    }
    fitting = [name for name, counts in beyond.items() if not counts.any()]
    if fitting and beyond[build].sum() >= 3:
        raise InputError(
            f"{origin} seems to be on {' or '.join(fitting)}, not on {build}: "
            f"{beyond[build][beyond[build].argmax()]:,} places lie past the end of chromosome "
            f"{CHROMOSOMES[int(beyond[build].argmax())]}"
        )
