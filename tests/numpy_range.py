"""Run each released notebook, solved, on the oldest and the newest packages that we allow.

python -m tests.numpy_range [--python PATH] [--torch REQUIREMENT]

It stands in for Colab, whose versions we cannot choose. It installs packages, so pytest omits it.
"""

import json
import os
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

import click

from autograder.notebooks import cells
from tests.course import ROOT, save, template

PACKAGES = ("numpy", "scipy", "matplotlib")
VERSIONS = f"import importlib.metadata as m; print(*(p + ' ' + m.version(p) for p in {PACKAGES}))"


def oldest():
    required = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    return [r.replace(">=", "==") for r in required["dependencies"] if r.startswith(PACKAGES)]


def new_environment(python, folder, requirements):
    """Returns the folder of its programs. It has nothing of the course's."""
    subprocess.run([python, "-m", "venv", folder], check=True)
    programs = folder / ("Scripts" if os.name == "nt" else "bin")
    pip = [programs / "pip", "install", "--quiet", "--disable-pip-version-check", "--no-compile"]
    subprocess.run(
        [*pip, "--only-binary=:all:", "nbclient", "ipykernel", *requirements], check=True
    )
    subprocess.run([programs / "python", "-c", VERSIONS], check=True)
    return programs


def faults(programs, released, folder):
    """Each error and each warning, which a student would see in red."""
    notebook, solutions = (
        json.loads(released.read_bytes()),
        template(released.parent.name).solutions,
    )
    for cell in notebook["cells"]:
        cell["source"] = solutions.get(cells.grade_id(cell), cell["source"])
    path = save(notebook, folder / released.name)
    execute = [programs / "jupyter-execute", "--inplace", "--allow-errors", path]
    subprocess.run(execute, check=True, capture_output=True)
    for cell in json.loads(path.read_bytes())["cells"]:
        for output in cell.get("outputs", []):
            if output["output_type"] == "error" or output.get("name") == "stderr":
                yield f"{cells.grade_id(cell)}: {output.get('evalue') or ''.join(output['text'])}"


@click.command()
@click.option("--python", default=sys.executable, help="The Python to try them on.")
@click.option("--torch", help="Such as torch==2.13.0. Without it, its assignment is left out.")
@click.option("--end", "ends", type=click.Choice(["oldest", "newest"]), multiple=True)
def main(python, torch, ends):
    failed = False
    for end in ends or ("oldest", "newest"):
        requirements = [*(oldest() if end == "oldest" else PACKAGES), *filter(None, [torch])]
        with tempfile.TemporaryDirectory() as temporary:
            programs = new_environment(python, Path(temporary, "venv"), requirements)
            for released in sorted(ROOT.glob("exercises/*/*.ipynb")):
                if torch or "torch" not in template(released.parent.name).manifest.modules:
                    found = list(faults(programs, released, Path(temporary)))
                    print(f"  {released.parent.name}:", "\n".join(found) or "passed", flush=True)
                    failed = failed or bool(found)
    sys.exit(int(failed))


if __name__ == "__main__":
    main()
