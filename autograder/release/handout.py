"""The students' zip: the exercises, and whatever `c.Autograder.handout` adds to them."""

import json
import subprocess
from importlib.metadata import distribution
from pathlib import Path

from packaging.requirements import Requirement

from autograder.course.folder import Course
from autograder.model.errors import GraderError
from autograder.release import bundle
from autograder.release.leaks import check_published
from autograder.settings import Handout


def write_handout(
    course: Course, handout: Handout, released: dict[Path, bytes], output: Path
) -> None:
    bundle.require_replaceable(output)
    _build(course, handout.build)
    files: dict[str, bytes] = {}
    for name, source in handout.files.items():
        files |= _public_files(course, name, source)
    packages = sorted({"autograder", *handout.packages})
    for package in packages:
        files |= bundle.folder_files(bundle.package_folder(package), f"src/{package}")
    # What `autograder new` starts from has a solution, which the course may have kept.
    files = {name: data for name, data in files.items() if "/course/starter/" not in name}
    remedy = "Take it out of what c.Autograder.handout names. No zip was written."
    check_published(course, ((f"The handout's {n}", data) for n, data in files.items()), remedy)
    files |= {Path("exercises", name).as_posix(): data for name, data in released.items()}
    files["pyproject.toml"] = _project(packages, handout.requirements).encode()
    top = f"{course.course_id or 'course'}-handout"
    bundle.write_zip(output, {f"{top}/{name}": data for name, data in files.items()})


def _build(course: Course, command: list[str]) -> None:
    if not command:
        return
    run = subprocess.run(command, cwd=course.root, capture_output=True, check=False)
    if run.returncode:
        ending = "\n".join((run.stdout + run.stderr).decode(errors="replace").splitlines()[-30:])
        raise GraderError(f"{ending}\nc.Autograder.handout's build failed. No zip was written.")


def _public_files(course: Course, name: str, source: str) -> dict[str, bytes]:
    path = (course.root / source).resolve()
    for private in (course.source_folder.resolve(), course.grading_folder.resolve()):
        for inner in (path, *map(Path.resolve, path.rglob("*"))):
            if inner.is_relative_to(private):
                raise GraderError(f"The handout cannot hold {source}: {private.name}/ is private.")
    files = {name: path.read_bytes()} if path.is_file() else bundle.folder_files(path, name)
    if not files:
        raise GraderError(f"c.Autograder.handout names {source}, which is missing or empty.")
    return files


def _project(packages: list[str], requirements: list[str]) -> str:
    """With this file, `pip install .` gives a student the packages and their commands."""
    ours = distribution(bundle.DISTRIBUTION)
    declared = {Requirement(r).name: r for r in ours.requires or [] if "extra ==" not in r}
    needs = [declared.get(name, name) for name in (*bundle.GRADER_NEEDS, *requirements)]
    scripts = [
        f'{script.name} = "{script.value}"'
        for script in ours.entry_points.select(group="console_scripts")
        if script.module.split(".")[0] in packages
    ]
    lines = [
        "[build-system]",
        'requires = ["hatchling"]',
        'build-backend = "hatchling.build"',
        "\n[project]",
        f'name = "{ours.name}"',
        f'version = "{ours.version}"',
        f'requires-python = "{ours.metadata["Requires-Python"]}"',
        f"dependencies = {json.dumps(sorted(needs), indent=4)}",
        "\n[project.scripts]",
        *scripts,
        "\n[tool.hatch.build.targets.wheel]",
        f"packages = {json.dumps([f'src/{package}' for package in packages])}",
    ]
    return "\n".join(lines) + "\n"
