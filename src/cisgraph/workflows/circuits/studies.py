"""The studies behind a circuit's parameters, and the co-expression network to set beside it."""

import numpy as np
import pandas as pd

from cisgraph.analysis.checks import check_choice
from cisgraph.analysis.circuits import coexpression as correlations
from cisgraph.analysis.circuits import layers, positions
from cisgraph.analysis.circuits.distance import FARTHEST, fit_curve
from cisgraph.analysis.circuits.options import MOTIF_SCALES, Windows
from cisgraph.analysis.intervals import Intervals
from cisgraph.circuit import Findings
from cisgraph.errors import InputError
from cisgraph.loader.files.activities import read_gene_expression
from cisgraph.loader.files.builds import known_build
from cisgraph.loader.files.eqtls import lifted, read_eqtls
from cisgraph.loader.files.links import gene_starts
from cisgraph.loader.files.matrices import Matrix
from cisgraph.loader.files.name_tables import read_gene_list
from cisgraph.loader.files.sources import PathLike, Paths, find_files
from cisgraph.names import GeneNames
from cisgraph.progress import log
from cisgraph.tally import Tally
from cisgraph.workflows.circuits.infer import read_elements, read_instances, read_isoforms
from cisgraph.workflows.circuits.opening import open_circuit
from cisgraph.workflows.reading import read_file, read_gene_table, read_names


def windows(
    *,
    transcripts: PathLike,
    promoters: PathLike | None = None,
    enhancers: PathLike | None = None,
    motifs: Paths = (),
    genes: PathLike | None = None,
    names: Paths = (),
    motif_tfs: PathLike | None = None,
    motif_scale: str | None = None,
    one_based: bool = False,
    window: int = 10_000,
    bin_size: int = 50,
) -> Findings:
    """Positional enrichment of peaks around starts, and of motifs around both kinds of element.

    The table has the stretch that is over tenfold enriched, and the details have every bin.
    """
    positions.check_bins(window, bin_size)
    check_choice("motif scale", motif_scale, MOTIF_SCALES)
    if not (promoters or (enhancers and motifs)):
        raise InputError("give --promoters, or --enhancers and --motifs")
    gene_names = read_names(genes, names, {})
    isoforms = read_isoforms(transcripts, gene_names, one_based, {})
    near, far = read_elements(promoters, enhancers, None, isoforms, Windows(), {})
    curves = {}
    if promoters:
        curves["peaks around starts"] = positions.peaks_around_starts(
            near, isoforms, window, bin_size
        )
    if motifs:
        lone = layers.promoter_links(near, isoforms[positions.lone_starts(isoforms)], Windows())
        starts = Intervals.of(isoforms).widened(
            positions.FAR_FROM_STARTS, positions.FAR_FROM_STARTS
        )
        anchors = {
            "promoters": near.take(lone["element"].unique()),
            "enhancers": far[~Intervals.of(far).touches(starts)],
        }
        reach = Intervals.joined(map(Intervals.of, anchors.values())).widened(window, window)
        instances, _ = read_instances(motifs, reach, gene_names, motif_tfs, motif_scale, {})
        instances = instances.drop(columns="tf").drop_duplicates()
        for kind, table in anchors.items():
            if len(table):
                curves[f"motifs around {kind}"] = positions.motifs_around(
                    instances, table, window, bin_size, signed=kind == "promoters"
                )
    details = pd.concat(
        (it.assign(analysis=name) for name, it in curves.items()), ignore_index=True
    )
    details = details.reindex(
        columns=["analysis", "confidence", "distance", "observed", "expected", "enrichment"]
    )
    if not details["observed"].any():
        raise InputError("nothing lies within any window; are the files on the same build?")
    return Findings(positions.enriched_windows(details), details)


def read_all_eqtls(
    paths: Paths, names: GeneNames, build: str, wanted: str, chain: PathLike | None
) -> pd.DataFrame:
    tally = Tally()
    with find_files(paths, tally) as entries:
        tables = [read_eqtls(entry.read(), names, build, tally) for entry in entries]
    eqtls = lifted(pd.concat(tables, ignore_index=True), build, wanted, chain, tally)
    tally.log(f"Read {len(eqtls):,} eQTLs")
    return eqtls


def distance(
    eqtls: Paths,
    *,
    genes: PathLike,
    build: str,
    eqtl_build: str,
    chain: PathLike | None = None,
    names: Paths = (),
    farthest: int = FARTHEST,
) -> pd.DataFrame:
    """Fit the enhancers' distance curve to the distances of eQTLs from their genes' starts."""
    build, eqtl_build = known_build(build), known_build(eqtl_build)
    table = read_gene_table(genes, names, {})
    stranded = table.coordinates[table.coordinates["strand"] != ""]
    if stranded.empty:
        raise InputError(f"{genes} has no strands, so it does not say where genes start")
    found = read_all_eqtls(eqtls, table.names, eqtl_build, build, chain)
    pairs = found.merge(gene_starts(stranded), on=["gene", "chromosome"])
    log.info(f"eQTLs whose gene has a start on their chromosome: {len(pairs):,}")
    distances = np.abs(pairs["start_x"].to_numpy() - pairs["start_y"].to_numpy())
    return fit_curve(distances, pairs["weight"].to_numpy(), farthest)


def coexpression(
    circuit: PathLike | None = None,
    *,
    expression: PathLike | None = None,
    tfs: PathLike | None = None,
    genes: PathLike | None = None,
    names: Paths = (),
    edges: int = 100_000,
) -> pd.DataFrame:
    """The highest TF-gene Spearman correlations, from a circuit or from genes' expression."""
    if (circuit is None) == (expression is None) or (expression and not tfs):
        raise InputError("give either a circuit, or --expression and --tfs")
    gene_names = read_names(genes, names, {})
    if circuit is not None:
        opened = open_circuit(circuit)
        levels, regulators = opened.expression, opened.tfs
    elif expression is not None:
        levels = read_expression(expression, gene_names)
    if tfs is not None:
        regulators = [gene_names.match(it).symbol for it in read_file(read_gene_list, tfs, {})]
    log.info(f"TFs with expression: {levels.index.isin(regulators).sum():,} of {len(regulators):,}")
    return correlations.coexpression(levels, regulators, edges)


def read_expression(path: PathLike, names: GeneNames) -> pd.DataFrame:
    return read_file(
        lambda source, tally: read_gene_expression(Matrix(source), names, tally), path, {}
    )
