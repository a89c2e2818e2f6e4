"""Gene and pathway scores of one GWAS."""

import pandas as pd

from cisgraph.analysis.gene_scores.genes import Scorer, score_genes
from cisgraph.analysis.gene_scores.options import ScoreOptions
from cisgraph.analysis.gene_scores.pathways import score_pathways
from cisgraph.analysis.gene_scores.result import GeneScores
from cisgraph.analysis.gwas.variants import Gwas, Panel
from cisgraph.errors import InputError
from cisgraph.loader.files.gene_sets import read_gene_sets
from cisgraph.loader.files.sources import Paths, as_paths, read_source
from cisgraph.names import GeneNames
from cisgraph.tally import Tally
from cisgraph.threads import available_cores


def read_pathways(paths: Paths, names: GeneNames, checksums: dict[str, str]) -> dict[str, set[str]]:
    pathways: dict[str, set[str]] = {}
    for source in map(read_source, as_paths(paths)):
        tally = Tally()
        sets = read_gene_sets(source.recorded(checksums), names, tally)
        tally.log(f"Read {source.name}: {len(sets):,} pathways")
        for name, genes in sets.items():
            if pathways.setdefault(name, genes) != genes:
                raise InputError(f"{source.origin} and an earlier file differ in the set {name!r}")
    return pathways


def score(
    gwas: Gwas,
    panel: Panel,
    genes: pd.DataFrame,
    pathways: dict[str, set[str]],
    options: ScoreOptions,
    threads: int | None,
) -> GeneScores:
    tally, threads = Tally(), threads or available_cores()
    scorer = Scorer(gwas, panel, options, tally)
    table = score_genes(scorer, genes, threads, tally)
    sets = score_pathways(scorer, table, pathways, threads, tally) if pathways else None
    tally.log(f"Scored {len(table):,} genes by the {options.statistic} statistic")
    order = ["neg_log10_p", "gene"]
    return GeneScores(table.sort_values(order, ascending=[False, True], ignore_index=True), sets)
