"""Give the site its JavaScript libraries, Pyodide and NumPy, at their pinned versions.

They are installed and copied in, so that the site makes no outside request. What cannot be
installed comes from a CDN, and the editor then has plain text boxes if npm is what failed.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util import logging

logger = logging.getLogger(__name__)

BOOK = Path(__file__).parents[2]
LOCK = BOOK / "package-lock.json"
WHEEL_PINS = BOOK / "page-requirements.txt"
INSTALLED = BOOK / "node_modules"
WHEELS = INSTALLED / ".wheels"
CDN = "https://cdn.jsdelivr.net"
MATHJAX = "es5/tex-chtml-full.js"
MINISEARCH = "dist/umd/index.js"
# MathJax and Pyodide fetch their own parts by name, so these cannot go in a bundle.
COPIED = (
    f"mathjax/{MATHJAX}",
    "mathjax/es5/output/chtml/fonts/woff-v2/*",
    f"minisearch/{MINISEARCH}",
    "pyodide/py*",
    "reveal.js/dist/reveal.js",
    "reveal.js/dist/reveal.css",
    "reveal.js/dist/plugin/notes.js",
    "*/LICENSE*",
    "@*/*/LICENSE*",
)


def connect(app: Sphinx) -> None:
    # Each part's URL: a full one, or one relative to the site's _static folder.
    app.add_config_value("booksite_urls", {}, "html")
    app.connect("config-inited", provide_packages)
    app.connect("build-finished", tell_of_cdn)


def provide_packages(app: Sphinx, config: Config) -> None:
    npm, vendor = shutil.which("npm"), app.outdir / "_static" / "vendor"
    quietly = ("--ignore-scripts", "--no-audit", "--no-fund", "--fetch-retries=1")
    if npm and install([npm, "ci", *quietly], LOCK, INSTALLED):
        config.booksite_urls = ship_scripts(npm, vendor) | {"numpy": ship_numpy(vendor)}
    else:
        config.booksite_urls = cdn_urls()
    config.mathjax_path = config.booksite_urls["mathjax"]


def install(command: list[str], pins: Path, folder: Path) -> bool:
    """Tell whether the folder now holds what is pinned."""
    stamp = folder / ".installed-pins"
    if stamp.exists() and stamp.read_bytes() == pins.read_bytes():
        return True
    logger.info(f"Installing what {pins.name} pins...")
    shutil.rmtree(folder, ignore_errors=True)
    if subprocess.run(command, cwd=BOOK, check=False, capture_output=True).returncode != 0:
        return False
    shutil.copyfile(pins, stamp)
    return True


def ship_scripts(npm: str, vendor: Path) -> dict[str, str]:
    for source in (path for pattern in COPIED for path in INSTALLED.glob(pattern)):
        target = vendor / source.relative_to(INSTALLED)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)
    bundle = [npm, "run", "--silent", "bundle", "--", f"--outdir={vendor}"]
    subprocess.run(bundle, cwd=BOOK, check=True)
    return {
        "mathjax": f"vendor/mathjax/{MATHJAX}",
        "minisearch": f"vendor/minisearch/{MINISEARCH}",
        "pyodide": "vendor/pyodide/pyodide.mjs",
        "reveal": "vendor/reveal.js/dist",
        "boxes": "vendor/rich-boxes.js",
        "plots": "vendor/plot-library.js",
    }


def ship_numpy(vendor: Path) -> str:
    pyodide = json.loads((INSTALLED / "pyodide/pyodide-lock.json").read_bytes())
    if not install(wheel_download(pyodide["info"]), WHEEL_PINS, WHEELS):
        return f"{pyodide_on_cdn()}/{pyodide['packages']['numpy']['file_name']}"
    (wheel,) = WHEELS.glob("numpy-*.whl")
    shutil.copyfile(wheel, vendor / wheel.name)
    return f"vendor/{wheel.name}"


def wheel_download(pyodide: dict[str, Any]) -> list[str]:
    return [
        *(sys.executable, "-m", "pip", "download"),
        *("--no-deps", "--only-binary=:all:", "--require-hashes", "--retries=1"),
        f"--platform=pyemscripten_{pyodide['abi_version']}_wasm32",
        f"--python-version={pyodide['python']}",
        f"--requirement={WHEEL_PINS}",
        f"--dest={WHEELS}",
    ]


def locked_version(package: str) -> str:
    return str(json.loads(LOCK.read_bytes())["packages"][f"node_modules/{package}"]["version"])


def pyodide_on_cdn() -> str:
    return f"{CDN}/pyodide/v{locked_version('pyodide')}/full"


def cdn_urls() -> dict[str, str]:
    """NumPy is left out, since Pyodide finds its own build of it there."""
    return {
        "mathjax": f"{CDN}/npm/mathjax@{locked_version('mathjax')}/{MATHJAX}",
        "minisearch": f"{CDN}/npm/minisearch@{locked_version('minisearch')}/{MINISEARCH}",
        "pyodide": f"{pyodide_on_cdn()}/pyodide.mjs",
        "reveal": f"{CDN}/npm/reveal.js@{locked_version('reveal.js')}/dist",
        "boxes": "editor/plain-boxes.js",
        "plots": f"{CDN}/npm/@observablehq/plot@{locked_version('@observablehq/plot')}/+esm",
    }


def tell_of_cdn(app: Sphinx, error: Exception | None) -> None:
    # Not a warning, since -W would then fail a build that works.
    if error is None and app.config.mathjax_path.startswith(CDN):
        logger.info(
            f"npm is missing or `npm ci` failed in book/, so the pages load their libraries and "
            f"Pyodide from {CDN}, and the editor has plain text boxes. For a site that "
            f"works offline, install npm and build again."
        )
    elif error is None and app.config.booksite_urls["numpy"].startswith(CDN):
        logger.info(
            f"pip could not fetch the wheel in book/{WHEEL_PINS.name}, so the editor loads NumPy "
            f"from {CDN}. The next build tries again."
        )
