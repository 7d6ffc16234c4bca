"""`autograder export`: the final marks of one assignment, as the files that a platform takes."""

import io
import math
import re
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from autograder.commands import delivery
from autograder.commands.arrivals import class_facts
from autograder.commands.choice import choose
from autograder.commands.delivery import Entry, section
from autograder.commands.term import Term
from autograder.grades.ledger import Ledger
from autograder.lms import read_sheet
from autograder.lms.class_list import enrolments, source_of
from autograder.lms.numbers import decimal_sign, read_number, write_number
from autograder.lms.platform import Column, Line, Sheet
from autograder.model.errors import GraderError
from autograder.model.row import Status
from autograder.output.formula import as_html
from autograder.store.facts import Roster, Sent, Statement

_NO_MARK_YET = re.compile(r"-*|needs (grading|marking)|in progress", re.IGNORECASE)


@dataclass(frozen=True)
class Request:
    roster: Path
    output: Path
    platform: str | None = None
    assignment: str | None = None
    column: str | None = None
    feedback: Path | None = None
    all_columns: bool = False
    resend: bool = False
    individually: bool = False
    adopt: Sequence[str] = ()
    overwrite: Sequence[str] = ()

    @property
    def marks_only(self) -> Path:
        """For rows whose comment Moodle would damage if they came back with it."""
        return self.output.with_stem(f"{self.output.stem}-marks-only")


def export(term: Term, request: Request) -> list[str]:
    """Write the upload, and any feedback zip. Returns what the instructor should read."""
    outputs = term.outputs(request.roster)
    outputs.check(request.output, *filter(None, [request.feedback]))
    sheet = read_sheet(request.roster, request.platform)
    if not sheet.platform.name:
        raise GraderError(
            f"{request.roster} is not a file that a platform takes back. Give Canvas's, "
            "Blackboard's or Brightspace's export of grades, or Moodle's grading worksheet."
        )
    name, column = choose(sheet, term, request.assignment, request.column)
    filling = _Filling(term, sheet, name, column, request)
    platform, entries = sheet.platform, list(filling.entries.values())
    overwritten = delivery.named(entries, request.overwrite, filling.ledger)
    if platform.one_mark_a_team and not request.individually:
        delivery.hold_split_teams(entries, filling.ledger.filing.assignments[name].teams)
    going = {line: entry for line, entry in filling.entries.items() if entry.may_go(overwritten)}

    files, said = filling.uploads(going)
    pages: dict[Line, bytes] = {}
    if request.feedback:
        pages = {line: entry.page(term.folder) for line, entry in going.items()}
        pages = {
            k: page for k, page in pages.items() if request.resend or going[k].is_new_page(page)
        }
        files[request.feedback], told = _feedback_zip(filling, pages, len(going))
        said += told
    outputs.check(*files)
    # First, so that no file holds a mark that a later export would take for someone else's.
    deliveries = {entry.key: entry.delivery(pages.get(line)) for line, entry in going.items()}
    sent = Sent(assignment=name, platform=platform.name, deliveries=deliveries)
    term.record.add(
        sent.model_copy(
            update={"deliveries": {k: d._replace(page="") for k, d in deliveries.items()}}
        )
    )
    for path, data in files.items():
        outputs.write(path, data)
    term.record.add(*[sent] if pages else [])
    term.publish("export")
    return [*said, *delivery.held_back(entries, overwritten), *filling.not_in_the_sheet()]


class _Filling:
    """A sheet's lines, each beside its student's grade."""

    def __init__(
        self, term: Term, sheet: Sheet, name: str, column: Column, request: Request
    ) -> None:
        self.sheet, self.name, self.column, self.request = sheet, name, column, request
        self.folder = term.folder
        columns = [column, *(each for each in sheet.platform.columns(sheet.table) if each.is_known)]
        cells = [line.row[each.index] for line in sheet.lines for each in columns]
        # Points inside a title are text, which keeps its sign when a spreadsheet saves the rest.
        cells += [each.points for each in columns if each.points not in each.title]
        self.sign = decimal_sign(cells, sheet.table.separator)
        self.points = read_number(
            column.points, "." if column.points in column.title else self.sign
        )
        if column.points and (self.points is None or not 0 <= self.points < math.inf):
            raise GraderError(
                f'The points of "{column.title}" read {column.points!r}, which is not a number.'
            )

        # The sheet serves as a roster. It goes on record only if it says more than who is who.
        facts = term.record.facts()
        stated = class_facts([sheet], facts, at_hand=[name])
        stated = [fact for fact in stated if isinstance(fact, Roster | Statement)]
        self.ledger = Ledger(facts.supposing(stated), term.policy)
        self.entries = dict(self._entries())
        if not any(entry.standing.case.attempt for entry in self.entries.values()):
            raise GraderError(
                f"Nobody in {request.roster} has work on {name}. Nothing was written."
            )
        adopted = delivery.named(self.entries.values(), request.adopt, self.ledger)
        if adopted or any(isinstance(fact, Statement) for fact in stated):
            term.record.add(*stated, *(entry.adoption(sheet.platform.name) for entry in adopted))
            self.ledger = term.ledger()
            self.entries = dict(self._entries())

    def _entries(self) -> Iterator[tuple[Line, Entry]]:
        sheet, filing = self.sheet, self.ledger.filing
        assignment, platform = filing.assignments[self.name], sheet.platform
        sent, enrolled = (
            delivery.sent_before(self.ledger, self.name, platform.name),
            enrolments(sheet),
        )
        for line in sheet.lines:
            person = line in enrolled and filing.people.on_line(source_of(sheet), enrolled[line])
            student = person.id if person else assignment.participant(platform.name, line.key)
            if not (case := assignment.cases.get(student)):
                continue
            cell, comment = line.row[self.column.index], line.row[self.column.comments]
            theirs = read_number(cell, self.sign)
            entry = Entry(
                self.ledger.standing(case), line.key, self.points, theirs, comment, sent[line.key]
            )
            if theirs is None and not _NO_MARK_YET.fullmatch(cell):
                entry.obstacle = f"{cell} in the file is kept"
            elif not platform.takes_above_maximum:
                entry.hold_above_maximum()
            yield line, entry

    def uploads(self, going: dict[Line, Entry]) -> tuple[dict[Path, bytes], list[str]]:
        """The files to upload, and what to say of them."""
        table, platform, column, request = (
            self.sheet.table,
            self.sheet.platform,
            self.column,
            self.request,
        )
        has_comments = column.comments is not None
        changed = {
            line: entry
            for line, entry in going.items()
            if request.resend or entry.mark_differs or (has_comments and entry.comment_differs)
        }
        cells = {line.row: self._filled(line, entry) for line, entry in changed.items()}
        mended = {line.row: platform.for_import(table, line) for line in self.sheet.lines}
        written = mended | {row: mended[row] | cells[row] for row in cells}
        apart = [
            line.row
            for line, entry in changed.items()
            if platform.damages_comments and entry.is_anothers_comment and not request.all_columns
        ]
        without_comments = [
            at for at in platform.kept_columns(table, column) if at != column.comments
        ]
        kept = sorted({*without_comments, *filter(None, [column.comments])})
        rows = [row for row in cells if row not in apart]
        if request.all_columns:
            kept, rows = list(range(len(table.header.cells))), table.rows

        files, said = {}, []
        for path, its_rows, columns in [
            (request.output, rows, kept),
            *([(request.marks_only, apart, without_comments)] if apart else []),
        ]:
            lines = [
                [written.get(row, {}).get(at, row[at]) for at in columns]
                for row in [table.header, *its_rows]
            ]
            files[path], advice = platform.upload(table, lines)
            count = sum(row in cells for row in its_rows)
            marks = "1 mark" if count == 1 else f"{count} marks"
            said.append(f'Wrote {marks} for {self.name} in "{column.title}" to {path}.')
        if apart:
            said.append(
                "Upload both. The second has no comments, so that the staff's own stay whole."
            )
        if same := len(going) - len(changed):
            said.append(f"The platform has {same} already.")
        most = self.ledger.maxima.get(self.name, 0)
        if not self.points:
            said.append(f"The file gives this column no points, so marks are out of {most:g}.")
        elif self.points != most:
            said.append(f"Marks are scaled from {most:g} points to {self.points:g}.")
        if request.all_columns:
            said.append(
                "Warning: uploading every column can undo marks entered since the download."
            )
        return files, said + advice

    def _filled(self, line: Line, entry: Entry) -> dict[int, str]:
        cells = {self.column.index: write_number(entry.ours or 0, self.sign)}
        if self.column.comments is not None and not entry.is_anothers_comment:
            # Which 8-bit code page a file has is a guess, so only ASCII is added to one.
            cells[self.column.comments] = (
                as_html(entry.comment).encode("ascii", "xmlcharrefreplace").decode()
            )
        return cells

    def not_in_the_sheet(self) -> list[str]:
        placed = {entry.standing.case.key for entry in self.entries.values()}
        cases = self.ledger.filing.assignments[self.name].cases.values()
        rows = (self.ledger.standing(c).row for c in cases if c.attempt and c.key not in placed)
        lines = [
            f"{r.who}: {r.score:g}/{r.max_score:g}"
            if r.status is Status.GRADED
            else f"{r.who}: {r.status}"
            for r in rows
        ]
        said = section("Work that fits no line of the file, or more than one", lines)
        if said and not any(line.name for line in self.sheet.lines):
            said.append("Export the file with the students' names, by which work is matched.")
        return said


def _feedback_zip(
    filling: _Filling, pages: dict[Line, bytes], final: int
) -> tuple[bytes, list[str]]:
    """Pages that the platform cannot place go in `by-hand/`. A team's members share one."""
    platform, stem = filling.sheet.platform, f"feedback-{filling.name}"
    is_teamwork = bool(filling.ledger.filing.assignments[filling.name].teams)
    placed: dict[str, list[tuple[Line, bytes]]] = {}
    for line, entry in filling.entries.items():
        case = entry.standing.case
        if case.attempt or line in pages:
            page = pages.get(line) or entry.page(filling.folder)
            name, data = platform.feedback(case.address, line, is_teamwork, stem, page) or ("", b"")
            placed.setdefault(name, []).append((line, data))
    files: dict[str, bytes] = {}
    for name, readers in placed.items():
        # Everyone who can open a page must be meant to have that very page.
        is_for_all = name and len({data for _, data in readers}) == 1
        for line, data in ((line, data) for line, data in readers if line in pages):
            student = filling.entries[line].standing.row.student
            by_hand = f"by-hand/{filling.name}/{student}.html"
            files |= {name: data} if is_for_all else {by_hand: pages[line]}
    zipped = io.BytesIO()
    with ZipFile(zipped, "w", ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    said = [f"Wrote {len(files)} feedback pages to {filling.request.feedback}."]
    if files and platform.order_of_uploads:
        said.append(platform.order_of_uploads)
    if final > len(pages):
        said.append(
            f"{final - len(pages)} have not changed since they were sent. --resend adds them."
        )
    if unplaced := sum(name.startswith("by-hand/") for name in files):
        said.append(
            f"The platform cannot place {unplaced} of them, so send those yourself. "
            "They are in the zip's by-hand/ folder, under each student's id."
        )
    return zipped.getvalue(), said


def export_to_nbgrader(term: Term, root: Path, assignment: str | None) -> list[str]:
    from autograder.lms.nbgrader_export import write_course

    term.outputs().check(root)
    if root.exists() and (root.is_file() or any(root.iterdir())):
        raise GraderError(f"{root} exists already. Name a new folder.")
    standings = [
        s for s in term.publish(None).ledger.standings if assignment in (None, s.row.assignment)
    ]
    final = [each for each in standings if each.row.status is Status.GRADED and each.answers]
    draft = root.with_name(f".{root.name}.partial")
    shutil.rmtree(draft, ignore_errors=True)
    write_course(draft, term.course.course_id or "default_course", term.folder, final)
    draft.replace(root)
    written = {each.case.key for each in final}
    rest = [
        s.row for s in standings if s.case.key not in written and s.row.status is not Status.MISSING
    ]
    held = delivery.unmarked([row for row in rest if delivery.only_awaits_a_mark(row)])
    rest = [row for row in rest if not delivery.only_awaits_a_mark(row)]
    held += section("Held back", [f"{row.who}, {row.assignment}: {row.status}" for row in rest])
    warning = "`nbgrader export` gives 0 where a student has no submission, so also for those."
    return [f"Wrote {len(final)} submissions to {root}.", *held, *([warning] if held else [])]
