"""How the time of one run is shared out."""

from hypothesis import given
from hypothesis import strategies as st

from autograder.sandbox.clock import Clock
from autograder.sandbox.limits import Limits

LIMIT = Limits().timeout


@given(st.lists(st.floats(0, 99), max_size=200))
def test_no_mix_of_slow_cells_passes_the_limit(wanted):
    clock, spent = Clock(LIMIT), 0.0
    for seconds in wanted:
        taken = min(seconds, clock.share())
        clock.charge(taken, 0, halted=taken < seconds)
        spent += taken
    assert spent <= LIMIT + 1e-9


@given(st.floats(0, 99))
def test_what_the_solution_takes_is_free_and_assured_whatever_went_before(usual):
    clock = Clock(LIMIT)
    clock.charge(usual, usual, halted=False)
    assert clock.share() == LIMIT / 3
    clock.charge(999, 0, halted=True)
    assert clock.share() == 0
    assert clock.assured(usual) > 3 * usual
