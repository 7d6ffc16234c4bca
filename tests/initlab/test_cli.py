import csv
import subprocess
import sys

import pytest
from click.testing import CliRunner

from initlab import activation_profile
from initlab.cli import main
from initlab.numerics.published import published_table


def output(*arguments, status=0):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == status
    return result.output


def test_the_csv_has_the_eleven_rows_at_full_precision():
    header, *rows = csv.reader(output("table", "--csv").splitlines())
    assert header == ["activation", "chi", "sigma_star", "verdict", "max_depth"]
    for (name, chi, sigma, *rest), published in zip(rows, published_table(), strict=True):
        profile = activation_profile(name)
        assert (float(chi), float(sigma)) == (profile.chi, profile.sigma_star)
        assert (name, f"{float(chi):.3f}", *rest) == published


def test_the_table_takes_names_and_a_depth_and_gives_credit():
    text = output("table", "SiLU", "gelu", "tanh", "--depth", "20")
    assert [line.split() for line in text.splitlines()[1:4]] == [
        ["silu", "1.147", "1.5588", "unstable", "16"],
        ["gelu", "1.084", "1.4680", "expansive", "28"],
        ["tanh", "0.359", "1.3371", "infeasible", "-"],
    ]
    assert "AnyInit" in text


@pytest.mark.parametrize(
    ("name", "depth", "phrases"),
    [
        ("relu3", 20, ["unstable", "3.000", "0.7148", "homogeneous of degree 3", "3.49e+09"]),
        ("relu3", 20, ["less depth: at most 2 layers", "normalization", "degree one"]),
        ("relu3", 9999, ["over 1e+308"]),
        ("gelu", 1, ["in 1 layer: expansive"]),
        ("relu", 50, ["marginal", "any"]),
        ("elu", 50, ["contractive", "fade"]),
        ("sigmoid", 5, ["infeasible", "2.6742 (substitute point)"]),
    ],
)
def test_reports(name, depth, phrases):
    text = output("report", name, "--depth", str(depth))
    assert [phrase for phrase in phrases if phrase not in text] == []
    assert "assumes weights at the right scale" in " ".join(text.split())
    assert "not about training" in " ".join(text.split())
    assert ("Remedies" in text) == (name == "relu3")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["table", "relu", "gellu", "--csv"], "Did you mean gelu"),
        (["table", "--depth", "0"], "--depth"),
        (["report", "relu"], "--depth"),
    ],
)
def test_bad_input_gets_a_message_and_no_partial_table(arguments, message):
    text = output(*arguments, status=2)
    assert message in text
    assert "marginal" not in text


def test_help_does_not_wait_for_numpy():
    code = "import sys, initlab.cli; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
