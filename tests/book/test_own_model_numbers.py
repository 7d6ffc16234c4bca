"""The chapter's prose against its stored results. tests/pytorch runs its code again."""

import math
import re

import nbformat
import pytest
from sphinx.errors import SphinxError

from book._ext.booksite.stored_results import code_cells, read_with_results, stored_path
from tests.book.chapter_code import BOOK

CHAPTER = BOOK / "own-model.md"
SOURCE = CHAPTER.read_text("utf-8")
CELLS = nbformat.read(stored_path(CHAPTER), 4).cells
PRINTED = "".join(output.get("text", "") for cell in CELLS for output in cell.outputs)


def numbers(label):
    """Those on each printed line that starts with the label."""
    lines = re.findall(rf"^{re.escape(label)}(.*)", PRINTED, re.M)
    return [float(n) for line in lines for n in re.findall(r"(?<!\w)\d+(?:\.\d+)?(?:e-\d+)?", line)]


def test_new_prose_keeps_the_results_and_new_code_stops_the_build():
    notebook = read_with_results(SOURCE.replace("not a promise", "no promise"), CHAPTER)
    assert [cell.outputs for cell in code_cells(notebook)] == [cell.outputs for cell in CELLS]
    with pytest.raises(SphinxError, match=r"stored_results\.py"):
        read_with_results(SOURCE.replace("steps=100", "steps=101"), CHAPTER)


def test_the_default_start_guesses_and_the_mended_one_learns():
    guessing, before, _, after = numbers("Last loss")
    assert before < 15 < 85 < after
    assert guessing == 2.3
    assert "ok: True" in PRINTED


def test_each_layer_divides_the_varying_part_by_a_little_over_root_six():
    (_, first), (spread, last) = numbers("Convolution  1:"), numbers("Convolution 12:")
    assert 1 < (first / last) ** (1 / 11) / math.sqrt(6) < 1.15
    assert spread == pytest.approx(numbers("Convolution  4:")[0], rel=0.2)


def test_the_mend_gives_hes_spread():
    assert numbers("2.weight: rescaled to spread") == [round(math.sqrt(2 / 108), 3)]


def test_gpt_2s_numbers_are_the_formulas():
    gain = 0.02 * math.sqrt(768)
    expected = {"wte": 0.02, "wpe": 0.02, "h.0.attn.c_attn": gain, "h.11.mlp.c_fc": gain, "ln_f": 1}
    spreads = {name: numbers(f"transformer.{name}")[0] for name in expected}
    assert spreads == pytest.approx(expected, rel=0.02)
    spread, *_ = numbers("lm_head")
    assert spread == pytest.approx(gain, rel=0.02)
    assert numbers("The first loss is")[-2] == round(math.log(50_257) + gain**2 / 2, 1)
    # A token that still looks like its own row scores about the width.
    assert numbers("With PyTorch's table:") == pytest.approx([768], rel=0.1)
