"""What a child may do, in terms that belong to no one system."""

import os
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from autograder.sandbox.limits import Limits

_SYSTEM = (
    "/usr /bin /lib /lib64 /nix/store /etc/ld.so.cache /etc/localtime /etc/fonts "
    "/etc/alternatives /etc/mime.types /dev/urandom /dev/zero /proc/cpuinfo /proc/meminfo "
    "/sys/devices/system/cpu"
).split()


class Gap(StrEnum):
    READ = "read your files, the solutions among them"
    WRITE = "change your files"
    NETWORK = "use the network and leave processes behind"
    MEMORY = "use any amount of memory"
    PROCESSES = "start any number of processes"


class Readable(NamedTuple):
    path: str
    content: bool
    """Whether files here can be read and run."""
    listing: bool


@dataclass(frozen=True)
class Policy:
    limits: Limits
    readable: list[Readable]

    def lets_read(self, path: Path) -> bool:
        allowed = {rule.path for rule in self.readable if rule.content}
        return any(str(place) in allowed for place in (path, *path.parents))


def readable(private: Iterable[Path]) -> list[Readable]:
    """The system and this Python, less what is private. A venv inside the course stays readable."""
    hidden = {path.resolve() for path in private}
    prefixes = {Path(sys.prefix).resolve(), Path(sys.base_prefix).resolve()}
    roots = {Path(path).resolve() for path in [*_SYSTEM, *filter(None, sys.path)]} | prefixes
    allowed = [
        root
        for root in roots
        if root.exists()
        and (hidden.isdisjoint(root.parents) or not prefixes.isdisjoint([root, *root.parents]))
    ]
    holders = {parent for path in hidden for parent in path.parents}
    return sorted({rule for root in allowed for rule in _around(root, hidden, holders)})


def _around(path: Path, hidden: set[Path], holders: set[Path]) -> Iterator[Readable]:
    """A rule can only allow, so a folder with something private in it is allowed in pieces."""
    if path in hidden:
        return
    if path not in holders:
        yield Readable(str(path), content=True, listing=path.is_dir())
        return
    if str(path) in map(os.path.realpath, sys.path):
        yield Readable(str(path), content=False, listing=True)  # Importing lists the folder.
    for entry in path.iterdir():
        if not entry.is_symlink():
            yield from _around(entry, hidden, holders)
