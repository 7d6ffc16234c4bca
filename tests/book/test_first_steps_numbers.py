"""The chapter's prose against the stored runs, and a sample of those against fresh ones."""

import math

import numpy as np
import pytest

from initlab.language.model import LanguageModel
from initlab.language.runs import STORE, Run, stored
from initlab.language.starts import start
from initlab.language.sweeps import all_runs
from initlab.language.training import train
from tests.book.chapter_code import run_chapter


@pytest.fixture(scope="module")
def chapter():
    return run_chapter("first-steps")


def test_the_store_holds_just_the_listed_runs():
    results = [stored(**vars(run)) for run in all_runs()]
    assert len(results) == len(STORE.read_text("utf-8").splitlines())
    with pytest.raises(LookupError, match="is not stored"):
        stored("fan-in", 0.123)


@pytest.mark.parametrize(
    "run",
    [
        Run("torchtitan", 2**-8, seed=1),
        Run("fan-in", 2**-6, width=16, blocks=2),
        Run("fan-in", 2**-13, width=256, blocks=2, steps=1, warm_up=0, mu_p=True),
    ],
)
def test_a_stored_run_is_what_training_gives_now(run):
    then, now = stored(**vars(run)), train(run)
    assert now.moved == pytest.approx(then.moved, rel=0.01)
    assert now.losses[:5] == pytest.approx(then.losses[:5], rel=0.002)
    # Training magnifies the differences between processors.
    assert now.test_loss == pytest.approx(then.test_loss, abs=0.05)


@pytest.mark.parametrize(
    ("name", "spreads"),
    [
        ("GPT-2", [0.02, 0.02, 0.02, 0.02, 0.02 / 8**0.5, 0.02 / 8**0.5, 0.02]),
        ("torchtitan", [1, 0.02, 0.02, 0.01, 0.01, 0.01, 1 / 8]),
        ("nanochat", [0.8, 1 / 8, 0.05, 0.05, 0, 0, 0.001]),
    ],
)
def test_the_starts_are_those_of_the_chapters_table(name, spreads):
    model = LanguageModel(64, 4)
    start(model, name)
    second = model.blocks[1]
    layers = [model.table, second.key, second.gate, second.up, second.out, second.down, model.head]
    assert [layer.weight.std().item() for layer in layers] == pytest.approx(spreads, rel=0.07)


def test_the_race(chapter):
    race = chapter.variables.race
    formula, first, rate, final = np.array([chapter.numbers(name) for name in race]).T
    assert first == pytest.approx(formula, abs=0.05)
    assert set(np.argsort(first)[2:]) == set(np.argsort(final)[:2])
    assert rate[0] < rate[1:].min()
    assert race["GPT-2"][0] < race["nanochat"][0]
    assert race["GPT-2"][4] > race["nanochat"][4]
    adam, muon = chapter.numbers("Best final loss:")
    assert adam - muon >= np.ptp(final)
    chapter.says(f"= {math.log(128):.2f}$")


def test_small_blocks_catch_up_and_large_ones_are_worse_than_none(chapter):
    scaled, none = chapter.variables.scaled, chapter.variables.all_zero
    assert min(scaled) == scaled[4]
    assert max(scaled[:5]) < none < min(scaled[5:])


def test_warm_up_matters_in_the_wide_model_alone(chapter):
    found = chapter.variables
    assert chapter.numbers("First ratio:") == [0.25, 0.25]
    assert np.argmax(found.sudden.ratios) == 0
    assert max(found.warmed.ratios) < found.sudden.ratios[0] / 3
    assert max(found.sudden.losses) > 7.5
    assert np.diff(chapter.numbers("Width 256:")) > 0.3
    assert np.diff(chapter.numbers("Width 64:")) < 0


def test_the_coordinate_check(chapter):
    plain, mu_p = (
        {name: np.array([at[name] for at in changes]) for name in changes[0]}
        for changes in chapter.variables.moved.values()
    )
    assert plain["stream"] / plain["stream"][0] == pytest.approx([1, 4, 16, 64], rel=0.2)
    for level in (plain["embedding"], mu_p["embedding"], mu_p["stream"], mu_p["scores"][2:]):
        assert level == pytest.approx(level[0], rel=0.2)


def test_the_best_rate_moves_except_under_mu_p(chapter):
    found = chapter.variables
    plain, mu_p = ([found.best[m, n] for n in (16, 64, 256)] for m in (False, True))
    assert plain[0] > plain[1] > plain[2]
    assert max(mu_p) <= 2 * min(mu_p)
    for rate in found.tried:
        losses = [
            found.mean_loss("fan-in", rate, width=n, blocks=2, mu_p=True) for n in found.looks
        ]
        assert losses == sorted(losses, reverse=True)


def test_the_exercise(chapter):
    chapter.says(f"at {0.02 / 4} and the head at {0.02 / 16}, and both learn at {0.004 / 16}.")
