"""The repairs, in order."""

from collections.abc import Sequence

from autograder.course.template import Template
from autograder.repair import answers, doubts, scratch, written
from autograder.repair.draft import Draft
from autograder.repair.reading import SavedNotebook
from autograder.repair.restoring import restore
from autograder.repair.version import pin_version

_STEPS = (
    answers.join_split_code,
    answers.revive_code,
    answers.set_stubs_aside,
    doubts.note_doubts,
    scratch.find_clashes,
    scratch.find_idle_cells,
    written.gather_written_answers,
)


def repair(
    notebook: SavedNotebook, template: Template, other_files: Sequence[str] = (), student: str = ""
) -> Draft:
    draft = restore(notebook.cells, template)
    draft.notes[:0] = notebook.notes
    draft.other_files = list(other_files)
    for step in _STEPS:
        step(draft)
    pin_version(draft, notebook.cells, student)
    return draft
