"""Whose each attempt is, and which one counts. This is the only place that decides either."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from functools import cached_property
from typing import NamedTuple

from autograder.grades.people import People
from autograder.grades.zones import last_known_moment
from autograder.model.names import are_strangers, squashed
from autograder.model.note import Kind, Note
from autograder.model.row import Status
from autograder.model.submission import ANONYMOUS, UNKNOWN_ASSIGNMENT, Sender
from autograder.store.facts import Attempt, Correction, Roster, Statement, Teams
from autograder.store.record import Facts

KINDS = (Attempt, Correction, Roster, Statement, Teams)
"""The facts that filing depends on."""
NO_TEAM = "defaultgroup"
"""Moodle's name for everyone who is in no team."""


class Case(NamedTuple):
    """One student and one assignment, before any result or mark is looked at."""

    student: str
    name: str
    assignment: str
    attempts: tuple[Attempt, ...] = ()
    """Theirs or their team's, oldest first. The last one counts."""
    team: str = ""
    """The team whose work it is."""
    notes: tuple[Note, ...] = ()
    statements: tuple[Statement, ...] = ()
    """What the platform says of them, oldest first."""
    address: Sender | None = None
    """The download's name for them or their team, to which feedback can go back."""
    is_placed: bool = True
    """False for work that fits nobody on the roster."""
    is_outrun: bool = False
    """Whether the platform's last word on them is later than every file that we have."""

    @property
    def key(self) -> tuple[str, str]:
        return self.student, self.assignment

    @property
    def attempt(self) -> Attempt | None:
        return self.attempts[-1] if self.attempts else None


class Held(NamedTuple):
    """An attempt in the hands of a student or a team."""

    attempt: Attempt
    holder: str | None
    """None once it is removed."""
    moved_by: int = 0
    """The correction that put it there."""
    doubt: Note | None = None

    @property
    def arrival(self) -> tuple[int, int]:
        """A correction makes the work that it moves the latest to arrive."""
        return max(self.attempt.id, self.moved_by), self.attempt.id


class Filing:
    def __init__(self, facts: Facts) -> None:
        self.people = People(facts.of(Roster))
        undone = {correction.undoes for correction in facts.of(Correction)}
        self.corrections = [c for c in facts.of(Correction) if not c.undoes and c.id not in undone]
        """Those in force."""
        self.gone = {self.student(c.student) for c in self.corrections if c.unenrols}
        self.enrolled = self.people.all.keys() - self.gone
        self.attempts = {attempt.id: attempt for attempt in facts.of(Attempt)}
        self._stated: dict[str, list[Statement | Teams]] = defaultdict(list)
        stated: list[Statement | Teams] = [*facts.of(Statement), *facts.of(Teams)]
        for fact in sorted(stated, key=lambda fact: fact.id):
            self._stated[fact.assignment].append(fact)
        by_assignment = defaultdict(list)
        for attempt in self.attempts.values():
            by_assignment[attempt.assignment].append(attempt)
        self.assignments = {
            name: AssignmentFiling(self, name, by_assignment[name], self._stated[name])
            for name in sorted(by_assignment)
        }

    def student(self, text: str) -> str:
        """The `student` of whoever has this id or name, and otherwise the text itself."""
        return person.id if (person := self.people.find(text)) else text

    @cached_property
    def by_attempt(self) -> dict[int, list[Case]]:
        """The cases that hold each attempt, whether or not it is the one that counts."""
        found: dict[int, list[Case]] = {}
        for case in (case for each in self.assignments.values() for case in each.cases.values()):
            for attempt in case.attempts:
                found.setdefault(attempt.id, []).append(case)
        return found

    @cached_property
    def cases(self) -> list[Case]:
        """By assignment, and then by student."""
        cases = [case for each in self.assignments.values() for case in each.cases.values()]
        # A file of no known assignment is dealt with once its sender has sent a notebook.
        latest = Counter[str]()
        for case in cases if UNKNOWN_ASSIGNMENT in self.assignments else ():
            if case.attempt and not case.attempt.problem:
                latest[case.student] = max(latest[case.student], case.attempt.id)
        return [
            case
            for case in cases
            if case.assignment != UNKNOWN_ASSIGNMENT
            or (case.attempt and case.attempt.id > latest[case.student])
        ]


class AssignmentFiling:
    def __init__(
        self, filing: Filing, name: str, attempts: list[Attempt], stated: list[Statement | Teams]
    ) -> None:
        self._filing, self._people, self.name, self.attempts = filing, filing.people, name, attempts
        self.statements = sorted(
            (fact for fact in stated if isinstance(fact, Statement)),
            key=lambda statement: (statement.modified or datetime.min, statement.id),
        )
        named = sorted((s for s in self.statements if s.student), key=lambda s: s.id)
        self._named = {(statement.platform, statement.key): statement for statement in named}
        self.teams = self._teams(stated)
        """Each member's team. Empty unless someone has stated that this is teamwork."""
        self._team_names = {squashed(team): team for team in self.teams.values()}

    def participant(self, platform: str, key: str) -> str:
        """The student whom a platform's statements mean by this id."""
        statement = self._named.get((platform, key))
        return self._filing.student(statement.student if statement else key)

    def _teams(self, stated: list[Statement | Teams]) -> dict[str, str]:
        """Later statements win. A list of teams redefines those that it names."""
        teams: dict[str, str] = {}
        for attempt in self.attempts:
            partners = attempt.sender.partners
            teams |= {self._filing.student(each): " & ".join(partners) for each in partners}
        for fact in stated:
            if isinstance(fact, Teams):
                named = set(map(squashed, fact.members.values()))
                kept = {s: team for s, team in teams.items() if squashed(team) not in named}
                teams = kept if fact.members else {}
                teams |= {self._filing.student(id_): team for id_, team in fact.members.items()}
            elif fact.team:
                teams[self.participant(fact.platform, fact.key)] = fact.team
        return teams

    @cached_property
    def held(self) -> list[Held]:
        """Every attempt, with whom the download names, and then as the corrections have it."""
        held = list(self._as_sent())
        for correction in self._filing.corrections:
            student = self._filing.student(correction.student)
            new = correction.new and self._filing.student(correction.new)
            named = set(correction.attempts)
            for at, (attempt, holder, *_) in enumerate(held):
                follows = (
                    attempt.id > correction.latest
                    and holder == student
                    and (correction.unenrols or attempt.sender.channel in correction.channels)
                )
                if holder and (follows or attempt.id in named):
                    held[at] = Held(attempt, new, correction.latest + 1)
        return held

    def _as_sent(self) -> Iterator[Held]:
        senders = self._revealed()
        found = [self._holder(sender) for sender in senders]
        # A name decides nothing if the download has two people who bear it.
        claims = defaultdict(set)
        for sender, (holder, _, _) in zip(senders, found, strict=True):
            claims[sender.platform, holder].add(sender.id)
        for attempt, sender, (holder, by_name, doubt) in zip(
            self.attempts, senders, found, strict=True
        ):
            if not holder or (by_name and len(claims[sender.platform, holder]) > 1):
                is_taken = sender.id in self._people.all
                holder = f"{sender.channel}-{sender.id}" if is_taken else sender.id
            yield Held(attempt, holder, doubt=doubt)

    def _revealed(self) -> list[Sender]:
        """Each attempt's sender. An anonymous one is known once the same upload comes named."""
        hidden = {a.upload_id: a.sender.id for a in self.attempts if _is_anonymous(a.sender)}
        named = {
            hidden[attempt.upload_id]: attempt.sender
            for attempt in self.attempts
            if attempt.upload_id in hidden and not _is_anonymous(attempt.sender)
            if attempt.sender.platform == "canvas"
        }
        return [named.get(attempt.sender.id, attempt.sender) for attempt in self.attempts]

    def _holder(self, sender: Sender) -> tuple[str | None, bool, Note | None]:
        """The team or student, whether only a name says so, and any reason to doubt it."""
        if self._team_names and (team := self._team_names.get(squashed(sender.name or sender.id))):
            return team, False, None
        # Moodle numbers teams as it does people.
        statement = self._named.get((sender.platform, sender.id))
        if statement and (is_blind(sender) or not are_strangers(statement.name, sender.name)):
            return self._filing.student(statement.student), False, None
        ids = filter(None, (sender.id, sender.other_id))
        people = {p for i in ids if (p := self._people.by_id(sender, i))}
        if len(people) == 1:
            return people.pop().id, False, None
        if sender.other_id and (people or sender.platform == "canvas"):
            doubt = Kind.TWO_READINGS.note(flag=True, id=sender.id, others=sender.other_id)
            return self._filing.student(sender.id), False, doubt
        person = self._people.by_name(sender) if sender.name else None
        return person.id if person else None, True, None

    @cached_property
    def cases(self) -> dict[str, Case]:
        """One for everyone who has work or is on the roster. None while no work counts."""
        by_holder: dict[str, list[Held]] = defaultdict(list)
        for each in self.held:
            if each.holder:
                by_holder[self._team_of(each.holder) or each.holder].append(each)
        members = defaultdict(list)
        for student, team in self.teams.items():
            members[team].append(student)
        statements = defaultdict(list)
        for statement in self.statements:
            statements[self.participant(statement.platform, statement.key)].append(statement)

        enrolled = self._filing.enrolled if self.name != UNKNOWN_ASSIGNMENT else set()
        students = {*by_holder, *enrolled, *self.teams} - members.keys() - self._filing.gone
        cases = {
            student: self._case(
                student, by_holder, members.get(self.teams.get(student, ""), [])
            )._replace(statements=tuple(statements.get(student, ())))
            for student in sorted(students if by_holder else ())
        }
        stated = [(c, c.statements[-1]) for c in cases.values() if c.statements and c.attempts]
        known = last_known_moment([(last, case.attempts[-1]) for case, last in stated])
        return cases | {
            case.student: case._replace(is_outrun=True)
            for case, last in stated
            if last.modified and last.modified > known
        }

    def _team_of(self, holder: str) -> str:
        return self._team_names.get(squashed(holder), "") if self._team_names else ""

    def _case(self, student: str, by_holder: dict[str, list[Held]], mates: list[str]) -> Case:
        own, team = by_holder.get(student, []), self.teams.get(student, "")
        held, notes = _teams_work(student, team, mates, by_holder) if team else (own, [])
        team = "" if held is own else team
        ordered, doubts = _in_order(held)
        person = self._people.all.get(student)
        sent = (each.attempt.sender for each in reversed(ordered) if not each.moved_by)
        address = next((sender for sender in sent if sender.platform), None)
        names = (e.attempt.sender.name for e in reversed(own) if not e.moved_by)
        name = (person and person.name) or next(filter(None, names), "")
        is_placed = bool(person) or not self._filing.enrolled
        notes += [] if is_placed else [Kind.NOT_ON_ROSTER.note()]
        attempts = tuple(each.attempt for each in ordered)
        notes += doubts
        return Case(student, name, self.name, attempts, team, tuple(notes), (), address, is_placed)


def _is_anonymous(sender: Sender) -> bool:
    return sender.platform == "canvas" and sender.id.startswith(ANONYMOUS)


def is_blind(sender: Sender) -> bool:
    """Under blind marking, Moodle's name for everyone is one word, such as "Participant"."""
    return sender.platform == "moodle" and sender.name.isalpha()


def _teams_work(
    student: str, team: str, mates: list[str], by_holder: dict[str, list[Held]]
) -> tuple[list[Held], list[Note]]:
    """The team's work is what came under its name, or else the one piece that its members sent."""
    own = by_holder.get(student, [])
    theirs = {each: _in_order(by_holder[each])[0] for each in (team, *mates) if each in by_holder}
    pieces = {each: held[-1].attempt for each, held in theirs.items()}
    sound = {each: attempt.work for each, attempt in pieces.items() if not attempt.problem}
    if team in sound or len(set(sound.values())) == 1:
        holder = team if team in sound else min(sound)
    elif not sound and pieces:
        holder = team if team in pieces else min(pieces)
    else:
        return own, [Kind.SEVERAL_PIECES.note(flag=True, group=team)] if pieces else []
    if student in sound and sound[student] != pieces[holder].work:
        return own, [Kind.SEVERAL_PIECES.note(flag=True, group=team)]
    is_chance = squashed(team) == NO_TEAM and len(mates) > 1
    kind = Kind.NO_TEAM if is_chance else Kind.GROUP_WORK
    is_alone = squashed(team) == NO_TEAM and not is_chance
    return theirs[holder], [] if is_alone else [kind.note(flag=is_chance, group=team)]


def _in_order(held: Sequence[Held]) -> tuple[list[Held], list[Note]]:
    """Oldest first, and what there is to say about the choice of the last.

    Work that came the same way under the same id goes by the platform's own order. Between
    different ways, the work that arrived last counts, if it can be graded.
    """
    if len(held) < 2:
        return list(held), list(_remarks(held))
    ways = defaultdict(list)
    for each in sorted(held, key=_stated_order):
        sender = each.attempt.sender
        ways[sender.id, sender.channel, each.moved_by].append(each)
    *others, counting = sorted(
        ways.values(), key=lambda way: (not way[-1].attempt.problem, way[-1].arrival)
    )
    ordered = [each for way in (*others, counting) for each in way]
    return ordered, [*_remarks(ordered), *_doubts(counting, [way[-1] for way in others])]


def _stated_order(held: Held) -> tuple[object, ...]:
    attempt, sender = held.attempt, held.attempt.sender
    time = sender.submitted_at or datetime.min
    is_notebook = attempt.problem is not Status.NO_NOTEBOOK
    return is_notebook, time.replace(tzinfo=time.tzinfo or UTC), sender.serial, attempt.id


def _has_order(attempt: Attempt) -> bool:
    return bool(attempt.sender.serial or attempt.sender.submitted_at or attempt.is_migrated)


def _remarks(ordered: Sequence[Held]) -> Iterator[Note]:
    for last in ordered[-1:]:
        if last.doubt:
            yield last.doubt
        if last.moved_by:
            yield Kind.REASSIGNED.note(sender=last.attempt.sender.id)


def _doubts(counting: Sequence[Held], others: Iterable[Held]) -> Iterator[Note]:
    """Why other work might be the one that should count."""
    last = counting[-1]
    attempt, sender = last.attempt, last.attempt.sender
    rivals = [
        each.attempt for each in counting if not set(attempt.files) >= set(each.attempt.files)
    ]
    if any(_stated_order(Held(a, ""))[1:3] > _stated_order(last)[1:3] for a in rivals):
        yield Kind.LATER_FILE.note(flag=True)
    elif sender.platform and rivals and not all(map(_has_order, [attempt, *rivals])):
        yield Kind.ORDER_UNKNOWN.note(flag=True)
    different = [each for each in others if not set(attempt.files) <= set(each.attempt.files)]
    was_chosen = sender.alone or bool(last.moved_by)
    is_guess = any(
        (each.attempt.sender.alone or not each.attempt.problem)
        and (not was_chosen or each.arrival > last.arrival)
        for each in different
    )
    if is_guess or (different and not sender.alone):
        ids = sorted({each.attempt.sender.origin or each.attempt.sender.id for each in different})
        yield Kind.OTHER_FILES.note(flag=is_guess, files=", ".join(ids))
    elif different:
        yield Kind.REPLACEMENT.note(file=sender.origin)
