import re

import nbformat
import pytest

from book._ext.booksite.stored_results import run, stored_path
from tests.book.chapter_code import BOOK, NUMBER


def shown(cell):
    return " ".join(" ".join(o.get("text", o.output_type) for o in cell.outputs).split())


@pytest.mark.parametrize("name", ["trained-weights", "clinic"])
def test_the_stored_results_are_what_the_chapter_gives_now(name):
    chapter = BOOK / f"{name}.md"
    stored = nbformat.read(stored_path(chapter), 4)
    for then, now in zip(map(shown, stored.cells), map(shown, run(chapter).cells), strict=True):
        assert re.sub(NUMBER, "#", now) == re.sub(NUMBER, "#", then)
        # Training magnifies the differences between processors.
        expected = pytest.approx(list(map(float, re.findall(NUMBER, then))), rel=0.15, abs=0.011)
        assert list(map(float, re.findall(NUMBER, now))) == expected
