"""Each chapter downloads as a notebook that runs, and holds nothing that Jupyter cannot show."""

import os
import re
import shutil
import subprocess
import sysconfig
import venv
import zipfile
from pathlib import Path

import nbformat
import pytest
from bs4 import BeautifulSoup
from myst_nb.core.read import read_myst_markdown_notebook
from packaging.requirements import Requirement

from tests.site.course import CHAPTERS, CONFIG, ROOT


def download(site, chapter):
    path = site / f"{chapter}.html"
    page = BeautifulSoup(path.read_text("utf-8"), "html.parser")
    notebook = nbformat.read(
        path.parent / page.select_one(".chapter-download a[download]")["href"], 4
    )
    return page, notebook


def sources(notebook, cell_type):
    return [cell.source for cell in notebook.cells if cell.cell_type == cell_type]


def letters(text):
    return "".join(filter(str.isalnum, text))


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_the_notebook_has_the_code_that_the_build_ran_and_the_prose_of_the_page(site, chapter):
    page, notebook = download(site, chapter)
    nbformat.validate(notebook)
    original = read_myst_markdown_notebook((ROOT / f"{chapter}.md").read_text("utf-8"))
    assert sources(notebook, "code")[1:] == sources(original, "code")
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    printed = [output.text for output in outputs if output.output_type == "stream"]
    assert [text.strip() for text in printed] == [e.text.strip() for e in page.select(".stream")]

    prose = "\n".join(sources(notebook, "markdown"))
    assert re.findall(r"\{[a-z:-]+\}`|(?:```|:::)\{|^:\w+:|\]\(\S+\.md|\*{4}", prose, re.M) == []
    for added in page.select(
        ".headerlink, summary, .chapter-download, .explorer, .explorer-task, .cell_output .output"
    ):
        added.extract()
    written = letters(re.sub(r"\]\(http\S+\)", "", prose))
    paragraphs = page.select(".bd-article p:not(:has(div.math)), .caption-number")
    assert [p.text for p in paragraphs if letters(p.text) not in written] == []


@pytest.fixture
def run_cells(tmp_path):
    """Runs code in a Python that has every package but ours, and can reach no index."""
    venv.create(tmp_path / "python", symlinks=True)
    (packages,) = tmp_path.glob("python/lib/*/site-packages")
    for package in Path(sysconfig.get_path("purelib")).iterdir():
        if not re.search("initlab|autograder", package.name):
            (packages / package.name).symlink_to(package)
    settings = {"PIP_NO_INDEX": "1", "no_proxy": "127.0.0.1", "MPLBACKEND": "agg", "PYTHONPATH": ""}

    def run(cells):
        command = [tmp_path / "python/bin/python", "-c", "\n".join(cells)]
        options = {"capture_output": True, "text": True, "env": os.environ | settings}
        return subprocess.run(command, cwd=tmp_path, check=False, **options)

    return run


def test_a_downloaded_notebook_gets_the_library_from_the_site_and_runs(page, site_url, run_cells):
    if CONFIG["html"]["baseurl"]:
        pytest.skip("The notebooks name the published site, which a test must not reach.")
    page.goto(f"{site_url}/book/last-layer.html")
    with page.expect_download() as saved:
        page.get_by_role("link", name="Download this chapter").click()
    assert saved.value.suggested_filename == "last-layer.ipynb"
    cells = sources(nbformat.read(saved.value.path(), 4), "code")
    result = run_cells([*cells, "import initlab; print(initlab.__file__)"])
    assert result.returncode == 0, result.stderr
    assert "xavier  layer 1: 1.00" in result.stdout
    assert "python/lib" in result.stdout


def test_with_no_address_it_asks_for_the_file_and_then_uses_it(site, tmp_path, run_cells):
    page, notebook = download(site, "book/last-layer")
    install = re.sub('LIBRARY_URL = ".*"', 'LIBRARY_URL = ""', sources(notebook, "code")[0])
    assert "put it beside this notebook" in run_cells([install]).stderr
    shutil.copy(site / "book" / page.select(".chapter-download a[download]")[1]["href"], tmp_path)
    result = run_cells([install, "from initlab.cli import main; main(['table', 'relu'])"])
    assert "1.414" in result.stdout, result.stderr


def test_the_wheel_holds_the_library_alone(site):
    (path,) = site.glob("library/*.whl")
    with zipfile.ZipFile(path) as wheel:
        names = wheel.namelist()
        metadata = wheel.read(next(name for name in names if name.endswith("METADATA"))).decode()
    library = [path for path in (ROOT / "initlab").rglob("*.*") if path.suffix != ".pyc"]
    assert {ROOT / name for name in names if ".dist-info/" not in name} == set(library)
    needs = {Requirement(need).name for need in re.findall("Requires-Dist: (.*)", metadata)}
    assert needs == {"click", "matplotlib", "numpy", "scikit-learn", "scipy"}
