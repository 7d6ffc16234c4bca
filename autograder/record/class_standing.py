"""The whole class's grades: each person's own work, their group's, or the lack of any."""

from collections.abc import Iterator
from dataclasses import replace

from autograder.model.note import Kind, Note
from autograder.model.result import Result
from autograder.model.row import Status
from autograder.model.submission import UNKNOWN_ASSIGNMENT, Submission
from autograder.record.attempt import Attempt
from autograder.record.borrowed_ids import borrowed_ids
from autograder.record.filing import Filing
from autograder.record.gradebook import Key, Marks
from autograder.record.groups import Memberships, group_work, read_groups
from autograder.record.mark_log import FLAG, in_force, read_log
from autograder.record.policy import Policy
from autograder.record.rubric import Place, read_rubrics
from autograder.record.standing import Standing, standing
from autograder.record.term import Term
from autograder.roster.names import squashed


def read_standings(term: Term, policy: Policy) -> list[Standing]:
    reader = _Reader(term, policy)
    groups = read_groups(term.gradebook.db)
    assignments = sorted({assignment for _, assignment in reader.filing.counting})
    standings = [each for name in assignments for each in reader.assignment(name, groups[name])]
    return sorted(standings, key=lambda each: (each.row.assignment, each.row.student))


class _Reader:
    def __init__(self, term: Term, policy: Policy) -> None:
        self.filing, self.people, self.policy = term.filing(), term.people, policy
        self.max_scores = term.gradebook.max_scores()
        with term.gradebook.transaction(write=False) as db:
            self.marks = term.gradebook.marks()
            self.log, self.rubrics = read_log(db), read_rubrics(db)

    def assignment(self, name: str, members: Memberships) -> Iterator[Standing]:
        filing = self.filing
        by_age = sorted(filing.counting.items(), key=lambda item: item[1].id)
        work = {key[0]: attempt for key, attempt in by_age if key[1] == name}
        shared = group_work(members, {s: a.result.submission.name for s, a in work.items()})
        members = {
            student: group for student, group in members.items() if student in filing.enrolled
        }
        alone = {s: attempt.result for s, attempt in work.items() if s not in shared.values()}
        borrowed = borrowed_ids(alone, self.people)
        of_groups = {shared[group] for group in members.values() if group in shared}
        at_work = {members[student] for student in work if student in members}
        roster = filing.enrolled if name != UNKNOWN_ASSIGNMENT else {}
        for student in {*work, *roster} - (of_groups - roster.keys()):
            group, own = members.get(student, ""), work.get(student)
            if group in shared and (shared[group] == student or not _stands_alone(own, group)):
                yield self._of_work((student, name), work[shared[group]], group)
            elif own:
                yield self._of_work((student, name), own, also=borrowed.get(student))
            else:
                yield self._of_nothing((student, name), group if group in at_work else "")

    def _of_work(
        self, key: Key, attempt: Attempt, group: str = "", also: Note | None = None
    ) -> Standing:
        holder = (attempt.student or "", key[1])
        notes = [*attempt.result.notes, *_remarks(self.filing, holder, attempt, group)]
        notes += [also] if also else []
        result = attempt.result.model_copy(update={"notes": notes})
        found = self._standing(
            key, result, self._explained(self.marks[holder], attempt), group, attempt.sender.id
        )
        return replace(found, attempt=attempt.id)

    def _explained(self, marks: Marks, attempt: Attempt) -> Marks:
        """With what only the log knows: rubric items, comments on tests, and the flag's remark."""
        log = self.log[attempt.id]
        entries = {cell: entry for cell in log if (entry := in_force(log[cell]))}
        if entries:
            marks.last_author = max(entries.values(), key=lambda entry: entry.time).author
        if (flag := entries.get(FLAG)) and flag.flagged == marks.flagged:
            is_current = flag.flagged or flag.read == attempt.id
            marks.flag_remark = flag.judgement.comment if is_current else ""
        for question in attempt.result.questions:
            cell = (question.notebook, question.id)
            if not (entry := entries.get(cell)):
                continue
            if not question.by_hand and entry.judgement.comment:
                marks.comments[cell] = entry.judgement.comment
            if cell in marks.scores and not marks.scores[cell].waiting and entry.is_by_rubric:
                rubric = self.rubrics[Place(attempt.assignment, *cell)].values()
                given = entry.judgement.items
                marks.earned[cell] = [item.wording for item in rubric if item.id in given]
                marks.missed[cell] = [
                    item.wording for item in rubric if item.is_expected and item.id not in given
                ]
        return marks

    def _of_nothing(self, key: Key, busy_group: str) -> Standing:
        nothing = Submission(student=key[0], assignment=key[1], problem=Status.MISSING)
        notes = [Kind.NOT_SHARED.note(group=busy_group)] if busy_group else []
        return self._standing(key, Result(submission=nothing, notes=notes), Marks())

    def _standing(
        self, key: Key, result: Result, marks: Marks, group: str = "", sent_as: str = ""
    ) -> Standing:
        person, sender = self.filing.enrolled.get(key[0]), self.filing.own_sender(key)
        # Moodle's numbers hold for one assignment, so only this one's download can give one.
        ids = [pair for pair in person.ids if pair[0] != "moodle"] if person else []
        ids += [(sender.platform, sender.id)] if person and sender else []
        aliases = [key[0], *(id_ for _, id_ in ids), *([group, sent_as] if group else [])]
        aliases += sender.id.split("-") if sender and sender.platform == "brightspace" else []
        found = standing(result, marks, self.max_scores.get(key[1], 0.0), self.policy, aliases)
        name = (person and person.name) or ("" if group else found.row.name)
        row = replace(
            found.row, student=key[0], name=name, ids=tuple(dict.fromkeys(ids)), group=group
        )
        if self.policy.excuses(key[1], aliases):
            row = replace(row, score=None, status=Status.EXCUSED)
        return replace(found, row=row, aliases=tuple(aliases))


def _stands_alone(own: Attempt | None, group: str) -> bool:
    """Not a cover note, nor the group's earlier work, which Canvas files under any one member."""
    sent = own and own.result.submission
    return bool(sent and not sent.problem and squashed(sent.name) != squashed(group))


def _remarks(filing: Filing, holder: Key, attempt: Attempt, group: str) -> Iterator[Note]:
    if group:
        yield Kind.GROUP_WORK.note(group=group)
    elif filing.enrolled and holder[0] not in filing.enrolled:
        yield Kind.NOT_ON_ROSTER.note()
    if filing.owners[attempt.id].is_corrected:
        yield Kind.REASSIGNED.note(sender=attempt.sender.id)
    if others := {each.sender.id for each in filing.held[holder]} - {attempt.sender.id}:
        yield Kind.OTHER_WORK.note(senders=", ".join(sorted(others)))
