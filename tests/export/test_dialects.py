"""However a file was saved, its cells come back as they were, but for the marks."""

import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.model.errors import GraderError
from autograder.output.formula import as_text
from tests.export.platforms import table
from tests.export.rosters import ROSTERS, two_pieces, work

CANVAS = ROSTERS["canvas"].format("", "").encode()
BOTH = [("101", 14.5), ("102", 20)]
FEW = settings(max_examples=25)
TEXT = st.text(
    st.sampled_from('ab é名 ,;\t|"\r\n=-<&') | st.characters(categories=["L"]), max_size=8
)


def written(rows, **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, **dialect).writerows(rows)
    return buffer.getvalue()


def cells(text, platform):
    """Less the comments, which have tests of their own."""
    rows = table(text.lstrip("\ufeff"), "\t" if platform == "blackboard" else ",")
    width = -1 if platform in ("moodle", "blackboard") else None
    return [[cell.strip() for cell in row[:width]] for row in rows]


@pytest.mark.parametrize("platform", ROSTERS)
@pytest.mark.parametrize(
    ("change", "encoding"),
    [
        (str, "utf-8"),
        (str, "utf-8-sig"),
        (lambda text: text.replace("\n", "\r\n"), "utf-16"),
        (lambda text: "\ufeff" + text, "utf-16-be"),
        (lambda text: text.replace("\n", "\r"), "cp1252"),
        (lambda text: text.rstrip("\n"), "utf-8"),
        (lambda text: "Spring term\n\n" + text.replace("\n", "\n\n") + " \n", "utf-8"),
        (str.upper, "utf-8"),
    ],
    ids=range(8),
)
def test_only_the_marks_change(fill, platform, change, encoding):
    roster = change(ROSTERS[platform].format("", "")).encode(encoding)
    data = fill(roster, two_pieces(platform), all_columns=True).data
    expected = ROSTERS[platform].format("14.5", "20")
    # Canvas and Moodle are given UTF-8.
    text = data.decode("utf-8" if platform in ("canvas", "moodle") else encoding)
    assert cells(text, platform) == cells(
        expected.upper() if change is str.upper else expected, platform
    )


@pytest.mark.parametrize("platform", ["canvas", "brightspace"])
def test_semicolons_and_decimal_commas(fill, platform):
    def save(*marks):
        rows = cells(ROSTERS[platform].format(*marks), platform)
        rows = [[c.replace(".", ",") if c[:1].isdigit() else c for c in row] for row in rows]
        return written(rows, delimiter=";").encode()

    assert fill(save("", ""), two_pieces(platform), all_columns=True).data == save("14.5", "20")


@pytest.mark.parametrize(
    ("points", "mark"),
    [("", "7.25"), ("0", "7.25"), ("3.00", "2.17"), ('"1,000.00"', "725"), ('"1,000"', "725")],
)
def test_points(fill, points, mark):
    roster = f"Student,ID,Section,HW (1)\nPoints Possible,,,{points}\nA,101,x"
    assert fill(roster, [work("101")]).data.endswith(f"\nA,101,x,{mark}\r\n".encode())


def test_a_translated_moodle_worksheet(fill):
    roster = (
        "ID,Vollständiger Name,Status,Bewertung,Bestwertung,Zuletzt geändert (Bewertung)\n"
        'Teilnehmer/in101,Synthetic Alpha,Abgegeben,{},"20,00",-\n'
        'Teilnehmer/in102,Synthetic Bêta,Abgegeben,{},"20,00",-\n'
    )
    output = fill(roster.format("", ""), two_pieces("moodle")).data.decode()
    assert table(output) == table(roster.format('"14,5"', "20"))


@FEW
@given(
    st.lists(st.tuples(TEXT, TEXT), min_size=1, max_size=4),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
)
def test_any_cells_survive(fill, people, separator, quoting):
    def rows(mark):
        lines = [[a.strip(), str(n), b.strip(), mark] for n, (a, b) in enumerate(people, 1)]
        return [["Last Name", "Username", "Section", "HW |1"], *lines]

    pieces = [work(str(n + 1), score=7.0, platform="blackboard") for n in range(len(people))]
    filled = fill(written(rows(""), delimiter=separator, quoting=quoting), pieces, all_columns=True)
    assert table(filled.data.decode(), separator) == rows("7")


def marks_in(filled):
    header, *rows = table(filled.data.decode())
    return [(row[header.index("ID")], float(row[-1])) for row in rows]


@settings(max_examples=60)
@given(
    st.integers(CANVAS.index(b'"Alpha') - 1, len(CANVAS)),
    st.integers(0, 9),
    st.binary(max_size=4) | TEXT.map(str.encode),
)
def test_a_damaged_roster_never_gives_one_students_mark_to_another(fill, at, cut, junk):
    data = CANVAS[:at] + junk + CANVAS[at + cut :]
    try:
        filled = fill(data, two_pieces("canvas"), column="Signal spread")
    except GraderError as error:
        assert "roster.csv" in str(error)
    else:
        marks = marks_in(filled)
        assert marks in (BOTH, BOTH[:1], BOTH[1:])
        assert all(student in filled.said for student in {"101", "102"} - dict(marks).keys())


@pytest.mark.parametrize(
    ("old", "new", "marks", "told"),
    [
        (b"4.50", b"4.\xff", BOTH, "Wrote 2 marks"),
        (b"Quiz (11)", b"Qu1)", BOTH, "Wrote 2 marks"),
        (b",90\n", b"\n", BOTH, "Wrote 2 marks"),
        (b"20.00", b"2.00", [("101", 1.45), ("102", 2)], "scaled from 10 points to 2."),
        (b",102,", b",12,", BOTH[:1], "102 (Synthetic Bêta): 10/10"),
    ],
)
def test_damage_spares_the_marks_that_it_does_not_touch(fill, old, new, marks, told):
    filled = fill(CANVAS.replace(old, new), two_pieces("canvas"), column="Signal spread")
    assert marks_in(filled) == marks
    assert told in filled.said


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b",102,", b",101,", "lines 3 and 4 both have the id 101"),
        (b",90\n", b",90", "line 3: there are more cells than titles"),
        (b'"Alpha', b"Alpha", "line 3: there are more cells than titles"),
        (b"Signal spread", b"Sig", "No grade column is titled 'Signal spread'"),
    ],
)
def test_damage_that_could_misplace_a_mark_is_refused(fill, old, new, cause):
    with pytest.raises(GraderError, match=cause):
        fill(CANVAS.replace(old, new), two_pieces("canvas"), column="Signal spread")


@FEW
@given(TEXT)
def test_a_comment_stays_in_its_cell_and_is_no_formula(fill, comment):
    rows = table(
        fill(ROSTERS["moodle"].format("", ""), two_pieces("moodle", comment=comment)).data.decode()
    )
    assert [(row[0], row[3]) for row in rows[1:]] == [
        ("Participant 101", "14.5"),
        ("Participant 102", "20"),
    ]
    assert {len(row) for row in rows} == {6}
    assert rows[1][-1].startswith("7.25/10, which is 14.5/20 here.<br>")


@pytest.mark.parametrize("cell", ["=1+1", "+1", "-1", "@x", "  =1", "\t1", "\r1", "＝1"])
def test_as_text_guards_formulas(cell):
    assert as_text(cell) == f"'{cell}"


@pytest.mark.parametrize("cell", ["", "7.5", "a=b", "Synthetic Student 07"])
def test_as_text_leaves_the_rest(cell):
    assert as_text(cell) == cell


@pytest.mark.parametrize(
    ("roster", "message"),
    [
        (b"", "is not Canvas's gradebook export"),
        (ROSTERS["moodle"].encode(), "is not Canvas's gradebook export"),
        (b"PK\x03\x04", "not a workbook that can be read"),
        ("Student,ID\n".encode("utf-16-le"), "encoding"),
        (b'Student,ID,HW (1)\n"A,1,\n"B",2,\n', "line 2: a quotation mark"),
        (b"Student,ID,HW (1)\nA,1,\nB, C,2,5\n", "line 3: there are more cells"),
        (b"Student,ID,HW (1)\n", "no students"),
        (b"Student,ID,Section\nA,1,x\n", "no column for a grade"),
        (b"Student,ID,HW (1)\nPoints Possible,,ten\nA,101,\n", "'ten', which is not a number"),
        pytest.param(b"x" * 20_000_001, "limit of 20 MB", id="large"),
    ],
)
def test_a_file_that_cannot_be_filled_is_refused(fill, roster, message):
    with pytest.raises(GraderError, match=message):
        fill(roster, two_pieces("canvas"), platform="canvas")
