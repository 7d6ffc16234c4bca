"""Evidence of copying: what is listed, what is not, and who never sees it."""

import csv
import tomllib

import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.course.folder import Course
from autograder.notebooks import cells
from autograder.similar.compare import compare
from autograder.similar.evidence import Side
from autograder.similar.pieces import pieces_of
from autograder.similar.sources import Cell, Work
from benchmarks.similar import CLASSES, judge
from tests.browser import browser, page  # noqa: F401
from tests.course import ROOT, assignment, command, mistaken, save, template
from tests.term.small_course import SmallCourse, notebook

STUDENTS = tomllib.loads(CLASSES[0].read_text("utf-8"))


def listed(students, name="01-signal-spread", groups=()):
    is_code = {cells.grade_id(c): cells.is_code(c) for c in template(name).master.cells}
    works = [
        Work(
            student,
            [Cell(cell, text, is_code[cell]) for cell, text in answers.items() if cell in is_code],
            group="team" if student in groups else "",
        )
        for student, answers in students.items()
    ]
    cases = compare(Course.find(ROOT), assignment(name), works).cases
    return {frozenset([case[0].one.who, case[0].other.who]) for case in cases}


@pytest.mark.parametrize("path", CLASSES, ids=lambda path: path.stem)
def test_planted_copies_are_found_and_no_independent_pair(path):
    students = tomllib.loads(path.read_text("utf-8"))
    assert judge(listed(students, path.stem), students) == ([], [])


def test_what_is_plain_taught_or_shared_by_right_is_not_listed():
    plain = (ROOT / "solutions/01-signal-spread/answers/signal_spread/logarithms.py").read_text()
    chapter = (ROOT / "book/last-layer.md").read_text("utf-8")[400:1200]
    alike = {"signal_spread": plain}
    own = {"a": STUDENTS["s01"]["explain"], "b": STUDENTS["s02"]["explain"]}
    assert not listed({s: alike | {"explain": chapter + own[s]} for s in "ab"})
    assert listed(dict.fromkeys("ab", STUDENTS["s17"])) == {frozenset("ab")}
    assert not listed(dict.fromkeys("ab", STUDENTS["s17"]), groups="ab")


def test_a_ring_of_any_size_is_listed_though_each_changed_a_little():
    work = STUDENTS["s17"]
    ring = {f"r{n:02}": work | {"explain": f"{work['explain']} By {n}."} for n in range(30)}
    assert listed(ring) == {frozenset(["r00", student]) for student in list(ring)[1:]}


def test_the_same_file_or_added_cell_is_listed_however_plain(tmp_path):
    course = SmallCourse(tmp_path)
    course.hand_in("in/one/double.ipynb", words="It scales.")
    course.write("in/two/double.ipynb", (tmp_path / "in/one/double.ipynb").read_bytes())
    ids = {"three": "9f3ac1d7", "four": "9f3ac1d7", "five": "cell-4", "six": "cell-4"}
    for student, id_ in ids.items():
        work = notebook("double", "return 2 * x", f"By {student}.")
        work.cells.append(nbformat.v4.new_code_cell(f"print({len(student)})", id=id_))
        save(work, tmp_path / "in" / student / "double.ipynb")
    course.run("release --assignment double")
    for student in ("blank1", "blank2"):
        handout = (tmp_path / "release/double/double.ipynb").read_bytes()
        course.write(f"in/{student}/double.ipynb", handout)
    course.run("grade in")
    course.run("similar")
    pairs = [(row["student"], row["other"]) for row in course.table("grading/similar.csv")]
    assert sorted(pairs) == [("four", "three"), ("one", "two")]


def test_pastes_of_the_solution_are_each_listed_however_many():
    found = listed(dict.fromkeys("abcdefghi", template().solutions))
    ring = {frozenset(["a", student]) for student in "bcdefghi"}
    assert found == ring | {frozenset([student, "solution"]) for student in "abcdefghi"}


def test_names_quotes_and_layout_make_no_difference():
    one = 'def f(xs, n):\n    return [x**2 / n for x in xs if x != "he"]'
    other = "def f( values,count ):\n  return [(v ** 2.0)/count\n   for v in values if v!='he']"
    assert pieces_of(one, is_code=True)[0].runs == pieces_of(other, is_code=True)[0].runs != []


@given(st.text("ab_ 1.\n#'\"(=+é\r\0", max_size=80), st.booleans())
def test_any_text_is_marked_without_loss(text, is_code):
    for piece in pieces_of(text, is_code=is_code):
        side = Side("s", text, piece.spans(piece.covered_by(set(piece.runs[::3]))))
        assert "".join(part for part, _ in side.parts()) == text


def test_the_command_shows_both_sides_and_changes_nothing(tmp_path, page):  # noqa: F811
    def odd(code):
        return code.replace("input_spread**2", "input_spread**2 * 1.0371")

    markup = "<img src=x onerror=alert(1)> " + STUDENTS["s12"]["explain"]
    students = {
        "=source": STUDENTS["s12"] | {"explain": markup},
        "copy": STUDENTS["c04"],
        **{
            s: STUDENTS[s] | {"signal_spread": odd(STUDENTS[s]["signal_spread"])}
            for s in ("s02", "s04")
        },
        **{
            s: STUDENTS[s] | {"signal_spread": mistaken().replace("variance", s)}
            for s in ("s05", "s06")
        },
    }
    for student, answers in students.items():
        save(template().solved(answers), tmp_path / "class" / f"{student}.ipynb")
    out = tmp_path / "out"
    command("grade", tmp_path / "class", "--out", out, check=True)

    def seen_by_others():
        return {
            path: path.read_bytes() for path in [out / "grades.csv", *out.rglob("feedback.html")]
        }

    before = seen_by_others()
    assert "6 compared" in command("similar", "--from", out, check=True).stdout
    assert seen_by_others() == before
    with (out / "similar.csv").open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["assignment", "student", "other", "question", "evidence"]
    assert {tuple(row[1:4]) for row in rows if row[2] != "solution"} >= {
        ("'=source", "copy", "explain"),
        ("s02", "s04", "signal_spread"),
    }
    assert ["s05", "s06"] not in [row[1:3] for row in rows]

    page.goto((out / "similar.html").as_uri())
    assert page.locator("img").count() == 0
    left, right = page.locator(".sides:has-text('<img src=x') pre").all()
    assert left.bounding_box()["y"] == right.bounding_box()["y"]
    assert right.locator("mark").count() > 1
