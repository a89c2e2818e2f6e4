"""Reading steps that the loads and the analyses of files share."""

from collections.abc import Callable, Iterable, Sized

import numpy as np
import pandas as pd

from cisgraph.analysis.intervals import Intervals
from cisgraph.loader.files.builds import check_places
from cisgraph.loader.files.genes import GeneTable, read_genes
from cisgraph.loader.files.name_tables import read_gene_list, read_name_tables
from cisgraph.loader.files.regions import read_regions
from cisgraph.loader.files.scores import ScoreColumns, read_scores
from cisgraph.loader.files.sources import Entry, PathLike, Paths, Source, as_paths, read_source
from cisgraph.names import GeneNames
from cisgraph.tally import Tally


def read_file[Content: Sized](
    reader: Callable[[Source, Tally], Content], path: PathLike, checksums: dict[str, str]
) -> Content:
    source, tally = read_source(path).recorded(checksums), Tally()
    content = reader(source, tally)
    tally.log(f"Read {source.name}: {len(content):,} rows")
    return content


def read_names(genes: PathLike | None, names: Paths, checksums: dict[str, str]) -> GeneNames:
    """What resolves names where gene coordinates are optional."""
    if genes is not None:
        return read_gene_table(genes, names, checksums).names
    tally = Tally()
    tables = read_name_tables(
        (read_source(it).recorded(checksums) for it in as_paths(names)), tally
    )
    tally.log()
    return GeneNames.anchor([], [], tables)


def read_gene_table(path: PathLike, names: Paths, checksums: dict[str, str]) -> GeneTable:
    source, *name_sources = sources = [read_source(file) for file in [path, *as_paths(names)]]
    checksums |= {file.origin: file.sha256 for file in sources}
    tally = Tally()
    table = read_genes(source, name_sources, tally)
    if name_sources:
        with_ids = table.names.genes & set().union(*table.names.links.ids.values())
        tally.note(f"genes that an id leads to: {len(with_ids):,}")
    tally.log(f"Read {source.name}: {len(table.coordinates):,} genes")
    return table


def read_all_scores(
    entries: Iterable[Entry], names: GeneNames, columns: ScoreColumns, checksums: dict[str, str]
) -> dict[str, pd.DataFrame]:
    tables = {}
    for entry in entries:
        source, tally = entry.read(), Tally()
        tables[entry.name] = read_scores(source, names, columns, tally)
        checksums[source.origin] = source.sha256
        tally.log(f"Read {entry.name}: {len(tables[entry.name]):,} gene scores")
    return tables


def without_excluded(
    genes: pd.DataFrame, paths: Paths, names: GeneNames, checksums: dict[str, str]
) -> pd.DataFrame:
    """The genes that none of these lists names."""
    for source in map(read_source, as_paths(paths)):
        checksums[source.origin] = source.sha256
        tally = Tally()
        listed = read_gene_list(source, tally)
        symbols = {names.match(name, regulator_only=True).symbol for name in listed}
        excluded = genes["symbol"].isin(symbols)
        tally.count("names without coordinates", len(symbols - names.genes))
        tally.log(f"Read {source.name}: {excluded.sum():,} genes to leave out")
        genes = genes[~excluded]
    return genes


def by_symbol(scores: pd.DataFrame) -> pd.Series[float]:
    return scores.set_index("symbol")["neg_log10_p"]


def regions_from_file(path: PathLike, build: str, checksums: dict[str, str]) -> pd.DataFrame:
    regions = read_file(read_regions, path, checksums)[["chromosome", "start", "end"]]
    check_places(str(path), build, np.sort(Intervals.of(regions).starts))
    return regions.drop_duplicates(ignore_index=True)
