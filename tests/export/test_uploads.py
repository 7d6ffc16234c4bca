"""Each upload, as the platform's importer takes it."""

import csv
import io
from dataclasses import replace

import pytest

from autograder.export import write_feedback_zip
from autograder.model.errors import GraderError
from tests.export.platforms import Canvas, Moodle, blackboard_reads, brightspace_reads, table
from tests.export.rosters import ROSTERS, row, two_rows

QUIZ, SPREAD = "Quiz (11)", "Signal spread (12)"


@pytest.fixture
def canvas():
    people = {"101": ("Alpha, Synthetic", "s01"), "102": ("Bêta, Synthetic", "s02")}
    return Canvas(people, {QUIZ: 5, SPREAD: 20})


@pytest.fixture
def moodle():
    names = {"101": "Synthetic Alpha", "102": "Synthetic Bêta", "103": "Synthetic Gamma"}
    return Moodle({n: (name, f"{n}@example.org", "") for n, name in names.items()}, 20)


@pytest.mark.parametrize("only_column", [True, False])
def test_mondays_roster_spares_tuesdays_quiz_only_with_the_flag(fill, canvas, only_column):
    monday = canvas.export()
    canvas.marks["101", QUIZ] = 4
    output, summary = fill("canvas", monday, two_rows("canvas"), only_column=only_column)
    canvas.upload(output)
    quiz = {("101", QUIZ): 4} if only_column else {}
    assert canvas.marks == {("101", SPREAD): 14.5, ("102", SPREAD): 20, **quiz}
    assert any("--only-column" in note for note in summary.notes) != only_column


@pytest.mark.parametrize("only_column", [True, False])
@pytest.mark.parametrize(
    ("separator", "encoding", "above", "is_rewritten"),
    [
        (",", "utf-8-sig", "", False),
        (";", "utf-8", "", False),
        ("\t", "utf-16", "", True),
        ("|", "utf-8", "", True),
        (";", "cp1252", "", True),
        (",", "utf-8", "Spring term\n\n", True),
    ],
)
def test_canvas_reads_a_roster_however_it_was_saved(
    fill, canvas, separator, encoding, above, is_rewritten, only_column
):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(table(canvas.export().decode()))
    roster = (above + text.getvalue()).encode(encoding)
    output, summary = fill("canvas", roster, two_rows("canvas"), only_column=only_column)
    canvas.upload(output)
    assert canvas.marks == {("101", SPREAD): 14.5, ("102", SPREAD): 20}
    assert any("Saved as UTF-8" in note for note in summary.notes) == is_rewritten


def test_moodle_takes_a_second_upload_only_in_the_order_advised(fill, moodle):
    first = moodle.export()
    moodle.upload(fill("moodle", first, two_rows("moodle"))[0])
    mended = [replace(line, score=9.0) for line in two_rows("moodle")]
    stale, summary = fill("moodle", first, mended, only_column=True)
    moodle.upload(stale)
    assert moodle.marks == {"101": 14.5, "102": 20}
    assert any("download it afresh" in note for note in summary.notes)
    moodle.upload(fill("moodle", moodle.export(), mended)[0])
    assert moodle.marks == {"101": 18, "102": 18}


def test_a_mark_that_moodle_would_skip_is_not_counted_as_written(fill, moodle):
    rows = [two_rows("moodle")[0], replace(two_rows("moodle")[1], score=11.0)]
    output, summary = fill("moodle", moodle.export(), rows)
    moodle.upload(output)
    assert summary.filled == len(moodle.marks) == 1
    assert summary.not_filled == [
        ("102 (Synthetic Bêta)", "Moodle skips a mark above its maximum of 20; the mark is 22")
    ]


def test_a_moodle_groups_mark_and_feedback_reach_its_members_alone(fill, moodle, tmp_path):
    for member in ("101", "102"):
        moodle.people[member] = (*moodle.people[member][:2], "Team_1")
    # The group's number is also a participant's.
    origin = "Team 1_103_assignsubmission_file/a.ipynb"
    work = row("103", "Team 1", platform="moodle", origin=origin)
    output, summary = fill("moodle", moodle.export(), [work])
    moodle.upload(output)
    assert moodle.marks == {"101": 14.5, "102": 14.5}
    (tmp_path / "page.html").write_text("Good")
    pages = [(match, tmp_path / "page.html") for match in summary.matches]
    assert write_feedback_zip(pages, "moodle", tmp_path / "feedback.zip") == 0
    assert moodle.upload_feedback(tmp_path / "feedback.zip") == {"101": b"Good", "102": b"Good"}


@pytest.mark.parametrize(
    ("titles", "word"),
    [
        ("Identifiant,Statut,Note,Note maximale,Dernière modification (note)", "Participant"),
        ("Identifier,Status,Grade,Maximum Grade,Last modified (grade)", "Participant "),
        ("Tunniste,Tila,Arvosana,Enimmäisarvosana,Muokattu", "Osallistuja "),
    ],
)
def test_a_blind_worksheet_in_any_language(fill, titles, word):
    roster = f"{titles}\n{word}51,Remis,{{}},20.00,-\n{word}52,Pas de travail,,20.00,-\n"
    output, summary = fill(
        "moodle", roster.format(""), [row("51", word.strip(), platform="moodle")]
    )
    assert (output, summary.absent) == (roster.format("14.5"), ["52"])


def test_blackboard_gets_one_column_with_its_id(fill):
    roster = ROSTERS["blackboard"].format("", "").encode()
    output, _ = fill("blackboard", roster, two_rows("blackboard"), only_column=True)
    assert blackboard_reads(output) == {("s01", "660463"): "14.5", ("s02", "660463"): "20"}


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
        fill("blackboard", roster, two_rows("blackboard"))


def test_brightspace_gets_one_item_and_its_line_ends(fill):
    roster = ROSTERS["brightspace"].format("", "").replace(",#\n", ",3,#\n")
    roster = roster.replace(",End", ",Quiz Points Grade,End").encode()
    rows = two_rows("brightspace")
    output, _ = fill("brightspace", roster, rows, column="Homework 1", only_column=True)
    assert brightspace_reads(output) == {
        ("#s01", "Homework 1"): "14.5",
        ("#s02", "Homework 1"): "20",
    }
