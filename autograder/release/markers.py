"""nbgrader's markers, such as `### BEGIN HIDDEN TESTS`, and the lines that are nearly one."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import NamedTuple

from autograder.course.folder import Course

SOLUTION = "solution"
# For each kind of secret: nbgrader's step, the stem of its two settings, and their default.
_SETTINGS = {
    SOLUTION: ("ClearSolutions", "solution", "SOLUTION"),
    "hidden test": ("ClearHiddenTests", "test", "HIDDEN TESTS"),
    "mark scheme": ("ClearMarkScheme", "mark_scheme", "MARK SCHEME"),
}
_EDGES = "begin beginning start end stop finish".split()
_FILLERS = ("of", "the", "here")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


class Markers(NamedTuple):
    pairs: dict[str, tuple[str, str]]
    """For each kind of secret, what opens it and what closes it in this course."""

    @classmethod
    def of(cls, course: Course) -> "Markers":
        pairs = {}
        for kind, (step, stem, default) in _SETTINGS.items():
            given = course.config.get(step, {})
            pairs[kind] = (
                given.get(f"begin_{stem}_delimeter", f"BEGIN {default}"),
                given.get(f"end_{stem}_delimeter", f"END {default}"),
            )
        return cls(pairs)

    def split(self, source: str) -> Iterator[tuple[str, str]]:
        """The stretches between markers, each with its kind, or "" if it is public."""
        kind, lines = "", list[str]()
        for line in source.split("\n"):
            opened = next((k for k, (opening, _) in self.pairs.items() if opening in line), "")
            if self.pairs[kind][1] in line if kind else opened:
                yield kind, "\n".join(lines)
                kind, lines = "" if kind else opened, []
            else:
                lines.append(line)
        yield kind, "\n".join(lines)

    def meant_by(self, line: str, *, is_code: bool) -> str:
        """The kind of secret that this line seems meant to open or close, or "".

        Such a line names an edge and a secret, and is no sentence.
        """
        if is_code:
            line = line.partition("#")[2]
        elif line.lstrip()[:1].isalnum() and not line.isupper():
            return ""
        spelled = [word for word in _WORD.findall(line) if word.lower() not in _FILLERS]
        words = [word.lower() for word in spelled]
        if len(words) < 2:
            return ""
        if _is_edge(words[0]):
            # In capitals it is a marker whatever follows, as in "START HIDDEN TEST for part 2".
            rests = [words[1:], *([words[1:2], words[1:3]] if spelled[0].isupper() else [])]
        else:
            rests = [words[:-1]] if _is_edge(words[-1]) else []
        subjects = {"hidden": "hidden test", "markingscheme": "mark scheme"}
        for kind, (opening, _) in self.pairs.items():
            own = "".join(_WORD.findall(opening)[1:]).lower()
            subjects |= {kind.replace(" ", ""): kind, own: kind}
        for rest in rests:
            if close := get_close_matches("".join(rest), subjects, 1, 0.85):
                return subjects[close[0]]
        return ""


def _is_edge(word: str) -> bool:
    return any(edge[0] == word[0] for edge in get_close_matches(word, _EDGES, 3, 0.8))
