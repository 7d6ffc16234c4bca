"""Personal questions, from the setting to the grades, through the real commands."""

import contextlib
import io
import random
import re
import shutil
from itertools import combinations

import nbformat
import pytest
from nbformat import v4

from autograder.checks.catalogue import read_personal
from autograder.checks.personal import ID_CELL, Personal
from autograder.course.assignment import load_assignment
from autograder.course.folder import Course
from autograder.model.errors import GraderError
from autograder.notebooks import cells
from tests.course import FIRST, ROOT, command, filled, grades, save
from tests.grading.foreign import answer, cell_scores, check, nbgrader, write_course
from tests.records import automatic_scores

pytestmark = pytest.mark.slow

COMMON, OWN = 16, 6
MANUAL = (ROOT / "docs/personal-questions.md").read_text("utf-8")
EXAMPLE = re.search(r"```toml\n(.*?)```", MANUAL, re.DOTALL)[1]


def with_seed(root, name, seed):
    course = Course.find(root)
    course.config.Autograder.personal_seed = seed
    return load_assignment(course, name)


def as_a_student(template, student_id, code=None):
    """Runs the personal cells as a kernel would. Returns the names, and what the id cell shows."""
    source = {cells.grade_id(cell): cell.source for cell in template.released.cells}
    names, personal = cells.bare_namespace(), template.personal
    exec("\n".join(source.get(name, "") for name in ("setup", "checker", "probes")), names)
    with contextlib.redirect_stdout(io.StringIO()) as shown:
        exec(personal.id_cell(student_id), names)
    exec(code or personal.solutions[personal.version_for(student_id)], names)
    return names, shown.getvalue()


@pytest.mark.parametrize("name", Course.find(ROOT).assignment_names())
def test_every_assignment_has_a_part_that_teaches_and_counts(name):
    work = with_seed(ROOT, name, "a test")
    (template,) = work.templates
    personal, tests = template.personal, [q for q in template.manifest.questions if q.test]
    own = sum(asked.points for asked in tests if asked.id in personal.test_ids)
    assert own >= sum(asked.points for asked in tests) / 4
    assert len({version["yours"] for version in personal.frozen}) == 40

    visible = next(c for c in template.released.cells if cells.grade_id(c) == personal.test_ids[0])
    names, shown = as_a_student(template, "s123")
    exec(visible.source, names)
    number = personal.version_for("s123")
    assert " ".join(shown.split()).endswith(personal.frozen[number]["yours"])
    headings = "".join(path.read_text("utf-8") for path in (ROOT / "book").glob("*.md"))
    assert len(personal.question.mistakes) >= 5
    for mistake in personal.question.mistakes:
        exec(mistake.applied_to(personal.solutions[number]), names)
        with pytest.raises(AssertionError) as failed:
            exec(visible.source, names)
        assert failed.value.failure.mistake == mistake.name
        assert f"## {re.search('“(.*)”', mistake.section)[1]}\n" in headings


def test_versions_follow_the_seed_and_classmates_seldom_share_one():
    asked = read_personal(ROOT / "solutions" / FIRST)
    this_year, next_year = Personal(*asked, seed="2027"), Personal(*asked, seed="2028")
    # Handed-out notebooks rely on this draw, so it may never change.
    assert (this_year.stamp, this_year.version_for("s123")) == ("c518ac14", 28)
    assert len({this_year.version_for(typed) for typed in ("0042", " 42 ", 42)}) == 1
    assert this_year.version_for("AB 12") == this_year.version_for("ab12")

    ids = [f"s{number}" for number in random.Random(1).sample(range(10**6), 300)]
    now, later = ([p.choices[p.version_for(id_)] for id_ in ids] for p in (this_year, next_year))
    pairs = list(combinations(now, 2))
    assert sum(one == other for one, other in pairs) <= len(pairs) / 20
    assert sum(one == other for one, other in zip(now, later, strict=True)) <= len(ids) / 20


def test_a_class_is_graded_on_what_each_notebook_shows(tmp_path):
    shutil.copytree(ROOT / "solutions" / FIRST, tmp_path / "solutions" / FIRST)
    config = (ROOT / "nbgrader_config.py").read_text()
    (tmp_path / "nbgrader_config.py").write_text(config.replace('seed = ""', 'seed = "2027"'))
    (template,) = load_assignment(Course.find(tmp_path), FIRST).templates
    personal = template.personal

    def hand_in(student, typed, solves=None, shown="", code=""):
        own = personal.solutions[personal.version_for(solves or typed)]
        notebook = template.solved({ID_CELL: personal.id_cell(typed), personal.name: code or own})
        (cell,) = (cell for cell in notebook.cells if cells.grade_id(cell) == ID_CELL)
        if shown:
            cell.outputs = [v4.new_output("stream", text=as_a_student(template, shown)[1])]
        save(notebook, tmp_path / "class" / f"{student}.ipynb")

    adas = personal.solutions[personal.version_for("ada")]
    hand_in("ada", "ADA ", shown="ada")
    hand_in("mistyped", "mistpyed")
    hand_in("retyped", "retyped", solves="retpyed", shown="retpyed")
    hand_in("erased", "", solves="erased")
    hand_in("copier", "copier", solves="ada")
    hand_in("borrower", "ada")
    hand_in("switcher", "switcher", code=f"student_id = 'a' + 'da'\n{adas}")
    hand_in("paster", "paster", code=personal.part.solution)
    save(filled(), tmp_path / "class" / "early.ipynb")
    other_year = with_seed(tmp_path, FIRST, "2026").templates[0]
    save(other_year.solved(), tmp_path / "class" / "repeater.ipynb")

    said = command("grade", "class", cwd=tmp_path, check=True).stdout
    rows = grades(tmp_path / "grading")
    full = {"ada", "mistyped", "retyped", "erased", "borrower"}
    assert {s: row["score"] for s, row in rows.items()} == {
        student: str(COMMON + OWN * (student in full)) for student in rows
    }
    assert {s for s, row in rows.items() if "Check:" in row["note"]} == {"early", "repeater"}
    assert f"version {personal.version_for('ada') + 1}, for the id “ada”" in rows["ada"]["note"]
    assert "seems another's: borrower." in said
    assert "is that of ada" in rows["borrower"]["note"]
    page = (tmp_path / "grading/feedback/borrower" / FIRST / "feedback.html").read_text("utf-8")
    assert "is that of" not in page

    command("similar", cwd=tmp_path, check=True)
    listed = (tmp_path / "grading/similar.csv").read_text("utf-8")
    found = re.findall(r"^[^,]+,(\w+),(\w+),leaky_spread,.The answer is wrong", listed, re.M)
    assert sorted(found) == [("copier", "ada"), ("switcher", "ada")]

    (tmp_path / "nbgrader_config.py").write_text(config)
    assert "the course now has none" in command("grade", "class/ada.ipynb", cwd=tmp_path).stderr
    command("grade", "class/ada.ipynb", "--out", "afresh", cwd=tmp_path, check=True)
    assert "Check: This notebook has a personal part" in grades(tmp_path / "afresh")["ada"]["note"]


def foreign_course(root, catalogue=EXAMPLE):
    config = (
        "c.Autograder.personal_seed = 'spring'\n"
        "c.CourseDirectory.ignore = ['questions.toml']\n"
        "c.GenerateAssignment.preprocessors.prepend(['autograder.checks.freeze.FreezeChecks'])"
    )
    solution = "### BEGIN SOLUTION\nx = 1\n### END SOLUTION"
    write_course(root, answer("x", solution), check("one", 1, "assert x == 1"), config=config)
    (root / "source/ps1/questions.toml").write_text(catalogue, "utf-8")


def test_the_manuals_example_releases_and_stock_nbgrader_agrees(tmp_path):
    foreign_course(tmp_path)
    command("release", cwd=tmp_path, check=True)
    (template,) = load_assignment(Course.find(tmp_path), "ps1").templates
    released = nbformat.read(tmp_path / "release/ps1/work.ipynb", 4)
    nbformat.validate(released)
    assert "{{" not in "".join(c.source for c in released.cells if "zlib" not in c.source)
    wrong = {template.personal.name: template.personal.solutions[4]}
    for student, answers in {"right": {}, "wrong": wrong}.items():
        save(template.solved(answers, 3), tmp_path / "submitted" / student / "ps1/work.ipynb")
    command("grade", "submitted", cwd=tmp_path, check=True)
    assert [row["score"] for row in grades(tmp_path / "grading").values()] == ["5", "1"]
    nbgrader(tmp_path, "generate_assignment", "ps1", "--force")
    nbgrader(tmp_path, "autograde", "ps1")
    ours = automatic_scores(tmp_path / "grading", "ps1")
    assert cell_scores(tmp_path / "gradebook.db", "ps1") == ours


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("from = 2, to = 60", "from = 2, to = 9", "make 8 versions"),
        ("* {{ gain }}", "* {{ gian }}", "'gian' is undefined"),
        ("* {{ gain }}", "* ({{ gain }} > 30)", "pass each other's tests"),
        ("(fan_in):", "(fan_in, gain={{ gain }}):", "must stand between"),
        ("points = 2", "", "personal.points is missing"),
    ],
)
def test_an_author_is_told_what_to_mend(tmp_path, old, new, told):
    assert old in EXAMPLE
    foreign_course(tmp_path, EXAMPLE.replace(old, new))
    with pytest.raises(GraderError, match=told):
        load_assignment(Course.find(tmp_path), "ps1")
