"""`autograder push`: sends the final marks that differ, and reads each one back."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from autograder.commands import delivery
from autograder.commands.delivery import Entry, section
from autograder.commands.link import Link
from autograder.commands.pull import describe
from autograder.commands.term import Term
from autograder.grades.ledger import Ledger
from autograder.lms.site import Feedback, Message, Site
from autograder.model.errors import GraderError
from autograder.store.facts import Attempt, Sent
from autograder.store.folder import digest

Progress = Callable[[int, int], None]


@dataclass
class Push:
    """One assignment's grades, beside what the site has at this moment."""

    term: Term
    site: Site
    link: Link
    name: str

    def __post_init__(self) -> None:
        self.where = self.link.course, self.link.assignments[self.name]
        self.activity = self.site.activity(*self.where)
        if self.activity.obstacle:
            raise GraderError(f"Nothing can go to {self.activity.name}. {self.activity.obstacle}")
        if self.name not in self.term.ledger().filing.assignments:
            raise GraderError(f"There are no grades for {self.name}. Run `autograder pull` first.")
        self.held: dict[str, Feedback] = {}

    def prepare(self, adopt: Sequence[str], is_real: bool, progress: Progress) -> list[Entry]:
        """What the site now states counts, so work that has changed there is held back."""
        facts, participants = self.term.record.facts(), list(self.site.participants(*self.where))
        stated = describe(self.site, self.name, participants, facts.of(Attempt))[0].facts([], facts)
        for done, each in enumerate(participants, 1):
            self.held[each.key] = self.site.feedback(*self.where, each.key)
            progress(done, len(participants))
        self.ledger = Ledger(facts.supposing(stated), self.term.policy)
        adopted = delivery.named(self._entries(), adopt, self.ledger)
        stated += [entry.adoption(self.site.name) for entry in adopted]
        self.ledger = Ledger(facts.supposing(stated), self.term.policy)
        self.term.record.add(*stated if is_real else ())
        return self._entries()

    def _entries(self) -> list[Entry]:
        filing, entries = self.ledger.filing.assignments[self.name], []
        sent = delivery.sent_before(self.ledger, self.name, self.site.name)
        for key, held in self.held.items():
            if case := filing.cases.get(filing.participant(self.site.name, key)):
                standing, points = self.ledger.standing(case), self.activity.points
                entries.append(
                    entry := Entry(standing, key, points, held.mark, held.comment, sent[key])
                )
                if not self.activity.takes_above_maximum:
                    entry.hold_above_maximum()
        if self.activity.one_mark_a_team:
            delivery.hold_split_teams(entries, filing.teams)
        return entries

    def message(self, entry: Entry) -> Message:
        page = entry.page(self.term.folder)
        name = f"feedback-{self.name}-{digest(page)[:8]}.html"
        return Message(entry.ours or 0, entry.comment, name, page, entry.is_anothers_comment)

    def send(self, entry: Entry, message: Message) -> Feedback:
        """On record first, so that after a cut the mark is known for ours. Returns what took."""
        sent = {entry.key: entry.delivery(message.page)}
        self.term.record.add(Sent(assignment=self.name, platform=self.site.name, deliveries=sent))
        self.site.send(*self.where, entry.key, self.held[entry.key], message)
        return self.site.feedback(*self.where, entry.key)


def _has(held: Feedback, message: Message) -> bool:
    return held.mark == message.mark and message.page_name in (file.name for file in held.files)


def push(
    pushing: Push,
    *,
    yes: bool,
    adopt: Sequence[str],
    overwrite: Sequence[str],
    reading: Progress,
    sending: Progress,
) -> Iterator[str]:
    """Without `yes`, nothing is sent or recorded. Raises at the end if a mark did not take."""
    entries = pushing.prepare(adopt, yes, reading)
    overwritten = delivery.named(entries, overwrite, pushing.ledger)
    final = [entry for entry in entries if entry.may_go(overwritten)]
    messages = ((entry, pushing.message(entry)) for entry in final)
    due = {entry: new for entry, new in messages if not _has(pushing.held[entry.key], new)}

    def change(entry: Entry) -> str:
        before = "no mark" if entry.theirs is None else f"{entry.theirs:g}"
        new = "a new feedback page" if entry.theirs == entry.ours else f"{before} → {entry.ours:g}"
        return f"{entry.standing.row.who}: {new}"

    activity = pushing.activity
    yield f"{pushing.name} goes to {activity.name}, out of {activity.points:g}."
    yield from section("To send", list(map(change, due))) or ["There is nothing to send."]
    if len(final) > len(due):
        yield f"The platform has {len(final) - len(due)} already."
    yield from delivery.held_back(entries, overwritten)
    if not yes:
        yield from ["Nothing was sent. Add --yes to send it."] if due or adopt else []
        return
    failed = []
    for done, (entry, message) in enumerate(due.items(), 1):
        if not _has(held := pushing.send(entry, message), message):
            found = "no mark" if held.mark is None else f"{held.mark:g}"
            lacking = (
                "the page" if held.mark == message.mark else f"{message.mark:g}; it has {found}"
            )
            failed.append(f"{entry.standing.row.who}: it lacks {lacking}")
        sending(done, len(due))
    pushing.term.publish("push")
    yield from [f"Sent {len(due) - len(failed)}, and read them back."] if due else []
    if failed:
        raise GraderError("\n".join(section("Did not take, and may be locked there", failed)))
