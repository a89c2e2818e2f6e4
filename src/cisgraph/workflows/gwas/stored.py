"""Stored statistics and panels, and the gene scores that they give."""

import re
from collections.abc import Callable
from dataclasses import asdict

import pandas as pd

from cisgraph.analysis.gene_scores.options import ScoreOptions
from cisgraph.analysis.gene_scores.result import GeneScores
from cisgraph.analysis.gwas.variants import Gwas, Panel
from cisgraph.errors import InputError, known_name
from cisgraph.graph import Graph, Transaction
from cisgraph.loader.files.sources import Paths, as_paths
from cisgraph.loader.graph import shelved
from cisgraph.loader.graph.runs import Run
from cisgraph.loader.graph.traits import write_origin, write_scores
from cisgraph.progress import log
from cisgraph.queries import catalogue, genes
from cisgraph.queries.catalogue import Properties
from cisgraph.threads import ordered_map
from cisgraph.workers import traits_at_once
from cisgraph.workflows.contents import Names, chosen_traits, stored_gene_table
from cisgraph.workflows.gwas.scoring import read_pathways, score
from cisgraph.workflows.store import Store


def traits_with_gwas(
    graph: Graph, names: Names | None, unasked: Callable[[Properties], bool] = bool
) -> dict[str, Properties]:
    """Without names, all that have one and that `unasked` accepts."""
    traits = chosen_traits(graph, names)
    if names is None:
        traits = {name: it for name, it in traits.items() if "gwas" in it and unasked(it)}
    lacking = [name for name, trait in traits.items() if "gwas" not in trait]
    if lacking or not traits:
        which = f"trait {lacking[0]!r} has no GWAS" if lacking else "no GWAS waits for this step"
        raise InputError(f"{which}; add one with `cisgraph load gwas`")
    return traits


def chosen_panel(graph: Graph, name: str | None) -> Properties:
    panels = graph.read(catalogue.panel_nodes)
    if not panels:
        raise InputError("there is no panel; add one with `cisgraph load panel`")
    if name is None and len(panels) > 1:
        raise InputError(f"name one of the panels {', '.join(panels)} with --panel")
    return panels[known_name("panel", name or min(panels), panels)]


def stored_gwas(store: Store, trait: str) -> Gwas:
    (node,) = traits_with_gwas(store.for_reading(), trait).values()
    return shelved.open_gwas(store.shelf(), node)


def place_in_studies(store: Store, rsid: str) -> str | None:
    """Where some stored GWAS puts a variant, as `chromosome:position`."""
    if not (number := re.fullmatch(r"rs([1-9]\d{0,9})", rsid.strip().lower())):
        return None
    traits, shelf = store.for_reading().read(catalogue.trait_nodes), store.shelf()
    studies = (it for it in traits.values() if "gwas" in it and "build" in it)
    return next(filter(None, (shelved.place_of(shelf, it, int(number[1])) for it in studies)), None)


def stored_panel(store: Store, name: str | None) -> Panel:
    return shelved.open_stored_panel(store.shelf(), chosen_panel(store.for_reading(), name))


def score_stored(
    store: Store,
    trait: Names | None,
    panel_name: str | None,
    pathways: Paths,
    options: ScoreOptions,
    threads: int | None,
) -> GeneScores:
    graph, shelf = store.for_reading(), store.shelf()
    # Scores from a file are replaced only on request.
    traits = traits_with_gwas(graph, trait, lambda it: "statistic" in it or "checksum" not in it)
    panel_node = chosen_panel(graph, panel_name)
    gene_table = stored_gene_table(graph)
    lists = as_paths(pathways)
    named = {"trait": list(traits), "panel": panel_node["name"], "pathways": [*map(str, lists)]}
    run = Run("score-genes", named | asdict(options) | {"build": gene_table["build"]})
    run.inputs |= {"genes": gene_table["checksum"], "panel": panel_node["checksum"]}
    run.inputs |= {f"gwas:{name}": node["gwas"] for name, node in traits.items()}
    sets = read_pathways(lists, graph.read(genes.gene_names), run.inputs) if lists else {}
    coordinates, panel = graph.read(genes.coordinates), shelved.open_stored_panel(shelf, panel_node)

    tables, pathway_tables = {}, {}

    def score_trait(name: str) -> GeneScores:
        log.info(f"Scoring {name}")
        gwas = shelved.open_gwas(shelf, traits[name])
        return score(gwas, panel, coordinates, sets, options, threads)

    for name, result in zip(
        traits, ordered_map(score_trait, traits, traits_at_once()), strict=True
    ):
        with store.writing() as writer:
            writer.graph.write(_write, name, result, run)
        tables[name] = result.table
        if result.pathways is not None:
            pathway_tables[name] = result.pathways
    log.info(f"Stored as run {run.id}")
    return GeneScores(_stacked(tables), _stacked(pathway_tables) if sets else None, run.id)


def _stacked(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, names=["trait"]).reset_index(level="trait").reset_index(drop=True)


def _write(tx: Transaction, trait: str, result: GeneScores, run: Run) -> None:
    panel = run.parameters["panel"]
    now = {
        "genes": (genes.gene_table(tx) or {}).get("checksum"),
        "panel": catalogue.panel_nodes(tx).get(panel, {}).get("checksum"),
        f"gwas:{trait}": catalogue.trait_nodes(tx).get(trait, {}).get("gwas"),
    }
    if any(run.inputs[name] != checksum for name, checksum in now.items()):
        raise InputError(f"another command changed the inputs of {trait!r}; score it again")
    scores = result.table.drop(columns=["chromosome", "start", "end"]).sort_values("gene")
    scores = scores.rename(columns={"gene": "symbol"}).assign(given_name=scores["gene"])
    write_scores(tx, trait, scores, run)
    origin = {"statistic": run.parameters["statistic"], "panel": panel, "stale": False}
    write_origin(tx, trait, origin, result.pathways)
