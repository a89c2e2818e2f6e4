"""Gene and TF nodes."""

import gzip
from collections import defaultdict
from collections.abc import Collection, Mapping

from cisgraph.graph import Transaction, change
from cisgraph.loader.files.genes import GeneTable
from cisgraph.loader.graph.runs import Run
from cisgraph.queries import catalogue
from cisgraph.queries.genes import stored_nodes
from cisgraph.schema.model import OWNER
from cisgraph.schema.relationships import REGULATES


def ensure_nodes(
    tx: Transaction,
    genes: Collection[str],
    tfs: Collection[str] = (),
    given: Mapping[str, list[str]] | None = None,
) -> dict[str, int]:
    """Give each symbol one node with its labels. Returns the node ids of all symbols."""
    stored = stored_nodes(tx)
    ids = {symbol: node.id for symbol, node in stored.items()}
    for label, symbols in [("Gene", genes), ("TF", tfs)]:
        labelled = {
            symbol
            for symbol, node in stored.items()
            if (node.is_tf if label == "TF" else node.is_gene)
        }
        lacking = [symbol for symbol in symbols if symbol not in labelled]
        if known := [ids[symbol] for symbol in lacking if symbol in ids]:
            change(tx, f"MATCH (n) WHERE id(n) IN $ids SET n:{label}", ids=known)
        if new := [symbol for symbol in lacking if symbol not in ids]:
            created = tx.run(
                f"UNWIND $symbols AS symbol CREATE (n:{label} {{symbol: symbol, made_by: $owner}}) "
                "RETURN collect([symbol, id(n)])",
                symbols=new,
                owner=OWNER,
            )
            ids |= dict(created.single(strict=True)[0])

    renamed = []
    for symbol, used in (given or {}).items():
        before = (stored[symbol].given_names if symbol in stored else None) or []
        if symbol in ids and not set(used) <= set(before):
            renamed.append([ids[symbol], sorted({*before, *used})])
    if renamed:
        change(
            tx,
            "UNWIND $rows AS row MATCH (n) WHERE id(n) = row[0] SET n.given_names = row[1]",
            rows=renamed,
        )
    return ids


def write_genes(tx: Transaction, table: GeneTable, build: str, checksum: str, run: Run) -> None:
    """Replace the coordinates and names. Every result rests on them, so all become stale."""
    run.record(tx)
    change(
        tx,
        """
        MATCH (g:Gene) WHERE g.chromosome IS NOT NULL
        REMOVE g.chromosome, g.start, g.end, g.strand, g.approved_symbol, g.entrez_id, g.ensembl_id
        """,
    )
    ids = ensure_nodes(tx, table.coordinates["symbol"].tolist())
    other_names: dict[str, dict[str, str]] = defaultdict(dict)
    for gene_id, symbols in sorted(table.names.links.ids.items(), reverse=True):
        if len(symbols) == 1 and not gene_id.startswith("HGNC"):
            other_names[symbols[0]]["entrez_id" if gene_id.isdecimal() else "ensembl_id"] = gene_id
    genes = [
        [
            ids[symbol],
            {"chromosome": chromosome, "start": start, "end": end, "strand": strand or None}
            | {"approved_symbol": table.approved_symbols.get(symbol), **other_names[symbol]},
        ]
        for symbol, chromosome, start, end, strand in table.coordinates.itertuples(index=False)
    ]
    change(tx, "UNWIND $rows AS row MATCH (g) WHERE id(g) = row[0] SET g += row[1]", rows=genes)
    change(
        tx,
        "MERGE (t:GeneTable {name: 'current'}) SET t += $values",
        values={
            "build": build,
            "genes": len(genes),
            "names": gzip.compress(table.names.to_json().encode(), compresslevel=3),
            "checksum": checksum,
            "run": run.id,
            "made_by": OWNER,
        },
    )
    change(tx, "MATCH (:Trait)-[result:CONNECTED_IN]->(:Tissue) SET result.stale = true")


def drop_unused_nodes(tx: Transaction) -> None:
    """Take the TF label from what regulates nothing, and delete what nothing refers to."""
    if catalogue.unfinished_tissues(tx):
        return  # a load may be about to use them
    regulates = "EXISTS { (n)-[r]->() WHERE type(r) STARTS WITH $prefix OR r:BINDS }"
    change(tx, f"MATCH (n:TF:Gene) WHERE NOT {regulates} REMOVE n:TF", prefix=REGULATES.type)
    change(tx, "MATCH (n:Gene|TF) WHERE n.chromosome IS NULL AND NOT EXISTS { (n)--() } DELETE n")
