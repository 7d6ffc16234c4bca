"""Run a chapter's own code cells, so that a test pins what the reader is really shown."""

import re
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import matplotlib as mpl
import matplotlib.pyplot as plt
import nbformat
import numpy as np
from myst_nb.core.read import read_myst_markdown_notebook

BOOK = Path(__file__).parents[2] / "book"
NUMBER = r"(?<![\w.])-?\d+(?:\.\d+)?"


@dataclass(frozen=True)
class Chapter:
    prose: str  # the text between the cells, on one line
    printed: list[list[str]]  # the words of each print call
    variables: SimpleNamespace  # as the last cell left them

    def says(self, *phrases):
        assert [phrase for phrase in phrases if phrase not in self.prose] == []

    def numbers(self, opening):
        """Those of the printed lines that begin with these words."""
        lines = [line for line in map(" ".join, self.printed) if line.startswith(opening)]
        return [float(n) for line in lines for n in re.findall(NUMBER, line[len(opening) :])]

    def table(self, last_heading, rows):
        """The numbers of the rows printed under the heading that ends with these words."""
        ending = last_heading.split()
        (start,) = (i for i, words in enumerate(self.printed) if words[-len(ending) :] == ending)
        return np.array(self.printed[start + 1 : start + 1 + rows], dtype=float)


def run_chapter(name, site=None):
    """With the built site, a cell that trains networks gives what it printed in the build."""
    cells = cells_of(name)
    printed = []
    variables = {"print": lambda *values: printed.append(" ".join(map(str, values)).split())}
    plt.switch_backend("agg")
    with mpl.rc_context(), np.printoptions(), patch.object(plt, "show", plt.close):
        for cell in cells:
            if cell.cell_type != "code":
                continue
            if site and " train(" in cell.source:
                built = nbformat.read(site / f"notebooks/{name}.ipynb", 4).cells
                printed += words_printed(each for each in built if each.source == cell.source)
            else:
                exec(cell.source, variables)
    return Chapter(prose_of(cells), printed, SimpleNamespace(**variables))


def stored_chapter(name):
    """A chapter that the build does not run, with each line of its stored output."""
    printed = words_printed(nbformat.read(BOOK / f"stored/{name}.ipynb", 4).cells)
    return Chapter(prose_of(cells_of(name)), printed, SimpleNamespace())


def words_printed(cells):
    text = "".join(output.get("text", "") for cell in cells for output in cell.outputs)
    assert text, "The results are not those of this code. Run `make book`."
    return [line.split() for line in text.splitlines()]


def cells_of(name):
    return read_myst_markdown_notebook((BOOK / f"{name}.md").read_text(encoding="utf-8")).cells


def prose_of(cells):
    return " ".join(" ".join(c.source for c in cells if c.cell_type == "markdown").split())
