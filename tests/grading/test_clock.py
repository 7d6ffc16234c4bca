"""How the time of one run is shared out."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.sandbox.clock import Clock
from autograder.sandbox.limits import Limits

LIMIT = Limits().timeout


def test_endless_cells_get_a_third_then_a_ninth_and_never_half_of_the_limit_in_all():
    clock, shares = Clock(27), []
    for _ in range(20):
        shares.append(clock.share())
        clock.charge(shares[-1], 0, halted=True)
    assert shares[:4] == pytest.approx([9, 3, 1, 1 / 3])
    assert sum(shares) < 27 / 2


@given(st.lists(st.floats(0, LIMIT / 2), min_size=1, max_size=12))
def test_whatever_went_before_a_cell_gets_some_time_and_leaves_most_of_it(wanted):
    clock, spent, has_halted = Clock(LIMIT), 0.0, False
    for seconds in wanted:
        taken = min(seconds, clock.share())
        clock.charge(taken, 0, halted=taken < seconds)
        spent, has_halted = spent + taken, has_halted or taken < seconds
        third = (LIMIT - spent) / 3
        if has_halted:
            assert 0 < clock.share() <= third / 2 + 1e-9
        else:
            assert clock.share() == pytest.approx(third)


@given(st.floats(0, 99))
def test_what_the_solution_takes_is_free_and_assured_whatever_went_before(usual):
    clock = Clock(LIMIT)
    clock.charge(usual, usual, halted=False)
    assert clock.share() == LIMIT / 3
    clock.charge(999, 0, halted=True)
    assert clock.share() == 0
    assert clock.assured(usual) > 3 * usual
