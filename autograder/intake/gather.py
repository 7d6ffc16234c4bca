"""Walk the instructor's paths and hand each file to its student."""

import math
import re
import unicodedata
from collections import abc
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from dateutil.parser import isoparse
from dateutil.tz import gettz

from autograder.intake import layout
from autograder.intake.archive import Allowance, ArchiveLimits, Refused, unpack_zip
from autograder.intake.upload import Collection, Upload
from autograder.lms import PLATFORMS, read_labels
from autograder.lms.platform import Label
from autograder.model.errors import GraderError, cause_of, is_disk_full
from autograder.model.names import safe_ids
from autograder.model.tree import Node, is_clutter, printable, read_folder

_DEEPEST_ZIP = 3
_OTHER_ARCHIVES = (".7z", ".rar", ".tar", ".tar.bz2", ".tar.gz", ".tar.xz", ".tgz")
_UNDATED, _LATEST = (0, 0), (math.inf, 0)
_EPOCH = datetime(1, 1, 1, tzinfo=UTC)


def collect(
    paths: Sequence[Path],
    unpack_to: Path,
    *,
    skip: abc.Collection[Path] = (),
    limits: ArchiveLimits | None = None,
    assignments: abc.Collection[str] = (),
    labelled: Iterable[tuple[Node, Label]] = (),
) -> Collection:
    """Find every file of every student in downloads, folders, zips and single notebooks.

    Zips are unpacked into new folders under `unpack_to`, which the caller removes. The folders
    in `skip` are never entered. `assignments` (names of assignments and their notebooks) helps to
    tell a class's only student from a folder that wraps a class. `labelled` has folders whose
    students are known.
    """
    gatherer = _Gatherer(unpack_to, limits or ArchiveLimits(), assignments)
    avoided = {folder.resolve() for folder in (*skip, unpack_to)}
    for path in {path.resolve(): path for path in paths}.values():
        try:
            gatherer.take_path(path, avoided)
        except OSError as error:
            task = f"unpack into {unpack_to}" if is_disk_full(error) else f"read {path}"
            raise GraderError(f"Could not {task}: {cause_of(error)}.") from error
    for folder, label in labelled:
        gatherer.take_student(folder, label)
    return gatherer.finish()


class _Gatherer:
    def __init__(
        self, unpack_to: Path, limits: ArchiveLimits, assignments: abc.Collection[str]
    ) -> None:
        self.unpack_to = unpack_to
        self.limits = limits
        self.assignments = assignments
        self.own_zips = Allowance("all students' zips together", math.inf, limits.megabytes)
        self.numbers = count()
        self.uploads: list[Upload] = []
        self.empty_handed: list[Upload] = []
        self.skipped: list[tuple[str, str]] = []

    def take_path(self, path: Path, avoided: set[Path]) -> None:
        name = printable(path.name)
        if path.is_dir():
            node = read_folder(path, avoided)
        elif not path.is_file():
            raise GraderError(f"There is no file or folder at {path}.")
        elif is_clutter(name):
            return
        else:
            node = Node(name, name, path=path.resolve())

        label = read_labels([node]).get(node)
        if label and not layout.holds_download(node):
            self.take_student(node, replace(label, download=str(path.resolve().parent)))
        elif layout.is_student(node, self.assignments):
            self._take_stamped(node, Label(_composed(node.name)))
        elif node.is_folder or node.is_zip:
            self._take_class(
                node, Allowance("a download", self.limits.files, self.limits.megabytes)
            )
        elif name.lower().endswith(_OTHER_ARCHIVES):
            raise GraderError(f"{path} is not a zip. Unpack it and give the folder.")
        elif layout.is_notebook(node):
            student = _composed(layout.stem(name))
            alone = Upload(student, "", node.path, name, _LATEST, origin=name, given_alone=True)
            self.uploads.append(alone)
        else:
            self._skip(node, "is not a notebook, and its name gives no student")

    def finish(self) -> Collection:
        # An empty folder or a receipt stands for its attempt only where no file does.
        attempts = {(upload.student, upload.attempt) for upload in self.uploads}
        attempts |= {(upload.student, _UNDATED) for upload in self.uploads}
        uploads = list(self.uploads)
        for upload in self.empty_handed:
            if (upload.student, upload.attempt) not in attempts:
                attempts.add((upload.student, upload.attempt))
                uploads.append(upload)
        ids = safe_ids(upload.student for upload in uploads)
        uploads = [
            upload
            if ids[upload.student] == upload.student
            else replace(upload, student=ids[upload.student], name=upload.name or upload.student)
            for upload in uploads
        ]
        uploads.sort(key=lambda upload: (upload.student, upload.attempt, upload.filename))
        return Collection(uploads, self.skipped)

    def _take_class(self, folder: Node, allowance: Allowance, zips: int = 0) -> None:
        if folder.is_zip:
            folder, zips = self._unpack_download(folder, allowance, zips), zips + 1

        labels = read_labels(folder.children)
        download = str(next(self.numbers))
        for node, label in labels.items():
            self.take_student(node, replace(label, download=download))
        clutter = {PLATFORMS[label.platform].clutter for label in labels.values()}
        rest = [node for node in folder.children if node not in labels and node.name not in clutter]

        inner = [node for node in rest if layout.holds_download(node)]
        if not inner and not labels and (wrapped := layout.wrapped_class(folder, self.assignments)):
            inner = [wrapped]
        for node in inner:
            self._take_class(node, allowance, zips)

        taken = set(inner)
        rest = [node for node in rest if node not in taken]
        students = layout.candidates(replace(folder, children=rest))
        # Beside a download, a few other notebooks are the instructor's; many are the class.
        if len(students) > len(labels) and not any(node.name == "submitted" for node in inner):
            self._take_plain(students, rest)
        else:
            for node in rest:
                self._skip(node, "its name and place give no student")

    def _unpack_download(self, archive: Node, allowance: Allowance, zips: int) -> Node:
        # A zip inside a download keeps its place in the origins; the download itself has none.
        root = Node(layout.stem(archive.name), archive.origin if zips else "", is_folder=True)
        try:
            if archive.path is None or zips == _DEEPEST_ZIP:
                raise Refused(archive.problem or f"lies inside {_DEEPEST_ZIP} other zips")
            unpack_zip(archive.path, root, self.unpack_to, self.limits, allowance)
        except Refused as refusal:
            raise GraderError(f"{archive.origin} {refusal}. Nothing was collected.") from refusal
        return root

    def _take_plain(self, students: list[Node], entries: list[Node]) -> None:
        """Students go by the names of their folders and notebooks; `alice.pdf` joins `alice`."""
        spelling = {
            node: node.name if node.is_folder else layout.stem(node.name) for node in entries
        }
        known = {spelling[node] for node in students}
        for node in entries:
            student = spelling[node]
            if student not in known:
                self._skip(node, "its name and place give no student")
                continue
            # macOS decomposes accents. Two spellings side by side, though, stay two students.
            student = student if _composed(student) in known else _composed(student)
            if node.is_folder:
                self._take_stamped(node, Label(student))
            else:
                self.take_student(node, Label(student, filename=node.name))

    def _take_stamped(self, folder: Node, label: Label, depth: int = 0) -> None:
        """A student's folder in a plain tree, where nbgrader's timestamp.txt may give the time."""
        entries = []
        for node in folder.children:
            if node.name != "timestamp.txt":
                entries.append(node)
            elif time := _read_timestamp(node.head()):
                label = replace(label, submitted_at=time)
            else:
                self._skip(node, "holds no time that can be read, so lateness is not known")
        if not entries:
            self.take_student(replace(folder, children=[]), label)
        for node in entries:
            inside = replace(label, filename=_joined(label.filename, node.name))
            if node.is_folder and depth == 0:
                self._take_stamped(node, inside, depth=1)
            else:
                self.take_student(node, inside)

    def take_student(self, node: Node, label: Label) -> None:
        time = label.submitted_at
        seconds = (time.replace(tzinfo=time.tzinfo or UTC) - _EPOCH).total_seconds() if time else 0
        blank = Upload(
            student=label.student,
            name=label.name,
            path=None,
            filename=label.filename,
            attempt=(seconds, label.serial),
            submitted_at=time,
            late=label.late,
            platform=label.platform,
            download=label.download,
            origin=node.origin,
            saved_at=label.saved_at,
            other_id=label.other_id,
            partners=label.partners,
        )
        files = [] if label.no_work else list(self._own_files(node, label.filename))
        self.uploads += [
            replace(blank, path=file.path, filename=name, origin=file.origin, problem=file.problem)
            for file, name in files
        ]
        if not files:
            self.empty_handed.append(replace(blank, problem=label.no_work or "is an empty folder"))

    def _own_files(
        self, top: Node, filename: str, allowance: Allowance | None = None, zips: int = 0
    ) -> Iterator[tuple[Node, str]]:
        """A student's files, each with the student's name for it, with their zips opened."""
        for file in top.files():
            name = _joined(filename, file.origin[len(top.origin) :].lstrip("/")) or file.name
            if not (file.is_zip and file.path):
                yield file, name
                continue
            own = allowance or Allowance(
                "a student's zip", self.limits.student_files, self.limits.student_megabytes
            )
            root = Node(file.name, file.origin, is_folder=True)
            try:
                if zips == _DEEPEST_ZIP:
                    raise Refused(f"lies inside {_DEEPEST_ZIP} other zips")
                unpack_zip(file.path, root, self.unpack_to, self.limits, own, self.own_zips)
                if next(root.files(), None) is None:
                    raise Refused("is an empty zip")
            except Refused as refusal:
                yield replace(file, path=None, problem=str(refusal)), name
            else:
                yield from self._own_files(root, name, own, zips + 1)

    def _skip(self, node: Node, reason: str) -> None:
        """List a file, or a folder once for all that it holds."""
        if not node.is_folder:
            self.skipped.append((node.origin, node.problem or reason))
        elif next(node.files(), None):
            self.skipped.append((f"{node.origin}/", reason))


def _read_timestamp(text: str) -> datetime | None:
    """The time in nbgrader's `2026-02-02 14:58:23.948203 UTC`, or None if the text is no time.

    With no zone it is UTC, as in nbgrader. A zone such as "PST" names no one place, so the time
    stays naive and is later taken to be in the course's own zone.
    """
    stamp, zone = re.split(r"(?:\s+([A-Za-z][\w/+-]*))?$", text.strip(), maxsplit=1)[:2]
    try:
        time = isoparse(stamp)
    except ValueError:
        return None
    is_place = zone and ("/" in zone or zone.upper() in ("UTC", "GMT", "Z"))
    return time.replace(tzinfo=time.tzinfo or (gettz(zone) if is_place else None if zone else UTC))


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def _joined(folder: str, name: str) -> str:
    return "/".join(part for part in (folder, name) if part)
