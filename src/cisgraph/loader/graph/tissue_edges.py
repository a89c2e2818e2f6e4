"""A staged tissue as relationships between nodes. Bolt and the importer both write these."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cisgraph.arrays import Indices
from cisgraph.graph import Transaction, column
from cisgraph.loader.graph.edges import Edges
from cisgraph.loader.graph.genes import ensure_nodes
from cisgraph.loader.graph.staging import Staging
from cisgraph.queries.catalogue import Properties
from cisgraph.queries.circuits import node_ids
from cisgraph.schema.model import CIRCUIT_PART, LINKS_PART, NETWORK_PART
from cisgraph.schema.relationships import ACTIVE_IN, ENHANCES, network_type


@dataclass(frozen=True)
class NodeIds:
    """By symbol, by name, and by label and circuit and then by id."""

    genes: dict[str, int]
    tissues: dict[str, int]
    in_circuit: dict[tuple[str, str], dict[str, int]]


def _element_parts(tissue: Properties) -> list[str]:
    return [part for part in tissue["rewriting"] if part in tissue]


def prepare_nodes(tx: Transaction, staging: Staging, marked: Iterable[Properties]) -> NodeIds:
    """Create the genes and TFs that these tissues need, and find the ids of all their nodes."""
    genes, tfs, circuits = set[str](), set[str](), set[str]()
    given = defaultdict[str, set[str]](set)
    for tissue in marked:
        if NETWORK_PART in tissue["rewriting"]:
            nodes = staging.nodes(tissue["pending"])
            genes.update(nodes["genes"])
            tfs.update(nodes["tfs"])
            for symbol, used in nodes["given"].items():
                given[symbol].update(used)
        if LINKS_PART in (parts := _element_parts(tissue)):
            genes.update(staging.elements(tissue["pending"]).enhances["target"].unique())
        circuits.update(tissue[part] for part in parts)
    return NodeIds(
        ensure_nodes(tx, sorted(genes), sorted(tfs), {it: sorted(given[it]) for it in given}),
        dict(column(tx, "MATCH (t:Tissue) RETURN [t.name, id(t)]")),
        {
            (label, circuit): node_ids(tx, label, circuit)
            for label in ("Promoter", "Enhancer", "Isoform")
            for circuit in circuits
        },
    )


def _ids(names: list[str] | pd.Series[str], id_of: dict[str, int]) -> Indices:
    listed = names if isinstance(names, list) else names.tolist()
    return np.array([id_of[name] for name in listed], np.int64)


def edges_of(staging: Staging, tissue: Properties, nodes: NodeIds) -> Iterator[Edges]:
    token, suffix = tissue["pending"], tissue["suffix"]
    if NETWORK_PART in tissue["rewriting"]:
        ids = _ids(staging.nodes(token)["labels"], nodes.genes)
        sources, targets, weights = staging.edges(token)
        yield Edges(
            network_type(suffix, directed=tissue["directed"]),
            (ids[sources], ids[targets]),
            ("weight", weights),
            # In an undirected network any node can be in any batch, and writers would deadlock.
            parallel=tissue["directed"],
        )
    for part in _element_parts(tissue):
        tables = staging.elements(token)
        promoters, enhancers, isoforms = (
            nodes.in_circuit[label, tissue[part]] for label in ("Promoter", "Enhancer", "Isoform")
        )
        links = tables.enhances
        linked = _ids(links["target"], isoforms if part == CIRCUIT_PART else nodes.genes)
        yield Edges(
            ENHANCES.of(suffix),
            (_ids(links["element"], enhancers), linked),
            ("weight", links["weight"].to_numpy()),
        )
        for is_enhancer, rows in tables.active.groupby("is_enhancer"):
            elements = _ids(rows["element"], enhancers if is_enhancer else promoters)
            yield Edges(
                ACTIVE_IN.type,
                (np.full(len(rows), nodes.tissues[tissue["name"]]), elements),
                ("activity", rows["activity"].to_numpy()) if "activity" in rows else None,
                backward=True,
            )
