"""In a rescue, lets code reach a file by the path that it had on the student's own machine."""

import builtins
import io
import os
import re
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any


def forgive_paths(namespace: dict[str, Any]) -> None:
    """From now on `/content/data/n.txt`, `data\\n.txt` and `Data/N.txt` all read `data/n.txt`."""
    here = Path.cwd()
    known = {_parts(path.relative_to(here).as_posix()): str(path) for path in here.rglob("*")}
    files = [parts for parts, path in known.items() if Path(path).is_file()]

    def meant(path: str) -> str | None:
        """What the path ends in; else the one file that has its name."""
        parts = _parts(path)
        matches = [parts[start:] for start in range(len(parts)) if parts[start:] in known]
        namesakes = [file for file in files if file[-1:] == parts[-1:]]
        return known[(matches or namesakes)[0]] if matches or len(namesakes) == 1 else None

    def forgiving(function: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(function)
        def call(*args: Any, **kwargs: Any) -> Any:
            try:
                return function(*args, **kwargs)
            except (FileNotFoundError, PermissionError):
                path = args[0] if args else None
                if not isinstance(path, str | Path) or not (found := meant(str(path))):
                    raise
            return function(found, *args[1:], **kwargs)

        return call

    namespace["open"] = builtins.open = io.open = forgiving(io.open)
    for name in ("stat", "lstat", "listdir", "scandir", "chdir"):
        setattr(os, name, forgiving(getattr(os, name)))
    # NumPy has kept the real `open`, and reads `loadtxt`'s file with it.
    from numpy.lib import _datasource

    openers = _datasource._file_openers  # type: ignore[attr-defined]
    openers._file_openers[None] = io.open


def _parts(path: str) -> tuple[str, ...]:
    return tuple(part for part in re.split(r"[\\/]", path.casefold()) if part not in ("", "."))
