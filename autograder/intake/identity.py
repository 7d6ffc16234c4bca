"""Give each student an id that is a safe folder name, and a distinct one on any file system."""

import hashlib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

_LONGEST_BYTES = 120
_UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*]|^[. ]|[. ]$')
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def safe_ids(spellings: Iterable[str]) -> dict[str, str]:
    """Map each spelling to its id: itself where that is safe, else a form with `~` and a hash."""
    twins = defaultdict(list)
    for spelling in sorted(set(spellings), reverse=True):
        twins[unicodedata.normalize("NFD", spelling).casefold()].append(spelling)
    return {
        spelling: spelling if rank == 0 and _is_safe(spelling) else _altered(spelling)
        for group in twins.values()
        for rank, spelling in enumerate(group)
    }


def _is_safe(spelling: str) -> bool:
    return (
        0 < len(spelling.encode()) <= _LONGEST_BYTES
        and not _UNSAFE.search(spelling)
        and not _WINDOWS_DEVICE.match(spelling)
    )


def _altered(spelling: str) -> str:
    start = _UNSAFE.sub("_", spelling).encode()[: _LONGEST_BYTES - 10].decode(errors="ignore")
    if _WINDOWS_DEVICE.match(start):
        start = start.replace(".", "_")
    return f"{start}~{hashlib.sha256(spelling.encode()).hexdigest()[:8]}"
