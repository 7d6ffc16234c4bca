"""No solution, hidden test, mark scheme or known mistake's code is in any file of the site.

A secret is a run of words from solutions/, compared without markup, spacing or punctuation, so
that it is found however highlighting, JSON or wrapping has dressed it. The run is long enough
that an idiom shared with a chapter, such as a loop over layers, is not one.
"""

import html
import json
import re
import shutil
import tomllib

import pytest
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from tests.site.course import (
    ASSIGNMENTS,
    PAGES,
    ROOT,
    cell_sources,
    searched_pages,
    solution_notebook,
)

RUN = 12
SHORTEST_SECRET = 6
# Library calls and a formula that the chapters teach, and that a mistake or an answer also uses.
TAUGHT = """
    import numpy as np; from numpy.lib.stride_tricks import sliding_window_view
    np.log(10) / np.log(chi)
    nn.init.kaiming_normal_(layer.weight)
    getattr(layer, "bias", None) is not None
"""
REGION = re.compile(r"BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME)(.*?)END \1", re.DOTALL)


def words(text):
    return tuple(re.findall(r"[^\W_]+", text.lower()))


def runs(sequence, length):
    return set(zip(*(sequence[start:] for start in range(length)), strict=False))


def published_words(path):
    text = path.read_bytes().decode("utf-8", errors="ignore")
    text = re.sub(r"\\u([0-9a-f]{4})", lambda escape: chr(int(escape[1], 16)), text)
    text = html.unescape(re.sub(r"</?(span|p|li|em|strong|code)\b[^>]*>", "", text))
    return words(text.replace("\\n", " "))


def private_texts(assignment):
    """Yield (kind, text) for all that students must not see."""
    notebook = solution_notebook(assignment)
    for source in cell_sources(notebook).values():
        yield from REGION.findall(source)
    questions = tomllib.loads((notebook.parent / "questions.toml").read_text("utf-8"))
    for question in questions.values():
        for mistake in question.get("mistakes", []):
            yield "mistake", mistake.get("source", "")
            yield from (("mistake", text) for edit in mistake.get("edits", []) for text in edit)
    for answer in notebook.parent.glob("answers/**/*.py"):
        yield "answer", answer.read_text("utf-8")


@pytest.fixture(scope="module")
def secrets():
    """Each telling run of words, and where it comes from."""
    found = {}
    for assignment in ASSIGNMENTS:
        # What a solution shares with the public part of its own notebook is no secret.
        sources = cell_sources(solution_notebook(assignment)).values()
        public = " ".join(words(" ".join(REGION.sub("", source) for source in sources) + TAUGHT))
        for kind, text in private_texts(assignment):
            length = max(SHORTEST_SECRET, min(RUN, len(words(text))))
            for run in runs(words(text), length):
                if " ".join(run) not in public:
                    found[run] = f"{kind} of {assignment}"
    return found


def leaks(folder, secrets):
    lengths = {len(run) for run in secrets}
    openings = {run[:2] for run in secrets}
    found = []
    for path in filter(lambda path: path.is_file(), folder.rglob("*")):
        text = published_words(path)
        for start, opening in enumerate(zip(text, text[1:], strict=False)):  # noqa: RUF007
            if opening in openings:
                candidates = {text[start : start + length] for length in lengths}
                found += [(path.name, secrets[r], " ".join(r)) for r in candidates if r in secrets]
    return found


def test_no_secret_is_in_any_file_of_the_site(site, secrets):
    assert leaks(site, secrets) == []


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_a_leak_would_be_found_in_each_form_that_the_site_uses(tmp_path, secrets, assignment):
    code = "\n".join(text for kind, text in private_texts(assignment) if kind == "SOLUTION")
    (tmp_path / "highlighted.html").write_text(
        highlight(code, PythonLexer(), HtmlFormatter()), "utf-8"
    )
    (tmp_path / "embedded.js").write_text(json.dumps(code))
    shutil.copy(solution_notebook(assignment), tmp_path / "copied.ipynb")
    found = {(name, origin) for name, origin, _ in leaks(tmp_path, secrets)}
    assert found >= {
        ("highlighted.html", f"SOLUTION of {assignment}"),
        ("embedded.js", f"SOLUTION of {assignment}"),
        ("copied.ipynb", f"HIDDEN TESTS of {assignment}"),
        ("copied.ipynb", f"MARK SCHEME of {assignment}"),
    }


def test_only_the_listed_pages_are_published_or_indexed(site):
    assert set(searched_pages(site)) == set(PAGES)
    sources = [path for path in (site / "_sources").rglob("*") if path.is_file()]
    names = [path.relative_to(site / "_sources") for path in sources]
    assert {name.with_suffix("").as_posix() for name in names} == set(PAGES)
    assert all(
        (site / "_sources" / name).read_bytes() == (ROOT / name).read_bytes() for name in names
    )
    assert not (site / "_downloads").exists()
