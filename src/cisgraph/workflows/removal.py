"""`remove`: tissues, traits, panels and annotations, with what rests on them."""

import pandas as pd

from cisgraph.errors import InputError
from cisgraph.graph import Transaction
from cisgraph.loader.graph.enrichment import remove_annotation
from cisgraph.loader.graph.gwas import remove_panel
from cisgraph.loader.graph.tissues import begin_removal
from cisgraph.loader.graph.traits import remove_trait
from cisgraph.queries import catalogue
from cisgraph.queries.catalogue import Properties
from cisgraph.queries.enrichment import annotation_nodes
from cisgraph.workflows.contents import Names, as_names, choose
from cisgraph.workflows.store import Store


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
