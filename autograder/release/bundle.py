"""What the handout and the Gradescope zip share: the grader's code, its needs, and the zip."""

import io
import zipfile
from collections.abc import Collection, Mapping
from importlib.util import find_spec
from pathlib import Path

from autograder.checks.catalogue import CATALOGUE_FILE
from autograder.course.folder import CONFIG_FILE
from autograder.model.errors import GraderError
from autograder.output.files import write_whole

DISTRIBUTION = "initlab"
GRADER_NEEDS = (
    "beautifulsoup4 click cloudpickle filelock ipython jinja2 jupytext markdown-it-py "
    "matplotlib math-core mdit-py-plugins nbformat nbgrader nh3 numpy packaging psutil pydantic "
    "openpyxl pygments pypdf pyseccomp platformdirs python-dateutil pyyaml scipy sqlalchemy "
    "traitlets tzdata"
).split()
_UNIX = 3


def folder_files(folder: Path, prefix: str) -> dict[str, bytes]:
    """Without hidden files and caches, or a course or assignment inside, with its solutions."""
    private = {p.parent for name in (CONFIG_FILE, CATALOGUE_FILE) for p in folder.rglob(name)}
    return {
        Path(prefix, path.relative_to(folder)).as_posix(): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
        and private.isdisjoint(path.parents)
        and not any(
            part.startswith((".", "__pycache__")) for part in path.relative_to(folder).parts
        )
    }


def package_folder(name: str) -> Path:
    spec = find_spec(name)
    if spec is None or not spec.origin or not spec.submodule_search_locations:
        raise GraderError(f"There is no installed package called {name!r}.")
    return Path(spec.origin).parent


def require_replaceable(output: Path) -> None:
    """Only an earlier handout or Gradescope zip may be overwritten. Both hold the grader."""
    if zipfile.is_zipfile(output):
        with zipfile.ZipFile(output) as archive:
            if any(name.endswith("/autograder/__init__.py") for name in archive.namelist()):
                return
    if output.is_file() and output.stat().st_size:
        raise GraderError(f"{output} exists, and is another file. Give the zip another name.")


def write_zip(output: Path, files: Mapping[str, bytes], scripts: Collection[str] = ()) -> None:
    """The same files give the same bytes, whatever their dates and the system."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in sorted(files.items()):
            entry = zipfile.ZipInfo(name)
            entry.create_system = _UNIX
            entry.external_attr = (0o100755 if name in scripts else 0o100644) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    write_whole(output, buffer.getvalue())
