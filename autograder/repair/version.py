"""Finds which version of a personal question the notebook shows, and ties the tests to it."""

import re

from autograder.checks.checker import SHOWN, typed_id
from autograder.checks.personal import ID_CELL, STAMP
from autograder.model.note import Kind
from autograder.model.result import Version
from autograder.repair.draft import Draft
from autograder.repair.reading import SavedCell

_TYPED = re.compile(r"""^student_id *= *(?:"(.*?)"|'(.*?)'|(\d+))""", re.MULTILINE)
_SHOWN = re.compile(SHOWN.format(number=r"\d+", id="(.+)"))


def pin_version(draft: Draft, saved: list[SavedCell], student: str) -> None:
    """The id that the saved output names; else the one typed; else the student's own."""
    personal = draft.template.personal
    stamps = {found[1] for cell in saved if (found := STAMP.search(cell.source))}
    if not personal:
        draft.notes += [Kind.PERSONAL_IS_OFF.note(flag=True)] * bool(stamps)
        return
    if stamps != {personal.stamp}:
        draft.notes.append((Kind.OTHER_DRAW if stamps else Kind.NO_PERSONAL_PART).note(flag=True))
    code = sorted((c for c in saved if c.kind == "code"), key=lambda c: c.grade_id != ID_CELL)
    typed = (typed_id("".join(found)) for cell in code for found in _TYPED.findall(cell.source))
    shown = (typed_id(found) for cell in code for found in _SHOWN.findall(cell.printed))
    first_typed, first_shown = next(filter(None, typed), ""), next(filter(None, shown), "")
    its_id = first_shown or first_typed
    number = personal.version_for(its_id or student)
    draft.version = Version(number=number, id=its_id)
    if its_id:
        draft.tell(Kind.VERSION, number=str(number + 1), id=its_id)
    if first_typed and its_id != first_typed:
        draft.doubt(Kind.ID_CHANGED, id=first_typed)
    for cell in draft.cells:
        if cell.grade_id == personal.name and not its_id and not cell.is_untouched:
            draft.doubt(Kind.NO_ID)
        if cell.grade_id in personal.test_ids:
            cell.source = personal.pinned(cell.source, number)
            cell.released = personal.pinned(cell.released, number)
