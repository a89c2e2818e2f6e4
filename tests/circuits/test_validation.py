"""The checks recover planted truth, and find nothing where there is nothing."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from cisgraph import InputError, circuits
from cisgraph.analysis.circuits import accuracy, positions, validation
from cisgraph.analysis.circuits.distance import fit_curve
from cisgraph.analysis.intervals import Intervals

from . import literal


@given(st.lists(st.tuples(st.integers(0, 4), st.booleans()), max_size=25))
def test_aupr_and_f_score_equal_the_literal_ones(pairs):
    scores, truth = zip(*pairs, (2, True), strict=True)
    found = accuracy.precision_and_recall(np.array(scores, float), np.array(truth))
    assert found == pytest.approx(literal.average_precision(scores, truth))


def test_the_circuit_beats_each_chip_baseline_but_the_replicate(study):
    found = circuits.validate_chip(study / "circuit", study / "chip/experiments.tsv", build="hg19")
    assert found.table["cases"].between(31, 32).all()  # a case without any peak is left out
    for _, rows in found.table.set_index("method").groupby("edges"):
        ranked = rows["median_aupr"].sort_values(ascending=False).index.tolist()
        assert ranked[:2] == ["replicate", "circuit"]
        assert set(ranked[2:4]) == {"motif", "motif and correlation"}
        assert set(ranked[4:]) == {"correlation", "shuffled peaks"}
        assert (rows["p_aupr"][ranked[2:]] < 0.01).all()


def test_the_circuit_beats_chance_at_finding_an_eqtls_gene(study):
    found = circuits.validate_eqtl(
        study / "eqtls.tsv", eqtl_build="hg19", circuit=study / "circuit"
    )
    rows = found.table.set_index("method")
    chance = ["most correlated gene", "random gene", "all genes in reach"]
    assert rows.index.tolist() == ["circuit", "nearest gene", *chance]
    assert (rows["p_aupr"][chance] < 0.001).all()
    every = found.details.query("method == 'all genes in reach'")
    np.testing.assert_allclose(every["aupr"], every["positives"] / every["candidates"])


def test_true_links_score_perfectly(study):
    found = circuits.validate_eqtl(
        study / "eqtls.tsv",
        eqtl_build="hg19",
        links=study / "links.tsv",
        genes=study / "genes.bed",
        build="hg19",
        pair=[("Liver", "links")],
    )
    assert found.table["median_aupr"][0] > 0.98 > 0.7 > found.table["median_aupr"][1:].max()


def test_builds_are_never_mixed(study):
    with pytest.raises(InputError, match=r"hg38.*hg19"):
        circuits.validate_chip(study / "circuit", study / "chip/experiments.tsv", build="hg38")
    with pytest.raises(InputError, match=r"hg38.*hg19.*--chain"):
        circuits.validate_eqtl(study / "eqtls.tsv", eqtl_build="hg38", circuit=study / "circuit")


def test_in_degree_follows_expression(study):
    (row,) = circuits.validate_rnaseq(study / "circuit", study / "rnaseq.tsv").table.itertuples()
    assert row.median_correlation > 0.7
    assert (row.tissues, row.p) == (8, 0.001)


def test_the_rnaseq_test_is_calibrated_though_genes_move_together():
    rng, p = np.random.default_rng(0), []
    for seed in range(600):
        degrees, levels = (
            pd.DataFrame(rng.normal(size=(20, 9)) + rng.normal(size=9)) for _ in range(2)
        )
        genes, summary = validation.against_expression(dict(degrees.items()), levels, seed)
        p.append(summary["p"][0])
    assert 0.03 < np.mean(np.array(p) <= 0.05) < 0.07
    assert genes["correlation"][0] == pytest.approx(
        stats.spearmanr(degrees.loc[0], levels.loc[0])[0], abs=1e-6
    )


def test_methods_that_are_alike_are_seldom_told_apart():
    rng = np.random.default_rng(0)
    cases = pd.MultiIndex.from_product(
        [range(400), range(12), ["a", "b"]], names=["edges", "case", "method"]
    )
    table = pd.DataFrame(rng.random((len(cases), 2)), cases, ["aupr", "f_score"]).reset_index()
    p = accuracy.compare_methods(table).query("method == 'b'")[["p_aupr", "p_f_score"]]
    assert 0.03 < (p.to_numpy() <= 0.05).mean() < 0.07


@pytest.mark.parametrize("signed", [True, False])
def test_expected_counts_equal_the_mean_of_shuffles_and_noise_is_flat(signed):
    rng = np.random.default_rng(0)
    starts = rng.integers(0, 2_000_000, 300)
    anchors, signs = Intervals(starts, starts + 200), rng.choice([-1, 1], 300) if signed else None
    features = Intervals(
        *np.cumsum([rng.integers(0, 2_000_000, 30_000), np.full(30_000, 12)], axis=0)
    )
    table = positions.enrichment(features, anchors, signs, 4000, 100)
    assert table["enrichment"].between(0.8, 1.2).all()

    windows = anchors.widened(2006, 2006)
    inside = features[features.touches(windows)]
    shuffled = [
        positions.enrichment(inside.shuffled(windows, rng), anchors, signs, 4000, 100)["observed"]
        for _ in range(100)
    ]
    np.testing.assert_allclose(table["expected"], np.mean(shuffled, axis=0), rtol=0.025)


def test_planted_windows_are_found(study):
    files = {
        name: study / f"{name}.bed" for name in ("transcripts", "promoters", "enhancers", "motifs")
    }
    table = circuits.windows(**files).table
    peaks = table.query("analysis == 'peaks around starts'").iloc[0]
    assert -200 <= peaks["from"] < 0 < peaks["to"] <= 200
    promoters = table.query("analysis == 'motifs around promoters'")
    assert promoters["confidence"].tolist() == pytest.approx(np.arange(1, 11) / 10)
    assert (promoters["from"][:3] <= -50).all()
    assert (promoters["to"][:3] <= 50).all()
    enhancers = table.query("analysis == 'motifs around enhancers'")
    assert (enhancers[["from", "to"]] == 0).all(axis=None)


@pytest.mark.parametrize("power", [0, 1, 2])
def test_a_planted_distance_curve_is_recovered(power):
    bases = np.arange(1, 500_001)
    density = bases.clip(1000) ** -float(power)
    distances = np.random.default_rng(power).choice(bases, 400_000, p=density / density.sum())
    curve = fit_curve(distances, np.ones(len(distances)), 500_000)
    np.testing.assert_allclose(curve["weight"], (curve["distance"] / 1000) ** -power, rtol=0.2)
