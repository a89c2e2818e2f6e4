"""A trait's loci, their nearest genes, and the tests of those genes."""

import pandas as pd

from cisgraph.analysis.fdr import SIGNIFICANT_Q
from cisgraph.analysis.nearest import with_genes
from cisgraph.errors import GraphError
from cisgraph.graph import Transaction, change, column
from cisgraph.loader.graph.enrichment import begin_result, drop_unused_sets, known_values
from cisgraph.loader.graph.runs import Run
from cisgraph.queries.catalogue import frame
from cisgraph.schema.model import OWNER
from cisgraph.schema.nodes import LOCUS
from cisgraph.schema.relationships import OVERLAPS_LOCI_OF, RELATIONSHIPS


def drop_loci(tx: Transaction, trait: str) -> None:
    """Those that have been fine-mapped stay, as mere regions."""
    change(tx, "MATCH (l:Locus {trait: $trait}) REMOVE l.ppa, l.leads, l.block", trait=trait)
    _drop_bare_loci(tx, trait)
    _drop_gene_tests(tx, trait)


def drop_finemapping(tx: Transaction, trait: str) -> None:
    """A variant goes with its last locus, unless something else is tied to it."""
    for statement in (
        "MATCH (:Variant)-[r:FINE_MAPPED_FOR]->(:Trait {name: $trait}) DELETE r",
        """
        MATCH (l:Locus {trait: $trait})
        REMOVE l.finemap_run, l.variants, l.sets, l.noise, l.flipped, l.outliers, l.missing
        FOREACH (old IN [(l)-[r:HAS_VARIANT|SHARES_SIGNAL]-() | r] | DELETE old)
        """,
        """
        MATCH (v:Variant) WHERE NOT EXISTS { (v)-[:!LIES_IN&!HAS_ANNOTATION&!NEAREST_GENE]-() }
        DETACH DELETE v
        """,
    ):
        change(tx, statement, trait=trait)
    _drop_bare_loci(tx, trait)


def _drop_bare_loci(tx: Transaction, trait: str) -> None:
    own = [kind.type for kind in RELATIONSHIPS if LOCUS in (kind.start, kind.end)]
    bare = "MATCH (l:Locus {trait: $trait}) WHERE l.ppa IS NULL AND l.finemap_run IS NULL"
    statement = f"{bare} MATCH (l)-[r]-() WHERE NOT type(r) IN $own RETURN type(r) LIMIT 1"
    if foreign := column(tx, statement, trait=trait, own=own):
        raise GraphError(
            f"a locus of {trait!r} has {foreign[0]} relationships that cisgraph did not make; "
            "delete those first"
        )
    change(tx, f"{bare} DETACH DELETE l", trait=trait)


def _drop_gene_tests(tx: Transaction, trait: str) -> None:
    change(
        tx,
        """
        MATCH (t:Trait {name: $trait}) REMOVE t.pli_mean, t.pli_p
        FOREACH (old IN [()-[r:OVERLAPS_LOCI_OF]->(t) | r] | DELETE old)
        """,
        trait=trait,
    )
    drop_unused_sets(tx)


def write_loci(
    tx: Transaction, trait: str, loci: pd.DataFrame, genes: pd.DataFrame, run: Run
) -> None:
    begin_result(tx, trait, "loci", run)
    drop_loci(tx, trait)
    change(
        tx,
        """
        MATCH (t:Trait {name: $trait}) UNWIND $rows AS row
        MERGE (l:Locus {name: row.name, trait: $trait})
        SET l += row, l.run = $run, l.made_by = $owner MERGE (t)-[:HAS_LOCUS]->(l)
        """,
        trait=trait,
        rows=known_values(
            loci.drop(columns=["gene", "distance"]).rename(columns={"locus": "name"})
        ),
        run=run.id,
        owner=OWNER,
    )
    link_nearest_genes(tx, genes, trait)


def link_nearest_genes(tx: Transaction, genes: pd.DataFrame, trait: str | None = None) -> None:
    """For one trait's loci or for all. Tests of genes that have changed go."""
    places = frame(
        tx,
        """
        MATCH (l:Locus) WHERE l.trait = coalesce($trait, l.trait)
        RETURN id(l) AS id, l.trait AS trait, l.chromosome AS chromosome, l.position AS position,
               [(l)-[:NEAREST_GENE]->(g) | g.symbol][0] AS before, l.ppa IS NOT NULL AS tested
        """,
        trait=trait,
    )
    if places.empty:
        return
    found = with_genes(places, genes)
    for changed in found["trait"][
        (found["gene"].fillna("") != found["before"].fillna("")) & found["tested"]
    ].unique():
        _drop_gene_tests(tx, changed)
    change(
        tx,
        """
        UNWIND $rows AS row MATCH (l) WHERE id(l) = row.id
        FOREACH (old IN [(l)-[r:NEAREST_GENE]->() | r] | DELETE old)
        WITH l, row MATCH (g:Gene {symbol: row.gene})
        CREATE (l)-[:NEAREST_GENE {distance: row.distance}]->(g)
        """,
        rows=known_values(found[["id", "gene", "distance"]]),
    )


def write_gene_tests(tx: Transaction, table: pd.DataFrame, traits: list[str], run: Run) -> None:
    """A table of overlaps or of constraint, in which the `list` of these traits is their name."""
    run.record(tx)
    table = table[table["list"].isin(traits)]
    if "set" not in table:
        change(
            tx,
            """
            UNWIND $rows AS row MATCH (t:Trait {name: row.list})
            SET t.pli_mean = row.mean, t.pli_p = row.p_territory
            """,
            rows=known_values(table),
        )
        return
    old = "MATCH (:GeneSet)-[r:OVERLAPS_LOCI_OF]->(t:Trait) WHERE t.name IN $traits DELETE r"
    change(tx, old, traits=traits)
    table = table[table["q"] < SIGNIFICANT_Q].assign(run=run.id)
    values = known_values(table[[it.name for it in OVERLAPS_LOCI_OF.properties]])
    change(
        tx,
        """
        UNWIND $rows AS row MATCH (t:Trait {name: row[0]})
        MERGE (s:GeneSet {name: row[1]}) SET s.made_by = $owner
        CREATE (s)-[r:OVERLAPS_LOCI_OF]->(t) SET r = row[2]
        """,
        rows=[*map(list, zip(table["list"], table["set"], values, strict=True))],
        owner=OWNER,
    )
    drop_unused_sets(tx)
