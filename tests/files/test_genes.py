import pytest

from cisgraph import InputError
from cisgraph.names import How

from . import read

GTF = '{}\tsrc\t{}\t{}\t{}\t.\t{}\t.\tgene_id "{}"; gene_name "{}";\n'
SAME_GENES = {
    "a.bed": "track name=genes\nchr1\t1000\t2000\tA\t0\t+\nchrX\t99999\t200000\tB\t0\t-\n",
    "isoforms.bed": "1\t1000\t1500\tA\t0\t+\n1\t1200\t2000\tA\t0\t+\n23\t99999\t2e+05\tB\t0\t-\n",
    "a.gene.loc": "11\t1\t1001\t2000\t+\tA\n12\tX\t100000\t200000\t-\tB\n",
    "a.csv": 'gene,chr,start,end,strand\nA,1,"1,001",2.000E+03,1\nB,x,100 000,200000,-1\n',
    "a.gtf": "##comment\n"
    + GTF.format("chr1", "gene", 1001, 2000, "+", "ENSG01.5", "A")
    + GTF.format("chr1", "exon", 1001, 1100, "+", "ENSG01.5", "A")
    + GTF.format("chrX", "gene", 100000, 200000, "-", "ENSG02.1", "B")
    + GTF.format("KI270728.1", "gene", 5, 9, "-", "ENSG03.1", "C"),
}


@pytest.mark.parametrize("name", SAME_GENES)
def test_each_layout_gives_zero_based_starts_and_exclusive_ends(write, name):
    found = read.genes(write(name, SAME_GENES[name])).coordinates.to_numpy().tolist()
    assert found == [["A", "1", 1000, 2000, "+"], ["B", "X", 99999, 200000, "-"]]


def test_a_name_in_two_places_is_left_out(write, capsys):
    table = read.genes(write("a.bed", "1\t0\t9\tA\n2\t0\t9\tA\n2\t0\t9\tB\n"))
    assert table.coordinates["symbol"].tolist() == ["B"]
    assert "several places, left out: 1 (A)" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("chr1\t1.23E+08\t123999999\tA\n", "line 1: '1.23E.08' .* rounded"),
        ("chr1\t50\t10\tA\n", "before the start"),
        ("chr1\t50\t50\tA\n", "covers no base"),
        ("left\t1\t5\tA\n", "no chromosome"),
        ("chr1\t1\t5\n", "no rows of data with 4"),
        ("gene\ta\tb\tc\nA\t0.5\t0.1\t0.2\n", "no columns headed chromosome"),
    ],
)
def test_what_cannot_be_trusted_is_refused(write, text, cause):
    with pytest.raises(InputError, match=cause):
        read.genes(write("genes.txt", text))


HGNC = """symbol\tprev_symbol\talias_symbol\tentrez_id\tensembl_gene_id
TP53\t\tP53\t7157\tENSG00000141510
SEPTIN7\tSEPT7|CDC10\t\t989\t
NET1\t\t\t10276\t
TSPAN1\tNET1|SHARED\t\t10103\t
SLC6A2\tNET1|SHARED\t\t6530\t
JUN\t\tAP1\t3725\t
SOAT1\tSTAT\t\t6646\t
STAT1\t\t\t6772\t
STAT2\t\t\t6773\t
"""


@pytest.fixture
def names(write):
    symbols = ["TP53", "SEPT7", "NET1", "TSPAN1", "SLC6A2", "JUN", "SOAT1", "NKX2.5"]
    bed = "".join(f"1\t0\t9\t{symbol}\n" for symbol in symbols)
    return read.genes(write("a.bed", bed), write("hgnc.txt", HGNC)).names


@pytest.mark.parametrize(
    ("given", "symbol", "how"),
    [
        ("tp53", "TP53", How.SPELLING),
        ("7157", "TP53", How.ID),
        ("ENSG00000141510.16", "TP53", How.ID),
        ("NKX2.5", "NKX2.5", How.EXACT),
        ("SEPTIN7", "SEPT7", How.SPELLING),
        ("CDC10", "SEPT7", How.PREVIOUS),
        ("989", "SEPT7", How.ID),
        ("7-Sep", "SEPT7", How.DATE),
        ("Sep-07", "SEPT7", How.DATE),
        ("Mar-01", "Mar-01", How.LOST),
        ("NET1", "NET1", How.EXACT),
        ("SHARED", "SHARED", How.AMBIGUOUS),
        ("AP1", "AP1", How.UNKNOWN),
        ("999", "999", How.UNMAPPED),
    ],
)
def test_names_lead_to_the_coordinate_files_symbols(names, given, symbol, how):
    assert names.match(given) == (symbol, how, given)
    assert names.from_json(names.to_json()).match(given) == (symbol, how, given)


def test_a_motif_family_keeps_its_edges_and_its_name(names, write):
    edges = read.edges(write("net.txt", "STAT\t7157\nAP1\tCDC10\n"), names)
    assert set(edges) == {("STAT", "TP53"), ("AP1", "SEPT7")}


def test_a_date_is_repaired_from_an_id_in_its_row(names, write):
    scores = read.scores(write("s.csv", "symbol,entrez_id,p\n01/09/2020,989,0.5\n"), names)
    assert scores.index.tolist() == ["SEPT7"]
