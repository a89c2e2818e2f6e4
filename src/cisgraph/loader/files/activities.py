"""The rows of expression matrices, matched to a circuit's elements."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from cisgraph.arrays import Indices
from cisgraph.errors import InputError
from cisgraph.loader.files import regions
from cisgraph.loader.files.matrices import Matrix
from cisgraph.loader.files.name_tables import resolve_rows
from cisgraph.names import GeneNames
from cisgraph.tally import Tally

MOST_VALUES = 2**31  # 8 GB
Values = NDArray[np.float32]


def shared_samples(
    matrices: Sequence[Matrix], tissues_of: pd.DataFrame | None, tally: Tally
) -> tuple[list[str], dict[str, list[int]]]:
    """The samples that every matrix has, and each tissue's. Without a table, each is a tissue."""
    everywhere = sorted(set.intersection(*(set(matrix.samples) for matrix in matrices)))
    if not everywhere:
        raise InputError("the expression matrices have no sample in common")
    missing = {sample for matrix in matrices for sample in matrix.samples} - set(everywhere)
    tally.names("samples that some matrix lacks, left out", missing)
    return group_samples(everywhere, tissues_of, tally)


def group_samples(
    samples: list[str], tissues_of: pd.DataFrame | None, tally: Tally
) -> tuple[list[str], dict[str, list[int]]]:
    if tissues_of is None:
        return samples, {sample: [number] for number, sample in enumerate(samples)}
    spelling = {sample.casefold(): sample for sample in samples} | {it: it for it in samples}
    given = tissues_of["sample"].tolist()
    found = pd.Series([spelling.get(it) or spelling.get(it.casefold()) for it in given])
    listed = tissues_of.assign(sample=found)
    absent = listed["sample"].isna()
    if absent.all():
        raise InputError(
            f"no sample of the table, such as {given[0]!r}, is among those with expression, "
            f"such as {samples[0]!r}"
        )
    tally.names("samples of the table without expression", tissues_of["sample"][absent])
    used = sorted(set(listed["sample"][~absent]))
    tally.names("samples in no tissue, left out", set(samples) - set(used))
    number = {sample: index for index, sample in enumerate(used)}
    return used, {
        str(tissue): sorted({number[sample] for sample in members})
        for tissue, members in listed[~absent].groupby("tissue")["sample"]
    }


def _spelled(names: pa.Array) -> pd.Series[str]:
    loci = regions.parse_loci(names)
    loci["chromosome"] = loci["chromosome"].str.upper().replace({"M": "MT", "23": "X", "24": "Y"})
    return regions.locus_names(loci).where(loci["chromosome"] != "", "")


def row_finder(elements: pd.DataFrame) -> Callable[[pa.Array], Indices]:
    """Finds the element that a row's name means, by its id or else its place; -1 for none."""
    spellings = [elements["id"]]
    if "chromosome" in elements:
        spellings += [
            _spelled(pa.array(elements["id"])),
            regions.locus_names(elements),
            regions.locus_names(elements, stranded=False),
            regions.locus_names(elements.assign(start=elements["start"] + 1), stranded=False),
        ]
    known = pd.concat(
        pd.Series(np.arange(len(names)), names.to_numpy())[~names.duplicated(keep=False).to_numpy()]
        for names in spellings
    )
    known = known[~known.index.duplicated() & (known.index != "")]
    numbers = np.r_[known.to_numpy(), -1]

    def find(names: pa.Array) -> Indices:
        places = known.index.get_indexer(pd.Index(names.to_pylist()))
        if (unknown := places < 0).any():
            places[unknown] = known.index.get_indexer(pd.Index(_spelled(names.filter(unknown))))
        found: Indices = numbers[places]
        return found

    return find


def element_rows(
    matrices: Iterable[Matrix],
    elements: pd.DataFrame,
    samples: Sequence[str],
    tally: Tally,
    highest: float = np.inf,
) -> Iterator[tuple[Indices, Values]]:
    """Pieces of the matrices: the elements that their rows stand for, and the values."""
    find, seen = row_finder(elements), np.zeros(len(elements), int)
    for matrix in matrices:
        matched = total = 0
        for names, values in matrix.pieces(samples, highest):
            rows = find(names)
            found = rows >= 0
            np.add.at(seen, rows[found], 1)
            if (twice := rows[found][seen[rows[found]] > 1]).size:
                name = elements["id"].iloc[twice[0]]
                raise InputError(f"{matrix.source.origin}: {name!r} has a second row of expression")
            matched, total = matched + int(found.sum()), total + len(rows)
            yield rows[found], values[found]
        if not matched:
            raise InputError(
                f"no row of {matrix.source.origin} is named by an element's id or place, "
                f"such as {elements['id'].iloc[0]!r}"
            )
        tally.note(f"rows of {matrix.source.name} that were matched: {matched:,} of {total:,}")
    tally.count("elements without expression, which are never active", int((seen == 0).sum()))


def no_activity(samples: int, elements: int) -> Values:
    if samples * elements > MOST_VALUES:
        raise InputError(
            f"{elements:,} elements in {samples:,} samples are over the limit of "
            f"{MOST_VALUES:,} values"
        )
    return np.zeros((samples, elements), np.float32)


def read_gene_expression(matrix: Matrix, names: GeneNames, tally: Tally) -> pd.DataFrame:
    """Genes by samples. Rows of one gene are added up."""
    given, values = zip(*matrix.pieces(matrix.samples), strict=True)
    rows = pd.DataFrame({"gene": pa.concat_arrays(given).to_pylist()})
    symbols = resolve_rows(rows, names, tally)
    table = pd.DataFrame(np.concatenate(values), symbols, matrix.samples)
    return table[table.index != ""].groupby(level=0).sum()
