"""A week with Canvas by token, on a server that also fails as a real one may."""

import pytest

from autograder.lms import site
from autograder.sandbox import probe
from autograder.sandbox.guard.policy import Gap
from tests.sites.canvas_server import TEST_STUDENT, TOKEN
from tests.sites.server import Reply, Server
from tests.term.small_course import SmallCourse

LATE = {"time": "2026-03-07T18:00:00Z", "late": True, "seconds_late": 90_000}


@pytest.fixture
def course(tmp_path, canvas, monkeypatch):
    monkeypatch.setenv(site.TOKEN_VARIABLE, TOKEN)
    course = SmallCourse(tmp_path)
    course.write("deadlines.toml", "[assignments.double]\npenalty_per_day = 10\n")
    assert "1. Synthetic course" in course.run(f"connect {canvas.address}", typed="Canvas\n1\n")
    assert "1. Lab 1" in course.run("connect --assignment double", typed="1\n")
    return course


def work(course, kind="right", name="double"):
    course.hand_in("sent.ipynb", name, kind, "YOUR ANSWER HERE")
    return (course.root / "sent.ipynb").read_bytes()


def marks(canvas):
    scores = {user: each["entered_score"] for user, each in canvas.submissions.items()}
    return {user: score for user, score in scores.items() if score is not None}


def comments(canvas):
    return [len(canvas.submissions[user]["submission_comments"]) for user in (101, 102, 103)]


def test_a_week_ends_right_though_the_site_is_busy_slow_and_cut_off(course, canvas, monkeypatch):
    for user in (101, 104, TEST_STUDENT):
        canvas.hand_in(user, work(course))
    canvas.hand_in(102, work(course, "half"))
    canvas.hand_in(103, work(course), **LATE)
    canvas.submissions[104]["excused"] = True
    canvas.fail("users", Reply(b"", 429, [("Retry-After", "0")]))
    canvas.fail("submissions", Reply(b"403 Forbidden (Rate Limit Exceeded)", 403))
    canvas.fail("late_policy", "slow")
    canvas.fail("/files/3", "cut", times=3)
    monkeypatch.setattr(site, "TIMEOUT", 1)
    assert "Run the same command again" in course.run("pull", fails=True)
    monkeypatch.setattr(site, "TIMEOUT", 60)
    course.run("pull")
    assert course.grades() == {"101": 6, "102": 2, "103": 4, "104": "excused", "105": "missing"}

    canvas.requests.clear()
    course.run("pull")
    course.run("push")
    assert {(r.method, r.path.split("/")[1]) for r in canvas.requests} == {("GET", "api")}

    canvas.fail("'PUT', '/api/v1/courses/7/assignments/9/submissions/102", "cut")
    assert "Run the same command again" in course.run("push --yes", fails=True)
    assert "Sent 1, and read them back." in course.run("push --yes")
    assert (marks(canvas), comments(canvas)) == ({101: 12, 102: 4, 103: 8}, [1, 1, 1])
    assert "There is nothing to send." in course.run("push --yes")

    canvas.hand_in(102, work(course), "2026-03-06T16:30:00Z")
    canvas.submissions[101]["entered_score"] = 15.0
    course.run("pull")
    assert "15 there, 12 here" in course.run("push --yes")
    assert (marks(canvas), comments(canvas)) == ({101: 15, 102: 12, 103: 8}, [1, 2, 1])
    course.run("push --yes --overwrite s01")
    assert (marks(canvas)[101], comments(canvas)) == (12, [1, 2, 1])
    kept = (path.read_bytes() for path in course.root.rglob("*") if path.is_file())
    assert not any(TOKEN.encode() in data for data in kept)


def test_lateness_costs_nothing_here_when_canvas_deducts_for_it(course, canvas):
    canvas.late_policy = {"late_submission_deduction_enabled": True}
    canvas.hand_in(101, work(course), **LATE)
    course.run("pull")
    assert course.grades()["101"] == 6
    assert "its own late policy applies" in course.feedback("101")


def test_a_groups_different_marks_are_held_until_canvas_keeps_them_apart(course, canvas):
    canvas.assignment["group_category_id"] = 3
    canvas.hand_in(101, work(course), group={"id": 102, "name": "Team A"})
    canvas.hand_in(102, work(course), group={"id": 102, "name": "Team A"}, **LATE)
    course.run("pull")
    assert "Assign grades to each student individually" in course.run("push --yes")
    assert not marks(canvas)
    canvas.assignment["grade_group_students_individually"] = True
    course.run("push --yes")
    assert marks(canvas) == {101: 12, 102: 8}


def test_another_assignments_work_is_not_taken(course, canvas):
    canvas.hand_in(101, work(course, name="triple"))
    assert "connect --assignment double" in course.run("pull", fails=True)


def test_an_assignment_with_no_work_yet_is_no_error(course):
    assert "No work needed grading." in course.run("pull")
    assert "Run `autograder pull`" in course.run("push", fails=True)


def test_the_token_stays_behind_when_a_file_is_on_another_host(course, canvas):
    with Server() as storage:
        data = work(course)
        canvas.hand_in(101, data)
        storage.fail("/file", Reply(data))
        canvas.fail("/files/0", Reply(b"", 302, [("Location", f"{storage.address}/file")]))
        course.run("pull")
    assert course.grades()["101"] == 6
    assert len(storage.requests) == 1
    assert TOKEN not in repr(storage.requests)


def test_an_expired_token_is_named_and_no_error_shows_a_token(course, canvas, monkeypatch):
    canvas.fail("assignments/9", Reply(f"Bad request with {TOKEN}".encode(), 400))
    assert "Bad request with [token]" in course.run("pull", fails=True)
    monkeypatch.setenv(site.TOKEN_VARIABLE, "an-old-one")
    assert "may have expired" in course.run("pull", fails=True)


def test_a_machine_that_may_not_grade_keeps_what_it_fetched(course, canvas, monkeypatch):
    canvas.hand_in(101, work(course))
    with monkeypatch.context() as patch:
        patch.delenv("AUTOGRADER_UNCONFINED")
        patch.setattr(probe, "gaps", lambda _: [Gap.READ])
        assert "--build autograder grade\nThe work is kept" in course.run("pull", fails=True)
    course.run("grade")
    course.run("push --yes")
    assert list(marks(canvas)) == [101]
