"""Whose mark goes where, and what is left alone."""

import pytest

from autograder.model.errors import GraderError
from autograder.model.note import Kind
from autograder.model.row import Status
from tests.export.platforms import table
from tests.export.rosters import ROSTERS, two_pieces, work

CANVAS, MOODLE, BRIGHTSPACE = (ROSTERS[name] for name in ("canvas", "moodle", "brightspace"))
MARK_COLUMN = {"canvas": -1, "moodle": 3, "blackboard": 3, "brightspace": -2}


def marks(filled, platform="canvas"):
    """By the family name of each student who has a row."""
    rows = table(filled.data.decode(), "\t" if platform == "blackboard" else ",")[1:]
    return {"Alpha" if "Alpha" in str(row) else "Bêta": row[MARK_COLUMN[platform]] for row in rows}


@pytest.mark.parametrize(
    ("unfinished", "told"),
    [
        ({"score": None}, "Held back until you run `autograder mark` (1): 102."),
        (
            {"notes": [Kind.NOTEBOOK_MISSING.note(flag=True)]},
            "Held back (1):\n  102 (Bêta, Synthetic): flagged",
        ),
        ({"problem": Status.UNREADABLE}, "102 (Bêta, Synthetic): unreadable"),
        ({"problem": Status.NO_NOTEBOOK}, "102 (Bêta, Synthetic): no-notebook"),
    ],
)
def test_only_final_marks_leave_and_the_rest_are_listed(fill, unfinished, told):
    first, second = two_pieces("canvas", origin="a_101_7001_a.html")
    filled = fill(CANVAS.format("", ""), [first, second | unfinished])
    assert filled.data.decode().splitlines() == [
        "Student,ID,SIS User ID,SIS Login ID,Section,Signal spread (12)",
        '"Alpha, Synthetic",101,007,s01,A,14.5',
    ]
    assert list(filled.pages) == ["a_101_7001_feedback-01-signal-spread.html"]
    assert told in filled.said


@pytest.mark.parametrize("saved", ["101.0", "101.00", "'101"])
@pytest.mark.parametrize("all_columns", [False, True])
def test_an_id_goes_back_without_what_a_spreadsheet_added(fill, saved, all_columns):
    roster = CANVAS.format("", "").replace(",101,", f",{saved},")
    assert b",101,007," in fill(roster, two_pieces("canvas"), all_columns=all_columns).data


def test_an_excused_student_and_an_equal_mark_are_not_sent(fill):
    filled = fill(CANVAS.format("EX", "20.00"), two_pieces("canvas"))
    assert marks(filled) == {}
    assert "101 (Alpha, Synthetic): EX in the file is kept" in filled.said


def test_a_mark_that_we_never_sent_is_kept_until_it_is_adopted_or_overwritten(fill):
    first = fill(CANVAS.format("", ""), two_pieces("canvas"))
    raised, better = (
        CANVAS.format("17", "20"),
        two_pieces("canvas", score=9.0, serial=9)[1:],
    )
    kept = fill(raised, [], after=first)
    assert (marks(kept), kept.pages) == ({}, {})
    assert "101 (Alpha, Synthetic): 17 there, 14.5 here" in kept.said
    assert marks(fill(raised, [], after=first, overwrite=["s01"])) == {"Alpha": "14.5"}
    adopted = fill(raised, better, after=first, adopt=["all"])
    assert "Kept" not in adopted.said
    assert '101,"Alpha, Synthetic",01-signal-spread,8.5,10,graded' in (
        first.root / "grading/grades.csv"
    ).read_text("utf-8")


def test_a_page_goes_again_until_the_platform_has_its_mark(fill):
    first = fill(CANVAS.format("", ""), [work("101")])
    assert len(first.pages) == 1
    assert fill(CANVAS.format("", ""), [], after=first).pages == first.pages
    assert not fill(CANVAS.format("14.5", ""), [], after=first).pages


def test_a_mark_of_ours_is_replaced_by_a_newer_one_even_in_an_old_file(fill):
    first = fill(CANVAS.format("", ""), [work("101", score=5.0)])
    second = fill(CANVAS.format("10", ""), [work("101", score=6.0)], after=first)
    assert marks(second) == {"Alpha": "12"}
    assert marks(fill(CANVAS.format("12", ""), [], after=first, resend=True)) == {"Alpha": "12"}


@pytest.mark.parametrize("platform", ROSTERS)
def test_plain_folders_match_by_login_or_name(fill, platform):
    filled = fill(
        ROSTERS[platform].format("", ""), [work("S01"), work("synthetic_bêta", score=10.0)]
    )
    assert marks(filled, platform) == {"Alpha": "14.5", "Bêta": "20"}


def test_an_id_that_lost_its_zeros_in_a_spreadsheet(fill):
    assert marks(fill(CANVAS.format("", "").replace("007", "7"), [work("007")])) == {
        "Alpha": "14.5"
    }


@pytest.mark.parametrize(
    ("roster", "doubtful"),
    [
        (BRIGHTSPACE + "#009,#s03,Alpha,Synthetic,,#\n", two_pieces("brightspace")[:1]),
        (BRIGHTSPACE, [work(n, "Synthetic Alpha", platform="brightspace") for n in ("1-9", "2-9")]),
        (BRIGHTSPACE, [work("7-1", "Someone Else", platform="brightspace")]),
        (CANVAS, [work("7", "Synthetic Alpha", platform="canvas")]),
        (CANVAS, [work("101", "Someone Else", platform="moodle")]),
        (CANVAS, [work("s01"), work("S01~0123abcd")]),
        (CANVAS.replace("008", "101"), [work("101")]),
        (MOODLE, [work("101", "Group 1", platform="moodle")]),
    ],
    ids=range(8),
)
def test_no_guess_between_students(fill, roster, doubtful):
    sure = (
        work("102", "Synthetic Bêta", 10, platform="moodle")
        if roster is MOODLE
        else work("s02", score=10)
    )
    filled = fill(roster.format("", ""), [*doubtful, sure])
    assert ("14.5" in filled.data.decode(), len(table(filled.data.decode()))) == (False, 2)
    assert "fits no line" in filled.said or "Held back (1)" in filled.said


def test_our_comment_is_kept_current_and_the_staffs_is_never_touched(fill):
    first = fill(MOODLE.format("", ""), two_pieces("moodle", comment="- χ < 1", serial=1))
    _, alpha, _ = table(first.data.decode())
    assert alpha[-1] == (
        "7.25/10, which is 14.5/20 here.<br>Marks were lost on: Part 1 (7.25/10).<br>"
        "- &#967; &lt; 1<br>Your feedback page has the details."
    )
    flattened = "7.25/10, which is 14.5/20 here. Marks were lost on: Part 1 (7.25/10). - χ < 1 "
    header, one, two = MOODLE.format("14.5", "").splitlines()
    roster = f'{header}\n{one}"{flattened}Your feedback page has the details."\n{two}See me.\n'
    second = fill(
        roster, [two_pieces("moodle", serial=5, score=10, comment="Mended.")[0]], after=first
    )
    assert [row[3:] for row in table(second.data.decode())[1:]] == [
        ["20", "-", "10/10, which is 20/20 here.<br>Mended.<br>Your feedback page has the details."]
    ]
    assert (first.root / "out-marks-only.csv").read_text("utf-8").splitlines() == [
        "Identifier,Full name,Email address,Grade,Last modified (grade)",
        "Participant 102,Synthetic Bêta,s02@example.org,20,-",
    ]


def test_blackboard_replaces_its_placeholder_and_takes_a_comment(fill):
    roster = ROSTERS["blackboard"].format("Needs Grading", "")
    filled = fill(roster, [work("s01", comment="Good", platform="blackboard")])
    (_, (*_, mark, comment)) = table(filled.data.decode(), "\t")
    assert (mark, "<br>Good<br>" in comment) == ("14.5", True)


BOTH = [work("101"), work("101", score=2.0, assignment="02-simulate")]


def test_the_title_picks_the_assignment_and_the_column(fill):
    filled = fill(CANVAS.replace("Quiz", "Signal spread quiz").format("", ""), BOTH)
    assert (marks(filled), b"(12)" in filled.data) == ({"Alpha": "14.5"}, True)


@pytest.mark.parametrize("title", ["Quiz (11)", "quiz"])
def test_a_named_column(fill, title):
    filled = fill(CANVAS.format("", "").replace("4.50", ""), BOTH[1:], column=title)
    assert (marks(filled), b"Quiz" in filled.data) == ({"Alpha": "1"}, True)


@pytest.mark.parametrize(
    ("roster", "pieces", "column", "message"),
    [
        (CANVAS.replace("Quiz", "Lab 2: Simulate"), BOTH, None, "--assignment:\n  01.*\n  02"),
        (CANVAS.replace("Signal spread", "HW 1"), BOTH[:1], None, r"--column:\n  Quiz.*\n  HW 1"),
        (CANVAS, BOTH, "Quiz", "--assignment"),
        (CANVAS, BOTH, "Final Score", r"There are:\n  Quiz \(11\)"),
        (CANVAS, BOTH, "ID", "No grade column"),
        (CANVAS, [], None, "no grades"),
        (CANVAS.replace("Quiz (11)", "Notes"), BOTH[1:], None, "seems to be for 01-signal-spread"),
        (CANVAS, [work("999")], None, "Nobody in .* has work"),
        ("student,name\ns01,A\n", BOTH, None, "not a file that a platform takes back"),
    ],
    ids=range(9),
)
def test_an_open_choice_is_put_to_the_instructor(fill, roster, pieces, column, message):
    with pytest.raises(GraderError, match=message):
        fill(roster.format("", ""), pieces, column=column)


def test_moodle_tells_the_assignment_by_its_participants_or_the_file_name(fill):
    roster, alpha = MOODLE.format("", ""), {"name": "Synthetic Alpha", "platform": "moodle"}
    by_number = fill(roster, [work("55", **alpha), BOTH[1] | alpha])
    by_name = fill(
        roster, [each | {"student": "s01"} for each in BOTH], "Grades-ML-Simulate-77.csv"
    )
    assert marks(by_number, "moodle") == marks(by_name, "moodle") == {"Alpha": "4"}
