"""The readers, called on a path."""

import numpy as np
import pandas as pd

from cisgraph import enrichment
from cisgraph.analysis.enrichment.design import design_at
from cisgraph.analysis.intervals import Intervals
from cisgraph.loader.files.constraint import read_constraint
from cisgraph.loader.files.eqtls import read_eqtls
from cisgraph.loader.files.groups import read_samples
from cisgraph.loader.files.links import read_links
from cisgraph.loader.files.matrices import Matrix
from cisgraph.loader.files.motifs import read_motif_tfs, read_motifs
from cisgraph.loader.files.networks import Layout, read_network
from cisgraph.loader.files.regions import read_regions
from cisgraph.loader.files.scores import ScoreColumns, read_scores
from cisgraph.loader.files.sources import read_source
from cisgraph.loader.files.transcripts import read_transcripts
from cisgraph.names import GeneNames
from cisgraph.tally import Tally
from cisgraph.workflows.reading import read_gene_table


def genes(path, *names):
    return read_gene_table(path, names, {})


def network(path, names=None, tally=None, **layout):
    source = read_source(path)
    return read_network(source, names or GeneNames(), Layout(**layout), tally or Tally()).network


def edges(path, *arguments, **layout):
    table = network(path, *arguments, **layout).edges()
    return {(source, target): weight for source, target, weight in table.to_numpy()}


def scores(path, names=None, tally=None, **columns):
    source = read_source(path)
    table = read_scores(source, names or GeneNames(), ScoreColumns(**columns), tally or Tally())
    return table.set_index("symbol")


def regions(path):
    return read_regions(read_source(path), Tally())


def transcripts(path, names=None, **options):
    return read_transcripts(read_source(path), names or GeneNames(), Tally(), **options)


def motifs(*paths, motif_tfs=None, scale=None):
    """Sorted rows of chromosome, start, end, TF and confidence."""
    everywhere = pd.DataFrame({"chromosome": [*map(str, range(1, 23)), "X", "Y"]})
    near = Intervals.of(everywhere.assign(start=0, end=3 * 10**8))
    table = motif_tfs and read_motif_tfs(read_source(motif_tfs), Tally())
    rows, tfs = read_motifs(map(read_source, paths), near, GeneNames(), table, scale, Tally())
    rows["tf"] = [tfs[number] for number in rows["tf"]]
    return sorted(rows.itertuples(index=False, name=None))


def matrix(path):
    opened = Matrix(read_source(path))
    pieces = [
        pd.DataFrame(values, names.to_pylist(), opened.samples)
        for names, values in opened.pieces(opened.samples)
    ]
    return pd.concat(pieces).sort_index()


def links(path, table=None, cell_type=None):
    """The weight of each enhancer and gene."""
    names, placed = (table.names, table.coordinates) if table else (GeneNames(), pd.DataFrame())
    found = read_links(read_source(path), names, placed, cell_type, Tally())
    ids = found.enhancers["id"]
    return {(ids[element], gene): weight for element, gene, weight in found.links.to_numpy()}


def eqtls(path, build="hg19"):
    rows = read_eqtls(read_source(path), GeneNames(), build, Tally())
    return sorted(rows[["chromosome", "end", "gene", "weight"]].itertuples(index=False, name=None))


def samples(path):
    return dict(read_samples(read_source(path), Tally())[["sample", "tissue"]].to_numpy())


def annotations(path):
    items = enrichment.annotations(path, build="hg19").items
    design = design_at(items, np.array([6, 7, 22 * 2**40 + 1]))
    return {it.name: np.nan_to_num(design.column(it.name)).tolist() for it in items}


def constraint(path):
    return read_constraint(read_source(path), GeneNames(), Tally()).to_dict()
