import math

import numpy as np
import pytest

from initlab import activation_profile
from initlab.numerics.activations import get_activation
from initlab.numerics.moments import log_slope
from initlab.numerics.sensitivity import measure_error_growth
from initlab.numerics.variance_map import VarianceMap
from tests.book.chapter_code import BOOK, run_chapter


@pytest.fixture(scope="module")
def chapter(site):
    return run_chapter("stability", site)


def chi(name):
    return activation_profile(name).chi


def test_three_fates_of_a_five_per_cent_error(chapter):
    elu, relu, silu = (float(words[1]) for words in chapter.printed[:3])
    assert (elu, relu) == pytest.approx((1, 1.05), abs=0.003)
    chapter.says(f"grown to {silu:.1f} times")


def test_no_gain_saves_silu_and_its_slope_eases_on_both_sides():
    slopes = log_slope("silu", np.geomspace(0.01, 100, 40))
    assert slopes.min() > 1
    assert slopes[[0, -1]] == pytest.approx(1, abs=1e-3)


def test_the_table_matches_in_every_cell(chapter):
    assert chapter.variables.matches == 33


def test_the_bands_at_twenty_layers():
    verdicts = [activation_profile(name, 20).verdict for name in ("mish", "gelu", "silu")]
    assert verdicts == ["expansive", "expansive", "unstable"]


def test_the_safe_depths(chapter):
    gelu = chi("gelu")
    mish, silu = (activation_profile(name).max_depth for name in ("mish", "silu"))
    assert chi("silu") - chi("mish") < 0.1
    chapter.says(
        f"fraction is {math.log(10, gelu):.1f}: an error grows {gelu**28:.1f}-fold in 28 layers "
        f"and {gelu**29:.1f}-fold in 29",
        f"safe for {mish} layers, the other for {silu}.",
    )


def test_one_part_in_a_billion_is_too_much_for_relu3(chapter):
    profile = activation_profile("relu3", 20)
    q = profile.sigma_star**2
    last = VarianceMap("relu3", profile.sigma_star).orbit(q * (1 + 1e-9), 20)[-1]
    chapter.says(f"log-error of {profile.growth / 1e9:.2f}", f"is {last / q:.0f} times too")
    assert round(float(np.finfo(np.float32).eps) / 2 * 1e9) == 60


def test_chi_predicts_wide_networks(chapter):
    predicted = np.array([chi(name) ** 16 for name in chapter.variables.names])
    final = chapter.variables.wide[..., -1]
    assert np.median(final, axis=1) == pytest.approx(predicted, rel=0.2)
    assert round(predicted.max() / predicted.min()) == 50
    assert final[2] == pytest.approx(1)
    assert np.median(final[0]) < predicted[0]


def test_narrow_networks_fit_less_well():
    (narrow,) = measure_error_growth(["silu"], width=32, depth=16, networks=200, seed=0)
    assert np.median(narrow[:, -1]) < chi("silu") ** 16 / 2


def test_the_bounded_rows(chapter):
    tanh, sigmoid = map(activation_profile, ("tanh", "sigmoid"))
    assert log_slope("tanh", tanh.sigma_star) == pytest.approx(tanh.chi)
    chapter.says(
        rf"a $\chi$ of {sigmoid.chi:.3f}",
        f"as printed gives {log_slope('sigmoid', sigmoid.sigma_star):.2f}.",
    )


def test_the_gated_units(chapter):
    rows = {words[0]: words[1:] for words in chapter.printed if words[0].endswith("GLU")}
    assert {unit: [sigma, chi, depth] for unit, (sigma, chi, depth) in rows.items()} == {
        "ReGLU": ["1.189", "2.000", "3"],
        "GEGLU": ["1.222", "2.112", "3"],
        "SwiGLU": ["1.269", "2.165", "2"],
    }
    z, u = np.random.default_rng(0).normal(size=(2, 1_000_000))
    for gate, (sigma, slope, _) in zip(("relu", "gelu", "silu"), rows.values(), strict=True):
        spreads = float(sigma) * np.sqrt([1, 1.01])
        low, high = (np.mean((get_activation(gate)(s * z) * s * u) ** 2) for s in spreads)
        assert np.log(high / low) / np.log(1.01) == pytest.approx(float(slope), abs=0.005)
    guide = (BOOK / "which-init.md").read_text("utf-8").splitlines()
    for unit in ("GEGLU", "SwiGLU"):
        (row,) = (line for line in guide if line.startswith(f"| {unit}"))
        sigma = float(rows[unit][0])
        assert f" {sigma:.2f} | ${sigma**2:.2f} / n_" in row
        assert f"after {rows[unit][-1]} layers" in row


def test_the_verdicts_do_not_predict_training(chapter):
    softplus, elu, silu = (
        [float(word.rstrip("%")) for word in words[1:]]
        for words in chapter.printed
        if words[-1].endswith("%")
    )
    assert softplus[:2] == [0.54, 0.35]
    assert max(softplus[2:5]) < 20 < 45 < min(silu[2:])
    assert min(softplus[5:]) > 40
    assert min(elu[2:]) > 85


def test_the_exercises(chapter):
    chapter.says(
        rf"\approx {math.log(10, 1.25):.1f}$",
        f"{1.25**10:.1f}-fold",
        f"{1.25**11:.1f}-fold",
        f"is about {round(1.019**500, -3):,.0f}.",
    )
