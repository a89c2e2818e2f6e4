"""The two tail probabilities, against oracles that need no genotypes."""

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from cisgraph.analysis.gene_scores import maxima, sums

from . import literal


def relative_error(log_p, exact):
    return abs(float(mpmath.expm1(log_p - mpmath.log(exact))))


@pytest.mark.parametrize("total", [0.01, 2, 9, 30, 200, 1000, 3440])
@pytest.mark.parametrize("weights", [[3.0], [3.0, 2.9, 1], [3, 1.5, 1.2, 0.8, 0.5, 0.5, 0.4]])
def test_the_sum_agrees_with_rubens_series_down_to_1e_250(weights, total):
    exact = literal.ruben_tail(weights, total)
    assert relative_error(sums.log_tail(np.array(weights, float), total), exact) < 1e-8
    assert total < 3440 or exact < 1e-246


@given(st.integers(0, 10**6), st.integers(1, 30), st.floats(-2, 3.5))
def test_the_sum_agrees_with_the_closed_form_on_spectra_as_steep_as_lds(seed, count, magnitude):
    weights = 10 ** np.random.default_rng(seed).uniform(-6, 2, count)
    total = weights.max() * 10**magnitude
    found = sums.log_tail(np.repeat(weights, 2), total)
    assert relative_error(found, literal.paired_tail(weights, total)) < 1e-6


@pytest.mark.parametrize("degrees", [1, 2, 50, 5000])
@pytest.mark.parametrize("ratio", [1e-9, 0.9, 1, 1.001, 1.3, 40])
def test_the_sum_of_equal_weights_is_a_chi_square_with_no_floor(degrees, ratio):
    exact = mpmath.gammainc(degrees / 2, degrees * ratio / 2, regularized=True)
    assert relative_error(sums.log_tail(np.ones(1), degrees * ratio, degrees), exact) < 1e-6


def test_a_sum_of_zero_has_p_one():
    assert sums.log_tail(np.ones(3), 0) == 0


def equicorrelated(count, r):
    rows = np.c_[np.full(count, np.sqrt(r)), np.sqrt(1 - r) * np.eye(count)]
    return rows.astype(np.float32)


def test_the_max_is_within_its_standard_error_of_exact_cases():
    errors = []
    for count in (2, 30, 200):
        for r in (0, 0.5, 0.9, 0.999):
            for threshold in (1, 2.5, 3.3, 5.7, 12, 30, 60):
                exact = literal.equicorrelated_log_max_p(count, r, threshold)
                log_p_min = np.log(2) + stats.norm.logsf(threshold)
                draws = maxima.Draws(2000, seed=len(errors))
                log_p, error = maxima.log_tail(equicorrelated(count, r), log_p_min, draws)
                assert error < 0.12
                # Where every draw has one weight the error is 0, to within one draw.
                errors.append(np.expm1(log_p - exact) / max(error, 1 / 2000))
    assert np.abs(errors).max() < 3.5
    assert np.sqrt(np.mean(np.square(errors))) < 1.1
    assert abs(np.mean(errors)) < 0.3


def test_more_snps_than_samples_need_no_factor():
    angles = np.linspace(0, np.pi, 400, endpoint=False)  # their largest |z| is a radius
    rows = np.c_[np.cos(angles), np.sin(angles)].astype(np.float32)
    log_p, error = maxima.log_tail(rows, np.log(2) + stats.norm.logsf(8), maxima.Draws(2000, 0))
    assert abs(log_p + 8**2 / 2) < 3 * error < 0.1
