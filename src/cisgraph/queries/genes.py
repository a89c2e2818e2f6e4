"""Genes, their names and their scores."""

import gzip
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from cisgraph.errors import InputError, known_name
from cisgraph.graph import Transaction, column, row
from cisgraph.names import GeneNames, How
from cisgraph.queries.catalogue import Properties, table_of

if TYPE_CHECKING:
    import pandas as pd


class StoredNode(NamedTuple):
    id: int
    is_gene: bool
    is_tf: bool
    given_names: list[str] | None


def gene_table(tx: Transaction) -> Properties | None:
    found = column(tx, "MATCH (t:GeneTable) RETURN t {.build, .genes, .checksum}")
    return found[0] if found else None


def gene_names(tx: Transaction) -> GeneNames:
    found = column(tx, "MATCH (t:GeneTable) RETURN t.names")
    return _parsed(bytes(found[0])) if found else GeneNames()


@lru_cache(1)
def _parsed(names: bytes) -> GeneNames:
    return GeneNames.from_json(gzip.decompress(names))


def coordinates(tx: Transaction) -> pd.DataFrame:
    lists = row(
        tx,
        """
        MATCH (g:Gene) WHERE g.chromosome IS NOT NULL
        RETURN collect(g.symbol), collect(g.chromosome), collect(g.start), collect(g.end),
               collect(coalesce(g.strand, ''))
        """,
    )
    names = ["symbol", "chromosome", "start", "end", "strand"]
    return table_of(dict(zip(names, lists, strict=True)))


def stored_nodes(tx: Transaction) -> dict[str, StoredNode]:
    """Every gene and TF, by symbol."""
    (nodes,) = row(
        tx, "MATCH (n:Gene|TF) RETURN collect([n.symbol, id(n), n:Gene, n:TF, n.given_names])"
    )
    return {symbol: StoredNode(*details) for symbol, *details in nodes}


def scores(tx: Transaction, trait: str) -> pd.DataFrame:
    """By symbol. All of a trait's scores have `n_snps` and `relative_se`, or none has."""
    lists = row(
        tx,
        """
        MATCH (g:Gene)-[s:SCORED_FOR]->(:Trait {name: $trait})
        RETURN collect(g.symbol), collect(s.p), collect(s.neg_log10_p), collect(s.given_name),
               collect(s.n_snps), collect(s.relative_se)
        """,
        trait=trait,
    )
    names = ["symbol", "p", "neg_log10_p", "given_name", "n_snps", "relative_se"]
    table = {name: it for name, it in zip(names, lists, strict=True) if len(it) == len(lists[0])}
    return table_of(table).sort_values("symbol", ignore_index=True)


def symbols_of(tx: Transaction, given: Sequence[str]) -> list[str]:
    """The stored symbol for each name, which may be an old one or an id, in any letter case."""
    statement = "MATCH (n:Gene|TF) WHERE n.symbol IN $names RETURN collect(n.symbol)"
    symbols = {name: name for name in row(tx, statement, names=list(given))[0]}
    if others := [name for name in given if name not in symbols]:
        names = gene_names(tx)
        matches = [names.match(name.strip(), regulator_only=True) for name in others]
        stored = {*row(tx, statement, names=[match.symbol for match in matches])[0]}
        if any(match.symbol not in stored for match in matches):
            stored = {*row(tx, "MATCH (n:Gene|TF) RETURN collect(n.symbol)")[0]}
        for name, match in zip(others, matches, strict=True):
            if match.how is How.AMBIGUOUS:
                raise InputError(f"{name!r} could mean several genes; give the symbol or an id")
            symbols[name] = known_name("gene", match.symbol, stored)
    return [symbols[name] for name in given]
