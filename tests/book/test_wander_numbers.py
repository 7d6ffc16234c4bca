import math

import numpy as np
import pytest

from initlab.numerics.finite_width import (
    ratio_variance,
    reciprocal_sum,
    sample_ratios,
    typical_ratio,
)
from initlab.numerics.schemes import layer_variances
from initlab.numerics.simulation import draw_weights, forward_pass
from tests.book.chapter_code import run_chapter


def test_what_the_chapter_says_of_its_simulations():
    # One test, so that parallel workers do not each run the chapter.
    chapter = run_chapter("wander")
    v = chapter.variables

    assert np.mean(abs(v.ends - 1) < 0.1) < 0.2
    assert np.mean(v.ends < 1) > 0.7
    assert np.median(v.measured[:, -1]) == pytest.approx(0.6, abs=0.1)

    assert v.ratios.mean() == pytest.approx(1, abs=0.04)
    assert v.ratios.var() == pytest.approx(ratio_variance(v.small), rel=0.1)
    assert np.median(v.final) == pytest.approx(0.14, abs=0.02)
    assert np.log(v.final).var() == pytest.approx(5 * 50 / 64, rel=0.15)

    medians = [np.median(draws[:, -1]) for draws in v.stacks.values()]
    assert medians == pytest.approx([math.exp(-2.5)] * 3, rel=0.25)

    assert v.linear_orthogonal == pytest.approx(1)
    assert np.log(v.linear[:, -1]).var() == pytest.approx(2 * 50 / 64, rel=0.3)
    assert np.log(v.orthogonal[:, -1]).var() == pytest.approx(3 * 50 / 66, rel=0.3)
    assert np.median(v.final) < np.median(v.orthogonal[:, -1]) < 0.5

    one, some, many = (float(words[-1]) for words in chapter.printed if words[0] == "Batch")
    assert 0.7 * one < many < one
    assert many == pytest.approx(some, abs=0.2)

    assert np.mean(v.narrow == 0) == pytest.approx(1 - (15 / 16) ** 50, abs=0.03)


def test_different_inputs_end_up_pointing_the_same_way():
    widths = [64] * 51
    weights = draw_weights(widths, layer_variances("he", widths), seed=0)
    last = forward_pass(weights, np.random.default_rng(1).normal(size=(32, 64)))[-1]
    directions = last / np.linalg.norm(last, axis=1, keepdims=True)
    assert np.median(directions @ directions.T) > 0.9


def test_a_bottleneck_counts_as_many_wide_layers():
    assert reciprocal_sum([512, 8]) == reciprocal_sum([512] * 65)


def test_the_answers_to_the_exercises():
    median = typical_ratio([250] * 101)
    assert (round(median, 2), round(math.sqrt(median), 2)) == (0.37, 0.61)
    assert round(reciprocal_sum([1, *[190, 10] * 5]), 2) == 0.53
    inflated = sample_ratios([64] * 51, networks=5000, seed=0)[:, -1] * math.exp(5 / 128) ** 50
    assert np.median(inflated) == pytest.approx(1, abs=0.15)
