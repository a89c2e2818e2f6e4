"""Summary statistics, in files written here."""

import json

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy import stats

from cisgraph import InputError, gwas
from cisgraph.loader.files import delimited

from . import cohorts

VCF = "##fileformat=VCFv4.2\n#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT"
Z_OF_40 = -(stats.norm.logsf(40) + np.log(2)) / np.log(10)


@pytest.fixture
def read(write):
    """Lines are parted by `|`, and cells by spaces."""

    def read_text(text, build="hg19", **reading):
        path = write("study.txt", text.replace("|", "\n").replace(" ", "\t") + "\n")
        return gwas.harmonise(path, build=build, **reading)

    return read_text


def effects(statistics):
    columns = ["effect_allele", "other_allele", "direction"]
    return [*statistics.variants[columns].itertuples(index=False, name=None)]


@pytest.mark.parametrize(
    ("text", "reading", "expected"),
    [
        (
            "#CHROM POS ID REF ALT A1 TEST OBS_CT BETA SE P|1 5 . A G A ADD 9 1 1 .3"
            "|1 5 . A G A age 9 -1 1 .01|1 6 . A G G ADD 9 -1 1 .3",
            {},
            [("A", "G", 1), ("G", "A", -1)],
        ),
        (
            "CHR POS Allele1 Allele2 AF_Allele2 BETA SE p.value|1 5 A C .1 1 1 .3",
            {},
            [("C", "A", 1)],
        ),
        ("MarkerName Allele1 Allele2 Effect StdErr log(P)|rs1 a c 1 1 -.5", {}, [("A", "C", 1)]),
        ("variant minor_allele ytx beta se pval|1:5:A:G A 1 -1 1 .3", {}, [("G", "A", -1)]),
        (
            f"{VCF} S|1 5 . A G . . . LP:ES 2:-1|1 6 . A T . . . ES:SE:LP 1:1:2"
            "|1 7 . A C,G . . . ES:LP 1,2:3,4",
            {},
            [("G", "A", -1), ("T", "A", 1)],
        ),
        (
            f"{VCF} S T|1 5 . A G . . . ES:LP 1:1 -1:1",
            {"columns": {"study": "T"}},
            [("G", "A", -1)],
        ),
        (
            "chr pos A1 A2 OR p|1 5 A G .5 .3",
            {"columns": {"effect_allele": "a2"}},
            [("G", "A", -1)],
        ),
        ("chr pos ea nea beta p|1 5 1 3 1 .3|1 6 4 2 1 .3", {}, [("A", "G", 1), ("T", "C", 1)]),
        (
            "1 5 A G 2.5",
            {"columns": {"chromosome": 1, "position": 2, "effect_allele": 4, "z": 5}},
            [("G", "", 1)],
        ),
    ],
)
def test_the_effect_allele_follows_the_format(read, text, reading, expected):
    assert effects(read(text, **reading)) == expected


def test_an_unknown_effect_allele_is_asked_for_only_where_signs_matter(read, tmp_path):
    statistics = read("chr pos A1 A2 beta se p|1 5 A G 1 1 .3")
    assert not statistics.is_signed
    assert "beta" not in statistics.variants
    with pytest.raises(InputError, match=r"of A1 or A2; .* --column effect_allele="):
        gwas.write(statistics, tmp_path / "out.tsv")


@pytest.mark.parametrize(
    ("text", "reading", "expected"),
    [
        ("rsid p|rs1 1e-400|rs2 2,5E-1000|rs3 1", {}, [400, 1000 - np.log10(2.5), 0]),
        ("rsid p|rs1 1e-400|rs2 0", {}, [400, 400]),
        ("rsid p|rs1 0.0|rs2 NA", {}, [324]),
        ("rsid p beta se|rs1 0 4 .1|rs2 5e-324 4 .1|rs3 1e-310 4 .1", {}, [Z_OF_40, Z_OF_40, 310]),
        ("rsid pval mlogp|rs1 0 512.5|rs2 .1 1.04", {}, [512.5, 1]),
        ("rsid z|rs1 -40", {}, [Z_OF_40]),
        (f"rsid OR se|rs1 {np.exp(4)} .1", {}, [Z_OF_40]),
        ("rsid p|rs1 -2.302585092994046", {"p_scale": "ln"}, [1]),
        ("rsid p|rs1 -7", {"p_scale": "log10"}, [7]),
        ("rsid p other|rs1 .5 7", {"columns": {"neg_log10_p": "other"}}, [7]),
    ],
)
def test_p_stays_in_log_space(read, text, reading, expected):
    assert read(text, **reading).variants["neg_log10_p"].tolist() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["50,000", "999"], [50_000, 999]),
        (["1.200.000"], [1.2e6]),
        (["999.125", "6806.5"], [999.125, 6806.5]),
    ],
)
def test_a_sample_size_may_have_thousands_marked(read, cells, expected):
    rows = "|".join(f"rs{number} .5 {cell}" for number, cell in enumerate(cells, 1))
    assert read(f"rsid p N|{rows}").variants["n"].tolist() == expected


def test_chromosomes_have_one_spelling(read):
    names = ["chr1", "01", "23", "chrX", "XY", "25", "26", "chrUn_1", "NA"]
    rows = "|".join(f"{name} {place} rs{place} .5" for place, name in enumerate(names, 1))
    variants = read(f"chr pos rsid p|{rows}").variants
    assert variants["chromosome"].dropna().tolist() == ["1", "1", "X", "X", "X", "X", "MT"]
    assert variants["rs"].tolist() == [1, 2, 3, 4, 5, 6, 7, 9]


def test_copies_collapse_and_conflicts_go_in_any_order(read):
    rows = [
        *("1 5 A G 1 .3", "1 5 A G 1 .3", "1 5 C T -1 .3", "1 5 A C 1 .2"),
        *("1 6 A G 1 .3", "1 6 A G 1 .4", "1 7 A G 1 .3", "1 7 G A 1 .3"),
        *("1 8 A AT 1 .3", "1 8 AT A 1 .2"),
    ]
    found = [
        read("chr pos ea nea beta p|" + "|".join(np.random.default_rng(seed).permutation(rows)))
        for seed in range(5)
    ]
    assert effects(found[0]) == [("A", "C", 1), ("A", "G", 1), ("A", "AT", 1), ("AT", "A", 1)]
    for other in found[1:]:
        assert_frame_equal(other.variants, found[0].variants)


@pytest.mark.parametrize(
    ("text", "reading", "cause"),
    [
        ("rsid p|rs1 .5|rs2 7.5", {}, "line 3: '7.5' .* --p-scale"),
        ("rsid log10p|rs1 -2", {}, "is negative, .* --p-scale"),
        ("rsid ea OR p|rs1 A -1 .5", {}, "no odds ratio"),
        ("rsid ea beta p" + "|rs1 A 1.02 .5" * 10, {}, "centred on 1.* --column odds_ratio=beta"),
        ("chr pos p|1 1.23E+08 .5", {}, "spreadsheet may have rounded"),
        ("chr pos p|1 5 .5", {"build": None}, "give it with --build"),
        ("chr pos_b38 p|1 5 .5", {}, "on hg38 by its own account, not on hg19"),
        ("chr pos p|17 83000000 .5|17 83000001 .5|17 83000002 .5", {}, "seems to be on hg38"),
        ("chr pos p|one 5 .5", {}, "holds 'one', no chromosome"),
        ("chr pos p|1 5 NA", {}, "no usable row, but rows without a p-value"),
        ("chr pos beta|1 5 .5", {}, "cannot tell which column holds p-values"),
        ("gene p se|A .5 1", {}, "places or ids"),
        ("rsid p P|rs1 .5 .4", {}, "several columns for p"),
        ("rsid p|rs1 .5", {"columns": {"pval": "p"}}, "unknown role"),
        ("rsid p|rs1 .5", {"columns": {"p": "pv"}}, "unknown column 'pv'"),
        (f"{VCF} S T|1 5 . A G . . . ES:LP 1:1 1:1", {}, "--column study="),
        ('{"data":[1]}', {}, "not JSON that holds a table"),
        ("PAR1", {}, "damaged or cut short"),
    ],
)
def test_a_file_that_cannot_be_trusted_is_refused(read, text, reading, cause):
    with pytest.raises(InputError, match=cause):
        read(text, **reading)


def test_the_build_chooses_among_positions(read):
    text = "chr pos_hg19 pos_hg38 p|1 5 9 .5"
    assert [read(text, it).variants["position"][0] for it in ("GRCh37", "hg38")] == [5, 9]


def test_metadata_gives_the_build_the_origin_and_the_strand(read, write):
    stated = "genome_assembly: GRCh38\ncoordinate_system: 0-based\nis_harmonised: true\n"
    write("study.txt-meta.yaml", stated)
    found = read("chromosome base_pair_location p_value|1 5 .5", None)
    assert (found.build, found.variants["position"][0], found.forward_strand) == ("hg38", 6, True)


@pytest.fixture(scope="module")
def table():
    table = cohorts.simulate().variants.astype({"chr": str, "pos": "Int64"})
    table.loc[:9, ["chr", "pos"]] = None
    table.loc[10:19, ["rsid", "eaf", "chr"]] = None, None, "X"
    return table


def test_pieces_parquet_and_json_give_the_same(table, tmp_path, monkeypatch):
    expected = cohorts.read(table, tmp_path).variants
    table.to_parquet(tmp_path / "a.parquet")
    columns = table.astype(object).where(table.notna(), None).to_dict("list")
    (tmp_path / "a.json").write_text(json.dumps({"data": columns}))
    monkeypatch.setattr(delimited, "PIECE", 700)
    for name in ("gwas.tsv", "a.parquet", "a.json"):
        assert_frame_equal(gwas.harmonise(tmp_path / name, build="hg19").variants, expected)
    (tmp_path / "cut.tsv").write_bytes((tmp_path / "gwas.tsv").read_bytes()[:-40])
    with pytest.raises(InputError, match="line 301: the file ends within this row"):
        gwas.harmonise(tmp_path / "cut.tsv", build="hg19")


def test_what_is_written_is_gwas_ssf_and_reads_back_the_same(table, tmp_path):
    statistics = cohorts.read(table, tmp_path, forward_strand=True)
    gwas.write(statistics, tmp_path / "out.tsv.gz")
    written = pd.read_table(tmp_path / "out.tsv.gz", na_values="#NA")
    assert " ".join(written.columns[:8]) == (
        "chromosome base_pair_location effect_allele other_allele beta standard_error "
        "effect_allele_frequency neg_log_10_p_value"
    )
    assert {*written["chromosome"].dropna()} == {22, 23}
    again = gwas.harmonise(tmp_path / "out.tsv.gz")
    assert_frame_equal(again.variants, statistics.variants, check_exact=True)
    assert (again.build, again.forward_strand) == ("hg19", True)


def test_a_spreadsheet_cannot_run_an_allele(read, capsys):
    gwas.write(read("chr pos ea nea p|1 5 =A1+1 G .5"))
    assert "\t'=A1+1\tG\t" in capsys.readouterr().out


def test_lifting_moves_places_and_keeps_the_strand(read, write):
    chain = write(
        "a.chain",
        "chain 1 chr22 50818468 + 100 130 chr22 51304566 + 1000 1025 1\n10 10 5\n10\n\n"
        "chain 1 chr22 50818468 + 200 210 chr21 48129895 - 0 10 2\n10\n",
    )
    rows = ["100 A G", "101 A G", "111 A G", "121 AT A", "201 A G", "202 AT A"]
    text = "chr pos ea nea beta p|" + "|".join(f"22 {row} 1 .3" for row in rows)
    lifted = read(text, "hg38", chain=chain)
    assert (lifted.build, lifted.variants["position"].tolist()) == ("hg19", [48129895, 1001, 1016])
    assert effects(lifted) == [("T", "C", 1), ("A", "G", 1), ("AT", "A", 1)]
    with pytest.raises(InputError, match="lifts hg38 to hg19, not hg18"):
        read(text, "hg18", chain=chain)
    with pytest.raises(InputError, match="not a UCSC chain file"):
        read(text, chain=write("b.chain", "chain 1 2\n"))
