"""Edge lists into the graph."""

from dataclasses import asdict

import pandas as pd

from cisgraph.loader.files.networks import Layout, read_network
from cisgraph.loader.files.sources import Paths, Source, find_files
from cisgraph.loader.graph import tissues
from cisgraph.loader.graph.genes import drop_unused_nodes
from cisgraph.loader.graph.runs import Run
from cisgraph.loader.graph.staging import Staged
from cisgraph.progress import bar, log
from cisgraph.queries.catalogue import Properties, tissue_nodes
from cisgraph.queries.genes import gene_names
from cisgraph.queries.networks import count_edges
from cisgraph.schema.model import READY, network_type
from cisgraph.tally import Tally
from cisgraph.threads import available_cores, ordered_map
from cisgraph.workflows.store import Store, Writer

MOST_READERS = 4


def load_networks(
    store: Store, paths: Paths, layout: Layout, tissue: str | None, match: str | None
) -> pd.DataFrame:
    run = Run("load network", {**asdict(layout), "tissue": tissue, "match": match})
    found = Tally()
    with find_files(paths, found, match=match, name=tissue) as entries, store.writing() as writer:
        found.log()
        names = writer.graph.read(gene_names)

        def check(source: Source) -> tuple[Staged, Tally]:
            tally = Tally()
            staged = writer.staging.save(source.name, read_network(source, names, layout, tally))
            run.inputs[source.origin] = source.sha256
            return staged, tally

        # Every file is checked before the first is written, so one bad file changes nothing.
        checked = []
        sources = (entry.read() for entry in entries)
        with bar("Checking files", len(entries)) as advance:
            for staged, tally in ordered_map(check, sources, min(available_cores(), MOST_READERS)):
                tally.log(f"Read {staged.name}: {staged.edges:,} edges")
                checked.append(staged)
                advance(1)
        return _write(writer, checked, run)


def _write(writer: Writer, checked: list[Staged], run: Run) -> pd.DataFrame:
    stored = writer.graph.read(tissue_nodes)
    changed = [staged for staged in checked if not _holds(writer, stored.get(staged.name), staged)]
    outcomes = {
        staged.name: "replaced" if staged.name in stored else "loaded" for staged in changed
    }
    with bar("Writing edges", sum(staged.edges for staged in changed)) as advance:
        for staged in changed:
            marked = writer.graph.write(tissues.begin_load, staged, run)
            tissues.finish(writer.graph, writer.staging, marked, advance)
            log.info(f"{outcomes[staged.name].capitalize()} {staged.name}")
    if "replaced" in outcomes.values():
        writer.graph.write(drop_unused_nodes)
    return pd.DataFrame(
        [(it.name, it.edges, it.directed, outcomes.get(it.name, "unchanged")) for it in checked],
        columns=["tissue", "edges", "directed", "outcome"],
    )


def _holds(writer: Writer, tissue: Properties | None, staged: Staged) -> bool:
    if tissue is None or (tissue["state"], tissue["checksum"]) != (READY, staged.checksum):
        return False
    relationship = network_type(tissue["suffix"], directed=staged.directed)
    return writer.graph.read(count_edges, relationship) == staged.edges
