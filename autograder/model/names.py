"""Names and ids: in forms that compare equal however they were typed, and as folder names."""

import hashlib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

_LONGEST_BYTES = 120
_UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*]|^[. ]|[. ]$')
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_NUMBER = re.compile(r"([0-9]+|[0-9]{1,3}(?:[ ,.'][0-9]{3})+)(?:[.,]00?)?")


def words(text: str) -> list[str]:
    """The runs of letters and digits, in any script, without case."""
    folded = unicodedata.normalize("NFKC", text).casefold().replace("'", "").replace("’", "")
    return "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in folded).split()


def bare_id(text: str) -> str:
    """An id without what an export or a spreadsheet puts around it: `#1 001` is `1001`."""
    text = unicodedata.normalize("NFKC", text).strip().lstrip("#'=").strip('"')
    number = _NUMBER.fullmatch(text)
    return re.sub("[^0-9]", "", number[1]) if number else text


def plain_id(text: str) -> str:
    """An id as it survives a spreadsheet, which drops leading zeros and may add decimals."""
    text = (text if text.isalnum() and text.isascii() else bare_id(text)).casefold()
    return (text.lstrip("0") or "0") if text.isdigit() else text


def plain_name(name: str) -> str:
    """A name with its words sorted, so that "Last, First" and "First Last" are equal."""
    return " ".join(sorted(words(name)))


def squashed(name: str) -> str:
    """A name as Canvas writes it into a file's: `Team 1` and `team_1` are both `team1`."""
    return "".join(words(name))


def are_strangers(one: str, other: str) -> bool:
    """Whether both names are known and share no word."""
    ours, theirs = ({w for w in words(name) if not w.isdigit()} for name in (one, other))
    return bool(ours and theirs) and ours.isdisjoint(theirs)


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
