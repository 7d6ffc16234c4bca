"""Checks an answer and, when it is wrong, says how.

Release copies this file into each notebook, so it uses the standard library alone.
"""

import contextlib
import io
import math
import numbers
import re
import textwrap
import traceback
from decimal import Decimal
from typing import Any, NamedTuple

FLOAT_ERROR = 1e-9
CALL_FILE = "<the check>"


class Tolerance(NamedTuple):
    absolute: float = 0.0
    relative: float = 0.0
    decimals: int | None = None


class Unexpected(NamedTuple):
    """A value that is no number, text, list or dict. It equals nothing."""

    text: str


class Raised(NamedTuple):
    error: Exception


class Failure(NamedTuple):
    call: str = ""
    expected: str = ""
    actual: str = ""
    difference: str = ""
    mistake: str = ""
    hint: str = ""
    section: str = ""
    unanswered: bool = False
    missing: str = ""
    """The name that the check needed and the notebook had not defined."""

    def __str__(self) -> str:
        if self.unanswered:
            return textwrap.fill(self.difference, 88)
        lines = [self.call, f"  expected  {self.expected}", f"  got       {self.actual}"]
        lines.append(self.difference)
        if self.mistake:
            lines += ["", f"Likely mistake: {self.mistake}", textwrap.fill(self.hint, 88)]
            lines.append(f"Reread {self.section}.")
        return "\n".join(lines).strip()


class CheckFailed(AssertionError):
    def __init__(self, failure: Failure) -> None:
        super().__init__(str(failure))
        self.failure = failure

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback through the checker."""
        return [f"✗ {self}"]


def plain(value: Any) -> Any:
    """The value as built-in data, so that tuples, arrays and lists all compare alike."""
    if type(value) is float:
        return value
    if str(getattr(value, "dtype", "")) == "float32":
        value = value.astype(str).astype(float)  # 0.4714, and not 0.47139999
    if hasattr(value, "tolist"):
        value = value.tolist()
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        return "".join(value)
    if isinstance(value, numbers.Real | Decimal):
        number = float(value)
        return int(number) if isinstance(value, numbers.Integral) else number
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    return Unexpected(repr(value))


def is_number(value: Any) -> bool:
    return type(value) in (int, float)


def show(value: Any, decimals: int | None = None) -> str:
    if isinstance(value, Raised):
        return f"{type(value.error).__name__}: {value.error}"[:300]
    if isinstance(value, Unexpected):
        return value.text[:300]
    if isinstance(value, list):
        items = [show(item, decimals) for item in value[:12]]
        more = [f"… {len(value) - 12} more"] if len(value) > 12 else []
        return "[" + ", ".join(items + more) + "]"
    return repr(round(value, decimals) if is_number(value) and decimals else value)[:300]


def leeway(tolerance: Tolerance, expected: Any) -> str:
    """How near is near enough, unless rounding or a whole number says so already."""
    if tolerance.relative >= 1e-3:
        return f", give or take {100 * tolerance.relative:g}%"
    if tolerance.decimals is not None or type(expected) is not float:
        return ""
    allowed = tolerance.absolute + tolerance.relative * abs(expected)
    return f", give or take {allowed:.1g}" if 0 < allowed < math.inf else ""


def differ(
    actual: Any, expected: Any, tolerance: Tolerance, path: tuple[Any, ...] = ()
) -> tuple[tuple[Any, ...], str] | None:
    """Where the two first differ, and how; None if they agree."""
    if isinstance(expected, list) and isinstance(actual, list):
        if len(actual) != len(expected):
            return path, f"should have length {len(expected)}, not {len(actual)}"
        pairs = list(enumerate(zip(actual, expected, strict=True)))
    elif isinstance(expected, dict) and isinstance(actual, dict):
        if actual.keys() != expected.keys():
            return path, f"should have the keys {list(expected)}"
        pairs = [(key, (actual[key], item)) for key, item in expected.items()]
    elif is_number(actual) and is_number(expected) and math.isfinite(expected):
        allowed = tolerance.absolute + tolerance.relative * abs(expected)
        slack = FLOAT_ERROR * (max(1, abs(expected)) if tolerance.absolute else abs(expected))
        if not abs(actual - expected) <= allowed + slack:
            return path, f"should be {show(expected, tolerance.decimals)}, not {show(actual)}"
        places = tolerance.decimals
        if places is not None and abs(actual - round(actual, places)) > slack / 1000:
            return path, f"is {actual}, which is not rounded to {places} decimal places"
        return None
    elif type(actual) is type(expected) and repr(actual) == repr(expected):
        return None
    else:
        wanted = "a list" if isinstance(expected, list) else show(expected, tolerance.decimals)
        return path, f"should be {wanted}, not {show(actual)}"
    for key, (ours, theirs) in pairs:
        if found := differ(ours, theirs, tolerance, (*path, key)):
            return found
    return None


def where_raised(error: BaseException, namespace: dict[str, Any]) -> str:
    """The last line of the student's own code on the way to the error."""
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        if frame.f_globals is namespace and frame.f_code.co_filename != CALL_FILE:
            text = traceback.FrameSummary(frame.f_code.co_filename, line, "").line
            return f"It stopped in {frame.f_code.co_name}, at line {line}: {text}".rstrip(": ")
    return str(getattr(error, "where", ""))


class Checker:
    """Evaluates calls, written as text, among a notebook's names."""

    def __init__(self, namespace: dict[str, Any], questions: dict[str, Any]) -> None:
        self.namespace = namespace
        self.questions = questions
        self.solution_values: dict[str, Any] = {}

    def check(self, name: str, cases: dict[str, Any], **tolerance: Any) -> None:
        """Each call in `cases` must give the value beside it."""
        self._require(name, cases, tolerance, diagnose=True)
        print(f"✓ {name}: {len(cases)} of {len(cases)} checks passed.")

    def check_against_solution(self, name: str, calls: list[str], **tolerance: Any) -> None:
        """Each call must give what the instructor's solution gives."""
        cases = {call: self.solution_values[call] for call in calls}
        self._require(name, cases, tolerance, diagnose=False)

    def check_examples(self, name: str) -> None:
        """Try the small examples by which known mistakes are told apart."""
        self._require(name, self.questions.get(name, {}).get("examples", {}), {}, diagnose=True)

    def evaluate(self, call: str) -> Any:
        try:
            return plain(eval(compile(call, CALL_FILE, "eval"), self.namespace))
        except Exception as error:
            return Raised(error)

    def tolerance(self, name: str, **changes: Any) -> Tolerance:
        return Tolerance(**{**self.questions.get(name, {}).get("tolerance", {}), **changes})

    def diagnose(self, name: str) -> dict[str, Any]:
        """The known mistake that explains most: wherever it goes wrong, this answer does too."""
        question = self.questions.get(name, {})
        examples = question.get("examples", {})
        strict, loose = self.tolerance(name), self.tolerance(name, decimals=None)
        with contextlib.redirect_stdout(io.StringIO()):
            actual = [self.evaluate(call) for call in examples]
        expected = list(examples.values())
        # An answer that never gives anything shares every narrow mistake, and has none of them.
        is_empty = all(ours is None or isinstance(ours, Raised) for ours in actual)
        errors = sum(bool(differ(*pair, strict)) for pair in zip(actual, expected, strict=True))

        def shares(index: int, wrong: Any) -> bool:
            ours = actual[index]
            if isinstance(ours, Raised):
                return bool(wrong == {"raises": type(ours.error).__name__})
            return bool(differ(ours, expected[index], strict)) and not differ(ours, wrong, loose)

        fitting = [
            mistake
            for mistake in question.get("mistakes", [])
            if all(shares(index, wrong) for index, wrong in mistake["gives"])
            and (len(mistake["gives"]) == errors or not is_empty)
        ]
        return max(fitting, key=lambda mistake: len(mistake["gives"]), default={})

    def _require(
        self, name: str, cases: dict[str, Any], changes: dict[str, Any], *, diagnose: bool
    ) -> None:
        tolerance = self.tolerance(name, **changes)
        for call, value in cases.items():
            actual, expected = self.evaluate(call), plain(value)
            if isinstance(actual, Raised):
                difference = where_raised(actual.error, self.namespace)
                if waiting := self._unanswered(name, actual.error, difference):
                    missing = getattr(actual.error, "name", None) or ""
                    raise CheckFailed(Failure(difference=waiting, unanswered=True, missing=missing))
            elif found := differ(actual, expected, tolerance):
                difference = f"First difference: {self._place(name, call, found[0])} {found[1]}."
            else:
                continue
            wanted = show(expected, tolerance.decimals)
            if not isinstance(expected, bool | str | None):
                wanted += leeway(tolerance, expected)
            known = self.diagnose(name) if diagnose else {}
            told = (known.get(key, "") for key in ("name", "hint", "section"))
            raise CheckFailed(Failure(call, wanted, show(actual), difference, *told))

    @staticmethod
    def _unanswered(name: str, error: Exception, where: str) -> str:
        if isinstance(error, NotImplementedError):
            return (
                f"{name} has no answer yet: it still reaches `raise NotImplementedError()`. "
                "Put your code in place of that line, run its cell, then run this check again."
            )
        if isinstance(error, NameError) and not where:
            return (
                f"{error.name or name} is not defined yet. Write your answer if you have not, "
                "run the cells above, then run this check again."
            )
        return ""

    def _place(self, name: str, call: str, path: tuple[Any, ...]) -> str:
        """Name a position in the result, as in "signal spreads, layer 2"."""
        whole = re.fullmatch(rf"{name}\(.*\)((?:\[\d+\])*)", call, re.DOTALL)
        axes = self.questions.get(name, {}).get("axes", []) if whole else []
        path = (*map(int, re.findall(r"\d+", whole[1] if whole else "")), *path)
        words = []
        for depth, key in enumerate(path):
            axis = axes[depth] if depth < len(axes) else "entry"
            if isinstance(key, str):
                words.append(repr(key))
            else:
                words.append(f"{axis} {key + 1}" if isinstance(axis, str) else axis[key])
        return ", ".join(words) or "the result"
