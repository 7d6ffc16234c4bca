"""Turns a grading folder of format 1 or 2 into facts. Its gradebook is only read, and then kept.

Those formats had nbgrader's tables for the marks that counted, and their own beside them. Format 1
had only `autograder_result`.
"""

import json
import re
import shutil
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from autograder.grades.history import UPGRADE, Change, State, add_changes
from autograder.grades.ledger import Ledger
from autograder.grades.policy import Policy
from autograder.lms import read_labels
from autograder.lms.moodle import is_empty_text
from autograder.lms.nbgrader import HandMark, Work, read_only, read_work
from autograder.model.names import plain_name, squashed
from autograder.model.note import Kind, Note
from autograder.model.result import Result
from autograder.model.submission import Sender, Submission
from autograder.model.tree import Node
from autograder.output.files import replacing, write_whole
from autograder.store import facts
from autograder.store.backups import require_sound
from autograder.store.folder import GradingFolder, attempt_of
from autograder.store.record import Record, open_record

_FOUND = "found in nbgrader's tables"
_REPLACES = "It replaces work that had earned more: "
_OVERRAN = re.compile(r"Code ran past its share of the ([0-9.]+) s limit")
_AMPLE_SECONDS = 600
_MAXIMA = """SELECT assignment.name, sum(max_score) FROM assignment
    JOIN notebook ON notebook.assignment_id = assignment.id
    JOIN base_cell ON base_cell.notebook_id = notebook.id JOIN (
        SELECT id, max_score FROM grade_cells UNION ALL SELECT id, max_score FROM task_cells
    ) worth ON worth.id = base_cell.id GROUP BY assignment.id"""


@dataclass
class _Old:
    """An attempt, with what the old record said of it."""

    attempt: facts.Attempt
    grading: facts.Grading
    student: str | None
    """Whose grade it gave."""
    work: Work


def upgrade(folder: GradingFolder, say: Callable[[str], None]) -> None:
    """A run that is cut short here leaves the folder to be upgraded by the next."""
    path = folder.root / "gradebook.db"
    if not path.exists() and (folder.database.exists() or not folder.is_used):
        return
    require_sound(path, "assignment", folder)
    stamp = f"{datetime.now():%Y%m%d-%H%M%S}"
    folder.backups.mkdir(exist_ok=True)
    if folder.database.exists():
        shutil.copy(folder.database, folder.backups / f"before-upgrade-{stamp}-record.db")
    with (
        read_only(path) as db,
        replacing(folder.database) as draft,
        open_record(draft, create=True) as record,
        record.transaction(),
    ):
        _Upgrade(db, folder, record).run()
        teamwork = [each.assignment for each in record.facts().of(facts.Teams) if each.assignment]
    kept = path.replace(folder.backups / f"before-upgrade-{stamp}-gradebook.db")
    (folder.root / "unfinished").unlink(missing_ok=True)
    say(f"Upgraded {folder.root}. Its old gradebook is now {kept}.")
    for name in teamwork:
        say(f"{name} is teamwork. If it is not, run: grade --assignment {name} --no-teams")


class _Upgrade:
    def __init__(self, db: sqlite3.Connection, folder: GradingFolder, record: Record) -> None:
        self.db, self.folder, self.record = db, folder, record
        self.tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
        self.work = read_work(db)
        rows = self.rows("attempt", "id, student, result, marks")
        rows += [
            (n, *row, None)
            for n, row in enumerate(
                self.rows("result", "student, result", "assignment, student"), 1
            )
        ]
        self.old = {row[0]: self.read_attempt(*row) for row in rows}

    def rows(self, table: str, columns: str, order: str = "rowid") -> list[Any]:
        query = f"SELECT {columns} FROM autograder_{table} ORDER BY {order}"
        return self.db.execute(query).fetchall() if f"autograder_{table}" in self.tables else []

    def run(self) -> None:
        add = self.record.add
        add(*(old.attempt for old in self.old.values()))  # First, since they keep their ids.
        add(
            facts.Start(
                identity=self.db.execute("SELECT id FROM assignment ORDER BY rowid").fetchone()[0]
            )
        )
        add(
            *(
                facts.Maximum(assignment=name, points=most)
                for name, most in self.db.execute(_MAXIMA)
            )
        )
        add(
            *(old.grading for old in self.old.values()),
            *self.people(),
            *self.teams(),
            *self.rubrics(),
        )
        self.corrections()
        logs = defaultdict(list)
        for id_, notebook, cell, entry in self.rows("mark_log", "attempt, notebook, cell, entry"):
            logs[id_, notebook, cell].append(json.loads(entry))
        for old in sorted(self.old.values(), key=lambda old: bool(old.student)):
            add(*_marks(old, logs))
            add(*(_flag(old.attempt, entry) for entry in logs[old.attempt.id, "", ""]))
        add(*self.owners())
        add(*self.flags(logs))
        add_changes(self.record, list(self.history()))

    def read_attempt(self, id_: int, student: str | None, text: str, marks: str | None) -> _Old:
        stored = json.loads(text)
        sent = stored.pop("submission")
        notes = list(_notes(stored.get("notes", [])))
        result = Result.model_validate(stored | {"notes": notes, "problem": sent.get("problem")})
        shelf = self.folder.root / "attempts" / str(id_)

        def files(kind: str, suffix: str = "") -> dict[str, Path]:
            paths = {
                name: self.folder.root / path if student else shelf / f"submitted/{name}{suffix}"
                for name, path in sent.get(kind, {}).items()
            }
            return {
                n: p for n, p in paths.items() if p.is_file() and not is_empty_text(Node(n, path=p))
            }

        replaces = [note for note in notes if note.is_a(Kind.REPLACES_BETTER)]
        found: dict[str, object] = {
            "notebooks": files("notebooks", ".ipynb"),
            "extras": files("extras"),
        }
        found |= {"sender": _sender(sent), "notes": [*_notes(sent.get("notes", [])), *replaces]}
        submission = Submission.model_validate(sent | found)
        earlier = tuple(sorted(set(sent.get("seen", ())) - {submission.upload_id}))
        attempt = attempt_of(submission).model_copy(
            update={"id": id_, "is_migrated": True, "replaces": earlier}
        )
        self.folder.keep(attempt, submission)
        home = (
            self.folder.root / "autograded" / student / attempt.assignment
            if student
            else shelf / "autograded"
        )
        for name in (name for name in result.notebooks if (home / f"{name}.ipynb").is_file()):
            write_whole(self.folder.as_run(attempt, name), (home / f"{name}.ipynb").read_bytes())

        timeout = stored.get("timeout") or _unrecorded_timeout(notes)
        basis = facts.Basis(tests=stored.get("tests_digest", ""), timeout=timeout)
        grading = facts.Grading(
            attempt=id_, assignment=attempt.assignment, basis=basis, result=result
        )
        work = self.work.get((student or "", attempt.assignment)) or _shelved(
            json.loads(marks or "{}")
        )
        return _Old(attempt, grading, student, work)

    def people(self) -> Iterator[facts.Fact]:
        lines, moodle = [], dict[tuple[str, str], str]()
        for id_, name, text in self.rows("person", "id, name, ids"):
            pairs = json.loads(text)
            ids = {
                kind or f"id {n}": each for n, (kind, each) in enumerate(pairs) if kind != "moodle"
            }
            lines.append(
                facts.Enrolled(
                    ids if id_ in list(ids.values())[:1] else {"student": id_} | ids, name
                )
            )
            moodle |= {(each, plain_name(name)): id_ for kind, each in pairs if kind == "moodle"}
        if lines:
            yield facts.Roster(source="format 2", lines=tuple(lines))
        for old in self.old.values():
            sender, name = old.attempt.sender, old.attempt.assignment
            if sender.platform == "moodle" and (
                student := moodle.get((sender.id, plain_name(sender.name)))
            ):
                yield facts.Statement(
                    assignment=name,
                    platform="moodle",
                    key=sender.id,
                    student=student,
                    name=sender.name,
                )

    def teams(self) -> Iterator[facts.Teams]:
        """The groups in which format 2 shared work: all, unless most had several pieces."""
        groups: dict[str, dict[str, str]] = defaultdict(dict)
        for name, person, group in self.rows("membership", 'assignment, person, "group"'):
            groups[name][person] = group
        for name, members in groups.items():
            by_name, named, pieces = (
                {squashed(g): g for g in members.values()},
                set(),
                Counter[str](),
            )
            for old in (o for o in self.old.values() if o.student and o.attempt.assignment == name):
                if group := by_name.get(squashed(old.attempt.sender.name or old.student or "")):
                    named.add(group)
                elif old.student in members:
                    pieces[members[old.student]] += 1
            alone = {group for group, count in pieces.items() if count == 1}
            if name and 2 * len(alone | named) < len(pieces.keys() | named):
                members = {person: group for person, group in members.items() if group in named}
            if members:
                yield facts.Teams(assignment=name, members=members)

    def rubrics(self) -> Iterator[facts.Fact]:
        for name, cell, key, item in self.rows("rubric_item", "assignment, cell, id, item"):
            yield facts.Item.model_validate(
                json.loads(item) | {"id": 0, "assignment": name, "cell": cell, "key": key}
            )
        counting = {(old.student, old.attempt.assignment): id_ for id_, old in self.old.items()}
        for name, cell, student, marker in self.rows("share", "assignment, cell, student, marker"):
            if id_ := counting.get((student, name)):
                yield facts.Share(assignment=name, cell=cell, marker=marker, attempts=(id_,))

    def corrections(self) -> None:
        for text, is_undone in self.rows("correction", "correction, undone"):
            made = facts.Correction.model_validate_json(text)
            self.record.add(made.model_copy(update={"latest": min(made.latest, max(self.old))}))
            if is_undone:
                undoing = {"is_undo": True, "undoes": self.record.facts().last_id}
                self.record.add(made.model_copy(update=undoing))

    def owners(self) -> Iterator[facts.Correction]:
        """Where today's rules would give work to another student, or let other work count."""
        filing, latest = Ledger(self.record.facts(), Policy()).filing, self.record.facts().last_id
        for id_, old in self.old.items():
            cases = [case for case in filing.by_attempt.get(id_, []) if case.attempts[-1].id == id_]
            teams = filing.assignments[old.attempt.assignment].teams
            is_a_teams = (
                any(case.team for case in filing.by_attempt.get(id_, [])) or old.student in teams
            )
            if old.student and not is_a_teams and not any(c.student == old.student for c in cases):
                sender, name = old.attempt.sender, old.attempt.assignment
                yield facts.Correction(
                    student=sender.id,
                    new=old.student,
                    assignment=name,
                    attempts=(id_,),
                    latest=latest,
                )

    def flags(self, logs: dict[tuple[int, str, str], list[Any]]) -> Iterator[facts.Flag]:
        """What makes each flag stand as it stood."""
        ledger = Ledger(self.record.facts(), Policy())
        for id_, old in ((id_, old) for id_, old in self.old.items() if old.student):
            last = (logs[id_, "", ""] or [{"read": 0}])[-1]
            remark = (
                _flag(old.attempt, last).comment
                if last["read"] == id_ and not last["flagged"]
                else ""
            )
            for standing in map(ledger.standing, ledger.filing.by_attempt.get(id_, [])[:1]):
                if old.work.flagged != standing.is_flagged or (remark and not old.work.flagged):
                    yield facts.Flag(
                        attempt=id_,
                        author=last.get("author", "formgrader"),
                        cause=_FOUND,
                        flagged=old.work.flagged,
                        comment="" if old.work.flagged else remark,
                        seen=standing.flag_version,
                    )

    def history(self) -> Iterator[Change]:
        last: dict[tuple[str, str], State] = {}
        for entry in (json.loads(text) for (text,) in self.rows("history", "entry")):
            key, state = (entry["student"], entry["assignment"]), State(**entry.get("state", {}))
            command = UPGRADE if entry["command"] == "format 1" else entry["command"]
            time = datetime.fromisoformat(entry["time"])
            yield Change(entry["run"], time, entry["who"], command, *key, last.get(key), state)
            last[key] = state


def _notes(stored: list[Any]) -> Iterator[Note]:
    """Format 1 kept sentences. What was said of marks is now worked out from the marks."""
    for note in stored:
        if isinstance(note, dict):
            if note["kind"] not in (Kind.MARK_OUTDATED.name, Kind.MARK_TOO_HIGH.name):
                yield Note(**note)
        elif note[0].startswith(_REPLACES):
            yield Kind.REPLACES_BETTER.note(flag=note[1], score=float(note[0].split()[-3]))
        else:
            yield Kind.WORDED.note(flag=note[1], text=note[0])


def _unrecorded_timeout(notes: list[Note]) -> float:
    """Format 1 named its limit only where that cost marks. Other work gets time to end again."""
    named = (_OVERRAN.match(note.text) for note in notes)
    return next((float(match[1]) for match in named if match), _AMPLE_SECONDS)


def _sender(sent: dict[str, Any]) -> Sender:
    own = sent | {"id": sent["student"], "alone": sent.get("given_alone", False)}
    times = {key: sent[key] for key in ("submitted_at", "late", "serial") if key in sent}
    sender = Sender.model_validate(times | (sent.get("sender") or own))
    # Format 1 went by one of Brightspace's two numbers.
    labels = read_labels(list(map(Node, sender.origin.split("/")))).values()
    ids = [each.student for each in labels if each.platform == sender.platform == "brightspace"]
    return sender.model_copy(update={"id": ids[0]}) if ids and not sender.alone else sender


def _shelved(marks: dict[str, Any]) -> Work:
    by_cell = {
        (notebook, cell): HandMark(**mark | {"comment": mark.get("comment") or ""})
        for notebook, cells in marks.get("cells", {}).items()
        for cell, mark in cells.items()
    }
    return Work(None, None, any(marks.get("flagged", {}).values()), by_cell)


def _flag(attempt: facts.Attempt, entry: dict[str, Any]) -> facts.Flag:
    return facts.Flag(**entry, attempt=attempt.id, comment=entry["judgement"]["comment"])


def _marks(old: _Old, logs: dict[tuple[int, str, str], list[Any]]) -> Iterator[facts.Mark]:
    """The log's entries, and then whatever nbgrader's tables held that they do not explain."""
    attempt = old.attempt
    for question in old.grading.result.questions:
        hand = old.work.marks.get((question.notebook, question.id), HandMark())
        where = {"attempt": attempt.id, "notebook": question.notebook, "cell": question.id}
        is_too_high = (hand.score or 0) > question.points
        is_current = not hand.waiting or is_too_high
        where |= (
            {"answer": question.answer_digest, "work": attempt.work}
            if is_current
            else {"answer": ""}
        )
        topic = facts.twins(attempt.assignment, question.id, question.likeness)
        marks = [
            facts.Mark.model_validate(
                entry
                | where
                | {"author": entry["marker"] or entry["author"]}
                | {
                    "shared_with": topic
                    if entry["is_shared"] and question.likeness and is_current
                    else ""
                }
            )
            for entry in logs[attempt.id, question.notebook, question.id]
        ]
        applied = [mark for mark in marks if not mark.refused]
        last = applied[-1] if applied else facts.Mark.model_validate(where)
        score = question.score if hand.score is None and hand.extra_credit else hand.score
        # nbgrader has no comment for a test, so only the log held one.
        comment = hand.comment if question.by_hand else last.judgement.comment
        if (score, comment, hand.extra_credit) != (last.score, last.judgement.comment, None):
            is_same = score == last.score
            judgement = last.judgement if is_same else facts.Judgement(adjustment=score)
            found: dict[str, object] = {
                "judgement": judgement.model_copy(update={"comment": comment}),
                "score": score,
            }
            found |= {"extra_credit": hand.extra_credit, "author": "formgrader", "cause": _FOUND}
            marks.append(facts.Mark.model_validate(where | found))
        yield from marks
