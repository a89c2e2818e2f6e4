"""Tissues, neighbourhoods and answers as networks, to export."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from cisgraph.errors import InputError
from cisgraph.network import Network
from cisgraph.queries.genes import symbols_of
from cisgraph.queries.networks import export_network
from cisgraph.workflows.contents import Names, as_names, chosen_tissues
from cisgraph.workflows.questions.asking import Answer, ask
from cisgraph.workflows.store import Store


class Tie(NamedTuple):
    """Columns of an answer or else parameters, as `name` or `name:kind`. A cell may be a list."""

    source: str
    target: str
    weight: str | None = None
    evidence: str | None = None


_EDGES = [Tie("source:gene", "target:gene", "weight")]
_OF_ELEMENTS = [Tie("element", "gene", "link"), Tie("element", "tissue")]
_MOTIF, _STAND_IN = "motif", "regulates the gene"


def _routes(tf: str, gene: str) -> list[Tie]:
    between = ("promoters:element", "enhancers:element")
    return [Tie(tf, gene, "weight"), *(it for by in between for it in (Tie(tf, by), Tie(by, gene)))]


_TIES = {
    "regulators": _routes("tf", "symbol:gene"),
    "targets": _routes("symbol:tf", "gene"),
    **dict.fromkeys(["neighbourhood", "paths", "specific"], _EDGES),
    "differences": [Tie("source:gene", "target:gene", "difference")],
    "elements": [
        *_OF_ELEMENTS,
        *(Tie("tfs:tf", "element", None, _MOTIF), Tie("tfs:tf", "gene", None, _STAND_IN)),
    ],
    "variants": [
        *(Tie("variant", "element", "pip"), *_OF_ELEMENTS),
        *(Tie("tf", "element", "strength", _MOTIF), Tie("tf", "gene", "strength", _STAND_IN)),
    ],
    "genes": [Tie("locus", "gene", "pip")],
    "tissues": [
        Tie("trait", "tissue", "connectivity_z"),
        *(Tie("trait", "annotation", "enrichment_z"), Tie("annotation", "tissue")),
    ],
    "tfs": [Tie("tf", "leading:gene", "z")],
    "drivers": [Tie("gene", "partners:gene", "tie")],
    "shared": [Tie("trait", "name:", "in_trait"), Tie("other:trait", "name:", "in_other")],
}


def as_network(answer: Answer) -> Network:
    table, edges = pd.DataFrame(answer.columns), []
    for tie in _TIES[answer.question]:
        rows = table if tie.evidence is None else table[table["evidence"] == tie.evidence]
        part = pd.DataFrame({"weight": rows[tie.weight] if tie.weight else 1.0}, rows.index)
        for end, spelling in [("source", tie.source), ("target", tie.target)]:
            column, colon, kind = spelling.partition(":")
            part[end] = rows[column] if column in rows else answer.statement.parameters[column]
            part[f"{end}_kind"] = (kind or rows["kind"]) if colon else column
        edges.append(part.explode("source").explode("target").dropna())
    both = pd.concat(edges, ignore_index=True)
    names = pd.concat([both["source"], both["target"]], ignore_index=True).astype(str)
    kinds = pd.concat([both["source_kind"], both["target_kind"]], ignore_index=True)
    tissues = list(answer.tissues.values())
    on_network = _TIES[answer.question][0].source == "source:gene"
    directed = answer.question != "drivers" and (not on_network or tissues[0]["directed"])
    if on_network and directed:
        kinds[: len(both)] = "tf"
    kinds[names.isin(names[kinds == "tf"]) & (kinds == "gene")] = "tf"
    # A trait may bear a gene's name, and must not become one node with it.
    clashes = (kinds.groupby(names).transform("nunique") > 1) & ~kinds.isin(["gene", "tf"])
    names[clashes] += " (" + kinds[clashes] + ")"
    sources, targets = np.split(np.arange(len(names)), 2)
    weights = both["weight"].to_numpy(np.float64)
    network = Network.from_edges(
        names.to_numpy(object), sources, targets, weights, directed=directed
    )
    about = _about(tissues[0]) if on_network else {}
    return replace(network, kinds=dict(zip(names, kinds, strict=True)), about=about)


def _about(tissue: dict[str, str]) -> dict[str, str]:
    keys = {"tissue": "name", "relationship_type": "relationship_type", "cut": "cut"}
    return {name: tissue[key] for name, key in keys.items() if key in tissue}


def export(
    store: Store,
    tissue: str,
    genes: Names | None,
    around: Names | None,
    depth: int,
    min_weight: float | None,
) -> Network:
    if around is not None:
        if genes is not None:
            raise InputError("give the genes to keep, or those to start from, not both")
        given = {"gene": around, "tissue": tissue, "depth": depth, "min_weight": min_weight}
        return as_network(ask(store, "neighbourhood", given))
    graph = store.for_reading()
    (stored,) = chosen_tissues(graph, tissue).values()
    symbols = None if genes is None else graph.read(symbols_of, as_names(genes))
    return replace(export_network(graph, stored, symbols, min_weight), about=_about(stored))
