"""A large first load, through Neo4j's offline importer.

The load's changes to nodes are made in a transaction that is copied out and rolled back. The
copy and the new edges become a new store, which replaces the old one in one step.
"""

import shutil
from collections.abc import Callable

from cisgraph.graph import Transaction, change, row
from cisgraph.loader.graph.import_files import ImportFiles, NotCopyable, has_foreign_indexes
from cisgraph.loader.graph.tissue_edges import edges_of, prepare_nodes
from cisgraph.loader.graph.tissues import MARK_READY
from cisgraph.progress import bar, log
from cisgraph.queries.catalogue import Properties, tissue_nodes
from cisgraph.server import offline, swapping
from cisgraph.threads import ordered_map, readers
from cisgraph.workflows.writer import Writer

FEWEST_EDGES = 3_000_000  # below this, the restart takes longer than the importer saves
MOST_COPIED = 10_000_000


def suits_importer(writer: Writer, edges: int) -> bool:
    """The graph is the home's own, has no tissue yet, and is small beside the load."""
    if writer.server is None or edges < FEWEST_EDGES or writer.graph.read(tissue_nodes):
        return False
    (stored,) = writer.graph.read(row, "MATCH ()-[r]->() RETURN count(r)")
    return stored <= min(MOST_COPIED, edges) and not writer.graph.read(has_foreign_indexes)


def import_tissues(writer: Writer, begin: Callable[[Transaction], list[Properties]]) -> bool:
    """`begin` marks the tissues. Returns False, with nothing changed, if Bolt has to write them."""
    assert writer.server
    folder = writer.staging.import_folder
    folder.mkdir()
    files = ImportFiles(folder)
    try:
        with writer.graph.rehearsal() as tx:
            marked = begin(tx)
            nodes = prepare_nodes(tx, writer.staging, marked)
            for tissue in marked:
                change(tx, MARK_READY, name=tissue["name"])
            change(tx, "MATCH (marker:Cisgraph) REMOVE marker.indexed")
            files.copy(tx)
            (last_id,) = row(tx, "MATCH (n) RETURN max(id(n))")

        def convert(tissue: Properties) -> None:
            for edges in edges_of(writer.staging, tissue, nodes):
                files.add(edges)
            writer.staging.discard(tissue["pending"])
            advance(1)

        log.info("Importing offline, while other commands wait for Neo4j")
        with writer.server.stopped(), swapping.incoming(writer.home) as new_home:
            with bar("Preparing edges", len(marked)) as advance:
                list(ordered_map(convert, marked, readers()))
            offline.import_store(
                writer.server.admin,
                new_home / "server",
                files.nodes,
                files.relationships,
                last_id + 1,
                int((files.degrees >= offline.DENSE_DEGREE).sum()),
            )
    except NotCopyable as foreign:
        log.info(f"The graph holds {foreign}, so the faster offline import is not used")
        return False
    finally:
        shutil.rmtree(folder)
    writer.graph.follow()
    writer.recover()
    return True
