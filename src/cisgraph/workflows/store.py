"""Access to the graph. Every use checks whose it is, and first finishes interrupted work.

A lookup passes through here, so what writes is imported only when it is needed.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout

from cisgraph.errors import CisgraphError
from cisgraph.graph import Graph, Transaction
from cisgraph.home import turn
from cisgraph.loader.graph import ownership
from cisgraph.loader.graph.shelf import Shelf
from cisgraph.queries import catalogue
from cisgraph.queries.circuits import unused_circuits
from cisgraph.queries.variants import pending_links
from cisgraph.workflows.connection import Connection

if TYPE_CHECKING:
    from cisgraph.workflows.writer import Writer


class Store:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.home = connection.home
        self._vetted = False

    def for_reading(self, *, tolerate_foreign: bool = False) -> Graph:
        """`tolerate_foreign` lets a user's Cypher mend nodes that it put in cisgraph's graph."""
        self.home.prepare()
        graph = self.connection.graph()
        identity, has_loose_ends = graph.read(self._state)
        if not (self._vetted or (tolerate_foreign and identity)):
            graph.read(ownership.refuse_foreign_nodes, identity is not None)
            self._vetted = True
        if identity and has_loose_ends:
            # If the lock is taken, the command that left them is still at work.
            with suppress(Timeout), FileLock(self.home.write_lock, blocking=False):
                self._writer(graph, identity).recover()
        return graph

    def _state(self, tx: Transaction) -> tuple[str | None, bool]:
        marker = catalogue.marker(tx)
        if not (marker and (identity := ownership.identity_of(marker))):
            return None, False
        return identity, bool(
            "indexed" not in marker
            or catalogue.unfinished_tissues(tx)
            or unused_circuits(tx, self.home.key(identity))
            or pending_links(tx)
        )

    @contextmanager
    def turn_to_write(self) -> Iterator[Graph]:
        """One writer at a time in a home."""
        self.home.prepare()
        with turn(self.home.write_lock, "writing"):
            yield self.connection.graph()

    @contextmanager
    def recovered(self) -> Iterator[Writer]:
        """The turn to write, with nothing half done."""
        with self.turn_to_write() as graph:
            identity = graph.read(ownership.graph_id)
            graph.read(ownership.refuse_foreign_nodes)
            writer = self._writer(graph, identity or ownership.claim(graph))
            writer.recover()
            yield writer

    @contextmanager
    def writing(self) -> Iterator[Writer]:
        with self.recovered() as writer:
            try:
                yield writer
            finally:
                with suppress(CisgraphError, OSError):  # the next command then does it
                    writer.close()

    def shelf(self, *, tolerate_foreign: bool = False) -> Shelf:
        graph = self.for_reading(tolerate_foreign=tolerate_foreign)
        return Shelf(self.home.shelf(graph.read(ownership.graph_id) or ""))

    def _writer(self, graph: Graph, identity: str) -> Writer:
        from cisgraph.workflows.writer import Writer

        server = None if self.connection.uri else self.connection.server
        return Writer(graph, self.home, identity, server)
