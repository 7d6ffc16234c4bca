"""Serves the marking page on this machine alone. There is no kernel, terminal or file browser."""

import asyncio
import contextlib
import json
import logging
import secrets
import signal
import socket
import sqlite3
import zlib
from collections.abc import Callable
from typing import Any

from jupyter_server.auth import AllowAllAuthorizer, IdentityProvider
from jupyter_server.base.handlers import JupyterHandler
from pydantic import BaseModel, Json, TypeAdapter, ValidationError
from tornado import httpserver, netutil, web

from autograder.commands.term import Term
from autograder.course.folder import Course
from autograder.grades.answers import Place
from autograder.grades.policy import Policy
from autograder.marking.changes import AttemptId, Change, apply
from autograder.marking.desk import Desk, Missing
from autograder.marking.page import render_page
from autograder.marking.publisher import Publisher
from autograder.model.errors import GraderError
from autograder.report.signpost import write_signpost
from autograder.store.facts import user_name
from autograder.store.folder import GradingFolder
from autograder.store.record import open_record

_LOOPBACK = "127.0.0.1"
_HEADERS = {
    # The page states the rest of its policy itself, so that a pack has it too.
    "Content-Security-Policy": "frame-ancestors 'none'",
    # The first address holds the token.
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_CHANGE: TypeAdapter[Change] = TypeAdapter(Change)


class _Handler(JupyterHandler):
    """Jupyter's own checks of the token, the cookie and the origin apply."""

    @property
    def term(self) -> Term:
        term: Term = self.settings["term"]
        return term

    def write_error(self, status_code: int, **kwargs: Any) -> None:
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        self.finish(self._reason)


class _Page(_Handler):
    @web.authenticated
    def get(self) -> None:
        setup = {"gradebook": self.term.identity(), "marker": user_name()}
        self.xsrf_token  # noqa: B018  # Asking for it sets its cookie.
        self.write(render_page(setup))


class _Query(BaseModel):
    place: Json[Place] = Place("", "", "")
    attempts: Json[list[AttemptId]] = [0]
    marker: str = ""


class _Data(_Handler):
    @web.authenticated
    def get(self, kind: str) -> None:
        desk = Desk(self.term)
        try:
            asked = _Query.model_validate(
                {name: self.get_argument(name) for name in self.request.arguments}
            )
            answers: dict[str, Callable[[], object]] = {
                "overview": desk.overview,
                "flags": desk.flags,
                "queue": lambda: desk.queue(asked.place, asked.marker),
                "card": lambda: desk.card(asked.place, asked.attempts),
                "paper": lambda: desk.paper(asked.attempts[0]),
            }
            self._answer(answers[kind]())
        except (Missing, LookupError, ValidationError):
            self.send_error(404)

    @web.authenticated
    def post(self, _: str) -> None:
        try:
            change = _CHANGE.validate_json(self.request.body)
            self.settings["publisher"].start()
            outcome = apply(self.term, change)
        except ValidationError:
            self.send_error(400)
        except sqlite3.OperationalError:  # A full disk, say. The page will try again.
            self.send_error(503)
        else:
            self.settings["publisher"].nudge()
            self._answer({"outcome": outcome})

    def _answer(self, data: object) -> None:
        self.set_header("Content-Type", "application/json")
        self.write(json.dumps(data))


class _Plain(web.RequestHandler):
    def initialize(self, status: int, text: str) -> None:
        self._answer = status, text

    def check_xsrf_cookie(self) -> None:
        """Nothing is changed here."""

    def prepare(self) -> None:
        self.set_status(self._answer[0])
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        self.finish(self._answer[1])


def application(term: Term, token: str, publisher: Publisher) -> web.Application:
    quiet = logging.Logger("marking", logging.ERROR)
    identity = IdentityProvider(log=quiet, token=token, cookie_options={"path": "/"})
    no_token = "Open the address that `autograder mark` printed, with its token."
    switched_off = "Only marking is done here. Use `autograder` to release, grade and export."
    routes: list[Any] = [
        (r"/", _Page),
        (r"/data/(\w+)", _Data),
        (r"/here", _Plain, {"status": 200, "text": "autograder mark"}),
        (r"/login", _Plain, {"status": 403, "text": no_token}),
        (r".*", _Plain, {"status": 404, "text": switched_off}),
    ]
    return web.Application(
        routes,
        base_url="/",
        login_url="/login",
        cookie_secret=secrets.token_bytes(32),
        xsrf_cookies=True,
        headers=_HEADERS,
        identity_provider=identity,
        authorizer=AllowAllAuthorizer(log=quiet, identity_provider=identity),
        allow_remote_access=False,
        allow_unauthenticated_access=False,
        log_function=lambda _: None,
        term=term,
        publisher=publisher,
    )


def _bind(port: int, folder: GradingFolder) -> list[socket.socket]:
    """A browser keeps unsent marks by the port, so a folder has the same one whenever it can."""
    if not port:
        with contextlib.suppress(OSError):
            return netutil.bind_sockets(20_000 + zlib.crc32(bytes(folder.root)) % 10_000, _LOOPBACK)
    try:
        return netutil.bind_sockets(port, _LOOPBACK)
    except OSError as error:
        raise GraderError(f"Port {port} cannot be used: {error.strerror}.") from None


def serve(folder: GradingFolder, course: Course, port: int, ready: Callable[[str], None]) -> None:
    """Until interrupted. `ready` is given the address; port 0 takes one that is free."""
    sockets, token = _bind(port, folder), secrets.token_hex(24)
    address = f"http://{_LOOPBACK}:{sockets[0].getsockname()[1]}/"
    publisher = Publisher(folder.root, course.root)

    async def run(term: Term) -> None:
        httpserver.HTTPServer(application(term, token, publisher)).add_sockets(sockets)
        write_signpost(folder, address)
        ready(f"{address}?token={token}")
        await asyncio.Event().wait()

    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    with (
        open_record(folder.database) as record,
        contextlib.suppress(KeyboardInterrupt),
    ):
        asyncio.run(run(Term(course, folder, record, Policy())))
    write_signpost(folder)
    publisher.finish()
