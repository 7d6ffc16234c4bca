"""A download as a tree of names, the same whether it came as a folder or as a zip."""

import os
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from pathlib import Path

LINK = "is a symbolic link, which is not followed"
_CLUTTER = frozenset({"__macosx", ".ds_store", ".ipynb_checkpoints", "thumbs.db", "desktop.ini"})


@dataclass(eq=False)
class Node:
    """A file or a folder."""

    name: str
    origin: str = ""
    """Its path inside the download."""
    is_folder: bool = False
    path: Path | None = None
    problem: str = ""
    saved_at: int = 0
    """A zip's time for the file, as the digits of 2026-12-11 15:00:00. 0 outside a zip."""
    children: list["Node"] = field(default_factory=list)

    @property
    def is_zip(self) -> bool:
        # By name, since a .docx or an .npz is a zip inside as well.
        return not self.is_folder and self.name.lower().endswith(".zip")

    def add(self, name: str, *, is_folder: bool = False) -> "Node":
        child = Node(name, f"{self.origin}/{name}" if self.origin else name, is_folder)
        self.children.append(child)
        return child

    def files(self) -> Iterator["Node"]:
        """Every file at or below this node."""
        waiting = [self]
        while waiting:
            node = waiting.pop()
            waiting.extend(reversed(node.children))
            if not node.is_folder:
                yield node

    def head(self) -> str:
        """The start of a file's text, or "" if there is none to read."""
        if self.path is None:
            return ""
        with self.path.open(encoding="utf-8-sig", errors="replace") as file:
            return file.read(4096)


def is_clutter(name: str) -> bool:
    return name.lower() in _CLUTTER or name.startswith("._")


def printable(name: str) -> str:
    """A name from the file system, with any bytes that are not UTF-8 spelled out."""
    return os.fsencode(name).decode("utf-8", "backslashreplace")


def read_folder(folder: Path, skip: Container[Path]) -> Node:
    """List a folder, leaving out clutter and the resolved paths in `skip`."""
    folder = folder.resolve()
    root = Node(printable(folder.name), is_folder=True)
    waiting = [(folder, root)]
    while waiting:
        parent_path, parent = waiting.pop()
        for path in sorted(parent_path.iterdir()):
            if is_clutter(path.name) or path in skip:
                continue
            node = parent.add(printable(path.name))
            if path.is_symlink():
                node.problem = LINK
            elif not os.access(path, os.R_OK | os.X_OK if path.is_dir() else os.R_OK):
                node.problem = "cannot be read: permission denied"
            elif path.is_dir():
                node.is_folder = True
                waiting.append((path, node))
            elif path.is_file():
                node.path = path
            else:
                node.problem = "is not an ordinary file"
    return root
