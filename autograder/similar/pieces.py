"""A cell's text as overlapping runs of tokens, which renaming and reformatting do not change."""

import builtins
import re
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from enum import Enum
from typing import Any, NamedTuple

from pygments.lexers.python import PythonLexer
from pygments.token import Comment, Keyword, Name, Number, Operator, String

from autograder.similar.evidence import Span

LONGEST = 20_000
"""Characters of one cell that are compared."""
# Enough of a word that its ending does not matter.
_STEM = 5
_RENAMABLE = "$"
_LEXER = PythonLexer()


class Kind(Enum):
    PROSE = "prose"
    COMMENTS = "comments"
    CODE = "code"


_RUN_LENGTH = {Kind.PROSE: 3, Kind.COMMENTS: 3, Kind.CODE: 7}


class Token(NamedTuple):
    key: str
    start: int
    end: int


class Piece(NamedTuple):
    kind: Kind
    text: str
    tokens: list[Token]
    runs: list[int]
    """The hash of the run that starts at each token."""

    def covered_by(self, runs: Container[int]) -> set[int]:
        """The places of the tokens that lie in any of these runs."""
        starts = (start for start, run in enumerate(self.runs) if run in runs)
        return {start + offset for start in starts for offset in range(_RUN_LENGTH[self.kind])}

    def spans(self, places: Iterable[int]) -> tuple[Span, ...]:
        joined: list[Span] = []
        previous = -2
        for place in sorted(places):
            start = joined.pop()[0] if place == previous + 1 else self.tokens[place].start
            joined.append((start, self.tokens[place].end))
            previous = place
        return tuple(joined)

    def with_names(self) -> "Piece":
        """The same code, in which a new name is a change."""
        return _piece(self.kind, self.text, self.tokens, keep_names=True)


def pieces_of(text: str, *, is_code: bool) -> list[Piece]:
    text = text[:LONGEST]
    if not is_code:
        return [_piece(Kind.PROSE, text, list(_words(text, 0)))]
    code: list[Token] = []
    comments: list[Token] = []
    kind: Any
    for start, kind, value in _LEXER.get_tokens_unprocessed(text):
        if kind in Comment or kind in String.Doc:
            comments += _words(value, start)
        elif key := _key(kind, value, is_attribute=text[start - 1 : start] == "."):
            code.append(Token(key, start, start + len(value)))
    return [_piece(Kind.CODE, text, code), _piece(Kind.COMMENTS, text, comments)]


def _words(text: str, offset: int) -> Iterator[Token]:
    for word in re.finditer(r"\d+(?:\.\d+)?|[^\W\d_]+", text):
        yield Token(word[0].casefold()[:_STEM], offset + word.start(), offset + word.end())


def _key(kind: Any, value: str, *, is_attribute: bool) -> str:
    """Empty for what reformatting adds and removes: brackets, commas, quotes and space."""
    if kind in Name:
        return value if is_attribute or hasattr(builtins, value) else _RENAMABLE + value
    if kind in Number:
        with suppress(ValueError):
            return repr(float(value))
    if kind in String:
        return value.strip("'\" ")
    return value if kind in Keyword or kind in Operator or kind in Number or value == "[" else ""


def _piece(kind: Kind, text: str, tokens: list[Token], *, keep_names: bool = False) -> Piece:
    keys, length = [token.key for token in tokens], _RUN_LENGTH[kind]
    runs = (keys[start : start + length] for start in range(len(keys) - length + 1))
    # A name stands for where in the run it first appears.
    return Piece(
        kind,
        text,
        tokens,
        [
            hash(tuple(run.index(k) if k[0] == _RENAMABLE and not keep_names else k for k in run))
            for run in runs
        ],
    )
