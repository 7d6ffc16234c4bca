"""The build itself, on a tiny course that has the real settings and extension.

The copy is no git repository, and is built with no npm and no environment activated.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest
import yaml
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from book._ext.print_pdf import print_book
from tests.browser import unavailable
from tests.site.course import BUILD, NODE_MODULES, ROOT
from tests.site.editing import run
from tests.site.serving import finish_typesetting, serve, watch_errors

ASSIGNMENT = "exercises/01-signal-spread/signal_spread"
LATER = "exercises/02-simulation/simulation"
STALE = "_sources/solutions/old.ipynb"
CREDITS = ["Weights 101", "The <b> & Co. Department", "https://example.org/weights/"]
CDN_PATH = re.compile(
    r"https://cdn\.jsdelivr\.net/(?:npm/(.+?)@([\d.]+)|(pyodide)/v([\d.]+)/full)/(.+)"
)
CHAPTER = """---
file_format: mystnb
kernelspec: {name: python3, display_name: Python 3}
---
# Tiny chapter

```{code-cell}
import sys
from initlab.edition import EDITION
print("The", EDITION, "edition ran in", sys.prefix, flush=True)
print("A second piece of output")
```
"""


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")


def build(course):
    environment = os.environ | {
        "PATH": str(course / "nothing"),
        "PYTHONPATH": os.pathsep.join([str(course), os.environ["PYTHONPATH"]]),
        "JUPYTER_PATH": str(course / ".users-jupyter"),
    }
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    return subprocess.run(BUILD, cwd=course, env=environment, check=False, **output)


def configure(course, shown):
    config = yaml.safe_load((ROOT / "_config.yml").read_bytes())
    config["title"], config["author"], config["html"]["baseurl"] = CREDITS
    config["sphinx"]["config"]["booksite_assignments_shown"] = shown
    write(course / "_config.yml", yaml.safe_dump(config))


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    """One course, edited and built four times over, with a copy of what each build left."""
    course = tmp_path_factory.mktemp("course")

    def built(succeeds=True):
        result = build(course)
        assert (result.returncode == 0) == succeeds, result.stdout
        kept = shutil.copytree(course / "_build", tmp_path_factory.mktemp("built") / "_build")
        return SimpleNamespace(site=kept / "html", said=result.stdout)

    pages = shutil.ignore_patterns("*.md", "node_modules", "__pycache__")
    for folder in ("book", "exercises", "initlab", "solutions"):
        shutil.copytree(ROOT / folder, course / folder, ignore=pages)
    configure(course, "all")
    listed = f"- file: {ASSIGNMENT}\n- file: {LATER}"
    write(course / "_toc.yml", f"format: jb-book\nroot: book/tiny\nchapters:\n{listed}")
    links = f"[One](../{ASSIGNMENT}.ipynb), [two](../{LATER}.ipynb)"
    write(course / "book/tiny.md", f"{CHAPTER}\n{links}")
    write(course / "book/slides/tiny.md", "## A slide\n\n{printed}`edition ran`")
    write(course / "docs/handout-readme.md", "# Placeholder\n\nRead on.")
    write(course / "initlab/edition.py", "EDITION = 'first'")
    other_kernel = {"argv": ["another-python"], "display_name": "Other", "language": "python"}
    write(course / ".users-jupyter/kernels/python3/kernel.json", json.dumps(other_kernel))
    first = built()

    write(course / "_build/html" / STALE, "left by an earlier build")
    write(course / "initlab/edition.py", "EDITION = 'second'")
    second = built()

    configure(course, 1)
    (course / "book/slides/tiny.md").unlink()
    held = built()

    private = "../solutions/01-signal-spread/questions.toml"
    write(course / "book/tiny.md", f"# Leak\n\n{{download}}`{private}`")
    return SimpleNamespace(first=first, second=second, held=held, leaking=built(succeeds=False))


def chapter_html(site):
    return (site / "book/tiny.html").read_text("utf-8")


def test_output_that_arrives_in_pieces_is_in_the_download_once(builds):
    notebook = json.loads((builds.first.site / "notebooks/tiny.ipynb").read_bytes())
    cell = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"][-1]
    assert str(cell["outputs"]).count("A second piece") == 1


def test_a_rebuild_is_fresh(builds):
    assert f"The first edition ran in {sys.prefix}" in chapter_html(builds.first.site)
    site = builds.second.site
    assert "The second edition" in chapter_html(site)
    assert "The second edition" in (site / "slides/tiny.html").read_text("utf-8")
    assert not (site / STALE).exists()


def test_a_build_refuses_to_publish_a_solution(builds):
    assert "would publish a private file" in builds.leaking.said
    assert list(builds.leaking.site.rglob("questions.toml")) == []


def test_one_file_names_the_course_and_holds_assignments_back(page, builds):
    for site, links in [(builds.second.site, ["One", "two"]), (builds.held.site, ["One"])]:
        chapter = BeautifulSoup(chapter_html(site), "html.parser")
        assert [link.text for link in chapter.select("article p a.internal")] == links
        assert chapter.select("article p")[-1].text == "One, two"
        assert len(list(site.glob("exercises/*/*.html"))) == len(links)
        assert len(list(site.glob("_sources/**/*.ipynb"))) == len(links)
        assert ("02-simulation" in (site / "searchindex.js").read_text()) == ("two" in links)
    assert not (site / "slides").exists()

    page.context.route(CDN_PATH, lambda route: route.abort())
    cover = print_book(page, site).pages[0].extract_text()
    readme = site.with_name("handout-readme.md").read_text("utf-8")
    for place in (chapter.text, cover, readme):
        assert [credit in place for credit in CREDITS] == [True] * 3
    assert readme.endswith("Read on.")
    (wheel,) = site.glob("library/*.whl")
    assert f"{CREDITS[2]}library/{wheel.name}" in (site / "notebooks/tiny.ipynb").read_text("utf-8")


def stand_in_for_cdn(route):
    """Answer from npm's copy, if the page asks for the very version that npm installed."""
    *package, file = CDN_PATH.fullmatch(route.request.url).groups()
    name, version = filter(None, package)
    assert json.loads((NODE_MODULES / name / "package.json").read_bytes())["version"] == version
    route.fulfill(path=NODE_MODULES / name / file, headers={"Access-Control-Allow-Origin": "*"})


def test_without_npm_the_site_says_so_and_uses_the_same_versions_from_a_cdn(page, builds):
    assert "npm is missing" in builds.first.said
    if not NODE_MODULES.exists():
        unavailable("npm's packages stand in for the CDN here. Install npm and run `make book`.")
    errors = watch_errors(page)
    page.context.route(CDN_PATH, stand_in_for_cdn)
    with serve(builds.first.site) as url:
        page.goto(f"{url}/{ASSIGNMENT}.html")
        finish_typesetting(page)
        assert page.locator("mjx-container").count() > 0
        part = run(page, "signal_spread", "print(6 * 7)")
        expect(part.locator(".printed")).to_contain_text("42")
        page.get_by_label("Your written answer").fill("It is $x^2$.")
        expect(page.locator(".editor-preview mjx-msup")).to_be_visible()
        page.goto(f"{url}/search.html?q=tiny")
        expect(page.locator("#search-results h2")).to_have_text("Tiny chapter")
        page.goto(f"{url}/slides/tiny.html#/2")
        expect(page.locator(".present h2")).to_have_text("A slide")
    assert errors == []


def test_the_lock_file_names_no_registry():
    packages = json.loads((ROOT / "book/package-lock.json").read_bytes())["packages"]
    assert "://" not in str([package | {"funding": ""} for package in packages.values()])


def test_the_pages_workflow_uploads_only_the_built_site():
    jobs = yaml.safe_load((ROOT / ".github/workflows/pages.yml").read_bytes())["jobs"]
    steps = [step for job in jobs.values() for step in job["steps"]]
    assert [s["with"]["path"] for s in steps if "upload" in s.get("uses", "")] == ["_build/html"]
