"""Sorts uploaded files into submissions: whose, for which assignment, and which attempt counts."""

import hashlib
import re
import sys
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from autograder.intake.upload import Upload
from autograder.model.names import safe_ids
from autograder.model.note import Kind, Note
from autograder.model.row import Status
from autograder.model.submission import UNKNOWN_ASSIGNMENT, Sender, Submission
from autograder.repair.reading import SavedCell, Unreadable, read_notebook
from autograder.repair.recognizing import NotebookKey, Recognizer

_STUBS = ("raise NotImplementedError", "YOUR ANSWER HERE")
_MOST_FILES_NAMED = 100
_IS_WINDOWS = sys.platform == "win32"
_RESUBMITTED = re.compile(r"-[0-9]+(?=\.\w+$)")


@dataclass
class _File:
    upload: Upload
    key: NotebookKey | None = None
    """The notebook that it is or, if it has a problem, that it was probably meant to be."""
    problem: str = ""
    blanks: int = 0
    content: str = ""

    @property
    def is_notebook(self) -> bool:
        return self.key is not None and not self.problem


def sort_uploads(
    uploads: list[Upload], recognizer: Recognizer, only: str | None, most_megabytes: float
) -> list[Submission]:
    """At least one for each student in each download. Notebooks given alone come last."""
    files = [_inspect(upload, recognizer, most_megabytes) for upload in uploads]
    candidates = {key.assignment for key in recognizer.keys}
    likeliest = _commonest(_senders(files)) or (candidates.pop() if len(candidates) == 1 else None)
    by_download: dict[tuple[bool, str], dict[str, list[_File]]] = {}
    for file in files:
        by_student = by_download.setdefault((file.upload.given_alone, file.upload.download), {})
        by_student.setdefault(file.upload.student, []).append(file)

    submissions = []
    for (_, download), by_student in sorted(by_download.items()):
        senders = _senders(file for theirs in by_student.values() for file in theirs)
        usual = _commonest(senders) or likeliest or UNKNOWN_ASSIGNMENT
        for theirs in by_student.values():
            sent = {only} if only else {file.key.assignment for file in theirs if file.key}
            if download and senders and not only:
                # A platform's download is of one assignment. The odd notebook of another is a
                # slip, and must not replace the student's grade for that other one.
                sent = {name for name in sent if 2 * senders[name] > senders[usual]}
            for assignment in sorted(sent or {usual}):
                its = [
                    f for f in theirs if not f.key or f.key.assignment not in sent - {assignment}
                ]
                submissions.append(_submission(assignment, its, recognizer, most_megabytes))
    return submissions


def _senders(files: Iterable[_File]) -> Counter[str]:
    """How many students sent a notebook of each assignment."""
    pairs = {(f.key.assignment, f.upload.student) for f in files if f.key and f.is_notebook}
    return Counter(assignment for assignment, _ in sorted(pairs))


def _commonest(senders: Counter[str]) -> str | None:
    return max(senders, key=senders.__getitem__, default=None)


def _inspect(upload: Upload, recognizer: Recognizer, most_megabytes: float) -> _File:
    claims_to_be = upload.filename.lower().endswith((".ipynb", ".zip"))
    if upload.path is None:
        problem = upload.problem if claims_to_be else ""
        return _File(upload, recognizer.guess(upload.filename) if problem else None, problem)
    try:
        cells = read_notebook(upload.path, most_megabytes).cells
    except Unreadable as cause:
        if ".ipynb" not in upload.filename.lower() or upload.filename.endswith((".pdf", ".html")):
            return _File(upload)
        return _File(upload, recognizer.guess(upload.filename, _start_of(upload)), str(cause))
    if key := recognizer.recognize(cells, upload.filename):
        blanks = sum(cell.source.count(stub) for cell in cells for stub in _STUBS)
        return _File(upload, key, blanks=blanks, content=_digest(cells))
    return _File(upload, recognizer.guess(upload.filename), "is not a notebook of this course")


def _start_of(upload: Upload) -> str:
    try:
        with upload.path.open(encoding="utf-8", errors="replace") as file:  # type: ignore[union-attr]
            return file.read(200_000)
    except OSError:
        return ""


def _digest(cells: list[SavedCell]) -> str:
    return hashlib.sha256("\0".join(cell.source for cell in cells).encode()).hexdigest()


def _submission(
    assignment: str, files: list[_File], recognizer: Recognizer, most_megabytes: float
) -> Submission:
    files = sorted(files, key=lambda file: (file.upload.attempt, file.upload.filename))
    notes: list[Note] = []
    chosen: dict[str, _File] = {}
    for key in (key for key in recognizer.keys if key.assignment == assignment):
        if versions := [file for file in files if file.key == key and file.is_notebook]:
            chosen[key.notebook] = _choose(versions, key, notes)
    latest = max(chosen.values() or files, key=lambda file: file.upload.attempt).upload
    broken = [file for file in files if file.problem and file.upload.attempt >= latest.attempt]
    notes += [
        Kind.BAD_FILE.note(flag=bool(chosen), file=file.upload.filename, cause=file.problem)
        for file in broken
    ]
    strays = [f for f in files if f.is_notebook and f.key and f.key.assignment != assignment]
    notes += [
        Kind.OTHER_ASSIGNMENT.note(file=f.upload.filename, assignment=f.key.assignment)
        for f in strays
        if f.key
    ]

    others = [file.upload for file in files if not file.key and not file.problem]
    problem = None
    if not chosen:
        problem = Status.UNREADABLE if broken else Status.NO_NOTEBOOK
        if not broken:
            sent = [f"{upload.filename} {upload.problem}".strip() for upload in others[:5]]
            notes.insert(0, Kind.NO_NOTEBOOK.note())
            notes += [Kind.RECEIVED.note(files="; ".join(sent))] if any(sent) else []
    elif any(upload.attempt[:1] > latest.attempt[:1] and upload.filename for upload in others):
        notes.append(Kind.LATER_FILE.note())
    sender = Sender(
        id=latest.student,
        name=latest.name,
        platform=latest.platform,
        origin=latest.origin,
        alone=latest.given_alone,
        other_id=latest.other_id,
        partners=latest.partners,
        submitted_at=latest.submitted_at,
        late=latest.late,
        serial=max(int(file.upload.saved_at or file.upload.attempt[1]) for file in files),
    )
    # With no notebook, whatever came is kept for a marker to look at.
    kept = others if chosen else [file.upload for file in files]
    return Submission(
        student=latest.student,
        assignment=assignment,
        notebooks={name: file.upload.path for name, file in chosen.items() if file.upload.path},
        extras=_extras(kept, latest, most_megabytes, notes),
        other_files=[upload.filename for upload in others if upload.path][-_MOST_FILES_NAMED:],
        notes=notes,
        problem=problem,
        sender=sender,
        upload_id=_upload_id(latest),
    )


def _upload_id(upload: Upload) -> str:
    """The same in each download that holds the file, however that download is wrapped."""
    digest = hashlib.sha256(ascii((upload.attempt, upload.filename)).encode())
    if upload.path:
        with suppress(OSError), upload.path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]


def _choose(versions: list[_File], key: NotebookKey, notes: list[Note]) -> _File:
    """The latest attempt; where that does not settle it, the copy with the fewest blanks."""
    expected = f"{key.notebook}.ipynb"

    def rank(file: _File) -> tuple[object, ...]:
        name = file.upload.filename
        return file.upload.attempt, -file.blanks, PurePosixPath(name).name == expected, name

    *rest, best = sorted(versions, key=rank)
    name = best.upload.filename
    different = [file for file in rest if file.content != best.content]
    if rivals := [file for file in different if _sent_together(file.upload, best.upload)]:
        is_guess = any(file.blanks <= best.blanks + 1 for file in rivals)
        passed_over = ", ".join(file.upload.filename for file in rivals)
        notes.append(Kind.RIVAL_COPIES.note(flag=is_guess, file=name, others=passed_over))
    elif different:
        emptier = any(file.blanks < best.blanks for file in different)
        kind = Kind.EMPTIER_ATTEMPT if emptier else Kind.LATEST_ATTEMPT
        notes.append(kind.note(flag=emptier, count=len(versions)))
    elif PurePosixPath(name).name not in (expected, f"{best.upload.student}.ipynb"):
        notes.append(Kind.RECOGNIZED.note(file=name, expected=expected))
    return best


def _sent_together(one: Upload, other: Upload) -> bool:
    """Canvas numbers each file of an attempt, and adds -1, -2 to a name that is sent again."""
    if one.attempt == other.attempt:
        return True
    names = {_RESUBMITTED.sub("", upload.filename) for upload in (one, other)}
    return one.platform == "canvas" and len(names) > 1


def _extras(
    uploads: list[Upload], notebook: Upload, most_megabytes: float, notes: list[Note]
) -> dict[str, Path]:
    folder = PurePosixPath(notebook.filename).parent
    room = most_megabytes * 1024 * 1024
    extras, left_out = {}, 0
    for upload in sorted(uploads, key=lambda upload: (upload.attempt, upload.filename)):
        name = PurePosixPath(upload.filename)
        if upload.path and name.is_relative_to(folder) and ".." not in name.parts:
            size = max(upload.path.stat().st_size, 50_000)  # Also bounds their number.
            if size <= room:
                extras[_storable(name.relative_to(folder), notes)] = upload.path
                room -= size
            else:
                left_out += 1
    if left_out:
        notes.append(Kind.FILES_LEFT_OUT.note(count=left_out, megabytes=most_megabytes))
    return extras


def _storable(name: PurePosixPath, notes: list[Note]) -> str:
    """Windows has no file called `plot?.png`. Elsewhere the name stays, since code may open it."""
    kept = "/".join(safe_ids([part])[part] for part in name.parts) if _IS_WINDOWS else str(name)
    if kept != str(name):
        notes.append(Kind.FILE_RENAMED.note(file=str(name), kept=kept))
    return kept
