"""Checks an answer and, when it is wrong, says how.

Release copies this file into each notebook, with the two that it imports from this package. All
three use the standard library alone.
"""

import ast
import contextlib
import difflib
import functools
import hashlib
import io
import re
import textwrap
import traceback
from collections.abc import Iterable
from typing import Any, NamedTuple

from autograder.checks.patterns import Case, describe
from autograder.checks.values import FROZEN_NAMES, Raised, Tolerance, differ, plain, show

CALL_FILE = "<the check>"
NO_ANSWER = " has no answer yet: it still reaches `raise NotImplementedError()`."
STUB_ADVICE = ". Delete that line: nothing below it runs."
SHOWN = "Version {number}, for the id <{id}>"
_fill = textwrap.TextWrapper(88, break_long_words=False, break_on_hyphens=False).fill


class Failure(NamedTuple):
    call: str = ""
    expected: str = ""
    actual: str = ""
    difference: str = ""
    mistake: str = ""
    hint: str = ""
    section: str = ""
    unanswered: bool = False
    """This very question is blank."""
    missing: str = ""
    """The name that the check needed and the notebook had not defined."""

    def __str__(self) -> str:
        lines = [_fill(line) for line in self.difference.split("\n")]
        if self.expected:
            lines[:0] = [self.call, f"  expected  {self.expected}", f"  got       {self.actual}"]
        else:
            lines[:0] = filter(None, [self.call, self.actual and f"  got  {self.actual}"])
        if self.mistake:
            lines += ["", f"Likely mistake: {self.mistake}", _fill(self.hint)]
            lines.append(f"Reread {self.section}.")
        return "\n".join(lines).strip()


class CheckFailed(AssertionError):
    def __init__(self, failure: Failure) -> None:
        super().__init__(str(failure))
        self.failure = failure

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback through the checker."""
        return [f"✗ {self}"]


def leeway(tolerance: Tolerance, expected: Any) -> str:
    """How near is near enough, unless rounding or a whole number says so already."""
    if isinstance(expected, bool | str | bytes | None):
        return ""
    if tolerance.relative >= 1e-3:
        return f", give or take {100 * tolerance.relative:g}%"
    if tolerance.decimals is not None or type(expected) is not float:
        return ""
    allowed = tolerance.absolute + tolerance.relative * abs(expected)
    return f", give or take {allowed:.1g}" if 0 < allowed < float("inf") else ""


def _blank() -> None:
    raise NotImplementedError()


def where_raised(error: BaseException, namespace: dict[str, Any]) -> str:
    """The last line of the student's own code on the way to the error."""
    if hasattr(error, "where"):  # It was raised in another process, which has said where.
        return str(error.where)
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        code, blank = frame.f_code, _blank.__code__
        if frame.f_globals is namespace and code.co_filename != CALL_FILE:
            if (code.co_code, code.co_names) == (blank.co_code, blank.co_names):
                return code.co_qualname + NO_ANSWER
            text = traceback.FrameSummary(code.co_filename, line, "").line
            where = f"It stopped in {code.co_name}, at line {line}: {text}".rstrip(": ")
            return where + STUB_ADVICE * (text == "raise NotImplementedError()")
    return ""


def lookalike(wanted: str, names: Iterable[str]) -> str:
    """The name that may be a misspelling of the wanted one."""
    spellings = {name.lower().replace("_", ""): name for name in names if name != wanted}
    close = difflib.get_close_matches(wanted.lower().replace("_", ""), spellings, 1, 0.8)
    return spellings[close[0]] if close else ""


def has_made(mistake: dict[str, Any], gives: dict[str, Any], case: Case) -> bool:
    """Whether the answer does on this call what the mistake does, which is wrong on `gives`."""
    theirs = gives.get(case.call, case.expected)
    if type(theirs) is tuple:
        kind, says = theirs
        error = case.actual.error if isinstance(case.actual, Raised) else None
        return type(error).__name__ == kind and says in str(error)
    loose = case.tolerance._replace(decimals=None)
    if mistake["within"]:
        return not differ(case.actual, theirs, loose._replace(relative=mistake["within"]))
    both_or_neither_wrong = bool(case.faults()) == (case.call in gives)
    return both_or_neither_wrong and not differ(case.actual, theirs, loose)


def typed_id(text: object) -> str:
    """The same for every way of typing one id."""
    return "".join(str(text).casefold().split()).lstrip("0")[:80]


def version_number(student_id: object, stamp: str, versions: int) -> int:
    digest = hashlib.sha256(f"{stamp}/{typed_id(student_id)}".encode(errors="replace"))
    return int(digest.hexdigest(), 16) % versions


class Checker:
    """Evaluates calls, written as text, among a notebook's names."""

    def __init__(self, namespace: dict[str, Any], questions: dict[str, Any]) -> None:
        self.namespace = namespace
        self.questions = questions
        self.solution_values: dict[str, Any] = {}

    def check(self, name: str, cases: dict[str, Any], about: str = "", **tolerance: Any) -> None:
        """Each call in `cases` must give the value beside it. `about` says what they look at."""
        if case := self._first_wrong(cases, self.tolerance(name, **tolerance)):
            raise CheckFailed(self._explain(name, case, about))
        print(f"✓ {name}: {len(cases)} of {len(cases)} checks passed.")

    def check_against_solution(self, name: str, calls: list[str], **tolerance: Any) -> None:
        """Each call must give what the instructor's solution gives."""
        cases = {call: self.solution_values[call] for call in calls}
        if case := self._first_wrong(cases, self.tolerance(name, **tolerance)):
            raise CheckFailed(self._report(name, case))

    def check_examples(self, name: str) -> None:
        """Try the small examples by which known mistakes are told apart."""
        if case := self._wrong_example(name):
            raise CheckFailed(self._explain(name, case, ""))

    def use_version(self, name: str, student_id: object = "", number: int | None = None) -> int:
        """From here on, a personal question is this student's version of it."""
        asked = self.questions[name]
        if number is None and not typed_id(student_id):
            advice = "Type your id between the quotes after `student_id =`, and run that cell."
            raise CheckFailed(Failure(difference=advice))
        if number is None:
            number = version_number(student_id, asked["stamp"], len(asked["versions"]))
        self.questions = self.questions | {name: asked | asked["versions"][number]}
        return number

    def show_version(self, name: str, student_id: object) -> None:
        if not typed_id(student_id):
            print("Type your id between the quotes above, and run this cell again.")
            return
        number = self.use_version(name, student_id)
        print(SHOWN.format(number=number + 1, id=typed_id(student_id)))
        print(f"\n{_fill(self._asked(name, 'yours', ''))}")

    def check_version(self, name: str, student_id: object = "", number: int | None = None) -> None:
        self.use_version(name, student_id, number)
        self.check(name, self._asked(name, "examples", {}))

    @staticmethod
    @functools.cache
    def thaw(text: str) -> Any:
        """The value that release froze as this text."""
        return eval(text, dict(FROZEN_NAMES))

    def evaluate(self, call: str) -> Any:
        try:
            return plain(eval(compile(call, CALL_FILE, "eval"), self.namespace))
        except Exception as error:
            return Raised(error)

    def tolerance(self, name: str, **changes: Any) -> Tolerance:
        return Tolerance(**{**self._asked(name, "tolerance", {}), **changes})

    def try_examples(self, name: str) -> list[Case]:
        tolerance = self.tolerance(name)
        with contextlib.redirect_stdout(io.StringIO()):
            examples = self._asked(name, "examples", {}).items()
            return [Case(call, self.evaluate(call), value, tolerance) for call, value in examples]

    def diagnose(self, name: str, cases: list[Case]) -> dict[str, Any]:
        """The known mistake that does all that the answer did, where right as well as wrong."""
        calls = self._asked(name, "calls", [])
        for mistake in self._asked(name, "mistakes", []):
            for form in mistake["forms"]:
                gives = {calls[index]: value for index, value in form.items()}
                if all(has_made(mistake, gives, case) for case in cases):
                    return dict(mistake)
        return {}

    def _asked(self, name: str, key: str, default: Any) -> Any:
        return self.questions.get(name, {}).get(key, default)

    def _first_wrong(self, cases: dict[str, Any], tolerance: Tolerance) -> Case | None:
        for call, value in cases.items():
            actual, expected = self.evaluate(call), plain(value)
            if differ(actual, expected, tolerance):
                return Case(call, actual, expected, tolerance)
        return None

    def _wrong_example(self, name: str) -> Case | None:
        with contextlib.redirect_stdout(io.StringIO()):
            return self._first_wrong(self._asked(name, "examples", {}), self.tolerance(name))

    def _explain(self, name: str, case: Case, about: str) -> Failure:
        """Lead with an earlier part that is wrong. Else name the mistake, or describe it."""
        failure = self._report(name, case)
        is_hidden = case.call not in self._asked(name, "calls", [case.call])
        if failure.unanswered or is_hidden:
            return failure
        for earlier in self._asked(name, "needs", []):
            if wrong := self._wrong_example(earlier):
                cause = self._report(earlier, wrong)
                lead = f"{earlier} is not right yet: {cause.call} gives {cause.actual}."
                lead = lead if cause.call else cause.difference
                lead += f" Start with {earlier}, since {name} builds on it."
                rest = f"\n\n{failure}" if failure.call else ""
                return Failure(difference=lead + rest, missing=cause.missing or failure.missing)
        if not failure.call:
            return failure
        cases = [case, *(other for other in self.try_examples(name) if other.call != case.call)]
        known = self.diagnose(name, cases)
        pattern = "" if known else self._pattern(name, cases)
        return failure._replace(
            difference="\n".join(filter(None, [about, failure.difference, pattern])),
            mistake=known.get("name", ""),
            hint=known.get("hint", ""),
            section=known.get("section", ""),
        )

    def _pattern(self, name: str, cases: list[Case]) -> str:
        """It must hold for the calls of the other visible checks too, which are shown beside it."""
        tried = list(cases)
        for call, expected, tolerance in self._asked(name, "visible", []):
            if all((call, tolerance) != (case.call, list(case.tolerance)) for case in tried):
                with contextlib.redirect_stdout(io.StringIO()):
                    actual = self.evaluate(call)
                # A later check's cell may define what its own call needs.
                if not (isinstance(actual, Raised) and isinstance(actual.error, NameError)):
                    tried.append(Case(call, actual, expected, Tolerance(*tolerance)))
        parts = next(iter(self._asked(name, "axes", [])), "")
        parameters = self._asked(name, "parameters", [])
        return describe(name, tried, parts if isinstance(parts, list) else [], parameters)

    def _report(self, name: str, case: Case) -> Failure:
        """What happened on this one call."""
        call, actual, expected, tolerance = case
        if isinstance(actual, Raised):
            difference = where_raised(actual.error, self.namespace)
            if absent := self._absent(name, actual.error, difference):
                return absent
        else:
            difference = self._sides(case) or self._first_difference(name, case)
        wanted = show(expected, tolerance.decimals) + leeway(tolerance, expected)
        return Failure(call, wanted, show(actual), difference)

    def _absent(self, name: str, error: Exception, where: str) -> Failure | None:
        """The failure of an answer that is blank, or that the check cannot find."""
        is_blank = where.endswith(NO_ANSWER)
        if not is_blank and (where or not isinstance(error, NameError)):
            return None
        missing = "" if is_blank else getattr(error, "name", None) or name
        wanted = missing or where.removesuffix(NO_ANSWER)
        own = self.namespace.keys() - set(self._asked(name, "given", []))
        if other := lookalike(wanted, (n for n in own if missing or callable(self.namespace[n]))):
            advice = (
                f"The checks look for {wanted}, but you have defined {other}. If that is your "
                "answer, rename it, run its cell, then run this check again."
            )
            return Failure(difference=advice, missing=missing)
        if missing:
            advice = (
                f"{missing} is not defined. Its cell has not been run, has stopped before "
                "defining it, or gives it another name. Run that cell, and see what it says."
            )
            return Failure(difference=advice, missing=missing)
        advice = " Put your code in place of that line, run its cell, then run this check again."
        is_this = wanted.partition(".")[0] in (name, *self._asked(name, "defines", []))
        return Failure(difference=where + advice, unanswered=is_this)

    def _sides(self, case: Case) -> str:
        """For a comparison that came out wrong, the values that were compared."""
        test = ast.parse(case.call.strip(), mode="eval").body
        if not isinstance(test, ast.Compare):
            return ""
        sides = [x for x in (test.left, *test.comparators) if not isinstance(x, ast.Constant)]
        with contextlib.redirect_stdout(io.StringIO()):
            values = {text: self.evaluate(text) for text in map(ast.unparse, sides)}
        return "\n".join(f"{text} is {show(value)}." for text, value in values.items())

    def _first_difference(self, name: str, case: Case) -> str:
        """Name a position in the result, as in "signal spreads, layer 2"."""
        actual, expected, how, path = case.faults()[0]
        whole = re.fullmatch(rf"{re.escape(name)}\(.*\)((?:\[\d+\])*)", case.call, re.DOTALL)
        axes = self._asked(name, "axes", []) if whole else []
        path = (*map(int, re.findall(r"\d+", whole[1] if whole else "")), *path)
        words = []
        for depth, key in enumerate(path):
            axis = axes[depth] if depth < len(axes) else "entry"
            if isinstance(key, tuple):
                words.append(show(key[0]))
            elif isinstance(axis, str):
                words.append(f"{axis} {key + 1}")
            else:
                words.append(axis[key] if key < len(axis) else f"entry {key + 1}")
        how = how or f"should be {show(expected, case.tolerance.decimals)}, not {show(actual)}"
        if whole and not path and actual is None:
            how += ". A function that reaches no `return` gives None, even if it prints its answer"
        return f"First difference: {', '.join(words) or 'the result'} {how}."
