"""Run a chapter's own code cells, so that a test pins what the reader is really shown."""

from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
from myst_nb.core.read import read_myst_markdown_notebook

BOOK = Path(__file__).parents[2] / "book"


@dataclass(frozen=True)
class Chapter:
    prose: str  # the text between the cells, on one line
    printed: list[list[str]]  # the words of each print call
    variables: SimpleNamespace  # as the last cell left them

    def says(self, *phrases):
        assert [phrase for phrase in phrases if phrase not in self.prose] == []

    def table(self, last_heading, rows):
        """The numbers of the rows printed under the heading that ends with these words."""
        ending = last_heading.split()
        (start,) = (i for i, words in enumerate(self.printed) if words[-len(ending) :] == ending)
        return np.array(self.printed[start + 1 : start + 1 + rows], dtype=float)


def run_chapter(name):
    cells = read_myst_markdown_notebook((BOOK / f"{name}.md").read_text(encoding="utf-8")).cells
    printed = []
    variables = {"print": lambda *values: printed.append(" ".join(map(str, values)).split())}
    plt.switch_backend("agg")
    with mpl.rc_context(), np.printoptions(), patch.object(plt, "show", plt.close):
        for cell in cells:
            if cell.cell_type == "code":
                exec(cell.source, variables)
    prose = " ".join(cell.source for cell in cells if cell.cell_type == "markdown")
    return Chapter(" ".join(prose.split()), printed, SimpleNamespace(**variables))
