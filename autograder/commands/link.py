"""Which site, course and assignments this course is paired with, and the token for that site."""

import contextlib
import os
from collections.abc import Iterator
from typing import Literal

from pydantic import BaseModel, ValidationError, field_validator

from autograder.course.folder import Course
from autograder.lms.site import TOKEN_VARIABLE, Site, site_address
from autograder.model.errors import GraderError
from autograder.output.files import write_whole

LINK_FILE = "platform.json"
_SERVICE = "autograder"


class Link(BaseModel):
    """It never holds the token."""

    platform: Literal["moodle", "canvas"]
    site: str
    course: int = 0
    assignments: dict[str, int] = {}
    """The site's id for each."""

    _is_safe = field_validator("site")(site_address)

    @classmethod
    def of(cls, course: Course) -> "Link":
        try:
            return cls.model_validate_json((course.root / LINK_FILE).read_text("utf-8-sig"))
        except (FileNotFoundError, ValidationError, UnicodeError):
            raise GraderError(
                f"There is no sound {LINK_FILE}. Run `autograder connect SITE` to write it."
            ) from None

    def save(self, course: Course) -> None:
        write_whole(course.root / LINK_FILE, f"{self.model_dump_json(indent=2)}\n".encode())

    @contextlib.contextmanager
    def opened(self, token: str | None = None) -> Iterator[Site]:
        """No error that leaves the block has the token in it, whatever the site has said."""
        if not (token := token or find_token(self.site)):
            raise GraderError(
                f"There is no token for {self.site}. Run `autograder connect`, "
                f"or put it in {TOKEN_VARIABLE}."
            )
        if not (token.isascii() and token.isprintable()):
            raise GraderError("The token has characters that no token has. Copy it again.")
        site = _site_class(self.platform)(self.site, token)
        try:
            with site.connection:
                yield site
        except GraderError as error:
            raise GraderError(str(error).replace(token, "[token]")) from None


def _site_class(platform: str) -> type[Site]:
    if platform == "canvas":
        from autograder.lms.canvas_site import CanvasSite

        return CanvasSite
    from autograder.lms.moodle_site import MoodleSite

    return MoodleSite


def find_token(site: str) -> str:
    """From the environment, or else from the system's keyring. Empty if neither has one."""
    if token := os.environ.get(TOKEN_VARIABLE, "").strip():
        return token
    import keyring

    with contextlib.suppress(keyring.errors.KeyringError):
        return keyring.get_password(_SERVICE, site) or ""
    return ""


def keep_token(site: str, token: str) -> bool:
    """False where the system has no keyring."""
    import keyring

    with contextlib.suppress(keyring.errors.KeyringError):
        keyring.set_password(_SERVICE, site, token)
        return True
    return False
