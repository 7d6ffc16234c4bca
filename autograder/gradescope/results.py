"""A result in the form of Gradescope's results.json."""

from typing import Any

from autograder.model.note import Kind, Note
from autograder.model.result import Question, Result


def as_results(result: Result) -> dict[str, Any]:
    notes = [_worded(note) for note in result.notes if note.for_student]
    if result.problem:
        return not_graded(notes)
    automatic = [question for question in result.questions if not question.by_hand]
    lines = []
    if any(question.hidden for question in automatic):
        lines.append("The hidden tests' marks appear when your instructor publishes the grades.")
    lines += [
        f"Your instructor marks this by hand, for up to {question.points:g}: {question.title}"
        for question in result.questions
        if question.by_hand
    ]
    several = len(result.notebooks) > 1
    tests = [_test(question, several) for question in automatic]
    return _page(result.automatic_score, [*notes, *lines]) | {"tests": tests}


def _worded(note: Note) -> str:
    """A rescue's two scores would give away the hidden tests' marks."""
    return f"Some tests passed only {note.data['how']}." if note.is_a(Kind.RESCUED) else note.text


def not_graded(causes: list[str]) -> dict[str, Any]:
    """Gradescope insists on a score, so the text says what this zero means."""
    advice = "Nothing was graded. Save the assignment's .ipynb file and submit it again."
    return _page(0, [*causes, advice])


def _page(score: float, lines: list[str]) -> dict[str, Any]:
    return {
        "score": score,
        "output": "\n".join(lines),
        # Students' code chooses some of the words, so none of them may be read as HTML.
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
    }


def _test(question: Question, with_notebook: bool) -> dict[str, Any]:
    score = question.score or 0
    return {
        "name": f"{question.notebook}: {question.title}" if with_notebook else question.title,
        "score": score,
        "max_score": question.points,
        "status": "failed" if question.failure or score < question.points else "passed",
        "output": str(question.failure or ""),
        # Students can submit at will, and would otherwise tune their code to the hidden tests.
        "visibility": "after_published" if question.hidden else "visible",
    }
