"""Gene scores into the graph."""

from dataclasses import asdict

import pandas as pd

from cisgraph.graph import Transaction
from cisgraph.loader.files.scores import ScoreColumns, scores_checksum
from cisgraph.loader.files.sources import Paths, find_files
from cisgraph.loader.graph.genes import drop_unused_nodes
from cisgraph.loader.graph.runs import Run
from cisgraph.loader.graph.traits import write_origin, write_scores
from cisgraph.progress import log
from cisgraph.queries.catalogue import trait_nodes
from cisgraph.queries.genes import gene_names
from cisgraph.tally import Tally
from cisgraph.workflows.reading import read_all_scores
from cisgraph.workflows.store import Store


def load_scores(
    store: Store, paths: Paths, columns: ScoreColumns, trait: str | None
) -> pd.DataFrame:
    run = Run("load scores", {**asdict(columns), "trait": trait})
    found = Tally()
    with find_files(paths, found, name=trait) as entries, store.writing() as writer:
        found.log()
        graph = writer.graph
        tables = read_all_scores(entries, graph.read(gene_names), columns, run.inputs)
        stored = graph.read(trait_nodes)
        report = []
        for name, scores in tables.items():
            earlier = stored.get(name, {}).get("checksum")
            if earlier == scores_checksum(scores) and not stored[name].get("stale"):
                report.append((name, stored[name]["genes"], "unchanged"))
                continue
            written = graph.write(_write, name, scores, run)
            report.append((name, written, "replaced" if earlier else "loaded"))
            if earlier:
                graph.write(drop_unused_nodes)
                log.info(f"Replaced the scores of {name}; any results for it are now stale")
    return pd.DataFrame(report, columns=["trait", "genes", "outcome"])


def _write(tx: Transaction, trait: str, scores: pd.DataFrame, run: Run) -> int:
    written = write_scores(tx, trait, scores, run)
    write_origin(tx, trait, {})
    return written
