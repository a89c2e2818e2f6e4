"""Genes, their names and their scores."""

import gzip
from typing import NamedTuple

import pandas as pd

from cisgraph.circuit import PLACE
from cisgraph.graph import Transaction, column, row
from cisgraph.names import GeneNames
from cisgraph.queries.catalogue import Properties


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
    return GeneNames.from_json(gzip.decompress(found[0])) if found else GeneNames()


def coordinates(tx: Transaction) -> pd.DataFrame:
    lists = row(
        tx,
        """
        MATCH (g:Gene) WHERE g.chromosome IS NOT NULL
        RETURN collect(g.symbol), collect(g.chromosome), collect(g.start), collect(g.end),
               collect(coalesce(g.strand, ''))
        """,
    )
    return pd.DataFrame(dict(zip(["symbol", *PLACE], lists, strict=True)))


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
    return pd.DataFrame(table).sort_values("symbol", ignore_index=True)


def known_symbols(tx: Transaction, symbols: list[str]) -> list[str]:
    return column(tx, "MATCH (n:Gene|TF) WHERE n.symbol IN $all RETURN n.symbol", all=symbols)
