"""The solutions of assignments 6 and 7, against real networks and their mark schemes."""

import math
import subprocess
import sys

import numpy as np
import pytest
import torch
from torch import nn

from autograder.course.manifest import Place
from autograder.notebooks import cells
from tests.assignments.marking import lost, names_after, solution
from tests.course import ROOT, template

CONVOLUTION, PYTORCH = "06-convolution", "07-pytorch"


def run_without(packages, program):
    blocked = f"import sys; sys.modules.update(dict.fromkeys({packages}))\n"
    options = {"capture_output": True, "encoding": "utf-8", "cwd": ROOT}
    return subprocess.run([sys.executable, "-Xutf8"], input=blocked + program, **options)


@pytest.fixture(scope="module")
def solved():
    """The names of assignment 7, once every cell has run."""
    names = cells.bare_namespace()
    for cell in filter(cells.is_code, template(PYTORCH).solved().cells):
        exec(cell.source, names)
    return names


@pytest.mark.parametrize("layer", [(64, 96, (3, 5), 2, 4), (300, 300, (7, 7), 1, 300)])
def test_conv_spread_agrees_with_pytorch(layer):
    torch.manual_seed(0)
    weight = nn.init.kaiming_normal_(nn.Conv2d(*layer[:4], groups=layer[4]).weight)
    assert solution(CONVOLUTION, "conv_spread")(*layer) == pytest.approx(weight.std().item(), 0.03)


def test_border_map_agrees_with_real_networks():
    torch.manual_seed(0)
    squares = []
    for _ in range(40):
        signal = torch.randn(2, 64, 4, 5)
        for _ in range(3):
            weight = nn.init.kaiming_normal_(torch.empty(64, 64, 3, 3))
            signal = nn.functional.conv2d(signal, weight, padding=1).relu()
        squares.append(signal.square().mean((0, 1)).numpy())
    predicted = solution(CONVOLUTION, "border_map")(4, 5, 3, 3)
    assert np.mean(squares, axis=0) == pytest.approx(predicted, rel=0.15)


def test_the_numbers_in_the_sixth_assignment():
    names = names_after(CONVOLUTION, "three_sizes")
    assert np.round(names["kept"], 3).tolist() == [0.004, 0.155, 0.48]
    assert names["border_map"](8, 8, 3, 1).mean() == pytest.approx(0.84, abs=0.001)
    assert names["border_map"](8, 8, 3, 3)[3, 3] == 1 > names["border_map"](8, 8, 3, 4)[3, 3]
    ends = [names["stream_spread"](16, d, 1.0)[-1] ** 2 for d in ["plain", "scaled", "normed"]]
    assert ends == pytest.approx([65_536, (17 / 16) ** 16, 17])


def test_the_sixth_assignment_needs_only_numpy():
    code = [cell for cell in template(CONVOLUTION).solved().cells if cells.is_code(cell)]
    program = "\n".join(cell.source for cell in code if cells.grade_id(cell) != "plot")
    ran = run_without(["scipy", "matplotlib", "torch"], program)
    assert (ran.stderr, ran.stdout.count("✓")) == ("", 6)


def test_each_broken_model_has_its_fault_and_trains_once_mended(solved):
    faults = [finding[1] for _, _, finding, _ in solved["patients"]]
    assert faults == ["vanishing", "exploding", "identical"]
    torch.manual_seed(0)
    for _, build, _, cure in solved["patients"]:
        cure(mended := build())
        assert not solved["loss_after_training"](build()) < math.log(4) - 0.1
        assert solved["loss_after_training"](mended) < 1


def test_the_facts_in_the_seventh_mark_scheme(solved):
    def factor(model, first, last):
        spreads = solved["layer_spreads"](model, solved["batch"])
        return (spreads[last] / spreads[first]) ** 2

    assert factor(solved["model_a"](), "0", "8") ** (1 / 4) == pytest.approx(1 / 6, rel=0.2)
    assert factor(solved["model_b"](), "0.first", "5.first") ** (1 / 5) == pytest.approx(3, rel=0.2)
    spreads = solved["layer_spreads"](solved["model_c"](), solved["batch"]).values()
    assert all(0.1 < spread < 10 for spread in spreads)
    model = solved["model_b"]()
    for block in model[:-1]:
        nn.init.zeros_(block.last.weight)
    assert solved["diagnose"](model, solved["batch"]) == ("0.last", "identical")
    assert solved["loss_after_training"](model) < 1


def test_models_are_checked_outside_and_a_students_own_training_runs(grade, proved):
    assert proved(PYTORCH, False).templates[0].manifest.places == {Place.OUTSIDE}
    training = """
model = model_a()
he_start(model)
adam = torch.optim.Adam(model.parameters())
for _ in range(5):
    nn.functional.cross_entropy(model(batch), labels).backward()
    adam.step()
"""
    answer = training + template(PYTORCH).solutions["three_models"]
    assert lost(grade, PYTORCH, {"three_models": answer}) == {}


def test_without_pytorch_its_assignment_is_skipped_in_one_line():
    arguments = ["release", "--check", "--assignment", CONVOLUTION, "--assignment", PYTORCH]
    ran = run_without(["torch"], f"from autograder.cli import main; main({arguments})")
    assert ran.returncode == 0
    (line,) = ran.stderr.splitlines()
    assert "Skipped: 07-pytorch needs torch" in line
