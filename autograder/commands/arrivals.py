"""Turns what a run was given into facts: the attempts, and what its sheets say of the class."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import timedelta

from autograder.course.folder import choose_assignment
from autograder.grades.filing import AssignmentFiling, Filing, is_blind
from autograder.grades.people import People
from autograder.grades.zones import MOST_BETWEEN_ZONES, SLACK, between_zones, gap
from autograder.lms.class_list import groups_in, roster_of, states_teams
from autograder.lms.platform import Label, Sheet
from autograder.model.errors import GraderError
from autograder.model.names import are_strangers, squashed
from autograder.model.tree import Node
from autograder.store.facts import Attempt, Fact, Roster, Statement, Teams
from autograder.store.record import Facts


@dataclass
class Pulled:
    """What a platform's site gave for one assignment."""

    roster: Roster | None = None
    statements: list[tuple[Statement, tuple[str, int] | None]] = field(default_factory=list)
    """Each with the id and the serial of the sender whose work it is about."""
    known: list[Attempt] = field(default_factory=list)
    """The work that is on record already, and was not fetched again."""
    folders: dict[Node, Label] = field(default_factory=dict)

    def facts(self, arrivals: Sequence[Attempt], facts: Facts) -> list[Fact]:
        """Those that are new."""
        works = {(a.sender.id, a.sender.serial): a.work for a in (*self.known, *arrivals)}
        statements = [
            statement.model_copy(update={"work": works.get(sender, "") if sender else ""})
            for statement, sender in self.statements
        ]
        return [*new_rosters([self.roster], facts), *new_statements(statements, facts)]


def known_as(arrivals: Sequence[Attempt], facts: Facts) -> list[Attempt]:
    """Each arrival or, if it repeats an attempt on record, that attempt."""
    earlier = defaultdict(list)
    for attempt in facts.of(Attempt):
        earlier[attempt.assignment, attempt.sender.id].append(attempt)
    return [_repeated(new, earlier[new.assignment, new.sender.id]) or new for new in arrivals]


def _repeated(new: Attempt, earlier: list[Attempt]) -> Attempt | None:
    now = new.sender
    same_way = [old for old in earlier if old.sender.channel == now.channel]
    # An earlier file that the instructor gives again, with no time, is meant to count again.
    for old in same_way if now.platform or now.submitted_at else same_way[-1:]:
        then = old.sender
        is_same_work = old.work == new.work or (old.problem and old.upload_id == new.upload_id)
        is_same_upload = then.serial == now.serial or not (then.serial and now.serial)
        says_the_same = (then.submitted_at, then.late) == (now.submitted_at, now.late)
        says_the_same &= then.name == now.name or now.alone  # Blind work comes again, named.
        if is_same_work and old.problem == new.problem and is_same_upload and says_the_same:
            return old
    return next((old for old in earlier if now.platform and new.upload_id in old.replaces), None)


def new_rosters(rosters: Sequence[Roster | None], facts: Facts) -> list[Fact]:
    """Less any that only repeats the last of its kind."""
    last = {roster.source: roster.lines for roster in facts.of(Roster)}
    return [roster for roster in rosters if roster and last.get(roster.source) != roster.lines]


def new_statements(statements: Sequence[Statement], facts: Facts) -> list[Fact]:
    """Less any that only repeats the last about its participant at that time."""

    def subject(each: Statement) -> object:
        return each.assignment, each.platform, each.key, each.modified

    last = {subject(each): each for each in facts.of(Statement)} if statements else {}
    return [
        s for s in statements if subject(s) not in last or last[subject(s)].content() != s.content()
    ]


def class_facts(
    sheets: Sequence[Sheet],
    facts: Facts,
    *,
    arrivals: Sequence[Attempt] = (),
    at_hand: Sequence[str] = (),
    known: Sequence[str] = (),
    teams: bool | None = None,
) -> list[Fact]:
    """The rosters, teams and statements that are new. `teams` is the flag of that name."""
    found = new_rosters(list(map(roster_of, sheets)), facts)
    if not sheets and teams is None:
        return found
    filing = Filing(facts.supposing([*found, *(each for each in arrivals if not each.id)]))
    found += _teams(sheets, filing.people, facts, at_hand, list(known), teams)
    for sheet in sheets:
        tied = assignments_of(sheet, filing)
        tied = [name for name in tied if name in at_hand] if tied[1:] else tied
        if len(tied) == 1:
            statements = _with_work(sheet, filing.assignments[tied[0]], arrivals)
            found += new_statements(list(statements), facts)
    return found


def _teams(
    sheets: Sequence[Sheet],
    people: People,
    facts: Facts,
    at_hand: Sequence[str],
    known: list[str],
    is_teamwork: bool | None,
) -> Iterator[Teams]:
    last = {fact.assignment: fact.members for fact in facts.of(Teams)}
    stated = {name: dict[str, str]() for name in at_hand if is_teamwork is False}
    for sheet in sheets:
        is_stated = states_teams(sheet)
        groups = groups_in(sheet, people, strictly=is_stated or bool(is_teamwork))
        for name, members in groups.items():
            try:
                names = (
                    [choose_assignment(name, known)]
                    if name
                    else ["", *(at_hand if is_stated else ())]
                )
            except GraderError as error:
                raise GraderError(f"{sheet.table.path}: {error}") from None
            if is_stated and names == [""]:
                raise GraderError(f"Say which assignment {sheet.table.path} is for: --assignment.")
            stated |= dict.fromkeys(names, members)
    if is_teamwork:
        if not (groups_known := stated.get("") or last.get("")):
            raise GraderError("--teams needs to know the teams. Give a --roster that has groups.")
        stated = dict.fromkeys(at_hand, groups_known) | stated
    if is_teamwork is not None and not at_hand:
        raise GraderError("Say which assignment is teamwork, or is not: --assignment.")
    for name, members in stated.items():
        if last.get(name) != members:
            yield Teams(assignment=name, members=members)


def assignments_of(sheet: Sheet, filing: Filing) -> list[str]:
    """Those that a sheet of one assignment may be of, by its participants' numbers or its teams."""
    said = {each.key: each for each in sheet.platform.statements(sheet, "")}
    teams = {squashed(each.team) for each in said.values()} - {""}
    tied = []
    for name, assignment in filing.assignments.items() if said else ():
        statements = [s for s in assignment.statements if s.platform == sheet.platform.name]
        senders = [
            a.sender for a in assignment.attempts if a.sender.platform == sheet.platform.name
        ]
        if any(s.key in said and not are_strangers(s.name, said[s.key].name) for s in statements):
            tied.append(name)
        elif teams and not statements:
            tied += [name] if any(squashed(sender.name) in teams for sender in senders) else []
        elif not teams and any(
            is_blind(sender)
            or (said[sender.id].name and not are_strangers(sender.name, said[sender.id].name))
            for sender in senders
            if sender.id in said
        ):
            tied.append(name)
    return tied


def _with_work(
    sheet: Sheet, assignment: AssignmentFiling, arrivals: Sequence[Attempt]
) -> Iterator[Statement]:
    """Each of the sheet's statements, with the work that it is about if we have that."""
    theirs = defaultdict(list)
    for attempt in assignment.attempts:
        if attempt.sender.platform == sheet.platform.name:
            theirs[attempt.sender.id].append(attempt)
            theirs[f"team {squashed(attempt.sender.name)}"].append(attempt)
    arrived = {attempt.folder for attempt in arrivals}
    earlier = {(s.key, s.modified): s.work for s in assignment.statements if s.work}
    described = {(s.key, s.work) for s in assignment.statements}
    stated = [
        (each, theirs[f"team {squashed(each.team)}" if each.team else each.key])
        for each in sheet.platform.statements(sheet, assignment.name)
    ]
    zones = between_zones((statement, attempts[-1]) for statement, attempts in stated if attempts)
    for statement, attempts in stated:
        found = {attempt.folder: gap(statement, attempt) for attempt in attempts}
        gaps = {key: timedelta() if each is None else each - zones for key, each in found.items()}
        fitting = [
            attempt
            for attempt in reversed(attempts)
            if gaps[attempt.folder] >= -SLACK  # Or else the sheet is older than this work.
            if attempt.folder in arrived
            or earlier.get((statement.key, statement.modified)) == attempt.work
            or (
                gaps[attempt.folder] <= MOST_BETWEEN_ZONES
                and (statement.key, attempt.work) not in described
            )
        ]
        nearest = min(fitting, key=lambda attempt: abs(gaps[attempt.folder]), default=None)
        is_of_work = nearest and statement.state not in ("reopened", "nothing")
        yield statement.model_copy(update={"work": nearest.work if nearest and is_of_work else ""})
