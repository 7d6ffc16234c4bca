"""Where a test failed only because of something before it, leads with that."""

from collections.abc import Mapping

from autograder.checks.checker import Failure
from autograder.model.note import Kind
from autograder.notebooks import syntax
from autograder.repair.draft import Draft, Placed
from autograder.repair.matching import real_names
from autograder.sandbox.reply import ErrorReport

NO_ANSWER = Failure(difference="No answer was written here.", unanswered=True)


def with_cause(
    failure: Failure, test: Placed, draft: Draft, errors: Mapping[Placed, ErrorReport]
) -> Failure:
    answer = draft.template.manifest.tests[test.grade_id].answer
    if _is_blank(answer, draft, errors):
        if failure.missing in draft.template.manifest.answer_names[answer]:
            return NO_ANSWER
        if failure.unanswered:
            return failure
    if failure.missing and (cause := _why_undefined(failure.missing, draft, errors)):
        return Failure(difference=cause)
    return failure._replace(unanswered=False)


def _written(draft: Draft, errors: Mapping[Placed, ErrorReport]) -> list[Placed]:
    """Away from the course a notebook is its own template, and only an error shows an attempt."""
    failed = [cell for cell, error in errors.items() if not error.as_failure().unanswered]
    return [cell for cell in draft.students_code if not cell.is_untouched or cell in failed]


def _is_blank(answer: str, draft: Draft, errors: Mapping[Placed, ErrorReport]) -> bool:
    if (names := draft.template.manifest.answer_names.get(answer)) is None:
        return False
    written = _written(draft, errors)
    return not any(c.grade_id == answer or names & real_names(c.fullest) for c in written)


def _why_undefined(name: str, draft: Draft, errors: Mapping[Placed, ErrorReport]) -> str:
    owners = draft.template.manifest.answer_names
    for cell in _written(draft, errors):
        if not (error := errors.get(cell)):
            continue
        if name in owners.get(cell.grade_id, ()) or name in syntax.global_names(cell.fullest)[0]:
            stop = error.as_failure()
            said = stop.difference if stop.unanswered else f"{error}. {error.where}"
            return f"{name} was never defined, because its cell failed. {said}".strip()
    for doubt in draft.doubts:
        if doubt.is_a(Kind.RENAMED) and doubt.data["name"] == name:
            return (
                f"The tests look for {name}, and your cell defines {doubt.data['other']}. "
                "Keep the name that the question gives."
            )
    return ""
