"""Annotations, and the traits' enrichments in them."""

from collections.abc import Mapping

import pandas as pd

from cisgraph.analysis.enrichment.options import BASELINE
from cisgraph.analysis.enrichment.result import Enrichment
from cisgraph.circuit import checksum_of
from cisgraph.errors import InputError
from cisgraph.graph import Transaction, change
from cisgraph.loader.graph.ownership import refuse_foreign_links
from cisgraph.loader.graph.runs import Run
from cisgraph.queries.catalogue import Properties
from cisgraph.queries.enrichment import current_inputs, has_changed, stale_results
from cisgraph.schema.model import OWNER
from cisgraph.schema.relationships import ENRICHED_IN, HAS_ANNOTATION, MEASURED_IN

_RESULT = ["weight", "se", "z", "p", "q", "variants"]


def known_values(table: pd.DataFrame) -> list[Properties]:
    """Each row as properties, without those that are missing."""
    return [
        {str(name): value for name, value in row.items() if pd.notna(value)}
        for row in table.to_dict("records")
    ]


def write_annotations(
    tx: Transaction, annotations: Mapping[str, Properties], tissues: Mapping[str, str], run: Run
) -> None:
    run.record(tx)
    change(
        tx,
        """
        UNWIND $rows AS row
        MERGE (a:Annotation {name: row[0]}) SET a += row[1], a.run = $run, a.made_by = $owner
        FOREACH (old IN [(a)-[r:MEASURED_IN]->() | r] | DELETE old)
        WITH a, row MATCH (t:Tissue {name: row[2]}) CREATE (a)-[:MEASURED_IN]->(t)
        """,
        rows=[[name, values, tissues.get(name)] for name, values in annotations.items()],
        run=run.id,
        owner=OWNER,
    )


def write_blocks(tx: Transaction, values: Properties, run: Run) -> None:
    run.record(tx)
    values = {**values, "run": run.id, "made_by": OWNER}
    change(tx, "MERGE (b:BlockTable {name: 'current'}) SET b += $values", values=values)


def remove_annotation(tx: Transaction, name: str) -> None:
    refuse_foreign_links(
        tx, "Annotation", name, [kind.type for kind in (ENRICHED_IN, MEASURED_IN, HAS_ANNOTATION)]
    )
    change(tx, "MATCH (a:Annotation {name: $name}) DETACH DELETE a", name=name)


def begin_result(tx: Transaction, trait: str, kind: str, run: Run) -> None:
    """Make `run` that of the trait's `enrichment`, `loci` or `finemap`."""
    if has_changed(run.inputs, current_inputs(tx), trait):
        raise InputError(f"another command changed the inputs of {trait!r}; run this one again")
    run.record(tx)
    values = {f"{kind}_run": run.id, f"{kind}_stale": False}
    change(tx, "MATCH (t:Trait {name: $trait}) SET t += $values", trait=trait, values=values)
    if kind != "finemap":  # comparisons rest on the other two
        statement = """
            MATCH (t:Trait {name: $trait}) REMOVE t.cluster
            FOREACH (old IN [(t)-[r:SIMILAR_TO]-() | r] | DELETE old)
        """
        change(tx, statement, trait=trait)


def write_enrichment(
    tx: Transaction, trait: str, result: Enrichment, elements: Mapping[str, str], run: Run
) -> None:
    """`elements` has the annotations that are made of elements, each with its tissue or ""."""
    begin_result(tx, trait, "enrichment", run)
    change(
        tx,
        """
        MATCH (t:Trait {name: $trait}) SET t.signal = $signal, t.enrichment = $checksum
        FOREACH (old IN [(t)-[r:ENRICHED_IN]->() | r] | DELETE old)
        """,
        trait=trait,
        signal=bool(result.summary["signal"].item()),
        checksum=checksum_of(
            "", *(it[["annotation", "weight", "se"]] for it in (result.table, result.sparse))
        ),
    )
    ridge = result.table.dropna(subset="z").set_index("annotation")
    sparse = result.sparse.set_index("annotation")[["weight", "z"]].add_prefix("sparse_")
    made = {
        str(name): {"kind": "elements", "group": group or None}
        for name, group in ridge["group"].items()
        if name in elements
    }
    write_annotations(tx, made, elements, run)
    groups = result.groups[~result.groups["group"].isin(["", BASELINE])].set_index("group")
    for label, table in [
        ("Annotation", ridge[_RESULT].join(sparse)),
        ("CellGroup", groups[_RESULT]),
    ]:
        change(
            tx,
            f"""
            MATCH (t:Trait {{name: $trait}}) UNWIND $rows AS row
            MERGE (a:{label} {{name: row[0]}}) SET a.made_by = $owner
            CREATE (t)-[r:ENRICHED_IN]->(a) SET r = row[1], r.stale = false, r.run = $run
            """,
            trait=trait,
            rows=[*map(list, zip(table.index, known_values(table), strict=True))],
            run=run.id,
            owner=OWNER,
        )
    drop_unused_sets(tx)


def write_comparison(
    tx: Transaction, pairs: pd.DataFrame, clusters: pd.DataFrame, run: Run
) -> None:
    """In place of the last comparison."""
    run.record(tx)
    change(
        tx,
        """
        MATCH (t:Trait) SET t.cluster = $clusters[t.name]
        FOREACH (old IN [(t)-[r:SIMILAR_TO]->() | r] | DELETE old)
        """,
        clusters=dict(zip(clusters["trait"], clusters["cluster"], strict=True)),
    )
    change(
        tx,
        """
        UNWIND $rows AS row MATCH (a:Trait {name: row.trait}), (b:Trait {name: row.other})
        CREATE (a)-[:SIMILAR_TO {enrichment: row.enrichment, blocks: row.blocks, run: $run}]->(b)
        """,
        rows=known_values(pairs),
        run=run.id,
    )


def drop_unused_sets(tx: Transaction) -> None:
    """Delete the nodes that exist only to hold results, once they hold none."""
    change(tx, "MATCH (s:GeneSet|CellGroup) WHERE NOT EXISTS { (s)--() } DELETE s")
    change(
        tx,
        """
        MATCH (a:Annotation {kind: 'elements'}) WHERE NOT EXISTS { (a)-[:!MEASURED_IN]-() }
        DETACH DELETE a
        """,
    )


def mark_stale_results(tx: Transaction) -> None:
    if stale := stale_results(tx):
        change(
            tx,
            """
            MATCH (t:Trait) WITH t, $stale[t.name] AS now WHERE now IS NOT NULL
            SET t.loci_stale = now.loci, t.finemap_stale = now.finemap
            WITH t, now WHERE t.enrichment_stale <> now.enrichment
            SET t.enrichment_stale = now.enrichment
            FOREACH (r IN [(t)-[r:ENRICHED_IN]->() | r] | SET r.stale = now.enrichment)
            """,
            stale=stale,
        )
