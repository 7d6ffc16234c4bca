"""Stock nbgrader as an input: what a course that it has been running already holds.

Its gradebook is only ever read.
"""

import sqlite3
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from traitlets.config import Config

from autograder.course.folder import CONFIG_FILE, Course
from autograder.grades.ledger import Ledger, Standing
from autograder.grades.policy import Policy
from autograder.model.errors import GraderError
from autograder.store.facts import Enrolled, Fact, Flag, Judgement, Mark, Roster, Statement

NAME = "nbgrader"
_STEPS = "OverwriteCells Execute SaveAutoGrades AssignLatePenalties".split()
_HOOKS = ["pre_convert_hook", "post_convert_hook"]
_CANNOT_HONOUR = {
    "CourseDirectory": ["directory_structure"],
    "Autograde": ["sanitize_preprocessors", "autograde_preprocessors", *_HOOKS],
    "BaseConverter": _HOOKS,
    "Execute": ["extra_arguments"],
    "ExecutePreprocessor": ["extra_arguments"],
}
_OF_WORK = """FROM submitted_assignment work JOIN assignment ON assignment.id = work.assignment_id
    JOIN submitted_notebook entry ON entry.assignment_id = work.id"""
_OF_CELLS = f"""SELECT student_id, assignment.name, notebook.name, base_cell.name, {{}} {_OF_WORK}
    JOIN notebook ON notebook.id = entry.notebook_id
    JOIN {{}} given ON given.notebook_id = entry.id
    JOIN base_cell ON base_cell.id = given.cell_id"""


class HandMark(NamedTuple):
    score: float | None = None
    extra_credit: float | None = None
    waiting: bool = False
    comment: str = ""


@dataclass
class Work:
    """What a gradebook holds on one student's assignment, beyond the automatic scores."""

    timestamp: datetime | None
    extension: datetime | None
    """nbgrader stores a length of time as that long after 1970."""
    flagged: bool
    marks: dict[tuple[str, str], HandMark]
    """By notebook and cell."""


def read_work(db: sqlite3.Connection) -> dict[tuple[str, str], Work]:
    """By student and assignment."""
    query = f"""SELECT student_id, assignment.name, timestamp, extension, max(flagged) {_OF_WORK}
        GROUP BY work.id"""
    found = {
        (student, name): Work(_time(timestamp), _time(extension), bool(flagged), {})
        for student, name, timestamp, extension, flagged in db.execute(query)
    }
    query = _OF_CELLS.format("manual_score, extra_credit, needs_manual_grade", "grade")
    for student, name, notebook, cell, score, extra, waiting in db.execute(query):
        if score is not None or extra:
            found[student, name].marks[notebook, cell] = HandMark(score, extra, bool(waiting))
    for student, name, notebook, cell, text in db.execute(
        _OF_CELLS.format("manual_comment", "comment")
    ):
        if text:
            marks = found[student, name].marks
            marks[notebook, cell] = marks.get((notebook, cell), HandMark())._replace(comment=text)
    return found


def read_only(path: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True, timeout=60))


def _time(stored: str | None) -> datetime | None:
    return datetime.fromisoformat(stored).replace(tzinfo=UTC) if stored else None


def require_honourable(course: Course) -> None:
    """Refuse a setting under which stock nbgrader would give other marks than we can."""
    config = Config(course.config)  # Looking a section up would add it.
    settings = [
        f"{of}.{n}" for of, names in _CANNOT_HONOUR.items() for n in names if n in config[of]
    ]
    settings += [f"{step}.enabled" for step in _STEPS if config[step].get("enabled") is False]
    settings += [] if course.stock_gradebook else ["CourseDirectory.db_url"]
    if settings:
        raise GraderError(
            f"c.{settings[0]} changes how nbgrader grades, in a way that autograder cannot follow. "
            f"Nothing was graded. If the marks do not depend on it, take it out of {CONFIG_FILE}."
        )


def excluded(course: Course) -> set[str]:
    return set(filter(None, map(str.strip, course.setting("student_id_exclude", "").split(","))))


def with_late_plugin(policy: Policy, course: Course) -> Policy:
    """The policy, with nbgrader's own late penalty if the course sets one."""
    config = Config(course.config)  # Looking a section up would add it.
    method = config.LateSubmissionPlugin.get("penalty_method", "none")
    if method == "none" and "plugin_class" not in config.AssignLatePenalties:
        return policy
    from nbgrader.preprocessors import AssignLatePenalties

    sys.path.insert(0, str(course.root))  # As nbgrader does, so that the course's plugin is found.
    try:
        step = AssignLatePenalties(config=config)
        step.init_plugin()
    except Exception as error:
        raise GraderError(f"The course's late penalty cannot be loaded: {error}") from None
    finally:
        sys.path.remove(str(course.root))
    source = Path(sys.modules[step.plugin_class.__module__].__file__ or "").read_bytes()
    settings = ascii((config.LateSubmissionPlugin, config[step.plugin_class.__name__], source))
    return replace(
        policy, plugin=step.plugin_inst.late_submission_penalty, plugin_settings=settings
    )


class StockGradebook:
    def __init__(self, course: Course) -> None:
        self.students: list[tuple[str, str, str, str]] = []
        self.due: dict[str, datetime | None] = {}
        self.work: dict[tuple[str, str], Work] = {}
        if not (path := course.stock_gradebook) or not path.is_file():
            return
        try:
            with read_only(path) as db:
                query = "SELECT id, first_name, last_name, email FROM student ORDER BY id"
                self.students = [s for s in db.execute(query) if s[0] not in excluded(course)]
                dates = db.execute("SELECT name, duedate FROM assignment")
                self.due = {name: _time(due) for name, due in dates}
                self.work = read_work(db)
        except sqlite3.DatabaseError as error:
            raise GraderError(f"nbgrader's gradebook, {path}, cannot be read: {error}.") from None

    def roster(self) -> Roster | None:
        lines = [
            Enrolled({"student": id_} | ({"email": email} if email else {}), name.strip())
            for id_, first, last, email in self.students
            for name in [f"{first or ''} {last or ''}"]
        ]
        return Roster(source=NAME, lines=tuple(lines)) if lines else None

    def deadlines(self, assignment: str, senders: set[str]) -> Iterator[Statement]:
        """The due date of each student, with their extension."""
        students = {student[0] for student in self.students} | senders
        for student in sorted(students) if (due := self.due.get(assignment)) else ():
            work = self.work.get((student, assignment))
            length = work and work.extension and work.extension - datetime.fromtimestamp(0, UTC)
            yield Statement(
                assignment=assignment,
                platform=NAME,
                key=student,
                due=due,
                extension=due + length if due and length else None,
            )

    def decisions(self, ledger: Ledger) -> Iterator[Fact]:
        """The marks, comments and flags that have not been taken in yet."""
        by_assignment = defaultdict(list)
        for (student, assignment), work in self.work.items():
            by_assignment[assignment].append((student, work))
        for name in by_assignment.keys() & ledger.filing.assignments.keys():
            cases = ledger.filing.assignments[name].cases.values()
            theirs = {case.attempt.sender.id: case for case in cases if case.attempt}
            for student, work in by_assignment[name]:
                if student in theirs and (work.marks or work.flagged):
                    yield from _decisions(work, ledger.standing(theirs[student]))


def _decisions(work: Work, standing: Standing) -> Iterator[Fact]:
    """A mark is for the work that nbgrader last graded, which its timestamp tells."""
    for answer in standing.answers:
        attempt, question = answer.attempt, answer.question
        if not (hand := work.marks.get((question.notebook, question.id))):
            continue
        # Extra credit alone adds to the automatic score.
        score = question.score if hand.score is None and hand.extra_credit else hand.score
        judgement = Judgement(adjustment=score, comment=hand.comment)
        taken = [(m.judgement, m.extra_credit) for m in answer.history if m.writer == NAME]
        if taken[-1:] == [(judgement, hand.extra_credit)]:
            continue
        is_read = not hand.waiting and work.timestamp in (None, attempt.sender.submitted_at)
        is_ours = answer.mark and answer.mark.writer != NAME and answer.given != score
        yield Mark(
            attempt=attempt.id,
            author=NAME,
            writer=NAME,
            cause="found in nbgrader's gradebook",
            notebook=question.notebook,
            cell=question.id,
            answer=question.answer_digest if is_read else "",
            work=attempt.work if is_read else "",
            judgement=judgement,
            score=score,
            extra_credit=hand.extra_credit,
            decided=score is not None,
            refused="conflict" if is_ours and score is not None else None,
        )
    is_known = any(flag.writer == NAME for flag in standing.flag_history)
    if work.flagged and standing.case.attempt and not is_known:
        attempt_id = standing.case.attempt.id
        yield Flag(attempt=attempt_id, author=NAME, writer=NAME, flagged=True)
