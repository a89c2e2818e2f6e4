"""Every kind of panel gives the genotypes that were written."""

import gzip

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cisgraph import InputError, gwas
from cisgraph.analysis.gwas import genotypes

from . import cohorts, literal


def dosages_of(panel, rows=None):
    packed = panel.genotypes(np.arange(len(panel)) if rows is None else rows)
    codes = (packed.view(np.uint8)[:, :, None] >> np.array([0, 2, 4, 6]) & 3).reshape(
        len(packed), -1
    )
    assert (codes[:, panel.samples :] == 1).all()
    return np.array([2, -1, 1, 0])[codes[:, : panel.samples]]


@pytest.fixture(scope="module")
def cohort():
    return cohorts.simulate(variants=60)


def gzipped(cohort, prefix):
    cohort.write_bed(prefix)
    for path in (prefix.with_suffix(".bed"), prefix.with_suffix(".bim")):
        path.with_name(path.name + ".gz").write_bytes(gzip.compress(path.read_bytes()))
        path.unlink()
    return prefix


WRITERS = {
    "bed": cohorts.Cohort.write_bed,
    "gzipped": gzipped,
    "pgen": cohorts.Cohort.write_pgen,
    "vcf": lambda cohort, prefix: cohort.write_vcf(prefix.with_name(prefix.name + ".vcf")),
}


@pytest.mark.parametrize("kind", WRITERS)
def test_each_kind_gives_its_genotypes_for_all_samples_or_some(cohort, tmp_path, write, kind):
    path = WRITERS[kind](cohort, tmp_path / "panel")
    whole, rows = gwas.panel(path, build="hg19"), np.array([50, 3, 4, 17])
    assert whole.variants["effect_allele"].tolist() == cohort.variants["ea"].tolist()
    assert ("rs" + whole.variants["rs"].astype(str)).tolist() == cohort.variants["rsid"].tolist()
    assert (dosages_of(whole) == cohort.dosages).all()
    assert (dosages_of(whole, rows) == cohort.dosages[rows]).all()
    listed = write("keep.txt", "".join(f"F{name} {name}\n" for name in cohort.ids[::-3]))
    some = gwas.panel(path, build="hg19", samples=listed)
    assert (dosages_of(some) == cohort.dosages[:, 1::3]).all()


def test_a_population_comes_from_the_psam_file_or_a_table(cohort, tmp_path):
    pgen, bed = cohort.write_pgen(tmp_path / "new"), cohort.write_bed(tmp_path / "old")
    for path, table in [(pgen, None), (bed, tmp_path / "new.psam")]:
        panel = gwas.panel(path, build="hg19", samples=table, population="eas")
        assert (dosages_of(panel) == cohort.dosages[:, 1::2]).all()
    with pytest.raises(InputError, match="unknown population 'EURO'; did you mean 'EUR'"):
        gwas.panel(pgen, build="hg19", population="EURO")


@pytest.mark.parametrize("name", ["", "ref.", "ref", "ref.@", "ref.{chr}", "ref.*.bed"])
def test_a_file_for_each_chromosome_is_one_panel(tmp_path, name):
    cohort = cohorts.simulate(variants=60)
    cohort.variants["chr"] = np.repeat([2, 10, 23], 20)
    for chromosome in (2, 10, 23):
        part = cohort[(cohort.variants["chr"] == chromosome).to_numpy()]
        part.write_bed(tmp_path / f"ref.{chromosome}")
    panel = gwas.panel(tmp_path / name, build="hg19")
    assert panel.variants["chromosome"].unique().tolist() == ["2", "10", "X"]
    assert (dosages_of(panel) == cohort.dosages).all()


def test_unsorted_and_unplaced_variants_keep_their_genotypes(cohort, tmp_path):
    backwards = cohort[slice(None, None, -1)]
    backwards.variants.loc[59, ["chr", "pos"]] = 0
    assert (dosages_of(backwards.panel(tmp_path)) == cohort.dosages[1:]).all()


def test_several_alternate_alleles_and_haploid_calls(cohort, tmp_path):
    import pgenlib

    path = cohort[slice(0)].write_vcf(tmp_path / "panel.vcf")
    rows = [("5", "C,G", ["1/2", "2|2", "0/1", "./1", "2"]), ("9", "T", ["1", "0", "0/.", "1/1"])]
    with path.open("a") as file:
        for position, alternates, calls in rows:
            cells = ["22", position, ".", "A", alternates, ".", ".", ".", "GT"]
            file.write("\t".join(cells + (calls + ["0/0"] * 101)[:101]) + "\n")
    expected = [[1, 0, 1, -1, 0], [1, 2, 0, -1, 2], [2, 0, -1, 2, 0]]
    assert dosages_of(gwas.panel(path))[:, :5].tolist() == expected

    prefix = cohort.write_pgen(tmp_path / "split")
    prefix.with_suffix(".pvar").write_text("#CHROM POS ID REF ALT\n22 5 . A C,G\n22 9 . A T\n")
    with pgenlib.PgenWriter(f"{prefix}.pgen".encode(), 101, 2, allele_ct_limit=3) as file:
        for count, calls in [
            (3, [1, 2, 2, 2, 0, 1, -9, -9, 2, 2]),
            (2, [1, 1, 0, 0, -9, -9, 1, 1]),
        ]:
            file.append_alleles(np.array((calls + [0] * 202)[:202], np.int32), allele_ct=count)
    assert dosages_of(gwas.panel(prefix, build="hg19"))[:, :5].tolist() == expected


def cut(path, end):
    path.write_bytes(path.read_bytes()[:end])


@pytest.mark.parametrize(
    ("kind", "damage", "cause"),
    [
        ("bed", lambda it: cut(it / "panel.bed", -1), "cut short, or belongs to other files"),
        ("bed", lambda it: cut(it / "panel.bim", -5), "panel.bim, line 60"),
        ("bed", lambda it: (it / "panel.bed").write_text("chr1\t1\t2\n"), "not a PLINK .bed"),
        ("bed", lambda it: (it / "panel.fam").unlink(), "no .fam file beside it"),
        ("bed", lambda it: cut(it / "panel.fam", 80), "5 samples, and a panel needs 20"),
        ("bed", lambda it: (it / "panel.bed").unlink(), "names no panel"),
        ("gzipped", lambda it: cut(it / "panel.bed.gz", -9), "cut short"),
        ("pgen", lambda it: cut(it / "panel.pgen", 9), "cannot be read"),
        ("pgen", lambda it: cut(it / "panel.pgen", -9), "cannot be read"),
        ("vcf", lambda it: cut(it / "panel.vcf", -50), "damaged or cut short"),
        ("vcf", lambda it: (it / "panel.vcf").write_text("hello"), "not a VCF"),
    ],
)
def test_a_damaged_panel_is_refused(cohort, tmp_path, kind, damage, cause):
    path = WRITERS[kind](cohort, tmp_path / "panel")
    damage(tmp_path)
    with pytest.raises(InputError, match=cause):
        dosages_of(gwas.panel(path, build="hg19"))


def test_builds_and_files_that_conflict_are_refused(cohort, tmp_path):
    first, second = cohort.write_bed(tmp_path / "a"), cohort.write_vcf(tmp_path / "b.vcf")
    for paths, build, cause in [
        (first, None, "give it with --build"),
        (second, "hg38", "on hg19 by its own account, not on hg38"),
        ([first, second], "hg19", "both .* hold chromosome 22"),
    ]:
        with pytest.raises(InputError, match=cause):
            gwas.panel(paths, build=build)


@given(st.integers(0, 10**6), st.integers(20, 70))
def test_packed_arithmetic_is_its_literal_twin(seed, samples):
    dosages = np.random.default_rng(seed).choice(
        [-1, 0, 1, 2], (6, samples), p=[0.1, 0.5, 0.3, 0.1]
    )
    dosages[:, :2] = 0, 1
    dosages[5] = np.where(dosages[0] < 0, -1, 2 - dosages[0])
    packed = genotypes.pack(dosages)
    rows, minor = genotypes.standardised(packed, samples), literal.minor_frequencies(dosages)
    assert rows @ rows.T == pytest.approx(literal.correlations(dosages), abs=1e-5)
    assert genotypes.minor_frequencies(packed) == pytest.approx(minor)
    numbers = genotypes.patterns(packed)[0].tolist()
    assert numbers == [0, 1, 2, 3, 4, 0 if minor[0] < 0.5 else 5]
