"""Unpack zips within limits, under names of our own so that no member chooses where it lands."""

import re
import shutil
import stat
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from autograder.model.tree import LINK, Node, is_clutter

_MEGABYTE = 1_000_000
_DEEPEST_PATH = 64
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_DAMAGE = (BadZipFile, EOFError, NotImplementedError, OverflowError, ValueError, zlib.error)


@dataclass(frozen=True)
class ArchiveLimits:
    """The most that zips may unpack to."""

    files: int = 100_000
    """Entries in one download."""
    megabytes: float = 4_000
    """One download; and, apart from that, all the students' own zips together."""
    student_files: int = 2_000
    """Entries in a student's own zip, with the zips inside it."""
    student_megabytes: float = 200
    """The same zip's size; also the size of any one file in a download."""


class Refused(Exception):
    """An archive that will not be unpacked. The message follows the archive's name."""


@dataclass
class Allowance:
    """A limit that several archives draw on."""

    what: str
    files: float
    megabytes: float
    used_files: int = 0
    used_bytes: int = 0

    def check(self, files: int, size: int) -> None:
        if self.used_files + files > self.files:
            raise Refused(f"passes the limit of {self.files:,} files for {self.what}")
        if self.used_bytes + size > self.megabytes * _MEGABYTE:
            raise Refused(f"unpacks past the limit of {self.megabytes:,g} MB for {self.what}")


def list_zip(path: Path) -> Node:
    """The names in a zip, with nothing unpacked."""
    root = Node(path.stem, is_folder=True)
    with _opened(path) as archive:
        _plant(archive, root)
    return root


def unpack_zip(
    path: Path, root: Node, into: Path, limits: ArchiveLimits, *allowances: Allowance
) -> None:
    """Make the zip's members the children of `root`. Every check precedes the first write."""
    with _opened(path) as archive:
        count = len(archive.infolist())
        size = sum(member.file_size for member in archive.infolist())
        for allowance in allowances:
            allowance.check(count, size)
        members = _plant(archive, root)
        for allowance in allowances:
            allowance.used_files += count
            allowance.used_bytes += size

        into.mkdir(parents=True, exist_ok=True)
        folder = Path(tempfile.mkdtemp(prefix="zip-", dir=into))
        for number, (member, node) in enumerate(members):
            target = folder / f"{number}-{re.sub(r'[^A-Za-z0-9.-]', '_', node.name)[-60:]}"
            node.problem = _obstacle(member, limits) or _extract(archive, member, target)
            node.path = None if node.problem else target
            node.saved_at = int("".join(f"{part:02}" for part in member.date_time))


@contextmanager
def _opened(path: Path) -> Iterator[ZipFile]:
    try:
        archive = ZipFile(path)
    except (*_DAMAGE, OSError) as error:
        raise Refused("is not a readable zip: it is damaged or incomplete") from error
    with archive:
        yield archive


def _plant(archive: ZipFile, root: Node) -> list[tuple[ZipInfo, Node]]:
    """Grow the tree of names under `root`, and pair each file's node with its member."""
    folders: dict[tuple[Node, str], Node] = {}
    files = []
    for member in archive.infolist():
        name = _name(member)
        parts = [part for part in name.split("/") if part not in ("", ".")]
        if ".." in parts or (parts and re.match(r"/|[A-Za-z]:/", name)):
            raise Refused(f"holds a path that leaves its folder: {name[:200]!r}")
        if len(parts) > _DEEPEST_PATH:
            raise Refused(f"holds folders more than {_DEEPEST_PATH} deep")
        parent = root
        for depth, part in enumerate(parts, start=1):
            if is_clutter(part):
                break
            if depth == len(parts) and not name.endswith("/"):
                files.append((member, parent.add(part)))
                break
            if (parent, part) not in folders:
                folders[parent, part] = parent.add(part, is_folder=True)
            parent = folders[parent, part]
    return files


def _name(member: ZipInfo) -> str:
    name = member.filename
    if not member.flag_bits & _UTF8_NAME:
        # Many zip tools write UTF-8 without saying so, and zipfile then takes it for cp437.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode("utf-8")
    return name.replace("\\", "/")


def _obstacle(member: ZipInfo, limits: ArchiveLimits) -> str:
    if stat.S_ISLNK(member.external_attr >> 16):
        return LINK
    if member.flag_bits & _ENCRYPTED:
        return "is protected by a password"
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        # zipfile bounds its memory for these two methods only.
        return "is compressed by an unusual method; zip it again in the ordinary way"
    if member.file_size > limits.student_megabytes * _MEGABYTE:
        return f"is larger than the limit of {limits.student_megabytes:,g} MB for one file"
    return ""


def _extract(archive: ZipFile, member: ZipInfo, target: Path) -> str:
    """Write one member, which zipfile cuts at its declared size. Returns the problem, if any."""
    damaged = "is damaged inside its zip"
    if member.header_offset < 0:
        return damaged
    try:
        with archive.open(member) as source, target.open("xb") as copy:
            shutil.copyfileobj(source, copy)
    except _DAMAGE:
        target.unlink(missing_ok=True)
        return damaged
    return ""
