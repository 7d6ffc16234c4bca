"""What to tell the instructor at the end of a run."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from pathlib import Path

from autograder.model.note import Kind
from autograder.model.row import Status
from autograder.model.summary import Summary, listed
from autograder.record.gradebook import Key
from autograder.record.standing import Standing
from autograder.report.publish import Published


def summarize(
    folder: Path,
    earlier: Sequence[Standing],
    published: Published,
    submitted: Set[Key],
    graded: int,
    skipped: list[tuple[str, str]],
    remarks: list[str],
) -> Summary:
    # A group's members are concerned by work that lies under another id.
    concerned = {
        (each.row.student, each.row.assignment): each
        for each in published.standings
        if each.attempt and (each.result.submission.student, each.row.assignment) in submitted
    }
    was = {(each.row.student, each.row.assignment): each.attempt for each in earlier}
    rewritten = [
        (each.row, rewrite.title)
        for (entry, _), rewrites in published.recent
        if (each := concerned.get(key := (entry.student, entry.assignment)))
        if each.attempt == entry.state.attempt != was.get(key)
        for rewrite in rewrites
    ]
    at_hand = {assignment for _, assignment in submitted}
    remarks = [
        *remarks,
        *_about_people([s for s in published.standings if s.row.assignment in at_hand]),
    ]
    before = [each.row for each in earlier if each.attempt]
    after = [each.row for each in concerned.values()]
    summary = Summary.of(folder, before, after, concerned.keys(), graded, skipped)
    return replace(summary, rewritten=rewritten, remarks=remarks)


def _about_people(standings: Sequence[Standing]) -> Iterator[str]:
    def noted(kind: Kind) -> list[Standing]:
        return [each for each in standings if any(note.is_a(kind) for note in each.result.notes)]

    for title, found in {
        "Handed in nothing": [each for each in standings if each.row.status is Status.MISSING],
        "Typed an id that seems another's": noted(Kind.OTHERS_ID) + noted(Kind.SAME_ID),
        "Graded on their group's work": noted(Kind.GROUP_WORK),
        "Not on the roster": noted(Kind.NOT_ON_ROSTER),
    }.items():
        if students := sorted({each.row.student for each in found}):
            yield f"{title}: {listed(students)}."
    if noted(Kind.NOT_ON_ROSTER):
        yield (
            "To give such work to someone on the roster, run `autograder reassign ID STUDENT`, "
            "where STUDENT is as in the student column of grades.csv."
        )
