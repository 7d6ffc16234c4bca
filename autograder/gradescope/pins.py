"""What grading needs on Linux, at the versions that are installed here."""

from collections.abc import Container, Iterable, Iterator
from importlib.metadata import PackageNotFoundError, distribution, packages_distributions
from pathlib import PurePosixPath

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from autograder.course.assignment import Assignment
from autograder.course.packages import packages_in
from autograder.model.errors import GraderError
from autograder.notebooks import cells
from autograder.release.bundle import DISTRIBUTION, GRADER_NEEDS

# nbgrader asks for Jupyter's front ends, which grading never opens.
_UNUSED = ("jupyterlab", "jupyterlab-server", "notebook")
# PyTorch's CPU build, which setup.sh installs, needs none of these.
_FOR_A_GPU = ("nvidia-", "cuda-", "triton")
_LINUX = (("sys_platform", "linux"), ("platform_system", "Linux"), ("os_name", "posix"))


def distributions_for(assignment: Assignment, private: Container[str]) -> Iterator[str]:
    """Those that the notebooks, the solution or the support files import."""
    sources = list(_sources(assignment))
    paths = map(PurePosixPath, assignment.support)
    own = {"autograder"} | {PurePosixPath(part).stem for path in paths for part in path.parts}
    installed = packages_distributions()
    for package in sorted(packages_in(sources) - own):
        if package in private or package == DISTRIBUTION:
            raise GraderError(
                f"{assignment.name} imports {package}, which is private to the course, so the zip "
                "would lack it. Copy what it needs beside the notebook. No zip was written."
            )
        yield from installed.get(package, [])


def _sources(assignment: Assignment) -> Iterator[str]:
    for template in assignment.templates:
        for cell in filter(cells.is_code, template.master.cells):
            yield template.solutions.get(cells.grade_id(cell), cell.source)
    for path in assignment.support.values():
        if path.suffix == ".py":
            yield path.read_text("utf-8-sig", "replace")


def pinned_requirements(further: Iterable[str]) -> list[str]:
    lines: dict[str, str] = {}
    waiting = [Requirement(name) for name in (*GRADER_NEEDS, *further)]
    seen = set()
    while waiting:
        wanted = waiting.pop()
        name = canonicalize_name(wanted.name)
        extras = frozenset({"", *wanted.extras})
        if name in _UNUSED or name.startswith(_FOR_A_GPU) or (name, extras) in seen:
            continue
        seen.add((name, extras))
        try:
            installed = distribution(name)
        except PackageNotFoundError:  # It is for Linux alone, and this is another system.
            lines[name] = f"{name}{wanted.specifier}"
            continue
        # PyPI has no version such as 2.13.0+cpu.
        lines[name] = f"{name}=={Version(installed.version).public}"
        waiting += [r for r in map(Requirement, installed.requires or []) if _applies(r, extras)]
    return sorted(lines.values())


def _applies(requirement: Requirement, extras: Iterable[str]) -> bool:
    marker = requirement.marker
    return not marker or any(marker.evaluate(dict(_LINUX, extra=extra)) for extra in extras)
