"""Ties fine-mapped variants to genes, elements and annotations, whichever came first."""

import numpy as np

from cisgraph.analysis.enrichment.design import design_at
from cisgraph.analysis.intervals import Intervals
from cisgraph.analysis.nearest import points_of, with_genes
from cisgraph.errors import InputError
from cisgraph.graph import Graph
from cisgraph.loader.graph.shelf import Shelf
from cisgraph.loader.graph.shelved_annotations import open_annotations
from cisgraph.loader.graph.variants import replace_links
from cisgraph.progress import log
from cisgraph.queries import enrichment, genes, variants


def link_variants(graph: Graph, shelf: Shelf, key: str) -> None:
    places = graph.read(variants.places)
    places = places.take(np.argsort(points_of(places).ends)).reset_index(drop=True)
    points, ids = points_of(places), places["id"].to_numpy()
    nearest = with_genes(places, graph.read(genes.coordinates)).dropna(subset="gene")
    links = {"genes": nearest[["id", "gene", "distance"]].astype(object).to_numpy().tolist()}

    elements = graph.read(enrichment.elements)
    rows, holders = points.pairs(Intervals.of(elements))
    links["elements"] = np.column_stack([ids[rows], elements.index[holders]]).astype(int).tolist()
    try:
        stored = open_annotations(shelf, graph.read(enrichment.annotation_nodes).values())
    except InputError as error:  # loading it again mends both
        log.info(f"Variants are tied to no annotation, since {error}")
        stored = []
    design = design_at([it for it in stored if it.is_flag], points.ends)
    links["annotations"] = [
        [it, name] for name in design.flags for it in ids[design.column(name)].tolist()
    ]
    graph.write(replace_links, links, key)
