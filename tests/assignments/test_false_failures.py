"""Assignment 2 is marked statistically. How often would a right answer lose marks?"""

import ast
import math
from fractions import Fraction
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats
from scipy.integrate import quad

from autograder.notebooks import cells
from initlab.numerics.propagation import forward_variances
from initlab.numerics.schemes import layer_variances
from tests.assignments.marking import catalogue, solution
from tests.course import template

ASSIGNMENT = "02-simulation"
# Set aside from every margin for single precision and for the probes' rounding.
ROUNDING = 1e-3
HIGHEST_MOMENT = 40


def band(expected, relative):
    return expected * (1 - relative + ROUNDING), expected * (1 + relative - ROUNDING)


def outside(law, low, high):
    return law.cdf(low) + law.sf(high)


def chi_square_moment(degrees, order):
    return math.prod(degrees + 2 * step for step in range(order))


@cache
def ratio_moment(sizes, order):
    """E[R^order], exactly, where R is one input's mean square of z_L over the theory's value."""
    first, *hidden, last = sizes
    moment = math.prod(Fraction(chi_square_moment(n, order), n**order) for n in (first, last))
    for n in hidden:
        total = sum(math.comb(n, on) * chi_square_moment(on, order) for on in range(n + 1))
        moment *= Fraction(total, 2**n) * Fraction(2, n) ** order
    return moment


def average_strays(sizes, networks, distance):
    """A bound on the chance that the mean of R over the networks is this far from 1."""
    orders = range(HIGHEST_MOMENT + 1)
    central = [
        sum(math.comb(k, j) * (-1) ** (k - j) * ratio_moment(sizes, j) for j in range(k + 1))
        for k in orders
    ]
    # Independent terms multiply their moment generating series.
    term = [float(central[k]) / (networks * distance) ** k / math.factorial(k) for k in orders]
    series = np.ones(1)
    for _ in range(networks):
        series = np.convolve(series, term)[: len(orders)]
    return min(series[k] * math.factorial(k) for k in orders[::2])


def spreads_risk(stack, expected, relative):
    risk = 0
    for count, variance, value in zip(stack.counts, stack.variances, expected, strict=True):
        low, high = band(value, relative)
        risk += outside(stats.chi2(count, scale=variance / count), low**2, high**2)
    return risk


def bell_risk(stack, expected, relative):
    count = stack.counts[0]
    risk = outside(stats.binom(count, 0.5), *band(count * expected["positive"], relative))
    # Either the measured spread is over 2% out, or the share lies between two binomial shares.
    risk += outside(stats.chi2(count, scale=1 / count), (0.98 + ROUNDING) ** 2, 1.019**2)
    low, high = band(count * expected["within one spread"], relative)
    fewest, most = (stats.binom(count, math.erf(edge / 2**0.5)) for edge in (0.98, 1.02))
    return risk + fewest.cdf(low) + most.sf(high)


def repeats_risk(stack, expected, relative):
    assert expected == "fresh numbers"
    count = sum(stack.counts)
    # Even in single precision, no one value has a chance above 1e-6.
    return stats.binom(count, count * 1e-6).sf(count // 4)


def chance_risk(sizes, expected, relative):
    assert expected == "rng decides the result"
    # The square of the first number is a χ² of at most n_1 degrees times an independent factor.
    # The density of its logarithm is below √(n_1/4π), and each of four seeds must hit one window.
    return (4.1e-4 * math.sqrt(sizes[1] / (4 * math.pi))) ** 4


def average_risk(run, expected, relative):
    theory = forward_variances(
        run.sizes, layer_variances(run.scheme, run.sizes), input_mean_square=run.spread**2
    )
    risk = 0
    for layer, (variance, value) in enumerate(zip(theory, expected, strict=True), start=1):
        low, high = (edge**2 / variance for edge in band(value, relative))
        assert low < 1 < high
        risk += average_strays(run.sizes[: layer + 1], run.networks, min(1 - low, high - 1))
    return risk


def deaths_risk(run, expected, relative):
    assert set(run.sizes) == {1}
    # Layer 2 is dead if the first ReLU stops every input. After that, one weight's sign decides.
    early = 0.5**run.batch
    chances = {2: early} | {k: (1 - early) * 0.5 ** (k - 2) for k in range(3, len(run.sizes))}
    named = {int(word) for word in expected.split() if word.isdigit()}
    return sum(
        (1 - chance) ** run.networks if layer in named else run.networks * chance
        for layer, chance in chances.items()
    )


def product_below(first, second, limit):
    """The chance that χ²/n times another, with these degrees, is below the limit."""
    few, many = (stats.chi2(n, scale=1 / n) for n in sorted([first, second]))
    return quad(lambda share: few.cdf(limit / many.ppf(share)), 0, 1)[0]


def reaches_risk(run, expected, relative):
    assert expected.startswith("some spreads")
    inputs, units = run.sizes
    if run.given == ("he",):
        count = inputs * units
        usual = stats.chi2(count, scale=2 / inputs / count).sf((run.below - ROUNDING) ** 2)
    else:
        # With one input feature, the mean square is the batch's times the weights'.
        scheme, spread, batch = run.given
        assert (inputs, scheme, spread) == (1, "he", 1)
        low, high = (
            product_below(batch, units, edge**2 / 2)
            for edge in (max(run.below - ROUNDING, 0), run.above + ROUNDING)
        )
        usual = high - low
    return usual**run.networks


def scatter_risk():
    close = product_below(20, 20, 1.1**2) - product_below(20, 20, 0.9**2)
    return stats.binom(200, close).sf(0.54 * 200) + stats.binom(200, 200 * 1e-6).sf(99)


def describe_reach(function, sizes, *given, networks, below=0, above=math.inf):
    run = SimpleNamespace(sizes=sizes, given=given, networks=networks, below=below, above=above)
    return reaches_risk, run


def describe_stack(sizes, scheme, rng):
    counts = np.multiply(sizes[:-1], sizes[1:])
    return SimpleNamespace(counts=counts, variances=layer_variances(scheme, sizes))


def describe_run(function, sizes, scheme, spread, batch, networks):
    sizes = tuple(sizes)
    return SimpleNamespace(
        sizes=sizes, scheme=scheme, spread=spread, batch=batch, networks=networks
    )


def risk_of(call, expected, relative):
    """Evaluate a check's own text with each probe replaced by the chance that it fails."""
    if call == "rms_spreads[0]":
        return average_risk(describe_run(None, [20, 20], "he", 1, 1, 200), [expected], relative)
    if call == "probe_scatter(runs)":
        return scatter_risk()
    if call.startswith(("probe_shapes(", "measure_spreads(", "np.shape(", "probe_summary(")):
        return 0
    laws = {
        "draw_stack": describe_stack,
        "simulate": None,
        "probe_rng": int,
        "probe_reaches": describe_reach,
        "probe_spreads": lambda stack: (spreads_risk, stack),
        "probe_bell": lambda stack: (bell_risk, stack),
        "probe_repeats": lambda stack: (repeats_risk, stack),
        "probe_chance": lambda function, sizes, *rest: (chance_risk, sizes),
        "probe_average": lambda *given, networks: (average_risk, describe_run(*given, networks)),
        "probe_deaths": lambda *given, networks: (deaths_risk, describe_run(*given, networks)),
    }
    risk, subject = eval(call, laws)
    return risk(subject, expected, relative)


def risks():
    """The chance that a right answer fails, for each call in the notebook's test cells."""
    found = []
    usual = {name: q.tolerance.relative for name, q in catalogue(ASSIGNMENT).items()}

    def check(name, cases, about="", relative=None):
        margin = usual.get(name, 0) if relative is None else relative
        found.extend((call, risk_of(call, value, margin)) for call, value in cases.items())

    def free_of_chance(name, calls=()):
        assert name == "measure_spreads"

    checker = SimpleNamespace(check=check, thaw=str)
    checker.check_against_solution = checker.check_examples = free_of_chance
    for cell in filter(cells.is_test, template(ASSIGNMENT).master.cells):
        assert not any(isinstance(node, ast.Assert) for node in ast.walk(ast.parse(cell.source)))
        exec(cell.source, {"checker": checker, "np": np})
    return found


def test_a_right_answer_fails_less_than_once_in_a_million():
    """Add up, over every check in the notebook, a bound on the chance that it fails.

    A right answer turns the generator into independent Gaussians, in whatever order. We take the
    generator to be ideal, so the seeds' being fixed only picks one outcome for each program. The
    sum bounds the chance of any failure, however the checks depend on one another.

    Weights. A matrix's sum of squares is σ² times a χ², and its count of positive entries is
    binomial, so those tails are exact. Shapes and `measure_spreads` involve no chance.

    Networks. Given what arrives from one input, the entries of z_ℓ are independent Gaussians. So
    that input's mean square of z_ℓ, over the theory's value, is a product R of independent
    factors of mean 1: χ²(n_0)/n_0 for the input, 2χ²(K)/n for each earlier layer, of whose n
    units K ~ Binomial(n, ½) are active, and χ²(n_ℓ)/n_ℓ for the layer itself. Their moments are
    exact fractions, which give those of the mean of R over N independent networks. Markov's
    inequality, P(|mean − 1| ≥ d) ≤ E[(mean − 1)^k] / d^k, holds for each even k, and we take the
    best. No normal approximation is made, which matters because R has a heavy tail.

    Batches. A batch's inputs share their weights, so are not independent. But the statistic is
    an average, over places in the batch, of means that each have the law above, and (x − 1)^k is
    convex. By Jensen's inequality, the bound for one input holds for any batch.
    """
    found = risks()
    assert sum(risk > 0 for _, risk in found) >= 20
    assert sum(risk for _, risk in found) < 1e-6, sorted(found, key=lambda pair: -pair[1])[:5]


def test_the_moment_bound_lies_above_the_true_tail():
    # With one layer, R is χ²/n times χ²/n, whose tail is a single integral.
    law = stats.chi2(50, scale=1 / 50)
    tail = law.expect(lambda first: law.sf(2.5 / first))
    assert tail < average_strays((50, 50), 1, 1.5) < 30 * tail


@pytest.mark.parametrize("batch", [1, 6])
def test_real_networks_have_the_moments_that_the_bound_assumes(batch):
    simulate = solution(ASSIGNMENT, "simulate")
    sizes, rng = (20, 40, 24), np.random.default_rng(0)
    ratios = np.array([simulate(sizes, "he", 1.0, batch, rng)[-1] ** 2 / 2 for _ in range(3000)])
    for order in (1, 2, 3):
        powers = ratios**order
        errors = (powers.mean() - float(ratio_moment(sizes, order))) / stats.sem(powers)
        assert abs(errors) < 3 if batch == 1 or order == 1 else errors < 0
