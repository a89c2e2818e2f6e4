"""Gene coordinates: BED, GTF or GFF3, MAGMA's gene.loc, or a table with a header."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cisgraph.analysis.intervals import Intervals
from cisgraph.errors import InputError
from cisgraph.loader.files import gtf, regions
from cisgraph.loader.files.builds import check_places
from cisgraph.loader.files.delimited import read_table
from cisgraph.loader.files.name_tables import (
    NAME_KEYS,
    is_gene_loc,
    name_columns,
    read_name_tables,
)
from cisgraph.loader.files.sources import Source
from cisgraph.names import GeneNames, NameLinks, plain_id, undate
from cisgraph.tally import Tally

COLUMNS = ["symbol", "chromosome", "start", "end", "strand"]
LARGEST_GAP_IN_GENE = 1_000_000
MOST_GENES = 500_000


@dataclass(frozen=True, eq=False)
class GeneTable:
    """`coordinates` has a row for each symbol; starts are 0-based and ends exclusive."""

    coordinates: pd.DataFrame
    names: GeneNames
    approved_symbols: dict[str, str]

    def check_build(self, origin: str, build: str) -> None:
        check_places(origin, build, np.sort(Intervals.of(self.coordinates).ends))

    def checksum(self, build: str) -> str:
        rows = self.coordinates.to_csv(index=False, lineterminator="\n")
        return hashlib.sha256((build + rows + self.names.to_json()).encode()).hexdigest()


def read_genes(source: Source, name_sources: Sequence[Source], tally: Tally) -> GeneTable:
    rows = _read_gtf(source) if gtf.is_gtf(source) else _read_delimited(source, tally)
    tables = read_name_tables(name_sources, tally)
    rows = _with_clean_names(regions.on_chromosomes(rows, source.origin, tally), tables, tally)
    genes = _one_row_per_symbol(rows, tally)
    if not 0 < len(genes) <= MOST_GENES:
        raise InputError(f"{source.origin} has {len(genes):,} genes; 1 to {MOST_GENES:,} are read")

    names = GeneNames.anchor(genes["symbol"].tolist(), genes["id"].tolist(), tables)
    approved = {names.links.approved[key]: symbol for key, symbol in tables.approved.items()}
    return GeneTable(genes[COLUMNS], names, approved)


def _read_delimited(source: Source, tally: Tally) -> pd.DataFrame:
    table = read_table(source, regions.heads_places, tally, columns=4)
    if place := regions.place_columns(table):
        named, strand = name_columns(table), table.find(["strand"])
        if not named:
            listed = ", ".join(sorted(NAME_KEYS & {"gene", "name", "symbol"}))
            raise InputError(f"{source.origin} has no column of gene names; head it {listed}")
    elif is_gene_loc(table):
        place, named, strand = [1, 2, 3], [5, 0] if table.width > 5 else [0], 4
    elif table.header and not table.matches(1, r"\d+").any():
        raise InputError(f"{source.origin} has no columns headed chromosome, start and end")
    else:
        place, named, strand = [0, 1, 2], [3], 5
    zero_based = regions.is_bed(table, place, source.name)
    tally.note(f"starts read as {'0-based (BED)' if zero_based else '1-based'}")
    rows = regions.places(table, place, strand, zero_based=zero_based)
    return rows.assign(symbol=table.name_list(named[0]), id=table.name_list(named[-1]))


def _read_gtf(source: Source) -> pd.DataFrame:
    rows = []
    for *place, attributes in gtf.features(source, ("gene",), ("exon",)):
        gene_id = attributes.get("gene_id", "")
        symbol = attributes.get("gene_name") or attributes.get("Name") or gene_id
        rows.append((symbol, *place, gene_id, "protein_coding" in attributes.values()))
    genes = pd.DataFrame(rows, columns=[*COLUMNS, "id", "coding"])
    # A non-coding gene may share the name of a coding one.
    outranked = genes["symbol"].isin(genes["symbol"][genes["coding"]]) & ~genes["coding"]
    return genes[~outranked].drop(columns="coding")


def _with_clean_names(rows: pd.DataFrame, tables: NameLinks, tally: Tally) -> pd.DataFrame:
    given = rows["symbol"].tolist()
    ids = [plain_id(name) or "" for name in rows["id"].tolist()]
    symbols: list[str] = []
    repaired: list[str] = []
    lost: list[str] = []
    for name, gene_id in zip(given, ids, strict=True):
        symbol = undate(name)
        if symbol is None and len(by_id := tables.ids.get(gene_id, [])) == 1:
            symbol = undate(by_id[0])
        if symbol != name:
            (repaired if symbol else lost).append(name)
        symbols.append(plain_id(symbol or "") or symbol or gene_id)
    tally.names("symbols repaired that a spreadsheet had made into dates", repaired)
    tally.names("symbols that a spreadsheet made into dates, beyond repair", lost)
    tally.count("rows without a name, left out", symbols.count(""))
    return rows.assign(symbol=symbols, id=ids).query("symbol != ''")


def _one_row_per_symbol(rows: pd.DataFrame, tally: Tally) -> pd.DataFrame:
    """Join a gene's transcripts into one span. A name that stands in several places is left out."""
    if rows["symbol"].is_unique:
        return rows.sort_values("symbol", ignore_index=True)
    on_x = rows["symbol"].isin(rows["symbol"][rows["chromosome"] == "X"])
    rows = rows[~(on_x & (rows["chromosome"] == "Y"))]  # pseudoautosomal genes are listed twice
    rows = rows.sort_values(["symbol", "chromosome", "start", "end", "strand", "id"])
    by_symbol = rows.groupby("symbol")
    reach = by_symbol["end"].cummax().groupby(rows["symbol"]).shift()
    apart = (rows["start"] - reach > LARGEST_GAP_IN_GENE) | (
        rows["chromosome"] != by_symbol["chromosome"].transform("first")
    )
    scattered = rows["symbol"][apart].unique()
    tally.names("names that stand in several places, left out", scattered)
    rows = rows[~rows["symbol"].isin(scattered)]
    genes = rows.groupby("symbol", as_index=False).agg(
        {"chromosome": "first", "start": "min", "end": "max", "strand": "first", "id": "first"}
    )
    tally.count("rows joined to another of the same gene", len(rows) - len(genes))
    return genes
