"""Something to tell about a submission: kept as a kind and its data, and worded when shown."""

from enum import Enum, StrEnum

from pydantic import BaseModel

Datum = str | int | float


class Audience(StrEnum):
    EVERYONE = "everyone"
    INSTRUCTOR = "instructor"


class Kind(Enum):
    """Grading folders store these names and their data's keys, so neither may change."""

    def __init__(self, words: str, audience: Audience = Audience.EVERYONE) -> None:
        self.words, self.audience = words, audience

    def note(self, *, flag: bool = False, **data: Datum) -> "Note":
        return Note(kind=self.name, audience=self.audience, data=data, flag=flag)

    WORDED = "{text}"
    """From format 1, which kept sentences."""

    # The files.
    BAD_FILE = "{file} {cause}."
    OTHER_ASSIGNMENT = "{file} is a notebook of {assignment}."
    NO_NOTEBOOK = "No notebook for this assignment was handed in."
    RECEIVED = "Received: {files}."
    LATER_FILE = "A later file is not a notebook, so the notebook before it was graded."
    RIVAL_COPIES = "Of different copies, {file} was graded and not {others}."
    REPLACEMENT = "{file} was graded in place of what was handed in."
    LATEST_ATTEMPT = "The latest of {count} attempts was graded."
    EMPTIER_ATTEMPT = (
        "The latest of {count} attempts was graded. "
        "An earlier one has more of its answers filled in."
    )
    RECOGNIZED = "{file} was recognized by its content as {expected}."
    FILES_LEFT_OUT = "{count} other files were left out, past {megabytes:g} MB."
    FILE_RENAMED = "{file} cannot have that name on the grader's system, and was kept as {kept}."
    NOTEBOOK_MISSING = "This notebook was not handed in, and scores 0."
    FILE_MISSING = "{file} is the student's to write, and was not handed in."
    FILE_TAKEN_AS = "{file} was taken to be {expected}."
    OLD_FORMAT = "The notebook is in an older format, and was converted."
    BYTE_ORDER_MARK = "The file began with a byte-order mark, which was ignored."
    OTHER_KERNEL = "It names the kernel {kernel!r}; the course's Python was used."

    # Repairs that change no code.
    METADATA_LOST = "Cells had lost their nbgrader metadata, and were recognized by content."
    CELLS_PUT_IN = "Cells that were not in the notebook were put in: {cells}."
    CELLS_MOVED = "Cells had been moved. Each was graded where it now stands."
    CELL_DUPLICATED = "A cell had been duplicated or split. Each part was read once."
    TYPE_RESTORED = "The type of {cell} had been changed, and was changed back to {type}."
    CELL_RESTORED = "The read-only cell {cell} had changed, and was restored."
    ADDITION_KEPT = (
        "The read-only cell {cell} had changed, and was restored. What you added to it was kept."
    )
    CELLS_JOINED = "Code that had been split over two cells was joined."
    TEXT_RUN = "A text cell that defines {name} was run as code."
    FOUND_ELSEWHERE = "Your {names} was found outside its own cell."
    TEXT_MERGED = "Text beside the cell for {cell} was taken as part of that answer."
    MAYBE_ELSEWHERE = "The cell for {cell} is empty; its answer may be {where}."

    # Running and scoring.
    CELL_FAILED = "The cell “{opening}” failed ({error}); grading went on."
    MORE_FAILED = "So did {count} more."
    CELL_KILLED = "The cell “{opening}” had to be stopped by force, and was left out."
    TESTED_IN_PLACE = "Some tests passed only before later cells ran."
    RESCUED = "As written, the code earns {written:g}. It earns {rescued:g}, which counts, {how}."
    ONLY_INSIDE = (
        "{test} passes in the notebook, but not on a plain copy of the result, and earned nothing."
    )
    UNPROVED_TEST = "The solution fails {test} too, so the test may be wrong.", Audience.INSTRUCTOR
    OUT_OF_TIME = "Code ran past its share of the {limit:g} s limit."
    OUT_OF_MEMORY = "Code ran out of memory, or crashed Python."
    DISK_FULL = "The disk was full while the code ran."
    PACKAGE_MISSING = "It imports a package that the grader does not have."
    LIBRARY_DIFFERS = (
        "It may need another version of a library than the grader's: {error}",
        Audience.INSTRUCTOR,
    )
    FILE_NOT_FOUND = (
        "It opens a file that is not there. Give each path from the notebook's folder, "
        "and hand in any file of your own."
    )
    NOT_ALLOWED = "It tries something that the grader does not allow."
    GRADER_FAILED = "The grader failed on it: {error}"

    # Doubts, which are told only if marks are at stake.
    READ_ONLY_CHANGED = "{name} was changed in a read-only cell. Use a name of your own for that."
    DEFINED_TWICE = "{name} is defined in more than one way. Keep one, and delete the others."
    NAME_REUSED = (
        "The name of the function {name} is given to something else. Give that another name."
    )
    NAME_TAKEN = (
        "An answer's cell gives {name} a new meaning, and all of that cell is run. "
        "If your code needs the old {name}, call yours something else."
    )
    IMPORTS_EVERYTHING = (
        "An answer's cell has `from {module} import *`, which can replace functions such as max. "
        "Import only the names that you need."
    )
    STUB_LEFT = (
        "In {name}, `raise NotImplementedError()` stands above other code, which never runs. "
        "Delete that line."
    )
    RENAMED = "{name} is not defined, but {other} is. Renamed? Keep the name that was given."
    NEVER_RUN = (
        "{name} is written, but is not valid Python or is never run. "
        "Put it in a code cell, and run that cell."
    )

    # Personal questions.
    VERSION = "The personal part was graded as version {number}, for the id “{id}”."
    NO_ID = "No id was typed, so the personal part was graded for the id that it was sent under."
    ID_CHANGED = "The id was changed to “{id}” after the personal part was last shown."
    NO_PERSONAL_PART = "This notebook seems to have been handed out without the personal part."
    OTHER_DRAW = "This notebook was handed out with other versions of the personal part."
    PERSONAL_IS_OFF = "This notebook has a personal part, which is now off and was not graded."
    OTHERS_ID = (
        "The id typed for the personal part, “{id}”, is that of {owner}.",
        Audience.INSTRUCTOR,
    )
    SAME_ID = "The id “{id}” was also typed by {others}.", Audience.INSTRUCTOR

    # The record.
    REPLACES_BETTER = (
        "It replaces work that had earned more: {score:g} automatic marks.",
        Audience.INSTRUCTOR,
    )
    GROUP_WORK = "This is the work of the group {group}."
    SEVERAL_PIECES = (
        "The team {group} handed in different pieces, so none is shared. To choose one, remove "
        "the others.",
        Audience.INSTRUCTOR,
    )
    NO_TEAM = (
        "It is from the platform's {group}, which is everyone who is in no team.",
        Audience.INSTRUCTOR,
    )
    TWO_READINGS = (
        "The file's name could mean the id {id} or {others}. Give a roster, or reassign it.",
        Audience.INSTRUCTOR,
    )
    ORDER_UNKNOWN = (
        "Nothing says that this is later than the work that it replaces. Give the platform's own "
        "zip, whose times do.",
        Audience.INSTRUCTOR,
    )
    DRAFT = "The platform has this as a draft, which was not submitted.", Audience.INSTRUCTOR
    REOPENED = "The submission was reopened, and nothing new has come.", Audience.INSTRUCTOR
    WITHDRAWN = "The platform no longer has this submission.", Audience.INSTRUCTOR
    NOT_DOWNLOADED = (
        "The platform has work of theirs that is not here. Download it again, and grade that.",
        Audience.INSTRUCTOR,
    )
    OLDER_DOWNLOAD = (
        "The zip may be older than the worksheet, which shows a change at {time}. Download it "
        "again, and grade that. If the work is the same, accept this flag.",
        Audience.INSTRUCTOR,
    )
    NOT_GRADED = "It has not been graded yet. Run `autograder grade`.", Audience.INSTRUCTOR
    DISPUTED = "A mark for {cell} is in dispute. Run `autograder mark`.", Audience.INSTRUCTOR
    LATE_BY_UNKNOWN = (
        "{cause}. State its days_late in deadlines.toml; 0 waives the penalty.",
        Audience.INSTRUCTOR,
    )
    OVERRIDDEN = "This final mark was set by your instructor: {reason}"
    NOT_ON_ROSTER = "This id is not on the roster.", Audience.INSTRUCTOR
    REASSIGNED = "It was reassigned from {sender}.", Audience.INSTRUCTOR
    OTHER_WORK = "Their work under the id {senders} does not count.", Audience.INSTRUCTOR
    OTHER_FILES = "Other work of theirs does not count: {files}.", Audience.INSTRUCTOR
    MARK_TOO_HIGH = "{cell} was marked {mark:g}, and is now worth {points:g}.", Audience.INSTRUCTOR
    MARK_OUTDATED = "{cell} was marked on earlier work.", Audience.INSTRUCTOR


class Note(BaseModel, frozen=True):
    kind: str
    audience: Audience = Audience.EVERYONE
    data: dict[str, Datum] = {}
    flag: bool = False
    """Whether the grade rests on a guess, which the instructor should look at."""
    notebook: str = ""
    """Which one it is about, where an assignment has several."""

    def is_a(self, kind: Kind) -> bool:
        return self.kind == kind.name

    @property
    def for_student(self) -> bool:
        return self.audience is Audience.EVERYONE

    @property
    def text(self) -> str:
        words = Kind[self.kind].words.format_map(self.data)
        return f"{self.notebook}: {words}" if self.notebook else words
