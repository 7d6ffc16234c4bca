"""Each layout gives the same students, zipped or unpacked, bare or wrapped."""

import unicodedata
from datetime import UTC, datetime

import pytest

from autograder.intake import collect
from autograder.model.errors import GraderError
from tests.intake.downloads import NOTEBOOK, write_folder, write_zip, zipped


@pytest.fixture(params=["zip", "folder", "wrapped zip", "wrapped folder"])
def gather(request, tmp_path):
    def run(files):
        files = files if isinstance(files, dict) else dict.fromkeys(files, NOTEBOOK)
        if "wrapped" in request.param:
            files = {f"Spring term/{name}": content for name, content in files.items()}
            files["__MACOSX/Spring term/._a.ipynb"] = b"x"
        if "zip" in request.param:
            return collect([write_zip(tmp_path / "in.zip", files)], tmp_path / "out")
        return collect([write_folder(tmp_path / "in", files)], tmp_path / "out")

    return run


def sent(collection):
    return [(upload.student, upload.filename) for upload in collection.uploads]


def test_canvas(gather):
    found = gather(
        [
            "studentsynthetic_3143_207797_spread.ipynb",
            "studentsynthetic_3143_1207801_spread-1.ipynb",
            "studentsynthetic_LATE_3144_207802_hw_1_2_final.ipynb",
            "合成学生_3145_text.html",
            "LATE_anon_aB3x9_207803_spread.ipynb",
            "notes.ipynb",
            ".DS_Store",
        ]
    )
    assert sent(found) == [
        ("3143", "spread.ipynb"),
        ("3143", "spread-1.ipynb"),
        ("3144", "hw_1_2_final.ipynb"),
        ("3145", "text.html"),
        ("anon_aB3x9", "spread.ipynb"),
    ]
    assert found.uploads[0].attempt < found.uploads[1].attempt
    assert [upload.late for upload in found.uploads] == [False, False, True, False, True]
    assert {(upload.platform, upload.submitted_at) for upload in found.uploads} == {
        ("canvas", None)
    }
    assert found.uploads[3].name == "合成学生"
    assert found.uploads[0].path.read_bytes() == NOTEBOOK
    assert [name.split("/")[-1] for name, _ in found.skipped] == ["notes.ipynb"]


def test_moodle(gather):
    found = gather(
        {
            "Synthetic Student_51_assignsubmission_file/work/spread.ipynb": NOTEBOOK,
            "Synthetic Student_52_assignsubmission_file_/a_1_2_b.ipynb": NOTEBOOK,
            "Студент Тест_53_assignsubmission_file_my_spread.ipynb": NOTEBOOK,
            "Synthetic 04_54_assignsubmission_onlinetext/onlinetext.html": b"<p>sorry</p>",
            "Synthetic 05_55_assignsubmission_file/": b"",
        }
    )
    assert sent(found) == [
        ("51", "work/spread.ipynb"),
        ("52", "a_1_2_b.ipynb"),
        ("53", "my_spread.ipynb"),
        ("54", "onlinetext.html"),
        ("55", ""),
    ]
    assert found.uploads[2].name == "Студент Тест"
    assert (found.uploads[4].path, found.uploads[4].problem) == (None, "is an empty folder")
    assert found.skipped == []


def test_blackboard(gather):
    found = gather(
        {
            "hw_1_s_01_attempt_2026-01-31-02-51-33.txt": b"Name: Synthetic 01 (s_01)\r\nAssign",
            "hw_1_s_01_attempt_2026-01-31-02-51-33_spread.ipynb": NOTEBOOK,
            "hw_1_s_01_attempt_2026-02-01-10-00-00_a_1_2_b.ipynb": NOTEBOOK,
            "hw_1_s_02_attempt_2026-01-31-03-00-00.txt": b"Name: Synthetic (B) 02 (s_02)\n",
            "hw_1_s_03_attempt_2026-01-31-03-00-00_notes.txt": b"Name: Synthetic 01 (03)\n",
        }
    )
    assert [(u.student, u.name, u.path is None) for u in found.uploads] == [
        ("s_01", "Synthetic 01", False),
        ("s_01", "Synthetic 01", False),
        ("s_02", "Synthetic (B) 02", True),
        ("s_03", "", False),
    ]
    assert found.uploads[1].submitted_at == datetime(2026, 2, 1, 10)
    assert found.uploads[0].attempt < found.uploads[1].attempt
    assert found.skipped == []


@pytest.mark.parametrize("numbers", ["{}-900", "900-{}"])
def test_brightspace_goes_by_both_numbers(gather, numbers):
    one, two = numbers.format(11), numbers.format(12)
    found = gather(
        [
            f"{one} - Synthetic Student - Sep 24, 2026 926 PM/spread.ipynb",
            f"{one} - Synthetic Student - Sep 24, 2026 1205 AM/spread.ipynb",
            f"{two} - Synthetic Student - 3 October, 2026 1205 - a - b.ipynb",
            "index.html",
        ]
    )
    assert [(u.student, u.filename, u.submitted_at) for u in found.uploads] == [
        (one, "spread.ipynb", datetime(2026, 9, 24, 0, 5)),
        (one, "spread.ipynb", datetime(2026, 9, 24, 21, 26)),
        (two, "a - b.ipynb", datetime(2026, 10, 3, 12, 5)),
    ]
    assert found.skipped == []


@pytest.mark.parametrize("others", [[], ["777-12"], ["778-11"]])
def test_a_brightspace_id_does_not_depend_on_the_rest_of_the_download(gather, others):
    found = gather([f"{n} - Synthetic - Sep 24, 2026 926 PM/a.ipynb" for n in ["777-11", *others]])
    assert found.uploads[0].student == "777-11"


@pytest.mark.parametrize(
    ("name", "student", "sender", "filename"),
    [
        ("team_1_3143_207801_spread.ipynb", "3143", "team_1", "spread.ipynb"),
        ("team_1_LATE_3143_207801_spread.ipynb", "3143", "team_1", "spread.ipynb"),
        ("owls_12_3143_207801_01_spread.ipynb", "3143", "owls_12", "01_spread.ipynb"),
        ("dreamteam_3146_207831_01_p1.ipynb", "3146", "dreamteam", "01_p1.ipynb"),
        ("synthetic_3143_207801_20261234_a.ipynb", "3143", "synthetic", "20261234_a.ipynb"),
        ("synthetic_42_207801_01_a.ipynb", "42", "synthetic", "01_a.ipynb"),
    ],
)
def test_numbers_beside_canvas_ids(gather, name, student, sender, filename):
    found = gather([name, "other_9000_207900_a.ipynb"])
    assert (student, sender, filename) in [(u.student, u.name, u.filename) for u in found.uploads]


def test_nbgrader_tree(gather):
    found = gather(
        {
            "submitted/s01/ps1/a.ipynb": NOTEBOOK,
            "submitted/s01/ps1/timestamp.txt": b"2026-02-02 14:58:23.948203 UTC\n",
            "submitted/s01/ps2/b.ipynb": NOTEBOOK,
            "submitted/s01/ps2/timestamp.txt": b"2026-02-09 06:00:00 America/Los_Angeles",
            "submitted/s01/ps3/c.ipynb": NOTEBOOK,
            "submitted/s01/ps3/timestamp.txt": b"yesterday",
            "source/ps1/a.ipynb": NOTEBOOK,
        }
    )
    assert {(u.student, u.filename): u.submitted_at for u in found.uploads} == {
        ("s01", "ps1/a.ipynb"): datetime(2026, 2, 2, 14, 58, 23, 948203, UTC),
        ("s01", "ps2/b.ipynb"): datetime(2026, 2, 9, 14, tzinfo=UTC),
        ("s01", "ps3/c.ipynb"): None,
    }
    assert [name.removeprefix("Spring term/") for name, _ in found.skipped] == [
        "submitted/s01/ps3/timestamp.txt",
        "source/",
    ]


def test_plain_folder(gather):
    found = gather(
        {
            "s01/deep/er/any name.ipynb": NOTEBOOK,
            "s01/.ipynb_checkpoints/any name-checkpoint.ipynb": NOTEBOOK,
            "s.02.ipynb": NOTEBOOK,
            "s.02.pdf": b"%PDF",
            "s03.ipynb.txt": NOTEBOOK,
            "s04.json": NOTEBOOK,
            "s05.zip": zipped(["x/a.ipynb", "__MACOSX/x/._a.ipynb"]),
            "s06/.DS_Store": b"",
            "s07/studentsynthetic_3143_207797_spread.ipynb": NOTEBOOK,
            "README.md": b"notes",
            ".git/HEAD": b"ref",
        }
    )
    assert sent(found) == [
        ("s.02", "s.02.ipynb"),
        ("s.02", "s.02.pdf"),
        ("s01", "deep/er/any name.ipynb"),
        ("s03", "s03.ipynb.txt"),
        ("s04", "s04.json"),
        ("s05", "s05.zip/x/a.ipynb"),
        ("s06", ""),
        ("s07", "studentsynthetic_3143_207797_spread.ipynb"),
    ]
    assert {name.removeprefix("Spring term/") for name, _ in found.skipped} == {
        "README.md",
        ".git/",
    }


@pytest.mark.parametrize("ending", ["_2026_10_15.ipynb", "_1_2_final.ipynb", "_10_15_2026.ipynb"])
def test_typed_names_are_not_taken_for_canvas_ids(gather, ending):
    found = gather([f"{student}{ending}" for student in "abc"])
    assert len({upload.student for upload in found.uploads}) == 3
    assert {upload.platform for upload in found.uploads} == {""}


@pytest.mark.parametrize(
    "files",
    [
        ["s01/spread.ipynb"],
        ["s01/mine.ipynb", "s01/other.ipynb"],
        ["s01/01-signal-spread/a.ipynb", "s01/02-simulate/b.ipynb"],
        ["s01/alpha/a.ipynb", "s01/beta/b.ipynb"],
        ["s01/work/a.ipynb", "s01/data/b.csv/"],
        ["s01/work/a.ipynb", "s01/work/b.ipynb", "s01/work/c.ipynb"],
        ["s01/hw_1_2_final.ipynb"],
    ],
)
def test_a_class_of_one_is_not_taken_for_a_wrapper(tmp_path, files):
    found = collect([write_folder(tmp_path / "in", files)], tmp_path / "out", assignments=["alpha"])
    assert {upload.student for upload in found.uploads} == {"s01"}


def test_a_students_own_numbered_files_are_not_a_download(gather):
    own = {f"s01/{name}_4096_relu.png": b"PNG" for name in ("he_128", "xavier_64")}
    found = gather({**own, "s01/a.ipynb": NOTEBOOK, "s02/a.ipynb": NOTEBOOK})
    assert [upload.student for upload in found.uploads] == ["s01", "s01", "s01", "s02"]


def test_a_folder_of_downloads(tmp_path):
    files = {
        "week 1.zip": zipped(["a_101_5001_x.ipynb", "b_102_5002_x.ipynb"]),
        "week 2/a_101_6001_y.ipynb": NOTEBOOK,
        "week 2/b_102_6002_y.ipynb": NOTEBOOK,
    }
    found = collect([write_folder(tmp_path / "in", files)], tmp_path / "out")
    assert sent(found) == [(s, f) for s in ("101", "102") for f in ("x.ipynb", "y.ipynb")]


@pytest.mark.parametrize(
    ("name", "student"),
    [
        ("s01.ipynb", "s01"),
        ("synthetic_LATE_3143_207797_a.ipynb", "3143"),
        ("Homework 1_s_01_attempt_2026-01-31-02-51-33_a.ipynb", "s_01"),
        ("hw_1_s01_attempt_2026-01-31-02-51-33_a.ipynb", "s01"),
        ("Synthetic_51_assignsubmission_file/a.ipynb", "51"),
    ],
)
def test_one_students_file_or_folder(tmp_path, name, student):
    path = write_folder(tmp_path, [name]) / name.split("/")[0]
    (upload,) = collect([path, path], tmp_path / "out").uploads
    assert (upload.student, upload.path) == (student, tmp_path / name)


def test_students_folders_given_one_by_one_keep_their_names_and_times(tmp_path):
    files = {f"{s}/{a}/work.ipynb": NOTEBOOK for s in ("s01", "s02") for a in ("ps1", "ps2")}
    files["s02/ps1/timestamp.txt"] = b"2026-02-02 14:58:23 UTC"
    submitted = write_folder(tmp_path / "submitted", files)

    def found(paths):
        uploads = collect(paths, tmp_path, assignments={"ps1", "ps2"}).uploads
        return [(each.student, each.filename, each.submitted_at) for each in uploads]

    assert len(found([submitted])) == 4
    assert found(sorted(submitted.iterdir())) == found([submitted])


def test_ids_that_differ_only_in_case_or_form_stay_apart(tmp_path):
    names = ["Sé", "sé", unicodedata.normalize("NFD", "sé"), "con", "a:b", "a?b", "x" * 300]
    found = collect(
        [write_zip(tmp_path / "in.zip", [f"{n}/a.ipynb" for n in names])], tmp_path / "o"
    )
    ids = {unicodedata.normalize("NFC", upload.student).casefold() for upload in found.uploads}
    assert len(ids) == len(names)
    assert "con" not in ids
    assert {upload.name or upload.student for upload in found.uploads} == set(names)


def test_a_name_from_macos_is_the_same_student(tmp_path):
    one = write_zip(tmp_path / "1.zip", [unicodedata.normalize("NFD", "sé/a.ipynb")])
    two = write_zip(tmp_path / "2.zip", ["sé/b.ipynb"])
    assert sent(collect([one, two], tmp_path / "out")) == [("sé", "a.ipynb"), ("sé", "b.ipynb")]


def test_skipped_folders_and_the_unpacking_folder_are_not_entered(tmp_path):
    write_folder(tmp_path, ["s01.ipynb", "grading/submitted/s02/a.ipynb", "out/s03.ipynb"])
    found = collect([tmp_path], tmp_path / "out", skip=[tmp_path / "grading"])
    assert (sent(found), found.skipped) == ([("s01", "s01.ipynb")], [])


@pytest.mark.parametrize(
    ("name", "message"),
    [("absent", "no file or folder"), ("a.tar.gz", "Unpack it"), ("a.zip", "not a readable zip")],
)
def test_a_path_that_cannot_be_used_is_named(tmp_path, name, message):
    write_folder(tmp_path, ["a.tar.gz", "a.zip"])
    with pytest.raises(GraderError, match=message):
        collect([tmp_path / name], tmp_path / "out")
