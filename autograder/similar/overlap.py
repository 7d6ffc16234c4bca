"""Text and code that two students share, or that one shares with the solution."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from autograder.similar.evidence import SOLUTION, Evidence, Side
from autograder.similar.pieces import Kind, Piece
from autograder.similar.sources import Work


class Bar(NamedTuple):
    share: float
    """Of the shorter piece's own tokens."""
    size: float
    """Tokens or runs, over all of a submission's pieces that reach the share."""


# docs/benchmarks.md says how these were chosen, and what they find.
_BETWEEN_STUDENTS = {Kind.PROSE: Bar(0.45, 12), Kind.COMMENTS: Bar(0.6, 8), Kind.CODE: Bar(0.8, 26)}
_WITH_THE_SOLUTION = {
    Kind.PROSE: Bar(0.5, 20),
    Kind.COMMENTS: Bar(0.7, 12),
    Kind.CODE: Bar(0.95, 55),
}
_NAME_FOR_NAME = Bar(0.95, 55)
_MARKER = "BEGIN SOLUTION"
_WHAT = {Kind.PROSE: "wording", Kind.COMMENTS: "comments", Kind.CODE: "code"}


def many(class_size: int) -> int:
    """More students than this share a thing because it is the usual way, or was taught."""
    return max(5, min(class_size // 5, 12))


class _Match(NamedTuple):
    question: str
    one: Piece
    other: Piece
    runs: set[int]
    share: float
    size: float

    def evidence(self, student: str, other: str, words: str) -> Evidence:
        one, two = (
            Side(who, piece.text, piece.spans(piece.covered_by(self.runs)))
            for who, piece in [(student, self.one), (other, self.other)]
        )
        words = f"{words} ({self.share:.0%} of the shorter piece)."
        return Evidence(self.question, words, one, two, self.size, self.one.kind is not Kind.PROSE)


def _match(question: str, one: Piece, other: Piece, given: set[int]) -> _Match:
    runs = set(one.runs).intersection(other.runs) - given
    own = [set(range(len(piece.tokens))) - piece.covered_by(given) for piece in (one, other)]
    size = min(
        len(p.covered_by(runs) & places) for p, places in zip((one, other), own, strict=True)
    )
    return _Match(question, one, other, runs, size / max(1, min(map(len, own))), size)


def _over(bar: Bar, matches: list[_Match]) -> list[_Match]:
    alike = [match for match in matches if match.share >= bar.share]
    return alike if sum(match.size for match in alike) >= bar.size else []


def between_students(works: list[Work], given: set[int], plain: set[int]) -> Iterator[Evidence]:
    """Each piece meets only those that share a rare run with it, so the time is linear."""
    holders: dict[int, dict[int, int]] = defaultdict(dict)
    for number, work in enumerate(works):
        for place, (_, piece) in enumerate(work.pieces):
            for run in set(piece.runs) - given - plain:
                holders[run][number] = place
    most = many(len(works))
    for number, work in enumerate(works):
        found: dict[tuple[int, Kind], list[_Match]] = defaultdict(list)
        for question, piece in work.pieces:
            rarity: dict[tuple[int, int], float] = defaultdict(float)
            for held in (holders.get(run, {}) for run in set(piece.runs)):
                for other in held.items() if 1 < len(held) <= most else ():
                    rarity[other] += (len(held) - 1) ** -0.5
            for (other_number, place), size in rarity.items():
                other_work = works[other_number]
                is_enough = size >= _BETWEEN_STUDENTS[piece.kind].size / 4
                if is_enough and other_number > number and work.is_apart_from(other_work):
                    match = _match(question, piece, other_work.pieces[place][1], given)
                    found[other_number, piece.kind].append(match._replace(size=size))
        for (other_number, kind), matches in found.items():
            for match in _over(_BETWEEN_STUDENTS[kind], matches):
                words = f"They share {_WHAT[kind]} that few others have"
                words += ", if names are set aside" * (kind is Kind.CODE)
                yield match.evidence(work.student, works[other_number].student, words)


def with_the_solution(works: list[Work], solution: Work, given: set[int]) -> Iterator[Evidence]:
    """Code of the same shape counts only if few have it: else it is the natural way to write it."""
    named = {question: p.with_names() for question, p in solution.pieces if p.kind is Kind.CODE}
    same_shape: list[list[Evidence]] = []
    for work in works:
        matches: dict[Kind, list[_Match]] = defaultdict(list)
        for question, model in solution.pieces:
            runs = set(model.runs)
            if pieces := [piece for _, piece in work.pieces if piece.kind is model.kind]:
                nearest = max(pieces, key=lambda piece: len(runs.intersection(piece.runs)))
                matches[model.kind].append(_match(question, nearest, model, given))
        for kind in (Kind.PROSE, Kind.COMMENTS):
            for match in _over(_WITH_THE_SOLUTION[kind], matches[kind]):
                words = f"It has the solution's {_WHAT[kind]}"
                yield match.evidence(work.student, SOLUTION, words)
        alike = [match for match in matches[Kind.CODE] if match.share >= _NAME_FOR_NAME.share]
        exact = [_name_for_name(match, named[match.question], given) for match in alike]
        if pasted := _over(_NAME_FOR_NAME, exact):
            words = "It has the solution's code, name for name"
            yield from (match.evidence(work.student, SOLUTION, words) for match in pasted)
        elif renamed := _over(_WITH_THE_SOLUTION[Kind.CODE], matches[Kind.CODE]):
            words = "It has the solution's code, step for step, under other names"
            same_shape.append([match.evidence(work.student, SOLUTION, words) for match in renamed])
    if len(same_shape) <= many(len(works)):
        yield from (evidence for each in same_shape for evidence in each)


def _name_for_name(match: _Match, model: Piece, given: set[int]) -> _Match:
    """Runs that are given as shapes are given whatever their names."""
    pairs = [(match.one, match.one.with_names()), (match.other, model)]
    also_given = {
        run
        for shapes, names in pairs
        for shape, run in zip(shapes.runs, names.runs, strict=True)
        if shape in given
    }
    return _match(match.question, pairs[0][1], model, also_given)


def markers(works: list[Work], solution: Work, handout: str) -> Iterator[Evidence]:
    def side(who: str, text: str) -> Side:
        start = text.find(_MARKER)
        return Side(who, text, ((start, start + len(_MARKER)),) if start >= 0 else ())

    for work in works if _MARKER not in handout else ():
        for cell in (cell for cell in work.cells if _MARKER in cell.text):
            words = f"It holds the line {_MARKER}, which only the solution has."
            model = side(SOLUTION, solution.answer(cell.question))
            yield Evidence(cell.question, words, side(work.student, cell.text), model, 100)
