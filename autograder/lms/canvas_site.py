"""Canvas's API, through the canvasapi library."""

import contextlib
import tempfile
import warnings
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

import canvasapi
from canvasapi import exceptions
from canvasapi.assignment import Assignment
from canvasapi.course import Course
from canvasapi.upload import Uploader

from autograder.grades.people import CANVAS
from autograder.lms.site import (
    EXPIRED,
    Activity,
    Choice,
    Feedback,
    Message,
    Participant,
    RemoteFile,
    Site,
    is_our_page,
)
from autograder.model.errors import GraderError
from autograder.store.facts import Enrolled


@contextlib.contextmanager
def _in_plain_words() -> Iterator[None]:
    try:
        yield
    except exceptions.InvalidAccessToken:
        raise GraderError(EXPIRED) from None
    except (exceptions.CanvasException, ValueError) as error:
        raise GraderError(f"Canvas refuses, or the site is not Canvas: {error!s:.300}") from None


class CanvasSite(Site):
    name = "canvas"

    def __init__(self, address: str, token: str) -> None:
        super().__init__(address, token)
        with warnings.catch_warnings(action="ignore"):  # Of plain HTTP, which is only on loopback.
            self._canvas = canvasapi.Canvas(address, token)
        # The library has no setting for a timeout or for retries.
        self._requester = self._canvas._Canvas__requester
        self._requester._session = self.connection

    def _course(self, course: int) -> Course:
        return Course(self._requester, {"id": course})

    @_in_plain_words()
    def courses(self) -> list[Choice]:
        found = self._canvas.get_courses(enrollment_state="active")
        return [Choice(course.id, course.name) for course in found if hasattr(course, "name")]

    @_in_plain_words()
    def assignments(self, course: int) -> list[Choice]:
        return [Choice(each.id, each.name) for each in self._course(course).get_assignments()]

    @_in_plain_words()
    def activity(self, course: int, assignment: int) -> Activity:
        found = self._course(course).get_assignment(assignment)
        is_in_points = found.points_possible and found.grading_type not in (
            "pass_fail",
            "not_graded",
        )
        obstacle = "" if is_in_points else "It is not graded in points. Set it to points."
        is_shared = bool(found.group_category_id) and not found.grade_group_students_individually
        return Activity(assignment, found.name, found.points_possible or 0, obstacle, is_shared)

    def participants(self, course: int, assignment: int) -> Iterator[Participant]:
        with _in_plain_words():
            found = self._course(course).get_assignment(assignment)
            if getattr(found, "anonymize_students", False):
                raise GraderError(
                    "Canvas hides this assignment's students. Grade its download for now, and "
                    "pull it once anonymous grading is off."
                )
            users = self._course(course).get_users(enrollment_type=["student"], include=["email"])
            people, deducts = {user.id: user for user in users}, self._deducts(course)
            for sent in found.get_submissions(include=["group"]):
                if sent.user_id in people:  # Its own "Test Student" is not.
                    yield _participant(people[sent.user_id], sent, deducts)

    def _deducts(self, course: int) -> bool:
        try:
            return bool(self._course(course).get_late_policy().late_submission_deduction_enabled)
        except exceptions.ResourceDoesNotExist:
            return False

    def fetch(self, file: RemoteFile) -> bytes:
        """Files may be on another host, whose address then needs no token."""
        is_site = self.connection.is_site(file.url)
        headers = {"Authorization": f"Bearer {self.token}"} if is_site else {}
        response = self.connection.get(file.url, headers=headers)
        if not response.ok or len(response.content) != file.size:
            raise GraderError(f"Canvas did not give {file.name} whole. Run the same command again.")
        return response.content

    def _submission(self, course: int, assignment: int, key: str, **options: Any) -> Any:
        found = Assignment(self._requester, {"id": assignment, "course_id": course})
        return found.get_submission(key, **options)

    @_in_plain_words()
    def feedback(self, course: int, assignment: int, key: str) -> Feedback:
        """The mark before Canvas's own late penalty, and the last comment that has our page."""
        found = self._submission(course, assignment, key, include=["submission_comments"])
        ours = [
            Feedback(found.entered_score, comment["comment"], (RemoteFile(file["display_name"]),))
            for comment in found.submission_comments
            for file in comment.get("attachments", [])
            if is_our_page(file["display_name"]) and str(comment["author_id"]) != key
        ]
        return ours[-1] if ours else Feedback(found.entered_score)

    @_in_plain_words()
    def send(self, course: int, assignment: int, key: str, before: Feedback, new: Message) -> None:
        """One request sets the mark and adds the comment with its file, so a cut splits nothing."""
        path = f"courses/{course}/assignments/{assignment}/submissions/{key}"
        change: dict[str, Any] = {"submission": {"posted_grade": new.mark}}
        if new.page_name not in (file.name for file in before.files):
            with tempfile.TemporaryDirectory() as folder:
                Path(folder, new.page_name).write_bytes(new.page)
                uploader = Uploader(
                    self._requester, f"{path}/comments/files", Path(folder, new.page_name)
                )
                is_stored, file = uploader.start()
            if not is_stored:
                raise GraderError(
                    "Canvas did not take a feedback page. Run the same command again."
                )
            change["comment"] = {"text_comment": new.comment, "file_ids": [file["id"]]}
        self._submission(course, assignment, key).edit(**change)


def _participant(user: Any, sent: Any, deducts: bool) -> Participant:
    ids = {title: getattr(user, title, None) for title in ("sis_user_id", "login_id", "email")}
    known = {CANVAS: str(user.id)} | {title: id_ for title, id_ in ids.items() if id_}
    group = getattr(sent, "group", None) or {}
    team = Choice(group["id"], group["name"]) if group.get("id") else None
    found = Participant(str(user.id), Enrolled(known, user.name), team, deducts_itself=deducts)
    if sent.submitted_at:
        found.state, found.changed_at = "submitted", datetime.fromisoformat(sent.submitted_at)
        # Canvas's own reckoning has its overrides, and a teacher's changes to the status.
        if sent.cached_due_date or sent.late_policy_status:
            found.seconds_late = sent.seconds_late if sent.late else 0
        found.files = [RemoteFile(f.display_name, f.url, f.size) for f in sent.attachments]
        found.files += [RemoteFile("text.html", text=sent.body)] if sent.body else []
    if sent.excused:
        found.state = "excused"
    return found
