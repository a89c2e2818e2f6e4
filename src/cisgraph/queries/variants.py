"""Fine-mapped variants."""

import hashlib
from typing import TYPE_CHECKING

from cisgraph.graph import Transaction, column
from cisgraph.queries import catalogue
from cisgraph.queries.catalogue import frame

if TYPE_CHECKING:
    import pandas as pd


def pending_links(tx: Transaction) -> str | None:
    """A key of all that variants are tied to, if their ties were made under another."""
    if not column(tx, "MATCH (v:Variant) RETURN 1 LIMIT 1"):
        return None
    statement = """
        MATCH (n:Trait|Annotation|Circuit|GeneTable) WHERE n.pending IS NULL
        RETURN CASE WHEN n:Trait THEN n.finemap_run WHEN n:Circuit THEN n.id
                    WHEN n:Annotation THEN n.name + n.folder ELSE n.checksum END
    """
    key = hashlib.sha256(repr(sorted(filter(None, column(tx, statement)))).encode()).hexdigest()
    return None if key == (catalogue.marker(tx) or {}).get("linked") else key


def places(tx: Transaction) -> pd.DataFrame:
    statement = (
        "MATCH (v:Variant) RETURN id(v) AS id, v.chromosome AS chromosome, v.position AS position"
    )
    return frame(tx, statement)
