"""Every reader gives the clean file's result, or an error that names the cause."""

import bz2
import gzip
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cisgraph import InputError, gwas
from cisgraph.loader.files import delimited, sources
from cisgraph.loader.files.annotations import read_blocks
from cisgraph.loader.files.loci import read_matrix
from cisgraph.tally import Tally

from . import read

TABLES = {
    "network": (
        [["tf", "target", "weight"], ["A", "B", "0.5"], ["A", "C", "1.25"], ["D", "B", "1E-3"]],
        read.edges,
    ),
    "scores": (
        [["gene", "p", "n"], ["A", "0.5", "3"], ["B", "1e-8", "4"], ["C", "0.25", "9"]],
        lambda path: read.scores(path).to_csv(),
    ),
    "genes": (
        [["chrom", "chromStart", "chromEnd", "name"], ["1", "5", "90", "A"], ["X", "0", "9", "B"]],
        lambda path: read.genes(path).coordinates.to_csv(),
    ),
    "regions": (
        [["chrom", "chromStart", "chromEnd", "name"], ["1", "5", "90", "A"], ["X", "0", "9", "B"]],
        lambda path: read.regions(path).to_csv(),
    ),
    "transcripts": (
        [
            ["chrom", "chromStart", "chromEnd", "transcript", "strand", "gene"],
            ["1", "5", "90", "T1", "+", "A"],
            ["X", "0", "9", "T2", "-", "B"],
        ],
        lambda path: read.transcripts(path).to_csv(),
    ),
    "motifs": (
        [
            ["chrom", "chromStart", "chromEnd", "motif", "score"],
            ["1", "5", "15", "A", "0.5"],
            ["X", "0", "9", "B", "0.25"],
        ],
        read.motifs,
    ),
    "links": (
        [["enhancer", "gene", "score"], ["chr1:5-90", "A", "0.5"], ["chrX:1-9", "B", "0.25"]],
        read.links,
    ),
    "eqtls": (
        [["chr", "pos", "gene", "pip"], ["1", "5", "A", "0.5"], ["X", "9", "B", "0.25"]],
        read.eqtls,
    ),
    "gwas": (
        [
            ["chr", "pos", "rsid", "effect_allele", "other_allele", "beta", "p"],
            ["1", "5", "rs1", "A", "G", "-0.25", "0.5"],
            ["X", "9", "rs2", "T", "TC", "1.5", "2.5e-400"],
        ],
        lambda path: gwas.harmonise(path, build="hg19").variants.to_csv(),
    ),
    "annotations": (
        [["chrom", "start", "end", "cell_type"], ["1", "5", "90", "A"], ["X", "0", "9", "B"]],
        read.annotations,
    ),
    "annotations of variants": (
        [["CHR", "BP", "CODING", "SCORE"], ["1", "6", "1", "0.5"], ["1", "7", "0", "1.25"]],
        read.annotations,
    ),
    "blocks": (
        [["chr", "start", "stop"], ["chr1", "5", "90"], ["chr1", "90", "200"]],
        lambda path: read_blocks(sources.read_source(path), "hg19", Tally()).to_csv(),
    ),
    "constraint": ([["gene", "pLI"], ["A", "0.5"], ["B", "1e-8"]], read.constraint),
    "samples": ([["sample", "tissue"], ["S1", "LIVER"], ["S2", "SKIN"]], read.samples),
    "matrix": (
        [["id", "S1", "S2"], ["E1", "0.5", "3"], ["E2", "0", "1.25"], ["E3", "2", "0"]],
        lambda path: read.matrix(path).sort_index(axis=1).to_csv(),
    ),
}


def text(rows, separator="\t"):
    return "".join(separator.join(row) + "\n" for row in rows)


def each_cell(rows, change):
    return [[change(cell) for cell in row] for row in rows]


SAVED_AS = {
    "commas": lambda rows: text(rows, ","),
    "spaces": lambda rows: text(rows, "   "),
    "padded": lambda rows: text(rows, " , "),
    "decimal commas": lambda rows: text(rows, ";").replace(".", ","),
    "quoted": lambda rows: text(each_cell(rows, lambda cell: f'"{cell}"'), ","),
    "windows": lambda rows: "\ufeff" + text(rows).replace("\n", "\r\n"),
    "old mac": lambda rows: text(rows).replace("\n", "\r"),
    "no last newline": lambda rows: text(rows).rstrip(),
    "capitals": lambda rows: text(each_cell(rows, str.upper)),
    "empty rows": lambda rows: "\n" + text(rows, ",").replace("\n", "\n,,\n\n"),
    "title": lambda rows: "Table S2: results of 2024\n\n" + text(rows),
    "title in a cell": lambda rows: "Table S2,,\n" + text(rows, ","),
    "comments": lambda rows: "# made by a tool\n#" + text(rows) + "# the end\n",
    "trailing separator": lambda rows: text(rows, ",").replace("\n", ",\n"),
    "columns reversed": lambda rows: text([row[::-1] for row in rows]),
    "rows reversed": lambda rows: text([rows[0], *rows[:0:-1]]),
    "files joined": lambda rows: text([*rows[:2], rows[0], *rows[2:]]),
    "pandas index": lambda rows: text([[str(n or ""), *row] for n, row in enumerate(rows)], ","),
    "gzip": lambda rows: gzip.compress(text(rows).encode()),
    "bzip2": lambda rows: bz2.compress(text(rows).encode()),
}
DAMAGED = {
    "has no rows": lambda rows: "\n\n",
    "no rows of data": lambda rows: text(rows[:1]),
    "not UTF-8": lambda rows: text(rows).encode("utf-16"),
    "cut short": lambda rows: gzip.compress(text(rows).encode())[:-12],
    "line 3: . columns": lambda rows: text([*rows[:2], [*rows[2], "extra"], *rows[3:]]),
    "quotation mark": lambda rows: text([rows[0], ['"x', *rows[1][1:]], *rows[2:]]),
    "line 2: longer than": lambda rows: text([rows[0], ["x" * 4_000_000]]),
}


@pytest.mark.parametrize("form", SAVED_AS)
@pytest.mark.parametrize("kind", TABLES)
def test_another_form_gives_the_clean_result(write, kind, form):
    rows, reader = TABLES[kind]
    assert reader(write("saved.txt", SAVED_AS[form](rows))) == reader(
        write("clean.txt", text(rows))
    )


@pytest.mark.parametrize("cause", DAMAGED)
@pytest.mark.parametrize("kind", TABLES)
def test_a_damaged_file_is_refused_with_its_cause(write, kind, cause):
    rows, reader = TABLES[kind]
    with pytest.raises(InputError, match=f"bad.txt.*{cause}"):
        reader(write("bad.txt", DAMAGED[cause](rows)))


@pytest.mark.parametrize(
    ("module", "limit"),
    [(sources, "LARGEST_FILE"), (delimited, "LARGEST_TEXT"), (delimited, "MOST_ROWS")],
)
def test_a_file_over_a_limit_is_refused(write, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 2)
    with pytest.raises(InputError, match="over the limit"):
        read.edges(write("big.txt", text(TABLES["network"][0])))


@pytest.mark.parametrize("form", ["title", "title in a cell", "windows"])
def test_a_locus_may_have_only_two_annotations(write, form):
    path = write("locus.annotations", SAVED_AS[form]([["a", "b"], ["1", "0.5"], ["0", "2"]]))
    found = read_matrix(sources.read_source(path), 2, Tally())
    assert found.to_dict("list") == {"a": [1, 0], "b": [0.5, 2]}


CELLS = st.sampled_from(
    ["gene", "p", "tf", "target", "chr1", "A", "B", "1", "20", "0.5", "-1", "1e999", "", "NA", '"']
)


@pytest.mark.parametrize("kind", TABLES)
@given(rows=st.lists(st.lists(CELLS, max_size=5), max_size=6), separator=st.sampled_from("\t, "))
def test_any_text_gives_a_table_or_an_input_error(kind, rows, separator):
    with tempfile.TemporaryDirectory() as folder, suppress(InputError):
        path = Path(folder) / "any.txt"
        path.write_text(text(rows, separator))
        assert len(TABLES[kind][1](path)) > 0
