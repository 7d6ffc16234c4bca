import numpy as np
import pytest

from initlab.numerics.digits import split_digits
from initlab.numerics.training import draw_network, rescale, train


@pytest.fixture(scope="module")
def digits():
    return split_digits()


def test_the_digits_are_scaled_and_no_test_image_is_trained_on(digits):
    assert digits.train_inputs.mean(axis=0) == pytest.approx(0, abs=1e-5)
    assert np.mean(digits.train_inputs**2) == pytest.approx(1, rel=1e-5)
    assert len(digits.train_labels) + len(digits.test_labels) == 1797
    assert set(map(bytes, digits.train_inputs)).isdisjoint(map(bytes, digits.test_inputs))


@pytest.mark.parametrize(
    ("scheme", "variance"), [("he", 2 / 64), ("xavier", 2 / 564), ("pytorch", 1 / 192)]
)
def test_weights_have_the_variance_of_their_scheme(scheme, variance):
    network = draw_network(scheme, 2, seed=0, width=500)
    assert [matrix.shape for matrix in network.weights] == [(64, 500), (500, 500), (500, 10)]
    assert network.weights[0].var() == pytest.approx(variance, rel=0.03)


def test_only_pytorch_has_random_biases_and_it_draws_within_its_bounds():
    assert not any(vector.any() for vector in draw_network("he", 2, seed=0).biases)
    network = draw_network("pytorch", 1, seed=0, width=500)
    for values in (network.weights[0], network.biases[0]):
        assert 0.98 / 8 < np.abs(values).max() <= 1 / 8


@pytest.mark.parametrize("scheme", ["xavier", "pytorch"])
def test_rescaling_brings_every_layer_to_mean_square_one(digits, scheme):
    network = draw_network(scheme, 6, seed=0)
    sample = digits.train_inputs[:100]
    squares = [np.mean(z**2) for z in rescale(network, sample).pre_activations(sample)]
    assert squares == pytest.approx([1] * 7, rel=1e-4)
    assert np.array_equal(network.weights[3], draw_network(scheme, 6, seed=0).weights[3])


def test_rescaling_says_when_it_cannot_work(digits):
    with pytest.raises(ValueError, match="layer 1: its spread is 0"):
        rescale(draw_network("he", 2, seed=0), np.zeros((5, 64)))
    with pytest.raises(ValueError, match="residual"):
        rescale(draw_network("he", 2, seed=0, branch_scale=1.0), digits.train_inputs)


def test_one_full_batch_is_one_step_down_the_gradient(digits):
    start = draw_network("he", 2, seed=0)
    for_weights, for_biases = start.gradients(digits.train_inputs, digits.train_labels)
    end = train(start, digits, seed=0, epochs=1, batch=5000, learning_rate=0.5)
    assert end.weights[1] == pytest.approx(start.weights[1] - 0.5 * for_weights[1], abs=1e-5)
    assert end.biases[2] == pytest.approx(-0.5 * for_biases[2], abs=1e-5)


def test_the_seed_decides_the_run(digits):
    start = draw_network("he", 1, seed=0)
    first, again, other = (train(start, digits, seed=s, epochs=1).weights[0] for s in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.filterwarnings("error")
def test_a_run_that_overflows_scores_zero_without_warnings(digits):
    end = train(draw_network("he", 3, seed=0), digits, seed=0, epochs=1, learning_rate=1e6)
    assert end.accuracy(digits.test_inputs, digits.test_labels) == 0


@pytest.mark.parametrize("setting", [{"epochs": 0}, {"batch": 2.5}, {"learning_rate": -1}])
def test_impossible_settings_are_refused(digits, setting):
    with pytest.raises(ValueError, match="must be"):
        train(draw_network("he", 1, seed=0), digits, seed=0, **setting)


def test_adams_first_step_moves_each_weight_by_the_rate(digits):
    network = draw_network("xavier", 2, seed=0, activation="elu")
    trained = train(network, digits, seed=0, epochs=1, batch=1280, learning_rate=0.01, adam=True)
    assert np.abs(trained.weights[1] - network.weights[1]) == pytest.approx(0.01, rel=0.05)
