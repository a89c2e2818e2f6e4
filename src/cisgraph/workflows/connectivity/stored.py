"""Connectivity of stored traits in stored tissues, written back with its run."""

from dataclasses import asdict

import pandas as pd

from cisgraph.analysis.connectivity.options import ConnectivityOptions, Resources
from cisgraph.analysis.connectivity.result import Connectivity
from cisgraph.errors import InputError, known_name
from cisgraph.home import Home
from cisgraph.loader.files.sources import Paths, as_paths
from cisgraph.loader.graph.runs import Run
from cisgraph.loader.graph.traits import input_checksums, write_connectivity
from cisgraph.progress import log
from cisgraph.queries import genes
from cisgraph.workflows.contents import Names, chosen_tissues, scored_traits, stored_gene_table
from cisgraph.workflows.reading import by_symbol, without_excluded
from cisgraph.workflows.saved import runs_with, save_tables, saved_table
from cisgraph.workflows.store import Store

TABLE, CURVES = "connectivity", "connectivity_curves"
RESULTS_AT_ONCE = 20_000


def stored_connectivity(
    store: Store,
    trait: Names | None,
    tissue: Names | None,
    exclude: Paths,
    options: ConnectivityOptions,
    resources: Resources,
    two_stage: bool,
    by_type: bool,
) -> Connectivity:
    from cisgraph.workflows.circuits.stored import stored_clusters, stored_networks
    from cisgraph.workflows.connectivity.searching import search

    if two_stage and tissue is not None:
        raise InputError("a two-stage search chooses its own tissues; give no --tissue")
    graph = store.for_reading()
    clusters = stored_clusters(graph) if two_stage else None
    if clusters is not None:
        tissue = sorted({*clusters["tissue"], *clusters["cluster"]})
    traits, tissues = scored_traits(graph, trait), chosen_tissues(graph, tissue)
    gene_table = stored_gene_table(graph)
    if not traits:
        raise InputError("no trait has gene scores; see `cisgraph score-genes` and `load scores`")
    if not tissues:
        raise InputError("there is no tissue to test; add some with `cisgraph load network`")

    lists = as_paths(exclude)
    named = {"trait": list(traits), "tissue": list(tissues), "exclude": list(map(str, lists))}
    named_search = {"two_stage": two_stage, "by_type": by_type}
    run = Run(
        "connectivity", named | named_search | asdict(options) | {"build": gene_table["build"]}
    )
    run.inputs |= input_checksums(gene_table, traits, tissues)
    coordinates = graph.read(genes.coordinates)
    if lists:
        coordinates = without_excluded(coordinates, lists, graph.read(genes.gene_names), run.inputs)
    with search(
        stored_networks(graph, tissues),
        {name: by_symbol(graph.read(genes.scores, name)) for name in traits},
        coordinates,
        options,
        resources,
        clusters,
        by_type,
        store.home.cache,
        {name: node["checksum"] for name, node in tissues.items()},
    ) as result:
        table, replaced = result.table, set[str]()
        if cuts := {name: node["cut"] for name, node in tissues.items() if "cut" in node}:
            table = table.assign(cut=table["tissue"].map(cuts))
        save_tables(store.home, run.id, {CURVES: result.curves, TABLE: table})
        with store.writing() as writer:
            # Each trait is replaced whole, and a biobank's would not fit one transaction.
            numbers = pd.factorize(table["trait"])[0] // max(1, RESULTS_AT_ONCE // len(tissues))
            for _, rows in table.groupby(numbers):
                replaced.update(writer.graph.write(write_connectivity, rows, run))
    log.info(f"Stored as run {run.id}")
    if replaced:
        log.info(f"It replaces {', '.join(sorted(replaced))}, whose tables stay in the home")
    return Connectivity(table, result.curves, run.id)


def saved_connectivity(home: Home, run: str) -> Connectivity:
    run = known_name("connectivity run", run, runs_with(home, TABLE))
    return Connectivity(saved_table(home, run, TABLE), saved_table(home, run, CURVES), run)
