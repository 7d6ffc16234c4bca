"""Finds a student's own file under the name that a platform or a browser gave it."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath

from autograder.model.note import Kind, Note

# Canvas makes work-1.py of a second work.py, and a browser work (1).py.
_COPY_MARKS = re.compile(r"(?:-\d+| ?\(\d+\))+$")


def with_usual_names(
    extras: Mapping[str, Path], expected: Iterable[str], given: Iterable[str], code: str
) -> tuple[dict[str, Path], list[Note]]:
    """Adds each absent file that the assignment expects or the code names, if a copy was sent."""
    files, notes = dict(extras), []
    named = {name for name in map(_original, extras) if _is_named(name, code)}
    for name in sorted({*expected, *named} - set(given)):
        wanted = PurePosixPath(name).name.casefold()
        copies = [
            sent
            for sent in extras
            if wanted in (PurePosixPath(x).name.casefold() for x in (sent, _original(sent)))
            and sent not in expected
            and not (sent != _original(sent) and PurePosixPath(sent).name in code)
        ]
        if copies and name not in files:
            latest = max(copies, key=lambda sent: [int(n) for n in re.findall(r"\d{1,9}", sent)])
            files[name] = extras[latest]
            notes.append(Kind.FILE_TAKEN_AS.note(flag=True, file=latest, expected=name))
        elif others := sorted(x for x in copies if _original(x) == name != x):
            notes.append(Kind.RIVAL_COPIES.note(flag=True, file=name, others=", ".join(others)))
    return files, notes


def _original(name: str) -> str:
    path = PurePosixPath(name)
    return str(path.parent / f"{_COPY_MARKS.sub('', path.stem) or path.stem}{path.suffix}")


def _is_named(name: str, code: str) -> bool:
    path = PurePosixPath(name)
    imported = rf"\b(?:import|from) +{re.escape(path.stem)}\b" if path.suffix == ".py" else "(?!)"
    return bool(re.search(rf"(?<![\w-]){re.escape(path.name)}\b|{imported}", code))
