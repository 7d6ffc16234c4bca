import math

import numpy as np
import pytest

from initlab.numerics.sensitivity import measure_error_growth
from initlab.numerics.variance_map import VarianceMap, edge_of_chaos


def test_a_relu_map_with_biases():
    step = VarianceMap("relu", gain=1, bias_variance=1)
    assert step.orbit(6, layers=3) == pytest.approx([6, 4, 3, 2.5])
    assert step.fixed_points() == pytest.approx([2])
    assert step.chi_1(2) == pytest.approx(0.5)


def test_a_map_along_the_diagonal_never_crosses_it():
    assert VarianceMap("relu", math.sqrt(2)).fixed_points() == []


def test_the_squared_relu_has_one_fixed_point():
    step = VarianceMap("relu2", gain=0.5)
    assert step.fixed_points() == pytest.approx([8 / 3])
    assert step.chi_1(8 / 3) == pytest.approx(4 / 3)


def test_the_edge_of_chaos_is_a_fixed_point_with_chi_1_of_one():
    step = VarianceMap("tanh", *edge_of_chaos("tanh", 0.8))
    assert (step(0.8), step.chi_1(0.8)) == pytest.approx((0.8, 1))
    assert edge_of_chaos("relu", 3) == pytest.approx((math.sqrt(2), 0), abs=1e-9)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: VarianceMap("relu", 0), "gain"),
        (lambda: VarianceMap("relu", 1, -1), "bias variance"),
        (lambda: VarianceMap("rellu", 1), "Unknown activation"),
        (lambda: VarianceMap("relu", 1)(-1), "A variance must"),
        (lambda: VarianceMap("relu", 1).orbit(1, -1), "layers"),
        (lambda: measure_error_growth(["tanh"], width=4, depth=2, networks=1, seed=0), "no σ"),
        (lambda: measure_error_growth(["relu"], width=0, depth=2, networks=1, seed=0), "width"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_signal_that_dies_or_explodes_is_followed_to_the_end():
    step = VarianceMap("relu2", gain=1)
    assert step.orbit(0.1, layers=20)[-1] == 0
    assert step.orbit(10, layers=20)[-1] == math.inf


def test_real_homogeneous_networks_grow_an_error_by_their_degree():
    growth = measure_error_growth(["relu", "relu2"], width=32, depth=3, networks=2, seed=0)
    assert growth == pytest.approx(np.array([[[1, 1, 1, 1]] * 2, [[1, 2, 4, 8]] * 2]))
