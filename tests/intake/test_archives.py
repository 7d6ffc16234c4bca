"""Bad, large and odd archives cost their sender at most."""

import stat
import zipfile

import pytest

from autograder.intake import ArchiveLimits, collect
from autograder.model.errors import GraderError
from tests.intake.downloads import NOTEBOOK, write_folder, write_zip, zipped

SMALL = ArchiveLimits(files=20, megabytes=1, student_files=3, student_megabytes=0.1)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (["a/b.ipynb", "../b.ipynb"], "leaves its folder"),
        (["a/..\\..\\b.ipynb"], "leaves its folder"),
        (["/b.ipynb"], "leaves its folder"),
        (["C:\\b.ipynb"], "leaves its folder"),
        (["a/" * 65 + "b.ipynb"], "more than 64 deep"),
        ([f"{n}.ipynb" for n in range(21)], "limit of 20 files"),
        ({"a.ipynb": bytes(1_000_001)}, "limit of 1 MB"),
    ],
)
def test_a_download_is_refused_before_anything_is_written(tmp_path, files, message):
    with pytest.raises(GraderError, match=message):
        collect([write_zip(tmp_path / "in.zip", files)], tmp_path / "out", limits=SMALL)
    assert [path.name for path in tmp_path.iterdir()] == ["in.zip"]


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (b"not a zip", "not a readable zip"),
        (zipped(["a.ipynb"])[:-30], "not a readable zip"),
        (zipped([]), "empty zip"),
        (zipped(["../a.ipynb"]), "leaves its folder"),
        (zipped(list("abcd")), "limit of 3 files"),
        (zipped({"a": bytes(100_001)}), "limit of 0.1 MB for a student's zip"),
        (bytes(100_001), "limit of 0.1 MB for one file"),
        (zipped({"a.zip": zipped(list("abc"))}), "limit of 3 files"),
        (zipped({"a.zip": zipped({"b.zip": zipped({"c.zip": zipped(["d"])})})}), "3 other zips"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_zip_is_its_students_problem(tmp_path, content, problem):
    files = {"a_101_5001_work.zip": content, "b_102_5002_work.ZIP": zipped(["x/y.ipynb"])}
    path = write_zip(tmp_path / "in.zip", files)
    bad, good = collect([path], tmp_path / "out", limits=SMALL).uploads
    assert (bad.student, bad.path) == ("101", None)
    assert problem in bad.problem
    assert (good.filename, good.path.read_bytes()) == ("work.ZIP/x/y.ipynb", NOTEBOOK)
    assert good.origin == "b_102_5002_work.ZIP/x/y.ipynb"


def test_a_damaged_member_spares_the_rest(tmp_path):
    path = tmp_path / "in.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("a.ipynb", b"first")
        archive.writestr("b.ipynb", b"second")
    path.write_bytes(path.read_bytes().replace(b"first", b"worst"))
    bad, good = collect([path], tmp_path / "out").uploads
    assert (bad.path, bad.problem) == (None, "is damaged inside its zip")
    assert good.path.read_bytes() == b"second"


def test_utf8_names_that_the_zip_does_not_declare(tmp_path):
    path = tmp_path / "in.zip"
    path.write_bytes(zipped(["XXXXXX.ipynb"]).replace(b"XXXXXX", "学生".encode()))
    assert collect([path], tmp_path / "out").uploads[0].student == "学生"


def test_links_are_not_followed(tmp_path):
    write_folder(tmp_path, ["elsewhere/solution.ipynb", "in/s01/"])
    (tmp_path / "in/s01/a.ipynb").symlink_to(tmp_path / "elsewhere/solution.ipynb")
    (tmp_path / "in/s02").symlink_to(tmp_path / "elsewhere")
    link = zipfile.ZipInfo("s03/a.ipynb")
    link.external_attr = stat.S_IFLNK << 16
    with zipfile.ZipFile(tmp_path / "in.zip", "w") as archive:
        archive.writestr(link, "../../elsewhere/solution.ipynb")
    found = collect([tmp_path / "in", tmp_path / "in.zip"], tmp_path / "out")
    assert [(u.student, u.path, "symbolic link" in u.problem) for u in found.uploads] == [
        (student, None, True) for student in ("s01", "s02", "s03")
    ]
