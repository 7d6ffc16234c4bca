"""What may go to a platform for each student, and what must stay behind."""

import html
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from autograder.grades.ledger import Ledger, Standing
from autograder.model.names import squashed
from autograder.model.row import Row, Status
from autograder.model.summary import listed
from autograder.report.feedback import render_feedback
from autograder.report.work import notebooks_as_run
from autograder.store.facts import Delivery, Override, Sent
from autograder.store.folder import GradingFolder, digest

EVERYONE = "all"


@dataclass(eq=False)
class Entry:
    """One student's grade, beside what the platform has for them."""

    standing: Standing
    key: str
    """The platform's id for them."""
    points: float | None
    """What the assignment is out of there."""
    theirs: float | None = None
    their_comment: str = ""
    sent: list[Delivery] = field(default_factory=list)
    """What has left before, oldest first."""
    obstacle: str = ""
    """Why nothing goes, though the grade may be final."""

    @property
    def ours(self) -> float | None:
        """Our mark on the platform's scale. None unless it is final."""
        row = self.standing.row
        is_final = row.status is Status.GRADED and row.score is not None
        return round((row.score or 0) * self._scale, 2) if is_final else None

    @property
    def _scale(self) -> float:
        most = self.standing.max_score
        return self.points / most if self.points and most else 1

    @property
    def is_anothers_mark(self) -> bool:
        """Whether the platform has a mark that is neither ours nor one that we ever sent."""
        return self.theirs not in (None, self.ours, *(each.mark for each in self.sent))

    @property
    def is_anothers_comment(self) -> bool:
        ours = {"", *map(_plain, [self.comment, *(each.comment for each in self.sent)])}
        return _plain(self.their_comment) not in ours

    @property
    def mark_differs(self) -> bool:
        """Also from the last that was sent, since a sheet may be older than that."""
        return any(mark != self.ours for mark in [self.theirs, *(e.mark for e in self.sent[-1:])])

    @property
    def comment_differs(self) -> bool:
        return _plain(self.their_comment) != _plain(self.comment) and not self.is_anothers_comment

    @property
    def scaled(self) -> str:
        """The mark on the platform's scale, where that is not ours."""
        return (
            f"{self.ours:g}/{self.points:g}" if self._scale != 1 and self.ours is not None else ""
        )

    @property
    def comment(self) -> str:
        """The mark, where the rest went, and where to read more."""
        standing, row = self.standing, self.standing.row
        total = f"{row.score or 0:g}/{row.max_score:g}"
        lost = [
            f"{answer.question.title} ({answer.score:g}/{answer.question.points:g})"
            for answer in standing.answers
            if answer.score < answer.question.points and not standing.override
        ]
        lines = [f"{total}, which is {self.scaled} here." if self.scaled else f"{total}."]
        lines += [f"Marks were lost on: {'; '.join(lost)}."] if lost else []
        lines += [standing.lateness, *standing.comments, "Your feedback page has the details."]
        return "\n".join(filter(None, lines))

    def hold_above_maximum(self) -> None:
        """For a platform that drops such a mark without a word."""
        if self.points and (self.ours or 0) > self.points:
            self.obstacle = f"{self.ours:g} is above the maximum, and would be dropped"

    def may_go(self, overwritten: Collection["Entry"]) -> bool:
        is_free = not self.is_anothers_mark or self in overwritten
        return self.ours is not None and not self.obstacle and is_free

    def page(self, folder: GradingFolder) -> bytes:
        notebooks = notebooks_as_run(folder, self.standing.case.attempt, self.standing.result)
        return render_feedback(self.standing, notebooks, self.scaled).encode("utf-8", "replace")

    def delivery(self, page: bytes | None) -> Delivery:
        attempt = self.standing.case.attempt
        sent = digest(page) if page else ""
        return Delivery(self.ours or 0, self.comment, sent, attempt.id if attempt else 0)

    def is_new_page(self, page: bytes) -> bool:
        """Also while the platform lacks the mark, since that export may never have gone up."""
        last = [each.page for each in self.sent if each.page][-1:]
        return last != [digest(page)] or self.theirs != self.ours

    def adoption(self, platform: str) -> Override:
        """The fact that makes the platform's mark ours."""
        case, score = self.standing.case, round((self.theirs or 0) / self._scale, 4)
        work, reason = case.attempt.work if case.attempt else "", f"entered in {platform.title()}."
        return Override(
            assignment=case.assignment, student=case.student, work=work, score=score, reason=reason
        )


def _plain(comment: str) -> str:
    """Without what a platform changes when it shows HTML as text."""
    return squashed(html.unescape(re.sub(r"</?[a-z]+ ?/?>", " ", comment)))


def sent_before(ledger: Ledger, assignment: str, platform: str) -> dict[str, list[Delivery]]:
    """By the platform's id for each student."""
    found = defaultdict(list)
    for fact in ledger.facts.of(Sent):
        if (fact.assignment, fact.platform) == (assignment, platform):
            for key, delivery in fact.deliveries.items():
                found[key].append(delivery)
    return found


def named(entries: Collection[Entry], names: Collection[str], ledger: Ledger) -> list[Entry]:
    """Those with someone else's mark that the instructor names, by any id or as "all"."""
    students = set(map(ledger.filing.student, names))
    contested = (entry for entry in entries if entry.is_anothers_mark)
    return [
        each for each in contested if EVERYONE in names or each.standing.row.student in students
    ]


def hold_split_teams(entries: Collection[Entry], teams: dict[str, str]) -> None:
    """Canvas gives one member's mark to the whole group, unless it is told not to."""
    members = defaultdict(list)
    for entry in entries:
        members[teams.get(entry.standing.row.student)].append(entry)
    for team, theirs in members.items():
        if team and len({None if entry.obstacle else entry.ours for entry in theirs}) > 1:
            for entry in (entry for entry in theirs if not entry.obstacle):
                entry.obstacle = (
                    f"the members of {team} have different marks, and Canvas would give them all "
                    'one. Tick "Assign grades to each student individually", and add --individually'
                )


def held_back(entries: Collection[Entry], overwritten: Collection[Entry]) -> Iterator[str]:
    """What to tell the instructor of those whose marks stay behind."""
    contested = [e for e in entries if e.is_anothers_mark and e not in overwritten]
    rest = [entry for entry in entries if entry not in contested]
    missing = [entry for entry in rest if entry.standing.row.status is Status.MISSING]
    held = [e for e in rest if (e.ours is None or e.obstacle) and e not in missing]

    def why(entry: Entry) -> str:
        row = entry.standing.row
        return entry.obstacle if entry.ours is not None else f"{row.status}. {row.note}".strip()

    def ours(entry: Entry) -> str:
        return entry.standing.row.status if entry.ours is None else f"{entry.ours:g}"

    waiting = [entry for entry in held if only_awaits_a_mark(entry.standing.row)]
    yield from unmarked([entry.standing.row for entry in waiting])
    held = [entry for entry in held if entry not in waiting]
    yield from section("Held back", [f"{e.standing.row.who}: {why(e)}" for e in held])
    yield from section("Handed in nothing", [entry.standing.row.who for entry in missing])
    yield from section(
        "Kept, since someone gave these marks on the platform",
        [f"{e.standing.row.who}: {e.theirs:g} there, {ours(e)} here" for e in contested],
    )
    if contested:
        yield "Add --adopt STUDENT to make such a mark yours, or --overwrite STUDENT to replace it."


def only_awaits_a_mark(row: Row) -> bool:
    return row.status is Status.NEEDS_MARKING and not row.is_flagged


def unmarked(rows: Collection[Row]) -> list[str]:
    """One line for them all, since the cause and the remedy are the same."""
    students = listed([row.student for row in rows])
    return [f"Held back until you run `autograder mark` ({len(rows)}): {students}."] if rows else []


def section(title: str, lines: Collection[str]) -> list[str]:
    """One line each, whatever students have typed."""
    return (
        [f"{title} ({len(lines)}):", *(f"  {' '.join(line.split())}" for line in lines)]
        if lines
        else []
    )
