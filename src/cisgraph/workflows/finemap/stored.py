"""Fine-mapping of stored traits, written back with its run."""

from collections.abc import Mapping
from dataclasses import asdict, fields

from cisgraph.analysis.checks import check_choice
from cisgraph.analysis.enrichment.options import PRIORS
from cisgraph.analysis.finemap.mapping import Mapped
from cisgraph.analysis.finemap.options import FinemapOptions
from cisgraph.analysis.finemap.regions import hits
from cisgraph.analysis.finemap.result import Finemapping
from cisgraph.analysis.gwas.matching import placed_by
from cisgraph.errors import InputError
from cisgraph.loader.files.sources import PathLike
from cisgraph.loader.graph import shelved
from cisgraph.loader.graph.runs import Run
from cisgraph.loader.graph.variants import write_finemapping
from cisgraph.progress import log
from cisgraph.queries import genes, listings
from cisgraph.threads import ordered_map
from cisgraph.workers import traits_at_once
from cisgraph.workflows.contents import Names
from cisgraph.workflows.enrichment.sources import open_sources
from cisgraph.workflows.enrichment.stored import saved_enrichment, sources_of
from cisgraph.workflows.finemap.running import finished, map_studies, weights_of
from cisgraph.workflows.gwas.stored import chosen_panel, traits_with_gwas
from cisgraph.workflows.reading import regions_from_file
from cisgraph.workflows.results import current_rows, record_inputs, with_current
from cisgraph.workflows.saved import save_tables
from cisgraph.workflows.store import Store

HITS = "hits"


def finemap_stored(
    store: Store,
    trait: Names | None,
    panel_name: str | None,
    ancestries: Mapping[str, str],
    regions: PathLike | None,
    prior: str,
    options: FinemapOptions,
    threads: int | None,
) -> Finemapping:
    check_choice("prior", prior, PRIORS)
    graph, shelf = store.for_reading(), store.shelf()
    traits = traits_with_gwas(graph, trait, lambda it: it["signed"])
    if ancestries and len(traits) > 1:
        raise InputError("further ancestries belong to one trait; name it with --trait")
    node = chosen_panel(graph, panel_name)
    further = [
        (*traits_with_gwas(graph, it).values(), chosen_panel(graph, own))
        for it, own in ancestries.items()
    ]
    enriched = {} if prior == "flat" else with_current(graph, traits, "enrichment")["enrichment"]
    with_loci = {} if regions else with_current(graph, traits, "loci")["loci"]
    named = {"trait": list(traits), "panel": node["name"], "ancestries": dict(ancestries)}
    run = Run(
        "finemap", named | {"regions": regions and str(regions), "prior": prior} | asdict(options)
    )
    inputs = [f"panel:{node['name']}", *(f"gwas:{it}" for it in traits)]
    inputs += [f"enrichment:{it}" for it in enriched]
    for study, own in further:
        inputs += [f"ancestry:{study['name']}", f"panel:{own['name']}"]
    record_inputs(graph, run, inputs)
    panel = shelved.open_stored_panel(shelf, node)
    others = [
        (shelved.open_gwas(shelf, it), shelved.open_stored_panel(shelf, own)) for it, own in further
    ]
    given = None
    if regions and regions != HITS:
        given = regions_from_file(regions, panel.build, run.inputs)

    def map_one(name: str) -> Mapped:
        own = traits[name]
        studies = [
            (placed_by(it, genotypes), genotypes)
            for it, genotypes in [(shelved.open_gwas(shelf, own), panel), *others]
        ]
        spans = graph.read(listings.LOCI.frame, [name]) if name in with_loci else given
        if spans is None or spans.empty:
            log.info(f"The loci of {name} are those around its genome-wide significant variants")
            spans = hits([it for it, _ in studies])
        weights, annotations = None, []
        if name in enriched:
            weights = weights_of(saved_enrichment(store, name), prior)
            annotations = open_sources(store, sources_of(graph, own)).items
        return map_studies(name, studies, spans, annotations, weights, options, threads)

    mapped = dict(zip(traits, ordered_map(map_one, traits, traits_at_once()), strict=True))
    result = finished(mapped, graph.read(genes.coordinates), options.coverage, run.id)
    save_tables(store.home, run.id, result.tables())
    with store.writing() as writer:
        writer.graph.write(write_finemapping, result, writer.graph.read(genes.coordinates), run)
    log.info(f"Stored as run {run.id}")
    return result


def saved_finemapping(store: Store, trait: Names | None) -> Finemapping:
    traits = with_current(store.for_reading(), trait, "finemap")["finemap"]
    if not traits:
        raise InputError("nothing has been fine-mapped yet; run `cisgraph finemap`")
    names = [it.name for it in fields(Finemapping) if it.name != "run"]
    tables = {name: current_rows(store.home, "finemap", traits, name) for name in names}
    tables["genes"] = tables["genes"].drop_duplicates(ignore_index=True)
    return Finemapping(**tables, run=None)
