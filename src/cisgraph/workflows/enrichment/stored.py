"""Enrichment, loci and what follows from them for stored traits, written back with their runs."""

from dataclasses import asdict, fields, replace

import pandas as pd

from cisgraph.analysis.checks import check_choice
from cisgraph.analysis.enrichment.options import PRIORS, EnrichOptions, LocusOptions
from cisgraph.analysis.enrichment.result import Comparison, Enrichment, Loci
from cisgraph.analysis.tables import stacked
from cisgraph.errors import InputError
from cisgraph.graph import Graph
from cisgraph.loader.files.sources import as_paths
from cisgraph.loader.graph import shelved
from cisgraph.loader.graph.enrichment import write_comparison, write_enrichment
from cisgraph.loader.graph.loci import write_gene_tests, write_loci
from cisgraph.loader.graph.runs import Run
from cisgraph.progress import log
from cisgraph.queries import catalogue, enrichment, genes, listings
from cisgraph.queries.catalogue import Properties
from cisgraph.workflows.contents import Names, stored_gene_table
from cisgraph.workflows.enrichment import analyses
from cisgraph.workflows.enrichment.annotations import Annotations
from cisgraph.workflows.enrichment.options import GeneTests
from cisgraph.workflows.enrichment.sources import (
    Sources,
    open_sources,
    stored_blocks,
    stored_build,
)
from cisgraph.workflows.gwas.stored import chosen_panel, traits_with_gwas
from cisgraph.workflows.results import current_rows, record_inputs, with_current
from cisgraph.workflows.saved import save_tables
from cisgraph.workflows.store import Store


def enrich_stored(
    store: Store,
    trait: Names | None,
    sources: Sources,
    panel_name: str | bool,
    options: EnrichOptions,
    threads: int | None,
) -> Enrichment:
    graph, shelf = store.for_reading(), store.shelf()
    traits, node = traits_with_gwas(graph, trait), None
    if panel_name and (panel_name is not True or graph.read(catalogue.panel_nodes)):
        node = chosen_panel(graph, None if panel_name is True else panel_name)
    named = {"trait": list(traits), "panel": node and node["name"]}
    run = Run("enrich", named | asdict(sources) | asdict(options))
    own = [*(f"gwas:{name}" for name in traits), *([f"panel:{node['name']}"] if node else [])]
    record_inputs(graph, run, [*own, *sources.inputs])
    annotations = open_sources(store, sources)
    panel = shelved.open_stored_panel(shelf, node) if node else None
    parts = {
        name: analyses.enrich(
            name, shelved.open_gwas(shelf, it), annotations, panel, options, threads
        )
        for name, it in traits.items()
    }
    result = Enrichment.joined(parts.values(), run.id)
    save_tables(store.home, run.id, result.tables())
    with store.writing() as writer:
        for name, part in parts.items():
            writer.graph.write(write_enrichment, name, part, annotations.tissues, run)
    log.info(f"Stored as run {run.id}")
    return result


def _saved(store: Store, name: str, traits: dict[str, Properties]) -> pd.DataFrame:
    if not traits:
        return analyses.NO_WEIGHTS
    rows = current_rows(store.home, "enrichment", traits, name)
    return rows.sort_values("trait", kind="stable", ignore_index=True)


def saved_enrichment(store: Store, trait: Names | None) -> Enrichment:
    traits = with_current(store.for_reading(), trait, "enrichment")["enrichment"]
    if not traits:
        raise InputError("there is no enrichment yet; run `cisgraph enrich`")
    names = [it.name for it in fields(Enrichment) if it.name != "run"]
    return Enrichment(**{name: _saved(store, name, traits) for name in names}, run=None)


def sources_of(graph: Graph, trait: Properties) -> Sources:
    parameters = graph.read(enrichment.run_parameters, trait["enrichment_run"])
    return Sources(parameters["annotation"], parameters["tissue"], parameters["flank"])


def _coordinates(graph: Graph) -> pd.DataFrame:
    stored_gene_table(graph)
    return graph.read(genes.coordinates)


def loci_stored(
    store: Store, trait: Names | None, prior: str, options: LocusOptions, threads: int | None
) -> Loci:
    check_choice("prior", prior, PRIORS)
    graph, shelf = store.for_reading(), store.shelf()
    traits = traits_with_gwas(graph, trait)
    enriched = {} if prior == "flat" else with_current(graph, traits, "enrichment")["enrichment"]
    coordinates, blocks = _coordinates(graph), stored_blocks(store)
    run = Run("loci", {"trait": list(traits), "prior": prior, **asdict(options)})
    own = [*(f"gwas:{name}" for name in traits), *(f"enrichment:{name}" for name in enriched)]
    record_inputs(graph, run, [*own, "blocks:current"])
    weights = _saved(store, "sparse" if prior == "sparse" else "table", enriched)
    tables, opened = {}, (Sources([], [], 0), Annotations([], stored_build(graph)))
    for number, (name, node) in enumerate(traits.items(), 1):
        if name in enriched and (sources := sources_of(graph, node)) != opened[0]:
            opened = sources, open_sources(store, sources)
        gwas, own_weights = shelved.open_gwas(shelf, node), weights[weights["trait"] == name]
        found = analyses.find_loci(
            name, gwas, opened[1], own_weights, coordinates, blocks, options, threads
        )
        assert found.variants is not None
        save_tables(store.home, run.id, {f"variants_{number}": found.variants})
        tables[name] = found.table
    result = Loci(
        stacked(list(tables.values())), found.variants if len(traits) == 1 else None, run.id
    )
    save_tables(store.home, run.id, {"loci": result.table})
    with store.writing() as writer:
        coordinates = writer.graph.read(genes.coordinates)
        for name, table in tables.items():
            writer.graph.write(write_loci, name, table, coordinates, run)
    log.info(f"Stored as run {run.id}")
    return result


def compare_stored(
    store: Store, trait: Names | None, by: str | None, clusters: int | None
) -> Comparison:
    graph = store.for_reading()
    current = with_current(graph, trait, "enrichment", "loci")
    run = Run(
        "compare-traits",
        {
            "trait": sorted({*current["enrichment"], *current["loci"]}),
            "by": by,
            "clusters": clusters,
        },
    )
    run.inputs |= {
        f"{kind} of {name}": it[f"{kind}_run"]
        for kind, own in current.items()
        for name, it in own.items()
    }
    found, weights = (
        graph.read(listings.LOCI.frame, list(current["loci"])),
        _saved(store, "table", current["enrichment"]),
    )
    result = analyses.compare(weights, found, stored_blocks(store), by, clusters)
    names = ("pairs", "clusters", "loci", "genes")
    save_tables(store.home, run.id, {name: getattr(result, name) for name in names})
    with store.writing() as writer:
        writer.graph.write(write_comparison, result.pairs, result.clusters, run)
    log.info(f"Stored as run {run.id}")
    return replace(result, run=run.id)


def examine_stored(store: Store, trait: Names | None, stated: GeneTests) -> pd.DataFrame:
    graph = store.for_reading()
    names, pleiotropic = graph.read(genes.gene_names), stated.get("pleiotropic", False)
    files = {name: str(it) for name in ("constraint", "background") if (it := stated.get(name))}
    run = Run(
        "gene-sets", {**stated, **files, "sets": [*map(str, as_paths(stated.get("sets", ())))]}
    )
    traits, coordinates = with_current(graph, trait, "loci")["loci"], _coordinates(graph)
    run.inputs |= {f"loci of {name}": it["loci_run"] for name, it in traits.items()}
    lists = analyses.lists_of(graph.read(listings.LOCI.frame, list(traits)), pleiotropic)
    table = analyses.examine_genes(lists, names, coordinates, stated, run.inputs)
    save_tables(store.home, run.id, {"gene_sets": table})
    with store.writing() as writer:
        writer.graph.write(write_gene_tests, table, [] if pleiotropic else list(traits), run)
    log.info(f"Stored as run {run.id}")
    return table
