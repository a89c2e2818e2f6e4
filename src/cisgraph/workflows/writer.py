"""What a command has while it is its turn to write."""

from cisgraph.graph import Graph
from cisgraph.home import Home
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
from cisgraph.server.managed import ManagedServer


class Writer:
    """`server` is None where the graph is at a URI."""

    def __init__(
        self, graph: Graph, home: Home, identity: str, server: ManagedServer | None
    ) -> None:
        self.graph, self.home, self.server = graph, home, server
        self.staging, self.shelf = Staging(home, identity), Shelf(home.shelf(identity))

    def finish(self, marked: list[catalogue.Properties]) -> None:
        total = sum(tissue["edges"] for tissue in marked)
        with bar("Writing edges", total) as advance:
            for tissue in marked:
                tissues.finish(self.graph, self.staging, tissue, advance)
        self.tidy()

    def tidy(self) -> None:
        drop_unused_circuits(self.graph, self.staging)
        self.graph.write(drop_unused_nodes)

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

    def recover(self) -> None:
        """Finish what an interrupted command left."""
        if "indexed" not in (self.graph.read(catalogue.marker) or {}):
            ownership.claim(self.graph)
        for tissue in self.graph.read(catalogue.unfinished_tissues):
            name, loading = tissue["name"], tissue["state"] == LOADING
            if loading and not self.staging.is_readable(tissue):
                log.info(
                    f"Tissue {name!r} is half loaded and is not used. Its saved table is not in "
                    "this home: run any command in the home that began it, or load it again"
                )
                continue
            log.info(f"Finishing the interrupted {'load' if loading else 'removal'} of {name!r}")
            self.finish([tissue])
        if self.graph.read(unused_circuits, self.staging.key):
            log.info("Clearing away a circuit that an interrupted command left")
            self.tidy()
        self._drop_unneeded_tables()
        self._link()

    def close(self) -> None:
        self.graph.follow()  # the command may have stopped the server
        self._drop_unneeded_tables()
        self.graph.write(mark_stale_results)
        self._link()

    def _drop_unneeded_tables(self) -> None:
        unfinished = self.graph.read(catalogue.unfinished_tissues)
        self.staging.keep_only([tissue["pending"] for tissue in unfinished if "pending" in tissue])
        self.shelf.keep_only(self.graph.read(catalogue.shelved))

    def _link(self) -> None:
        if key := self.graph.read(pending_links):
            from cisgraph.workflows.linking import link_variants

            link_variants(self.graph, self.shelf, key)
