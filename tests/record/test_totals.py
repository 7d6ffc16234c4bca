import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.model.errors import GraderError
from autograder.model.row import Row, Status
from autograder.report.totals import cautions, totals


def rows(*scores, student="s", **more):
    """Each assignment is out of 10. A status stands for work that has no final score."""
    return [
        Row(
            student,
            "Synthetic",
            f"hw{n}",
            *((None, 10, s) if isinstance(s, Status) else (s, 10, Status.GRADED)),
            **more,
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


@pytest.mark.parametrize("status", [Status.NEEDS_MARKING, Status.UNREADABLE, Status.NO_NOTEBOOK])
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


def test_brightspaces_rows_join_by_the_students_number_and_name():
    sent = [(0, "11-700"), (0, "12-700"), (1, "11-800"), (1, "12-800")]
    everyone = [
        rows(n, n, student=id_, platform="brightspace")[hw] for n, (hw, id_) in enumerate(sent)
    ]
    assert [(each.student, each.total) for each in totals(everyone, {}, 0)] == [
        ("11-700", 2),
        ("12-700", 4),
    ]
