"""Sets of genes in GMT files: a name, a description and the genes on each line."""

import csv
from collections.abc import Iterator

from cisgraph.errors import InputError
from cisgraph.loader.files.delimited import LARGEST_TEXT
from cisgraph.loader.files.sources import Source, check_name
from cisgraph.names import GeneNames, unmatched_advice
from cisgraph.tally import Tally

MOST_SETS = 100_000


def _rows(origin: str, lines: list[str], separator: str) -> Iterator[list[str]]:
    """A quoted cell may go on over lines, as a spreadsheet saves a description."""
    try:
        for cells in csv.reader(
            map("{}\n".format, lines), delimiter=separator, skipinitialspace=True
        ):
            if any(it.endswith("\n") or ("\n" in it and "\t" in it) for it in cells):
                raise csv.Error("a quotation mark is not closed")
            yield [cell.strip() for cell in cells]
    except csv.Error as error:
        raise InputError(f"{origin} cannot be split into cells: {error}") from error


def read_gene_sets(source: Source, names: GeneNames, tally: Tally) -> dict[str, set[str]]:
    with source.text() as file:
        text = file.read(LARGEST_TEXT + 1)
    if len(text) > LARGEST_TEXT or text.count("\n") > 2 * MOST_SETS:
        raise InputError(f"{source.origin} is over the limit of {MOST_SETS:,} sets or 1 GB")
    lines = [line for line in text.split("\n") if line.strip(' \t,;"') and line[0] != "#"]
    # Rows differ in length, so the separator is the one that most lines hold twice.
    separator = next(
        (it for it in "\t;," if 2 * sum(line.count(it) > 1 for line in lines) > len(lines)), None
    )
    if separator is None:
        raise InputError(
            f"{source.origin} is not a GMT file: each line needs a name, a description and "
            "genes, with tabs between them"
        )
    given: dict[str, set[str]] = {}
    for name, _, *genes in ([*cells, ""] for cells in _rows(source.origin, lines, separator)):
        if not (members := {*genes} - {""}):
            tally.note(f"line without genes, passed over: {name[:60]}")
        elif given.setdefault(check_name(name), members) != members:
            raise InputError(f"{source.origin} has two different sets named {name!r}")
    matches = {gene: names.match(gene) for gene in sorted(set().union(*given.values()))}
    if not matches:
        raise InputError(f"{source.origin} has no set with a gene")
    if names.genes and names.genes.isdisjoint(match.symbol for match in matches.values()):
        raise InputError(f"{source.origin}: {unmatched_advice(list(matches.values()))}")
    names.report(matches.values(), tally)
    return {name: {matches[gene].symbol for gene in genes} for name, genes in given.items()}
