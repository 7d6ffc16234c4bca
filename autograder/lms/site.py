"""A platform that is reached with a token: what it must be able to do, and the connection to it."""

import ipaddress
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, NamedTuple
from urllib.parse import urlsplit

import requests

from autograder.model.errors import GraderError
from autograder.store.facts import Enrolled

TOKEN_VARIABLE = "AUTOGRADER_TOKEN"
EXPIRED = (
    "The site does not accept the token, which may have expired. Make a new one, and give it to "
    f"`autograder connect` or put it in {TOKEN_VARIABLE}."
)
WAITS = (1.0, 4.0, 15.0)
"""The seconds before each further try."""
TIMEOUT = 60.0
_LONGEST_WAIT = 120


class Choice(NamedTuple):
    """A course or an assignment on the site."""

    id: int
    name: str


class Activity(NamedTuple):
    """An assignment, as the site has it."""

    id: int
    name: str
    points: float
    obstacle: str = ""
    """Why marks cannot be sent to it."""
    one_mark_a_team: bool = False
    takes_above_maximum: bool = True


class RemoteFile(NamedTuple):
    name: str
    url: str = ""
    size: int = 0
    text: str = ""
    """What a student typed, in place of a file to fetch."""


@dataclass
class Participant:
    key: str
    """The site's id for them."""
    enrolled: Enrolled | None
    """None under blind marking."""
    team: Choice | None = None
    state: Literal["submitted", "draft", "reopened", "nothing", "excused"] = "nothing"
    changed_at: datetime | None = None
    due: datetime | None = None
    extension: datetime | None = None
    seconds_late: float | None = None
    deducts_itself: bool = False
    """Whether the site takes marks off for lateness."""
    files: list[RemoteFile] = field(default_factory=list)


class Feedback(NamedTuple):
    """What the site holds of a mark."""

    mark: float | None = None
    comment: str = ""
    files: tuple[RemoteFile, ...] = ()


class Site(ABC):
    name: str

    def __init__(self, address: str, token: str) -> None:
        self.address, self.token = address, token
        self.connection = Connection(address, token)

    @abstractmethod
    def courses(self) -> list[Choice]:
        """Those that the token's owner can see."""

    @abstractmethod
    def assignments(self, course: int) -> list[Choice]: ...

    @abstractmethod
    def activity(self, course: int, assignment: int) -> Activity: ...

    @abstractmethod
    def participants(self, course: int, assignment: int) -> Iterator[Participant]:
        """Every student, with their latest submission."""

    @abstractmethod
    def fetch(self, file: RemoteFile) -> bytes: ...

    @abstractmethod
    def feedback(self, course: int, assignment: int, key: str) -> Feedback: ...

    @abstractmethod
    def send(
        self, course: int, assignment: int, key: str, before: Feedback, new: "Message"
    ) -> None:
        """Give one student a mark. A second call, after a fresh `before`, must repeat nothing."""


class Message(NamedTuple):
    mark: float
    comment: str
    page_name: str
    """It has a digest of the page, so that the site shows which page it holds."""
    page: bytes
    keeps_comment: bool
    """Whether the site's comment is someone else's."""


def is_our_page(name: str) -> bool:
    return name.startswith("feedback-") and name.endswith(".html")


def site_address(text: str) -> str:
    """Refuses one that would carry the token in the clear."""
    try:
        parts = urlsplit(text.strip() if "://" in text else f"https://{text.strip()}")
    except ValueError:
        parts = urlsplit("")
    is_safe = parts.scheme == "https" or (parts.scheme == "http" and _is_loopback(parts.hostname))
    if not is_safe or not parts.hostname or parts.username or parts.query:
        raise GraderError("Give the site's front page, starting with https://, and nothing more.")
    return f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/')}"


def _is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


class Connection(requests.Session):
    """It waits when the site is busy, and lets the token go to the site alone."""

    def __init__(self, address: str, token: str) -> None:
        super().__init__()
        self._site, self._token = urlsplit(address), token
        self.trust_env = not _is_loopback(self._site.hostname)  # A proxy would see plain HTTP.
        self.auth = lambda request: request  # Or a .netrc could replace the token.
        self.repeatable = {"GET"}
        """The methods that do no harm if the site got a first try whose answer was lost."""

    def is_site(self, url: str) -> bool:
        return urlsplit(url)[:2] == self._site[:2]

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        body = request.body.encode() if isinstance(request.body, str) else request.body
        carried = f"{request.url} {request.headers}".encode() + bytes(body or b"")
        if self._token.encode() in carried and not self.is_site(request.url or ""):
            host = urlsplit(request.url or "").netloc
            raise GraderError(f"The site points to {host}, where the token must not go.")
        options["timeout"] = TIMEOUT
        for wait in (*WAITS, None):
            try:
                response = super().send(request, **options)
            except requests.RequestException as error:
                if wait is None or request.method not in self.repeatable:
                    raise _cut_off(f"does not answer ({type(error).__name__})") from None
                time.sleep(wait)
                continue
            status = response.status_code
            # Canvas has long said so with a 403.
            is_limited = status == 429 or (status == 403 and "Rate Limit" in response.text)
            if not is_limited and status < 500:
                return response
            if wait is None or not (is_limited or request.method in self.repeatable):
                break
            asked = response.headers.get("Retry-After", "")
            time.sleep(min(int(asked), _LONGEST_WAIT) if asked.isdecimal() else wait)
        raise _cut_off(f"is too busy (status {status})")


def _cut_off(cause: str) -> GraderError:
    return GraderError(f"The site {cause}. Run the same command again, and it will finish the job.")
