"""The annotations that a graph offers: those that were loaded, and its tissues' elements."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cisgraph.analysis.enrichment.design import Annotation
from cisgraph.analysis.enrichment.options import BASELINE
from cisgraph.analysis.intervals import Intervals
from cisgraph.errors import InputError
from cisgraph.graph import Graph
from cisgraph.loader.graph.shelved_annotations import open_annotations, open_table
from cisgraph.queries import catalogue, enrichment
from cisgraph.workflows.contents import Names, as_names, choose
from cisgraph.workflows.enrichment.annotations import Annotations, check_names
from cisgraph.workflows.store import Store


@dataclass(frozen=True)
class Sources:
    """Stored annotations and tissues, by name. Elements are widened by `flank` on each side."""

    annotation: list[str]
    tissue: list[str]
    flank: int

    @property
    def inputs(self) -> list[str]:
        return [
            *(f"annotation:{it}" for it in self.annotation),
            *(f"elements:{it}" for it in self.tissue),
        ]


def chosen_sources(
    graph: Graph, annotation: Names | None, tissue: Names | None, flank: int
) -> Sources:
    """All, unless some are named. A group stands for its members, and the baseline stays."""
    if not 0 <= flank <= 100_000:
        raise InputError("the flank must be from 0 to 100,000 bases")
    nodes = graph.read(enrichment.annotation_nodes)
    tissues = graph.read(enrichment.tissues_with_elements)
    if annotation is None and tissue is None:
        return Sources(list(nodes), list(tissues), flank)
    known = {*nodes, *(node["group"] for node in nodes.values() if "group" in node)}
    wanted = {BASELINE, *choose("annotation or group", as_names(annotation or ()), known)}
    names = [name for name, node in nodes.items() if wanted & {name, node.get("group")}]
    return Sources(names, choose("tissue with elements", tissue or (), tissues), flank)


def stored_build(graph: Graph) -> str:
    if not (builds := graph.read(catalogue.builds)):
        raise InputError("nothing in the graph has places yet; load genes or annotations first")
    return next(iter(builds.values()))


def open_sources(store: Store, sources: Sources) -> Annotations:
    """The `tissues` of the result are those of the annotations that are made of elements."""
    graph = store.for_reading()
    nodes = graph.read(enrichment.annotation_nodes)
    items = open_annotations(store.shelf(), [nodes[name] for name in sources.annotation])
    made = _of_elements(graph, sources) if sources.tissue else []
    items += [annotation for annotation, _ in made]
    if not items:
        raise InputError("there are no annotations; see `load annotations` and `load circuit`")
    check_names(items)
    return Annotations(items, stored_build(graph), {it.name: tissue for it, tissue in made})


def _of_elements(graph: Graph, sources: Sources) -> list[tuple[Annotation, str]]:
    elements, tissues = (
        graph.read(enrichment.elements),
        graph.read(enrichment.tissues_with_elements),
    )
    if elements.empty:
        return []
    spans = Intervals.of(elements).widened(sources.flank, sources.flank)
    kinds = np.where(elements["is_enhancer"], "enhancers", "promoters")
    made, anywhere = [], np.zeros(len(elements), bool)
    for tissue in sources.tissue:
        rows = elements.index.get_indexer(pd.Index(graph.read(enrichment.active_elements, tissue)))
        rows = rows[rows >= 0]
        anywhere[rows] = True
        for kind in np.unique(kinds[rows]).tolist():
            own, group = (
                spans[rows[kinds[rows] == kind]].merged(),
                tissues[tissue]["cluster"] or tissue,
            )
            made.append((Annotation(f"{tissue} {kind}", own, group), tissue))
    # Beside these, a tissue's weight is what sets it apart from the others.
    if len(sources.tissue) > 1:
        for kind in np.unique(kinds[anywhere]).tolist():
            union = spans[anywhere & (kinds == kind)].merged()
            made.append((Annotation(f"{kind} of any tissue", union, BASELINE), ""))
    return made


def stored_blocks(store: Store) -> pd.DataFrame | None:
    node = store.for_reading().read(enrichment.block_table)
    return (
        None if node is None else open_table(store.shelf(), node["folder"], "the table of blocks")
    )
