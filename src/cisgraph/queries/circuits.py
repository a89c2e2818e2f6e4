"""Stored circuits: their nodes, and the routes that make an edge's weight."""

from typing import TYPE_CHECKING

from cisgraph.graph import Transaction, column, row
from cisgraph.queries.catalogue import Properties, frame
from cisgraph.schema.relationships import ENHANCES

if TYPE_CHECKING:
    import pandas as pd


def unused_circuits(tx: Transaction, home_key: str) -> list[str]:
    """Those that no tissue names, but for any that another home is writing."""
    statement = """
        MATCH (c:Circuit) WHERE coalesce(c.pending, $key) = $key
            AND NOT EXISTS { MATCH (t:Tissue) WHERE t.circuit = c.id OR t.links = c.id }
        RETURN c.id
    """
    return column(tx, statement, key=home_key)


def node_ids(tx: Transaction, label: str, circuit: str) -> dict[str, int]:
    statement = f"MATCH (n:{label} {{circuit: $circuit}}) RETURN collect(n.id), collect(id(n))"
    return dict(zip(*row(tx, statement, circuit=circuit), strict=True))


def routes(tx: Transaction, tissue: Properties, tf: str, gene: str) -> pd.DataFrame:
    """Every route from the TF to the gene. The edge weighs the best of each kind, added up."""
    statement = f"""
        MATCH (tissue:Tissue {{name: $tissue}}), (tf:TF {{symbol: $tf}})
        MATCH (isoform:Isoform {{circuit: tissue.circuit}})-[:ISOFORM_OF]->(:Gene {{symbol: $gene}})
        CALL {{
            WITH tissue, isoform
            MATCH (isoform)<-[:INITIATES]-(element)-[active:ACTIVE_IN]->(tissue)
            RETURN 'promoter' AS route, element, active.activity AS link
            UNION ALL
            WITH isoform
            MATCH (isoform)<-[enhances:{ENHANCES.of(tissue["suffix"])}]-(element)
            RETURN 'enhancer' AS route, element, enhances.weight AS link
        }}
        MATCH (element)<-[binds:BINDS]-(tf)
        RETURN tissue.name AS tissue, route, element.id AS element, isoform.id AS isoform,
               binds.confidence AS confidence, link, binds.confidence * link AS weight
        ORDER BY route DESC, weight DESC, element, isoform
    """
    return frame(tx, statement, tissue=tissue["name"], tf=tf, gene=gene)
