import csv
import math
from dataclasses import replace
from pathlib import Path

import anyinit
import numpy as np
import pytest
from anyinit.core.profile import ActivationProfile as AnyInitProfile

from initlab import activation_profile
from initlab.numerics.activations import ACTIVATION_NAMES, get_activation
from initlab.numerics.published import published_table
from initlab.reports import depth_cell

PRECISE = list(csv.DictReader(Path(__file__).with_name("precise-table.csv").read_text().split()))


def test_both_tables_have_the_eleven_rows():
    assert [row.activation for row in published_table()] == [row["activation"] for row in PRECISE]
    assert len(PRECISE) == 11


@pytest.mark.parametrize("row", published_table(), ids=lambda row: row.activation)
def test_every_published_cell(row):
    profile = activation_profile(row.activation)
    assert (profile.name, f"{profile.chi:.3f}", profile.verdict, depth_cell(profile)) == row


@pytest.mark.parametrize("row", PRECISE, ids=lambda row: row["activation"])
def test_the_precise_columns(row):
    profile = activation_profile(row["activation"])
    assert profile.chi == pytest.approx(float(row["precise_chi"]), abs=1e-11)
    assert profile.sigma_star == pytest.approx(float(row["precise_sigma_star"]), abs=1e-11)


@pytest.mark.parametrize("name", [row.activation for row in published_table()])
def test_anyinit_agrees(name):
    theirs = (
        AnyInitProfile(name, lambda z: z.clip(0) ** 3)
        if name == "relu3"
        else anyinit.activation_profile(name)
    ).diagnostics
    ours = activation_profile(name)
    assert ours.verdict == theirs.verdict
    assert ours.chi == pytest.approx(theirs.chi, abs=1e-4)
    # AnyInit reads a bounded variance's limit at σ = 10⁴, a little short of the true one.
    assert ours.sigma_star == pytest.approx(theirs.gain, rel=1e-9 if ours.feasible else 2e-4)


@pytest.mark.parametrize("name", ACTIVATION_NAMES)
def test_the_short_search_for_names_finds_what_the_full_one_does(name):
    function = get_activation(name)
    named, unnamed = activation_profile(name), activation_profile(lambda z: function(z))
    assert (named.chi, named.sigma_star) == pytest.approx(
        (unnamed.chi, unnamed.sigma_star), abs=1e-9
    )
    assert (named.verdict, named.degree) == (unnamed.verdict, unnamed.degree)


@pytest.mark.parametrize(
    ("chi", "depth", "verdict", "max_depth"),
    [
        (0.9799, 1000, "contractive", math.inf),
        (0.98, None, "marginal", math.inf),
        (1.02, 10**6, "marginal", math.inf),
        (1.0201, None, "expansive", 115),
        (2, 3, "expansive", 3),
        (2, 4, "unstable", 3),
        (10, 1, "expansive", 1),
        (11, 1, "unstable", 0),
    ],
)
def test_the_edges_of_the_verdicts(chi, depth, verdict, max_depth):
    profile = replace(activation_profile("relu"), chi=chi, depth=depth)
    assert (profile.verdict, profile.max_depth) == (verdict, max_depth)


def test_infeasible_comes_first():
    profile = activation_profile("tanh", depth=100)
    assert (profile.verdict, profile.max_depth, profile.growth) == ("infeasible", None, None)


@pytest.mark.parametrize(("name", "growth"), [("relu3", math.inf), ("relu", 1), ("elu", 0)])
def test_an_absurd_depth_does_not_overflow(name, growth):
    assert activation_profile(name, depth=10**400).growth == growth


def test_only_homogeneous_activations_have_a_degree():
    degrees = {name: activation_profile(name).degree for name in ACTIVATION_NAMES}
    expected = {"relu": 1, "relu2": 2, "relu3": 3, "identity": 1, "leaky_relu": 1, "prelu": 1}
    assert {name: degree for name, degree in degrees.items() if degree is not None} == expected


@pytest.mark.parametrize("depth", [0, -3, 2.5, "20", True])
def test_a_bad_depth_is_refused(depth):
    with pytest.raises(ValueError, match="whole number"):
        activation_profile("relu", depth)


@pytest.mark.parametrize(
    ("unit", "gate"), [("ReGLU", "relu"), ("geglu", "gelu"), ("SwiGLU", "silu"), ("glu", "sigmoid")]
)
def test_a_gated_unit_agrees_with_real_pairs_of_numbers(unit, gate):
    profile, f = activation_profile(unit, depth=12), get_activation(gate)
    z, u = np.random.default_rng(0).normal(size=(2, 400_000))
    low, high = (np.mean((f(s * z) * s * u) ** 2) for s in profile.sigma_star * np.sqrt([1, 1.01]))
    assert low == pytest.approx(1, rel=0.02)
    assert profile.chi == pytest.approx(np.log(high / low) / np.log(1.01), abs=0.005)
    assert (profile.name, profile.degree) == (unit.lower(), 2 if gate == "relu" else None)
    with pytest.raises(ValueError, match=f"gated unit.*{gate}"):
        get_activation(unit)
