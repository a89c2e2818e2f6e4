"""Looking up and removing what is stored, by the names that users type."""

from collections.abc import Collection, Iterable

import pandas as pd

from cisgraph.errors import GraphError, InputError, known_name
from cisgraph.graph import Graph, Transaction
from cisgraph.loader.files.builds import check_builds
from cisgraph.loader.graph.enrichment import remove_annotation
from cisgraph.loader.graph.gwas import remove_panel
from cisgraph.loader.graph.tissues import begin_removal
from cisgraph.loader.graph.traits import remove_trait
from cisgraph.progress import log
from cisgraph.queries import catalogue, genes
from cisgraph.queries.catalogue import Properties
from cisgraph.queries.enrichment import annotation_nodes
from cisgraph.schema.model import READY
from cisgraph.workflows.store import Store

Names = str | Iterable[str]


def as_names(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def choose(kind: str, names: Names, stored: Collection[str]) -> list[str]:
    return list(dict.fromkeys(known_name(kind, name, stored) for name in as_names(names)))


def chosen_traits(graph: Graph, names: Names | None) -> dict[str, Properties]:
    stored = graph.read(catalogue.trait_nodes)
    return (
        stored if names is None else {name: stored[name] for name in choose("trait", names, stored)}
    )


def scored_traits(graph: Graph, names: Names | None) -> dict[str, Properties]:
    """Those with current gene scores. Any other is an error if named, else passed over."""
    chosen = {}
    for name, trait in chosen_traits(graph, names).items():
        if "checksum" in trait and not trait.get("stale"):
            chosen[name] = trait
            continue
        state = "are stale" if "checksum" in trait else "have not been computed"
        problem = f"the gene scores of {name!r} {state}; run `cisgraph score-genes`"
        if names is not None:
            raise InputError(problem)
        log.info(f"Passing over a trait: {problem}")
    return chosen


def stored_gene_table(graph: Graph) -> Properties:
    if (table := graph.read(genes.gene_table)) is None:
        raise InputError("there are no gene coordinates; add them with `cisgraph load genes`")
    return table


def check_stored_builds(
    graph: Graph, what: str, build: str | None, *, replacing: str = "", advice: str = ""
) -> None:
    """A graph has one build. `replacing` is as `catalogue.builds` describes it."""
    for other, stored in graph.read(catalogue.builds).items():
        if other != replacing:
            check_builds(what, build, other, stored, advice)


def chosen_tissues(graph: Graph, names: Names | None) -> dict[str, Properties]:
    """Those with a whole network. Any other is an error if named, else passed over."""
    stored = graph.read(catalogue.tissue_nodes)
    chosen = {}
    for name in stored if names is None else choose("tissue", names, stored):
        if stored[name]["state"] == READY:
            if "checksum" in stored[name]:
                chosen[name] = stored[name]
            elif names is not None:
                raise InputError(f"tissue {name!r} has links, but no network")
        elif names is None:
            log.info(f"Passing over {name!r}, which is still {stored[name]['state']}")
        else:
            raise GraphError(f"tissue {name!r} is still {stored[name]['state']}; try again later")
    for note in catalogue.cut_notes(chosen.values()):
        log.info(note)
    return chosen


def remove(
    store: Store, tissues: Names, traits: Names, panels: Names, annotations: Names
) -> pd.DataFrame:
    named = {
        "tissue": (as_names(tissues), catalogue.tissue_nodes),
        "trait": (as_names(traits), catalogue.trait_nodes),
        "panel": (as_names(panels), catalogue.panel_nodes),
        "annotation": (as_names(annotations), annotation_nodes),
    }
    if not any(names for names, _ in named.values()):
        raise InputError("name what to remove, with --annotation, --panel, --tissue or --trait")
    with store.writing() as writer:
        chosen = {
            kind: choose(kind, names, writer.graph.read(nodes))
            for kind, (names, nodes) in named.items()
        }

        def mark(tx: Transaction) -> list[Properties]:
            for trait in chosen["trait"]:
                remove_trait(tx, trait)
            for panel in chosen["panel"]:
                remove_panel(tx, panel)
            for annotation in chosen["annotation"]:
                remove_annotation(tx, annotation)
            return [begin_removal(tx, name) for name in chosen["tissue"]]

        writer.finish(writer.graph.write(mark))
    removed = [(kind, name) for kind, names in chosen.items() for name in names]
    return pd.DataFrame(removed, columns=["removed", "name"])
