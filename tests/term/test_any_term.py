"""Terms of random commands, any of which may be cut off at any write, beside a small model.

The commands are the real ones. So is the grader, which is asked once about each different file.
"""

import contextlib
import itertools
import os
import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

import autograder
from autograder.score import pool
from autograder.store.record import Record
from tests.records import reading
from tests.term.small_course import AUTOMATIC, SmallCourse

STUDENTS = ["1001", "1002", "1003"]
WORDS = ["It grows.", "It scales.", "It doubles."]
student, kind, words = map(st.sampled_from, (STUDENTS, ["right", "half"], WORDS))
cut = st.none() | st.integers(0, 14)


@dataclass(eq=False)
class Piece:
    sender: str
    kind: str
    words: str
    serial: int | None
    """Canvas's number. None if it came by email."""


@dataclass
class Model:
    """What the manual promises, for one assignment."""

    events: list = field(default_factory=list)
    """Each a piece that arrived, or the pieces that a correction moved and where to."""
    marks: list = field(default_factory=list)
    """Each a piece and its mark."""

    def held(self, student):
        """Oldest first: by Canvas's numbers within one way of arriving, and else by arrival."""
        places = {}
        for time, event in enumerate(self.events):
            if isinstance(event, Piece):
                places[event] = event.sender, None, time
            else:
                places |= dict.fromkeys(event[0], (event[1], time, time))
        ways = {}
        for piece, (holder, move, time) in places.items():
            if holder == student:
                order = (piece.serial or 0, self.events.index(piece))
                way = ways.setdefault((piece.sender, piece.serial is None, move), [])
                way.append((order, (time, order[1]), piece))
        ordered = sorted((sorted(way) for way in ways.values()), key=lambda way: way[-1][1])
        return [piece for way in ordered for *_, piece in way]

    def moved(self, student):
        """An emailed file goes alone, so that the student's own work comes back."""
        held = self.held(student)
        emailed = list(itertools.takewhile(lambda piece: piece.serial is None, reversed(held)))
        return emailed or held

    def mark(self, student):
        held = self.held(student)
        given = [n for piece, n in self.marks if piece in held and piece.words == held[-1].words]
        return given[-1] if given else None


class CutOff(BaseException):
    """As a kill is, which nothing catches."""


@contextlib.contextmanager
def cut_off_at(write):
    """Counting each file that takes its place, and each transaction."""
    writes = itertools.count()

    def counted(action):
        def act(*arguments, **options):
            if next(writes) == write:
                raise CutOff
            return action(*arguments, **options)

        return act

    with pytest.MonkeyPatch.context() as patch, contextlib.suppress(CutOff):
        for owner, name in [(os, "replace"), (os, "rename"), (Record, "transaction")]:
            patch.setattr(owner, name, counted(getattr(owner, name)))
        yield


class RememberingPool(contextlib.AbstractContextManager):
    known = {}  # noqa: RUF012

    def __init__(self, grader, assignments, jobs):
        self.grader, self.assignment = grader, assignments["double"]

    def __exit__(self, *_):
        pass

    def prove(self, names):
        return []

    def grade(self, work):
        for index, (sent, _) in enumerate(work):
            ((name, path),) = sent.notebooks.items()
            if (key := (name, path.read_bytes())) not in self.known:
                self.known[key] = self.grader.grade(sent, self.assignment)
            yield index, self.known[key]


class Term(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.course, self.model = SmallCourse(Path(tempfile.mkdtemp())), Model()
        self.on_canvas, self.downloads, self.serials = {}, [], itertools.count(7000)
        self.undoable, self.facts, self.files, self.last_correction = [], [], {}, ""

    def teardown(self):
        shutil.rmtree(self.course.root)

    def run(self, line, cut):
        """A command that is cut off is run again."""
        if cut is not None:
            with cut_off_at(cut):
                self.course.run(line)
        self.course.run(line)

    @rule(student=student, kind=kind, words=words, now=st.booleans(), cut=cut)
    def submit(self, student, kind, words, now, cut):
        self.on_canvas[student] = Piece(student, kind, words, next(self.serials))
        self.downloads.append(list(self.on_canvas.values()))
        for p in self.on_canvas.values():
            path = f"{len(self.downloads)}/submissions/synthetic_{p.sender}_{p.serial}_a.ipynb"
            self.course.hand_in(path, kind=p.kind, words=p.words)
        if now or not self.model.events:
            self.grade_a_download(len(self.downloads) - 1, cut)

    @precondition(lambda self: self.downloads)
    @rule(number=st.integers(0, 99), cut=cut)
    def grade_a_download(self, number, cut):
        number %= len(self.downloads)
        self.run(f"grade {number + 1}", cut)
        self.model.events += [p for p in self.downloads[number] if p not in self.model.events]

    @rule(student=student, kind=kind, words=words, cut=cut)
    def email(self, student, kind, words, cut):
        self.course.hand_in(f"{student}.ipynb", kind=kind, words=words)
        self.run(f"grade {student}.ipynb", cut)
        pieces = (each for each in self.model.events if isinstance(each, Piece))
        earlier = [(p.kind, p.words) for p in pieces if p.sender == student and not p.serial]
        if earlier[-1:] != [(kind, words)]:
            self.model.events.append(Piece(student, kind, words, None))

    @precondition(lambda self: self.model.events)
    @rule(data=st.data(), points=st.integers(0, 4))
    def mark(self, data, points):
        if students := list(filter(self.model.held, STUDENTS)):
            student = data.draw(st.sampled_from(students))
            self.course.mark(student, "double", points)
            self.model.marks.append((self.model.held(student)[-1], points))
            self.course.run("close double")

    @precondition(lambda self: self.model.events)
    @rule(student=student, new=st.none() | student, cut=cut)
    def correct(self, student, new, cut):
        line = f"reassign {student} {new}" if new else f"remove {student}"
        in_force = {each for each, _ in self.undoable}
        is_new = in_force.isdisjoint([line, f"reassign {new} {student}"])
        if student != new and self.model.held(student) and is_new:
            self.run(f"{line} --assignment double", cut)
            self.model.events.append(event := (self.model.moved(student), new))
            self.undoable.append((line, event))

    @precondition(lambda self: self.undoable)
    @rule(cut=cut)
    def undo(self, cut):
        line, event = self.undoable.pop()
        self.run(f"{line} --assignment double --undo", cut)
        self.model.events = [each for each in self.model.events if each is not event]

    @precondition(lambda self: self.model.events)
    @rule(
        order=st.permutations(STUDENTS),
        email=st.sampled_from(["n/a", "x@example.org", "{}@x.org"]),
        cut=cut,
    )
    def change_the_roster(self, order, email, cut):
        lines = (
            f"{s},{email.format(other)},Tue\n" for s, other in zip(STUDENTS, order, strict=True)
        )
        self.course.write("roster.csv", "student,email,group\n" + "".join(lines))
        self.run("grade --roster roster.csv", cut)

    @precondition(lambda self: self.model.events)
    @rule(cut=cut)
    def rename_the_source(self, cut):
        (path,) = (self.course.root / "source/double").iterdir()
        path.rename(path.with_stem({"double": "renamed", "renamed": "double"}[path.stem]))
        self.run("grade", cut)

    @precondition(lambda self: self.model.events)
    @invariant()
    def everyone_has_their_own_work_and_its_mark(self):
        rows = {row["student"]: row for row in self.course.table("grading/grades.csv")}
        for student in STUDENTS:
            if not (held := self.model.held(student)):
                assert rows.get(student, {"status": "missing"})["status"] == "missing"
                assert self.course.feedback(student) is None
                continue
            page, mark = self.course.feedback(student), self.model.mark(student)
            assert [each for each in WORDS if each in page] == [held[-1].words]
            assert (rows[student]["status"] == "needs-marking") == (mark is None)
            if mark is not None:
                assert float(rows[student]["score"]) == AUTOMATIC[held[-1].kind] + mark

    @precondition(lambda self: self.model.events)
    @invariant()
    def nothing_is_lost_and_the_files_show_the_record(self):
        with reading(self.course.grading) as term:
            facts = term.record.db.execute("SELECT * FROM fact ORDER BY id").fetchall()
            rows = [standing.row for standing in term.ledger().standings]
        files = {p: p.read_bytes() for p in self.course.grading.glob("work/[!.]*/handed-in/*")}
        assert (facts[: len(self.facts)], files | self.files) == (self.facts, files)
        self.facts, self.files = facts, files
        shown = [
            (r["student"], r["status"], r["note"]) for r in self.course.table("grading/grades.csv")
        ]
        assert shown == [(row.student, row.status, row.note) for row in rows]


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(pool, "Pool", RememberingPool)
    monkeypatch.setattr("autograder.score.grader.Grader.confinement", lambda *_, **__: "")


def test_any_term_agrees_with_the_model():
    examples = int(os.environ.get("TERMS", 15))
    run_state_machine_as_test(
        Term, settings=settings(max_examples=examples, stateful_step_count=20)
    )


@pytest.mark.parametrize(
    "name",
    [
        "synthetic_1001_700{}_a.ipynb",
        "HW_1001_attempt_2026-03-0{}-09-00-00_a.ipynb",
        "Synthetic A_1001_assignsubmission_file/a.ipynb",
    ],
    ids=["canvas", "blackboard", "moodle"],
)
def test_the_order_of_the_downloads_makes_no_difference(tmp_path, name):
    course, outcomes = SmallCourse(tmp_path), set()
    for day, (its_kind, its_words) in enumerate(
        zip(["half", "right", "half"], WORDS, strict=True), 1
    ):
        course.hand_in(path := f"{day}/{name.format(day)}", kind=its_kind, words=its_words)
        os.utime(tmp_path / path, (1.8e9 + 86_400 * day,) * 2)
        shutil.make_archive(tmp_path / str(day), "zip", tmp_path / str(day))
    for number, order in enumerate([*itertools.permutations("123"), ["321"]]):
        for days in order:
            paths = [tmp_path / f"{day}.zip" for day in days]
            autograder.grade(paths, course=tmp_path, out=tmp_path / f"out{number}")
        outcomes.add((tmp_path / f"out{number}/grades.csv").read_text("utf-8"))
    (outcome,) = outcomes
    assert ",2,10,needs-marking,Check: It replaces work that had earned more: 6" in outcome
