"""Hides a student's name and ids wherever they have typed them."""

import re
from collections.abc import Collection, Iterator

from autograder.model.names import squashed, words
from autograder.model.note import Note

_WORD = re.compile(r"[^\W_]+")
_SHORTEST_ID = 4
"""Or one less, with a letter in it. A shorter one could be a number or a variable."""
_MOST_WORDS = 6
_OF_PEOPLE = ("id", "owner", "sender", "senders", "group")
_OF_FILES = ("file", "files", "others", "where", "kept")


class Disguise:
    """One word of a name is left alone: a student called Xavier may well write about Xavier."""

    def __init__(self, names: Collection[str], ids: Collection[str]) -> None:
        self._words = {word for text in (*names, *ids) for word in words(text.split("@")[0])}
        self._names = {spelling for name in names for spelling in _spellings(name)}
        self._letters = " ".join(self._names)
        long = sorted(
            {id_ for id_ in ids if len(id_) + (not id_.isdigit()) >= _SHORTEST_ID},
            key=len,
            reverse=True,
        )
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

    def file_name(self, name: str) -> str:
        """Here even one word of a name, or a short id, is theirs."""

        def hidden(match: re.Match[str]) -> str:
            word = match[0].casefold()
            is_part = len(word) >= _SHORTEST_ID and any(
                w.startswith(word) or w.endswith(word) for w in self._words
            )
            return "[name]" if word in self._words or is_part else match[0]

        return re.sub(r"\[(?:name|id)\]|[^\W_]+", hidden, self(name))

    def note(self, note: Note) -> str:
        data = {
            key: "[id]"
            if key in _OF_PEOPLE
            else self.file_name(str(value))
            if key in _OF_FILES
            else value
            for key, value in note.data.items()
        }
        return self(note.model_copy(update={"data": data}).text)


def _spellings(name: str) -> Iterator[str]:
    parts, whole = words(name), squashed(name)
    if len(parts) > 1:
        yield from ("".join(parts[at:] + parts[:at]) for at in range(len(parts)))
        yield from (parts[0] + parts[-1], parts[-1] + parts[0])
    elif len(whole) > _SHORTEST_ID:
        # Canvas writes "lastfirst", and does not say where the one ends.
        yield from (whole[at:] + whole[:at] for at in range(len(whole)))
