"""Fill one column of the instructor's own gradebook export."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from autograder.export.choice import choose
from autograder.export.importers import upload_file
from autograder.export.matching import Match, match_students
from autograder.export.summary import ExportSummary
from autograder.model.errors import GraderError
from autograder.model.row import Row, Status
from autograder.output.files import write_whole
from autograder.output.formula import as_html
from autograder.roster.exports import Column, Roster, read_roster
from autograder.roster.numbers import decimal_sign, read_number, write_number
from autograder.roster.sheet import Record

_EXCUSED = re.compile(r"ex|excused|exempt(ed)?|n/a", re.IGNORECASE)
_NO_MARK_YET = re.compile(r"-*|needs (grading|marking)|in progress", re.IGNORECASE)


def fill_roster(
    rows: Sequence[Row],
    roster: Path,
    platform: str,
    output: Path,
    *,
    column: str | None = None,
    only_column: bool = False,
) -> ExportSummary:
    """Copy `roster` to `output` with one assignment's marks in one column, and nothing else moved.

    The assignment and the column are the only ones on offer, or the only pair whose names agree.
    """
    rows = [row for row in rows if row.status is not Status.MISSING]
    if not rows:
        raise GraderError("There are no grades to export. Run `autograder grade` first.")
    table = read_roster(roster, platform)
    if not table.people:
        raise GraderError(f"{roster} has titles but no students. Export it again with no filter.")
    if output.exists() and output.samefile(roster):
        raise GraderError(f"{output} is the roster itself. Give the output another name.")

    by_assignment = defaultdict(list)
    for row in rows:
        by_assignment[row.assignment].append(row)
    matches = {
        assignment: match_students(its_rows, table, platform)
        for assignment, its_rows in sorted(by_assignment.items())
    }
    assignments = list(matches)
    if platform == "moodle":
        # Moodle numbers the participants afresh for each assignment, so the numbers tell which.
        assignments = [a for a in matches if any(map(_has_its_number, matches[a]))] or assignments
    assignment, target = choose(table, assignments, column, roster.name)

    if target.display:
        raise GraderError(
            f'"{target.title}" is shown as {target.display}, not in points. In Blackboard, set the '
            "column's Primary Display to Score, and download it again."
        )

    summary = ExportSummary(assignment, target.title, output, matches[assignment])
    filler = _Filler(table, platform, target, summary)
    filler.fill(summary.matches)
    if platform == "brightspace" and not any(person.name for person in table.people):
        summary.notes.append(
            "Brightspace's downloads are matched by name: export with First Name and Last Name."
        )
    data, notes = upload_file(table, platform, target, filler.changes, only_column)
    summary.notes += notes
    write_whole(output, data)
    return summary


def _has_its_number(match: Match) -> bool:
    row, person = match.row, match.person
    if person is None or match.by_name:
        return False
    return not row.ids or (row.platform == "moodle" and f"_{person.key}_assign" in row.origin)


class _Filler:
    def __init__(
        self, roster: Roster, platform: str, column: Column, summary: ExportSummary
    ) -> None:
        self.platform = platform
        self.roster = roster
        self.column = column
        self.summary = summary
        self.changes: dict[int, dict[int, str]] = defaultdict(dict)
        self.unplaced_comments = 0
        columns = [column, *roster.columns]
        cells = [person.record[other.index] for person in roster.people for other in columns]
        # Points inside a title are text, which keeps its sign when a spreadsheet saves the rest.
        cells += [other.points for other in columns if other.points not in other.title]
        self.sign = decimal_sign(cells, roster.sheet.separator)
        self.points = read_number(
            column.points, "." if column.points in column.title else self.sign
        )
        if column.points and (self.points is None or not 0 <= self.points < math.inf):
            raise GraderError(
                f'The points of "{column.title}" read {column.points!r}, which is not a number.'
            )

    def fill(self, matches: Sequence[Match]) -> None:
        for match in matches:
            self._fill_one(match)
        matched = {match.person for match in matches}
        self.summary.absent = [
            _shown(person.key or next(filter(None, person.ids)), person.name)
            for person in self.roster.people
            if person not in matched
        ]
        self._add_notes(matches)

    def _fill_one(self, match: Match) -> None:
        row, who = match.row, _shown(match.row.student, match.row.name)
        record = match.person.record if match.person else None
        before = record[self.column.index] if record else ""
        has_mark = not _NO_MARK_YET.fullmatch(before)
        mark = self._mark(row)
        is_too_high = self.platform == "moodle" and self._is_above_maximum(mark)
        if record is None or mark is None or is_too_high or _EXCUSED.fullmatch(before):
            reasons = [
                match.problem,
                f"Moodle skips a mark above its maximum of {self.points:g}" if is_too_high else "",
                "" if mark is not None else _shown(row.status.value, row.note),
                "" if mark is None else f"the mark is {mark}",
                f"{before} in the file is kept" if has_mark else "",
            ]
            self.summary.not_filled.append((who, "; ".join(filter(None, reasons))))
            return

        self.summary.filled += 1
        if row.status is Status.FLAGGED:
            self.summary.to_check.append((who, _shown("flagged", row.note)))
        if read_number(before, self.sign) != read_number(mark, self.sign):
            self.changes[record.line][self.column.index] = mark
            if has_mark:
                self.summary.to_check.append((who, f"{before} in the file is now {mark}"))
        if row.comments.strip():
            self._comment(record, row.comments, who)

    def _mark(self, row: Row) -> str | None:
        if row.score is None or row.status not in (Status.GRADED, Status.FLAGGED):
            return None
        scale = self.points / row.max_score if self.points and row.max_score else 1
        return write_number(row.score * scale, self.sign)

    def _is_above_maximum(self, mark: str | None) -> bool:
        return bool(self.points and (read_number(mark or "", self.sign) or 0) > self.points)

    def _comment(self, record: Record, comments: str, who: str) -> None:
        if self.column.comments is None:
            self.unplaced_comments += 1
            return
        # Which 8-bit code page a file has is a guess, so only ASCII is added to one.
        encoding = "utf-8" if self.roster.sheet.is_unicode else "ascii"
        cell = as_html(comments).encode(encoding, "xmlcharrefreplace").decode(encoding)
        before = record[self.column.comments]
        if not before:
            self.changes[record.line][self.column.comments] = cell
        elif before != cell:
            self.summary.to_check.append((who, "the comment already in the file is kept"))

    def _add_notes(self, matches: Sequence[Match]) -> None:
        notes, maximum = self.summary.notes, matches[0].row.max_score
        if not self.points:
            notes.append(f"The file gives this column no points, so marks are out of {maximum:g}.")
        elif self.points != maximum:
            notes.append(f"Marks are scaled from {maximum:g} points to {self.points:g}.")
        if by_name := sum(match.by_name for match in matches):
            notes.append(f"Matched by name, not by id: {by_name}.")
        if self.unplaced_comments:
            notes.append(
                f"Comments with no place in this file: {self.unplaced_comments}. "
                "They are in the feedback pages."
            )
        lost = (match.row.name for match in matches if match.person is None)
        if not self.roster.sheet.is_unicode and not "".join(lost).isascii():
            notes.append('The file is not Unicode, which garbles names. Save it as "CSV UTF-8".')
        left = len(self.roster.people) - self.summary.filled
        if self.platform == "canvas" and left:
            notes.append(
                f"Cells left as the roster had them: {left}. Canvas takes those too, blank or not, "
                "so use a roster that is newer than any mark you typed into this column."
            )


def _shown(main: str, aside: str) -> str:
    return f"{main} ({aside})" if aside and aside != main else main
