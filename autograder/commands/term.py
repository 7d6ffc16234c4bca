"""An open grading folder: the one way in for every command."""

import contextlib
import secrets
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from autograder.checks.catalogue import read_catalogue
from autograder.commands import safeguards
from autograder.course.book import section_links
from autograder.course.folder import Course
from autograder.grades import filing
from autograder.grades.ledger import Ledger
from autograder.grades.policy import Policy, load_policy
from autograder.grades.rubric import rubrics_of, shipped
from autograder.lms.nbgrader import with_late_plugin
from autograder.model.errors import GraderError
from autograder.model.summary import listed
from autograder.output.files import replacing
from autograder.output.guard import Outputs
from autograder.report.publish import Published, publish
from autograder.store import backups
from autograder.store.facts import Attempt, Book, Item, Start, Wording
from autograder.store.folder import FORMAT_VERSION, GradingFolder
from autograder.store.record import Record, open_record

Say = Callable[[str], None]


@dataclass
class Term:
    course: Course
    folder: GradingFolder
    record: Record
    policy: Policy
    _filings: dict[int, filing.Filing] = field(default_factory=dict)

    def ledger(self) -> Ledger:
        """The grades as the record now has them."""
        facts = self.record.facts()
        if (last := facts.last_of(*filing.KINDS)) not in self._filings:
            self._filings = {last: filing.Filing(facts)}
        return Ledger(facts, self.policy, self._filings[last])

    def publish(self, command: str | None) -> Published:
        """Bring the files that people read up to date. With no command, the record is only read."""
        return publish(self.folder, self.ledger(), command)

    def identity(self) -> str:
        return self.record.facts().of(Start)[0].identity

    def outputs(self, *inputs: Path) -> Outputs:
        """For a command's own files, none of which may take the place of one of these."""
        course, folder = self.course, self.folder
        ours = [folder.database, folder.grades_csv, folder.history_csv, folder.report]
        ours += [
            folder.work,
            folder.backups,
            folder.root / "feedback",
            folder.root / "gradebook.db",
        ]
        theirs = [course.source_folder, course.release_folder, course.deadlines_file]
        stock = [course.stock_gradebook] if course.stock_gradebook else []
        return Outputs(folder.root / ".written", [*inputs, *ours, *theirs, *stock])

    def follow_rubrics(self, assignments: Iterable[str]) -> None:
        """Take in the rubrics as each `questions.toml` now has them, and the book's address."""
        with self.record.transaction():
            known = next((book.links for book in reversed(self.record.facts().of(Book))), {})
            if (links := section_links(self.course.root)) != known:
                self.record.add(Book(links=links))
            rubrics = rubrics_of(self.record.facts().of(Item))
            for name in (
                name for name in assignments if (self.course.source_folder / name).is_dir()
            ):
                asked = read_catalogue(self.course.source_folder / name)
                for cell in sorted({*asked, *(cell for its, cell in rubrics if its == name)}):
                    items = asked[cell].rubric if cell in asked else []
                    given = [Wording(**item.model_dump()) for item in items]
                    self.record.add(*shipped(name, cell, rubrics[name, cell], given))

    def warn_of_deadlines(self, say: Say) -> None:
        """Of what deadlines.toml names, and nothing matches."""
        ledger = self.ledger()
        aliases = (alias for case in ledger.filing.cases for alias in ledger.aliases(case))
        names = self.course.assignment_names() if self.policy.terms else []
        for warning in self.policy.warnings(names, aliases):
            say(warning)


@contextlib.contextmanager
def open_term(
    course: Course, root: Path | None, say: Say, *, to_grade: bool = False, back_up: bool = True
) -> Iterator[Term]:
    """Locked, checked and upgraded, and backed up on the way out."""
    policy = with_late_plugin(load_policy(course.deadlines_file), course)
    deadlines = safeguards.content(course.deadlines_file)
    folder = GradingFolder((root or course.grading_folder).resolve())
    if not (folder.format_version() or to_grade):
        raise GraderError(
            f"There are no grades in {folder.root}. Run `autograder grade` first. "
            "If you graded with `--out DIR`, add `--from DIR`."
        )
    with folder.locked(say):
        are_new_deadlines = safeguards.deadlines_differ(course, folder)
        is_upgraded = _make_ready(folder, say)
        safeguards.keep_edited_grades(folder, say)
        with open_record(folder.database) as record:
            term = Term(course, folder, record, policy)
            _compare_files(term, say, to_grade)
            if is_upgraded or (are_new_deadlines and not to_grade):  # `grade` lists them itself.
                rows = (standing.row for standing in term.ledger().standings)
                if lines := list(safeguards.changed_grades(rows, folder)):
                    cause = "The folder is converted" if is_upgraded else "The deadlines are new"
                    say("\n".join([f"{cause}. These grades differ from grades.csv:", *lines]))
            if is_upgraded:
                term.publish("upgrade")
            yield term
            if back_up:
                backups.back_up(record, folder)
                safeguards.keep_deadlines(deadlines, folder)


def _make_ready(folder: GradingFolder, say: Say) -> bool:
    """Returns whether the folder was of an earlier format."""
    version = folder.format_version()
    if is_old := 0 < version < FORMAT_VERSION:
        from autograder.commands.upgrade import upgrade

        upgrade(folder, say)
    if not (folder.database.exists() or folder.is_used):
        with replacing(folder.database) as draft, open_record(draft, create=True) as record:
            record.add(Start(identity=secrets.token_hex(16)))
    backups.require_sound(folder.database, "fact", folder)
    if version != FORMAT_VERSION:
        folder.stamp_format()
    return is_old


def _compare_files(term: Term, say: Say, to_grade: bool) -> None:
    """`grade` takes back in any work that is in the folder but not on record."""

    def whose(attempts: list[Attempt]) -> str:
        return listed(sorted({f"{each.sender.id} ({each.assignment})" for each in attempts}))

    strays, lost = term.folder.compare(term.record.facts().of(Attempt))
    if lost:
        say(f"Files are missing from {term.folder.work}, for: {whose(lost)}. Grade them again.")
    if strays:
        found = (
            f"{term.folder.work} has work that the record lacks, as after a run that was cut short "
            f"or an older backup put back: {whose(strays)}."
        )
        if not to_grade:
            raise GraderError(f"{found} Run `autograder grade` to take it in.")
        say(f"{found} It is taken in now. Marks given since such a backup must be given again.")
        term.record.add(*strays)
