"""The file comes back byte for byte, but for the marks."""

import codecs
import csv
import io
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.export import PLATFORMS, fill_roster
from autograder.model.errors import GraderError
from autograder.output.formula import as_text
from tests.export.rosters import ROSTERS, row, two_rows

SEEDED = settings(derandomize=True, deadline=None, max_examples=100)
TEXT = st.text(
    st.sampled_from('ab é名 ,;\t|"\r\n=-<&') | st.characters(categories=["L"]), max_size=8
)


def written(table, **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, **dialect).writerows(table)
    return buffer.getvalue()


def parsed(text, separator=","):
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))


def _starts_as_utf8(save):
    return save("Ê\n").removeprefix(codecs.BOM_UTF8).startswith("Ê".encode())


@pytest.mark.parametrize("platform", PLATFORMS)
@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: ("\ufeff" + text).encode("utf-16-be"),
        lambda text: text.replace("\n", "\r").encode("cp1252"),
        lambda text: text.rstrip("\n").encode(),
        lambda text: ("Spring term\n\n" + text.replace("\n", "\n\n") + ",,,\n").encode(),
        lambda text: text.upper().encode(),
    ],
)
def test_only_the_marks_change(fill, platform, save):
    roster = ROSTERS[platform]
    output, summary = fill(platform, save(roster.format("", "")), two_rows(platform))
    # What Canvas could not read is saved afresh, which test_uploads.py covers.
    is_saved_afresh = any(note.startswith("Saved as UTF-8") for note in summary.notes)
    assert is_saved_afresh == (platform == "canvas" and not _starts_as_utf8(save))
    assert is_saved_afresh or output == save(roster.format("14.5", "20"))
    assert (summary.filled, summary.not_filled, summary.absent) == (2, [], [])


@pytest.mark.parametrize("platform", PLATFORMS)
def test_semicolons_and_decimal_commas(fill, platform):
    def save(*marks):
        table = parsed(ROSTERS[platform].format(*marks), "\t" if platform == "blackboard" else ",")
        table = [[c.replace(".", ",") if c[:1].isdigit() else c for c in line] for line in table]
        return written(table, delimiter=";")

    assert fill(platform, save("", ""), two_rows(platform))[0] == save("14.5", "20")


@pytest.mark.parametrize(
    ("points", "mark"),
    [("", "7.25"), ("0", "7.25"), ("3.00", "2.17"), ('"1,000.00"', "725"), ('"1,000"', "725")],
)
def test_points(fill, points, mark):
    roster = f"Student,ID,Section,HW (1)\nPoints Possible,,,{points}\nA,101,x"
    assert fill("canvas", roster, [row("101")])[0] == f"{roster},{mark}"


def test_a_translated_moodle_worksheet(fill):
    roster = (
        "ID,Vollständiger Name,Status,Bewertung,Bestwertung,Zuletzt geändert (Bewertung)\n"
        'Teilnehmer/in101,Synthetic Alpha,Abgegeben,{},"20,00",-\n'
        'Teilnehmer/in102,Synthetic Bêta,Abgegeben,{},"20,00",-\n'
    )
    output, _ = fill("moodle", roster.format("", ""), two_rows("moodle"))
    assert output == roster.format('"14,5"', "20")


@pytest.mark.parametrize(
    ("encoding", "word", "name"), [("cp1251", "Участник ", "Студент"), ("cp932", "参加者", "合成")]
)
def test_a_worksheet_in_a_local_code_page(fill, encoding, word, name):
    roster = f"ID,a,b,c,d,e\n{word}101,{name},-,{{}},20,-\n"
    output, _ = fill(
        "moodle", roster.format("").encode(encoding), [row("101", name, platform="moodle")]
    )
    assert output == roster.format("14.5").encode(encoding)


@SEEDED
@given(
    st.lists(st.tuples(TEXT, TEXT), min_size=1, max_size=4),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
)
def test_any_cells_survive(fill, people, separator, quoting):
    def save(mark):
        lines = [[name, str(n), section, mark] for n, (name, section) in enumerate(people, 1)]
        table = [["Last Name", "Username", "Section", "HW |1"], *lines]
        return written(table, delimiter=separator, quoting=quoting)

    rows = [row(str(n + 1), score=7.0, platform="blackboard") for n in range(len(people))]
    assert fill("blackboard", save(""), rows)[0] == save("7")


@SEEDED
@given(
    st.sampled_from(PLATFORMS), st.integers(0, 330), st.integers(0, 9), st.binary(max_size=4) | TEXT
)
def test_a_damaged_roster_is_filled_or_refused(fill, platform, at, cut, junk):
    data = ROSTERS[platform].format("", "").encode()
    data = data[:at] + (junk.encode() if isinstance(junk, str) else junk) + data[at + cut :]
    try:
        output, summary = fill(platform, data, two_rows(platform))
    except GraderError as error:
        assert str(error)
    else:
        assert summary.filled + len(summary.not_filled) == 2
        assert summary.filled or output == data or any("Saved as" in n for n in summary.notes)


@SEEDED
@given(TEXT)
def test_a_comment_stays_in_its_cell_and_is_no_formula(fill, comment):
    rows = [replace(line, comments=comment) for line in two_rows("moodle")]
    table = parsed(fill("moodle", ROSTERS["moodle"].format("", ""), rows)[0])
    assert [line[:-1] for line in table] == [
        line[:-1] for line in parsed(ROSTERS["moodle"].format("14.5", "20"))
    ]
    assert bool(table[1][-1]) == bool(comment.strip())
    assert not table[1][-1].startswith(("=", "-"))


@pytest.mark.parametrize("cell", ["=1+1", "+1", "-1", "@x", "  =1", "\t1", "\r1", "＝1"])
def test_as_text_guards_formulas(cell):
    assert as_text(cell) == f"'{cell}"


@pytest.mark.parametrize("cell", ["", "7.5", "a=b", "Synthetic Student 07"])
def test_as_text_leaves_the_rest(cell):
    assert as_text(cell) == cell


@pytest.mark.parametrize(
    ("roster", "message"),
    [
        (b"", "does not look like a file from Canvas"),
        (ROSTERS["moodle"].encode(), "does not look like a file from Canvas"),
        (b"PK\x03\x04", "workbook"),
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
        fill("canvas", roster, two_rows("canvas"))


def test_the_roster_is_never_the_output(tmp_path):
    roster, text = tmp_path / "roster.csv", ROSTERS["canvas"].format("", "").encode()
    roster.write_bytes(text)
    (tmp_path / "link.csv").symlink_to(roster)
    (tmp_path / "folder").mkdir()
    for output, message in [("link.csv", "roster itself"), ("folder", "Could not write")]:
        with pytest.raises(GraderError, match=message):
            fill_roster(two_rows("canvas"), roster, "canvas", tmp_path / output)
    assert roster.read_bytes() == text
    assert len(list(tmp_path.iterdir())) == 3
