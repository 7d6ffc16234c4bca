"""Prepared notebooks, kept in the user's cache folder, since preparing one runs every mistake.

Each is used only for the very same sources, settings, grader and packages. Deleting them is safe.
"""

import hashlib
import os
import pickle
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from autograder.course.template import Template

_KEPT = 60


def _place(folder: Path, state: bytes) -> Path:
    digest = hashlib.sha256(os.fsencode(folder.name) + state).hexdigest()
    return user_cache_path("initlab") / f"{digest}.pickle"


def recall(folder: Path, state: bytes) -> list[Template]:
    with suppress(Exception):  # Whatever is wrong with it, it is made again.
        place = _place(folder, state)
        os.utime(place)  # Those in use are the last to go.
        return list(pickle.loads(place.read_bytes()))
    return []


def keep(folder: Path, state: bytes, templates: list[Template]) -> None:
    place = _place(folder, state)
    with suppress(OSError, pickle.PicklingError):
        place.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # They hold solutions.
        place.write_bytes(pickle.dumps(templates))
        for old in sorted(place.parent.glob("*.pickle"), key=os.path.getmtime)[:-_KEPT]:
            old.unlink()
