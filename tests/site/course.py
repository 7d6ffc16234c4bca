"""Where the course's files are, and what its notebooks hold."""

import json
import sys
from pathlib import Path

import yaml
from sphinx_external_toc.parsing import parse_toc_yaml

ROOT = Path(__file__).parents[2]
NODE_MODULES = ROOT / "book" / "node_modules"
LISTED = list(parse_toc_yaml(ROOT / "_toc.yml"))
CONFIG = yaml.safe_load((ROOT / "_config.yml").read_bytes())
SETTINGS = CONFIG["sphinx"]["config"]
SHOWN = SETTINGS["booksite_assignments_shown"]
ASSIGNMENTS = [p for p in LISTED if p.startswith("exercises/")][: None if SHOWN == "all" else SHOWN]
PAGES = [page for page in LISTED if page in ASSIGNMENTS or not page.startswith("exercises/")]
CHAPTERS = [
    page
    for page in PAGES
    if page.startswith("book/") and "{code-cell}" in (ROOT / f"{page}.md").read_text("utf-8")
]
DECKS = [
    Path(page).name for page in CHAPTERS if (ROOT / f"book/slides/{Path(page).name}.md").exists()
]
BUILD = [Path(sys.executable).with_name("jupyter-book"), "build", ".", "-nW"]


def cell_sources(notebook):
    """Each cell's text, by its nbgrader id or else its position."""
    cells = json.loads(notebook.read_bytes())["cells"]
    return {
        cell["metadata"].get("nbgrader", {}).get("grade_id", index): "".join(cell["source"])
        for index, cell in enumerate(cells)
    }


def searched_pages(site):
    """What the search looks through, by page."""
    script = (site / "searchindex.js").read_text("utf-8")
    return json.loads(script[script.index("{") : -1])


def solution_notebook(assignment):
    return ROOT / f"{assignment.replace('exercises/', 'solutions/')}.ipynb"
