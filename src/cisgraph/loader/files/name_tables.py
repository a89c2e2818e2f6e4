"""Columns and tables of gene names: HGNC's, two-column maps, and plain lists."""

import re
from collections.abc import Iterable

import pandas as pd

from cisgraph.errors import InputError
from cisgraph.loader.files.delimited import read_table
from cisgraph.loader.files.sources import Source
from cisgraph.loader.files.tables import Table
from cisgraph.names import GeneNames, How, NameLinks, plain_id, undate
from cisgraph.tally import Tally

SYMBOL_KEYS = [
    *("symbol", "genesymbol", "approvedsymbol", "hgncsymbol", "hugo", "genename"),
    *("externalgenename", "gene", "genes", "name"),
]
ID_KEYS = [
    *("entrezid", "entrez", "entrezgeneid", "entrezgene", "ncbigeneid", "geneid"),
    *("ensemblgeneid", "ensemblid", "ensembl", "ensgid", "ensg", "genestableid", "hgncid"),
]
PREVIOUS_KEYS = ["prevsymbol", "previoussymbols", "previoussymbol"]
NAME_KEYS = {*SYMBOL_KEYS, *ID_KEYS, "id"}


def name_columns(table: Table) -> list[int]:
    """The columns that name a row's gene: the symbol first, then ids."""
    found = [table.find(SYMBOL_KEYS), *(table.find([key]) for key in ID_KEYS)]
    if table.find(SYMBOL_KEYS[:-3]) is not None:
        found.append(table.find(["gene"]))
    columns = [column for column in found if column is not None]
    # A bare `id` beside a name may only number the rows, and would be taken for an Entrez id.
    bare = table.find(["id"])
    if bare is not None and (not columns or table.matches(bare, r"ENSG\d.*").any()):
        columns.append(bare)
    return columns


def resolve_rows(given: pd.DataFrame, names: GeneNames, tally: Tally) -> list[str]:
    """The symbol for each row of names of one gene; "" where there is none."""
    rows = list(zip(*(given[column].tolist() for column in given), strict=True))
    matches = {row: names.best_match([it for it in row if it]) for row in set(rows) if any(row)}
    names.report(matches.values(), tally)
    symbols = {row: match.symbol for row, match in matches.items() if match.how is not How.LOST}
    return [symbols.get(row, "") for row in rows]


def is_gene_loc(table: Table) -> bool:
    """MAGMA's layout, without a header: id, chromosome, start, end, and perhaps strand, symbol."""
    if table.header or table.width < 4:
        return False
    return all(table.matches(column, r"\d+").mean() > 0.9 for column in (2, 3)) and bool(
        table.matches(1, r"(chr)?(\d\d?|X|Y|XY|MT?)").mean() > 0.9
    )


def read_name_tables(sources: Iterable[Source], tally: Tally) -> NameLinks:
    """Join tables of names. For an id in several of them, the first counts."""
    links = NameLinks()
    for source in sources:
        table = read_table(source, lambda keys: len(NAME_KEYS & set(keys)) > 0, tally)
        symbol_column, *id_columns = _columns(table)
        symbols = table.text(symbol_column).to_pylist()
        if not any(symbols):
            raise InputError(f"{source.origin}: {table.describe(symbol_column)} has no symbol")
        dates = [symbol for symbol in symbols if symbol and undate(symbol) != symbol]
        tally.names(f"symbols in {source.name} that a spreadsheet made into dates", dates)
        if (status := table.find(["status"])) is not None:
            withdrawn = table.matches(status, ".*withdrawn.*")
            symbols = ["" if gone else name for name, gone in zip(symbols, withdrawn, strict=True)]

        ids: dict[str, list[str]] = {}
        for column in id_columns:
            for symbol, cell in zip(symbols, table.text(column).to_pylist(), strict=True):
                if symbol and (gene_id := plain_id(cell)):
                    _link(ids, gene_id, symbol)
        previous = table.find(PREVIOUS_KEYS)
        if not ids and previous is None:
            raise InputError(
                f"{source.origin} has no Entrez ids, Ensembl ids or previous symbols beside its "
                "symbols, so it is not a table of names"
            )
        links.ids = ids | links.ids
        if previous is not None:
            for symbol, cell in zip(symbols, table.text(previous).to_pylist(), strict=True):
                if symbol:
                    links.approved[symbol.upper()] = symbol
                    for old in re.findall(r"[^|,;\s]+", cell.upper()):
                        _link(links.previous, old, symbol)
    return links


def _link(links: dict[str, list[str]], name: str, symbol: str) -> None:
    if symbol not in links.setdefault(name, []):
        links[name].append(symbol)


def _columns(table: Table) -> list[int]:
    if is_gene_loc(table) and table.width >= 6:
        return [5, 0]
    if table.width == 2 and table.find(PREVIOUS_KEYS) is None:
        first_is_id = table.matches(0, r"ENSG\d.*|\d+").mean() > 0.5
        return [1, 0] if first_is_id else [0, 1]
    if table.find(SYMBOL_KEYS) is None:
        raise InputError(f"{table.origin} has no column of gene symbols; head it `symbol`")
    return name_columns(table)


def read_gene_list(source: Source, tally: Tally) -> list[str]:
    """The names in a list: its gene column if it has a header, else every cell."""
    table = read_table(source, lambda keys: len(NAME_KEYS & set(keys)) > 0, tally, columns=1)
    columns = name_columns(table)[:1] or range(table.width)
    return [cell for column in columns for cell in table.text(column).to_pylist() if cell]
