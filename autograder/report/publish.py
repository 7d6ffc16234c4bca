"""Brings everything that people read into step with the ledger."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from autograder.grades.history import Change, add_changes, find_changes, recent_changes
from autograder.grades.ledger import Ledger
from autograder.model.row import Row, Status
from autograder.output.files import write_whole
from autograder.output.tables import as_csv
from autograder.report.changes import with_rewrites
from autograder.report.class_report import render_report
from autograder.report.feedback import write_feedback
from autograder.report.marking_figures import marking_figures
from autograder.report.pages import template
from autograder.report.prose import prose
from autograder.report.signpost import write_signpost
from autograder.store.folder import GradingFolder

_GRADES = "student name assignment score max_score status note".split()
_HISTORY = "time who command student assignment attempt score status change".split()


class Published(NamedTuple):
    ledger: Ledger
    before: list[Row]
    """The rows that may have changed, as they were last published."""
    after: list[Row]

    def changed_scores(self) -> list[tuple[Row, Row]]:
        """Of those that had work before."""
        was = {(r.student, r.assignment): r for r in self.before if r.status is not Status.MISSING}
        pairs = ((was.get((row.student, row.assignment), row), row) for row in self.after)
        return [(old, new) for old, new in pairs if old.score != new.score]


def compile_pages() -> None:
    """What `publish` would spend its first moments on, for a caller that is only waiting."""
    from pygments.lexers.python import PythonLexer

    PythonLexer()
    prose("Text")
    for name in ("feedback.html", "report.html"):
        template(name)


def publish(folder: GradingFolder, ledger: Ledger, command: str | None) -> Published:
    """With a command, only the rows that it touched are worked out, and they enter the history.

    With none, every file is checked and the record is not written. The record notes what was
    published last of all, so a run that is cut short here is finished by the next.
    """
    record, cases = ledger.facts.record, {case.key: case for case in ledger.filing.cases}
    signatures = {key: ledger.signature(case) for key, case in cases.items()}
    table = record.db.execute(f"SELECT {', '.join(_GRADES)}, signature FROM published")
    then = {(line[0], line[2]): line for line in table}
    is_intact = bool(command) and _is_as_published(folder, then.values())
    stale = [k for k in cases if not (is_intact and k in then and then[k][-1] == signatures[k])]
    gone = [key for key in then if key not in cases]
    if is_intact and not stale and not gone:
        return Published(ledger, [], [])

    standings = [ledger.standing(cases[key]) for key in stale]
    with_page = [each for each in standings if each.case.attempt or each.override]
    for standing in with_page:
        write_feedback(folder, standing, signatures[standing.case.key])
    had_page = [*stale, *gone] if is_intact else folder.feedback_pages()
    for key in set(had_page) - {standing.case.key for standing in with_page}:
        _remove_page(folder, key)
    changes = find_changes(record, standings, gone, command or "by hand")
    if command:
        with record.transaction():
            add_changes(record, changes)
    history = record.db.execute(f"SELECT {', '.join(_HISTORY)} FROM history ORDER BY id")
    write_whole(folder.history_csv, as_csv(_HISTORY, history))
    new = {
        s.case.key: (*(getattr(s.row, t) for t in _GRADES), signatures[s.case.key])
        for s in standings
    }
    folder.write_grades(_grades_csv(new.get(key) or then[key] for key in cases))
    write_report(folder, ledger, [] if command else changes)
    if command:
        with record.transaction():
            query = "DELETE FROM published WHERE student = ? AND assignment = ?"
            record.db.executemany(query, gone)
            record.db.executemany(f"REPLACE INTO published VALUES (?{', ?' * 7})", new.values())
    before = [_row(then[key]) for key in (*stale, *gone) if key in then]
    return Published(ledger, before, [standing.row for standing in standings])


def write_report(folder: GradingFolder, ledger: Ledger, unrecorded: Sequence[Change]) -> None:
    """The one file that is made from every row."""
    changes = [*recent_changes(ledger.facts.record), *unrecorded]
    recent = list(with_rewrites(changes, ledger, folder))
    page = render_report(folder, ledger.standings, ledger.policy, recent, marking_figures(ledger))
    write_whole(folder.report, page.encode("utf-8", "replace"))
    if not folder.signpost.exists():
        write_signpost(folder)


def _row(line: Sequence[Any]) -> Row:
    student, name, assignment, score, max_score, status, note, _ = line
    return Row(student, name, assignment, score, max_score, Status(status), note)


def _grades_csv(lines: Iterable[Sequence[Any]]) -> bytes:
    return as_csv(
        _GRADES, (line[:-1] for line in sorted(lines, key=lambda line: (line[2], line[0])))
    )


def _is_as_published(folder: GradingFolder, lines: Iterable[Sequence[Any]]) -> bool:
    files = (folder.grades_csv, folder.history_csv, folder.report)
    return all(path.exists() for path in files) and folder.grades_csv.read_bytes() == _grades_csv(
        lines
    )


def _remove_page(folder: GradingFolder, key: tuple[str, str]) -> None:
    page = folder.feedback(*key)
    page.unlink(missing_ok=True)
    with suppress(OSError):  # Unless something else is in them.
        page.parent.rmdir()
        page.parent.parent.rmdir()
