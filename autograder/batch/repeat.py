"""Answers at once when `grade` is run again and no file that it reads or writes has changed."""

import dataclasses
import hashlib
import json
import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from autograder.course.folder import Course
from autograder.course.packages import graders_state
from autograder.model.row import Row, Status
from autograder.model.summary import Summary
from autograder.output.files import write_whole

_FILE = ".last-run.json"
_NO_MATTER = frozenset({_FILE, ".lock", "__pycache__"})


class Repeat:
    def __init__(self, course: Course, folder: Path, given: list[Path], options: object) -> None:
        """Before anything is read, so that a change during the run is seen by the next."""
        self._folder = folder
        sources = course.root / course.config.CourseDirectory.get("source_directory", "source")
        deadlines = sorted(course.root.glob("[Dd][Ee][Aa][Dd][Ll]*"))
        watched = [*given, sources, *deadlines, Path(__file__).parents[1]]
        facts = (options, course.config, time.tzname)
        self._inputs = _digest([ascii(facts), *_stamps(watched, but=folder)])

    def recall(self, say: Callable[[str], None]) -> Summary | None:
        with suppress(OSError, ValueError, KeyError, TypeError):
            kept = json.loads((self._folder / _FILE).read_bytes())
            if kept["state"] == self._state(kept["packages"]):
                rows = [
                    Row(**row | {"status": Status(row["status"]), "ids": _pairs(row["ids"])})
                    for row in kept["rows"]
                ]
                for warning in kept["warnings"]:
                    say(warning)
                skipped = list(_pairs(kept["skipped"]))
                return Summary(self._folder, rows, 0, [], skipped, remarks=kept["remarks"])
        return None

    def keep(self, summary: Summary, warnings: list[str], packages: set[str]) -> None:
        """What a run with nothing new would tell, once this one has written its last file."""
        kept = dataclasses.asdict(summary) | {"folder": "", "warnings": warnings}
        kept |= {"packages": sorted(packages), "state": self._state(packages)}
        write_whole(self._folder / _FILE, json.dumps(kept).encode())

    def _state(self, packages: Iterable[str]) -> str:
        return _digest([self._inputs, graders_state(packages), *_stamps([self._folder])])


def _pairs(lists: list[list[str]]) -> tuple[tuple[str, str], ...]:
    return tuple((first, second) for first, second in lists)


def _stamps(paths: Iterable[Path], but: Path | None = None) -> Iterator[str]:
    for path in paths:
        yield str(path) if path.is_dir() else _stamp(str(path))
        for parent, folders, files in os.walk(path):
            folders[:] = sorted(n for n in set(folders) - _NO_MATTER if Path(parent, n) != but)
            yield from (f"{parent}/{name}" for name in folders)
            yield from (_stamp(f"{parent}/{name}") for name in sorted(set(files) - _NO_MATTER))


def _stamp(path: str) -> str:
    """With the time of the last change of any kind, since a copy may keep its old date."""
    with suppress(OSError):
        found = os.stat(path)  # noqa: PTH116 (a Path for each would double the time)
        return f"{path} {found.st_size} {found.st_mtime_ns} {found.st_ctime_ns}"
    return path


def _digest(lines: list[str]) -> str:
    return hashlib.sha256(ascii(lines).encode()).hexdigest()
