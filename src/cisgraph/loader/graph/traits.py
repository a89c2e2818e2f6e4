"""A trait's gene scores and results. Each change here fits one transaction."""

from collections.abc import Mapping

import pandas as pd

from cisgraph.graph import Transaction, change, column
from cisgraph.loader.files.scores import scores_checksum
from cisgraph.loader.graph.enrichment import drop_unused_sets, known_values
from cisgraph.loader.graph.genes import ensure_nodes
from cisgraph.loader.graph.loci import drop_finemapping, drop_loci
from cisgraph.loader.graph.ownership import refuse_foreign_links
from cisgraph.loader.graph.runs import Run
from cisgraph.queries.catalogue import Properties, tissue_nodes, trait_nodes
from cisgraph.queries.genes import gene_table
from cisgraph.schema.model import OWNER, REMOVING
from cisgraph.schema.nodes import TRAIT
from cisgraph.schema.relationships import (
    RELATIONSHIPS,
)


def write_scores(tx: Transaction, trait: str, scores: pd.DataFrame, run: Run) -> int:
    """Replace the trait's scores. Returns how many the database wrote."""
    run.record(tx)
    change(
        tx,
        """
        MERGE (t:Trait {name: $trait}) SET t += $values
        FOREACH (result IN [(t)-[r:CONNECTED_IN]->() | r] | SET result.stale = true)
        FOREACH (score IN [(:Gene)-[s:SCORED_FOR]->(t) | s] | DELETE score)
        """,
        trait=trait,
        values={
            "genes": len(scores),
            "checksum": scores_checksum(scores),
            "run": run.id,
            "made_by": OWNER,
        },
    )
    ids = ensure_nodes(tx, scores["symbol"].tolist())
    values = scores.drop(columns="symbol").to_dict("records")
    return change(
        tx,
        """
        MATCH (t:Trait {name: $trait})
        UNWIND $rows AS row
        MATCH (g) WHERE id(g) = row[0]
        CREATE (g)-[score:SCORED_FOR]->(t) SET score = row[1]
        """,
        trait=trait,
        rows=[[ids[symbol], own] for symbol, own in zip(scores["symbol"], values, strict=True)],
    ).relationships_created


def write_origin(
    tx: Transaction, trait: str, origin: Properties, pathways: pd.DataFrame | None = None
) -> None:
    """Say how the trait's new scores were computed, if they were, and replace its pathways."""
    change(
        tx,
        """
        MATCH (t:Trait {name: $trait}) SET t += $values
        FOREACH (old IN [(:GeneSet)-[r:PATHWAY_SCORED_FOR]->(t) | r] | DELETE old)
        WITH t UNWIND $rows AS row
        MERGE (s:GeneSet {name: row[0]}) SET s.made_by = $owner
        CREATE (s)-[score:PATHWAY_SCORED_FOR]->(t) SET score = row[1]
        """,
        trait=trait,
        values=dict.fromkeys(["statistic", "panel", "stale"]) | origin,
        rows=[]
        if pathways is None
        else [[it.pop("pathway"), it] for it in pathways.to_dict("records")],
        owner=OWNER,
    )
    drop_unused_sets(tx)


def mark_scores_stale(
    tx: Transaction, *, trait: str | None = None, panel: str | None = None
) -> None:
    """The computed scores of one trait, of those that used a panel, or of all."""
    change(
        tx,
        """
        MATCH (t:Trait) WHERE t.statistic IS NOT NULL
            AND t.name = coalesce($trait, t.name) AND t.panel = coalesce($panel, t.panel)
        SET t.stale = true
        FOREACH (result IN [(t)-[r:CONNECTED_IN]->() | r] | SET result.stale = true)
        """,
        trait=trait,
        panel=panel,
    )


def remove_trait(tx: Transaction, trait: str) -> None:
    own = [kind.type for kind in RELATIONSHIPS if TRAIT in (kind.start, kind.end)]
    refuse_foreign_links(tx, "Trait", trait, own)
    drop_loci(tx, trait)
    drop_finemapping(tx, trait)
    change(tx, "MATCH (t:Trait {name: $trait}) DETACH DELETE t", trait=trait)
    drop_unused_sets(tx)


def input_checksums(
    genes: Properties | None, traits: Mapping[str, Properties], tissues: Mapping[str, Properties]
) -> dict[str, str]:
    return (
        ({"genes": genes["checksum"]} if genes else {})
        | {f"trait:{name}": trait.get("checksum", "") for name, trait in traits.items()}
        | {f"tissue:{name}": tissue.get("checksum", "") for name, tissue in tissues.items()}
    )


def write_connectivity(tx: Transaction, table: pd.DataFrame, run: Run) -> list[str]:
    """Make these rows their traits' current results. Returns the runs that they replace."""
    run.record(tx)
    replaced = column(
        tx,
        """
        MATCH (t:Trait)-[result:CONNECTED_IN]->(:Tissue) WHERE t.name IN $traits
        WITH result, result.run AS run DELETE result RETURN DISTINCT run
        """,
        traits=table["trait"].unique().tolist(),
    )
    # Another command may have changed an input while the analysis ran.
    current = {name: it for name, it in trait_nodes(tx).items() if not it.get("stale")}
    now = input_checksums(gene_table(tx), current, tissue_nodes(tx))
    changed = {name for name, checksum in run.inputs.items() if now.get(name) != checksum}
    results = []
    for values in known_values(table.dropna(subset="p").drop(columns="type", errors="ignore")):
        trait, tissue = values.pop("trait"), values.pop("tissue")
        stale = bool(changed & {"genes", f"trait:{trait}", f"tissue:{tissue}"})
        results.append([trait, tissue, {**values, "stale": stale, "run": run.id}])
    change(
        tx,
        """
        UNWIND $rows AS row
        MATCH (trait:Trait {name: row[0]}), (tissue:Tissue {name: row[1]})
        WHERE tissue.state <> $removing
        CREATE (trait)-[result:CONNECTED_IN]->(tissue) SET result = row[2]
        """,
        rows=results,
        removing=REMOVING,
    )
    return replaced
