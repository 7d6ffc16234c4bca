"""The Gradescope zip installs what the assignment imports, or is not written."""

import zipfile

import pytest

from tests.term.small_course import SmallCourse


def course_that_runs(tmp_path, line):
    course = SmallCourse(tmp_path)
    course.write("source/double/helper.py", "import yaml\n")
    course.set_source("double", f"{line}\nassert double(-1) == -2")
    return course


def test_what_the_assignment_imports_is_pinned(tmp_path):
    optional = "try:\n    import google.colab\nexcept ImportError:\n    pass"
    course_that_runs(tmp_path, f"import helper, sklearn\n{optional}").run(
        "gradescope double -o a.zip"
    )
    with zipfile.ZipFile(tmp_path / "a.zip") as packed:
        pinned = {line.split("==")[0] for line in packed.read("requirements.txt").decode().split()}
    assert {"scikit-learn", "joblib", "pyyaml"} <= pinned


def test_a_zip_replaces_its_own_kind_and_no_other_file(tmp_path):
    course = SmallCourse(tmp_path)
    for _ in range(2):
        course.run("gradescope double -o a.zip")
    with zipfile.ZipFile(tmp_path / "submissions.zip", "w") as download:
        download.writestr("s01/double.ipynb", "{}")
    for line in ("gradescope double -o nbgrader_config.py", "release --zip submissions.zip"):
        kept = (target := tmp_path / line.split()[-1]).read_bytes()
        assert "Give the zip another name" in course.run(line, fails=True)
        assert target.read_bytes() == kept


@pytest.mark.parametrize(
    ("package", "cause"),
    [("initlab", "which is private"), ("no_such_package", "which this Python does not have")],
)
def test_an_import_that_the_zip_cannot_give_is_refused(tmp_path, package, cause):
    said = course_that_runs(tmp_path, f"import {package}").run("gradescope double -o a.zip", True)
    assert f"{package}, {cause}" in said
    assert not (tmp_path / "a.zip").exists()
