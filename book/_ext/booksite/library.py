"""Serve the `initlab` library as a wheel, and write the notebook cell that installs it.

The project's own wheel would not do: it holds the grader and the solutions.
"""

import base64
import hashlib
import json
from importlib.metadata import distribution
from pathlib import Path

from packaging.requirements import Requirement
from sphinx.application import Sphinx

from autograder.release.bundle import folder_files, package_folder, write_zip

NAME = "initlab"
NEEDS = ("click", "matplotlib", "numpy", "scikit-learn", "scipy")
INSTALLED = distribution(NAME)
WHEEL = f"{NAME}-{INSTALLED.version}-py3-none-any.whl"
WHEEL_PATH = f"library/{WHEEL}"

# pip is given a file or a full address, never the name, which an index may give to anyone.
# download.js looks for the line that sets LIBRARY_URL.
INSTALL_CELL = """\
# Install the book's library, unless this Python has it.
import importlib.util
import os
import subprocess
import sys

LIBRARY_URL = {url}
LIBRARY_FILE = "./{wheel}"

if not importlib.util.find_spec("initlab"):
    source = LIBRARY_URL if LIBRARY_URL and not os.path.exists(LIBRARY_FILE) else LIBRARY_FILE
    command = [sys.executable, "-m", "pip", "install", "--quiet", source]
    pip = subprocess.run(command, capture_output=True, text=True)
    if pip.returncode:
        raise RuntimeError(
            f"{{pip.stderr}}\\nCould not install {{source}}. Download the library from the top of "
            "this chapter's web page, put it beside this notebook, and run this cell again."
        )
    importlib.invalidate_caches()"""


def connect(app: Sphinx) -> None:
    app.connect("build-finished", write_wheel)


def install_cell(site_address: str) -> str:
    url = f"{site_address.rstrip('/')}/{WHEEL_PATH}" if site_address else ""
    return INSTALL_CELL.format(url=json.dumps(url), wheel=WHEEL)


def write_wheel(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.format != "html":
        return
    info = f"{NAME}-{INSTALLED.version}.dist-info"
    files = folder_files(package_folder(NAME), NAME)
    files |= {f"{info}/{name}": text.encode() for name, text in description().items()}
    record = [f"{name},sha256={digest(data)},{len(data)}\n" for name, data in sorted(files.items())]
    files[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()
    wheel = Path(app.outdir, WHEEL_PATH)
    wheel.parent.mkdir(exist_ok=True)
    write_zip(wheel, files)


def description() -> dict[str, str]:
    fields = ("Name", "Version", "Requires-Python")
    needs = [need for need in INSTALLED.requires or [] if Requirement(need).name in NEEDS]
    metadata = [
        "Metadata-Version: 2.1",
        *(f"{field}: {INSTALLED.metadata[field]}" for field in fields),
        *(f"Requires-Dist: {need}" for need in needs),
    ]
    return {
        "METADATA": "\n".join(metadata) + "\n",
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "LICENSE": INSTALLED.read_text("licenses/LICENSE") or "",
        "entry_points.txt": f"[console_scripts]\n{NAME} = {INSTALLED.entry_points[NAME].value}\n",
    }


def digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
