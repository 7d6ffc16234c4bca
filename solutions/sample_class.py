"""A synthetic class on assignment 1, as Canvas would hand it over. The same on every run.

`python solutions/sample_class.py DIR` writes DIR/submissions.zip and DIR/roster.csv.
"""

import argparse
import csv
import json
import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from autograder.checks.catalogue import ANSWERS_FOLDER, read_catalogue
from autograder.checks.personal import ID_CELL

Notebook = dict[str, Any]

SOURCE = Path(__file__).resolve().parent / "01-signal-spread"
RELEASE = SOURCE.parents[1] / "exercises" / SOURCE.name
FUNCTION = "signal_spread"
FILE = "signal_spread.ipynb"
CLASS_SIZE = 24

# Students by number. Whoever is not named here has a right answer in a sound file.
MISTAKEN = {
    "the ReLU is left out": [2, 7, 13, 19],
    "one halving too many": [4, 16],
    "the input spread is not squared": [9, 21],
    "the rounded weight spread is used for the signal": [11],
    "He's rule uses the fan-out": [14],
    "variances are returned": [23],
}
LATE = [5, 13]
BLANK, STRIPPED, RENAMED, TRUNCATED, NO_NOTEBOOK, NO_EXPLANATION = 6, 8, 10, 17, 20, 22
COPIED = {24: 3}
"""Who handed in whose file."""

SYNONYMS = {
    "mean_square": ["mean_square", "m", "incoming", "second_moment"],
    "weight_variance": ["weight_variance", "var_w", "sigma_squared"],
    "variance": ["variance", "var_z", "q"],
    "fan_in": ["fan_in", "n_in", "inputs"],
    "fan_out": ["fan_out", "n_out", "outputs"],
}
# For each point of the mark scheme: two sentences that earn it, and one that does not.
SENTENCES = [
    [
        "He's weights double the variance and the ReLU halves it, so its factor is 1; Xavier's "
        "only keep it, so with the ReLU its factor is 1/2.",
        "Fan-in times weight variance is 2 for He and 1 for Xavier, and each ReLU takes half.",
        "He uses larger weights than Xavier.",
    ],
    [
        "After 19 halvings of the variance Xavier's spread is about 0.0014, while He's is 1.4142.",
        "The factor is applied at every layer, so He stays level and Xavier falls geometrically.",
        "That is why one line goes down.",
    ],
    [
        "Wider layers would not help, since the width cancels out of the factor.",
        "Ten times the width gives ten times the terms, each a tenth the size: nothing changes.",
        "Wider layers would help, because more inputs are added up.",
    ],
    [
        "The Xavier network's output hardly depends on its input, so it learns very slowly.",
        "With so little signal the gradients are tiny, and training may never get going.",
        "So He is the better scheme.",
    ],
]


def _answer_cells(notebook: Notebook) -> dict[str, dict[str, Any]]:
    tagged = ((cell["metadata"].get("nbgrader", {}), cell) for cell in notebook["cells"])
    return {tags["grade_id"]: cell for tags, cell in tagged if tags.get("solution")}


def _unmarked(source: list[str]) -> str:
    return re.sub(r"(?m)^ *### (BEGIN|END) SOLUTION\n?", "", "".join(source))


class Author:
    """Fills in the released notebook, each time in other words."""

    def __init__(self) -> None:
        self.released = (RELEASE / FILE).read_text("utf-8")
        solved = _answer_cells(json.loads((SOURCE / FILE).read_bytes()))
        solution = _unmarked(solved[FUNCTION]["source"])
        others = sorted((SOURCE / ANSWERS_FOLDER / FUNCTION).glob("*.py"))
        self.right = [solution, *(path.read_text("utf-8") for path in others)]
        mistakes = read_catalogue(SOURCE)[FUNCTION].mistakes
        self.wrong = {mistake.name: mistake.applied_to(solution) for mistake in mistakes}
        self._deep_stack = _unmarked(solved["deep_stack"]["source"])
        self.personal = None
        if ID_CELL in self.released:  # In a course made by `initlab new`.
            from autograder.course.assignment import load_assignment
            from autograder.course.folder import Course

            self.personal = load_assignment(Course.find(SOURCE), SOURCE.name).templates[0].personal

    def notebook(self, number: int, code: str, *, explained: bool = True) -> Notebook:
        draw = random.Random(number)
        if code == self.right[0] or code in self.wrong.values():
            for name, choices in SYNONYMS.items():
                code = re.sub(rf"\b{name}\b", draw.choice(choices), code)
        notebook: Notebook = json.loads(self.released)
        answers = _answer_cells(notebook)
        answers[FUNCTION]["source"] = (
            f"# Synthetic Student {number:02}\n{code.rstrip()}\n\n\n"
            f'print({FUNCTION}([{number + 2}, {draw.randint(2, 99)}, 3], "he", 1.0))'
        )
        answers["deep_stack"]["source"] = self._deep_stack
        if personal := self.personal:
            login = f"synthetic{number:02}"
            answers[personal.name]["source"] = _unmarked(
                [personal.solutions[personal.version_for(login)]]
            )
            (id_cell,) = (cell for cell in notebook["cells"] if cell["id"] == ID_CELL)
            id_cell["source"] = personal.id_cell(login)
        if explained:
            answers["explain"]["source"] = " ".join(map(draw.choice, SENTENCES))
        return notebook


def different_submissions(count: int) -> Iterator[Notebook]:
    """No two alike, with every part answered. Right answers and known mistakes take turns."""
    author = Author()
    kinds = [author.right, list(author.wrong.values())]
    for number in range(count):
        codes = kinds[number % 2]
        yield author.notebook(number, codes[number // 2 % len(codes)])


def _upload(author: Author, number: int) -> tuple[str, str]:
    """The name and the text of one student's file."""
    if number == BLANK:
        return FILE, author.released
    if number == NO_NOTEBOOK:
        return "answers.txt", "I could not find where my notebook was saved.\n"
    wrong = [author.wrong[name] for name, numbers in MISTAKEN.items() if number in numbers]
    code = wrong[0] if wrong else author.right[number % len(author.right)]
    notebook = author.notebook(number, code, explained=number != NO_EXPLANATION)
    if number == STRIPPED:
        for cell in notebook["cells"]:
            cell["metadata"] = {}
    text = json.dumps(notebook, indent=1)
    name = "Copy of homework (final).ipynb" if number == RENAMED else FILE
    return name, text[:200] if number == TRUNCATED else text


def write_class(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    author = Author()
    roster = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Lab 1: Signal spread (501)"],
        ["    Points Possible", "", "", "", "", "26.00" if author.personal else "20.00"],
    ]
    with ZipFile(folder / "submissions.zip", "w") as archive:
        for number in range(1, CLASS_SIZE + 1):
            user, login = str(1000 + number), f"synthetic{number:02}"
            roster.append([f"Synthetic Student {number:02}", user, "", login, "Sample", ""])
            name, text = _upload(author, COPIED.get(number, number))
            late = "_LATE" if number in LATE else ""
            entry = ZipInfo(f"syntheticstudent{number:02}{late}_{user}_{70000 + number}_{name}")
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, text, ZIP_DEFLATED)
    with (folder / "roster.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(roster)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="DIR")
    write_class(parser.parse_args().folder)
