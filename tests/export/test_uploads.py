"""Each upload, as the platform's importer takes it."""

import csv
import io

import pytest

from autograder.model.errors import GraderError
from tests.export.platforms import Canvas, Moodle, blackboard_reads, brightspace_reads, table
from tests.export.rosters import ROSTERS, two_pieces, work

QUIZ, SPREAD = "Quiz (11)", "Signal spread (12)"


@pytest.fixture
def canvas():
    people = {"101": ("Alpha, Synthetic", "s01"), "102": ("Bêta, Synthetic", "s02")}
    return Canvas(people, {QUIZ: 5, SPREAD: 20})


@pytest.fixture
def moodle():
    names = {"101": "Synthetic Alpha", "102": "Synthetic Bêta", "103": "Synthetic Gamma"}
    return Moodle({n: (name, f"{n}@example.org", "") for n, name in names.items()}, 20)


@pytest.mark.parametrize("all_columns", [False, True])
def test_mondays_roster_spares_tuesdays_marks_by_default(fill, canvas, all_columns):
    monday = canvas.export()
    canvas.marks = dict(tuesday := {("101", QUIZ): 4, ("102", SPREAD): 11})
    filled = fill(monday, two_pieces("canvas")[:1], all_columns=all_columns)
    canvas.upload(filled.data)
    assert canvas.marks == {("101", SPREAD): 14.5} | ({} if all_columns else tuesday)
    assert ("can undo marks" in filled.said) == all_columns


@pytest.mark.parametrize(
    ("separator", "encoding", "above"),
    [
        (",", "utf-8-sig", ""),
        (";", "utf-8", ""),
        ("\t", "utf-16", ""),
        ("|", "utf-8", ""),
        (";", "cp1252", ""),
        (",", "utf-8", "Spring term\n\n"),
    ],
)
def test_canvas_reads_a_roster_however_it_was_saved(fill, canvas, separator, encoding, above):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(table(canvas.export().decode()))
    canvas.upload(fill((above + text.getvalue()).encode(encoding), two_pieces("canvas")).data)
    assert canvas.marks == {("101", SPREAD): 14.5, ("102", SPREAD): 20}


def test_moodle_takes_a_second_upload_from_a_fresh_worksheet(fill, moodle):
    first = fill(moodle.export(), two_pieces("moodle", serial=1))
    moodle.upload(first.data)
    assert moodle.marks == {"101": 14.5, "102": 20}
    moodle.upload(fill(moodle.export(), two_pieces("moodle", serial=2, score=10), after=first).data)
    assert moodle.marks == {"101": 20, "102": 20}


def test_a_mark_that_moodle_would_drop_is_held(fill, moodle):
    first, second = two_pieces("moodle")
    filled = fill(moodle.export(), [first, second | {"score": 11.0}])
    moodle.upload(filled.data)
    assert moodle.marks == {"101": 14.5}
    assert "(Synthetic Bêta): 22 is above the maximum" in filled.said


def test_a_moodle_teams_mark_and_feedback_reach_its_members_alone(fill, moodle):
    for member, team in {"101": "Team_1", "102": "Team_1", "103": "Team 2"}.items():
        moodle.people[member] = (*moodle.people[member][:2], team)
    moodle.teams = {"103": "Team_1", "101": "Team 2"}  # Their numbers are also participants'.
    filled = fill(moodle.export(), [work("103", "Team 1", platform="moodle")])
    moodle.upload(filled.data)
    assert moodle.marks == {"101": 14.5, "102": 14.5}
    assert list(filled.pages) == ["Team 1_103_assignsubmission_file/feedback-01-signal-spread.html"]
    assert list(moodle.upload_feedback(filled.root / "feedback.zip")) == ["101", "102"]


@pytest.mark.parametrize(
    ("titles", "word"),
    [
        ("Identifiant,Statut,Note,Note maximale,Dernière modification (note)", "Participant"),
        ("Tunniste,Tila,Arvosana,Enimmäisarvosana,Muokattu", "Osallistuja "),
    ],
)
def test_a_blind_worksheet_in_any_language(fill, titles, word):
    roster = f"{titles}\n{word}51,Remis,,20.00,-\n{word}52,Pas de travail,,20.00,-\n"
    filled = fill(roster, [work("51", word.strip(), platform="moodle")])
    assert filled.data.decode() == f"{titles}\r\n{word}51,Remis,14.5,20.00,-\r\n"


def test_blackboard_gets_one_column_with_its_id(fill):
    filled = fill(ROSTERS["blackboard"].format("", ""), two_pieces("blackboard"))
    assert blackboard_reads(filled.data) == {("s01", "660463"): "14.5", ("s02", "660463"): "20"}
    assert list(filled.pages) == [f"by-hand/01-signal-spread/s0{n}.html" for n in (1, 2)]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("20 Score] |66", "20 Percentage] |66", "shown as Percentage.*Primary Display"),
        ("20 Score] |66", "20 Letter] |66", "shown as Letter"),
        ("Username", "Benutzername", "language set to English"),
    ],
)
def test_blackboard_columns_that_cannot_be_filled_in_points(fill, old, new, cause):
    roster = ROSTERS["blackboard"].format("", "").replace(old, new)
    with pytest.raises(GraderError, match=cause):
        fill(roster, two_pieces("blackboard"), platform="blackboard")


def test_brightspace_gets_one_item_and_its_line_ends(fill):
    roster = ROSTERS["brightspace"].format("", "").replace(",#\n", ",3,#\n")
    roster = roster.replace(",End", ",Quiz Points Grade,End")
    filled = fill(roster, two_pieces("brightspace"), column="Homework 1")
    assert brightspace_reads(filled.data) == {
        ("#s01", "Homework 1"): "14.5",
        ("#s02", "Homework 1"): "20",
    }
