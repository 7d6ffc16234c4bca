"""Assignment 2: its solution is right, and only real, random networks earn its marks."""

import numpy as np
import pytest

from initlab.numerics.finite_width import sample_ratios
from initlab.numerics.propagation import forward_variances
from initlab.numerics.schemes import layer_variances
from initlab.numerics.simulation import draw_weights, forward_pass
from tests.assignments.marking import catalogue, edited, first_error, lost, solution
from tests.course import template

ASSIGNMENT = "02-simulation"
SIZES = [30, 80, 40, 60]
THEORY = """
square, theory = input_spread**2, []
for n, k in zip(layer_sizes, layer_sizes[1:]):
    theory.append((2 * square * n / (n if scheme == "he" else n + k)) ** 0.5)
    square = theory[-1] ** 2 / 2
"""
BATCH = "inputs = rng.normal(0, input_spread, (batch_size, layer_sizes[0]))\n"
IMITATIONS = {
    "the theory": THEORY + "return theory",
    "the theory with noise": THEORY + "return theory * rng.normal(1, 0.05, len(theory))",
    "a new network for each input": BATCH
    + "runs = [measure_spreads(draw_stack(layer_sizes, scheme, rng), x[None]) for x in inputs]\n"
    "return np.sqrt(np.mean(np.square(runs), axis=0))",
    "one input, repeated": BATCH
    + "return measure_spreads(draw_stack(layer_sizes, scheme, rng), inputs[[0] * batch_size])",
    "one matrix for all layers of its shape": BATCH
    + "weights = draw_stack(layer_sizes, scheme, rng)\n"
    "shared = {matrix.shape: matrix for matrix in weights}\n"
    "return measure_spreads([shared[matrix.shape] for matrix in weights], inputs)",
}


@pytest.mark.parametrize("scheme", ["he", "xavier"])
def test_one_network_agrees_with_initlab(scheme):
    weights = solution(ASSIGNMENT, "draw_stack")(SIZES, scheme, np.random.default_rng(1))
    theirs = draw_weights(SIZES, layer_variances(scheme, SIZES), seed=1)
    for ours, matrix in zip(weights, theirs, strict=True):
        np.testing.assert_allclose(ours, matrix)
    inputs = np.random.default_rng(2).normal(size=(7, SIZES[0]))
    assert solution(ASSIGNMENT, "measure_spreads")(weights, inputs) == pytest.approx(
        [np.mean(z**2) ** 0.5 for z in forward_pass(theirs, inputs)]
    )


@pytest.mark.parametrize("scheme", ["he", "xavier"])
def test_the_average_network_agrees_with_the_theory(scheme):
    simulate, rng = solution(ASSIGNMENT, "simulate"), np.random.default_rng(3)
    runs = np.array([simulate(SIZES, scheme, 3.0, 16, rng) for _ in range(300)])
    theory = forward_variances(SIZES, layer_variances(scheme, SIZES), input_mean_square=9)
    assert np.mean(runs**2, axis=0) == pytest.approx(theory, rel=0.04)


def test_the_worked_example_by_hand():
    weights = [np.array([[1, -1, 2], [1, 0, -1]]), np.array([[1], [-2], [4]])]
    spreads = solution(ASSIGNMENT, "measure_spreads")(weights, np.array([[1, 2], [-1, 0]]))
    assert np.square(spreads) == pytest.approx([16 / 6, 13 / 2])


def test_the_numbers_in_the_mark_scheme():
    # The input, 9 layers with their ReLUs, and the last layer's weighted sum.
    networks = 20_000
    ends = np.random.default_rng(4).chisquare(20, (2, networks)).prod(axis=0) / 20**2
    last = np.sqrt(2 * ends * sample_ratios([20] * 10, networks=networks, seed=5)[:, -1])
    assert np.median(last) == pytest.approx(0.8, abs=0.05)
    assert np.mean(last < 2**0.5) == pytest.approx(0.75, abs=0.05)


@pytest.mark.parametrize("body", IMITATIONS.values(), ids=IMITATIONS)
def test_an_imitation_of_one_real_network_loses_marks(grade, body):
    header = "def simulate(layer_sizes, scheme, input_spread, batch_size, rng):\n"
    source = header + "\n".join(f"    {line}" for line in body.splitlines())
    failed = lost(grade, ASSIGNMENT, {"simulate": source})
    assert "one_real_network" in failed
    assert not any("Error" in failure.actual for failure in failed.values())


@pytest.mark.parametrize(
    "draw",
    [
        "np.tile(rng.normal(0, variance**0.5, fan_out), (fan_in, 1))",
        "variance**0.5 * np.resize(pool, (fan_in, fan_out))",
        "variance**0.5 * rng.choice([-1.0, 1.0], (fan_in, fan_out))",
    ],
)
def test_weights_that_are_not_fresh_gaussians_lose_marks(draw):
    source = template(ASSIGNMENT).solutions["draw_stack"]
    source = source.replace("rng.normal(0, variance**0.5, (fan_in, fan_out))", draw)
    source = source.replace("weights = []", "weights, pool = [], rng.normal(size=200_000)")
    first = first_error(ASSIGNMENT, {"draw_stack": source})
    assert first.failure.call.startswith(("probe_spreads", "probe_bell", "probe_repeats"))
    assert "Error" not in first.failure.actual


DRAWN = "rng.normal(0, variance**0.5, (fan_in, fan_out))"
INPUTS = "rng.normal(0, input_spread, (batch_size, layer_sizes[0]))"


@pytest.mark.parametrize(
    ("question", "old", "new", "test"),
    [
        ("draw_stack", DRAWN, f"(w := {DRAWN}) * variance**0.5 / (w.std() or 1)", "gaussian_draws"),
        ("simulate", INPUTS, f"(x := {INPUTS}) * input_spread / (x.std() or 1)", "real_networks"),
        ("many_networks", "1.0, 1, shared", "1.0, 16, shared", "two_summaries"),
    ],
)
def test_draws_that_vary_too_little_lose_marks(grade, question, old, new, test):
    """The catalogue holds their relatives: uniform inputs, other rescalings, a batch of 200."""
    assert test in lost(grade, ASSIGNMENT, {question: edited(ASSIGNMENT, question, old, new)})


@pytest.mark.parametrize(
    ("function", "mistake"),
    [
        pytest.param(function, mistake, id=mistake.name)
        for function in ("draw_stack", "simulate")
        for mistake in catalogue(ASSIGNMENT)[function].mistakes
    ],
)
def test_a_mistake_is_recognized_in_code_that_draws_other_numbers(function, mistake):
    source = mistake.applied_to(template(ASSIGNMENT).solutions[function])
    source = source.replace("### BEGIN SOLUTION", "rng = rng.spawn(1)[0]")
    source = source.replace("default_rng(0)", "default_rng(42)")
    first = first_error(ASSIGNMENT, {function: source})
    assert first.failure.mistake == mistake.name
