"""A regulatory circuit: the layers that all tissues share, and each sample's activities."""

import hashlib
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

Activities = NDArray[np.float32]
PLACE = ["chromosome", "start", "end", "strand"]
# Activities take 4 bytes each. Rounding them on the way out gives 0.4 back as 0.4.
ACTIVITY_DECIMALS = 7


def exact(activities: Activities) -> NDArray[np.float64]:
    return activities.astype(np.float64).round(ACTIVITY_DECIMALS)


@dataclass(frozen=True, eq=False)
class Elements:
    """The promoters or the enhancers. Other tables refer to rows by their number.

    - `table`: `id`, and the place in BED's convention if it is known
    - `motifs`: `element`, `tf`, `confidence`; one row a pair, sorted by element
    - `links`: `element`, `isoform`, `distance`, `weight` (of the distance; 1 for a promoter)
    - `activity`: samples by elements, from 0 to 1
    """

    table: pd.DataFrame
    motifs: pd.DataFrame
    links: pd.DataFrame
    activity: Activities


@dataclass(frozen=True, eq=False)
class Circuit:
    """`isoforms` has `id`, `gene` and the place of the first base; `tissues` lists their samples.

    `expression` is genes by samples. `isoform_activity`, samples by isoforms, is given only where
    it is not the highest of the promoters'.
    """

    tfs: list[str]
    isoforms: pd.DataFrame
    promoters: Elements
    enhancers: Elements
    samples: list[str]
    tissues: dict[str, list[int]]
    expression: pd.DataFrame
    build: str | None = None
    isoform_activity: Activities | None = None

    @property
    def kinds(self) -> dict[str, Elements]:
        return {"promoter": self.promoters, "enhancer": self.enhancers}

    def shared_checksum(self) -> str:
        """Equal for circuits that differ only in their samples and tissues."""
        tables = [self.isoforms, self.promoters.links[["element", "isoform"]]]
        for elements in self.kinds.values():
            tables += [elements.table, elements.motifs]
        return checksum_of(repr((self.build, self.tfs)), *tables)


def checksum_of(text: str, *tables: pd.DataFrame) -> str:
    digest = hashlib.sha256(text.encode())
    for table in tables:
        for name, values in table.items():
            numeric = values.dtype.kind in "iuf"
            digest.update(f"{name}{len(values)}".encode())
            digest.update(
                values.to_numpy("<f8").tobytes() if numeric else repr(values.tolist()).encode()
            )
    return digest.hexdigest()


def strongest(pairs: pd.DataFrame, keys: list[str], value: str) -> pd.DataFrame:
    """One row for each pair of keys, the one with the highest value, sorted by the keys."""
    first, second = (pairs[key].to_numpy(np.int64) for key in keys)
    codes = first * (second.max(initial=0) + 1) + second
    order = np.lexsort((pairs[value].to_numpy(), codes))
    return pairs.take(order[np.diff(codes[order], append=-1) != 0]).reset_index(drop=True)


def promoters_of_genes(
    links: pd.DataFrame, isoforms: pd.DataFrame, promoters: int
) -> tuple[pd.Index[str], sparse.csc_array[np.float32]]:
    """The genes, and a matrix that sums values over each gene's promoters."""
    gene, genes = pd.factorize(isoforms["gene"].to_numpy()[links["isoform"]], sort=True)
    ones = np.ones(len(links), np.float32)
    belongs = sparse.csc_array((ones, (gene, links["element"])), shape=(len(genes), promoters))
    belongs.data[:] = 1  # a promoter of two isoforms counts once
    return pd.Index(genes, name="gene", dtype=str), belongs


@dataclass(frozen=True, eq=False)
class Findings:
    """What a study of circuits found: the `table` that its command prints, and the `details`."""

    table: pd.DataFrame
    details: pd.DataFrame
