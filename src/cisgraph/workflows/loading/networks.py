"""Edge lists into the graph."""

from dataclasses import asdict, replace

import pandas as pd

from cisgraph.errors import InputError
from cisgraph.graph import Transaction
from cisgraph.home import gigabytes, require_disk
from cisgraph.loader.files.circuit_folder import NETWORKS, is_circuit_folder
from cisgraph.loader.files.networks import Layout, ResolvedNetwork, read_network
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
from cisgraph.workflows.loading.importing import import_tissues, suits_importer
from cisgraph.workflows.store import Store
from cisgraph.workflows.writer import Writer

# A relationship and its weight in the store, with their share of groups and indexes.
BYTES_PER_EDGE = 80
LOG_BYTES_PER_EDGE, MOST_LOG_BYTES, SPARE_BYTES = 300, 2e9, 20e6


def load_networks(
    store: Store,
    paths: Paths,
    layout: Layout,
    tissue: str | None,
    match: str | None,
    network_type: str | None,
    top_edges: int | None,
) -> pd.DataFrame:
    named = {"tissue": tissue, "match": match, "type": network_type, "top_edges": top_edges}
    run = Run("load network", asdict(layout) | named)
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
            network = read_network(source, names, layout, tally)
            staged = stage_network(writer, source.name, network, top_edges)
            run.inputs[source.origin] = source.sha256
            return staged, tally

        # Every file is checked before the first is written, so one bad file changes nothing.
        checked: list[Staged] = []
        sources, stored = (entry.read() for entry in entries), writer.graph.read(tissue_nodes)
        with bar("Checking files", len(entries)) as advance:
            for staged, tally in ordered_map(check, sources, readers()):
                tally.log(f"Read {staged.name}: {staged.values['edges']:,} edges")
                checked.append(staged)
                if len(checked) < len(entries):  # so that a hopeless load ends early
                    new = [it for it in checked if it.name not in stored]
                    check_disk(writer, new, f"With {len(checked):,} files read, this load")
                advance(1)
        outcomes = write_tissues(writer, checked, run, network_type)
    return pd.DataFrame(
        [(it.name, it.values["edges"], it.values["directed"], outcomes[it.name]) for it in checked],
        columns=["tissue", "edges", "directed", "outcome"],
    )


def stage_network(
    writer: Writer, name: str, resolved: ResolvedNetwork, top_edges: int | None
) -> Staged:
    whole, cut = resolved.network, None
    if top_edges is not None and top_edges < 1:
        raise InputError("--top-edges must be at least 1")
    if top_edges and top_edges < whole.edge_count:
        kept = whole.strongest(top_edges)
        if kept.edge_count == whole.edge_count:
            raise InputError(f"the weights of {name!r} tie, so it has no {top_edges:,} strongest")
        cut = (
            f"the strongest {kept.edge_count:,} of {whole.edge_count:,} edges, "
            f"from weight {abs(kept.matrix.data).min():.3g}"
        )
        labels = set(kept.labels)
        resolved = ResolvedNetwork(
            kept,
            [gene for gene in resolved.genes if gene in labels],
            {symbol: used for symbol, used in resolved.given.items() if symbol in labels},
        )
    return writer.staging.save(name, resolved).described(cut=cut)


def check_disk(writer: Writer, tissues: list[Staged], task: str) -> str:
    count = sum(staged.relationships for staged in tissues)
    size = BYTES_PER_EDGE * count + min(LOG_BYTES_PER_EDGE * count, MOST_LOG_BYTES) + SPARE_BYTES
    if writer.server is None:
        return f"{task} needs {gigabytes(size)} of disk at the server"
    advice = ". Free some, choose another --home, or keep fewer edges with --top-edges"
    return require_disk(writer.home.path, size, task, advice)


def write_tissues(
    writer: Writer, checked: list[Staged], run: Run, network_type: str | None = None
) -> dict[str, str]:
    """Write those that differ from what is stored. Returns each outcome."""
    stored = writer.graph.read(tissue_nodes)
    changed = [
        _sparing_network(writer, stored.get(staged.name), staged)
        for staged in checked
        if not writer.holds(stored.get(staged.name), staged)
    ]
    outcomes = dict.fromkeys((staged.name for staged in checked), "unchanged")
    for staged in changed:
        had = "checksum" if NETWORK_PART in staged.parts else LINKS_PART
        outcomes[staged.name] = "replaced" if had in stored.get(staged.name, {}) else "loaded"
    if changed:
        log.info(check_disk(writer, changed, "This load"))

    def begin(tx: Transaction, some: list[Staged] = changed) -> list[Properties]:
        return [_begin(tx, it, stored.get(it.name, {}), run, network_type) for it in some]

    count = sum(staged.relationships for staged in changed)
    if not (suits_importer(writer, count) and import_tissues(writer, begin)):
        edges = sum(it.values.get("edges", 0) for it in changed if not it.network_in_place)
        with bar("Writing edges", edges) as advance:
            for staged in changed:
                (marked,) = writer.graph.write(begin, [staged])
                tissues.finish(writer.graph, writer.staging, marked, advance)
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


def _sparing_network(writer: Writer, stored: Properties | None, staged: Staged) -> Staged:
    if NETWORK_PART in staged.parts and writer.holds(
        stored, replace(staged, parts=(NETWORK_PART,))
    ):
        others = staged.relationships - staged.values["edges"]
        return replace(staged, relationships=others, network_in_place=True)
    return staged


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
