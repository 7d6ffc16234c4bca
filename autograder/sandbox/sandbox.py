"""All that it takes to start a child."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from autograder.sandbox.guard.policy import Policy
from autograder.sandbox.launch import Launcher


@dataclass(frozen=True)
class Sandbox:
    launcher: Launcher
    policy: Policy

    @contextlib.contextmanager
    def scratch(self, files: Mapping[str, Path]) -> Iterator[Path]:
        """A new folder that holds copies of these files."""
        folder = Path(tempfile.mkdtemp(dir=self.launcher.scratch_root))
        try:
            for name, source in files.items():
                # A student's file may take the name of one of the instructor's folders.
                with contextlib.suppress(FileExistsError, IsADirectoryError, NotADirectoryError):
                    (folder / name).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(source, folder / name)
            yield folder
        finally:
            with contextlib.suppress(RecursionError):
                shutil.rmtree(folder, ignore_errors=True)

    def preload(self, modules: Iterable[str]) -> bool:
        """Import these once for all later children, but none that a child could not read.

        Returns whether there were any.
        """
        names = list(modules)
        allowed = set(filter(self._is_readable, {name.partition(".")[0] for name in names}))
        wanted = [name for name in names if name.partition(".")[0] in allowed]
        return bool(wanted) and self.launcher.preload(wanted)

    def _is_readable(self, package: str) -> bool:
        with contextlib.suppress(ValueError, ImportError):
            if (spec := find_spec(package)) and spec.origin:
                return self.policy.lets_read(Path(spec.origin).resolve())
        return False


def files_left_in(folder: Path) -> dict[str, Path]:
    """After its child has ended. A link could lead anywhere, so only plain files count."""
    paths = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return {
        path.relative_to(folder).as_posix(): path
        for path in paths
        if not path.is_symlink() and path.is_file() and os.access(path, os.R_OK)
    }
