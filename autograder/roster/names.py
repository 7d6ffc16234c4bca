"""Names and ids, in forms that compare equal however they were typed or saved."""

import re
import unicodedata


def words(text: str) -> list[str]:
    """The runs of letters and digits, in any script, without case."""
    folded = unicodedata.normalize("NFKC", text).casefold().replace("'", "").replace("’", "")
    return "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in folded).split()


def bare_id(text: str) -> str:
    """Without what an export or a spreadsheet puts around it."""
    text = unicodedata.normalize("NFKC", text).strip().lstrip("#'=").strip('"')
    number = re.fullmatch(r"([0-9]+|[0-9]{1,3}(?:[ ,.'][0-9]{3})+)(?:[.,]00?)?", text)
    return re.sub("[^0-9]", "", number[1]) if number else text


def plain_id(text: str) -> str:
    """An id as it survives a spreadsheet, which drops leading zeros and may add decimals."""
    text = bare_id(text).casefold()
    return (text.lstrip("0") or "0") if re.fullmatch("[0-9]+", text) else text


def plain_name(name: str) -> str:
    return " ".join(sorted(words(name)))


def squashed(name: str) -> str:
    """As Canvas writes a name into a file's: `Team 1` and `team_1` are one."""
    return "".join(words(name))


def are_strangers(one: str, other: str) -> bool:
    """Whether both names are known and share no word."""
    ours, theirs = ({w for w in words(name) if not w.isdigit()} for name in (one, other))
    return bool(ours and theirs) and ours.isdisjoint(theirs)
