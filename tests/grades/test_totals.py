import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.grades.totals import cautions, totals
from autograder.model.errors import GraderError
from autograder.model.row import Row, Status


def rows(*scores, student="s"):
    """Each assignment is out of 10. A status stands for work that has no final score."""
    return [
        Row(
            student,
            "Synthetic",
            f"hw{n}",
            *((None, 10, s) if isinstance(s, Status) else (s, 10, Status.GRADED)),
        )
        for n, s in enumerate(scores)
    ]


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.integers(0, 10) | st.just(Status.MISSING), min_size=3, max_size=6),
    st.integers(0, 2),
)
def test_a_total_is_the_sum_of_the_best(scores, dropped):
    (found,) = totals(rows(*scores), {}, dropped)
    best = sorted(0 if score is Status.MISSING else score for score in scores)[dropped:]
    assert (found.total, found.max_total) == (sum(best), 10 * len(best))
    assert bool(cautions([found])) == (scores.count(Status.MISSING) > dropped)


@pytest.mark.parametrize(
    "status", [Status.NEEDS_MARKING, Status.FLAGGED, Status.UNREADABLE, Status.NO_NOTEBOOK]
)
def test_unfinished_work_is_never_dropped_or_counted_as_nothing(status):
    (found,) = totals(rows(10, 5, status), {}, 1)
    assert found.total is None
    assert cautions([found]) == ["No total yet (1):", "  s (Synthetic): hw2"]


def test_weights():
    (found,) = totals(rows(5, 8, Status.NEEDS_MARKING), {"hw0": 40, "hw1": 60, "hw2": 0}, 0)
    assert (found.total, found.max_total) == (20 + 48, 100)
    with pytest.raises(GraderError, match="no weight for hw1"):
        totals(rows(5, 8), {"hw0": 40}, 0)


def test_with_no_roster_a_person_is_whoever_has_a_row():
    found = totals(rows(5, 8) + rows(7, student="t"), {}, 0)
    assert [(each.total, each.rows["hw1"].status) for each in found] == [
        (13, "graded"),
        (7, "missing"),
    ]


def test_missing_is_no_zero_while_some_work_fits_nobody():
    (found,) = totals(rows(5, Status.MISSING), {}, 0, {("stranger", "hw1")})
    assert found.total is None
    assert "Some work on hw1 fits nobody" in cautions([found], {("stranger", "hw1")})[0]
