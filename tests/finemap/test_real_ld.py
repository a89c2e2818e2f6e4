"""Simulated loci on real LD, and real loci beside susieR's frozen answers."""

import numpy as np
import pandas as pd
import pytest

from benchmarks import finemap_checks as checks
from benchmarks.simulated_loci import Loci
from cisgraph import finemap, gwas


@pytest.fixture(scope="module")
def source(real):
    return Loci(gwas.panel(real.DENSE_22, build="hg19"))


@pytest.fixture(scope="module")
def loci(source):
    return [source.draw(seed) for seed in range(240)]


def test_pips_are_calibrated_and_sets_cover_93_percent(loci):
    variants = checks.variants_of(loci, checks.ours(loci)[0])
    assert checks.scores(variants)["coverage"] >= 0.93
    bins = checks.calibration(variants)[1:]
    error = np.sqrt(bins["pip"] * (1 - bins["pip"]) / bins["count"])
    assert ((bins["causal"] - bins["pip"]).abs() < 3 * error).all()


def test_ld_of_other_samples_gives_few_false_calls(loci):
    found = checks.scores(checks.variants_of(loci[:120], checks.ours(loci[:120], other=True)[0]))
    assert found["false over 0.9"] <= 0.12 * found["true over 0.9"]


@pytest.mark.parametrize("rank", [2, 10, 40])
def test_a_flipped_allele_is_named_and_undone(source, rank):
    named = 0
    for seed in range(25):
        locus = source.draw(seed, causal=1)
        sure = finemap.from_arrays(locus.z, locus.ld).table["pip"] > 0.5
        odd = np.argsort(-np.abs(locus.z))[rank]
        locus.z[odd] *= -1
        table = finemap.from_arrays(locus.z, locus.ld).table
        assert table["pip"][~sure].max() < 0.9
        named += table["check"][odd] == "flipped"
    assert named >= 20


def test_a_z_that_its_close_proxies_contradict_is_left_out(source):
    locus = source.draw(0, causal=1)
    has_proxies = np.sort(np.abs(locus.ld), axis=1)[:, -4] > 0.97
    odd = np.argmax(np.abs(locus.z) * has_proxies)
    locus.z[odd] *= 2.5
    row = finemap.from_arrays(locus.z, locus.ld).table.iloc[odd]
    assert (row["check"], row["pip"]) == ("outlier", 0)


def test_hmc_recovers_planted_weights_and_shrinks_the_sets(source):
    loci = [source.draw(seed, annotated=True) for seed in range(500)]
    fits, parameters = checks.ours(loci, annotated=True, iterations=100)
    weights = parameters[parameters["parameter"] == "weight"]
    assert ((weights["low"] < Loci.WEIGHTS) & (weights["high"] > Loci.WEIGHTS)).sum() >= 4
    assert sum(it.pip.sum() for it in fits) == pytest.approx(999, rel=0.15)
    with_marks, flat = (
        checks.scores(checks.variants_of(loci, it)) for it in (fits, checks.ours(loci)[0])
    )
    assert with_marks["mean size"] < 0.7 * flat["mean size"]


def test_two_ancestries_give_smaller_sets_than_either(real):
    found = checks.ancestries(60)
    assert found["mean size"]["both"] < 0.7 * found["mean size"].drop("both").min()
    assert found["coverage"]["both"] >= 0.93


def test_the_probability_of_sharing_is_calibrated(source):
    bins = checks.sharing(source, 120)
    assert abs((bins["probability"] - bins["shared"]) @ bins["count"]) < 4
    assert bins["shared"].iloc[0] < 0.1 < 0.97 < bins["shared"].iloc[-1]


def test_apoe_is_led_by_rs429358_as_in_susier(real):
    statistics = gwas.harmonise(real.GWAS / "loci" / "apoe_dementia_panukbb.tsv", build="hg19")
    panel = gwas.panel(real.LD / "1000g_vcf" / "1KGP_hg19_APOE_1MB_EUR.vcf.gz")
    result = finemap.from_gwas(statistics, panel, checks.whole(panel))
    assert result.sets["lead"].tolist() == ["rs429358"]
    theirs = pd.read_table(real.SHARED / "reference" / "finemap" / "susie_apoe_pips.tsv")
    assert np.corrcoef(np.sort(theirs["pip"]), np.sort(result.table["pip"]))[0, 1] > 0.99


def test_paintors_files_are_read_and_their_disagreement_is_seen(real):
    result = finemap.from_files(loci=real.GWAS / "paintor_cad", hmc=False)
    assert (len(result.table), len(result.loci)) == (2_836, 20)
    assert result.loci.set_index("locus").loc["CHR09locus1", ["sets", "noise"]].gt([0, 0.1]).all()
    folder = real.GWAS / "paintor_lipids"
    files = [next(folder.glob(f"*.{kind}.*")) for kind in ("post", "ld")]
    lipids = finemap.from_files(*files, z_column=["ldl.Zscore", "tg.Zscore"])
    assert lipids.table.groupby("trait")["z"].max().round(2).tolist() == [4.95, 7.37]
