"""Clusters and merged networks of stored tissues, and the routes behind a stored edge."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from cisgraph.analysis.circuits.clustering import Clustering
from cisgraph.errors import InputError
from cisgraph.graph import Graph, Transaction
from cisgraph.loader.files.networks import with_names
from cisgraph.loader.files.sources import PathLike, Paths, check_name
from cisgraph.loader.graph import tissues
from cisgraph.loader.graph.runs import Run
from cisgraph.loader.graph.traits import input_checksums
from cisgraph.progress import log
from cisgraph.queries import catalogue, genes, listings
from cisgraph.queries.catalogue import Properties
from cisgraph.queries.circuits import routes
from cisgraph.queries.networks import export_network
from cisgraph.schema.model import CIRCUIT_PART, CLUSTER, CUSTOM, NETWORK_PART, PUBLISHED
from cisgraph.workflows.circuits.compare import cluster_networks, known_clusters, merge_networks
from cisgraph.workflows.circuits.opening import NetworkSet
from cisgraph.workflows.contents import Names, chosen_tissues
from cisgraph.workflows.store import Store
from cisgraph.workflows.writer import Writer


def stored_networks(graph: Graph, chosen: Mapping[str, Properties]) -> NetworkSet:
    if not chosen:
        raise InputError("there is no tissue with a network; add some with `cisgraph load network`")
    return NetworkSet(
        partial(graph.read, genes.gene_names),
        {name: partial(export_network, graph, node) for name, node in chosen.items()},
        {name: node["type"] for name, node in chosen.items()},
    )


def _members(graph: Graph, tissue: Names | None) -> dict[str, Properties]:
    """The named tissues; by default those that are not merged from others."""
    chosen = chosen_tissues(graph, tissue)
    return {name: it for name, it in chosen.items() if tissue is not None or "merged" not in it}


def cluster(
    store: Store,
    clusters: int,
    tissue: Names | None,
    linkage: str,
    ontology: Paths,
    terms: Paths,
) -> Clustering:
    with store.writing() as writer:
        chosen = _members(writer.graph, tissue)
        if earlier := [name for name, it in chosen.items() if it.get("merged") == CLUSTER]:
            raise InputError(f"{earlier[0]!r} is a cluster, which new clusters would replace")
        opened = stored_networks(writer.graph, chosen)
        found = cluster_networks(opened, clusters, linkage, ontology, terms)
        run = Run(
            "circuits cluster", {"clusters": clusters, "linkage": linkage, "tissue": list(chosen)}
        )
        _store_groups(writer, found.table, CLUSTER, run)
    return found


def load_clusters(store: Store, path: PathLike) -> pd.DataFrame:
    run = Run("load clusters", {})
    with store.writing() as writer:
        stored = chosen_tissues(writer.graph, None)
        usable = [name for name, it in stored.items() if it.get("merged") != CLUSTER]
        table = known_clusters(path, usable, stored, run.inputs)
        loaded = {name for name, it in stored.items() if it.get("merged") in (None, PUBLISHED)}
        return _store_groups(writer, table, CLUSTER, run, loaded)


def merge(store: Store, name: str, tissue: Names | None) -> pd.DataFrame:
    check_name(name)
    with store.writing() as writer:
        chosen = _members(writer.graph, tissue)
        stored_networks(writer.graph, chosen)
        run = Run("circuits merge", {"name": name, "tissue": list(chosen)})
        return _store_groups(
            writer, pd.DataFrame({"tissue": list(chosen), "cluster": name}), CUSTOM, run
        )


def _store_groups(
    writer: Writer, table: pd.DataFrame, why: str, run: Run, published: Collection[str] = ()
) -> pd.DataFrame:
    """Merge each `cluster`, but for a `published` one. New clusters replace all earlier ones."""
    graph = writer.graph
    stored, names = graph.read(catalogue.tissue_nodes), graph.read(genes.gene_names)
    members = {str(name): sorted(it) for name, it in table.groupby("cluster")["tissue"]}
    ties = graph.read(listings.CLUSTERS.frame)
    for name, listed in members.items():
        if name in stored and name not in published and stored[name].get("merged") != why:
            raise InputError(
                f"there is a tissue named {name!r}, which a merged network would replace"
            )
        if not _wholes_around(ties, name).isdisjoint(table["tissue"] if why == CLUSTER else listed):
            raise InputError(f"{name!r} cannot be a part of itself")
    used = {name: stored[name] for name in table["tissue"]}
    run.inputs |= input_checksums(None, {}, used)
    opened = stored_networks(graph, used)
    terms = table.dropna().set_index("cluster").get("term", pd.Series()).to_dict()

    changed, values, report = [], dict[str, dict[str, Any]](), []
    for name, listed in members.items():
        values[name] = {"merged": PUBLISHED, "stale": None}
        if name in published:
            report.append((name, len(listed), stored[name]["edges"], "kept as loaded"))
            continue
        values[name] |= {"merged": why, "term": terms.get(name), "type": _type_of(opened, listed)}
        cut = sum("cut" in stored[member] for member in listed)
        values[name]["cut"] = f"the strongest edges of {cut:,} of its members" if cut else None
        staged = writer.staging.save(name, with_names(merge_networks(opened, listed), names, []))
        outcome = "unchanged"
        if not writer.holds(stored.get(name), staged):
            changed.append(replace(staged, parts=(NETWORK_PART, CIRCUIT_PART)))
            outcome = "replaced" if name in stored else "loaded"
        report.append((name, len(listed), staged.values["edges"], outcome))
    earlier = {
        name: it["merged"]
        for name, it in stored.items()
        if why == CLUSTER and it.get("merged") in (CLUSTER, PUBLISHED) and name not in members
    }

    def mark(tx: Transaction) -> list[Properties]:
        run.record(tx)
        marked = [tissues.begin_load(tx, staged, run) for staged in changed]
        marked += [tissues.begin_removal(tx, name) for name, it in earlier.items() if it == CLUSTER]
        tissues.set_members(tx, {name: [] for name in earlier} | members)
        for name, described in values.items():
            tissues.describe(tx, name, described)
        return marked

    writer.finish(graph.write(mark))
    log.info(f"Stored {len(members):,} network(s) with their members")
    if earlier:
        log.info(f"They replace the earlier clusters, such as {min(earlier)!r}")
    return pd.DataFrame(report, columns=["tissue", "members", "edges", "outcome"])


def _wholes_around(ties: pd.DataFrame, name: str) -> set[str]:
    """The tissue, and all that it is a part of."""
    wholes = ties["cluster"][ties["tissue"] == name]
    return {name}.union(*(_wholes_around(ties, whole) for whole in wholes))


def _type_of(opened: NetworkSet, tissues: list[str]) -> str:
    types = {opened.types[name] for name in tissues}
    return types.pop() if len(types) == 1 else "mixed"


def stored_clusters(graph: Graph) -> pd.DataFrame:
    """`tissue` and `cluster`, for the two-stage search."""
    ties = graph.read(listings.CLUSTERS.frame)
    ties = ties[ties["merged"] != CUSTOM]
    if ties.empty:
        raise InputError(
            "there are no clusters; make them with `circuits cluster` or `load clusters`"
        )
    if ties["stale"].any():
        raise InputError(
            f"a member of {ties['cluster'][ties['stale']].iloc[0]!r} has changed since it was "
            "merged; run `circuits cluster` or `load clusters` again"
        )
    return ties[["tissue", "cluster"]]


def trace(graph: Graph, tissue: str, tf: str, gene: str) -> pd.DataFrame:
    (start,) = chosen_tissues(graph, tissue)
    tf, gene = graph.read(genes.symbols_of, [tf, gene])
    stored, ties = chosen_tissues(graph, None), graph.read(listings.CLUSTERS.frame)

    def sources(name: str) -> list[Properties]:
        if stored[name].get("stale"):
            raise InputError(
                f"a member of {name!r} has changed since it was merged; merge it again"
            )
        if stored[name].get("merged") in (CLUSTER, CUSTOM):
            return [
                it for member in ties["tissue"][ties["cluster"] == name] for it in sources(member)
            ]
        if CIRCUIT_PART not in stored[name]:
            raise InputError(f"tissue {name!r} was loaded as a network, without its circuit")
        return [stored[name]]

    def traced(source: Properties) -> pd.DataFrame:
        table = graph.read(routes, source, tf, gene)
        return table.assign(counts=~table["route"].duplicated())

    # A merged network has the weight of its strongest member.
    return max(
        map(traced, sources(start)), key=lambda table: table["weight"][table["counts"]].sum()
    )
