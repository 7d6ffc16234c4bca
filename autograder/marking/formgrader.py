"""What remains of nbgrader's formgrader: its JSON routes for marking, and its pages' addresses.

The routes that would autograde unconfined, release, or write feedback are never installed.
"""

import json
import logging
from typing import Any

import sqlalchemy as sql
from nbgrader.auth import Authenticator
from nbgrader.coursedir import CourseDirectory
from nbgrader.server_extensions.formgrader import apihandlers
from nbgrader.server_extensions.formgrader.base import BaseApiHandler
from tornado import web
from traitlets import Instance
from traitlets.config import Config, LoggingConfigurable

from autograder.record.answers import attempt_of_notebook
from autograder.record.folder import GradingFolder
from autograder.record.gradebook import database_url

_FOR_MARKING = (
    apihandlers.NotebookCollectionHandler,
    apihandlers.SubmittedNotebookCollectionHandler,
    apihandlers.GradeCollectionHandler,
    apihandlers.GradeHandler,
    apihandlers.CommentCollectionHandler,
    apihandlers.CommentHandler,
    apihandlers.FlagSubmissionHandler,
)


class _Folders(CourseDirectory):  # type: ignore[misc]
    # As text, a URL could not hold every path.
    db_url = Instance(sql.URL)


class Formgrader(LoggingConfigurable):
    """What the handlers ask of nbgrader's server extension."""

    url_prefix = "."

    def __init__(self, folder: GradingFolder, course_id: str) -> None:
        # The exchange is only looked at, but nbgrader complains of one that does not exist.
        config = Config({"Exchange": {"root": str(folder.root)}})
        super().__init__(config=config, log=logging.Logger("formgrader", logging.ERROR))
        url = database_url(folder.database)
        self.coursedir = _Folders(
            parent=self, root=str(folder.root), course_id=course_id, db_url=url
        )

    def load_config_file(self) -> None:
        """The course's own settings would point at its default grading folder."""

    def settings(self) -> dict[str, Any]:
        return {
            "nbgrader_formgrader": self,
            "nbgrader_authenticator": Authenticator(parent=self),
            "nbgrader_gradebook": None,
            "nbgrader_bad_setup": False,
        }


class _Route(BaseApiHandler):  # type: ignore[misc]
    def on_finish(self) -> None:
        # Or the next request could be answered from rows that have since changed.
        if book := self.settings["nbgrader_gradebook"]:
            book.db.remove()
        if self.request.method != "GET" and self.get_status() == 200:
            self.settings["publisher"].start()
            self.settings["publisher"].nudge()


class _Assignments(_Route):
    """Those in the gradebook. nbgrader would list a source folder, and there is none here."""

    @web.authenticated
    def get(self) -> None:
        book = self.gradebook
        listed = [
            item.to_dict() | {"average_score": book.average_assignment_score(item.name)}
            for item in book.assignments
        ]
        self.write(json.dumps(listed))


class _OldPage(_Route):
    @web.authenticated
    def get(self, notebook: str = "") -> None:
        attempt = notebook and attempt_of_notebook(self.gradebook.db, notebook)
        self.redirect(f"/#paper/{attempt}" if attempt else "/")


def routes() -> list[Any]:
    return [
        *(
            (pattern, type(handler.__name__, (_Route, handler), {}))
            for pattern, handler in apihandlers.default_handlers
            if handler in _FOR_MARKING
        ),
        (r"/formgrader/api/assignments", _Assignments),
        (r"/formgrader/submissions/([^/]+)(?:/(?:next|prev)(?:_incorrect)?)?/?", _OldPage),
        (r"/formgrader(?:/gradebook(?:/[^/]+){0,2})?/?", _OldPage),
    ]
