"""Environments away from the checkout, and a course that is quick to build."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

CHAPTER = "last-layer"


def run(*command, **options):
    """Without npm, which the book would otherwise wait for, and without this checkout's path."""
    folders = os.environ["PATH"].split(os.pathsep)
    path = os.pathsep.join(f for f in folders if not shutil.which("npm", path=f))
    shadows = str(Path(__file__).parents[1] / "shadows")
    options.setdefault("env", os.environ | {"PATH": path, "PYTHONPATH": shadows})
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)


def succeed(*command, **options):
    done = run(*command, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def new_environment(folder, python=sys.executable):
    """It sees our dependencies. It skips their .pth files, and so cannot see the checkout."""
    succeed(python, "-m", "venv", "--without-pip", folder)
    (packages,) = folder.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    return folder / "bin"


def install(project, programs):
    """From a wheel, an sdist or a folder, with nothing downloaded."""
    options = ["--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed"]
    succeed(programs / "python", "-m", "pip", "install", "--no-cache-dir", *options, project)


def keep_one_chapter(course: Path):
    (course / "_toc.yml").write_text(
        f"format: jb-book\nroot: book/{CHAPTER}\n"
        "chapters:\n- file: exercises/01-signal-spread/signal_spread\n"
    )
    for folder in [*course.glob("solutions/0[2-9]*"), *course.glob("exercises/0[2-9]*")]:
        shutil.rmtree(folder)
