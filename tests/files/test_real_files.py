import pandas as pd
import pytest

from cisgraph.tally import Tally

from . import read


@pytest.fixture(scope="module")
def names(real):
    return read.genes(real.GENES, real.HGNC).names


def test_a_published_network_is_read_edge_for_edge(real, names):
    path = real.network_file("10_lymphocytes")
    plain = pd.read_table(path, header=None, dtype=str).to_numpy()
    assert read.edges(path, names) == {(tf, target): float(weight) for tf, target, weight in plain}


@pytest.mark.parametrize(
    ("path", "edges", "directed"),
    [
        ("ppi/bioplex_table.tsv.gz", 159_422, False),
        ("ppi/magnum_ppi.txt.gz", 96_967 + 1_510, False),
        ("trrust_rawdata.txt.gz", 8_015, True),
    ],
)
def test_other_types_of_network(real, names, path, edges, directed):
    network = read.network(real.DATA / "networks" / path)
    assert (network.edge_count, network.directed) == (edges, directed)
    resolved = read.network(real.DATA / "networks" / path, names)
    assert len(names.genes.intersection(resolved.labels)) > 0.95 * len(resolved.labels)


def test_every_tf_to_tf_network_is_read_with_its_target_first(real):
    paths = sorted((real.DATA / "networks" / "neph2012_dnase").iterdir())
    assert len(paths) == 41
    for path in paths:
        plain = pd.read_table(path, header=None).to_numpy()
        assert set(read.edges(path, target_first=True)) == {(tf, target) for target, tf in plain}


def test_every_file_of_scores_reaches_the_genes(real, names):
    paths = sorted((real.DATA / "gene_scores").glob("*/*"))
    assert len(paths) == 18
    for path in paths:
        assert len(names.genes.intersection(read.scores(path, names).index)) > 16_000, path


def test_pascals_failures_are_missing_and_its_floor_is_reported(real):
    tally = Tally()
    scores = read.scores(next(real.DATA.glob("gene_scores/pascal/*height*")), None, tally)
    assert "genes that Pascal failed to score, left out: 52" in tally.lines
    assert (scores["p"] == 1e-12).sum() > 2_800
    assert any(line.startswith("genes tied at p = 1e-12") for line in tally.lines)


def test_other_gene_tables_agree_on_a_gene(real):
    folder = real.DATA / "genes"
    for path in [real.GENES, folder / "NCBI37.3.gene.loc.gz", folder / "gene_annot_jun10.txt.gz"]:
        gene = read.genes(path).coordinates.set_index("symbol").loc["OR4F5"]
        assert (gene["chromosome"], gene["start"], gene["end"]) == ("1", 69_090, 70_008)


def test_dates_in_a_table_of_names_are_reported_and_never_guessed(real, capsys):
    names = read.genes(real.GENES, real.DATA / "genes" / "ensembl2gene_symbol.txt.gz").names
    assert "made into dates: 28" in capsys.readouterr().err
    assert names.match("ENSG00000122545").symbol == "SEPT7"
    assert names.match("ENSG00000186205").symbol not in ("MARC1", "MARCH1")
