"""What goes wrong on a lecturer's own machine, and the container's conditions."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest

import autograder
from autograder.intake import sorting
from tests.course import AUTOMATIC_POINTS, ROOT, command, filled, grades, mistaken, process, save

pytestmark = pytest.mark.slow


def in_own_mounts(script, cwd):
    """Runs a shell script that may mount folders for itself alone, and has no network."""
    isolated = ["unshare", "--map-root-user"] if shutil.which("unshare") and os.getuid() else []
    isolated = [*(isolated or ["unshare"]), "--mount", "--net"]
    if not shutil.which("unshare") or subprocess.run([*isolated, "true"]).returncode:
        pytest.skip("This system gives a test no mounts of its own.")
    program = f'autograder() {{ "{sys.executable}" -m autograder "$@"; }}; set -e; {script}'
    return subprocess.run([*isolated, "sh", "-c", program], cwd=cwd, capture_output=True, text=True)


def test_windows_encoding_and_file_names(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "class.zip", "w") as download:
        for student in ("s1", "s2"):
            download.write(save(filled(), tmp_path / "s1.ipynb"), f"{student}/work.ipynb")
        download.writestr("s1/what?/plot?.png", "a picture")
    monkeypatch.setattr(sorting, "_IS_WINDOWS", True)
    rows = autograder.grade(tmp_path / "class.zip", out=tmp_path / "out", course=ROOT).rows
    assert [row.score for row in rows] == [AUTOMATIC_POINTS] * 2
    assert "what?/plot?.png cannot have that name" in rows[0].note
    (kept,) = (tmp_path / "out").rglob("plot*")
    assert "?" not in str(kept)

    save(filled(mistaken()), tmp_path / "s1.ipynb")
    western = {"env": {**os.environ, "PYTHONIOENCODING": "cp1252"}, "encoding": "utf-8"}
    ran = process("grade", tmp_path / "s1.ipynb", "--out", tmp_path / "out", **western)
    assert f"{AUTOMATIC_POINTS} → " in ran.stdout, ran.stderr


def test_a_notebook_too_large_is_told_to_clear_its_outputs(tmp_path):
    (tmp_path / "big.ipynb").write_bytes(b" " * 60_000_000)
    assert "Clear all of its outputs" in command("check", tmp_path / "big.ipynb").stderr


@pytest.mark.parametrize(
    ("mounting", "told"),
    [
        ("mount -t tmpfs -o ro none out", "that folder is read-only"),
        ("mount -t tmpfs -o size=64k none out", "disk is full"),
        ("mount -t tmpfs -o size=64k none tmp", "disk is full"),
    ],
)
def test_the_disk_is_blamed_and_not_the_download(tmp_path, mounting, told):
    with zipfile.ZipFile(tmp_path / "class.zip", "w") as download:
        for student in ("s1", "s2", "s3"):
            download.write(save(filled(), tmp_path / "work.ipynb"), f"{student}.ipynb")
    grade = f"autograder grade {tmp_path}/class.zip --out {tmp_path}/out"
    script = f"mkdir out tmp; {mounting}; export TMPDIR=$PWD/tmp; cd {ROOT}; {grade}"
    ran = in_own_mounts(script, tmp_path)
    assert ran.returncode == 1
    assert told in ran.stderr
    assert not any(word in ran.stderr for word in ("Errno", "Traceback", "class.zip"))


def test_it_grades_as_in_the_container_with_the_course_read_only(tmp_path):
    course = tmp_path / "course"
    shutil.copytree(ROOT / "solutions", course / "solutions")
    shutil.copy(ROOT / "nbgrader_config.py", course)
    save(filled(), course / "s1.ipynb")
    script = (
        "mkdir kept course/grading; mount --bind -o ro course course; "
        "mount --bind kept course/grading; cd course; "
        "if touch written; then exit 9; fi; autograder grade s1.ipynb"
    )
    ran = in_own_mounts(script, tmp_path)
    assert ran.returncode == 0, ran.stderr
    assert grades(tmp_path / "kept")["s1"]["score"] == str(AUTOMATIC_POINTS)
