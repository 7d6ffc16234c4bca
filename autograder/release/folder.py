"""Brings the release folder up to date, and loses nothing that someone did in it."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbgrader import utils

from autograder.model.errors import GraderError
from autograder.output.files import write_whole


@dataclass(frozen=True)
class Changes:
    """Paths within the release folder."""

    written: list[Path]
    removed: list[Path]
    """Empty files, and blank notebooks that the course no longer has."""
    foreign: list[Path]
    """What no release wrote. It is left alone."""
    answered: list[Path]
    """Those of `written` in which someone has answered a question."""


def changes(files: dict[Path, bytes], folder: Path, only: Collection[str] = ()) -> Changes:
    """With `only`, other assignments' folders are not looked at."""
    present = {
        name: path
        for path in folder.glob("*/**/*")
        if path.is_file() and (name := path.relative_to(folder))
        if not only or name.parts[0] in only
    }
    written = [n for n in files if n not in present or present[n].read_bytes() != files[n]]
    extra = [
        name
        for name in sorted(present.keys() - files.keys())
        if not any(part.startswith((".", "__pycache__")) for part in name.parts)
    ]
    removed = [name for name in extra if _is_blank(present[name])]
    answered = [name for name in written if name in present and any(_edits(present[name]))]
    return Changes(sorted(written), removed, [n for n in extra if n not in removed], answered)


def write_release(files: dict[Path, bytes], folder: Path, plan: Changes, attic: Path) -> bool:
    """Copies what it replaces to `attic`, since not every edit can be told from an old release.

    Returns whether it copied any.
    """
    if plan.answered:
        listed = "".join(f"\n  {folder / name}" for name in plan.answered)
        raise GraderError(
            f"Releasing would overwrite answers in:{listed}\n"
            "Rename or delete each, and release again. Nothing was released."
        )
    replaced = [name for name in plan.written + plan.removed if (folder / name).exists()]
    for name in replaced:
        data = (folder / name).read_bytes()
        version = hashlib.sha256(data).hexdigest()[:8]
        write_whole(attic / name.with_stem(f"{name.stem}-{version}"), data)
    for name in plan.written:
        write_whole(folder / name, files[name])
    for name in plan.removed:
        (folder / name).unlink()
        for parent in name.parents[:-1]:
            if not any((folder / parent).iterdir()):
                (folder / parent).rmdir()
    return bool(replaced)


def _is_blank(path: Path) -> bool:
    return path.stat().st_size == 0 or set(_edits(path)) == {False}


def _edits(path: Path) -> list[bool]:
    """For each answer cell, whether it differs from the checksum that it was released with."""
    try:
        cells = nbformat.read(path, 4).cells if path.suffix == ".ipynb" else []
        return [
            utils.compute_checksum(cell) != cell.metadata.nbgrader.get("checksum")
            for cell in cells
            if utils.is_solution(cell)
        ]
    except (ValueError, AttributeError, KeyError, nbformat.ValidationError):
        return []
