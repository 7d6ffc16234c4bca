"""Tell a class's folder from a student's, and a wrapping folder from both."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress

from autograder.intake.archive import Refused, list_zip
from autograder.lms import read_labels
from autograder.lms.platform import Label
from autograder.model.tree import Node

_MOST_PIECES_OF_WORK = 15
_CLASS_NAME = re.compile(r"(submitted|submissions|students|downloads?)([ _-]*\(?\d+\)?)?", re.I)
_WORK_NAME = re.compile(
    r"\d\d?[-_ ][a-z]|(hw|ps|lab|week|v|assignment|homework|problem|exercise)[-_ ]?\d\d?(?!\d)"
    r"|(draft|final|old|untitled)(\b|\d|_)",
    re.I,
)


def is_notebook(node: Node) -> bool:
    """Whether a loose file is a student's work. Browsers may save a notebook as .json or .txt."""
    if node.is_folder:
        return False
    return ".ipynb" in node.name.lower() or bool(re.match(r'\s*\{.*"cells"', node.head(), re.S))


def stem(name: str) -> str:
    """`alice` from `alice.ipynb`, `alice.ipynb.txt` or `alice.zip`."""
    return re.split(r"\.ipynb(?=\.|$)|\.[^.]*$", name, maxsplit=1, flags=re.I)[0] or name


def holds_download(node: Node) -> bool:
    """Whether a platform's download lies in this folder or zip, however deep."""
    if node.is_zip and node.path:
        with suppress(Refused):
            listing = list_zip(node.path)
            listing.name = stem(node.name)
            return holds_download(listing)
    labels = read_labels(node.children)
    return (
        any(label.platform != "canvas" for label in labels.values())
        or _is_canvas(node, labels)
        or any(holds_download(child) for child in node.children if child.is_folder)
    )


def _is_canvas(folder: Node, labels: Mapping[Node, Label]) -> bool:
    """A few names prove little: a student's own `run_128_256_relu.png` has Canvas's form."""
    if labels and _CLASS_NAME.fullmatch(folder.name):
        return True
    senders = {label.name or label.student for label in labels.values()}
    long_ids = {label.student for label in labels.values() if _has_long_ids(label)}
    return (
        2 * len(labels) > len(folder.children)
        and max(len(senders), len(long_ids)) > 1
        and any(map(_holds_work, labels))
    )


def _has_long_ids(label: Label) -> bool:
    """Canvas's numbers run to thousands at once; those in `hw_1_2_final` do not."""
    return label.serial > 999


def candidates(folder: Node) -> list[Node]:
    """The entries of a plain class folder that may each be a student."""
    return [
        node
        for node in folder.children
        if not node.name.startswith(".")
        and (node.is_folder or node.is_zip or node.problem or is_notebook(node))
    ]


def wrapped_class(folder: Node, assignments: Collection[str]) -> Node | None:
    """The folder or zip inside this one that holds the class, if this one only wraps it."""
    entries = candidates(folder)
    for node in entries:
        if node.name == "submitted" and node.is_folder:
            return node
    if len(entries) != 1:
        return None
    (only,) = entries
    if only.is_zip:
        return only if _CLASS_NAME.fullmatch(stem(only.name)) else None
    return only if only.is_folder and _is_class(only, folder.name, assignments) else None


def is_student(folder: Node, assignments: Collection[str]) -> bool:
    """As each of `submitted/*` is: it holds a folder for each assignment, with no class in it."""
    entries = candidates(folder)
    return bool(entries) and all(
        node.is_folder and node.name in assignments and not _is_class(node, "", assignments)
        for node in entries
    )


def _is_class(folder: Node, outer_name: str, assignments: Collection[str]) -> bool:
    """A lone folder is a class of many or a class's only student; what it holds tells which."""
    names = [folder.name, *(node.name for node in folder.children if node.is_folder)]
    if any(map(_CLASS_NAME.fullmatch, names)):
        return True
    entries = [node for node in candidates(folder) if _holds_work(node)]
    named_for_work = sum(_is_named_for_work(node, assignments) for node in entries)
    if len(entries) <= min(2 * named_for_work, _MOST_PIECES_OF_WORK):
        return False
    if any(map(_has_long_ids, read_labels(entries).values())):
        return True
    loose = sum(not node.is_folder for node in entries)
    # Two notebooks side by side are more often one student's, unless the folder was zipped whole.
    return len(entries) > (2 if loose and folder.name != outer_name else 1)


def _holds_work(node: Node) -> bool:
    return any(file.is_zip or is_notebook(file) for file in node.files())


def _is_named_for_work(node: Node, assignments: Collection[str]) -> bool:
    return (
        (node.name if node.is_folder else stem(node.name)) in assignments
        or bool(_WORK_NAME.match(node.name))
        or any(child.name == "timestamp.txt" for child in node.children)
    )
