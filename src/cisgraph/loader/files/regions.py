"""Places on the genome: builds, chromosomes, and files of regions such as BED and narrowPeak."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cisgraph.errors import InputError
from cisgraph.loader.files.delimited import read_table
from cisgraph.loader.files.sources import Source
from cisgraph.loader.files.tables import NUMBER, Table
from cisgraph.tally import Tally

CHROMOSOME_KEYS = [
    *("chromosome", "chrom", "chr", "seqnames", "chromosomename", "chromosomescaffoldname")
]
START_KEYS = ["chromstart", "start", "genestart", "genestartbp", "startposition", "txstart"]
END_KEYS = ["chromend", "end", "stop", "geneend", "geneendbp", "endposition", "txend"]
MOST_ELEMENTS = 5_000_000
# Finds `chr1:100-200`, `chr1_100_200` and FANTOM5's `chr1:100..200,+`, also inside a longer name.
LOCUS = (
    r"(?i)(?:^|[^a-z0-9])(?:chr)?(?P<chromosome>\d\d?|X|Y|MT?)[:_-](?P<start>\d{1,10})"
    r"(?:-|\.\.|_)(?P<end>\d{1,10})(?:[,:](?P<strand>[-+]))?$"
)
_CHROMOSOMES = {str(number): str(number) for number in range(1, 23)} | {
    **{"X": "X", "23": "X", "Y": "Y", "24": "Y", "M": "MT", "MT": "MT"}
}
_STRANDS = {"+": "+", "1": "+", "-": "-", "-1": "-"}


def known_chromosome(name: str) -> str | None:
    """One spelling for `chr1`, `1` and `NC_000001.11`; None for a scaffold or anything else."""
    return _CHROMOSOMES.get(re.sub(r"^CHR|^NC_0+(?=\d\d?\.)|\.\d+$", "", name.upper()).lstrip("0"))


def on_chromosomes(rows: pd.DataFrame, origin: str, tally: Tally) -> pd.DataFrame:
    """The rows that are not on scaffolds, with one spelling of chromosomes and strands."""
    spellings = {name: known_chromosome(name) for name in rows["chromosome"].unique()}
    if not any(spellings.values()):
        example = rows["chromosome"].iloc[0]
        raise InputError(f"{origin}: its chromosome column holds {example!r}, no chromosome")
    rows = rows.assign(chromosome=rows["chromosome"].map(spellings))
    if "strand" in rows:
        rows["strand"] = rows["strand"].map(_STRANDS).fillna("").astype(str)
    tally.count("rows on scaffolds, left out", int(rows["chromosome"].isna().sum()))
    return rows.dropna(subset="chromosome").reset_index(drop=True)


def heads_places(keys: list[str]) -> bool:
    return all(set(keys) & set(wanted) for wanted in (CHROMOSOME_KEYS, START_KEYS, END_KEYS))


def place_columns(table: Table) -> list[int] | None:
    found = [table.find(keys) for keys in (CHROMOSOME_KEYS, START_KEYS, END_KEYS)]
    columns = [column for column in found if column is not None]
    return columns if len(columns) == 3 else None


def is_bed(table: Table, columns: list[int], name: str) -> bool:
    """Whether starts count from 0. UCSC heads its tables `chrom`, and Bioconductor `seqnames`."""
    by_order = columns == [0, 1, 2] and "seqnames" not in table.keys
    by_heading = not {"chrom", "chromstart"}.isdisjoint(table.keys)
    return by_order or by_heading or name.lower().endswith(".bed")


def text_of(table: Table, column: int | None) -> pd.Series[str]:
    cells = pa.repeat("", len(table)) if column is None else table.text(column)
    return pd.Series(cells, dtype=str)


def places(
    table: Table, columns: list[int], strand: int | None, *, zero_based: bool, advice: str = ""
) -> pd.DataFrame:
    """`chromosome`, `start`, `end` and `strand` in BED's convention, still spelled as given."""
    starts, ends = table.positions(columns[1]) - (not zero_based), table.positions(columns[2])
    table.refuse(ends < starts, columns[2], "lies before the start")
    table.refuse(
        ends == starts, columns[2], f"equals the start, which in BED covers no base{advice}"
    )
    return pd.DataFrame(
        {
            "chromosome": text_of(table, columns[0]),
            "start": starts.clip(0),
            "end": ends,
            "strand": text_of(table, strand),
        }
    )


def parse_loci(names: pa.Array) -> pd.DataFrame:
    """The places that names spell, with an empty chromosome for a name that spells none."""
    found = pc.extract_regex(names, LOCUS)
    parts = {field.name: pc.struct_field(found, field.name) for field in found.type}
    loci = pd.DataFrame(
        {name: pd.Series(it.fill_null(""), dtype=str) for name, it in parts.items()}
    )
    for bound in ("start", "end"):
        loci[bound] = parts[bound].fill_null("0").cast(pa.int64()).to_numpy()
    return loci


def loci_in(table: Table, column: int) -> pd.DataFrame:
    """A column of places like `chr1:100-200`. Those on scaffolds get an empty chromosome."""
    loci = parse_loci(table.text(column))
    unread = (loci["chromosome"] == "").to_numpy()
    table.refuse(unread & ~table.matches(column, r".+:\d+-\d+"), column, "is not like chr1:100-200")
    table.refuse(~unread & (loci["end"] <= loci["start"]).to_numpy(), column, "covers no base")
    return loci


def locus_names(regions: pd.DataFrame, *, stranded: bool = True) -> pd.Series[str]:
    start, end = regions["start"].astype(str), regions["end"].astype(str)
    names = "chr" + regions["chromosome"] + ":" + start + "-" + end
    return (names + "," + regions["strand"]).str.rstrip(",") if stranded else names


def optional_numbers(table: Table, column: int | None) -> NDArray[np.float64]:
    if column is None or not table.matches(column, NUMBER.replace(r"\.", "[.,]")).any():
        return np.full(len(table), np.nan)
    return table.numbers(column)


def read_regions(source: Source, tally: Tally, *, zero_based: bool = False) -> pd.DataFrame:
    """BED, narrowPeak, or a table with a header: the places, a unique `id` and any `score`."""
    table = read_table(source, heads_places, tally, columns=3)
    if len(table) > MOST_ELEMENTS:
        raise InputError(f"{source.origin} has more than the limit of {MOST_ELEMENTS:,} regions")
    if columns := place_columns(table):
        name = table.find(["id", "name", "peakid", "geneid"])
        strand, score = table.find(["strand"]), table.find(["signalvalue", "score"])
    else:
        is_peaks = table.width in (9, 10)  # ENCODE's layouts have their signal in column 7
        columns, name, strand, score = [0, 1, 2], 3, 5, 6 if is_peaks else 4
    zero_based = zero_based or is_bed(table, columns, source.name)
    tally.note(f"starts read as {'0-based (BED)' if zero_based else '1-based'}")
    rows = places(table, columns, strand, zero_based=zero_based)
    rows = rows.assign(id=text_of(table, name), score=optional_numbers(table, score))
    rows = on_chromosomes(rows, source.origin, tally).sort_values("score", ascending=False)
    distinct = rows.sort_values(["chromosome", "start", "end", "strand", "id"], kind="stable")
    distinct = distinct.drop_duplicates(["chromosome", "start", "end", "strand"], ignore_index=True)
    tally.count("repeated regions, left out", len(rows) - len(distinct))
    if distinct["id"].duplicated().any() or distinct["id"].isin(["", "."]).any():
        distinct["id"] = locus_names(distinct)
    return distinct
