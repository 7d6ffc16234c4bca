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
from dataclasses import replace
from typing import Any

from jupyter_core.paths import secure_write
from jupyter_server.auth import AllowAllAuthorizer, IdentityProvider
from jupyter_server.base.handlers import JupyterHandler
from platformdirs import user_cache_path
from pydantic import BaseModel, Field, Json, TypeAdapter, ValidationError
from tornado import httpserver, netutil, web

from autograder.commands.term import Term
from autograder.course.folder import Course
from autograder.grades.answers import Place
from autograder.grades.policy import Policy, load_policy
from autograder.lms.nbgrader import with_late_plugin
from autograder.marking import students
from autograder.marking.changes import AttemptId, Change, apply
from autograder.marking.desk import Desk, Missing
from autograder.marking.page import render_page
from autograder.marking.publisher import Publisher
from autograder.model.errors import GraderError
from autograder.report.signpost import write_signpost
from autograder.store.facts import user_name
from autograder.store.folder import GradingFolder, digest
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
    assignment: str = ""
    student: str = ""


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
                "find": lambda: students.find(desk.ledger, asked.student),
                "student": lambda: students.student(
                    self._with_policy(), asked.assignment, asked.student
                ),
            }
            self._answer(answers[kind]())
        except (Missing, LookupError, ValidationError):
            self.send_error(404)
        except GraderError as error:
            self._answer({"error": str(error)})

    def _with_policy(self) -> Term:
        """Marking needs no late policy. A student's total does, as the file now has it."""
        course = self.term.course
        policy = with_late_plugin(load_policy(course.deadlines_file), course)
        return replace(self.term, policy=policy)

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


def application(term: Term, token: str, secret: str, publisher: Publisher) -> web.Application:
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
        cookie_secret=secret,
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


class _Door(BaseModel):
    """What a folder's server keeps between runs, so that an open page finds it again.

    A browser keeps unsent marks by the port, and the secret signs its cookie.
    """

    port: int
    secret: str = Field(default_factory=lambda: secrets.token_hex(32), min_length=64)


def _open_door(
    folder: GradingFolder, port: int, warn: Callable[[str], None]
) -> tuple[list[socket.socket], str]:
    """The sockets and the secret. Only the user can read the file that keeps them."""
    path = user_cache_path("initlab") / "marking" / f"{digest(str(folder.root))}.json"
    try:
        door = _Door.model_validate_json(path.read_bytes())
    except (OSError, ValidationError):
        door = _Door(port=20_000 + zlib.crc32(bytes(folder.root)) % 10_000)
    door.port = port or door.port
    for tried in [port] if port else range(door.port, min(door.port + 20, 2**16)):
        try:
            sockets = netutil.bind_sockets(tried, _LOOPBACK)
            break
        except OSError as error:
            cause = error.strerror
    else:
        raise GraderError(f"Port {door.port} cannot be used: {cause}.")
    if tried != door.port:
        warn(
            f"Port {door.port} is taken, so this is at {tried}. If marks wait in a page at "
            f'{door.port}, press "Save my marks" there, and give that file to --merge.'
        )
    with contextlib.suppress(OSError, RuntimeError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with secure_write(str(path)) as file:
            file.write(door.model_dump_json())
    return sockets, door.secret


def serve(
    folder: GradingFolder,
    course: Course,
    port: int,
    ready: Callable[[str], None],
    warn: Callable[[str], None],
) -> None:
    """Until interrupted. `ready` is given the address; port 0 is the one that was used last."""
    (sockets, secret), token = _open_door(folder, port, warn), secrets.token_hex(24)
    address = f"http://{_LOOPBACK}:{sockets[0].getsockname()[1]}/"
    publisher = Publisher(folder.root, course.root)

    async def run(term: Term) -> None:
        httpserver.HTTPServer(application(term, token, secret, publisher)).add_sockets(sockets)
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
