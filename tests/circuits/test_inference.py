import json
import shutil

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cisgraph import InputError, circuits
from cisgraph.analysis.circuits.layers import activities
from cisgraph.analysis.circuits.routes import Router
from cisgraph.analysis.intervals import Intervals
from cisgraph.demo.run import infer_from
from cisgraph.report.edge_lists import EdgeListWriter
from cisgraph.workflows.circuits.opening import open_circuit

from ..files import read
from . import literal
from .known import toy_weights, weights_of


def networks_in(folder, **options):
    router = Router(open_circuit(folder, **options))
    return {name: weights_of(router.tissue_network(name)) for name in router.circuit.tissues}


def test_the_authors_toy_circuit_has_their_weights(toy):
    found = networks_in(toy)
    assert list(found) == ["s1", "s2", "s3"]
    for sample, weights in found.items():
        assert weights == pytest.approx(toy_weights(sample), abs=1e-7)


def test_samples_merge_by_route(toy, write):
    """In tf2 to g1, the best promoter route is s2's and the best enhancer route is s1's."""
    samples = write("samples.tsv", "sample\ttissue\ns1\tall\ns2\tall\ns3\tall\n")
    merged = networks_in(toy, samples=samples)["all"]
    assert merged == pytest.approx(toy_weights("s1", "s2", "s3"), abs=1e-7)
    assert merged["tf2", "g1"] == pytest.approx(0.0888 + 0.08622204, abs=1e-7)


def test_networks_equal_the_literal_ones(small_study):
    expected, found = literal.networks(small_study), networks_in(small_study / "circuit")
    assert found.keys() == expected.keys()
    for tissue, weights in expected.items():
        assert len(weights) > 500
        assert found[tissue] == pytest.approx(weights, abs=2e-7)
        written = read.edges(small_study / "circuit" / "networks" / f"{tissue}.txt.gz")
        assert written == pytest.approx(found[tissue], rel=1e-8)


@pytest.fixture
def one_gene(write, tmp_path):
    """Infers a circuit of one gene, which starts at base 1,000,000, and returns its networks."""

    def infer(strand="+", **files):
        span = "999999\t1009999" if strand == "+" else "990000\t1000000"
        files = {
            "transcripts": f"chr1\t{span}\tT\t0\t{strand}\tG\n",
            "promoters": f"chr1\t999990\t1000010\tP\t0\t{strand}\n",
            "enhancers": "chr1\t1000600\t1000900\tE\n",
            "motifs": "chr1\t999995\t1000005\tA\t0.5\nchr1\t1000700\t1000710\tB\t1\n",
            "expression": "id\ts1\ts2\nP\t1\t0.25\nE\t0.25\t1\n",
            "samples": "sample\ttissue\ns1\tt\ns2\tt\n",
        } | files
        paths = {name: write(f"{name}.txt", text) for name, text in files.items() if text}
        circuits.infer(tmp_path / "circuit", build="hg19", activity="given", **paths)
        return networks_in(tmp_path / "circuit")["t"]

    return infer


def test_a_tissue_takes_the_best_product_and_not_the_product_of_the_best(one_gene):
    assert one_gene() == {("A", "G"): 0.5, ("B", "G"): 0.5}


@pytest.mark.parametrize(("strand", "left", "right"), [("+", 400, 50), ("-", 50, 400)])
def test_a_motif_counts_up_to_the_last_base_of_its_window(one_gene, strand, left, right):
    low, high = 999_990 - left, 1_000_010 + right
    spans = {"IN1": (low - 9, low + 1), "OUT1": (low - 10, low)}
    spans |= {"IN2": (high - 1, high + 9), "OUT2": (high, high + 10)}
    motifs = "".join(f"chr1\t{start}\t{end}\t{tf}\t1\n" for tf, (start, end) in spans.items())
    assert set(one_gene(strand, motifs=motifs)) == {("IN1", "G"), ("IN2", "G")}


def test_peaks_are_split_into_promoters_and_enhancers(one_gene):
    peaks = "chr1\t999990\t1000010\nchr1\t1000600\t1000900\n"
    counts = (
        "chr\tstart\tend\ts1\ts2\nchr1\t999990\t1000010\t1\t0.25\nchr1\t1000600\t1000900\t0.25\t1\n"
    )
    assert one_gene(promoters="", enhancers="", peaks=peaks, expression=counts) == one_gene()


def test_enhancers_are_optional_and_a_curve_can_be_given(one_gene):
    assert one_gene(enhancers="") == {("A", "G"): 0.5}
    assert one_gene(distance_curve="distance\tweight\n1\t0.5\n")["B", "G"] == 0.25


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"promoters": "chr2\t1\t9\tP\t0\t+\n"}, "no promoter lies at any transcript's start"),
        ({"promoters": "chr1\t999990\t1000010\tP\t0\t-\n"}, "no promoter lies"),
        ({"motifs": "chr2\t1\t9\tA\t1\n"}, "no motif instance lies at any element"),
        ({"expression": "id\ts1\ts2\nX\t1\t1\n"}, "no row of .* is named by an element's id"),
        ({"expression": "id\ts1\ts2\nP\t1\t1\n"}, "no enhancer has expression"),
        ({"expression": "id\ts1\ts2\nP\t1\t-1\nE\t1\t1\n"}, "line 2: '-1' in column 's2'"),
        ({"expression": "id\ts1\ts2\nP\t1\t1\nE\t1\t1\nP\t1\t1\n"}, "'P' has a second row"),
        ({"samples": "sample\ttissue\nother\tt\n"}, "no sample of the table"),
        ({"transcripts": "chr1\t1000000\t1000000\tT\t0\t+\tG\n"}, "--one-based"),
        ({"transcripts": "chr1\t999999\t1009999\tT\t0\t.\tG\n"}, "has no strands"),
        ({"peaks": "chr1\t1\t9\n"}, "either --promoters"),
    ],
)
def test_a_bad_input_is_named_and_leaves_the_earlier_circuit(one_gene, tmp_path, files, cause):
    earlier = one_gene()
    with pytest.raises(InputError, match=cause):
        one_gene(**files)
    assert networks_in(tmp_path / "circuit")["t"] == earlier


def test_a_folder_of_other_networks_is_not_overwritten(small_study, write, tmp_path):
    mine = write("networks/mine.txt", "A\tB\n")
    with pytest.raises(InputError, match="not part of a circuit"):
        infer_from(small_study, tmp_path)
    assert mine.exists()


def test_the_order_of_rows_changes_nothing(small_study, tmp_path):
    shutil.copytree(small_study, tmp_path, dirs_exist_ok=True)
    for path in {*tmp_path.glob("*.bed")} - {tmp_path / "panel.bed"}:
        path.write_text("".join(reversed(path.read_text().splitlines(keepends=True))))
    expression = pd.read_table(tmp_path / "expression.tsv.gz", index_col=0)
    expression.iloc[::-1, ::-1].to_csv(tmp_path / "expression.tsv.gz", sep="\t")
    infer_from(tmp_path, tmp_path / "circuit")
    assert networks_in(tmp_path / "circuit") == networks_in(small_study / "circuit")


def test_a_newer_or_damaged_folder_is_refused(small_study, tmp_path):
    folder = shutil.copytree(small_study / "circuit", tmp_path / "circuit")
    manifest = json.loads((folder / "circuit.json").read_text())
    for change, cause in [({"format": 99}, "upgrade"), ({"tfs": ["TF1"]}, "damaged")]:
        (folder / "circuit.json").write_text(json.dumps(manifest | change))
        with pytest.raises(Exception, match=cause):
            open_circuit(folder)


@given(st.lists(st.sampled_from([0, 0, 0.5, 1, 2, 7]), min_size=1, max_size=12))
def test_activity_is_the_rank_among_expressing_samples(row):
    assert activities(np.array([row], np.float32), "rank")[0] == pytest.approx(
        literal.activity(row)
    )


spans = st.lists(st.tuples(st.integers(0, 40), st.integers(1, 15)), max_size=12)


@given(spans, spans)
def test_intervals_meet_where_they_share_a_base(first, second):
    a, b = (
        Intervals(*np.cumsum(np.array(it, int).reshape(-1, 2), axis=1).T) for it in (first, second)
    )
    expected = [
        (i, j)
        for i, (start, length) in enumerate(first)
        for j, (other, its_length) in enumerate(second)
        if set(range(start, start + length)) & set(range(other, other + its_length))
    ]
    assert sorted(zip(*a.pairs(b), strict=True)) == expected
    assert set(np.flatnonzero(a.touches(b))) == {i for i, _ in expected}


@given(st.lists(st.floats(1e-200, 2) | st.sampled_from([1, 0.1, 0.9999999999]), min_size=1))
def test_weights_are_written_to_nine_digits(tmp_path_factory, weights):
    path = tmp_path_factory.getbasetemp() / "edges.txt.gz"
    ends = np.zeros(len(weights), np.int32)
    EdgeListWriter(["=É", "B"]).write(path, ends, ends + 1, np.array(weights, float))
    written = pd.read_table(path, header=None, dtype=str)
    assert written[2].map(float).tolist() == pytest.approx(weights, rel=6e-9, abs=0)
    assert (set(written[0]), set(written[1])) == ({"'=É"}, {"B"})
