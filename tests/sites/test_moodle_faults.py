"""Connecting, and what may go wrong between here and Moodle."""

import pytest

from autograder.lms import moodle_site, site
from autograder.model.errors import GraderError
from tests.sites.server import Reply, Server
from tests.sites.test_moodle_weeks import Week
from tests.term.small_course import SmallCourse


@pytest.fixture
def week(tmp_path, moodle, monkeypatch):
    monkeypatch.setenv(site.TOKEN_VARIABLE, moodle.TOKENS["teacher"])
    return Week(tmp_path, moodle.address, moodle.TOKENS, "double")


def test_a_cut_is_finished_and_a_mark_that_did_not_take_is_named(week, moodle, monkeypatch):
    monkeypatch.setattr(moodle_site, "PAGE_SIZE", 2)
    for who in ("s01", "s03", "s05"):
        week.hand_in(who, submit=True)
    week.course.run("pull")
    for who in ("s01", "s03", "s05"):
        week.course.mark(f"{who}@example.org", "double", 3)
    moodle.fail("save_grade", "cut", times=3)
    assert "Run the same command again" in week.course.run("push --yes", fails=True)
    moodle.locked.add(week.user("s03"))
    said = week.course.run("push --yes", fails=True)
    assert "Sent 1" in said
    assert "s03@example.org" in said.partition("Did not take")[2]
    assert week.marks() == {"s01": 90, "s02": None, "s03": None, "s04": None, "s05": 90}

    for user, status in {week.user("s01"): "reopened", week.user("s05"): "new"}.items():
        change = {"status": status, "plugins": [], "timemodified": next(moodle.clock)}
        moodle.submissions[1, user, 0] |= change
    week.course.run("pull")
    assert list(week.course.grades().values()) == ["flagged", "missing", 9, "missing", "flagged"]


def test_the_token_goes_to_no_other_host(week, moodle):
    week.hand_in("s01", submit=True)
    with Server() as other:
        moodle.fail("get_assignments", Reply(b"", 307, [("Location", other.address)]))
        assert "does not answer as Moodle" in week.course.run("pull", fails=True)
        files = moodle.submissions[1, week.user("s01"), 0]["plugins"][0]["fileareas"][0]["files"]
        files[0]["fileurl"] = f"{other.address}/file"
        assert "where the token must not go" in week.course.run("pull", fails=True)
    assert not other.requests


def test_students_code_cannot_see_the_token(week, moodle):
    course = week.course
    course.set_source("double", "import os\nassert 'synthetic-token' not in str(os.environ)")
    week.hand_in("s01", submit=True)
    course.run("pull")
    assert course.standing("s01@example.org").result.automatic_score == 6


def test_a_typed_token_is_not_shown_or_saved_in_the_course(tmp_path, moodle):
    course, token = SmallCourse(tmp_path), moodle.TOKENS["teacher"]
    line = f"connect {moodle.address}/ --platform moodle"
    assert "autograder connect SITE" in course.run("pull double", fails=True)
    assert "may have expired" in course.run(line, fails=True, typed="old\n")
    said = course.run(line, typed=f" {token} \n1\n")
    assert "no keyring" in said
    assert token not in said + (tmp_path / "platform.json").read_text()
    assert "There is no token" in course.run("pull double", fails=True)


@pytest.mark.parametrize(
    "text", ["http://example.org", "ftp://example.org", "https://a:b@example.org", "", "https://["]
)
def test_an_address_that_would_expose_the_token_is_refused(text):
    with pytest.raises(GraderError, match="https://"):
        site.site_address(text)


def test_an_address_is_https_unless_it_says_otherwise():
    assert site.site_address(" example.org/moodle/ ") == "https://example.org/moodle"
