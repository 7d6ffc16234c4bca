"""An nbgrader course: the folder that holds `nbgrader_config.py`."""

from dataclasses import dataclass
from fnmatch import fnmatch
from glob import escape
from pathlib import Path
from typing import Any

from traitlets.config.loader import Config, PyFileConfigLoader

from autograder.model.errors import GraderError

CONFIG_FILE = "nbgrader_config.py"
TEXT_SUFFIX = ".source.md"
PRIVATE_NAMES = ("questions.toml", "answers", f"*{TEXT_SUFFIX}")


@dataclass(frozen=True)
class Course:
    root: Path
    config: Config

    @classmethod
    def find(cls, start: Path | None = None) -> "Course":
        """The course in this folder, or in the nearest one above it."""
        start = (start or Path.cwd()).resolve()
        for folder in (start, *start.parents):
            if (folder / CONFIG_FILE).is_file():
                try:
                    return cls(folder, PyFileConfigLoader(CONFIG_FILE, str(folder)).load_config())
                except Exception as error:
                    raise GraderError(f"{folder / CONFIG_FILE} fails: {error!r}") from None
        raise GraderError(
            f"There is no {CONFIG_FILE} in {start} or above it. Run this in the course's folder."
        )

    @property
    def layout(self) -> Any:
        """nbgrader's own view of the folders."""
        from nbgrader.coursedir import CourseDirectory

        return CourseDirectory(config=self.config, root=str(self.root))

    @property
    def source_folder(self) -> Path:
        return self.root / str(self.layout.source_directory)

    @property
    def release_folder(self) -> Path:
        return self.root / str(self.layout.release_directory)

    @property
    def course_id(self) -> str:
        """As the gradebook knows it. nbgrader's name for a course with none is this one."""
        return str(self.layout.course_id or "default_course")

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
        ignored = [*self.layout.ignore, *private, ".DS_Store"]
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
    spelled = wanted.casefold().replace("_", "-")
    matches = [name for name in names if spelled in name.casefold().replace("_", "-")]
    if len(matches) != 1:
        raise GraderError(f"{wanted!r} names no single assignment. Choose from {', '.join(names)}.")
    return matches[0]
