"""Annotations, enrichments and loci."""

import json

import pandas as pd

from cisgraph.graph import Transaction, column, row, rows
from cisgraph.queries import catalogue
from cisgraph.queries.catalogue import Properties
from cisgraph.schema.model import READY

STORED_INPUTS = (
    "gwas:",
    "ancestry:",
    "panel:",
    "annotation:",
    "elements:",
    "enrichment:",
    "blocks:",
)


def annotation_nodes(tx: Transaction) -> dict[str, Properties]:
    """Those that were loaded, each with its `tissue` or None."""
    statement = """
        MATCH (a:Annotation) WHERE a.folder IS NOT NULL
        RETURN a {.*, tissue: [(a)-[:MEASURED_IN]->(t) | t.name][0]} ORDER BY a.name
    """
    return {annotation["name"]: annotation for annotation in column(tx, statement)}


def block_table(tx: Transaction) -> Properties | None:
    found = column(tx, "MATCH (b:BlockTable) RETURN properties(b)")
    return found[0] if found else None


def tissues_with_elements(tx: Transaction) -> dict[str, Properties]:
    """Each with its `cluster`, or None."""
    statement = """
        MATCH (t:Tissue {state: $ready}) WHERE t.circuit IS NOT NULL OR t.links IS NOT NULL
        OPTIONAL MATCH (t)-[:MEMBER_OF]->(c:Tissue) WHERE c.merged <> 'custom'
        WITH t, min(c.name) AS cluster RETURN t {.*, cluster: cluster} ORDER BY t.name
    """
    return {tissue["name"]: tissue for tissue in column(tx, statement, ready=READY)}


def elements(tx: Transaction) -> pd.DataFrame:
    """Those with a place, by the id of their node."""
    lists = row(
        tx,
        """
        MATCH (e:Element) WHERE e.chromosome IS NOT NULL
        RETURN collect(id(e)), collect(e.chromosome), collect(e.start), collect(e.end),
               collect(e:Enhancer)
        """,
    )
    names = ["id", "chromosome", "start", "end", "is_enhancer"]
    return pd.DataFrame(dict(zip(names, lists, strict=True))).set_index("id")


def active_elements(tx: Transaction, tissue: str) -> list[int]:
    statement = "MATCH (:Tissue {name: $name})<-[:ACTIVE_IN]-(e) RETURN collect(id(e))"
    return list(row(tx, statement, name=tissue)[0])


def current_inputs(tx: Transaction) -> dict[str, str]:
    """What a run records of each stored input, as it is now."""
    traits, blocks = catalogue.trait_nodes(tx), block_table(tx)
    return {
        **{f"gwas:{name}": it.get("gwas", "") for name, it in traits.items()},
        **{f"ancestry:{name}": it.get("gwas", "") for name, it in traits.items()},
        **{f"enrichment:{name}": it.get("enrichment", "") for name, it in traits.items()},
        **{f"panel:{name}": it["checksum"] for name, it in catalogue.panel_nodes(tx).items()},
        **{
            f"annotation:{name}": f"{it['folder']} {it.get('group', '')}"
            for name, it in annotation_nodes(tx).items()
        },
        **{
            f"elements:{name}": f"{it.get('circuit_checksum')} {it.get('links_checksum')}"
            for name, it in tissues_with_elements(tx).items()
        },
        **({"blocks:current": blocks["folder"]} if blocks else {}),
    }


def stale_results(tx: Transaction) -> dict[str, dict[str, bool]]:
    """By trait, whether its `enrichment`, `finemap` and `loci` rest on a changed input."""
    found = rows(
        tx,
        """
        MATCH (t:Trait) UNWIND ['enrichment', 'finemap', 'loci'] AS kind
        MATCH (r:Run {id: t[kind + '_run']}) RETURN t.name AS trait, kind, r.inputs AS inputs
        ORDER BY kind
        """,
    )
    now = current_inputs(tx) if found else {}
    stale: dict[str, dict[str, bool]] = {}
    for it in found:
        own, inputs = stale.setdefault(it["trait"], {}), json.loads(it["inputs"])
        own[it["kind"]] = has_changed(inputs, now, it["trait"]) or (
            f"enrichment:{it['trait']}" in inputs and own.get("enrichment", False)
        )
    return stale


def has_changed(inputs: dict[str, str], now: dict[str, str], trait: str) -> bool:
    """A run of several traits holds the statistics of the others too, which do not count."""
    return any(
        now.get(name) != checksum
        for name, checksum in inputs.items()
        if name.startswith(STORED_INPUTS)
        and (name.partition(":")[2] == trait or not name.startswith(("gwas:", "enrichment:")))
    )


def run_parameters(tx: Transaction, run: str) -> Properties:
    return dict(json.loads(row(tx, "MATCH (r:Run {id: $id}) RETURN r.parameters", id=run)[0]))
