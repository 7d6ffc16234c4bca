"""An nbgrader course: the folder that holds `nbgrader_config.py`."""

import logging
import sys
from contextlib import chdir
from dataclasses import dataclass
from fnmatch import fnmatch
from glob import escape
from pathlib import Path
from typing import Any

from jupyter_core.application import JupyterApp
from traitlets.config import Application, Config

from autograder.model.errors import GraderError

CONFIG_FILE = "nbgrader_config.py"
TEXT_SUFFIX = ".source.md"
PRIVATE_NAMES = ("questions.toml", "answers", f"*{TEXT_SUFFIX}")
_OUTDATED_SECTIONS = "NbGraderConfig BasicConfig BaseNbGraderApp BaseApp NbGrader".split()
_NBGRADER_IGNORES = [".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback"]


def _load_settings(folder: Path) -> Config:
    """As `nbgrader` run in this folder does: Jupyter's folders, this one, and then the course's.

    It is the code that nbgrader's application inherits, since importing nbgrader takes a second.
    """
    quiet = logging.Logger("settings", logging.CRITICAL)
    app = JupyterApp(config_file_name=CONFIG_FILE, raise_config_file_errors=True, log=quiet)
    sys.path.insert(0, str(folder))
    try:
        with chdir(folder):
            app.load_config_file()
            Application.load_config_file(app, CONFIG_FILE, str(folder))
            if any(section in app.config for section in _OUTDATED_SECTIONS):
                from nbgrader.apps.baseapp import NbGrader

                NbGrader(config=app.config, log=quiet)  # It moves them to today's names.
            root = Path(app.config.CourseDirectory.get("root", "")).resolve()
            if root != folder:
                Application.load_config_file(app, CONFIG_FILE, str(root))
    except Exception as error:
        raise GraderError(f"The settings in a {CONFIG_FILE} fail: {error!r}") from None
    finally:
        sys.path.remove(str(folder))
    return app.config


@dataclass(frozen=True)
class Course:
    root: Path
    config: Config

    @classmethod
    def find(cls, start: Path | None = None) -> "Course":
        """The course in this folder or the nearest one above it, or where the settings say."""
        start = (start or Path.cwd()).resolve()
        folder = next((f for f in (start, *start.parents) if (f / CONFIG_FILE).is_file()), None)
        config = _load_settings(folder or start)
        if not folder and "root" not in config.CourseDirectory:
            raise GraderError(
                f"There is no {CONFIG_FILE} in {start} or above it. "
                "Run this in the course's folder."
            )
        return cls(((folder or start) / config.CourseDirectory.get("root", "")).resolve(), config)

    def setting(self, name: str, default: Any) -> Any:
        """One of `c.CourseDirectory`'s, which may only extend nbgrader's default."""
        value = self.config.CourseDirectory.get(name, default)
        return value.get_value(default) if hasattr(value, "get_value") else value

    @property
    def source_folder(self) -> Path:
        return self.root / str(self.setting("source_directory", "source"))

    @property
    def release_folder(self) -> Path:
        return self.root / str(self.setting("release_directory", "release"))

    @property
    def ignored(self) -> list[str]:
        """Patterns for the files that nbgrader copies nowhere."""
        return list(self.setting("ignore", _NBGRADER_IGNORES))

    @property
    def course_id(self) -> str:
        return str(self.setting("course_id", ""))

    @property
    def stock_gradebook(self) -> Path | None:
        """Where stock nbgrader keeps its marks. None if that is no SQLite file."""
        url = str(self.setting("db_url", "sqlite:///gradebook.db"))
        return self.root / url.removeprefix("sqlite:///") if url.startswith("sqlite:///") else None

    @property
    def header_files(self) -> list[Path]:
        """The notebooks that nbgrader puts before and after each source."""
        given = self.config.get("IncludeHeaderFooter", {})
        return [self.root / given[part] for part in ("header", "footer") if given.get(part)]

    @property
    def grading_folder(self) -> Path:
        return self.root / "grading"

    @property
    def deadlines_file(self) -> Path:
        return self.root / "deadlines.toml"

    def assignment_names(self) -> list[str]:
        found = sorted({path.parent.name for path in self.source_folder.glob("[!.]*/*.ipynb")})
        if not found:
            raise GraderError(f"There is no assignment in {self.source_folder}.")
        return found

    def private_files(self, assignment: str) -> list[Path]:
        """What lies beside an assignment's notebooks for the author and the grader alone."""
        folder = self.source_folder / assignment
        catalogue, _, text = PRIVATE_NAMES
        # With no catalogue, a folder called "answers" is the course's own affair.
        names = PRIVATE_NAMES if (folder / catalogue).exists() else (catalogue, text)
        return [path for name in names for path in sorted(folder.rglob(name))]

    def source_files(self, assignment: str) -> list[Path]:
        """The files of an assignment that students get: its notebooks and what supports them."""
        folder = self.source_folder / assignment
        private = (escape(path.name) for path in self.private_files(assignment))
        ignored = [*self.ignored, *private, ".DS_Store"]
        return [
            path
            for path in sorted(folder.rglob("*"))
            if path.is_file()
            and (path.suffix != ".ipynb" or path.parent == folder)
            and not any(
                fnmatch(part, pattern)
                for part in path.relative_to(folder).parts
                for pattern in ignored
            )
        ]


def choose_assignment(wanted: str, names: list[str]) -> str:
    """By its name, or by any part of it that no other has."""
    if wanted in names:
        return wanted
    if not names:
        raise GraderError(f"Nothing of {wanted!r} has been graded. Run `autograder grade` first.")
    spelled = wanted.casefold().replace("_", "-")
    matches = [name for name in names if spelled in name.casefold().replace("_", "-")]
    if len(matches) != 1:
        raise GraderError(f"{wanted!r} names no single assignment. Choose from {', '.join(names)}.")
    return matches[0]
