"""Ready-made files, and loci cut from statistics and a panel."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from cisgraph import InputError, finemap, plot_check, plot_locus

from ..gwas import cohorts
from ..gwas.literal import correlations
from . import literal

Z, LD = literal.locus(0, 6)
NAMES = [f"rs{number}" for number in range(1, 7)]
MATRIX = pd.DataFrame(LD, NAMES, NAMES)
PLAIN = MATRIX.to_csv(sep=" ", header=False, index=False)
SCORES = pd.DataFrame({"rsid": NAMES, "z": Z}).to_csv(sep=" ", index=False)


@pytest.mark.parametrize(
    ("scores", "matrix"),
    [
        (SCORES, PLAIN),
        (
            SCORES.partition("\n")[2],
            "\ufeff" + PLAIN.replace(" ", "\t").replace("\n", "\t\r\n\r\n"),
        ),
        (
            pd.DataFrame({"SNP": NAMES, "beta": Z / 8, "se": 1 / 8}).to_csv(),
            MATRIX.to_csv(index=False),
        ),
        (SCORES, MATRIX.iloc[::-1, [1, 0, 2, 3, 4, 5]].to_csv(quoting=2)),
        (SCORES, "LD at locus 1,,,,,,\n,,,,,,\n" + MATRIX.to_csv()),
        (SCORES, "Locus 1\n" + PLAIN),
        (SCORES, "# LD\n" + PLAIN.replace(" ", ";").replace(".", ",")),
    ],
)
def test_files_as_people_save_them(write, scores, matrix):
    found = finemap.from_files(write("a.z", scores), write("a.ld", matrix)).table
    assert found["variant"].tolist() == NAMES
    assert found["pip"].tolist() == pytest.approx(finemap.from_arrays(Z, LD).table["pip"], abs=1e-5)


def test_long_rows_with_cells_of_uneven_width_are_read(write):
    z, ld = literal.locus(2, 700)
    matrix = pd.DataFrame(ld).to_csv(sep=" ", header=False, index=False)
    found = finemap.from_files(write("a.z", "\n".join(map(str, z))), write("a.ld", matrix)).table
    assert found["pip"].tolist() == pytest.approx(finemap.from_arrays(z, ld).table["pip"], abs=0.01)


def changed(row, column, value, mirrored=True):
    matrix = MATRIX.copy()
    matrix.iloc[row, column] = value
    matrix.iloc[column, row] = value if mirrored else LD[column, row]
    return matrix.to_csv(sep=" ", header=False, index=False, na_rep="nan")


@pytest.mark.parametrize(
    ("matrix", "cause"),
    [
        (PLAIN.partition("\n")[2], "5 rows and 6 columns"),
        (
            MATRIX[:5].iloc[:, :5].to_csv(header=False, index=False),
            "5 variants, but the z file has 6",
        ),
        (MATRIX.rename(index={"rs2": "x"}, columns={"rs2": "x"}).to_csv(), "lacks or repeats"),
        (PLAIN[:-30], "line 6: . columns"),
        (changed(0, 1, 0.123, mirrored=False), "0.123 in row 1, column 2 differs from its mirror"),
        (changed(0, 1, 1.5), "is no correlation"),
        (changed(0, 1, np.nan), "nan in row 1, column 2"),
        (changed(2, 2, 0.5), "should be 1"),
        (
            (pd.DataFrame(1.9 * np.eye(6) - 0.9)).to_csv(header=False, index=False),
            "eigenvalue below",
        ),
        ("", "has no rows"),
    ],
)
def test_a_matrix_that_cannot_be_trusted_is_refused(write, matrix, cause):
    with pytest.raises(InputError, match=cause):
        finemap.from_files(write("a.z", SCORES), write("a.ld", matrix))


def test_r_squared_is_refused(write):
    z, ld = literal.locus(1, 100, (9, -9))
    matrix = pd.DataFrame(ld**2).to_csv(header=False, index=False)
    with pytest.raises(InputError, match="seems to hold r²"):
        finemap.from_files(write("a.z", "\n".join(map(str, z))), write("a.ld", matrix))


def test_a_monomorphic_variant_leaves_z_ld_and_annotations_together(write):
    marks = pd.DataFrame({"coding": [1, 0, 1, 1, 0, 0]})
    write("loci/one.z", SCORES)
    write("loci/one.ld", changed(2, slice(None), np.nan))
    folder = write("loci/one.annotations", marks.to_csv(index=False)).parent
    result = finemap.from_files(loci=folder, iterations=50)
    assert result.table["annotations"].tolist() == ["coding", "", "coding", "", ""]
    assert result.loci["missing"].item() == "rs3"
    assert len(plot_locus(result).axes) == 4


def test_a_variant_that_one_ancestry_lacks_is_neither_favoured_nor_penalised(write):
    ld = pd.DataFrame([[1, 1, 0.6], [1, 1, 0.6], [0.6, 0.6, 1]])
    first = (
        write("a.z", "rsid z\nrs1 6\nrs2 6\nrs3 3.6\n"),
        write("a.ld", ld.to_csv(header=False, index=False)),
    )
    second = write("b.z", "rsid z\nrs3 0\nrs2 7\n"), write("b.ld", "1 0\n0 1\n")
    table = finemap.from_files(*zip(first, second, strict=True)).table
    assert table["pip"].tolist() == pytest.approx([0.5, 0.5, 0], abs=0.01)


@pytest.fixture(scope="module")
def cohort():
    """rs of row 150 is causal, and row 151 is its perfect proxy."""
    own = cohorts.simulate(2, spacing=1_000)
    own.dosages[own.dosages < 0] = 0
    own.dosages[150] = own.dosages[151] = own.dosages[np.argmax(own.dosages.std(axis=1))][::-1]
    ld = correlations(own.dosages)
    z = 9 * ld[150] + np.random.default_rng(0).multivariate_normal(np.zeros(300), ld, method="eigh")
    own.variants = own.variants.assign(beta=z / 8).drop(columns=["p", "eaf"])
    return own


def test_statistics_and_a_panel_give_the_result_of_their_z_and_ld(cohort, tmp_path):
    panel, table = cohort.panel(tmp_path), cohort.variants
    found = finemap.from_gwas(cohorts.read(table, tmp_path), panel)
    expected = finemap.from_arrays(8 * table["beta"], correlations(cohort.dosages)).table
    assert found.table["pip"].tolist() == pytest.approx(expected["pip"], abs=0.02)
    assert found.table.query("credible_set > 0").index.tolist() == [150, 151]
    recoded = cohorts.recoded(table.assign(eaf=0.5), 0).drop(columns="eaf")
    assert_frame_equal(finemap.from_gwas(cohorts.read(recoded, tmp_path), panel).table, found.table)


def test_a_lead_that_the_panel_lacks_and_a_small_sample_are_named(cohort, tmp_path, messages):
    table = cohort.variants.assign(n=np.where(np.arange(300) == 7, 500, 20_000))
    result = finemap.from_gwas(
        cohorts.read(table, tmp_path), cohort[np.arange(300) != 150].panel(tmp_path)
    )
    assert (result.loci["missing"].item(), len(result.table)) == (table["rsid"][150], 298)
    assert f"half the N of their locus, left out: 1 ({table['rsid'][7]})" in messages.text


def test_loci_that_cannot_be_mapped_are_an_error(cohort, tmp_path, write):
    panel, table = cohort.panel(tmp_path), cohort.variants
    for rows, regions, cause in [
        (table.assign(beta=0.1), None, "no variant has p below"),
        (table, write("far.bed", "chr3\t0\t9\n"), "no locus has from 1"),
        (table.drop(columns=["beta", "se"]).assign(p=1e-9), None, "only p-values"),
    ]:
        with pytest.raises(InputError, match=cause):
            finemap.from_gwas(cohorts.read(rows, tmp_path), panel, regions)


def test_ld_that_waits_on_disk_gives_the_same(cohort, tmp_path, write, monkeypatch):
    regions = write(
        "two.bed", "22\t20000000\t20100000\n22\t20100000\t20200000\n22\t20200000\t20300000\n"
    )
    inputs = cohorts.read(cohort.variants, tmp_path), cohort.panel(tmp_path), regions
    expected = finemap.from_gwas(*inputs, threads=1).table
    monkeypatch.setattr("cisgraph.workflows.finemap.running.LD_IN_MEMORY", 0)
    assert_frame_equal(finemap.from_gwas(*inputs, threads=2).table, expected, check_exact=True)


def test_the_check_compares_the_top_variants_of_both_rankings(write):
    places = np.arange(1, 101)
    table = pd.DataFrame(
        {"chromosome": 1, "position": places, "pip": 1 / places, "neg_log10_p": places}
    )
    eqtls = write("eqtls.txt", "chr pos gene\n" + "".join(f"1 {it} A\n" for it in range(1, 21)))
    scores = write(
        "scores.annot", "CHR BP phast\n" + "".join(f"1 {it} {it / 100}\n" for it in places)
    )
    found = finemap.check(
        write("variants.csv", table.to_csv(index=False)),
        build="hg19",
        eqtls=eqtls,
        footprints=write("feet.bed", "1\t0\t10\n"),
        conservation=scores,
        top=[10, 20, 30, 40, 50],
    )
    details = found.details.set_index(["measure", "top"])
    assert details.loc["eQTL", 20].tolist() == pytest.approx([0.5, 0, 0.1])
    assert details.loc["phast", 10].tolist() == pytest.approx([0.055, 0.955, 0.505])
    assert found.table["p"].tolist() == pytest.approx([1 / 32, 1])
    assert len(plot_check(found).axes) == 2
