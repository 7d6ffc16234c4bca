"""A student's own cells and what they gave, ready for `work.html`. No test cell is among them."""

import json
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from typing import Any, NamedTuple

from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers.python import PythonLexer

from autograder.model.result import Result
from autograder.notebooks import cells
from autograder.notebooks.cells import Notebook
from autograder.report.prose import prose
from autograder.store.facts import Attempt
from autograder.store.folder import GradingFolder

_LONGEST_COLOURED = 20_000
_LONGEST_SHOWN = 200_000


class Part(NamedTuple):
    id: str
    code: str
    text: str
    outputs: list[tuple[str, str]]
    """Each "picture", "error" or "text", with its data."""


def notebooks_as_run(
    folder: GradingFolder, attempt: Attempt | None, result: Result
) -> dict[str, Notebook]:
    paths = {name: folder.as_run(attempt, name) for name in result.notebooks if attempt}
    return {name: json.loads(path.read_bytes()) for name, path in paths.items() if path.exists()}


def parts_of(notebook: Notebook, hide: Callable[[str], str] = str) -> Iterator[Part]:
    """`hide` is applied to all of the student's text."""
    for cell in notebook["cells"]:
        own = cell["metadata"].get("students")
        given = [] if cells.is_test(cell) else cell.get("outputs", [])
        outputs = [o for o in _outputs(given, hide) if own or o[0] != "error"]
        source = hide(cell["source"]) if own else ""
        if source and cells.is_code(cell):
            yield Part(cells.grade_id(cell), _coloured(source), "", outputs)
        elif own or outputs:
            text = prose(source, cell.get("attachments")) if own else ""
            yield Part(cells.grade_id(cell), "", text, outputs)


def _outputs(outputs: list[Any], hide: Callable[[str], str]) -> Iterator[tuple[str, str]]:
    for output in outputs:
        match output["output_type"]:
            case "display_data":
                yield "picture", output["data"]["image/png"]
            case "error":
                yield "error", hide(output["evalue"])
            case "stream":
                yield "text", hide(output["text"])


@cache
def _formatter() -> Any:
    return HtmlFormatter(nowrap=True)


@lru_cache(maxsize=64)
def _coloured(code: str) -> str:
    if len(code) > _LONGEST_COLOURED:
        return code[:_LONGEST_SHOWN]
    return Markup(highlight(code, PythonLexer(), _formatter()))
