"""Personal questions that were answered under an id which seems to be another student's."""

from collections import defaultdict
from collections.abc import Mapping

from autograder.checks.checker import typed_id
from autograder.model.note import Kind, Note
from autograder.model.result import Result
from autograder.record.people import People


def borrowed_ids(work: Mapping[str, Result], people: People) -> dict[str, Note]:
    """For one assignment, by student. An id that nobody else has or typed is a harmless slip."""
    typed = {s: result.version.id for s, result in work.items() if result.version}
    students, typists = {typed_id(student): student for student in work}, defaultdict(list)
    for student, id_ in typed.items():
        typists[id_].append(student)
    notes = {}
    for student, id_ in typed.items():
        owner = person.id if (person := people.find(id_)) else students.get(id_)
        others = [each for each in typists[id_][:6] if each != student]
        if id_ and owner not in (None, student):
            notes[student] = Kind.OTHERS_ID.note(id=id_, owner=owner or "")
        elif id_ and others and not owner:
            notes[student] = Kind.SAME_ID.note(id=id_, others=", ".join(sorted(others)))
    return notes
