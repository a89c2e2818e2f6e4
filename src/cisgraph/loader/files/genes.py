"""Gene coordinates: BED, GTF or GFF3, MAGMA's gene.loc, or a table with a header."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from cisgraph.errors import InputError
from cisgraph.loader.files.name_tables import (
    NAME_KEYS,
    is_gene_loc,
    name_columns,
    read_name_tables,
)
from cisgraph.loader.files.sources import Source
from cisgraph.loader.files.tables import read_table
from cisgraph.names import GeneNames, Links, plain_id, undate
from cisgraph.tally import Tally

BUILDS = {"hg18": "ncbi36", "hg19": "grch37", "hg38": "grch38"}
CHROMOSOME_KEYS = [
    "chromosome",
    "chrom",
    "chr",
    "seqnames",
    "chromosomename",
    "chromosomescaffoldname",
]
START_KEYS = ["chromstart", "start", "genestart", "genestartbp", "startposition", "txstart"]
END_KEYS = ["chromend", "end", "stop", "geneend", "geneendbp", "endposition", "txend"]
COLUMNS = ["symbol", "chromosome", "start", "end", "strand"]
LARGEST_GAP_IN_GENE = 1_000_000
MOST_GENES = 500_000
_CHROMOSOMES = {str(number): str(number) for number in range(1, 23)} | {
    **{"X": "X", "23": "X", "Y": "Y", "24": "Y", "M": "MT", "MT": "MT"}
}


@dataclass(frozen=True, eq=False)
class GeneTable:
    """`coordinates` has a row for each symbol; starts are 0-based and ends exclusive."""

    coordinates: pd.DataFrame
    names: GeneNames
    approved_symbols: dict[str, str]

    def checksum(self, build: str) -> str:
        rows = self.coordinates.to_csv(index=False, lineterminator="\n")
        return hashlib.sha256((build + rows + self.names.to_json()).encode()).hexdigest()


def known_build(build: str) -> str:
    for name, other in BUILDS.items():
        if build.lower() in (name, other, f"b{other[-2:]}", other[-2:]):
            return name
    raise InputError(f"unknown genome build {build!r}; use one of {', '.join(BUILDS)}")


def known_chromosome(name: str) -> str | None:
    """One spelling for `chr1`, `1` and `NC_000001.11`; None for a scaffold or anything else."""
    return _CHROMOSOMES.get(re.sub(r"^CHR|^NC_0+(?=\d\d?\.)|\.\d+$", "", name.upper()).lstrip("0"))


def read_genes(source: Source, name_sources: Sequence[Source], tally: Tally) -> GeneTable:
    is_gtf = re.search(r"\.(gtf|gff3?)$", source.name, re.IGNORECASE)
    rows = _read_gtf(source) if is_gtf else _read_delimited(source, tally)
    tables = read_name_tables(name_sources, tally)

    spellings = {name: known_chromosome(name) for name in rows["chromosome"].unique()}
    if not any(spellings.values()):
        example = rows["chromosome"].iloc[0]
        raise InputError(f"{source.origin}: its chromosome column holds {example!r}, no chromosome")
    rows["chromosome"] = rows["chromosome"].map(spellings)
    tally.names("rows on scaffolds, left out", rows["symbol"][rows["chromosome"].isna()])
    rows = _with_clean_names(rows.dropna(subset="chromosome"), tables, tally)
    genes = _one_row_per_symbol(rows, tally)
    if not 0 < len(genes) <= MOST_GENES:
        raise InputError(f"{source.origin} has {len(genes):,} genes; 1 to {MOST_GENES:,} are read")

    names = GeneNames.anchor(genes["symbol"].tolist(), genes["id"].tolist(), tables)
    approved = {names.links.approved[key]: symbol for key, symbol in tables.approved.items()}
    return GeneTable(genes[COLUMNS], names, approved)


def _is_header(keys: list[str]) -> bool:
    return all(set(keys) & set(wanted) for wanted in (CHROMOSOME_KEYS, START_KEYS, END_KEYS))


def _read_delimited(source: Source, tally: Tally) -> pd.DataFrame:
    table = read_table(source, _is_header, tally, columns=4)
    found = [table.find(keys) for keys in (CHROMOSOME_KEYS, START_KEYS, END_KEYS)]
    if len(place := [column for column in found if column is not None]) == 3:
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
    is_bed = (
        place == [0, 1, 2] or "chromstart" in table.keys or source.name.lower().endswith(".bed")
    )
    tally.note(f"starts read as {'0-based (BED)' if is_bed else '1-based'}")

    starts, ends = table.positions(place[1]) - (not is_bed), table.positions(place[2])
    table.refuse(ends < starts, place[2], "lies before the gene's start")
    table.refuse(ends == starts, place[2], "equals the start, which in BED covers no base")
    return pd.DataFrame(
        {
            "symbol": table.name_list(named[0]),
            "id": table.name_list(named[-1]),
            "chromosome": table.text(place[0]).to_pylist(),
            "start": starts.clip(0),
            "end": ends,
            "strand": "" if strand is None else table.text(strand).to_pylist(),
        }
    )


def _read_gtf(source: Source) -> pd.DataFrame:
    """The gene rows or, in a file with none, the exons. It is streamed: GENCODE's is 1.5 GB."""
    for feature in ("gene", "exon"):
        rows, marker = [], f"\t{feature}\t"
        with source.text() as file:
            for number, line in enumerate(file, 1):
                if marker in line and not line.startswith("#"):
                    rows.append(_gtf_row(line, f"{source.origin}, line {number}"))
        if rows:
            genes = pd.DataFrame(rows, columns=[*COLUMNS, "id", "coding"])
            # A non-coding gene may share the name of a coding one.
            outranked = genes["symbol"].isin(genes["symbol"][genes["coding"]]) & ~genes["coding"]
            return genes[~outranked].drop(columns="coding")
    raise InputError(f"{source.origin} has no tab-separated rows of type gene or exon")


def _gtf_row(line: str, where: str) -> tuple[str, str, int, int, str, str, bool]:
    cells = line.rstrip().split("\t")
    if len(cells) < 9 or not (cells[3] + cells[4]).isdecimal() or "" in cells[3:5]:
        raise InputError(f"{where}: not the nine columns of a GTF row, with whole positions")
    if not 0 < int(cells[3]) <= int(cells[4]) <= 2**32:
        raise InputError(f"{where}: {cells[3]} to {cells[4]} is not a stretch of a chromosome")
    attributes = dict(re.findall(r'(\w+)[ =]"?([^";]*)', cells[8]))
    gene_id = attributes.get("gene_id", "")
    symbol = attributes.get("gene_name") or attributes.get("Name") or gene_id
    coding = "protein_coding" in cells[8]
    return symbol, cells[0], int(cells[3]) - 1, int(cells[4]), cells[6], gene_id, coding


def _with_clean_names(rows: pd.DataFrame, tables: Links, tally: Tally) -> pd.DataFrame:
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
    strands = rows["strand"].map({"+": "+", "1": "+", "-": "-", "-1": "-"}).fillna("")
    return rows.assign(symbol=symbols, id=ids, strand=strands).query("symbol != ''")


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
