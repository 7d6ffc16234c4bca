"""What a child may say. Its code is the student's, so each reply is checked before use."""

import base64
import builtins
import json
import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, Field, model_validator

from autograder.checks.checker import Failure

_UNDEFINED = re.compile(r"NameError: name '(\w+)' is not defined")


def printable(text: str) -> str:
    """Without the half characters that JSON allows and UTF-8 does not."""
    return text.encode("utf-8", "replace").decode()


def _short(text: str) -> str:
    return printable(text[:4000])


def _trimmed(failure: Failure) -> Failure:
    return Failure._make(_short(part) if isinstance(part, str) else part for part in failure)


Text = Annotated[str, AfterValidator(_short)]
Output = tuple[Literal["text", "png"], Annotated[str, AfterValidator(printable)]]


class Halted(BaseException):
    """The code was stopped. Not an Exception, so that no test mistakes it for an expected error."""


class OutOfTime(Halted):
    def __init__(self, message: str = "It did not finish in time, and was stopped.") -> None:
        super().__init__(message)


class ErrorReport(BaseModel):
    classes: list[Text]
    """The error's class, then its bases."""
    message: Text = ""
    where: Text = ""
    line: int = 0
    """The line of the cell that was running."""
    failure: Annotated[Failure, AfterValidator(_trimmed)] | None = None

    @classmethod
    def of(cls, halt: Halted) -> "ErrorReport":
        name = "Out of time" if isinstance(halt, OutOfTime) else "Stopped"
        return cls(classes=[name, Halted.__name__], message=str(halt))

    @property
    def name(self) -> str:
        return self.classes[0] if self.classes else "Error"

    @property
    def halted(self) -> bool:
        return "Halted" in self.classes

    def __str__(self) -> str:
        return f"{self.name}: {self.message}".rstrip(": ")

    @property
    def said(self) -> str:
        """A check that ran inside has the student's error as what "came back"."""
        return self.failure.actual if self.failure else str(self)

    def as_failure(self) -> Failure:
        if self.failure:
            return self.failure
        if "NotImplementedError" in self.classes:
            said = f"It needs an answer that has not been written yet. {self.where}"
            return Failure(difference=said.strip(), unanswered=True)
        undefined = _UNDEFINED.fullmatch(str(self))
        missing = undefined[1] if undefined else ""
        return Failure(actual=str(self), difference=self.where, missing=missing)

    def as_exception(self) -> Exception:
        """One that a test can catch by its built-in class."""
        bases = (getattr(builtins, name, None) for name in self.classes)
        base: Any = next((kind for kind in bases if _can_stand_in(kind)), RuntimeError)
        name = self.name if self.name.isidentifier() else base.__name__
        message = self.message
        kind: Any = type(name, (base,), {"__str__": lambda _: message, "where": self.where})
        return kind.__new__(kind, message)  # type: ignore[no-any-return]


def _can_stand_in(kind: Any) -> bool:
    # A StopIteration would end a test's loop early, and quietly.
    unfit = (StopIteration, BaseExceptionGroup, MemoryError)
    return isinstance(kind, type) and issubclass(kind, Exception) and not issubclass(kind, unfit)


class Reply(BaseModel):
    value: Any = None
    outputs: list[Output] = Field(default_factory=list)
    changed: dict[int, Any] = Field(default_factory=dict)
    """The new state of each argument that a call changed, by its position."""
    error: ErrorReport | None = None

    def overrun(self) -> "Reply":
        """This reply came only after an interrupt, whatever it says itself."""
        place = self.error.model_dump(include={"where", "line"}) if self.error else {}
        return Reply(
            outputs=self.outputs, error=ErrorReport.of(OutOfTime()).model_copy(update=place)
        )

    @model_validator(mode="after")
    def _only_real_pictures(self) -> "Reply":
        for kind, data in self.outputs:
            if kind == "png" and not base64.b64decode(data, validate=True).startswith(b"\x89PNG"):
                raise ValueError("not a picture")
        return self

    @classmethod
    def read(cls, message: bytes) -> "Reply":
        """Raises ValueError for anything that is not a reply."""
        try:
            return cls.model_validate(json.loads(message))
        except RecursionError:
            raise ValueError("the reply is nested too deeply") from None
