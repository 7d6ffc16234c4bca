from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.grades.policy import Lateness, Timing, load_policy
from autograder.model.errors import GraderError

HEAD = 'timezone = "America/New_York"\npenalty_per_day = 10\n[assignments.hw]\n'


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("policy") / "deadlines.toml"

    def run(text):
        path.write_text(text, encoding="utf-8")
        return load_policy(path)

    return run


def lateness(policy, assignment, student, time, flagged, aliases=()):
    timing = Timing((time,) if time else (), flagged_late=flagged)
    return policy.lateness(assignment, [student, *aliases], timing)


def fraction(policy, time, student="s01"):
    return lateness(policy, "hw", student, datetime.fromisoformat(time), False).fraction


def test_without_a_file_only_the_flag_is_shown(tmp_path):
    policy = load_policy(tmp_path / "deadlines.toml")
    assert lateness(policy, "hw", "s01", datetime(2099, 1, 1), False) == Lateness(0, "")
    assert lateness(policy, "hw", "s01", None, True) == Lateness(
        0, "late according to the platform"
    )


@pytest.mark.parametrize(
    ("time", "expected"),
    [
        ("2026-02-06 17:00:00", 0),
        ("2026-02-06 17:00:01", 0.1),
        ("2026-02-06 22:00:00Z", 0),
        ("2026-02-06 22:00:01Z", 0.1),
        ("2026-02-07 17:00:00", 0.1),
        ("2026-02-07 17:01:00", 0.2),
        ("2026-06-01 00:00:00", 1),
        ("9999-12-31 23:59:59", 1),
        ("0001-01-01 00:00:00", 0),
    ],
)
def test_each_day_begun_counts(load, time, expected):
    assert fraction(load(HEAD + 'due = "2026-02-06 17:00"'), time) == expected


def test_the_note_gives_the_evidence(load):
    policy = load("\ufeff" + HEAD + 'Due = "2026-02-06 17:00"\npenalty-per-day = "12.5%"')
    assert lateness(policy, "hw", "s01", datetime(2026, 2, 8, 3, tzinfo=UTC), False) == Lateness(
        0.25,
        "2 days late (submitted 2026-02-07 22:00 EST, due 2026-02-06 17:00 EST): "
        "25% of the maximum deducted",
    )


@pytest.mark.parametrize(
    ("due", "day_ends"),
    [("2026-03-07 17:00", "2026-03-08 21:00Z"), ("2026-10-31 17:00", "2026-11-01 22:00Z")],
)
def test_a_day_follows_the_clock_across_daylight_saving(load, due, day_ends):
    policy = load(HEAD + f'due = "{due}"\nextensions.s02 = 1')
    just_after = day_ends.replace("00Z", "01Z")
    assert [fraction(policy, day_ends), fraction(policy, just_after)] == [0.1, 0.2]
    assert [fraction(policy, day_ends, "s02"), fraction(policy, just_after, "s02")] == [0, 0.1]


@pytest.mark.parametrize(
    "due",
    [
        "2026-02-06",
        "2026-02-06T23:59:00",
        "2026-02-07T04:59:00Z",
        '"2026/02/06"',
        '"6 Feb 2026"',
        '"Friday, February 6th, 2026 at 11:59 pm"',
        '"2026-02-06 23:59 EST"',
        '"2026-02-07 06:59 UTC+2"',
    ],
)
def test_spellings_of_the_end_of_one_day(load, due):
    policy = load(HEAD + f"due = {due}")
    assert fraction(policy, "2026-02-06 23:59:59.5") == 0
    assert fraction(policy, "2026-02-07 00:00:00") == 0.1


@pytest.mark.parametrize("due", ["13/02/2026 5pm", "2/13/2026 17:00", "13.02.2026 17:00"])
def test_a_day_past_twelve_settles_the_order(load, due):
    policy = load(HEAD + f'due = "{due}"')
    assert [fraction(policy, f"2026-02-13 17:0{minute}") for minute in (0, 1)] == [0, 0.1]


def test_extensions_and_stated_days(load):
    policy = load(
        HEAD
        + 'due = 2026-02-06\n[assignments.hw.extensions]\nS.One = "2 days"\n3143 = 2026-02-10\n'
        "[assignments.hw.days_late]\n3144 = 3\n3145 = 0\n"
    )
    assert fraction(policy, "2026-02-09 12:00", "s.one") == 0.1
    assert fraction(policy, "2026-02-09 12:00", "3143") == 0
    assert fraction(policy, "2026-02-09 12:00", "3145") == 0
    assert lateness(policy, "hw", "3144", None, True).fraction == 0.3
    assert lateness(policy, "hw", "3145", None, True).note == "lateness waived by the instructor"
    flagged = lateness(policy, "hw", "3143", None, True)
    assert flagged.fraction == 0
    assert "extended to 2026-02-10 23:59 EST" in flagged.note
    assert policy.warnings(["hw"], ["s.ONE", "3143", "3144", "3145"]) == []
    assert policy.warnings(["hw1"], ["s.one", "3143", "3144"]) == [
        "deadlines.toml: no assignment is called 'hw'. Did you mean 'hw1'?",
        "deadlines.toml: hw names '3145', which is no student's id so far.",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD + 'due = "02/03/2026"', "could be 3 February or 2 March"),
        (HEAD + 'due = "6 March"', "four-digit year"),
        (HEAD + 'due = "13/03/26"', "four-digit year"),
        (HEAD + 'due = "March 2026"', "lacks a day"),
        (HEAD + 'due = "soon"', "not a date"),
        (HEAD + 'due = "Monday 6 Feb 2026"', "is a Friday"),
        (HEAD + 'due = "2026-03-08 02:30"', "clocks go forward"),
        (HEAD + 'due = "2026-11-01 01:30"', "clocks go back"),
        (HEAD + 'due = "2026-07-01 12:00 PST"', "not in EDT"),
        (HEAD + "due = 6 March 2026", "in quotes"),
        (HEAD + "dew = 2026-02-06\nextension = 1", "unknown key 'dew'"),
        (HEAD + "extension.s01 = 1", "Did you mean 'extensions'"),
        (HEAD + "penalty_per_day = 0.1", '"10%" or "0.1%"'),
        (HEAD + "penalty_per_day = -5", "from 0 to 100"),
        (HEAD + "penalty_per_day = nan", "from 0 to 100"),
        (HEAD + "extensions.s01 = 2", "no due date"),
        (HEAD + "due = 2026-02-06\nextensions.s01 = 2025-02-09", "before the due date"),
        (HEAD + "due = 2026-02-06\nextensions.s01 = 1.5", "whole number"),
        (HEAD + "days_late = {s01 = 1, S01 = 2}", "twice"),
        (HEAD + "excused = 7", "must be a list"),
        (HEAD + "days_late = 2", "must be a table"),
        ("[assignments.hw]\ndue = 2026-02-06", "needs a zone"),
        ('timezone = "Europe/Londn"', "Did you mean 'Europe/London'"),
        ('timezone = "EST"', "not a name such as"),
    ],
)
def test_what_is_unclear_is_refused_with_its_cause(load, text, message):
    with pytest.raises(GraderError, match=message):
        load(text)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.sampled_from([*"/-:. +T1", "2026", "02", "31", "pm", "Feb", "Z"]), max_size=10))
def test_any_due_date_is_read_or_refused(load, pieces):
    try:
        policy = load(HEAD + f'due = "{"".join(pieces)}"')
    except GraderError as error:
        assert "assignments.hw.due" in str(error)
    else:
        assert fraction(policy, "3100-01-01") == 1


def test_the_manuals_example(load):
    manual = (Path(__file__).parents[2] / "docs/deadlines.md").read_text(encoding="utf-8")
    policy = load(manual.split("```toml")[1].split("```")[0])
    handed_in = datetime(2026, 3, 7, 18, 30)
    assert lateness(policy, "01-signal-spread", "s01", handed_in, False).note in manual
    assert lateness(policy, "01-signal-spread", "3143", handed_in, False).fraction == 0


def test_later_work_never_loses_less(load):
    policy = load(HEAD + 'due = "2026-10-30 01:30"')
    start = datetime(2026, 10, 29, tzinfo=UTC)
    times = [start + timedelta(minutes=20 * step) for step in range(500)]
    fractions = [lateness(policy, "hw", "s01", time, False).fraction for time in times]
    assert fractions == sorted(fractions)
    assert len(set(fractions)) == 7


@pytest.mark.parametrize("extension", ["2", '"2026-02-08 17:00"', '"2026-02-08 09:00"'])
@pytest.mark.parametrize(("stated", "expected"), [(1, 0), (2, 0), (3, 0.1)])
def test_an_extension_comes_off_the_stated_days(load, extension, stated, expected):
    terms = f'due = "2026-02-06 17:00"\nextensions.s01 = {extension}\ndays_late.s01 = {stated}'
    late = lateness(load(HEAD + terms), "hw", "s01", None, True)
    assert late.fraction == expected
    assert "extended to 2026-02-08" in late.note


def test_an_extension_leaves_a_note_only_where_it_saved_marks(load):
    policy = load(HEAD + 'due = "2026-02-06 17:00"\nextensions."a@example.org" = 2')
    used, unused = (
        lateness(policy, "hw", "s01", datetime(2026, 2, day, 9), False, ["A@example.org"])
        for day in (8, 6)
    )
    assert used == Lateness(
        0,
        "on time by an extension "
        "(submitted 2026-02-08 09:00 EST, extended to 2026-02-08 17:00 EST)",
    )
    assert unused == Lateness()


def test_seconds_are_shown_where_they_decide(load):
    policy = load(HEAD + 'due = "2026-02-06 17:00"')
    late = lateness(policy, "hw", "s01", datetime(2026, 2, 6, 17, 0, 30), False)
    assert "submitted 2026-02-06 17:00:30 EST, due 2026-02-06 17:00 EST" in late.note


def test_each_deadline_is_read_back(load):
    policy = load(HEAD + 'due = "2026-03-06 5:00"\nextensions.s01 = 2026-03-09')
    assert policy.understood("hw") == [
        "hw is due on Friday 6 March 2026 at 05:00 EST (5:00 am). Lateness costs 10% a day.",
        "  s01 has until Monday 9 March 2026 at 23:59 EDT (11:59 pm).",
    ]
    assert policy.understood("other") == ["deadlines.toml has no deadline for other."]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("deadlines.toml", ""),
        ("deadlines.toml", "penalty_per_day = 10"),
        ("deadlines.toml.txt", HEAD),
        ("deadline.toml", HEAD),
        ("deadlines.txt", HEAD),
    ],
)
def test_a_file_that_deducts_nothing_draws_a_warning(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    (warning,) = load_policy(tmp_path / "deadlines.toml").warnings(["hw"], [])
    assert warning.startswith(name)
    assert "nothing is deducted" in warning
