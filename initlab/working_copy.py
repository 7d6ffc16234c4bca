"""The course's files, as the wheel carries them and as `initlab new` writes them.

The wheel's build runs this file before anything is installed, so it imports no dependency.
"""

import secrets
import shutil
import subprocess
import sys
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

# Inside the package, which the grader hides from students' code.
PACKED_COURSE = "_course"

_PARTS = (
    ".gitattributes .gitignore LICENSE _config.yml _toc.yml nbgrader_config.py "
    "book compose.yaml container docs exercises requirements.txt solutions"
).split()
_GENERATED = ("node_modules", "_build", "__pycache__")
_SEED_FILE = "personal-seed.txt"
_GRADER_PROJECT = """\
# The grader that `initlab new` was installed with, for container/Dockerfile.
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "initlab"
version = "{version}"
scripts.autograder = "autograder.cli:main"

[tool.hatch.build.targets.wheel]
packages = ["autograder"]
"""


def course_files(root: Path) -> Iterator[Path]:
    """Each by its path from the course's folder."""
    for part in _PARTS:
        for path in _files_in(root / part):
            yield path.relative_to(root)


def _files_in(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    for entry in sorted(path.iterdir()):
        is_hidden = entry.name.startswith(".") and entry.name != ".npmrc"
        if not is_hidden and entry.name not in _GENERATED:
            yield from _files_in(entry)


def write_working_copy(folder: Path) -> None:
    """Raises OSError, with a message for the user, if that cannot be done."""
    package = Path(__file__).resolve().parent
    # In an editable install the package lies in the course, and not the course in the package.
    sources = [path for path in (package / PACKED_COURSE, package.parent) if _is_course(path)]
    if not sources:
        raise FileNotFoundError("This is the students' copy of initlab, which holds no course.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise FileExistsError(f"{folder} exists and is not an empty folder. Nothing was written.")
    files = {name: sources[0] / name for name in course_files(sources[0])}
    files[Path("README.md")] = package / "data" / "working-copy.md"
    grader = Path("container", "grader")
    for path in _files_in(package.parent / "autograder"):
        files[grader / path.relative_to(package.parent)] = path
    for name, source in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, folder / name)
    project = _GRADER_PROJECT.format(version=version("initlab"))
    (folder / grader / "pyproject.toml").write_text(project, "utf-8")
    # The image needs nothing of the course, so an edit to the course does not rebuild it.
    needed = f"*\n!requirements.txt\n!{grader.as_posix()}\n"
    (folder / "container" / "Dockerfile.dockerignore").write_text(needed, "utf-8")


def make_personal(folder: Path) -> bool:
    """Gives the course a seed of its own, and releases it. Returns whether that went well."""
    (folder / _SEED_FILE).write_text(f"{secrets.token_hex(16)}\n", "utf-8")
    # Git ignores the seed, so a copy goes into the one folder that is backed up.
    (backups := folder / "grading" / "backups").mkdir(parents=True, exist_ok=True)
    shutil.copy(folder / _SEED_FILE, backups)
    # As a command, since neither package imports the other.
    release = [sys.executable, "-m", "autograder", "release"]
    ran = subprocess.run(release, cwd=folder, stdout=subprocess.DEVNULL, check=False)
    shutil.rmtree(folder / "grading" / "replaced-exercises", ignore_errors=True)
    return ran.returncode == 0


def _is_course(folder: Path) -> bool:
    return (folder / "nbgrader_config.py").is_file()
