"""Reruns, killed runs, two runs at once, and changes to the tests in mid-term."""

import codecs
import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress

import nbformat
import psutil
import pytest

import autograder
from autograder.commands.term import open_term
from autograder.course.folder import Course
from tests.course import FIRST, ROOT, filled, grades, mistaken, process, save, template
from tests.grading.edits import append, cell, code, insert, remove
from tests.records import give_mark

pytestmark = pytest.mark.slow


@pytest.fixture
def course(tmp_path):
    root = tmp_path / "a course"
    shutil.copytree(ROOT / "solutions" / FIRST, root / "solutions" / FIRST)
    shutil.copy(ROOT / "nbgrader_config.py", root)
    return root


def run(course, *paths):
    return autograder.grade(paths or course / "in", course=course, timeout=90)


def mark(course, student, points, comment):
    """As the marking page and its publisher do."""
    give_mark(course / "grading", student, FIRST, points, comment)
    with open_term(Course.find(course), None, print) as term:
        term.publish("mark")


@contextmanager
def editing_the_source(course):
    path = course / "solutions" / FIRST / "signal_spread.ipynb"
    path.with_suffix(".source.md").unlink(missing_ok=True)
    source = nbformat.read(path, 4)
    yield source
    nbformat.write(source, path)


def standing(course):
    return {s: (row["score"], row["status"]) for s, row in grades(course / "grading").items()}


def test_every_student_gets_a_row_and_no_original_changes(course):
    good = json.dumps(filled()).encode()
    files = {
        "bom.ipynb": codecs.BOM_UTF8 + good,
        "wide.ipynb": good.decode().encode("utf-16"),
        "suffix/deep/My Homework (2).txt": good,
        "copies/signal_spread.ipynb": json.dumps(template().released).encode(),
        "copies/mine.ipynb": good,
        "rivals/a.ipynb": good,
        "rivals/b.ipynb": json.dumps(filled(mistaken())).encode(),
        "cut.ipynb": good[:30_000],
        "empty.ipynb": b"",
        "web.ipynb": b"<!doctype html>",
        "other.ipynb": json.dumps(nbformat.v4.new_notebook(cells=[code("1")])).encode(),
        "essay/essay.pdf": b"%PDF-1.4",
        "=1+1.ipynb": good,
    }
    for name, data in files.items():
        (course / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (course / "in" / name).write_bytes(data)
    ran = process("grade", "in", "--timeout", 90, cwd=course, env={**os.environ, "PATH": ""})
    assert (ran.returncode, ran.stderr) == (0, "")
    rows = grades(course / "grading")
    assert list(rows["bom"]) == "student name assignment score max_score status note".split()
    for student in ["bom", "wide", "suffix", "copies", "'=1+1"]:
        assert (rows[student]["score"], rows[student]["status"]) == ("16", "needs-marking")
        assert "Check:" not in rows[student]["note"]
    assert rows["rivals"]["note"].startswith("Check: Of different copies")
    causes = {"cut": "cut short", "empty": "is empty", "web": "web page", "other": "this course"}
    for student, cause in causes.items():
        assert (rows[student]["score"], rows[student]["status"]) == ("", "unreadable")
        assert cause in rows[student]["note"]
        assert (
            cause in (course / "grading/feedback" / student / FIRST / "feedback.html").read_text()
        )
    assert (rows["essay"]["score"], rows["essay"]["status"]) == ("", "no-notebook")
    assert all((course / "in" / name).read_bytes() == data for name, data in files.items())


def test_a_rerun_grades_only_what_changed_and_keeps_marks(course):
    for student in "abc":
        save(filled(mistaken()), course / "in" / f"{student}.ipynb")
    assert run(course).graded == 3
    for student in "abc":
        mark(course, student, 3, "Good, but say why.")
    assert run(course).graded == 0
    assert standing(course) == dict.fromkeys("abc", ("10", "graded"))
    assert "say why" in (course / "grading/feedback/a" / FIRST / "feedback.html").read_text()

    save(filled(), course / "in/a.ipynb")
    save(filled(explain="Second thoughts."), course / "in/b.ipynb")
    (course / "in/c.ipynb").write_text("{")
    assert run(course).graded == 3
    assert standing(course) == {
        "a": ("19", "graded"),
        "b": ("19", "needs-marking"),
        "c": ("", "unreadable"),
    }
    save(filled(), course / "in/c.ipynb")
    assert run(course).graded == 1
    assert standing(course)["c"][0] == "19"


def test_changed_tests_regrade_everyone_and_list_the_changes(course):
    save(filled(), course / "in/right.ipynb")
    save(filled(mistaken()), course / "in/wrong.ipynb")
    run(course)
    mark(course, "right", 4, "Clear.")

    with editing_the_source(course) as source:
        added = code("assert signal_spread([2, 2], 'he', 1.0)[0][0] == 1")
        added.metadata.nbgrader = {**cell(source, "rounding").metadata.nbgrader, "grade_id": "new"}
        cell(source, "worked_example").source += "\n# reworded"
        remove(insert(source, added, after="rounding"), "later_layers")

    shutil.move(course / "in/wrong.ipynb", course / "elsewhere.ipynb")
    summary = run(course)
    assert standing(course) == {"right": ("20", "graded"), "wrong": ("9", "needs-marking")}
    assert [(old.student, old.score, new.score) for old, new in summary.changes] == [
        ("wrong", 7, 9)
    ]
    assert "  wrong, 01-signal-spread: 7 → 9" in summary.lines()
    assert not any("Check:" in row.note or "had changed" in row.note for row in summary.rows)


def test_a_mark_above_the_new_maximum_goes_back_to_the_marker(course):
    save(filled(), course / "in/a.ipynb")
    run(course)
    mark(course, "a", 4, "")
    with editing_the_source(course) as source:
        cell(source, "explain").metadata.nbgrader.points = 3
    catalogue = course / "solutions" / FIRST / "questions.toml"
    catalogue.write_text(catalogue.read_text().replace("points = 1\ntext", "points = 0.75\ntext"))
    (row,) = run(course).rows
    assert (row.status, row.note) == ("needs-marking", "explain was marked 4, and is now worth 3.")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("synthetic_4_70_a.ipynb", "synthetic_4_71_a.ipynb"),
        ["Synthetic_4_assignsubmission_file/a.ipynb"] * 2,
    ],
    ids=["canvas", "moodle"],
)
def test_an_earlier_download_does_not_undo_later_work(course, first, second):
    save(filled(mistaken()), course / "monday" / first)
    save(filled(), course / "friday" / second)
    run(course, course / "monday")
    run(course, course / "friday")
    again = run(course, course / "monday")
    assert (again.graded, standing(course)["4"][0]) == (0, "16")
    assert "was kept, for: 4." in again.remarks[0]


@pytest.mark.parametrize("together", [False, True])
def test_a_replacement_by_email_outlasts_the_download(course, together):
    download = save(filled(mistaken()), course / "in/synthetic_4_70_a.ipynb").parent
    emailed = save(filled(), course / "4.ipynb")
    for paths in [(download, emailed)] if together else [(download,), (emailed,)]:
        run(course, *paths)
    (row,) = run(course, download).rows
    assert (row.score, row.name, row.is_flagged) == (16, "synthetic", False)

    save(filled(mistaken()), course / "in/synthetic_4_71_a.ipynb")
    assert run(course, download).rows[0].score == 7


def test_rewording_the_assignment_reopens_no_mark(course):
    save(filled(), course / "in/a.ipynb")
    run(course)
    mark(course, "a", 4, "")
    with editing_the_source(course) as source:
        source.cells[-1].source = "## Hand in\n\nUpload the notebook."
    assert run(course).graded == 1
    assert standing(course) == {"a": ("20", "graded")}


def test_an_empty_answer_beside_another_file_waits_for_the_marker(course):
    for student in "ab":
        save(filled(explain="YOUR ANSWER HERE"), course / "in" / student / "work.ipynb")
    (course / "in/a/essay.pdf").write_bytes(b"%PDF-1.4")
    with_essay, without = run(course).rows
    assert (with_essay.status, without.status) == ("needs-marking", "graded")
    assert "may be in essay.pdf" in with_essay.note


def test_two_assignments_downloads_are_sorted_apart(course):
    third = "03-gradient-spread"
    shutil.copytree(ROOT / "solutions" / third, course / "solutions" / third)
    for number in range(1, 6):
        save(filled(), course / f"week1/synthetic_{number}_7{number}_a.ipynb")
    for number in (1, 6):
        save(template(third).solved(), course / f"week3/synthetic_{number}_8{number}_a.ipynb")
    save(filled(mistaken()), course / "week3/synthetic_2_82_a.ipynb")
    (course / "week3/synthetic_3_83_a.pdf").write_bytes(b"%PDF-1.4")
    rows = run(course, course / "week1", course / "week3").rows
    assert {(row.assignment, row.student): row.score for row in rows} == {
        **{(FIRST, student): 16 for student in "12345"},
        (third, "1"): 16,
        (third, "2"): None,
        (third, "3"): None,
        (third, "6"): 16,
    }


@pytest.mark.parametrize(("second", "is_guess"), [("a-1", False), ("draft", True)])
def test_two_names_in_one_canvas_download_may_be_one_attempt(course, second, is_guess):
    save(filled(), course / "in/synthetic_4_70_a.ipynb")
    save(filled(mistaken()), course / f"in/synthetic_4_71_{second}.ipynb")
    (row,) = run(course).rows
    assert (row.score, row.note.startswith("Check:")) == (7, is_guess)


def test_work_that_replaces_better_work_is_flagged(course):
    save(filled(), course / "in/a.ipynb")
    run(course)
    save(filled(mistaken()), course / "in/a.ipynb")
    warning = "Check: It replaces work that had earned more: 16 automatic marks."
    assert run(course).rows[0].note == warning
    regraded = autograder.grade(course / "in", course=course, timeout=80)
    assert (regraded.graded, regraded.rows[0].note) == (1, warning)
    save(filled(), course / "in/a.ipynb")
    assert run(course).rows[0].note == ""


@pytest.mark.parametrize("together", [False, True])
def test_two_one_student_downloads_from_brightspace_stay_two_students(course, together):
    save(filled(), course / "one/777-11 - Synthetic A - Sep 24, 2026 926 PM/a.ipynb")
    save(filled(mistaken()), course / "two/777-12 - Synthetic B - Sep 25, 2026 926 PM/a.ipynb")
    one, two = course / "one", course / "two"
    for paths in [(one, two)] if together else [(one,), (two,), (two,)]:
        run(course, *paths)
    rows = autograder.read_grades(course=course)
    assert [(row.name, row.score) for row in rows] == [("Synthetic A", 16), ("Synthetic B", 7)]
    assert [row.student for row in rows] == ["777-11", "777-12"]


def test_no_control_character_reaches_the_table(course):
    save(append(filled(), "\0\x1b"), course / "in/a.ipynb")
    run(course)
    assert "“\ufffd\ufffd” failed" in grades(course / "grading")["a"]["note"]


def start(course):
    program = [sys.executable, "-m", "autograder", "grade", "in", "--timeout", "90"]
    return subprocess.Popen(program, cwd=course, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def test_a_killed_run_leaves_no_process_and_the_next_finishes(course):
    for number in range(8):
        slow = f"import time; time.sleep({0.3 * (number > 1)})"
        save(append(filled(), slow), course / "in" / f"s{number}.ipynb")
    with start(course) as first:
        while len(list(course.glob("grading/work/*/as-run"))) < 3:
            assert first.poll() is None
            time.sleep(0.01)
        family = psutil.Process(first.pid).children(recursive=True)
        first.send_signal(signal.SIGKILL)

    def alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE

    for _ in range(600):
        if any(map(alive, family)):
            time.sleep(0.05)
    assert family
    assert not any(map(alive, family))
    with closing(sqlite3.connect(course / "grading/record.db")) as database:
        assert database.execute("pragma integrity_check").fetchall() == [("ok",)]
    held = [row for row in autograder.read_grades(course=course) if row.score is None]
    assert {(row.status, row.note[:33]) for row in held} == {
        ("flagged", "Check: It has not been graded yet")
    }
    assert run(course).graded == len(held) <= 6
    assert standing(course) == {f"s{n}": ("16", "needs-marking") for n in range(8)}


def test_two_runs_at_once_take_turns(course):
    for number in range(4):
        save(filled(), course / "in" / f"s{number}.ipynb")
    with start(course) as first, start(course) as second:
        said = [process.communicate()[0].decode() for process in (first, second)]
    assert (first.returncode, second.returncode) == (0, 0)
    assert sorted("4 new or changed" in text for text in said) == [False, True]
    assert standing(course) == {f"s{n}": ("16", "needs-marking") for n in range(4)}


def test_unseeded_code_gets_the_same_result_each_time(grade):
    chance = "import random, numpy as np\nprint(random.random(), np.random.default_rng().random())"
    first, second = (grade(append(filled(), chance, "print(set('abcdef'))")) for _ in range(2))
    assert first.notebooks == second.notebooks


def test_grading_the_folders_own_submitted_tree_changes_nothing_in_it(course):
    path = save(filled(), course / "grading/submitted/a" / FIRST / "renamed.ipynb")
    run(course, course / "grading/submitted")
    assert standing(course) == {"a": ("16", "needs-marking")}
    assert list(path.parent.iterdir()) == [path]


def test_the_spawn_path_gives_the_same_grades(course):
    save(filled(), course / "in/right.ipynb")
    save(append(filled(mistaken()), "import os; os._exit(1)"), course / "in/wrong.ipynb")
    spawn = {**os.environ, "AUTOGRADER_SPAWN": "1"}
    ran = process("grade", "in", "--timeout", 90, cwd=course, env=spawn)
    assert (ran.returncode, ran.stderr) == (0, "")
    assert standing(course) == {"right": ("16", "needs-marking"), "wrong": ("7", "needs-marking")}
    assert (
        "ReLU is left" in (course / "grading/feedback/wrong" / FIRST / "feedback.html").read_text()
    )


def test_a_rerun_writes_nothing_until_something_has_changed(course):
    work = save(filled(), course / "in/s1.ipynb")

    def written():
        files = (path for path in (course / "grading").rglob("[!.]*") if path.is_file())
        return {path: path.stat().st_mtime_ns for path in files}

    first, before = run(course), written()
    assert (run(course).rows, written()) == (first.rows, before)
    (course / "grading/report.html").unlink()
    assert (run(course).graded, written().keys()) == (0, before.keys())
    (course / "solutions" / FIRST / "data.csv").touch()
    assert run(course).graded == 1
    stat = work.stat()
    work.write_text(work.read_text().replace("variance / 2", "variance / 4"))
    os.utime(work, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    assert run(course).rows[0].score < first.rows[0].score
