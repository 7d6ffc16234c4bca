"""Keeps a command's output from taking the place of a file that it did not write."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.model.errors import GraderError
from autograder.output.files import write_whole


@dataclass(frozen=True)
class Outputs:
    register: Path
    """Lists the digest of every file written so far."""
    protected: Sequence[Path]
    """Files and folders that no output may be, or be in, whether or not they exist."""

    def check(self, *paths: Path) -> None:
        """Refuse any that is protected, is given twice, or holds something else."""
        known = self.register.read_text("ascii", "replace") if self.register.exists() else ""
        taken = [path.resolve() for path in self.protected]
        for path in paths:
            if any(map(path.resolve().is_relative_to, taken)):
                raise GraderError(
                    f"{path} is an input, another output, or part of the course or its grades. "
                    "Give the output another name."
                )
            if path.is_file() and path.stat().st_size and _digest(path.read_bytes()) not in known:
                raise GraderError(
                    f"{path} exists, and is not a file that this grading folder's commands wrote. "
                    "Give the output another name, or delete that file."
                )
            taken.append(path.resolve())

    def write(self, path: Path, data: bytes) -> None:
        self.check(path)
        with self.register.open("a", encoding="ascii") as register:
            print(_digest(data), file=register)
        write_whole(path, data)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:20]
