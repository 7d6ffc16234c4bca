import csv
import json
from collections import Counter

from solutions import sample_class
from tests.course import AUTOMATIC_POINTS, command, grades, process


def test_the_class_is_the_same_on_every_run(tmp_path):
    for name in "ab":
        sample_class.write_class(tmp_path / name)
    for file in ("submissions.zip", "roster.csv"):
        assert (tmp_path / "a" / file).read_bytes() == (tmp_path / "b" / file).read_bytes()


def test_no_two_submissions_are_alike():
    assert len(set(map(json.dumps, sample_class.different_submissions(300)))) == 300


def test_each_student_gets_what_the_script_meant(tmp_path):
    sample_class.write_class(tmp_path)
    out = tmp_path / "grading"
    graded = process("grade", tmp_path / "submissions.zip", "--out", out, "--timeout", 120)
    assert graded.returncode == 0, graded.stderr
    rows = {int(student) - 1000: row for student, row in grades(out).items()}
    assert Counter(row["status"] for row in rows.values()) == {
        "needs-marking": 20,
        "graded": 2,
        "unreadable": 1,
        "no-notebook": 1,
    }
    assert all("late" in rows[number]["note"].lower() for number in sample_class.LATE)
    assert rows.pop(sample_class.BLANK)["score"] == "0"
    assert rows.pop(sample_class.TRUNCATED)["score"] == ""
    assert rows.pop(sample_class.NO_NOTEBOOK)["score"] == ""
    for mistake, numbers in sample_class.MISTAKEN.items():
        for number in numbers:
            row = rows.pop(number)
            assert 0 < float(row["score"]) < AUTOMATIC_POINTS
            page = out / "feedback" / row["student"] / row["assignment"] / "feedback.html"
            assert mistake in page.read_text("utf-8").replace("&#39;", "'")
    assert {float(row["score"]) for row in rows.values()} == {AUTOMATIC_POINTS}

    assert command("similar", "--from", out).returncode == 0
    with (out / "similar.csv").open(encoding="utf-8", newline="") as file:
        first = next(csv.DictReader(file))
    assert (first["student"], first["other"]) == ("1003", "1024")
    assert "byte for byte" in first["evidence"]

    options = ["--roster", tmp_path / "roster.csv", "--from", out, "-o", tmp_path / "upload.csv"]
    assert command("export", "--to", "canvas", *options).returncode == 0
    assert "Synthetic Student 22,1022,,synthetic22,Sample,16" in options[-1].read_text()
