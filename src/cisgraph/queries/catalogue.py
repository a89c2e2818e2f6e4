"""What the graph holds. pandas is imported on first use, since a lookup needs none."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from cisgraph.graph import Transaction, column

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
