"""Serves the formgrader's marking pages, and nothing else of nbgrader or Jupyter.

There is no kernel, terminal or file browser here, and no Jupyter configuration is read or written.
The routes that would autograde unconfined, release, or write feedback are never installed.
"""

import asyncio
import contextlib
import json
import logging
import secrets
import signal
from collections.abc import Callable
from typing import Any

import sqlalchemy as sql
from jinja2 import Environment, FileSystemLoader
from jupyter_server.auth import AllowAllAuthorizer, IdentityProvider
from nbgrader.auth import Authenticator
from nbgrader.coursedir import CourseDirectory
from nbgrader.server_extensions.formgrader import apihandlers, handlers
from nbgrader.server_extensions.formgrader.base import BaseApiHandler
from tornado import httpserver, netutil, web
from traitlets import Instance
from traitlets.config import Config, LoggingConfigurable

from autograder.marking.display import TEMPLATES, InertExporter
from autograder.record.folder import GradingFolder
from autograder.record.gradebook import database_url
from autograder.vocabulary.errors import GraderError

_LOOPBACK = "127.0.0.1"
_START = "/formgrader/gradebook"
_FOR_MARKING = (
    handlers.GradebookAssignmentsHandler,
    handlers.GradebookNotebooksHandler,
    handlers.GradebookNotebookSubmissionsHandler,
    handlers.SubmissionHandler,
    handlers.SubmissionNavigationHandler,
    apihandlers.NotebookCollectionHandler,
    apihandlers.SubmittedNotebookCollectionHandler,
    apihandlers.GradeCollectionHandler,
    apihandlers.GradeHandler,
    apihandlers.CommentCollectionHandler,
    apihandlers.CommentHandler,
    apihandlers.FlagSubmissionHandler,
)
_HEADERS = {
    "Content-Security-Policy": "default-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "frame-ancestors 'none'",
    # The first address holds the token.
    "Referrer-Policy": "same-origin",
}


class _Folders(CourseDirectory):  # type: ignore[misc]
    # As text, a URL could not hold every path.
    db_url = Instance(sql.URL)


class _Formgrader(LoggingConfigurable):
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


class _Assignments(BaseApiHandler):  # type: ignore[misc]
    """Those in the gradebook. nbgrader would list a source folder, and there is none here."""

    @web.authenticated
    def get(self) -> None:
        book = self.gradebook
        listed = [
            item.to_dict() | {"average_score": book.average_assignment_score(item.name)}
            for item in book.assignments
        ]
        self.write(json.dumps(listed))


class _Refusal(web.RequestHandler):
    def initialize(self, status: int, text: str) -> None:
        self._answer = status, text

    def check_xsrf_cookie(self) -> None:
        """Nothing is changed here."""

    def prepare(self) -> None:
        self.set_status(self._answer[0])
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        self.finish(self._answer[1])


def _application(folder: GradingFolder, course_id: str, token: str) -> web.Application:
    formgrader = _Formgrader(folder, course_id)
    identity = IdentityProvider(parent=formgrader, token=token)
    loader = FileSystemLoader([TEMPLATES, handlers.template_path])
    templates = Environment(loader=loader, autoescape=True)
    stock = [*handlers.default_handlers, *apihandlers.default_handlers]
    no_token = "Open the address that `autograder mark` printed, with its token."
    switched_off = "Only marking is done here. Use `autograder` to release, grade and export."
    routes: list[Any] = [
        *(route for route in stock if route[1] in _FOR_MARKING),
        (r"/formgrader/api/assignments", _Assignments),
        (r"/formgrader/static/(.*)", web.StaticFileHandler, {"path": handlers.static_path}),
        (r"/(?:formgrader/?)?", web.RedirectHandler, {"url": _START, "permanent": False}),
        (r"/login", _Refusal, {"status": 403, "text": no_token}),
        (r".*", _Refusal, {"status": 404, "text": switched_off}),
    ]
    return web.Application(
        routes,
        base_url="/",
        login_url="/login",
        cookie_secret=secrets.token_bytes(32),
        xsrf_cookies=True,
        headers=_HEADERS,
        identity_provider=identity,
        authorizer=AllowAllAuthorizer(parent=formgrader, identity_provider=identity),
        allow_remote_access=False,
        allow_unauthenticated_access=False,
        log_function=lambda _: None,
        jinja2_env=templates,
        nbgrader_formgrader=formgrader,
        nbgrader_authenticator=Authenticator(parent=formgrader),
        nbgrader_exporter=InertExporter(),
        nbgrader_gradebook=None,
        nbgrader_jinja2_env=templates,
        nbgrader_bad_setup=False,
    )


def serve(folder: GradingFolder, course_id: str, port: int, ready: Callable[[str], None]) -> None:
    """Until interrupted. `ready` is given the address; port 0 takes any that is free."""
    try:
        sockets = netutil.bind_sockets(port, _LOOPBACK)
    except OSError as error:
        raise GraderError(f"Port {port} cannot be used: {error.strerror}.") from None
    token = secrets.token_hex(24)

    async def run() -> None:
        httpserver.HTTPServer(_application(folder, course_id, token)).add_sockets(sockets)
        ready(f"http://{_LOOPBACK}:{sockets[0].getsockname()[1]}{_START}?token={token}")
        await asyncio.Event().wait()

    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt):
        asyncio.run(run())
