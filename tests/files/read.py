"""The readers, called on a path."""

from cisgraph.loader.files.networks import Layout, read_network
from cisgraph.loader.files.scores import ScoreColumns, read_scores
from cisgraph.loader.files.sources import read_source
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
