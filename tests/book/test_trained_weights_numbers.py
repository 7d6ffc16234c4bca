"""The chapter's prose against its stored results. test_stored_results.py runs its code again."""

import math

import numpy as np
import pytest

from tests.book.chapter_code import stored_chapter

CHAPTER = stored_chapter("trained-weights")


def test_a_zero_head_protects_the_body_only_from_gradient_descent():
    plain, adam = CHAPTER.numbers("Gradient descent"), CHAPTER.numbers("Adam")
    assert plain == sorted(plain, reverse=True)
    assert (np.argmax(adam), np.argmin(adam)) == (2, 3)


def test_the_bias_removes_nine_tenths_of_the_loss():
    _, even, loud, bias, informed, quiet = CHAPTER.numbers("Bias")
    assert round(1 + math.exp(-bias)) == 80
    assert round(1 - informed / even, 1) == 0.9
    assert quiet < loud / 20
    assert 4000 < -bias / 0.001 < 5000


def test_small_new_rows_take_over_and_mean_rows_do_not():
    said = {words[0]: " ".join(words[1:]) for words in CHAPTER.printed}
    assert said["Before:"] == said["Cured:"]
    assert said["After:"].count("<") == 6
    _, highest, new = CHAPTER.numbers("Old tokens")
    assert highest < -40 < -10 < new < 10


def test_loras_first_step_grows_as_the_rank_and_as_its_root():
    _, same, others = CHAPTER.table("other inputs", 3).T
    assert same / same[0] == pytest.approx([1, 4, 16], rel=0.2)
    assert others / others[0] == pytest.approx([1, 2, 4], rel=0.1)


def test_which_zeros_learn():
    steps = [" ".join(words[-3:]) for words in CHAPTER.printed[-5:]]
    assert steps == ["2 2 1", "2 1 2", "never never never", "1 2 2", "never never never"]


def test_the_exercise():
    loss = -0.001 * math.log(0.001) - 0.999 * math.log(0.999)
    CHAPTER.says(f"= {math.log(0.001 / 0.999):.1f}$", f"= {loss:.3f}$")
