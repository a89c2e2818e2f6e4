"""The three models against a generic optimiser, and on data drawn from them."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal
from scipy.special import expit

from cisgraph import InputError, enrichment
from cisgraph.analysis.enrichment.dependence import Dependence
from cisgraph.analysis.enrichment.design import design_at
from cisgraph.analysis.enrichment.fitting import maximise
from cisgraph.analysis.enrichment.mixture import Mixture
from cisgraph.analysis.gwas.variants import sites

from . import literal, studies

GROUPS = ["baseline", "A", "A", "A", "B", "B", "C", "C", "baseline"]
WEIGHTS = [0.5, 1.3, 1.3, 0, 0.5, 0.5, 0, 0, 0.4]


def enrich(study, **settings):
    return enrichment.enrich(study.gwas, study.annotations, **settings)


def in_order(table, names):
    return table.set_index("annotation").loc[names]


@pytest.fixture(scope="module")
def grouped():
    study = studies.simulate(WEIGHTS, GROUPS, measures=1)
    return study, enrich(study, errors="independent")


def test_ridge_weights_errors_and_partial_correlations_are_their_literal_twins(grouped):
    study, result = grouped
    expected = literal.fit(study.x, study.p)
    table, summary = in_order(result.table, study.names), result.summary.iloc[0]
    assert table["weight"].tolist() == pytest.approx(expected[1:-1], abs=1e-4)
    assert [summary["base_rate"], summary["alpha"]] == pytest.approx(
        [expit(expected[0]), expected[-1]], rel=1e-3
    )
    assert summary["likelihood"] == pytest.approx(literal.objective(expected, study.x, study.p))
    covariance = np.linalg.inv(literal.information(expected, study.x, study.p))[1:-1, 1:-1]
    assert table["se"].tolist() == pytest.approx(np.sqrt(covariance.diagonal()), rel=1e-3)
    precision = np.linalg.inv(covariance)
    for pair in result.pairs.query("model == 'ridge' and annotation != other").itertuples():
        j, k = int(pair.annotation[1:]), int(pair.other[1:])
        partial = -precision[j, k] / np.sqrt(precision[j, j] * precision[k, k])
        assert pair.partial_correlation == pytest.approx(partial, abs=2e-3)


def test_the_group_model_is_ridge_on_the_unions(grouped):
    study, result = grouped
    unions = [study.x[:, np.array(GROUPS) == group].max(axis=1) for group in "ABC"]
    expected = literal.fit(np.column_stack([study.x[:, 0], study.x[:, 8], *unions]), study.p)
    found = in_order(result.groups, ["a0", "a8", *"ABC"])["weight"]
    assert found.tolist() == pytest.approx(expected[1:-1], abs=1e-4)


def test_the_path_admits_groups_by_their_z_and_fits_the_group_lasso(grouped):
    study, result = grouped
    z = result.groups.set_index("annotation")["z"]
    for sparsity, rows in result.path.groupby("sparsity"):
        assert rows["active"].tolist() == [True, z["B"] > sparsity * z["A"], False]
    for sparsity, columns, groups in [
        (0.9, [0, 1, 2, 3, 8], [[1, 2, 3]]),
        (0.1, [0, 1, 2, 3, 4, 5, 8], [[1, 2, 3], [4, 5]]),
    ]:
        sparse = in_order(
            enrich(study, sparsity=sparsity, errors="independent").sparse, study.names
        )
        fitted, expected = literal.fit(study.x[:, columns], study.p, groups), np.zeros(9)
        expected[columns] = fitted[1:-1]
        assert sparse["weight"].tolist() == pytest.approx(expected, abs=2e-4)
        first = result.path[result.path["sparsity"] == sparsity].iloc[0]
        assert first["score"] == pytest.approx(sparse["z"].iloc[1:4].sum())
        value = literal.objective(fitted, study.x[:, columns], study.p, groups)
        assert first["likelihood"] == pytest.approx(value)
    assert enrich(study, sparsity=None).summary["sparsity"].item() < 0.9


@settings(max_examples=12)
@given(
    st.integers(0, 10**6), st.sampled_from([0.001, 0.05, 0.6]), st.sampled_from([0.02, 0.3, 0.8])
)
def test_no_generic_optimiser_finds_a_higher_mode(seed, rate, alpha):
    study = studies.simulate(
        [1, 0, 0, -1], size=1_000, rate=rate, alpha=alpha, measures=1, seed=seed
    )
    design, groups = design_at(study.annotations.items, sites(study.gwas.variants)), [[1, 2]]
    fit = maximise(Mixture(design, study.names, np.log(study.p)), [["a1", "a2"]])
    best = literal.objective(literal.fit(study.x, study.p, groups), study.x, study.p, groups)
    assert literal.objective(fit.parameters, study.x, study.p, groups) > best - 1e-3


def test_intervals_cover_planted_weights_95_percent_of_the_time():
    weights = np.array([1, 0.5, 0, 0, -0.5, 0.3])
    covered, means = [], []
    for seed in range(150):
        study = studies.simulate(weights, size=20_000, measures=1, seed=seed)
        table = in_order(enrich(study).table, study.names)
        covered += ((table["weight"] - weights).abs() < 1.96 * table["se"]).tolist()
        means.append(table["weight"])
    assert 0.93 <= np.mean(covered) <= 0.97
    assert np.mean(means, axis=0) == pytest.approx(weights, abs=0.03)


def test_errors_widen_as_bartletts_formula_says():
    rng = np.random.default_rng(0)
    x = np.c_[np.repeat(rng.random(500) < 0.3, 40), np.repeat(rng.normal(size=2_000), 10)]
    residuals = np.convolve(rng.normal(size=len(x)), np.ones(25), "same")
    study = studies.study(x, np.full(len(x), 0.5))
    site = sites(study.gwas.variants)
    found = Dependence(design_at(study.annotations.items, site), site, 1).widening(
        study.names, residuals
    )
    assert found == pytest.approx([literal.widening(it, residuals, 512) for it in x.T], rel=0.03)
    assert found.min() > 2


def test_many_annotations_and_threads_change_nothing():
    study = studies.simulate([0] * 68 + [1, 1], size=60_000)
    result = enrich(study, threads=2)
    assert {*result.table["annotation"][:2]} == {"a68", "a69"}
    assert_frame_equal(enrich(study, threads=1).table, result.table, check_exact=True)


def test_a_trait_with_no_signal_gets_no_ranking(messages):
    results = [enrich(studies.simulate([0, 0], rate=1e-9, seed=seed)) for seed in range(100)]
    assert sum(len(result.table) > 0 for result in results) <= 4
    assert (results[0].table.empty, results[0].summary["signal"].item()) == (True, False)
    assert "no enrichment" in messages.text


def test_a_signal_that_no_annotation_carries_activates_no_group():
    results = [enrich(studies.simulate([0] * 4, [*"AABB"], seed=seed)) for seed in range(60)]
    assert sum(result.path["active"].any() for result in results) <= 7


def test_annotations_that_cover_nothing_or_everything_get_no_figure(messages):
    plain = studies.simulate([1])
    x = np.c_[plain.x, np.zeros(len(plain.p)), np.ones(len(plain.p))]
    table = in_order(enrich(studies.study(x, plain.p)).table, ["a0", "a1", "a2"])
    assert table[["weight", "z", "p"]].isna().sum().tolist() == [2, 2, 2]
    assert table["weight"].iloc[0] == enrich(plain).table["weight"].item()
    assert "cover no variant" in messages.text
    with pytest.raises(InputError, match="no annotation covers some variants and not others"):
        enrich(studies.study(x[:, 1:], plain.p))


def test_the_mhc_is_left_out_unless_it_is_kept():
    study = studies.simulate([1], size=20_000)
    sixth = pd.Categorical.from_codes(
        np.full(20_000, 5), dtype=study.gwas.variants["chromosome"].dtype
    )
    for table in (study.gwas.variants, study.annotations.items[0].content.variants):
        table["chromosome"] = sixth
    counts = [enrich(study, keep_mhc=it).summary["variants"].item() for it in (True, False)]
    assert counts == [20_000, 20_000 - 4_500]


def test_too_few_variants_or_only_strong_ones_are_refused():
    with pytest.raises(InputError, match="enrichment needs 1,000"):
        enrich(studies.simulate([1], size=500))
    study = studies.simulate([1])
    with pytest.raises(InputError, match="filtered to about"):
        enrichment.enrich(study.gwas.keep(study.p < 0.1, ""), study.annotations)
