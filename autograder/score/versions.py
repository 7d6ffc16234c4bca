"""What makes an answer the same answer: to its mark after a resubmission, and to its twins."""

import hashlib
import json

from autograder.model.note import Kind
from autograder.model.result import Result
from autograder.model.submission import Submission
from autograder.notebooks import cells
from autograder.notebooks.cells import Notebook


def identify_answers(result: Result, notebooks: dict[str, Notebook], sent: Submission) -> None:
    """Widen each written answer's digest from its text to all that a marker reads for it."""
    files = [
        hashlib.sha256(path.read_bytes()).hexdigest()
        for _, path in sorted(sent.extras.items())
        if path.is_file()
    ]
    files += [name for name in sent.other_files if name not in sent.extras]
    elsewhere = {note.data["cell"] for note in result.notes if note.is_a(Kind.MAYBE_ELSEWHERE)}
    version = result.version and result.version.number
    for question in (q for q in result.questions if q.by_hand):
        every = notebooks[question.notebook]["cells"]
        cell = next(cell for cell in every if cells.grade_id(cell) == question.id)
        own = [(c["source"], c.get("attachments")) for c in every if c["metadata"].get("students")]
        is_anywhere = question.id in elsewhere or not cells.is_answer(cell)
        besides = [*files, *(own if is_anywhere else cell.get("attachments", {}).values())]
        if besides:
            question.answer_digest = _digest(question.answer_digest, besides)
        # The same code draws another plot after other code, and "see above" means other cells.
        added = [
            c["source"] for c in every if c["metadata"].get("students") and not cells.grade_id(c)
        ]
        context = own if cells.is_code(cell) else added
        question.likeness = _digest(question.answer_digest, context, version)


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]
