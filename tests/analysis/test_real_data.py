"""Against Magnum's answers, and on null and planted scores in real networks."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import cisgraph
from benchmarks.calibration import p_values
from benchmarks.null_data import PAIRS, NullData
from benchmarks.regulators import null_p_values
from cisgraph.analysis.connectivity.enrichment import Effort, measure_enrichment
from cisgraph.analysis.connectivity.options import ConnectivityOptions


@pytest.mark.parametrize("pair", range(4))
def test_the_published_null_gives_magnums_answers(real, pair):
    magnum = pd.read_table(real.MAGNUM / "magnum_results.tsv").iloc[pair]
    curves = pd.read_table(real.MAGNUM / "magnum_curves.tsv")
    curve = curves[curves["network"] == magnum["network"]]

    result = cisgraph.connectivity(
        real.magnum_scores(magnum["trait"]),
        real.network_file(magnum["network"]),
        real.GENES,
        exclude=real.TFS_AND_MHC,
        null="published",
        keep_mhc=True,
        permutations=10_000,
    )

    found = result.table.iloc[0]
    assert found["genes"] == magnum["genes"]
    assert_allclose([found["z"], found["z_top"]], [magnum["z"], magnum["z_top5"]], atol=0.2)
    assert_allclose(
        [found["auc"], found["auc_top"]], [magnum["auc"], magnum["auc_top5"]], atol=2e-3
    )
    assert result.curves["k"].tolist() == curve["k"].tolist()
    splits_no_tie = (result.curves["k"] == result.curves["genes"]).to_numpy()
    assert splits_no_tie.mean() > 0.8
    ratio = (result.curves["observed"] / curve["observed"].to_numpy())[splits_no_tie]
    assert_allclose(ratio, ratio.median(), rtol=1e-5)


@pytest.fixture(scope="module")
def null_data(real):
    return [NullData(*pair) for pair in PAIRS]


@pytest.mark.parametrize("kind", ["free", "length", "rotated"])
def test_the_default_null_rejects_3_to_7_percent(null_data, kind):
    """1,020 data sets. benchmarks/calibration.py runs more, and with adaptive draws."""
    p = [p_values(pair, kind, 340, permutations=39) for pair in null_data]
    assert 0.03 <= (np.concatenate(p)[:, 0] <= 0.05).mean() <= 0.07


@pytest.mark.parametrize("kind", ["length", "rotated", "centrality"])
def test_the_test_of_tfs_rejects_3_to_7_percent(null_data, kind):
    p = np.concatenate([null_p_values(pair, kind, 2) for pair in null_data])
    assert len(p) > 3_000
    assert 0.03 <= (p <= 0.05).mean() <= 0.07
    assert (p <= 0.01).mean() < 0.02


def test_the_published_null_mistakes_gene_length_for_signal(null_data):
    p = p_values(null_data[2], "length", 100, null="published", permutations=39)
    assert (p[:, 0] <= 0.05).mean() > 0.25


def test_a_module_planted_in_a_real_network_is_found(real, null_data):
    """The module is the 150 targets that depend most on one TF."""
    edges = pd.read_table(real.network_file(PAIRS[0][0]), names=["tf", "target", "weight"])
    edges["share"] = edges["weight"] / edges.groupby("target")["weight"].transform("sum")
    rng = np.random.default_rng(0)
    wiring = null_data[0].wiring
    for tf in rng.choice(edges["tf"].value_counts().index[:100], 5, replace=False):
        module = edges[edges["tf"] == tf].nlargest(150, "share")["target"]
        scores = rng.normal(size=len(wiring.genes)) + 2 * wiring.genes["symbol"].isin(module)
        assert (
            measure_enrichment(
                wiring, scores.to_numpy(), ConnectivityOptions(), Effort(256, 50, 2000)
            ).p[0]
            < 0.005
        )
