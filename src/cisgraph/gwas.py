"""The `gwas` and `score-genes` commands on files, for Python users. They need no server."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Unpack

from cisgraph.analysis.gene_scores.options import ScoreOptions, ScoreSettings
from cisgraph.analysis.gene_scores.result import GeneScores
from cisgraph.analysis.gwas import imputation, quality
from cisgraph.analysis.gwas.options import MIN_N, MIN_R2, PRUNING_DISTANCE, PRUNING_R2
from cisgraph.analysis.gwas.variants import Gwas, Panel
from cisgraph.loader.files.sources import PathLike, Paths
from cisgraph.report import gwas_ssf
from cisgraph.tally import Tally
from cisgraph.threads import available_cores
from cisgraph.workflows.gwas import reading as files
from cisgraph.workflows.gwas.options import Reading
from cisgraph.workflows.gwas.scoring import read_pathways, score
from cisgraph.workflows.reading import read_gene_table

__all__ = ["drop_mhc", "harmonise", "impute", "panel", "prune", "qc", "score_genes", "write"]


def harmonise(path: PathLike, **reading: Unpack[Reading]) -> Gwas:
    """Read summary statistics in any known format.

    `build` is the file's own, and `chain` lifts it to another. Where the file does not say,
    `columns` maps roles to headings or numbers, `p_scale` is `p`, `neg-log10`, `log10` or `ln`,
    `n` is the total sample size, and `forward_strand` vouches for A/T and C/G SNPs.
    """
    return files.gwas_from_file(path, reading)


def panel(
    paths: Paths,
    *,
    build: str | None = None,
    samples: PathLike | None = None,
    population: str | Iterable[str] = (),
    chain: PathLike | None = None,
) -> Panel:
    """Open PLINK 1, PLINK 2 or VCF files: prefixes, files, folders or patterns.

    `samples` lists those to use, and `population` picks rows of that table or of a .psam file.
    """
    populations = [population] if isinstance(population, str) else list(population)
    return files.panel_from_files(paths, build, samples, populations, chain)


def write(gwas: Gwas, path: PathLike | None = None) -> None:
    """Write GWAS-SSF, with its metadata beside it; without a path, to standard output."""
    if gwas.doubt:
        gwas.require_signs()
    if path is None:
        sys.stdout.writelines(block.decode() for block in gwas_ssf.blocks(gwas))
    else:
        gwas_ssf.save(gwas, Path(path).expanduser())


def _reported(gwas: Gwas, step: str, tally: Tally) -> Gwas:
    tally.log(f"After {step}: {len(gwas):,} variants")
    return gwas


def qc(
    gwas: Gwas, panel: Panel | None = None, *, min_n: int = MIN_N, keep_palindromic: bool = False
) -> Gwas:
    """Drop A/T and C/G SNPs and small samples. A panel keeps what it has, with its own alleles."""
    tally = Tally()
    checked = quality.quality_control(gwas, panel, min_n, keep_palindromic, tally)
    return _reported(checked, "quality control", tally)


def impute(gwas: Gwas, panel: Panel, *, min_r2: float = MIN_R2, threads: int | None = None) -> Gwas:
    """Add the panel's other variants, with z from their neighbours.

    Both ImpG's quality `r2pred` and the stricter `r2_held_out` must be above `min_r2`.
    """
    tally = Tally()
    imputed = imputation.impute(gwas, panel, min_r2, threads or available_cores(), tally)
    return _reported(imputed, "imputation", tally)


def drop_mhc(gwas: Gwas) -> Gwas:
    """Leave out the MHC, by its bounds in the statistics' build."""
    tally = Tally()
    return _reported(quality.without_mhc(gwas, tally), "removing the MHC", tally)


def prune(
    gwas: Gwas,
    panel: Panel | None = None,
    *,
    r2: float = PRUNING_R2,
    distance: int = PRUNING_DISTANCE,
    threads: int | None = None,
) -> Gwas:
    """Keep the strongest variant of each clump. Without a panel, distance alone makes a clump."""
    from cisgraph.analysis.gwas import pruning  # numba is slow to import

    tally = Tally()
    pruned = pruning.prune(gwas, panel, r2, distance, threads or available_cores(), tally)
    return _reported(pruned, "pruning", tally)


def score_genes(
    gwas: Gwas,
    panel: Panel,
    genes: PathLike,
    *,
    names: Paths = (),
    pathways: Paths = (),
    threads: int | None = None,
    **settings: Unpack[ScoreSettings],
) -> GeneScores:
    """Score the genes of a coordinates file on the panel's build, and the pathways of GMT files.

    The settings are `statistic`, `window`, `maf`, `draws`, `seed`, and for pathways
    `fusion_distance` and `keep_mhc`.
    """
    options, table = ScoreOptions(**settings), read_gene_table(genes, names, {})
    table.check_build(str(genes), panel.build)
    sets = read_pathways(pathways, table.names, {})
    return score(gwas, panel, table.coordinates, sets, options, threads)
