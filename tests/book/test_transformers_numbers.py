import math

import numpy as np
import pytest

from tests.book.chapter_code import run_chapter


@pytest.fixture(scope="module")
def chapter():
    return run_chapter("transformers")


def test_attention_uses_two_keys_or_eighty(chapter):
    d, variance, before, after = chapter.table("after dividing", 4).T
    assert variance == pytest.approx(d, rel=0.1)
    assert round(before[2]) == 2
    assert after == pytest.approx(80, rel=0.06)


def test_tied_scores_have_the_formulas_spread(chapter):
    rows = [words for words in chapter.printed if words[0] == "Table"]
    assert [words[3] for words in rows] == ["27.71,", "1.00,", "0.55,"]
    assert [float(words[5]) for words in rows] == pytest.approx([27.71, 1, 0.55], rel=0.02)


def test_the_first_loss(chapter):
    loss, even = chapter.variables.first_loss, math.log(50_257)
    assert (loss(0.55), loss(2)) == pytest.approx((even + 0.15, even + 2), abs=0.02)
    assert loss(10) == pytest.approx(42, abs=1)
    assert loss(768**0.5) == pytest.approx(115, abs=1)
    chapter.says(
        f"that is {even:.2f}.",
        f"gives {even + 2:.2f} at",
        f"and {even + 50:.1f} at",
        f"about {chapter.variables.largest:.1f} spreads out",
    )


def test_post_norm_loses_the_embedding_and_the_tokens_differences(chapter):
    kept, varying, count = chapter.variables.kept, chapter.variables.varying, np.arange(25)
    assert kept[True] == pytest.approx(2 ** (-count / 2), abs=0.02)
    assert kept[False] == pytest.approx((count + 1) ** -0.5, abs=0.03)
    assert varying[True][-1] < 0.01 < 0.2 < varying[False][-1]


def test_gpt_2s_division_makes_the_stream_ignore_depth(chapter):
    *_, formula, measured = chapter.table("last layer formula measured", 4).T
    assert measured == pytest.approx(formula, rel=0.05)
    assert (formula[1] / formula[0], formula[3] / formula[2]) == pytest.approx((4, 1), rel=0.01)
    chapter.says(
        f"768, that is {0.02 * 768**0.5:.2f}.",
        f"only {0.02**2 * 768 / 2:.2f} more",
        f"the gain is {0.02 * 12_288**0.5:.1f},",
        f"it is {0.02 * 64**0.5:.2f}.",
    )


def test_either_zero_learns_and_two_do_not(chapter):
    found = chapter.variables
    last, first, both = (found.adapt(*start) for start in found.starts.values())
    assert both[0] == both[1] == last[0] == first[0]
    assert max(last[1], first[1]) < both[1] / 10


def test_the_exercises(chapter):
    chapter.says(
        f"= {math.log(32_000):.1f}$",
        f"{0.02**2 * 768:.2f} at width 768, and {0.02**2 * 12_288:.1f} at",
    )
