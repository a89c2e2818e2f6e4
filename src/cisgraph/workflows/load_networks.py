"""Edge lists into the graph."""

from dataclasses import asdict, replace

import pandas as pd

from cisgraph.errors import InputError
from cisgraph.graph import Transaction
from cisgraph.loader.files.circuit_folder import NETWORKS, is_circuit_folder
from cisgraph.loader.files.networks import Layout, read_network
from cisgraph.loader.files.sources import Paths, Source, as_paths, check_name, find_files
from cisgraph.loader.graph import tissues
from cisgraph.loader.graph.runs import Run
from cisgraph.loader.graph.staging import Staged
from cisgraph.progress import bar, log
from cisgraph.queries.catalogue import Properties, tissue_nodes
from cisgraph.queries.genes import gene_names
from cisgraph.schema.model import CIRCUIT_PART, CLUSTER, CUSTOM, LINKS_PART, NETWORK_PART
from cisgraph.tally import Tally
from cisgraph.threads import ordered_map, readers
from cisgraph.workflows.store import Store, Writer


def load_networks(
    store: Store,
    paths: Paths,
    layout: Layout,
    tissue: str | None,
    match: str | None,
    network_type: str | None,
) -> pd.DataFrame:
    run = Run(
        "load network", {**asdict(layout), "tissue": tissue, "match": match, "type": network_type}
    )
    for path in as_paths(paths):
        if is_circuit_folder(path):
            raise InputError(
                f"{path} is a circuit: use `load circuit`, or give its folder {NETWORKS}/ alone"
            )
    if network_type is not None:
        check_name(network_type)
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
            for staged, tally in ordered_map(check, sources, readers()):
                tally.log(f"Read {staged.name}: {staged.values['edges']:,} edges")
                checked.append(staged)
                advance(1)
        outcomes = write_tissues(writer, checked, run, network_type)
    return pd.DataFrame(
        [(it.name, it.values["edges"], it.values["directed"], outcomes[it.name]) for it in checked],
        columns=["tissue", "edges", "directed", "outcome"],
    )


def write_tissues(
    writer: Writer, checked: list[Staged], run: Run, network_type: str | None = None
) -> dict[str, str]:
    """Write those that differ from what is stored, one after another. Returns each outcome."""
    stored = writer.graph.read(tissue_nodes)
    changed = [staged for staged in checked if not writer.holds(stored.get(staged.name), staged)]
    outcomes = dict.fromkeys((staged.name for staged in checked), "unchanged")
    with bar("Writing edges", sum(staged.values.get("edges", 0) for staged in changed)) as advance:
        for staged in changed:
            before = stored.get(staged.name, {})
            marked = writer.graph.write(_begin, staged, before, run, network_type)
            tissues.finish(writer.graph, writer.staging, marked, advance)
            had = "checksum" if NETWORK_PART in staged.parts else LINKS_PART
            outcomes[staged.name] = "replaced" if had in before else "loaded"
            log.info(f"{outcomes[staged.name].capitalize()} {staged.name}")
    for name, outcome in outcomes.items():
        if outcome == "unchanged" and network_type not in (None, stored[name].get("type")):
            writer.graph.write(tissues.describe, name, {"type": network_type})
            outcomes[name] = "retyped"
    if any(outcome == "replaced" for outcome in outcomes.values()) or any(
        staged.parts != (NETWORK_PART,) for staged in changed
    ):
        writer.tidy()
    return outcomes


def _begin(
    tx: Transaction, staged: Staged, before: Properties, run: Run, network_type: str | None
) -> Properties:
    if NETWORK_PART in staged.parts:
        # An earlier circuit or earlier members would no longer explain the weights.
        directed = staged.values["directed"]
        usual = before["type"] if before.get("directed") == directed else None
        staged = replace(staged, parts=(*staged.parts, CIRCUIT_PART)).described(
            type=network_type or usual or ("regulatory" if directed else "interaction")
        )
        if before.get("merged") in (CLUSTER, CUSTOM):
            staged = staged.described(merged=None, stale=None, term=None)
            tissues.set_members(tx, {staged.name: []})
    return tissues.begin_load(tx, staged, run)
