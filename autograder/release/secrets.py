"""Finds a solution, a hidden test or a mark scheme in a file that is about to go out.

A secret is known by its runs of a few words, less those that students are given anyway. Spacing,
punctuation and markup do not count, so it is found in a script, a web page or a PDF alike. A file
holds a secret if it has half of its runs close together. An idiom that the two share has fewer.
"""

import html
import io
import re
import zipfile
import zlib
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from autograder.checks.catalogue import read_catalogue, read_personal
from autograder.course.folder import Course
from autograder.course.source import read_source
from autograder.model.errors import GraderError
from autograder.notebooks import cells
from autograder.release.markers import SOLUTION, Markers

Run = tuple[str, ...]

_RUN = 4
_FEWEST_RUNS = 8
"""A secret with no more runs than this must be there whole."""
_BLOCK = 1_000_000
_WORD = re.compile(r"[^\W_]+")
# Tags, and the escapes that JSON and RTF put between words.
_MARKUP = re.compile(r"</?[a-zA-Z][\w:]*(?: +[\w:-]+=[^<>\n]*)?/?>|\\+[nrt]")
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})")


class Secret(NamedTuple):
    what: str
    runs: frozenset[Run]

    @property
    def enough(self) -> float:
        return max(len(self.runs) / 2, min(len(self.runs), _FEWEST_RUNS))


class Secrets:
    def __init__(self, course: Course, assignments: Iterable[str], public: Iterable[str] = ()):
        """Those of these assignments. What any marked cell shows, or `public` holds, is none."""
        markers, shown, found = Markers.of(course), [*public], []
        wanted = set(assignments)
        for name in course.assignment_names():
            for what, text in _parts(course, name, markers):
                if not what:
                    shown.append(text)
                elif name in wanted:
                    found.append((f"{what} in {name}", text))
        known = set().union(*map(_runs, shown))
        secrets = (Secret(what, frozenset(_runs(text) - known)) for what, text in found)
        self._secrets = [secret for secret in secrets if secret.runs]
        self._runs = set().union(*(secret.runs for secret in self._secrets))

    def find(self, text: str) -> tuple[int, str] | None:
        """The line at which a secret starts, and which it is."""
        held: set[Run] = set()
        for start in range(0, len(text), _BLOCK):
            held |= self._runs.intersection(_each_run(_words(text[start : start + _BLOCK + 999])))
        for secret in self._secrets if held else ():
            if len(secret.runs & held) >= secret.enough and (line := _line_of(secret, text)):
                return line, secret.what
        return None

    def refuse(self, name: str | Path, data: bytes, remedy: str) -> None:
        for place, text in texts_in(str(name), data):
            if found := self.find(text):
                raise GraderError(f"{place}, line {found[0]}, holds {found[1]}. {remedy}")


def texts_in(name: str, data: bytes, depth: int = 0) -> Iterator[tuple[str, str]]:
    """The file's text, and that of each file packed in it, with where it is."""
    yield name, data.replace(b"\0", b"").decode(errors="ignore")  # Without NULs, UTF-16 reads too.
    with suppress(Exception):  # A file that only looks like one of these has been read above.
        for inner, packed in _unpacked(data) if depth < 3 else ():
            yield from texts_in(f"{name} ({inner})", packed, depth + 1)


def _unpacked(data: bytes) -> Iterator[tuple[str, bytes]]:
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            yield from ((inner, archive.read(inner)) for inner in archive.namelist())
    elif data.startswith(b"\x1f\x8b"):
        yield "unpacked", zlib.decompress(data, wbits=31)
    elif data.startswith(b"%PDF"):
        from pypdf import PdfReader

        pages = PdfReader(io.BytesIO(data)).pages
        yield "its text", "\n".join(page.extract_text() for page in pages).encode(errors="ignore")


def _parts(course: Course, name: str, markers: Markers) -> Iterator[tuple[str, str]]:
    """What each part of the sources is, or "" if it is public, and its text."""
    folder = course.source_folder / name
    for path in (path for path in course.source_files(name) if path.suffix == ".ipynb"):
        for cell in read_source(path).cells:
            yield from _cell_parts(
                cell.source, cells.grade_id(cell), cells.is_answer(cell), markers
            )
    if personal := read_personal(folder):
        yield from _cell_parts(personal[2].solution, personal[0], True, markers)
        yield "", personal[2].question
    for question, asked in read_catalogue(folder).items():
        yield f"the rubric of {question!r}", "\n".join(item.text for item in asked.rubric)
    for path in sorted(folder.glob("answers/*/*.py")):
        yield f"an answer to {path.parent.name!r}", path.read_text("utf-8", "ignore")


def _cell_parts(
    source: str, name: str, is_answer: bool, markers: Markers
) -> Iterator[tuple[str, str]]:
    parts = list(markers.split(source))
    if is_answer and not any(kind == SOLUTION for kind, _ in parts):
        parts = [(SOLUTION, source)]
    above = ""
    for kind, text in parts:
        if not kind:
            above = text
            yield "", text if name else ""  # An unmarked cell may be the author's scratch work.
            continue
        forms = {text, re.sub(r"(?m)(^| )#.*", "", text)}
        if len(_words(text)) < _RUN + _FEWEST_RUNS:
            # Alone, `return np.mean(x)` could be any function's, so it needs what leads up to it.
            leads = {above, *re.findall(r"(?m)^\s*def .*", above)[-1:]}
            forms = {f"{lead}\n{form}" for lead in leads for form in forms} if is_answer else forms
        yield from ((f"the {kind} of {name!r}", form) for form in sorted(forms))


def _words(text: str) -> list[str]:
    text = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text)
    return _WORD.findall(html.unescape(_MARKUP.sub(" ", text)).lower())


def _each_run(words: list[str]) -> Iterator[Run]:
    return zip(*(words[start:] for start in range(_RUN)), strict=False)


def _runs(text: str) -> set[Run]:
    """Not those of numbers alone, which a data file may rightly share with a test."""
    return {run for run in _each_run(_words(text)) if not "".join(run).isdigit()}


def _line_of(secret: Secret, text: str) -> int | None:
    """Where enough of its runs lie within a stretch that leaves room for comments between."""
    stretch = 4 * len(secret.runs) + 100
    recent: deque[str] = deque(maxlen=_RUN)
    seen: dict[Run, tuple[int, int]] = {}
    lines = enumerate(text.split("\n"), 1)
    for place, (line, word) in enumerate((n, word) for n, each in lines for word in _words(each)):
        recent.append(word)
        if (run := tuple(recent)) in secret.runs:
            seen = {r: at for r, at in seen.items() if at[0] > place - stretch}
            seen[run] = place, line
            if len(seen) >= secret.enough:
                return min(seen.values())[1]
    return None
