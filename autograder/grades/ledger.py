"""The grades: a pure function of the facts and the late policy. Everything else is a view of it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from importlib.metadata import version

from autograder.checks.checker import typed_id
from autograder.grades.answers import Answer, answer_of, marks_for
from autograder.grades.filing import Case, Filing
from autograder.grades.policy import Lateness, Policy, Timing
from autograder.grades.rubric import rubrics_of
from autograder.model.note import Kind, Note
from autograder.model.result import Result
from autograder.model.row import Row, Status
from autograder.store.facts import (
    Attempt,
    Book,
    Closing,
    Flag,
    Grading,
    Item,
    Mark,
    Maximum,
    Override,
    Reply,
    Roster,
)
from autograder.store.folder import digest
from autograder.store.record import Facts

_OF_STATE = {"draft": Kind.DRAFT, "reopened": Kind.REOPENED}


@dataclass(frozen=True)
class Standing:
    """One student's grade on one assignment, with all that lies behind it."""

    case: Case
    result: Result
    max_score: float
    answers: Sequence[Answer] = ()
    notes: Sequence[Note] = ()
    flag_history: Sequence[Flag] = ()
    holds: Sequence[Note] = ()
    """What keeps the mark back until it is mended. Accepting a flag does not clear these."""
    lateness: str = ""
    penalty: float = 0
    override: Override | None = None
    is_excused: bool = False
    is_closed: bool = False
    reply: Reply | None = None
    links: Mapping[str, str] = field(default_factory=dict)
    """To the book, by the section that a hint cites."""

    @cached_property
    def flags(self) -> list[Flag]:
        """Its history, less what was undone."""
        undone = {(flag.writer, flag.undoes) for flag in self.flag_history if flag.undoes}
        return [f for f in self.flag_history if not f.undoes and (f.writer, f.serial) not in undone]

    @property
    def flag_version(self) -> str:
        """A digest of the work and of the grader's reasons to flag it."""
        reasons = sorted(ascii((note.kind, note.data)) for note in self.notes if note.flag)
        return digest(self.case.attempt and self.case.attempt.work, reasons)

    @cached_property
    def clearing(self) -> Flag | None:
        """The decision that accepted this very work, with these very reasons."""
        cleared = (flag for flag in reversed(self.flags) if not flag.flagged)
        return next((flag for flag in cleared if flag.seen == self.flag_version), None)

    @property
    def reasons(self) -> list[Note]:
        """The grader's reasons to flag it, until a person has seen them."""
        return [] if self.clearing else [note for note in self.notes if note.flag]

    @property
    def raised(self) -> Sequence[Flag]:
        """The flags that people have raised since the last clearing, whatever the work is now."""
        cleared = [at + 1 for at, flag in enumerate(self.flags) if not flag.flagged]
        return self.flags[max(cleared, default=0) :]

    @property
    def is_flagged(self) -> bool:
        return bool(self.reasons or self.raised)

    @property
    def remark(self) -> str:
        """What the marker who cleared its flag told the student."""
        return self.clearing.comment if self.clearing else ""

    @property
    def told(self) -> list[Note]:
        """The notes, less that of a rescue whose scores a marker has overridden."""
        rescued = (answer for answer in self.answers if answer.question.as_written is not None)
        is_refused = any(answer.given is not None for answer in rescued)
        return [note for note in self.notes if not (is_refused and note.is_a(Kind.RESCUED))]

    @property
    def comments(self) -> list[str]:
        said = [*(answer.judgement.comment for answer in self.answers), self.remark]
        return list(filter(None, [*said, self.reply.text if self.reply else ""]))

    @cached_property
    def row(self) -> Row:
        score, status = self._score_and_status()
        checks = [note.text for note in (*self.reasons, *self.holds)]
        checks += [flag.comment or "Flagged by a marker." for flag in self.raised]
        is_final = status in (Status.GRADED, Status.EXCUSED)
        parts = [] if is_final else [f"Check: {text}" for text in checks]
        parts += [self.lateness, *(note.text for note in self.told if note not in self.reasons)]
        parts += [f"Marker: {' '.join(self.comments)}"] if self.comments else []
        note, is_flagged = " ".join(filter(None, parts)), bool(checks) and not is_final
        case = self.case
        return Row(
            case.student,
            case.name,
            case.assignment,
            score,
            self.max_score,
            status,
            note,
            is_flagged,
        )

    def _score_and_status(self) -> tuple[float | None, Status]:
        if self.is_excused:
            return None, Status.EXCUSED
        if self.override:
            return self.override.score, Status.FLAGGED if self.raised else Status.GRADED
        is_held = bool(self.holds) or self.is_flagged
        if self.result.problem:
            return None, self.result.problem
        if not self.result.notebooks:
            return None, Status.FLAGGED if is_held else Status.MISSING
        score = round(max(0.0, sum(answer.score for answer in self.answers) - self.penalty), 4)
        if any(answer.waiting for answer in self.answers):
            return score, Status.NEEDS_MARKING
        return score, Status.FLAGGED if is_held else Status.GRADED


class Ledger:
    """Each standing is worked out when it is asked for, so that one student costs one student."""

    def __init__(self, facts: Facts, policy: Policy, filing: Filing | None = None) -> None:
        self.facts, self.policy, self.filing = facts, policy, filing or Filing(facts)
        self.rubrics = rubrics_of(facts.of(Item))
        self.maxima = {fact.assignment: fact.points for fact in facts.of(Maximum)}
        self._closed = {fact.assignment: fact.closed for fact in facts.of(Closing)}
        self._overrides = {
            (self.filing.student(fact.student), fact.assignment): fact
            for fact in facts.of(Override)
        }
        self._replies = {
            (self.filing.student(fact.student), fact.assignment): fact for fact in facts.of(Reply)
        }
        self._links = next((book.links for book in reversed(facts.of(Book))), {})
        self._standings: dict[tuple[str, str], Standing] = {}

    @property
    def standings(self) -> list[Standing]:
        return [self.standing(case) for case in self.filing.cases]

    def standing(self, case: Case) -> Standing:
        if case.key not in self._standings:
            self._standings[case.key] = self._standing(case)
        return self._standings[case.key]

    def signature(self, case: Case) -> str:
        """A digest of all that a standing is made from, which is far quicker to have."""
        attempts = [(a.id, self._last_by_attempt.get(a.id)) for a in case.attempts]
        decided = (self._overrides.get(case.key), self._replies.get(case.key))
        stated = [fact.id for fact in (*case.statements, *decided) if fact]
        origin = case.address and case.address.origin
        filed = (case.name, case.team, case.notes, case.is_outrun)
        return digest(self._common, filed, origin, attempts, stated)

    @cached_property
    def _last_by_attempt(self) -> dict[int, int]:
        return self.facts.last_by_attempt()

    @cached_property
    def _common(self) -> str:
        return digest(
            version("initlab"),
            self.policy,
            self.facts.last_of(Book, Closing, Item, Maximum, Roster),
        )

    def awaiting_grading(self) -> set[str]:
        """The assignments in which work that counts has no result, as after a run was cut short."""
        ungraded = (
            c for c in self.filing.cases if c.attempt and c.attempt.id not in self._last_by_attempt
        )
        return {case.assignment for case in ungraded if case.attempt and case.attempt.notebooks}

    def is_behind(self, case: Case) -> bool:
        """Whether its work was graded by other tests than the assignment's latest, or by none."""
        if not (case.attempt and case.attempt.notebooks):
            return False
        own, latest = self.facts.grading(case.attempt.id), self.facts.last_grading(case.assignment)
        return not (own and latest and own.basis.tests == latest.basis.tests)

    def aliases(self, case: Case) -> list[str]:
        """What deadlines.toml may call the student."""
        person, address = self.filing.people.all.get(case.student), case.address
        sent_as = [address.id, *address.id.split("-")] if address and not case.team else []
        return [case.student, *(person.ids if person else ()), *filter(None, [case.team]), *sent_as]

    def _standing(self, case: Case) -> Standing:
        attempt, ids = case.attempt, [each.id for each in case.attempts]
        result = self.result(attempt)
        marks = self.facts.about(Mark, ids)
        answers = [
            answer_of(
                attempt,
                question,
                self.rubrics[case.assignment, question.id],
                marks and marks_for(question, result, marks),
                self.facts,
            )
            for question in result.questions
            if attempt
        ]
        max_score, aliases = self.maxima.get(case.assignment, 0.0), self.aliases(case)
        late = Lateness()
        if attempt and not result.problem:
            late = self.policy.lateness(case.assignment, aliases, _timing(case, attempt))
        override, reply = self._overrides.get(case.key), self._replies.get(case.key)
        work = attempt.work if attempt else ""
        if override and (override.score is None or override.work != work):
            override = None

        notes = [*_still_true(result, answers), *case.notes, *_said_by_the_platform(case)]
        notes += [*self._compared(case, result), *self._borrowed_id(case, result)]
        notes += [Kind.OVERRIDDEN.note(reason=override.reason)] if override else []
        holds = (
            [Kind.NOT_GRADED.note()] if attempt and not (result.problem or result.notebooks) else []
        )
        holds += [Kind.DISPUTED.note(cell=a.question.id) for a in answers if a.disputes]
        holds += [Kind.LATE_BY_UNKNOWN.note(cause=late.doubt)] if late.doubt else []
        return Standing(
            case,
            result,
            max_score,
            answers,
            notes,
            self.facts.about(Flag, ids),
            holds,
            "" if override else late.sentence,
            self.policy.penalty(late, case.student, max_score, _by_notebook(answers)),
            override,
            self.policy.excuses(case.assignment, aliases)
            or any(last.state == "excused" for last in case.statements[-1:]),
            self._closed.get(case.assignment, False),
            reply if reply and reply.work == work else None,
            self._links,
        )

    def result(self, attempt: Attempt | None) -> Result:
        if attempt and (grading := self.facts.grading(attempt.id)):
            return grading.result
        return Result(problem=attempt.problem, notes=list(attempt.notes)) if attempt else Result()

    def _compared(self, case: Case, result: Result) -> Iterator[Note]:
        """Work that is worse than what it replaces may be the wrong file."""
        is_noted = any(note.is_a(Kind.REPLACES_BETTER) for note in result.notes)
        if result.notebooks and not is_noted and (replaced := replaced_attempt(case)):
            earlier = self.result(replaced).automatic_score
            if earlier > result.automatic_score:
                yield Kind.REPLACES_BETTER.note(flag=True, score=earlier)

    def _borrowed_id(self, case: Case, result: Result) -> Iterator[Note]:
        """The id typed for a personal question, if it is another's or another typed it too."""
        if case.team or not case.attempt or not result.version or not (id_ := result.version.id):
            return
        person = self.filing.people.find(id_)
        cases = self.filing.assignments[case.assignment].cases
        owner = person.id if person else next((s for s in cases if typed_id(s) == id_), None)
        if owner is None:
            grading = self.facts.grading(case.attempt.id)
            same = {
                fact.attempt for fact in self.facts.on(Grading, grading.topic() if grading else "")
            }
            typists = (
                s for s, other in cases.items() if other.attempt and other.attempt.id in same
            )
            if len(same) > 1 and (others := [s for s in typists if s != case.student][:5]):
                yield Kind.SAME_ID.note(id=id_, others=", ".join(others))
        elif owner != case.student:
            yield Kind.OTHERS_ID.note(id=id_, owner=owner)


def replaced_attempt(case: Case) -> Attempt | None:
    """The latest earlier attempt that could be graded, and was other work."""
    earlier = (a for a in reversed(case.attempts) if a.work != case.attempts[-1].work)
    return next((attempt for attempt in earlier if not attempt.problem), None)


def _by_notebook(answers: Sequence[Answer]) -> list[float]:
    scores = dict.fromkeys((answer.question.notebook for answer in answers), 0.0)
    for answer in answers:
        scores[answer.question.notebook] += answer.score
    return list(scores.values())


def _still_true(result: Result, answers: Sequence[Answer]) -> Iterator[Note]:
    """The grader's notes, with what marking has added to them."""
    yield from result.notes
    for answer in (answer for answer in answers if answer.is_outdated):
        cell, points = answer.question.id, answer.question.points
        if answer.given and answer.given > points:
            yield Kind.MARK_TOO_HIGH.note(cell=cell, mark=answer.given, points=points)
        else:
            yield Kind.MARK_OUTDATED.note(cell=cell)


def _said_by_the_platform(case: Case) -> Iterator[Note]:
    """Where its latest statement casts doubt on the work that we have."""
    if not case.statements or (case.attempt and case.attempt.sender.alone):
        return
    last = case.statements[-1]
    with_work = [statement for statement in case.statements if statement.work]
    if case.attempt and last.state in _OF_STATE:
        yield _OF_STATE[last.state].note(flag=True)
    elif case.attempt and last.state == "nothing" and with_work:
        yield Kind.WITHDRAWN.note(flag=True)
    elif (last.state == "submitted" and not case.attempt and not with_work) or (
        last.state == "submitted" and with_work and last.modified != with_work[-1].modified
    ):
        yield Kind.NOT_DOWNLOADED.note(flag=True)
    elif last.state == "submitted" and case.is_outrun:
        yield Kind.OLDER_DOWNLOAD.note(flag=True, time=f"{last.modified:%Y-%m-%d %H:%M}")


def _timing(case: Case, attempt: Attempt) -> Timing:
    """What is known of when this work came in. The same files keep their earliest time."""
    same = [each for each in case.attempts if set(attempt.files) <= set(each.files)]
    senders, works = [each.sender for each in same], {each.work for each in same}
    about = [statement for statement in case.statements if statement.work in works]
    said = [statement for statement in about if statement.seconds_late is not None]
    times = [*(each.submitted_at for each in senders), *(each.submitted_at for each in about)]
    flags = [sender.late for sender in senders if sender.platform == "canvas"]
    # A class in plain folders has no times, and the instructor states who was late.
    is_first = attempt.sender.channel == "folder" and case.attempts[0] in same
    is_on_time = is_first or False in flags or any(each.is_migrated for each in same)
    dates = next((statement for statement in reversed(case.statements) if statement.due), None)
    return Timing(
        submitted_at=tuple(filter(None, times)),
        seconds_late=said[-1].seconds_late if said else None,
        flagged_late=bool(flags) and all(flags),
        arrived_at=None if is_on_time else min(each.time for each in same),
        due=dates.due if dates else None,
        extension=dates.extension if dates else None,
        platform_deducts=any(last.deducts_itself for last in case.statements[-1:]),
    )
