import math

import numpy as np
import pytest

from tests.book.chapter_code import run_chapter


@pytest.fixture(scope="module")
def chapter(site):
    return run_chapter("convolutions", site)


def test_the_measured_fan_in_is_the_formulas(chapter):
    *_, formula, measured = chapter.table("groups formula measured", 5).T
    assert list(formula) == [64, 576, 576, 144, 9]
    assert measured == pytest.approx(formula, rel=0.05)


def test_the_leak_at_first_and_in_the_long_run(chapter):
    for size, first, long_run, _ in chapter.table("left after 20", 4)[:2]:
        means = chapter.variables.expected_maps(int(size), 80).mean(axis=(1, 2))
        assert (means[1], means[80] / means[79]) == pytest.approx((first, long_run), abs=5e-4)
    chapter.says(f"that is {first:.3f}.", f"= {first**20:.2f}$", f"factor is {long_run:.3f}.")
    assert round(means[20] / first**20) == 5
    assert chapter.variables.real == pytest.approx(means[:21], rel=0.25)


def test_the_map_settles_into_half_a_sine_wave(chapter):
    last, wave = chapter.variables.expected_maps(8, 80)[-1], np.sin(np.pi * np.arange(1, 9) / 9)
    assert last / last.max() == pytest.approx(np.outer(wave, wave) / wave.max() ** 2)


def test_the_stream_and_its_three_cures(chapter):
    found, blocks = chapter.variables, np.arange(17)
    assert found.plain == pytest.approx(2.0**blocks, rel=0.15)
    assert found.normalized == pytest.approx(1 + blocks, rel=0.1)
    assert found.scaled == pytest.approx((17 / 16) ** blocks, rel=0.1)
    assert found.zero == pytest.approx(1, rel=0.05)


def test_each_cure_learns_and_no_cure_overflows(chapter):
    rows = {words[0]: words[-2:] for words in chapter.printed if words[-1].endswith("%")}
    assert rows.pop("no") == ["0%", "0%"]
    assert list(rows) == ["scaled", "normalized", "zero"]
    assert min(int(score[:-1]) for scores in rows.values() for score in scores) > 80


def test_batch_norm_lets_the_gradient_grow(chapter):
    found, factor = chapter.variables, math.pi / (math.pi - 1)
    assert (found.stacked[1] / found.stacked[30]) ** (1 / 29) == pytest.approx(factor, rel=0.01)
    assert found.residual[1:] == pytest.approx(found.tamed, rel=0.1)
    chapter.says(f"= {factor:.3f} .", f"by {factor:.3f} a layer")


def test_the_exercises(chapter):
    assert chapter.variables.expected_maps(1, 1)[1] == pytest.approx(1 / 9)
    chapter.says(f"{1.25**4:.1f} in 4 blocks", rf"{1.25**100 / 1e9:.0f} \times 10^9")
