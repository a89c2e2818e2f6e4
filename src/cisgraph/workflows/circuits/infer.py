"""From elements, motifs, transcripts and expression to a circuit's folder."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd

from cisgraph.analysis.checks import check_choice
from cisgraph.analysis.circuits import layers
from cisgraph.analysis.circuits.distance import default_curve
from cisgraph.analysis.circuits.options import (
    ACTIVITY_SCALES,
    MOTIF_SCALES,
    Windows,
    WindowSettings,
)
from cisgraph.analysis.circuits.routes import Router
from cisgraph.analysis.intervals import Intervals
from cisgraph.circuit import PLACE, Activities, Circuit, Elements, promoters_of_genes
from cisgraph.errors import InputError
from cisgraph.loader.files import circuit_folder, regions
from cisgraph.loader.files.activities import element_rows, no_activity, shared_samples
from cisgraph.loader.files.builds import known_build
from cisgraph.loader.files.groups import read_curve, read_samples
from cisgraph.loader.files.matrices import Matrix
from cisgraph.loader.files.motifs import read_motif_tfs, read_motifs
from cisgraph.loader.files.sources import PathLike, Paths, as_paths, find_files, read_source
from cisgraph.loader.files.transcripts import read_transcripts
from cisgraph.names import GeneNames
from cisgraph.progress import bar, log
from cisgraph.report.edge_lists import EdgeListWriter
from cisgraph.report.file_names import file_stems
from cisgraph.tally import Tally
from cisgraph.threads import available_cores, ordered_map
from cisgraph.workflows.reading import read_file, read_names

MOST_THREADS = 8


def infer(
    folder: PathLike,
    *,
    transcripts: PathLike,
    motifs: Paths,
    expression: Paths,
    build: str,
    promoters: PathLike | None = None,
    enhancers: PathLike | None = None,
    peaks: PathLike | None = None,
    samples: PathLike | None = None,
    genes: PathLike | None = None,
    names: Paths = (),
    motif_tfs: PathLike | None = None,
    motif_scale: str | None = None,
    activity: str = "rank",
    distance_curve: PathLike | None = None,
    one_based: bool = False,
    networks: bool = True,
    **settings: Unpack[WindowSettings],
) -> pd.DataFrame:
    """Infer a circuit into `folder`. Returns each tissue's samples, edges and edge list.

    Give `promoters` and perhaps `enhancers`, or `peaks` to be split into the two. The settings are
    the windows, with the names of the command's options.
    """
    windows, build, folder = (
        Windows(**settings),
        known_build(build),
        Path(folder).expanduser(),
    )
    check_choice("activity scale", activity, ACTIVITY_SCALES)
    check_choice("motif scale", motif_scale, MOTIF_SCALES)
    if (promoters is None) == (peaks is None) or (peaks and enhancers):
        raise InputError("give either --promoters, perhaps with --enhancers, or --peaks")
    circuit_folder.check_free(folder)

    inputs: dict[str, str] = {}
    gene_names = read_names(genes, names, inputs)
    curve = read_file(read_curve, distance_curve, inputs) if distance_curve else default_curve()
    tissues_of = read_file(read_samples, samples, inputs) if samples else None
    matrices = [Matrix(read_source(path)) for path in as_paths(expression)]
    if not matrices:
        raise InputError("give at least one matrix of expression")
    inputs |= {matrix.source.origin: matrix.source.sha256 for matrix in matrices}
    tally = Tally()
    used, tissues = shared_samples(matrices, tissues_of, tally)
    isoforms = read_isoforms(transcripts, gene_names, one_based, inputs)
    near, far = read_elements(promoters, enhancers, peaks, isoforms, windows, inputs)

    initiates = layers.promoter_links(near, isoforms, windows)
    if initiates.empty:
        raise InputError("no promoter lies at any transcript's start; are both on the same build?")
    reaches = layers.enhancer_links(far, isoforms, windows, curve)
    around = layers.motif_windows(near, initiates, isoforms, windows), Intervals.of(far)
    instances, tfs = read_instances(
        motifs, Intervals.joined(around), gene_names, motif_tfs, motif_scale, inputs
    )
    bound = [layers.bound_tfs(places, instances) for places in around]
    del instances
    levels, by_gene = _read_activities(matrices, near, far, used, activity, initiates, isoforms)
    del matrices

    circuit = Circuit(
        tfs,
        isoforms,
        Elements(near, bound[0], initiates, levels[:, : len(near)]),
        Elements(far, bound[1], reaches, levels[:, len(near) :]),
        used,
        tissues,
        by_gene,
        build,
    )
    for kind, elements in circuit.kinds.items():
        tally.note(
            f"{kind}s: {len(elements.table):,}, of which {elements.links['element'].nunique():,} "
            f"reach an isoform and {elements.motifs['element'].nunique():,} hold a motif"
        )
    tally.log(f"A circuit of {len(tfs):,} TFs and {len(used):,} samples")
    record = {
        "parameters": asdict(windows) | {"activity": activity, "motif_scale": motif_scale},
        "distance_curve": curve[["distance", "weight"]].to_numpy().tolist(),
        "inputs": inputs,
    }
    with circuit_folder.drafting(folder) as draft:
        table = _tissue_networks(circuit, draft / circuit_folder.NETWORKS if networks else None)
        if not table["edges"].any():
            raise InputError(
                "no tissue has an edge: no element with a motif and an isoform is active"
            )
        for name in table["tissue"][table["edges"] == 0]:
            log.info(f"Tissue {name!r} has no edge, and is left out")
            del circuit.tissues[name]
        circuit_folder.write_circuit(circuit, draft, record)
    log.info(f"Wrote the circuit to {folder}")
    return table[table["edges"] > 0].reset_index(drop=True)


def read_isoforms(
    path: PathLike, names: GeneNames, one_based: bool, inputs: dict[str, str]
) -> pd.DataFrame:
    return read_file(
        lambda source, tally: read_transcripts(source, names, tally, one_based=one_based),
        path,
        inputs,
    )


def read_elements(
    promoters: PathLike | None,
    enhancers: PathLike | None,
    peaks: PathLike | None,
    isoforms: pd.DataFrame,
    windows: Windows,
    inputs: dict[str, str],
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The promoters and the enhancers. Of `peaks`, those at an isoform's start are promoters."""
    none = pd.DataFrame(columns=["id", *PLACE], dtype=str).astype({"start": int, "end": int})
    near, far, both = (
        read_file(regions.read_regions, path, inputs)[["id", *PLACE]] if path else none
        for path in (promoters, enhancers, peaks)
    )
    if peaks:
        at_start = both.index.isin(layers.promoter_links(both, isoforms, windows)["element"])
        return both[at_start].reset_index(drop=True), both[~at_start].reset_index(drop=True)
    if not set(near["id"].tolist()).isdisjoint(far["id"].tolist()):
        log.info("Promoters and enhancers share ids, so each is named by its place")
        near, far = (it.assign(id=regions.locus_names(it)) for it in (near, far))
    return near, far


def read_instances(
    paths: Paths,
    near: Intervals,
    names: GeneNames,
    motif_tfs: PathLike | None,
    scale: str | None,
    inputs: dict[str, str],
) -> tuple[pd.DataFrame, list[str]]:
    tally = Tally()
    table = read_file(read_motif_tfs, motif_tfs, inputs) if motif_tfs else None
    with find_files(paths, tally, distinct=False) as entries:
        sources = (entry.read().recorded(inputs) for entry in entries)
        instances, tfs = read_motifs(sources, near, names, table, scale, tally)
    tally.log(f"Read the motifs of {len(tfs):,} TFs")
    return instances, tfs


def _read_activities(
    matrices: Sequence[Matrix],
    promoters: pd.DataFrame,
    enhancers: pd.DataFrame,
    samples: list[str],
    scale: str,
    initiates: pd.DataFrame,
    isoforms: pd.DataFrame,
) -> tuple[Activities, pd.DataFrame]:
    """Samples by elements, promoters first; and each gene's sum over its promoters."""
    elements, tally = pd.concat([promoters, enhancers], ignore_index=True), Tally()
    levels = no_activity(len(samples), len(elements))
    genes, belongs = promoters_of_genes(initiates, isoforms, len(elements))
    by_gene = np.zeros((len(genes), len(samples)), np.float32)
    pieces = element_rows(matrices, elements, samples, tally, 1 if scale == "given" else np.inf)
    with bar("Reading expression", len(elements)) as advance:
        for rows, values, scaled in ordered_map(
            lambda piece: (*piece, layers.activities(piece[1], scale)), pieces, 2
        ):
            levels[:, rows] = scaled.T
            part = belongs[:, rows].tocsr()
            touched = np.flatnonzero(np.diff(part.indptr))
            by_gene[touched] += part[touched] @ values
            advance(len(rows))
    tally.log("Read the expression")
    for kind, part_of_levels in zip(
        ("promoter", "enhancer"), np.hsplit(levels, [len(promoters)]), strict=True
    ):
        if part_of_levels.size and not part_of_levels.any():
            raise InputError(f"no {kind} has expression; give their matrix with --expression")
    return levels, pd.DataFrame(by_gene, genes, samples)


def _tissue_networks(circuit: Circuit, folder: Path | None) -> pd.DataFrame:
    router = Router(circuit)
    writer = EdgeListWriter(router.names)
    stems = file_stems(circuit.tissues)
    if folder:
        folder.mkdir()

    def infer_tissue(tissue: str) -> tuple[str, int, int, str | None]:
        samples = circuit.tissues[tissue]
        tfs, genes, weights = router.edges(router.layers(samples))
        file = None
        if folder and len(weights):
            file = f"{folder.name}/{stems[tissue]}.txt.gz"
            writer.write(folder.parent / file, tfs, genes + len(circuit.tfs), weights)
        advance(1)
        return tissue, len(samples), len(weights), file

    with bar("Inferring networks", len(circuit.tissues)) as advance:
        rows = list(
            ordered_map(infer_tissue, circuit.tissues, min(available_cores(), MOST_THREADS))
        )
    return pd.DataFrame(rows, columns=["tissue", "samples", "edges", "file"])
