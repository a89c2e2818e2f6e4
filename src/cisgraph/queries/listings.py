"""The tables of `cisgraph list` that come from the graph alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from cisgraph.analysis.connectivity.result import STATISTICS
from cisgraph.graph import Transaction
from cisgraph.queries.catalogue import table_of
from cisgraph.queries.statement import Columns, Statement, filled

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Listing:
    """`types` are those that pandas cannot infer. An `optional` column is left out if empty."""

    statement: str
    types: Mapping[str, str] = field(default_factory=dict)
    optional: Sequence[str] = ()

    def columns(self, tx: Transaction, traits: Sequence[str] = ()) -> Columns:
        found = Statement(filled(self.statement), {"traits": list(traits)}).run(tx)
        return {
            name: values
            for name, values in found.items()
            if name not in self.optional or any(it is not None for it in values)
        }

    def as_frame(self, columns: Columns) -> pd.DataFrame:
        table = table_of(list(zip(*columns.values(), strict=True)), list(columns))
        return table.astype({name: kind for name, kind in self.types.items() if name in table})

    def frame(self, tx: Transaction, traits: Sequence[str] = ()) -> pd.DataFrame:
        return self.as_frame(self.columns(tx, traits))


TISSUES = Listing("""
    MATCH (t:Tissue {state: 'ready'})
    RETURN t.name AS tissue, t.edges AS edges, t.directed AS directed,
           t.relationship_type AS relationship_type, t.type AS type,
           t.circuit IS NOT NULL AS circuit, t.links IS NOT NULL AS links,
           COUNT { (t)<-[:MEMBER_OF]-() } AS members, t.cut AS cut
    ORDER BY tissue
""")

CLUSTERS = Listing("""
    MATCH (member:Tissue)-[:MEMBER_OF]->(whole:Tissue)
    RETURN member.name AS tissue, whole.name AS cluster, whole.merged AS merged,
           whole.term AS term, coalesce(whole.stale, false) AS stale
    ORDER BY cluster, tissue
""")

TRAITS = Listing(
    """
    MATCH (t:Trait)
    RETURN t.name AS trait, t.genes AS genes,
           COUNT { (t)-[:CONNECTED_IN]->() } AS tissues_tested,
           coalesce(t.stale, false) OR EXISTS { (t)-[:CONNECTED_IN {stale: true}]->() } AS stale,
           t.variants AS variants, t.inflation AS inflation, t.statistic AS statistic
    ORDER BY trait
    """,
    {"genes": "Int64", "variants": "Int64"},
)

PANELS = Listing("""
    MATCH (p:Panel)
    RETURN p.name AS panel, p.variants AS variants, p.samples AS samples, p.build AS build
    ORDER BY panel
""")

SCORES = Listing(
    """
    MATCH (g:Gene)-[s:SCORED_FOR]->(t:Trait) WHERE t.name IN $traits
    RETURN t.name AS trait, g.symbol AS gene, g.chromosome AS chromosome, g.start AS start,
           g.end AS end, s.n_snps AS n_snps, s.p AS p, s.neg_log10_p AS neg_log10_p,
           s.relative_se AS relative_se
    ORDER BY trait, neg_log10_p DESC, gene
    """,
    dict.fromkeys(["start", "end", "n_snps"], "Int64"),
)

PATHWAYS = Listing("""
    MATCH (g:GeneSet)-[s:PATHWAY_SCORED_FOR]->(t:Trait) WHERE t.name IN $traits
    RETURN t.name AS trait, g.name AS pathway, s.genes AS genes, s.units AS units,
           s.chi2 AS chi2, s.p AS p, s.neg_log10_p AS neg_log10_p, s.q AS q
    ORDER BY trait, neg_log10_p DESC, pathway
""")

ANNOTATIONS = Listing("""
    MATCH (a:Annotation) WHERE a.folder IS NOT NULL
    RETURN a.name AS annotation, a.group AS group, [(a)-[:MEASURED_IN]->(t) | t.name][0] AS tissue,
           a.kind AS kind, a.size AS size
    ORDER BY annotation
""")

LOCI = Listing(
    """
    MATCH (t:Trait)-[:HAS_LOCUS]->(l:Locus) WHERE t.name IN $traits AND l.ppa IS NOT NULL
    OPTIONAL MATCH (l)-[near:NEAREST_GENE]->(g:Gene)
    RETURN t.name AS trait, l.name AS locus, l.chromosome AS chromosome, l.start AS start,
           l.end AS end, l.lead AS lead, l.position AS position, l.neg_log10_p AS neg_log10_p,
           l.ppa AS ppa, l.leads AS leads, g.symbol AS gene, near.distance AS distance,
           l.block AS block, t.loci_stale AS stale
    ORDER BY trait, neg_log10_p DESC, locus
    """,
    {"distance": "Int64", "block": "str", "gene": "str"},
)

RUNS = Listing(
    """
    MATCH (r:Run)
    RETURN r.id AS run, r.command AS command, r.started AS started, r.version AS version,
           r.seed AS seed, r.parameters AS parameters, r.inputs AS inputs
    ORDER BY started
    """,
    {"seed": "Int64"},
)

_OF_A_RESULT = ["genes", *STATISTICS, "draws", "stage", "cut", "stale", "run"]
RESULTS = Listing(
    f"""
    MATCH (trait:Trait)-[result:CONNECTED_IN]->(tissue:Tissue) WHERE trait.name IN $traits
    RETURN trait.name AS trait, tissue.name AS tissue,
           {", ".join(f"result.{name} AS {name}" for name in _OF_A_RESULT)}
    ORDER BY trait, z DESC, tissue
    """,
    {"stage": "Int64", **dict.fromkeys(STATISTICS, "float64")},
    optional=("stage", "cut"),
)

BY_NAME = {
    "tissues": TISSUES,
    "clusters": CLUSTERS,
    "traits": TRAITS,
    "panels": PANELS,
    "scores": SCORES,
    "pathways": PATHWAYS,
    "annotations": ANNOTATIONS,
    "loci": LOCI,
    "runs": RUNS,
    "results": RESULTS,
}
