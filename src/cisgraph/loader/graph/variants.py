"""Fine-mapped variants, and their ties to genes, elements and annotations."""

from collections.abc import Mapping

import pandas as pd

from cisgraph.analysis.finemap.locus import variant_keys
from cisgraph.analysis.finemap.result import Finemapping
from cisgraph.graph import Transaction, change
from cisgraph.loader.graph.enrichment import begin_result, known_values
from cisgraph.loader.graph.loci import drop_finemapping, link_nearest_genes
from cisgraph.loader.graph.runs import Run
from cisgraph.schema.model import OWNER

LEAST_PIP = 0.01


def write_finemapping(tx: Transaction, result: Finemapping, genes: pd.DataFrame, run: Run) -> None:
    """In place of these traits' earlier results."""
    for trait in result.loci["trait"].unique():
        begin_result(tx, trait, "finemap", run)
        drop_finemapping(tx, trait)
    table = result.table
    leads = table.sort_values("neg_log10_p", kind="stable").groupby(["trait", "locus"]).last()
    loci = result.loci.join(
        leads[["chromosome", "position", "variant", "neg_log10_p"]], on=["trait", "locus"]
    )
    bounds = loci["locus"].str.extract(r":(?P<start>\d+)-(?P<end>\d+)").astype(int)
    places = (
        loci[["chromosome", "position", "neg_log10_p"]].join(bounds).assign(lead=loci["variant"])
    )
    checks = loci[["variants", "sets", "noise", "flipped", "outliers", "missing"]].replace("", None)
    change(
        tx,
        """
        UNWIND $rows AS row MATCH (t:Trait {name: row[0]})
        MERGE (l:Locus {name: row[1], trait: row[0]}) ON CREATE SET l += row[2], l.run = $run
        SET l += row[3], l.finemap_run = $run, l.made_by = $owner
        MERGE (t)-[:HAS_LOCUS]->(l)
        """,
        rows=[
            *map(
                list,
                zip(
                    loci["trait"],
                    loci["locus"],
                    known_values(places),
                    known_values(checks),
                    strict=True,
                ),
            )
        ],
        run=run.id,
        owner=OWNER,
    )
    link_nearest_genes(tx, genes)

    kept = table[(table["pip"] >= LEAST_PIP) | (table["credible_set"] > 0)]
    kept = kept.merge(result.sets[["trait", "locus", "credible_set", "purity"]], how="left")
    nodes = kept[["chromosome", "position"]].assign(name=kept["variant"])
    values = kept[
        ["pip", "pip_flat", "credible_set", "purity", "z", "effect_allele", "neg_log10_p"]
    ]
    cells = (
        kept["trait"],
        kept["locus"],
        variant_keys(kept),
        known_values(nodes),
        known_values(values),
    )
    change(
        tx,
        """
        UNWIND $rows AS row
        MATCH (t:Trait {name: row[0]}), (l:Locus {name: row[1], trait: row[0]})
        MERGE (v:Variant {id: row[2]}) ON CREATE SET v += row[3], v.made_by = $owner
        SET v.name = CASE WHEN row[3].name STARTS WITH 'rs' THEN row[3].name ELSE v.name END
        CREATE (l)-[held:HAS_VARIANT]->(v) SET held = row[4]
        MERGE (v)-[direct:FINE_MAPPED_FOR]->(t)
        SET direct.pip = CASE WHEN direct.pip > held.pip THEN direct.pip ELSE held.pip END
        """,
        rows=[*map(list, zip(*cells, strict=True))],
        owner=OWNER,
    )
    shared = result.shared.rename(columns={"credible_set": "own_set"})
    change(
        tx,
        """
        UNWIND $rows AS row
        MATCH (a:Locus {name: row.locus, trait: row.trait})
        MATCH (b:Locus {name: row.other_locus, trait: row.other})
        CREATE (a)-[:SHARES_SIGNAL {probability: row.probability, credible_set: row.own_set,
            other_set: row.other_set, lead: row.lead, joint_pip: row.joint_pip}]->(b)
        """,
        rows=known_values(shared),
    )


def replace_links(tx: Transaction, links: Mapping[str, list[list[object]]], key: str) -> None:
    """Each list has pairs of a variant's node and an element's node, or a name."""
    change(tx, "MATCH (:Variant)-[old:LIES_IN|HAS_ANNOTATION|NEAREST_GENE]->() DELETE old")
    for kind, pattern in [
        ("elements", "MATCH (e) WHERE id(e) = row[1] CREATE (v)-[:LIES_IN]->(e)"),
        ("annotations", "MATCH (a:Annotation {name: row[1]}) CREATE (v)-[:HAS_ANNOTATION]->(a)"),
        (
            "genes",
            "MATCH (g:Gene {symbol: row[1]}) CREATE (v)-[:NEAREST_GENE {distance: row[2]}]->(g)",
        ),
    ]:
        statement = f"UNWIND $rows AS row MATCH (v) WHERE id(v) = row[0] WITH v, row {pattern}"
        change(tx, statement, rows=links[kind])
    change(tx, "MATCH (m:Cisgraph) SET m.linked = $key", key=key)
