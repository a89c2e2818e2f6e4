"""Access to the graph. Every use checks whose it is, and first finishes interrupted work."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from filelock import FileLock, Timeout

from cisgraph.errors import CisgraphError
from cisgraph.graph import Graph, Transaction
from cisgraph.home import turn
from cisgraph.loader.graph import ownership, tissues
from cisgraph.loader.graph.circuits import drop_unused_circuits
from cisgraph.loader.graph.enrichment import mark_stale_results
from cisgraph.loader.graph.genes import drop_unused_nodes
from cisgraph.loader.graph.shelf import Shelf
from cisgraph.loader.graph.staging import Staged, Staging
from cisgraph.progress import bar, log
from cisgraph.queries import catalogue
from cisgraph.queries.circuits import unused_circuits
from cisgraph.queries.networks import count_edges
from cisgraph.queries.variants import pending_links
from cisgraph.schema.model import LOADING, NETWORK_PART, READY
from cisgraph.schema.relationships import network_type
from cisgraph.workflows.connection import Connection


@dataclass(frozen=True)
class Writer:
    graph: Graph
    staging: Staging
    shelf: Shelf

    def finish(self, marked: list[catalogue.Properties]) -> None:
        total = sum(tissue["edges"] for tissue in marked)
        with bar("Writing edges", total) as advance:
            for tissue in marked:
                tissues.finish(self.graph, self.staging, tissue, advance)
        self.tidy()

    def tidy(self) -> None:
        drop_unused_circuits(self.graph, self.staging)
        self.graph.write(drop_unused_nodes)

    def link(self) -> None:
        if key := self.graph.read(pending_links):
            from cisgraph.workflows.linking import link_variants

            link_variants(self.graph, self.shelf, key)

    def holds(self, tissue: catalogue.Properties | None, staged: Staged) -> bool:
        """Whether the staged parts are stored as they are, and whole."""
        if tissue is None or tissue["state"] != READY:
            return False
        checksums = [f"{part}_checksum".removeprefix("network_") for part in staged.parts]
        if any(tissue.get(name) != staged.values.get(name) for name in checksums):
            return False
        if NETWORK_PART not in staged.parts:
            return True
        relationship = network_type(tissue["suffix"], directed=tissue["directed"])
        return bool(self.graph.read(count_edges, relationship) == tissue["edges"])


class Store:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self.home = connection.home
        self._vetted = False

    def for_reading(self, *, tolerate_foreign: bool = False) -> Graph:
        """`tolerate_foreign` lets a user's Cypher mend nodes that it put in cisgraph's graph."""
        self.home.prepare()
        graph = self._connection.graph()
        identity = graph.read(ownership.graph_id)
        if not (self._vetted or (tolerate_foreign and identity)):
            graph.read(ownership.refuse_foreign_nodes, identity is not None)
            self._vetted = True
        if identity:
            writer = self._writer(graph, identity)
            if graph.read(_has_loose_ends, writer.staging.key):
                # If the lock is taken, the command that left them is still at work.
                with suppress(Timeout), FileLock(self.home.write_lock, blocking=False):
                    self._recover(writer)
        return graph

    @contextmanager
    def writing(self) -> Iterator[Writer]:
        """One writer at a time in a home."""
        self.home.prepare()
        with turn(self.home.write_lock, "writing"):
            graph = self._connection.graph()
            identity = graph.read(ownership.graph_id)
            graph.read(ownership.refuse_foreign_nodes)
            writer = self._writer(graph, identity or ownership.claim(graph))
            self._recover(writer)
            try:
                yield writer
            finally:
                with suppress(CisgraphError):  # with the server gone, the next command does it
                    _drop_unneeded_tables(writer)
                    writer.graph.write(mark_stale_results)
                    writer.link()

    def shelf(self) -> Shelf:
        return Shelf(self.home.shelf(self.for_reading().read(ownership.graph_id) or ""))

    def _writer(self, graph: Graph, identity: str) -> Writer:
        return Writer(graph, Staging(self.home.pending(identity)), Shelf(self.home.shelf(identity)))

    def _recover(self, writer: Writer) -> None:
        for tissue in writer.graph.read(catalogue.unfinished_tissues):
            name, loading = tissue["name"], tissue["state"] == LOADING
            if loading and not writer.staging.is_readable(tissue):
                log.info(
                    f"Tissue {name!r} is half loaded and is not used. Its saved table is not in "
                    "this home: run any command in the home that began it, or load it again"
                )
                continue
            log.info(f"Finishing the interrupted {'load' if loading else 'removal'} of {name!r}")
            writer.finish([tissue])
        if writer.graph.read(unused_circuits, writer.staging.key):
            log.info("Clearing away a circuit that an interrupted command left")
            writer.tidy()
        _drop_unneeded_tables(writer)
        writer.link()


def _has_loose_ends(tx: Transaction, home_key: str) -> bool:
    return bool(
        catalogue.unfinished_tissues(tx) or unused_circuits(tx, home_key) or pending_links(tx)
    )


def _drop_unneeded_tables(writer: Writer) -> None:
    unfinished = writer.graph.read(catalogue.unfinished_tissues)
    writer.staging.keep_only([tissue["pending"] for tissue in unfinished if "pending" in tissue])
    writer.shelf.keep_only(writer.graph.read(catalogue.shelved))
