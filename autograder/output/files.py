"""Writes a file whole or not at all: a reader, or a killed run, finds the old one or the new."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from autograder.model.errors import GraderError, cause_of


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft that takes the place of `path` if the block succeeds."""
    draft = path.with_name(f".{path.name}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.unlink(missing_ok=True)
        yield draft
        draft.replace(path)
    except OSError as error:
        raise GraderError(f"Could not write {path}: {cause_of(error)}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def write_whole(path: Path, data: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(data)
