"""Each case shows its symptom, and the cure that its diagnosis gives removes it."""

import math
from contextlib import redirect_stdout
from io import StringIO
from unittest.mock import patch

import pytest
import torch
from torch import nn

from tests.book.chapter_code import Chapter, cells_of, stored_chapter

CHAPTER = stored_chapter("clinic")
EVEN = math.log(128)
SET_UP, USUAL_START, *CASES = [
    cell.source for cell in cells_of("clinic") if cell.cell_type == "code"
]


@pytest.fixture(scope="module")
def names():
    with patch("initlab.plots.style.use_style"):
        exec(f"{SET_UP}\n{USUAL_START}", found := {})
    return found


# The words that open a printed line, the faulty code, its cure, and what health looks like.
CURES = [
    (
        "Saved with",
        "(checkpoint,",
        "({k[6:]: v for k, v in checkpoint.items()},",
        lambda a, b: a == b,
    ),
    ("The new", "print(", "nn.init.ones_(model.scale); print(", lambda *ones: ones == (1, 1, 1)),
    (
        "",
        'name in ("out.weight", "down.weight")',
        'name.endswith(("out.weight", "down.weight"))',
        lambda _, shallow, __, deep: deep < 2 * shallow,
    ),
    ("The backbone", "model.apply", "model.extra.apply", lambda a, b: a == b),
    (
        "The longest",
        "64), layer).apply(usual_start)",
        "64).apply(usual_start), layer)",
        lambda tokens: tokens > 900,
    ),
    (
        "Tied",
        "model.head.weight = model.table.weight",
        "model.head.weight = nn.init.normal_(model.table.weight, std=0.02)",
        lambda loss: loss < 5.5,
    ),
    ("bfloat16", "dtype=dtype", "dtype=torch.float32", lambda spread, _: spread == 0.02),
    ("Spread", "(42)", "(42 + device)", lambda _, rank: rank == 64),
    (
        "Final",
        "x = ",
        "for copied in theirs.layers:\n    copied.load_state_dict(block().state_dict())\nx = ",
        lambda ours, theirs: theirs < 1.5 * ours,
    ),
    (
        "Gradients",
        "in output.parameters()",
        "in output.base.parameters()",
        lambda _, a, b: b > a == 0,
    ),
    ("First loss", "zeros_", "ones_", lambda loss: loss > 5),
    ("The scale", ".bfloat16()", "", lambda scale, _: scale > 0.005),
]


@pytest.mark.parametrize(("opening", "fault", "cure", "is_healthy"), CURES)
def test_the_diagnosis_is_right(names, opening, fault, cure, is_healthy):
    (case,) = (source for source in CASES if fault in source and opening in source)

    def printed(source):
        torch.manual_seed(0)
        with redirect_stdout(StringIO()) as text:
            exec(source, dict(names))
        lines = text.getvalue().replace("nan", "-1").splitlines()
        return Chapter("", [line.split() for line in lines], None).numbers(opening)

    assert not is_healthy(*printed(case))
    assert is_healthy(*printed(case.replace(fault, cure)))


def test_the_symptoms_that_the_prose_names():
    assert CHAPTER.numbers("Saved with")[1] == pytest.approx(EVEN, abs=0.6)
    assert round(CHAPTER.numbers("Tied")[0], -1) == 60
    assert CHAPTER.numbers("The longest") == [round(1 / math.log(2), 1)]
    assert CHAPTER.numbers("Spread")[1] == 16
    assert CHAPTER.numbers("First loss") == [round(EVEN, 2)]
    assert CHAPTER.numbers("The scale")[0] == 0


def test_the_facts_about_bfloat16():
    uniform = torch.empty(1_000_000, dtype=torch.bfloat16).uniform_(-1, 1)
    assert (uniform == -1).float().mean() == pytest.approx(1 / 500, rel=0.15)
    one = torch.ones((), dtype=torch.bfloat16)
    CHAPTER.says(f"are {one.nextafter(0 * one):.3f} and {one.nextafter(2 * one):.3f}.")
    weights = torch.randn(10_000).bfloat16()
    assert (weights.float() * (1 - 1 / 520)).bfloat16().equal(weights)


def test_pytorch_takes_stacked_experts_for_a_convolution():
    weights = nn.init.kaiming_normal_(torch.empty(1, 2048, 512))
    assert round((2 / 512) ** 0.5 / weights.std().item()) == 45


def test_a_tiny_row_gets_a_huge_gradient_through_a_norm():
    def gradient(size):
        row = (size * torch.arange(1.0, 9.0)).requires_grad_()
        nn.functional.rms_norm(row, (8,), eps=1e-12)[0].backward()
        return row.grad.norm().item()

    assert gradient(1e-4) == pytest.approx(1e4 * gradient(1), rel=0.01)
