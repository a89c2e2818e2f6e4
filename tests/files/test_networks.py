import gzip
import tarfile
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cisgraph import InputError, Network
from cisgraph.loader.files.sources import find_files, stem
from cisgraph.tally import Tally

from . import read

EDGES = st.lists(
    st.tuples(st.integers(0, 5), st.integers(0, 5), st.sampled_from([-2.0, 0.5, 1.0, 2.0])),
    min_size=1,
)


@given(edges=EDGES, directed=st.booleans())
def test_a_network_keeps_each_pairs_strongest_edge_in_any_order(edges, directed):
    names = list("FEDCBA")
    expected = {}
    for source, target, weight in sorted(edges, key=lambda edge: (abs(edge[2]), edge[2])):
        ends = (names[source], names[target])
        expected[ends if directed else tuple(sorted(ends))] = weight

    forward, backward = (
        Network.from_edges(names, *map(np.array, zip(*rows, strict=True)), directed=directed)
        for rows in (edges, edges[::-1])
    )

    assert {(s, t): weight for s, t, weight in forward.edges().to_numpy()} == expected
    assert forward.edge_count == len(expected)
    assert forward.checksum() == backward.checksum()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A\tB\nA\tC\n", {("A", "B"): 1, ("A", "C"): 1}),
        ("A\tB\tRepression\t123\nA\tC\tUnknown\t456\n", {("A", "B"): 1, ("A", "C"): 1}),
        ("A\tB\t0.5\nA\tB\t1.94\nA\tA\t1\nA\tC\t0\n", {("A", "B"): 1.94, ("A", "A"): 1}),
        ("target,tf,score\nB,A,-2\n", {("A", "B"): -2}),
        ("Gene1\tGene2\tScore\nB\tA\t0.83,0.98\n", {("A", "B"): 0.98}),
        ("ID1\tID2\t2\n", {("ID1", "ID2"): 2}),
        ("A\tB\nID1\tID2\n", {("A", "B"): 1, ("ID1", "ID2"): 1}),
        ("ID1\tID2\nA\tB\n", {("A", "B"): 1}),
        ("left\tright\tw\nA\tB\t2\n", {("A", "B"): 2}),
        ("A\t7-Sep\t1\nA\t1-Mar\t1\n", {("A", "SEPT7"): 1}),
    ],
)
def test_weights_repeats_and_headers(write, text, expected):
    assert read.edges(write("net.txt", text)) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("A\tB\t1\nA\tC\thigh\n", "line 2: 'high' in column 3 is not a number"),
        ("A\tB\t1\nA\tC\t\n", "line 2: the empty cell in column 3 is no weight"),
        ("A\tB\tinf\nC\tD\t1\n", "line 1: 'inf'"),
        ("A\tB\t#DIV/0!\nC\tD\t1\n", "line 1: '#DIV/0!'"),
        ("A\tB\thigh\nA\tD\t1\n", "line 1: 'high'"),
        ("A\tB\t1\n\tC\t1\n", "line 2: .* where a gene name should be"),
        ("tf,weight\nA,0.5\nB,0.25\n", "'0.5' in column 'weight' is not a gene name"),
        ("tf,target,pvalue\nA,B,0.01\n", "does not look like weights"),
        ("A\tB\t1,500\n", "decimal or thousands"),
        ("A\tB\t0\n", "no edge"),
    ],
)
def test_what_cannot_be_trusted_is_refused(write, text, cause):
    with pytest.raises(InputError, match=cause):
        read.edges(write("net.txt", text))


def test_tfs_in_the_second_column_need_the_users_word(write):
    path = write("net.txt", "".join(f"G{number}\tTF{number % 2}\n" for number in range(60)))
    with pytest.raises(InputError, match=r"column 2 seems to hold the TFs.*--target-first"):
        read.edges(path)
    assert ("TF1", "G1") in read.edges(path, target_first=True)
    assert ("G1", "TF1") in read.edges(path, target_first=False)
    assert not read.network(path, directed=False).directed


def test_the_order_assumed_and_what_was_dropped_are_reported(write):
    tally = Tally()
    read.edges(write("net.txt", "A\tB\t1\nA\tB\t2\nB\tB\t1\nA\tC\t0\n"), None, tally)
    assert tally.lines == [
        "read as directed, from TFs in column 1 to targets in column 2",
        "edges of weight 0, left out: 1",
        "repeated edges, of which the strongest counts: 1",
        "self-loops, kept: 1",
    ]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("10_lymphocytes.txt.gz", "10_lymphocytes"),
        ("CD20-DS18208.genes.regulate.genes.bz2", "CD20-DS18208"),
        ("height.Yengo2018.genes.out.gz", "height.Yengo2018"),
        ("bmi.sum.genescores.txt", "bmi"),
        ("CD4+ T cell.v2.CSV", "CD4+ T cell.v2"),
    ],
)
def test_stems(name, expected):
    assert stem(name) == expected


@pytest.mark.parametrize("archive", ["all.zip", "all.tar", "all.tar.gz"])
def test_archives_are_read_where_they_lie(write, tmp_path, archive):
    member = write("member", gzip.compress(b"A\tB\t1.79016453E-3\n"))
    inside = ["top/32_high/a.txt.gz", "top/other/b.txt.gz", "top/README.txt", "__MACOSX/._a.txt.gz"]
    if archive.endswith("zip"):
        with zipfile.ZipFile(tmp_path / archive, "w") as packed:
            for name in inside:
                packed.write(member, name)
    else:
        with tarfile.open(tmp_path / archive, "w:gz" if archive.endswith("gz") else "w") as packed:
            for name in inside:
                packed.add(member, name)

    with find_files(tmp_path / archive, Tally()) as entries:
        assert {it.name: it.read().data for it in entries} == dict.fromkeys(
            "ab", member.read_bytes()
        )
    with find_files(tmp_path / archive, Tally(), match="32_high") as entries:
        assert [entry.name for entry in entries] == ["a"]
    assert len(list(tmp_path.iterdir())) == 2


def test_two_files_cannot_share_a_name(write, tmp_path):
    write("one/liver.txt", "A\tB\n")
    write("two/liver.tsv", "A\tC\n")
    with pytest.raises(InputError, match="both be named 'liver'"), find_files(tmp_path, Tally()):
        pass
