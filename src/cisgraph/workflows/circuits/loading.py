"""Circuits and ready-made links into the graph."""

from dataclasses import replace

import numpy as np
import pandas as pd

from cisgraph.analysis.circuits.routes import Router, TissueLayers
from cisgraph.circuit import Circuit, checksum_of
from cisgraph.errors import GraphError, InputError
from cisgraph.graph import Graph
from cisgraph.loader.files.builds import check_builds, known_build
from cisgraph.loader.files.links import read_links
from cisgraph.loader.files.networks import given_names, with_names
from cisgraph.loader.files.sources import PathLike, check_name, read_source
from cisgraph.loader.graph import circuits
from cisgraph.loader.graph.runs import Run
from cisgraph.loader.graph.staging import Staged, TissueElements
from cisgraph.network import Network
from cisgraph.progress import bar, log
from cisgraph.queries import catalogue, genes
from cisgraph.queries.catalogue import Properties
from cisgraph.queries.networks import export_network
from cisgraph.schema.model import CIRCUIT_PART, LINKS_PART, READY
from cisgraph.schema.nodes import ENHANCER
from cisgraph.tally import Tally
from cisgraph.threads import ordered_map, readers
from cisgraph.workflows.circuits.opening import open_circuit, under_names
from cisgraph.workflows.contents import Names, choose
from cisgraph.workflows.loading.builds import check_stored_builds
from cisgraph.workflows.loading.networks import check_disk, stage_network, write_tissues
from cisgraph.workflows.store import Store


def load_circuit(
    store: Store,
    path: PathLike,
    tissue: Names | None,
    samples: PathLike | None,
    build: str | None,
    network_type: str | None,
    top_edges: int | None,
) -> pd.DataFrame:
    named = {"samples": samples and str(samples), "type": network_type, "top_edges": top_edges}
    run = Run("load circuit", named)
    circuit = open_circuit(path, samples, run.inputs)
    build = build and known_build(build)
    check_builds("the circuit's places", circuit.build, "those that --build names", build)
    circuit = replace(circuit, build=circuit.build or build)
    if circuit.build is None and any("chromosome" in it.table for it in circuit.kinds.values()):
        raise InputError("the elements' ids spell places; say on which genome with --build")
    chosen = list(circuit.tissues) if tissue is None else choose("tissue", tissue, circuit.tissues)
    run.parameters |= {"tissue": chosen, "build": circuit.build}
    for name in [*chosen, network_type or "any"]:
        check_name(name)

    with store.writing() as writer:
        graph = writer.graph
        check_stored_builds(graph, "the circuit's elements", circuit.build)
        names = graph.read(genes.gene_names)
        circuit, matches = under_names(circuit, names)
        checksum = circuit.shared_checksum()
        stored = graph.read(circuits.stored_circuit, checksum)
        circuit_id = stored or circuits.new_circuit_id()
        router, tissues = Router(circuit), graph.read(catalogue.tissue_nodes)

        def stage(name: str) -> Staged | None:
            layers = router.layers(circuit.tissues[name])
            network = router.network(layers)
            advance(1)
            if not network.edge_count:
                log.info(f"Tissue {name!r} has no edge, and is left out")
                return None
            resolved = with_names(network, names, matches)
            network = _as_stored(graph, tissues.get(name), resolved.network)
            staged = stage_network(writer, name, replace(resolved, network=network), top_edges)
            elements = _tissue_elements(circuit, layers)
            return writer.staging.save_elements(staged, CIRCUIT_PART, circuit_id, elements)

        with bar("Inferring networks", len(chosen)) as advance:
            checked = [staged for staged in ordered_map(stage, chosen, readers()) if staged]
        if not checked:
            raise InputError(
                "no tissue has an edge: no element with a motif and an isoform is active"
            )
        if not stored:
            check_disk(writer, checked, "This load")  # before the shared layers are written
            own_genes = sorted({*circuit.isoforms["gene"], *filter(names.is_gene, circuit.tfs)})
            with circuits.adding_circuit(
                graph, writer.staging, circuit_id, checksum, circuit.build, run
            ):
                circuits.write_shared_layers(
                    graph, circuit_id, circuit, own_genes, given_names(matches)
                )
        outcomes = write_tissues(writer, checked, run, network_type)
    return pd.DataFrame(
        [
            (it.name, len(circuit.tissues[it.name]), it.values["edges"], outcomes[it.name])
            for it in checked
        ],
        columns=["tissue", "samples", "edges", "outcome"],
    )


def _as_stored(graph: Graph, tissue: Properties | None, network: Network) -> Network:
    """The stored network, if it is this one to the nine digits of an edge list.

    Its edges then stay in place, and the results that rest on them stay current.
    """
    if not tissue or (tissue["state"], tissue["edges"]) != (READY, network.edge_count):
        return network
    if not tissue["directed"] or tissue["checksum"] == network.checksum():
        return network
    try:
        stored = export_network(graph, tissue)
    except GraphError:  # a damaged one is written anew
        return network
    same = np.array_equal(stored.labels, network.labels) and not (
        (abs(stored.matrix - network.matrix) > 1e-8 * network.matrix).nnz
    )
    return stored if same and stored.checksum() == tissue["checksum"] else network


def _tissue_elements(circuit: Circuit, layers: TissueLayers) -> TissueElements:
    ids = [elements.table["id"] for elements in circuit.kinds.values()]
    active = pd.DataFrame(
        {
            "element": pd.concat(ids, ignore_index=True),
            "is_enhancer": np.repeat([False, True], list(map(len, ids))),
            "activity": np.r_[layers.promoter_activity, layers.enhancer_activity],
        }
    )
    links = circuit.enhancers.links[layers.enhances > 0]
    enhances = {
        "element": ids[1].array.take(links["element"].to_numpy()),
        "target": circuit.isoforms["id"].array.take(links["isoform"].to_numpy()),
        "weight": layers.enhances[layers.enhances > 0],
    }
    return TissueElements(active[active["activity"] > 0], pd.DataFrame(enhances))


def load_links(
    store: Store, path: PathLike, tissue: str | None, build: str, cell_type: str | None
) -> pd.DataFrame:
    build, source, tally = known_build(build), read_source(path), Tally()
    name = check_name(tissue or cell_type or source.name)
    run = Run("load links", {"tissue": name, "build": build, "cell_type": cell_type})
    source.recorded(run.inputs)
    with store.writing() as writer:
        graph = writer.graph
        check_stored_builds(graph, "these links", build)
        found = read_links(
            source, graph.read(genes.gene_names), graph.read(genes.coordinates), cell_type, tally
        )
        tally.log(f"Read {source.name}: {len(found.links):,} links")
        tissues = graph.read(catalogue.tissue_nodes)
        spellings = [it for it in tissues if it.casefold() == name.casefold()]
        name = spellings[0] if len(spellings) == 1 else name
        if name not in tissues:
            log.info(f"Tissue {name!r} is new: it gets these links, and has no network")

        checksum = checksum_of(f"links on {build}", found.enhancers)
        stored = graph.read(circuits.stored_circuit, checksum)
        circuit_id, ids = stored or circuits.new_circuit_id(), found.enhancers["id"]
        links = found.links.assign(element=ids.to_numpy()[found.links["element"]])
        elements = TissueElements(
            pd.DataFrame({"element": ids, "is_enhancer": True}),
            links.rename(columns={"gene": "target"}),
        )
        staged = writer.staging.save_elements(name, LINKS_PART, circuit_id, elements)
        if not stored:
            with circuits.adding_circuit(graph, writer.staging, circuit_id, checksum, build, run):
                circuits.write_nodes(graph, ENHANCER.label, circuit_id, found.enhancers)
        outcome = write_tissues(writer, [staged], run)[name]
    counts = {"enhancers": len(ids), "genes": links["gene"].nunique(), "links": len(links)}
    return pd.DataFrame([{"tissue": name, **counts, "outcome": outcome}])
