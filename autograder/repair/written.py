"""Finds the answers that a person marks, when they are not simply in their cells."""

import ast
from itertools import takewhile

from autograder.model.note import Kind
from autograder.notebooks import cells, syntax
from autograder.repair.additions import added_text
from autograder.repair.draft import Draft, Placed
from autograder.repair.matching import lines_of

# Characters of comments and strings that could be an answer. Answers in code have their own.
_WORDY, _WORDY_FOR_AN_ANSWER = 40, 100
_MOST_FILES_NAMED = 3


def gather_written_answers(draft: Draft) -> None:
    """Text beside an answer that a person marks is part of it."""
    by_hand = [c for c in draft.cells if c.is_answer and cells.is_marked_by_hand(c.master)]
    for answer in by_hand:
        if not answer.is_code:
            _merge_neighbours(draft, answer)
    for answer in by_hand:
        if answer.is_untouched and not answer.attachments:
            answer.source = answer.released  # Which is how a blank is known.
            if where := _where_else(draft, answer):
                answer.look_elsewhere = True
                draft.tell(Kind.MAYBE_ELSEWHERE, cell=answer.grade_id, where=where)


def _where_else(draft: Draft, answer: Placed) -> str:
    below = draft.cells[draft.cells.index(answer) + 1 :][:1]
    places = []
    if any(c.master is None for c in below) or any(_could_answer(c, answer) for c in draft.cells):
        places.append("elsewhere in the notebook")
    places += [f"in {name}" for name in draft.other_files[:_MOST_FILES_NAMED]]
    return " or ".join(places)


def _merge_neighbours(draft: Draft, answer: Placed) -> None:
    def own_text(cell: Placed) -> bool:
        return cell.master is None and not cell.is_code

    index = draft.cells.index(answer)
    before = list(takewhile(own_text, reversed(draft.cells[:index])))[::-1]
    after = list(takewhile(own_text, draft.cells[index + 1 :]))
    if not before and not after:
        return
    parts = [cell for cell in (*before, answer, *after) if not cell.is_untouched]
    answer.source = "\n\n".join(cell.source for cell in parts)
    for cell in before + after:
        answer.attachments |= cell.attachments
        draft.cells.remove(cell)
    draft.tell(Kind.TEXT_MERGED, cell=answer.grade_id)


def _could_answer(cell: Placed, answer: Placed) -> bool:
    if cell.is_instructors or cell.is_untouched or cell is answer:
        return False
    if answer.is_code:
        return cell.is_code and not cell.is_answer
    if cell.master is not None and not cell.is_code and not cell.is_answer:
        # It may differ only in that the notebook is of an earlier release.
        return bool(added_text(cell, cell.source).source)
    if not cell.is_code or (tree := syntax.parse(cell.source)) is None:
        return not cell.is_answer or (cell.is_code and cell.mended is not None)
    added = lines_of(cell.source) - lines_of(cell.released)
    words = [line.partition("#")[2] for line in added]
    words += [
        node.value
        for node in ast.walk(tree)
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
        if node.value not in cell.released
    ]
    return sum(map(len, words)) > (_WORDY_FOR_AN_ANSWER if cell.is_answer else _WORDY)
