"""Loci that come with their LD: as files, or as arrays."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from cisgraph.analysis.finemap.locus import NAMING, Locus, Study
from cisgraph.analysis.finemap.options import MOST_VARIANTS
from cisgraph.analysis.finemap.regions import joined
from cisgraph.errors import InputError
from cisgraph.loader.files import loci as files
from cisgraph.loader.files.sources import LargeSource, read_source, stem
from cisgraph.tally import Tally


@dataclass(frozen=True)
class LocusFiles:
    """A file of z and one of LD for each ancestry. Annotations follow the first file of z."""

    scores: Sequence[Path]
    ld: Sequence[Path]
    annotations: Path | None = None

    @property
    def name(self) -> str:
        return re.sub(r"(?<=.)\.z$", "", stem(self.scores[0].name))


def read_loci(
    loci: Sequence[LocusFiles], column: str | None, samples: int | None, tally: Tally
) -> Iterator[Locus]:
    for own in loci:
        if len(own.scores) != len(own.ld):
            raise InputError("give one --ld for each --z")
        parts, unusable, annotations = [], [], None
        for scores_path, ld_path in zip(own.scores, own.ld, strict=True):
            table = files.read_scores(read_source(scores_path), [column] if column else [], tally)
            z, ld = (
                table.iloc[:, -1].to_numpy(),
                files.read_ld(LargeSource(ld_path), table["given"].tolist()),
            )
            kept = ~np.isnan(z) & ~np.isnan(ld.diagonal())
            if not kept.any():
                raise InputError(f"no variant of {scores_path} has both a z and LD")
            unusable += table["variant"][~kept].tolist()
            if own.annotations and annotations is None:
                annotations = files.read_matrix(read_source(own.annotations), len(z), tally)[kept]
            z, ld = z[kept], ld if kept.all() else ld[np.ix_(kept, kept)]
            files.check_signs(str(ld_path), z, ld, tally)
            variants = table.loc[kept, NAMING].reset_index(drop=True)
            parts.append((variants, Study(np.arange(len(z)), z, ld, samples)))
        locus = joined(own.name, parts, unusable)
        if annotations is not None:
            if len(annotations) != len(locus.variants):
                raise InputError(f"{own.annotations} lacks variants that a later ancestry has")
            locus = replace(locus, annotations=annotations.reset_index(drop=True))
        yield locus


def locus_of(
    name: str,
    z: np.typing.ArrayLike,
    ld: np.typing.ArrayLike,
    annotations: pd.DataFrame | None,
    samples: int | None,
) -> Locus:
    """From arrays, which may have a first axis of ancestries."""
    scores, matrices = np.atleast_2d(np.asarray(z, np.float64)), np.asarray(ld, np.float32)
    matrices = np.ascontiguousarray(matrices.reshape(-1, *matrices.shape[-2:]))
    count = scores.shape[1]
    if matrices.shape != (*scores.shape, count) or not 0 < count <= MOST_VARIANTS:
        raise InputError(
            f"z of shape {np.shape(z)} and LD of shape {np.shape(ld)} are not those of 1 to "
            f"{MOST_VARIANTS:,} variants"
        )
    extreme = max(-matrices.min(), matrices.max())
    if not (np.isfinite(scores).all() and extreme <= 1 + files.ROUNDING):
        raise InputError("z must be finite, and LD must hold correlations")
    if annotations is not None and not (
        len(annotations) == count and np.isfinite(annotations).all(axis=None)
    ):
        raise InputError("annotations need a row of numbers for each variant")
    names = z.index.astype(str) if isinstance(z, pd.Series) else np.arange(1, count + 1).astype(str)
    nothing = pd.array([None] * count, "str")
    places = pd.arrays.IntegerArray(np.zeros(count, np.int64), np.ones(count, bool))
    variants = pd.DataFrame(
        dict(zip(NAMING, [names, nothing, places, nothing, nothing], strict=True))
    )
    studies = [Study(np.arange(count), *it, samples) for it in zip(scores, matrices, strict=True)]
    if annotations is None:
        return Locus(name, variants, studies, variants.iloc[:, :0])
    values = annotations.reset_index(drop=True).rename(columns=str).astype(float)
    return Locus(name, variants, studies, values)
