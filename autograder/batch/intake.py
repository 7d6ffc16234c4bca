"""Gives each arriving submission to its student, as the roster and the corrections have it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from autograder.intake.platforms import ANONYMOUS, labels_in
from autograder.model.note import Kind
from autograder.model.submission import Submission
from autograder.record.attempt import Attempt
from autograder.record.filing import Filing, owners
from autograder.record.gradebook import Key
from autograder.record.term import Term

_ANONYMOUS = (
    "This Canvas download is anonymous, and Canvas's gradebook has no anonymous ids, so these "
    "marks cannot be exported. When the names may be shown, turn off anonymous grading, download "
    "again and grade that: your marks will move to the students."
)


@dataclass(frozen=True)
class Intake:
    submissions: list[Submission]
    """To be graded if need be. At most one for each student and assignment."""
    concerned: set[Key]


def take_in(
    arrivals: Sequence[Submission],
    replaced: Sequence[Submission],
    term: Term,
    say: Callable[[str], None],
) -> Intake:
    """`replaced` is what the students sent whose work is also given as a file by itself."""
    arrivals = list(_recognized(arrivals, term))
    term.settle()
    filing = term.filing()
    if any(item.platform == "canvas" and item.student.startswith(ANONYMOUS) for item in arrivals):
        say(_ANONYMOUS)

    known = {(a.assignment, a.sender.id, u): a for a in filing.attempts.values() for u in a.uploads}
    misnamed = {
        (item.student, item.assignment)
        for item in arrivals
        if item.given_alone
        and (earlier := known.get((item.assignment, item.student, item.upload_id)))
        if filing.owners[earlier.id].is_corrected
    }
    arrivals += _recognized([s for s in replaced if (s.student, s.assignment) in misnamed], term)
    fresh = dict(enumerate(arrivals, term.gradebook.next_attempt()))
    sent = filing.sent | {n: (item.assignment, item.sent_by) for n, item in fresh.items()}
    future = owners(sent, term.people, filing.corrections)
    rivals: dict[Key, list[Submission]] = defaultdict(list)
    concerned, removed, moved = set(), [], []
    for number, item in fresh.items():
        earlier = known.get((item.assignment, item.student, item.upload_id))
        owner = future[earlier.id if earlier else number]
        if not owner.student:
            removed.append(item.student)
            continue
        concerned.add(key := (owner.student, item.assignment))
        if owner.is_corrected:
            moved.append(f"{item.student} to {owner.student}")
        is_settled = earlier and (owner.is_corrected or _was_displaced(earlier, key, filing))
        # Files in the folder's own `submitted/` may just have moved, to a roster's id.
        if not is_settled and all(path.exists() for path in item.notebooks.values()):
            rivals[key].append(item.model_copy(update={"student": owner.student}))
    if removed:
        say(f"Left out, as removed: {', '.join(removed)}. `autograder remove --undo` restores one.")
    if moved:
        say(f"Reassigned, as before: {', '.join(moved)}.")
    return Intake([_chosen(items) for items in rivals.values()], concerned)


def _recognized(arrivals: Sequence[Submission], term: Term) -> Iterator[Submission]:
    """Each with its sender, where the record knows that sender by another id."""
    anonymous: dict[tuple[str, str], Attempt] = {}
    former = {}
    for attempt in term.gradebook.attempts():
        sender = attempt.sender
        if sender.platform == "canvas" and sender.id.startswith(ANONYMOUS):
            anonymous |= {(attempt.assignment, upload): attempt for upload in attempt.uploads}
        # Format 1 went by one of Brightspace's two numbers.
        for _, label in (
            labels_in(sender.origin, "brightspace") if sender.platform == "brightspace" else ()
        ):
            former[attempt.assignment, label.student] = sender.id
    for item in arrivals:
        hidden = anonymous.get((item.assignment, item.upload_id))
        if hidden and item.platform == "canvas" and not item.student.startswith(ANONYMOUS):
            term.gradebook.reveal(hidden.sender.id, item)
        id_ = former.get((item.assignment, item.student), item.student)
        sender = item.sent_by.model_copy(update={"id": id_})
        yield item.model_copy(update={"student": id_, "sender": sender})


def _was_displaced(earlier: Attempt, key: Key, filing: Filing) -> bool:
    """Whether work under another id has since taken its place."""
    counting = filing.counting.get(key)
    return counting is not None and counting.sender.id != earlier.sender.id


def _chosen(rivals: list[Submission]) -> Submission:
    """Of one person's work under several ids."""
    *rest, best = sorted(rivals, key=lambda s: (not s.problem, s.given_alone, bool(s.platform)))
    if not rest:
        return best
    senders = ", ".join(item.sent_by.id for item in rest)
    is_guess = not best.given_alone and not all(item.problem for item in rest)
    notes = [*best.notes, Kind.OTHER_WORK.note(flag=is_guess, senders=senders)]
    # A file that came by email has no address on the platform, but the download's has.
    address = next(
        (s.model_dump(include={"name", "platform", "origin"}) for s in rest if s.platform), {}
    )
    seen = sorted({upload for item in rivals for upload in item.seen})
    return best.model_copy(
        update={"notes": notes, "seen": seen} | ({} if best.platform else address)
    )
