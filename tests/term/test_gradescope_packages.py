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


@pytest.mark.parametrize(
    ("package", "cause"),
    [("initlab", "which is private"), ("no_such_package", "which this Python does not have")],
)
def test_an_import_that_the_zip_cannot_give_is_refused(tmp_path, package, cause):
    said = course_that_runs(tmp_path, f"import {package}").run("gradescope double -o a.zip", True)
    assert f"{package}, {cause}" in said
    assert not (tmp_path / "a.zip").exists()
