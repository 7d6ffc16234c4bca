"""Tells which of the course's notebooks a file is, from what is in it."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from autograder.model.errors import GraderError
from autograder.notebooks.cells import CHECKER_ID
from autograder.repair.reading import SavedCell, Unreadable, read_notebook

_DEFINITION = re.compile(r"^(?:def|class) +(\w+)", re.MULTILINE)
_SHORTEST_LINE = 20
_WEIGHTS = {"line": 1, "id": 3, "name": 5}
_ENOUGH = 3

Feature = tuple[str, str]


class NotebookKey(NamedTuple):
    assignment: str
    notebook: str


def _features(cells: Iterable[SavedCell]) -> set[Feature]:
    found: set[Feature] = set()
    for cell in cells:
        if cell.grade_id != CHECKER_ID:
            lines = map(str.strip, cell.source.splitlines())
            found |= {("line", line) for line in lines if len(line) >= _SHORTEST_LINE}
            found |= {("name", name) for name in _DEFINITION.findall(cell.source)}
            found |= {("id", cell.grade_id)} if cell.grade_id else set()
    return found


def _spelling(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())


class Recognizer:
    def __init__(self, notebooks: dict[NotebookKey, list[SavedCell]]) -> None:
        self._features = {key: _features(cells) for key, cells in notebooks.items()}
        self._owners = Counter(item for found in self._features.values() for item in found)
        self.keys = list(notebooks)

    @classmethod
    def of(cls, folder: Path, assignment: str = "") -> "Recognizer":
        """For the notebooks in a course's source or release folder, or for one assignment's."""
        notebooks = {}
        for path in sorted(
            (folder / assignment).glob("*.ipynb" if assignment else "[!.]*/*.ipynb")
        ):
            try:
                saved = read_notebook(path, math.inf)
            except Unreadable as cause:
                raise GraderError(f"{path} {cause}.") from None
            notebooks[NotebookKey(path.parent.name, path.stem)] = saved.cells
        return cls(notebooks)

    def recognize(self, cells: list[SavedCell], filename: str) -> NotebookKey | None:
        """What several notebooks share counts for less. The file's name only breaks a tie."""
        found = _features(cells)
        if not self.keys:
            return None

        def evidence(key: NotebookKey) -> tuple[float, int]:
            shared = sorted(found & self._features[key])
            weight = sum(_WEIGHTS[item[0]] / self._owners[item] for item in shared)
            return round(weight, 6), self._named(key, filename)

        best = max(self.keys, key=evidence)
        in_common = sum(_WEIGHTS[kind] for kind, _ in found & self._features[best])
        return best if in_common >= _ENOUGH else None

    def guess(self, filename: str, text: str = "") -> NotebookKey | None:
        """For a file that cannot be recognized: by its name, or by the ids in what is left."""

        def evidence(key: NotebookKey) -> tuple[int, int]:
            own = [item for item in self._features[key] if self._owners[item] == 1]
            ids = sum(f'"grade_id": "{name}"' in text for kind, name in own if kind == "id")
            return ids, self._named(key, filename)

        best = max(self.keys, key=evidence)
        return best if any(evidence(best)) else None

    @staticmethod
    def _named(key: NotebookKey, filename: str) -> int:
        parts = filename.removesuffix(".ipynb").split("/")
        exact = (key.assignment in parts) + (key.notebook in parts)
        return 2 * exact + any(_spelling(name) in _spelling(filename) for name in key)
