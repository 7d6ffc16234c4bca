"""Hides a student's name and ids wherever they have typed them."""

import re
from collections.abc import Iterable, Iterator

from autograder.roster.names import squashed, words

_WORD = re.compile(r"[^\W_]+")
_SHORTEST_ID = 4
"""A shorter one could as well be a number or a variable in the answer."""
_MOST_WORDS = 6


class Disguise:
    """One word of a name is left alone: a student called Xavier may well write about Xavier."""

    def __init__(self, names: Iterable[str], ids: Iterable[str]) -> None:
        self._names = {spelling for name in names for spelling in _spellings(name)}
        self._letters = " ".join(self._names)
        long = sorted({id_ for id_ in ids if len(id_) >= _SHORTEST_ID}, key=len, reverse=True)
        any_id = "|".join(map(re.escape, long)) or "(?!)"
        self._id = re.compile(rf"(?<![^\W_])(?<!\d\.)(?:{any_id})(?![^\W_]|\.\d)", re.IGNORECASE)

    def __call__(self, text: str) -> str:
        pieces, done = [], 0
        found = [(match, match[0].casefold()) for match in _WORD.finditer(text)]
        for at, (first, word) in enumerate(found):
            if first.start() < done or word not in self._letters:
                continue
            for end in range(min(len(found), at + _MOST_WORDS), at, -1):
                if "".join(each for _, each in found[at:end]) in self._names:
                    pieces += [text[done : first.start()], "[name]"]
                    done = found[end - 1][0].end()
                    break
        return self._id.sub("[id]", "".join([*pieces, text[done:]]))


def _spellings(name: str) -> Iterator[str]:
    parts, whole = words(name), squashed(name)
    if len(parts) > 1:
        yield from ("".join(parts[at:] + parts[:at]) for at in range(len(parts)))
        yield from (parts[0] + parts[-1], parts[-1] + parts[0])
    elif len(whole) > _SHORTEST_ID:
        # Canvas writes "lastfirst", and does not say where the one ends.
        yield from (whole[at:] + whole[:at] for at in range(len(whole)))
