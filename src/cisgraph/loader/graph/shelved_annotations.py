"""Annotations and LD blocks as the home keeps them."""

from collections.abc import Iterable
from functools import cache

import pandas as pd
import pyarrow as pa

from cisgraph.analysis.enrichment.design import Annotation, VariantValues, tables_of
from cisgraph.analysis.intervals import CHROMOSOMES, Intervals
from cisgraph.errors import InputError
from cisgraph.home import replacing
from cisgraph.loader.graph.shelf import Shelf
from cisgraph.loader.graph.shelved import table_checksum
from cisgraph.queries.catalogue import Properties

TABLE = "table.parquet"


def save_table(shelf: Shelf, table: pd.DataFrame, stated: object = None) -> str:
    """Returns its checksum, which names its folder."""
    checksum = table_checksum(table, stated)
    with replacing(shelf.path(checksum) / TABLE) as file:
        table.to_parquet(file, index=False, write_page_checksum=True)
    return checksum


def open_table(shelf: Shelf, folder: str, what: str) -> pd.DataFrame:
    try:
        table = pd.read_parquet(shelf.path(folder) / TABLE, page_checksum_verification=True)
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"{what} is not in this home, or is damaged; load it again") from error
    if "chromosome" in table:
        table["chromosome"] = table["chromosome"].astype("category").cat.set_categories(CHROMOSOMES)
    return table


def save_annotations(shelf: Shelf, annotations: list[Annotation]) -> dict[str, Properties]:
    """Returns the properties of their nodes."""
    tables = {id(table): save_table(shelf, table) for table in tables_of(annotations)}
    saved = {}
    for annotation in annotations:
        if isinstance(content := annotation.content, Intervals):
            kind, size, table = "regions", int(content.lengths.sum()), None
            own = content.table()
        else:
            kind, size, table = "variants", len(content.variants), tables[id(content.variants)]
            own = pd.DataFrame({"values": content.values})
        saved[annotation.name] = {
            **{"kind": kind, "size": size, "group": annotation.group or None},
            **{"folder": save_table(shelf, own, table), "table": table},
        }
    return saved


def open_annotations(shelf: Shelf, nodes: Iterable[Properties]) -> list[Annotation]:
    variants = cache(lambda folder: open_table(shelf, folder, "a table of annotations"))
    opened = []
    for node in nodes:
        own = open_table(shelf, node["folder"], f"annotation {node['name']!r}")
        content = (
            VariantValues(variants(node["table"]), own["values"].to_numpy())
            if "table" in node
            else Intervals.of(own)
        )
        opened.append(Annotation(node["name"], content, node.get("group", "")))
    return opened
