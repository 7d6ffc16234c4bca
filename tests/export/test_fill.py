"""Whose mark goes where, and what is left alone."""

from dataclasses import replace

import pytest

from autograder.export import PLATFORMS
from autograder.model.errors import GraderError
from autograder.model.row import Status
from tests.export.rosters import ROSTERS, row, two_rows

CANVAS, MOODLE, BRIGHTSPACE = (ROSTERS[name] for name in ("canvas", "moodle", "brightspace"))


@pytest.mark.parametrize("status", [Status.NEEDS_MARKING, Status.UNREADABLE, Status.NO_NOTEBOOK])
def test_unfinished_work_is_listed_and_wipes_nothing(fill, status):
    rows = [replace(line, status=status) for line in two_rows("canvas")]
    output, summary = fill("canvas", CANVAS.format("", "12"), rows)
    assert output == CANVAS.format("", "12")
    assert summary.not_filled == [
        ("101 (Synthetic Alpha)", status.value),
        ("102 (Synthetic Bêta)", f"{status.value}; 12 in the file is kept"),
    ]


def test_the_summary(fill):
    rows = [
        row("101", "A\x1b[2J", 0.0, Status.FLAGGED, note="two notebooks", comments="See me"),
        row("999", platform="canvas"),
    ]
    output, summary = fill("canvas", CANVAS.format("3.00", "EX"), rows)
    assert output == CANVAS.format("0", "EX")
    assert summary.notes.pop().endswith("Add --only-column to leave them out.")
    assert summary.notes.pop().startswith("Cells left as the roster had them: 1.")
    assert summary.lines() == [
        f'Wrote 1 mark for 01-signal-spread in "Signal spread (12)" to {summary.output}.',
        "Marks are scaled from 10 points to 20.",
        "Comments with no place in this file: 1. They are in the feedback pages.",
        "Not filled in (1):",
        "  999: not found in the roster; the mark is 14.5",
        "Filled in, but check (2):",
        "  101 (A [2J): flagged (two notebooks)",
        "  101 (A [2J): 3.00 in the file is now 0",
        "In the roster, with no submission matched (1):",
        "  102 (Bêta, Synthetic)",
    ]


def test_an_excused_student_and_an_equal_mark_stay_as_written(fill):
    roster = CANVAS.format("EX", "20.00")
    output, summary = fill("canvas", roster, two_rows("canvas"))
    assert (output, summary.filled, summary.to_check) == (roster, 1, [])


@pytest.mark.parametrize("platform", PLATFORMS)
def test_plain_folders_match_by_login_or_name(fill, platform):
    rows = [row("S01"), row("synthetic_bêta", score=10.0)]
    output, _ = fill(platform, ROSTERS[platform].format("", ""), rows)
    assert output == ROSTERS[platform].format("14.5", "20")


def test_an_id_that_lost_its_zeros_in_a_spreadsheet(fill):
    output, _ = fill("canvas", CANVAS.format("", "").replace("007", "7"), [row("007")])
    assert output == CANVAS.format("14.5", "").replace("007", "7")


@pytest.mark.parametrize(
    ("platform", "roster", "rows", "reason"),
    [
        (
            "brightspace",
            BRIGHTSPACE.replace("Bêta", "Alpha"),
            two_rows("brightspace")[:1],
            "more than one line of the roster: 2, 3",
        ),
        (
            "brightspace",
            BRIGHTSPACE,
            [row("1", "Synthetic Alpha"), row("2", "Synthetic Alpha", None, Status.UNREADABLE)],
            "another submission also fits line 2",
        ),
        (
            "brightspace",
            BRIGHTSPACE,
            [row("7", "Someone Else", platform="brightspace")],
            "not found",
        ),
        ("canvas", CANVAS, [row("7", "Synthetic Alpha", platform="canvas")], "not found"),
        ("canvas", CANVAS, [row("101", "Someone Else", platform="moodle")], "not found"),
        ("canvas", CANVAS, [row("s01"), row("S01~0123abcd")], "another submission"),
        ("canvas", CANVAS.replace("008", "101"), [row("101")], "more than one line"),
        ("moodle", MOODLE, [row("101", "Group 1", platform="moodle")], "gives that id to"),
    ],
)
def test_no_guess_between_students(fill, platform, roster, rows, reason):
    output, summary = fill(platform, roster.format("", ""), rows)
    assert output == roster.format("", "")
    assert [reason in why for _, why in summary.not_filled] == [True] * len(rows)


def test_comments_fill_only_empty_cells(fill):
    rows = [replace(line, comments="- χ < 1\nGood") for line in two_rows("moodle")]
    roster = MOODLE.removesuffix("\n") + "Mine\n"
    output, summary = fill("moodle", roster.format("", "").encode("cp1252"), rows)
    expected = roster.replace("-,\n", '-,"&#45; &#967; &lt; 1<br>Good"\n').format("14.5", "20")
    assert output.decode("cp1252") == expected
    assert summary.to_check == [("102 (Synthetic Bêta)", "the comment already in the file is kept")]


def test_blackboard_replaces_its_placeholder_and_takes_a_comment(fill):
    roster = ROSTERS["blackboard"]
    rows = [row("s01", comments="Good", platform="blackboard")]
    output, summary = fill("blackboard", roster.format("Needs Grading", ""), rows)
    assert output == roster.replace('{0}"\t""', '14.5"\t"Good"').format("", "")
    assert summary.to_check == []


BOTH = [row("101"), row("101", score=2.0, assignment="02-simulate")]


def test_the_title_picks_the_assignment_and_the_column(fill):
    roster = CANVAS.replace("Quiz", "Signal spread quiz")
    assert fill("canvas", roster.format("", ""), BOTH)[0] == roster.format("14.5", "")


@pytest.mark.parametrize("title", ["Quiz (11)", "quiz"])
def test_a_named_column(fill, title):
    output, _ = fill("canvas", CANVAS.format("", ""), BOTH[1:], column=title)
    assert output == CANVAS.format("", "").replace("4.50", "1")


@pytest.mark.parametrize(
    ("roster", "rows", "column", "message"),
    [
        (CANVAS.replace("Quiz", "Lab 2: Simulate"), BOTH, None, "--assignment:\n  01.*\n  02"),
        (CANVAS.replace("Signal spread", "HW 1"), BOTH[:1], None, r"--column:\n  Quiz.*\n  HW 1"),
        (CANVAS, BOTH, "Quiz", "--assignment"),
        (CANVAS, BOTH, "Final Score", r"There are:\n  Quiz \(11\)"),
        (CANVAS, BOTH, "ID", "No grade column"),
        (CANVAS, [], None, "no grades"),
    ],
)
def test_an_open_choice_is_put_to_the_instructor(fill, roster, rows, column, message):
    with pytest.raises(GraderError, match=message):
        fill("canvas", roster.format("", ""), rows, column=column)


def test_moodle_tells_the_assignment_by_its_participants_or_the_file_name(fill):
    roster = MOODLE.format("", "")
    rows = [row("55", platform="moodle"), replace(BOTH[1], platform="moodle")]
    assert fill("moodle", roster, rows)[0] == MOODLE.format("4", "")
    assert fill("moodle", roster, BOTH, "Grades-ML-Simulate-77.csv")[0] == MOODLE.format("4", "")
