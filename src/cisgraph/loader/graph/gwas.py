"""The graph's records of summary statistics and panels."""

from cisgraph.graph import Transaction, change
from cisgraph.loader.graph.ownership import refuse_foreign_links
from cisgraph.loader.graph.runs import Run
from cisgraph.loader.graph.traits import mark_scores_stale
from cisgraph.queries.catalogue import Properties, panel_nodes
from cisgraph.schema.model import OWNER


def write_gwas(tx: Transaction, trait: str, values: Properties, run: Run) -> None:
    run.record(tx)
    change(
        tx,
        "MERGE (t:Trait {name: $trait}) ON CREATE SET t.genes = 0 SET t += $values",
        trait=trait,
        values={**values, "gwas_run": run.id, "made_by": OWNER},
    )
    mark_scores_stale(tx, trait=trait)


def write_panel(tx: Transaction, name: str, values: Properties, run: Run) -> None:
    run.record(tx)
    if panel_nodes(tx).get(name, values)["checksum"] != values["checksum"]:
        mark_scores_stale(tx, panel=name)
    change(
        tx,
        "MERGE (p:Panel {name: $name}) SET p += $values",
        name=name,
        values={**values, "run": run.id, "made_by": OWNER},
    )


def remove_panel(tx: Transaction, name: str) -> None:
    refuse_foreign_links(tx, "Panel", name, [])
    change(tx, "MATCH (p:Panel {name: $name}) DELETE p", name=name)
