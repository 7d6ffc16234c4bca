"""Seeded properties of the names and archives that collecting parses."""

import unicodedata
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.intake import collect
from autograder.model.errors import GraderError
from autograder.model.names import safe_ids
from tests.intake.downloads import zipped

SEEDED = settings(derandomize=True, deadline=None, max_examples=100)
WORD = st.text(st.characters(categories=["L"]), min_size=1, max_size=8)
OWN_NAME = st.lists(WORD | st.sampled_from(["_", "_1_2_", " - ", "-1", "_LATE_", " "]), max_size=4)
PIECES = [*"/_.:-1 éÉ", "s01", "_101_5001_", "_assignsubmission_file", ".ipynb", ".zip", ".txt"]
PIECES += ["_attempt_2026-01-31-02-51-33", "1-2 - A - Sep 24, 2026 926 PM", "submitted/"]


def collected(data):
    """The collection from a zip's bytes, and what each upload holds."""
    with TemporaryDirectory() as folder:
        Path(folder, "in.zip").write_bytes(data)
        found = collect([Path(folder, "in.zip")], Path(folder, "out"))
        assert {path.name for path in Path(folder).iterdir()} <= {"in.zip", "out"}
        return found, [upload.path and upload.path.read_bytes() for upload in found.uploads]


@SEEDED
@given(
    st.sampled_from(["canvas", "moodle", "blackboard", "brightspace"]),
    st.dictionaries(st.integers(100, 10**7), st.tuples(WORD, OWN_NAME), min_size=2, max_size=4),
    st.datetimes(datetime(2000, 1, 1), datetime(2099, 1, 1)),
)
def test_every_file_reaches_its_sender(platform, students, time):
    time = time.replace(second=0, microsecond=0, fold=0)
    files, expected = {}, set()
    for number, (name, pieces) in students.items():
        own = f"a{''.join(pieces)}.ipynb"
        prefix = {
            "canvas": f"{name.lower()}_{number}_{number + 7}_",
            "moodle": f"{name} {name}_{number}_assignsubmission_file/",
            "blackboard": f"HW_1_{number}_attempt_{time:%Y-%m-%d-%H-%M-%S}_",
            "brightspace": f"{number}-55 - {name} - {time:%b %d, %Y %I%M %p}/",
        }[platform]
        files[prefix + own] = str(number).encode()
        student = f"{number}-55" if platform == "brightspace" else str(number)
        expected.add((student, own, time if platform.startswith("b") else None, platform))
    found, contents = collected(zipped(files))
    assert {(u.student, u.filename, u.submitted_at, u.platform) for u in found.uploads} == expected
    assert contents == [upload.student.removesuffix("-55").encode() for upload in found.uploads]


@SEEDED
@given(st.sets(st.lists(st.sampled_from(PIECES), max_size=6).map("".join), max_size=5))
def test_no_file_is_dropped_in_silence(stems):
    names = [f"x{stem}x" if stem.endswith("/") else f"x{stem}" for stem in stems]
    names = [name for name in names if not any(p.startswith(".") for p in name.split("/"))]
    found, _ = collected(zipped(names))
    origins = {upload.origin for upload in found.uploads} | {name for name, _ in found.skipped}
    for name in names:
        name = "/".join(filter(None, name.split("/")))
        listed = name in origins or any(name.startswith(o) for o in origins if o.endswith("/"))
        assert listed or name.endswith("-33.txt")


@SEEDED
@given(st.integers(0, 400), st.binary(min_size=1, max_size=4))
def test_a_damaged_zip_gives_a_message_or_true_bytes(at, junk):
    data = zipped({"a/x.ipynb": b"work" * 9, "b/y.zip": zipped({"z.ipynb": b"work" * 9})})
    try:
        found, contents = collected(data[:at] + junk + data[at + len(junk) :])
    except GraderError as error:
        assert "in.zip" in str(error)
    else:
        for upload, content in zip(found.uploads, contents, strict=True):
            assert upload.problem or content == b"work" * 9


@SEEDED
@given(st.sets(st.text("aAé\u0301e. /:\\\0", max_size=4) | st.text(max_size=200), max_size=8))
def test_ids_are_safe_and_distinct(spellings):
    ids = list(safe_ids(spellings).values())
    assert len({unicodedata.normalize("NFD", one).casefold() for one in ids}) == len(spellings)
    for one in ids:
        assert 0 < len(one.encode()) <= 120
        assert not set(one) & set("/\\:\0")
        assert one == one.strip(". ")
