"""`enrich`, `loci`, `compare-traits` and `gene-sets` on files, for Python users. No server runs."""

import os
from collections.abc import Callable, Iterable
from typing import Unpack

import pandas as pd

from cisgraph.analysis.enrichment.options import (
    EnrichOptions,
    EnrichSettings,
    LocusOptions,
    LocusSettings,
)
from cisgraph.analysis.enrichment.result import LOCI, Comparison, Enrichment, Loci
from cisgraph.analysis.gwas.variants import Gwas, Panel
from cisgraph.analysis.tables import stacked
from cisgraph.errors import InputError
from cisgraph.loader.files.builds import known_build
from cisgraph.loader.files.regions import read_regions
from cisgraph.loader.files.sources import PathLike, Paths, Source, stem
from cisgraph.loader.files.trait_results import read_loci, read_weights
from cisgraph.tally import Tally
from cisgraph.workflows.enrichment import analyses
from cisgraph.workflows.enrichment.annotations import Annotations, annotations_from_files
from cisgraph.workflows.enrichment.loading import blocks_from_file
from cisgraph.workflows.enrichment.options import AnnotationFiles, GeneTests
from cisgraph.workflows.reading import read_file, read_gene_table, read_names

__all__ = ["annotations", "compare_traits", "enrich", "gene_sets", "loci"]

Tables = Iterable[pd.DataFrame | PathLike]


def annotations(paths: Paths = (), *, build: str, **stated: Unpack[AnnotationFiles]) -> Annotations:
    """Read files, folders or archives of regions, and tables of variants.

    `baseline` names further files, whose annotations are in every model. `group` puts the others
    into one group, or `groups` is a table of annotation and group. `by` is the column that parts
    a table into cell types, `one_based` says that starts count from 1, and `chain` lifts.
    """
    return annotations_from_files(paths, build, stated, {})


def enrich(
    gwas: Gwas,
    annotations: Annotations,
    panel: Panel | None = None,
    *,
    trait: str = "trait",
    threads: int | None = None,
    **settings: Unpack[EnrichSettings],
) -> Enrichment:
    """Fit the ridge, group and sparse models.

    The settings are `pruning`, `errors`, `sparsity` and `keep_mhc`.
    """
    return analyses.enrich(trait, gwas, annotations, panel, EnrichOptions(**settings), threads)


def loci(
    gwas: Gwas,
    genes: PathLike,
    annotations: Annotations | None = None,
    weights: pd.DataFrame | None = None,
    *,
    blocks: PathLike | None = None,
    trait: str = "trait",
    threads: int | None = None,
    **settings: Unpack[LocusSettings],
) -> Loci:
    """Find risk loci. `weights` is the `sparse` or `table` of an enrichment, or None for no prior.

    The settings are `min_ppa`, `max_p`, `distance` and `keep_mhc`.
    """
    options, table = LocusOptions(**settings), read_gene_table(genes, (), {})
    if not (build := annotations.build if annotations else gwas.build):
        raise InputError("the statistics have no positions; `gwas qc --panel` gives them some")
    table.check_build(str(genes), build)
    if weights is not None and weights["annotation"].duplicated().any():
        raise InputError("the weights are of several traits; give the rows of one")
    return analyses.find_loci(
        trait,
        gwas,
        annotations or Annotations([], known_build(build)),
        analyses.NO_WEIGHTS if weights is None else weights,
        table.coordinates,
        blocks_from_file(blocks, build, {}) if blocks else None,
        options,
        threads,
    )


def _tables(
    given: Tables, reader: Callable[[Source, Tally], pd.DataFrame], empty: pd.DataFrame
) -> pd.DataFrame:
    listed = [given] if isinstance(given, pd.DataFrame | str | os.PathLike) else list(given)
    read = [it if isinstance(it, pd.DataFrame) else read_file(reader, it, {}) for it in listed]
    return stacked([empty, *read])


def _loci(given: Tables) -> pd.DataFrame:
    return _tables(given, read_loci, pd.DataFrame(columns=["trait", *LOCI]))


def compare_traits(
    weights: Tables = (),
    loci: Tables = (),
    *,
    blocks: PathLike | None = None,
    by: str | None = None,
    clusters: int | None = None,
) -> Comparison:
    """Compare the traits in tables, or files, of ridge weights and of loci.

    They are clustered `by` their `enrichment` if they have any, or by their `blocks`.
    """
    spans = read_file(read_regions, blocks, {}) if blocks else None
    known = _tables(weights, read_weights, analyses.NO_WEIGHTS)
    return analyses.compare(known, _loci(loci), spans, by, clusters)


def gene_sets(
    gene_list: PathLike | None = None,
    *,
    loci: Tables = (),
    genes: PathLike | None = None,
    names: Paths = (),
    **stated: Unpack[GeneTests],
) -> pd.DataFrame:
    """Test a list of genes, or those of `loci`, in the GMT files of `sets` or for `constraint`.

    Loci need the `genes` that they were found with. The other settings are `background`,
    `pleiotropic`, `min_size`, `max_size` and `seed`.
    """
    if gene_list is not None:
        if len(_loci(loci)) or stated.get("pleiotropic"):
            raise InputError("give a list of genes or loci, not both")
        known = read_names(genes, names, {})
        lists = {stem(str(gene_list)): analyses.listed_genes(gene_list, known, {})}
        return analyses.examine_genes(lists, known, None, stated, {})
    if genes is None:
        raise InputError("loci need the gene coordinates that they were found with, in --genes")
    table = read_gene_table(genes, names, {})
    lists = analyses.lists_of(_loci(loci), stated.get("pleiotropic", False))
    return analyses.examine_genes(lists, table.names, table.coordinates, stated, {})
