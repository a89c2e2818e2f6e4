"""What the graph holds. pandas is imported on first use, since a lookup needs none."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from cisgraph.analysis.connectivity.result import COLUMNS
from cisgraph.graph import Transaction, column, rows

if TYPE_CHECKING:
    import pandas as pd

Properties = dict[str, Any]


def table_of(data: Any, columns: Sequence[str] | None = None) -> pd.DataFrame:
    import pandas as pd

    return pd.DataFrame(data, columns=None if columns is None else list(columns))


def frame(tx: Transaction, statement: str, **parameters: Any) -> pd.DataFrame:
    result = tx.run(statement, parameters)
    return table_of([tuple(record) for record in result], result.keys())


def marker(tx: Transaction) -> Properties | None:
    found = column(tx, "MATCH (marker:Cisgraph) RETURN properties(marker)")
    return found[0] if found else None


def tissue_nodes(tx: Transaction) -> dict[str, Properties]:
    """Every tissue by name, finished or not."""
    found = column(tx, "MATCH (t:Tissue) RETURN properties(t) ORDER BY t.name")
    return {tissue["name"]: tissue for tissue in found}


def cut_notes(tissues: Iterable[Properties]) -> list[str]:
    """What a user must know of results on tissues that were loaded with only some edges."""
    notes = [f"Tissue {it['name']!r} holds only {it['cut']}" for it in tissues if "cut" in it]
    return notes if len(notes) < 4 else [f"{notes[0]}, and {len(notes) - 1:,} more are cut too"]


def trait_nodes(tx: Transaction) -> dict[str, Properties]:
    found = column(tx, "MATCH (t:Trait) RETURN properties(t) ORDER BY t.name")
    return {trait["name"]: trait for trait in found}


def panel_nodes(tx: Transaction) -> dict[str, Properties]:
    found = column(tx, "MATCH (p:Panel) RETURN properties(p) ORDER BY p.name")
    return {panel["name"]: panel for panel in found}


def shelved(tx: Transaction) -> list[str]:
    """The names of the folders in the home that some node needs."""
    statement = """
        MATCH (n:Trait|Panel|Annotation|BlockTable) UNWIND [n.gwas, n.folder, n.table] AS name
        WITH DISTINCT name WHERE name IS NOT NULL RETURN name
    """
    return column(tx, statement)


def builds(tx: Transaction) -> dict[str, str]:
    """The build of everything that has places, by its description."""
    statement = """
        MATCH (t:GeneTable) RETURN ["the graph's genes", t.build] AS pair
        UNION MATCH (c:Circuit), (t:Tissue) WHERE c.id IN [t.circuit, t.links]
        RETURN ["the graph's circuits and links", c.build] AS pair
        UNION MATCH (t:Trait) RETURN ['the statistics of ' + t.name, t.build] AS pair
        UNION MATCH (p:Panel) RETURN ['the variants of panel ' + p.name, p.build] AS pair
        UNION MATCH (a:Annotation) RETURN ["the graph's annotations", a.build] AS pair
        UNION MATCH (b:BlockTable) RETURN ["the graph's LD blocks", b.build] AS pair
    """
    return {what: build for what, build in column(tx, statement) if build}


def unfinished_tissues(tx: Transaction) -> list[Properties]:
    return column(tx, "MATCH (t:Tissue) WHERE t.state <> 'ready' RETURN properties(t)")


def tissues(tx: Transaction) -> pd.DataFrame:
    return frame(
        tx,
        """
        MATCH (t:Tissue {state: 'ready'})
        RETURN t.name AS tissue, t.edges AS edges, t.directed AS directed,
               t.relationship_type AS relationship_type, t.type AS type,
               t.circuit IS NOT NULL AS circuit, t.links IS NOT NULL AS links,
               COUNT { (t)<-[:MEMBER_OF]-() } AS members, t.cut AS cut
        ORDER BY tissue
        """,
    )


def memberships(tx: Transaction) -> pd.DataFrame:
    return frame(
        tx,
        """
        MATCH (member:Tissue)-[:MEMBER_OF]->(whole:Tissue)
        RETURN member.name AS tissue, whole.name AS cluster, whole.merged AS merged,
               whole.term AS term, coalesce(whole.stale, false) AS stale
        ORDER BY cluster, tissue
        """,
    )


def traits(tx: Transaction) -> pd.DataFrame:
    return frame(
        tx,
        """
        MATCH (t:Trait)
        RETURN t.name AS trait, t.genes AS genes,
               COUNT { (t)-[:CONNECTED_IN]->() } AS tissues_tested,
               coalesce(t.stale, false)
                   OR EXISTS { (t)-[:CONNECTED_IN {stale: true}]->() } AS stale,
               t.variants AS variants, t.inflation AS inflation, t.statistic AS statistic
        ORDER BY trait
        """,
    ).astype({"variants": "Int64"})


def panels(tx: Transaction) -> pd.DataFrame:
    return frame(
        tx,
        """
        MATCH (p:Panel)
        RETURN p.name AS panel, p.variants AS variants, p.samples AS samples, p.build AS build
        ORDER BY panel
        """,
    )


def gene_scores(tx: Transaction, trait_names: list[str]) -> pd.DataFrame:
    return frame(
        tx,
        """
        MATCH (g:Gene)-[s:SCORED_FOR]->(t:Trait) WHERE t.name IN $traits
        RETURN t.name AS trait, g.symbol AS gene, g.chromosome AS chromosome, g.start AS start,
               g.end AS end, s.n_snps AS n_snps, s.p AS p, s.neg_log10_p AS neg_log10_p,
               s.relative_se AS relative_se
        ORDER BY trait, neg_log10_p DESC, gene
        """,
        traits=trait_names,
    ).astype(dict.fromkeys(["start", "end", "n_snps"], "Int64"))


def pathways(tx: Transaction, trait_names: list[str]) -> pd.DataFrame:
    return frame(
        tx,
        """
        MATCH (g:GeneSet)-[s:PATHWAY_SCORED_FOR]->(t:Trait) WHERE t.name IN $traits
        RETURN t.name AS trait, g.name AS pathway, s.genes AS genes, s.units AS units,
               s.chi2 AS chi2, s.p AS p, s.neg_log10_p AS neg_log10_p, s.q AS q
        ORDER BY trait, neg_log10_p DESC, pathway
        """,
        traits=trait_names,
    )


def runs(tx: Transaction) -> pd.DataFrame:
    return frame(
        tx,
        """
        MATCH (r:Run)
        RETURN r.id AS run, r.command AS command, r.started AS started, r.version AS version,
               r.seed AS seed, r.parameters AS parameters, r.inputs AS inputs
        ORDER BY started
        """,
    ).astype({"seed": "Int64"})


def results(tx: Transaction, trait_names: list[str]) -> pd.DataFrame:
    found = rows(
        tx,
        """
        MATCH (trait:Trait)-[result:CONNECTED_IN]->(tissue:Tissue) WHERE trait.name IN $traits
        RETURN trait.name AS trait, tissue.name AS tissue, properties(result) AS values
        ORDER BY trait, result.z DESC, tissue
        """,
        traits=trait_names,
    )
    flat = [result | result["values"] for result in found]
    staged = ["stage"] if any("stage" in result for result in flat) else []
    cut = ["cut"] if any("cut" in result for result in flat) else []
    table = table_of(flat, [*COLUMNS, *staged, *cut, "stale", "run"])
    return table.astype(dict.fromkeys(staged, "Int64"))
