"""Annotations and LD blocks into the home, and their records into the graph."""

import pandas as pd

from cisgraph.analysis.intervals import Intervals
from cisgraph.errors import known_name
from cisgraph.loader.files.annotations import read_blocks
from cisgraph.loader.files.builds import known_build
from cisgraph.loader.files.sources import PathLike, Paths, as_paths
from cisgraph.loader.graph.enrichment import write_annotations, write_blocks
from cisgraph.loader.graph.runs import Run
from cisgraph.loader.graph.shelved_annotations import save_annotations, save_table
from cisgraph.queries import catalogue
from cisgraph.queries.enrichment import annotation_nodes, block_table
from cisgraph.workflows.enrichment.annotations import annotations_from_files
from cisgraph.workflows.enrichment.options import AnnotationFiles
from cisgraph.workflows.loading.builds import check_stored_builds
from cisgraph.workflows.reading import read_file
from cisgraph.workflows.store import Store


def load_annotations(
    store: Store, paths: Paths, build: str, tissue: str | None, stated: AnnotationFiles
) -> pd.DataFrame:
    files = {name: str(it) for name in ("groups", "chain") if (it := stated.get(name))}
    baseline = [*map(str, as_paths(stated.get("baseline", ())))]
    named = {"build": build, "tissue": tissue, "baseline": baseline}
    run = Run("load annotations", {**stated, **files, **named})
    annotations = annotations_from_files(paths, build, stated, run.inputs)
    tested = [it.name for it in annotations.items if not it.is_baseline]
    with store.writing() as writer:
        graph, advice = writer.graph, "; lift them with --chain"
        check_stored_builds(graph, "these annotations", annotations.build, advice=advice)
        stored, tissues = graph.read(annotation_nodes), graph.read(catalogue.tissue_nodes)
        folded = {it.casefold() for it in tissues}
        ties = {it: tissue or it for it in tested if tissue or it.casefold() in folded}
        ties = {
            it: known_name("tissue", own, tissues)
            for it, own in (ties | annotations.tissues).items()
        }
        saved = save_annotations(writer.shelf, annotations.items)
        rows = []
        for name, values in saved.items():
            now = values["folder"], values["group"], ties.get(name)
            before = stored.get(name, {})
            same = now == (before.get("folder"), before.get("group"), before.get("tissue"))
            outcome = "unchanged" if same else "replaced" if before else "loaded"
            rows.append((name, *now[1:], values["kind"], values["size"], outcome))
        changed = {
            it[0]: saved[it[0]] | {"build": annotations.build}
            for it in rows
            if it[-1] != "unchanged"
        }
        if changed:
            graph.write(write_annotations, changed, ties, run)
    return pd.DataFrame(rows, columns=["annotation", "group", "tissue", "kind", "size", "outcome"])


def blocks_from_file(path: PathLike, build: str, checksums: dict[str, str]) -> pd.DataFrame:
    return read_file(lambda source, tally: read_blocks(source, build, tally), path, checksums)


def load_blocks(store: Store, path: PathLike, build: str) -> pd.DataFrame:
    build = known_build(build)
    run = Run("load blocks", {"build": build})
    blocks = blocks_from_file(path, build, run.inputs)
    with store.writing() as writer:
        check_stored_builds(writer.graph, "these blocks", build, replacing="the graph's LD blocks")
        before = (writer.graph.read(block_table) or {}).get("folder")
        folder = save_table(writer.shelf, Intervals.of(blocks).table(), build)
        if folder != before:
            values = {"blocks": len(blocks), "build": build, "folder": folder}
            writer.graph.write(write_blocks, values, run)
    outcome = {None: "loaded", folder: "unchanged"}.get(before, "replaced")
    return pd.DataFrame({"blocks": [len(blocks)], "build": build, "outcome": outcome})
