"""Three weeks by token: individual work, teamwork and blind marking.

They always run on the tests' own server. They also run on a real Moodle, if MOODLE_TEST_SITE is
its address and MOODLE_TEST_TOKENS is JSON with the mobile service's tokens of "teacher" and of
"s01" to "s05". That site needs one unused course, like the one in `moodle_server.py`.
"""

import json
import os
import time

import pytest

from autograder.lms.moodle_site import MoodleSite
from tests.sites.moodle_server import MoodleServer
from tests.term.small_course import SmallCourse

DAY = 86_400


class Week:
    """One assignment, as its teacher and its students reach it."""

    def __init__(self, root, address, tokens, name):
        self.course, self.name = SmallCourse(root), name
        self.sites = {who: MoodleSite(address, token) for who, token in tokens.items()}
        self.teacher = self.sites["teacher"]
        offered = self.teacher.assignments(self.teacher.courses()[0].id)
        self.number, self.id = next(
            (number, each.id) for number, each in enumerate(offered, 1) if each.name == name.title()
        )
        self.course.run(f"connect {address} --platform moodle", typed="1\n")
        self.course.run(f"connect --assignment {name}", typed=f"{self.number}\n")

    def user(self, who):
        return self.sites[who].call("core_webservice_get_site_info")["userid"]

    def upload(self, who, name, data):
        site = self.sites[who]
        address = f"{site.address}/webservice/upload.php"
        reply = site.connection.post(address, {"token": site.token}, files={"f": (name, data)})
        return reply.json()[0]["itemid"]

    def hand_in(self, who, kind="right", submit=False):
        self.course.hand_in("sent.ipynb", self.name, kind, f"It grows, says {who}.")
        item = self.upload(who, "my work.ipynb", (self.course.root / "sent.ipynb").read_bytes())
        work = {"assignmentid": self.id, "plugindata[files_filemanager]": item}
        assert not self.sites[who].call("mod_assign_save_submission", work)
        if submit:
            agreed = {"assignmentid": self.id, "acceptsubmissionstatement": 1}
            assert not self.sites[who].call("mod_assign_submit_for_grading", agreed)

    def mark_in_moodle(self, who, mark, comment, file):
        editor = "plugindata[assignfeedbackcomments_editor]"
        self.teacher.call(
            "mod_assign_save_grade",
            {"assignmentid": self.id, "userid": self.user(who), "grade": mark, "attemptnumber": -1}
            | {"addattempt": 0, "workflowstate": "", "applytoall": 0}
            | {f"{editor}[text]": comment, f"{editor}[format]": 1}
            | {"plugindata[files_filemanager]": self.upload("teacher", file, b"By the staff.")},
        )

    def seen_by(self, who):
        """The mark, the comment and the files that this student's own token opens."""
        site = self.sites[who]
        feedback = site.feedback(0, self.id, f"user{self.user(who)}")
        files = {file.name: site.fetch(file).decode() for file in feedback.files}
        return feedback.mark, feedback.comment, files

    def marks(self):
        return {who: self.seen_by(who)[0] for who in self.sites if who != "teacher"}

    def authors_seen_by(self, who):
        pages = "".join(self.seen_by(who)[2].values())
        return {each for each in self.sites if f"says {each}" in pages}


@pytest.fixture(params=["own server", "real Moodle"])
def week(request, tmp_path, monkeypatch):
    if request.param == "own server":
        server = request.getfixturevalue("moodle")
        address, tokens = server.address, MoodleServer.TOKENS
    elif address := os.environ.get("MOODLE_TEST_SITE"):
        tokens = json.loads(os.environ["MOODLE_TEST_TOKENS"])
    else:
        pytest.skip("MOODLE_TEST_SITE is not set")
    monkeypatch.setenv("AUTOGRADER_TOKEN", tokens["teacher"])
    return lambda name: Week(tmp_path, address, tokens, name)


def address(who):
    return f"{who}@example.org"


def test_individual_work_with_lateness_a_draft_and_a_mark_raised_in_moodle(week):
    """It was due 25 hours ago. s02 gets an extension, and s03 has an override."""
    week = week("double")
    course = week.course
    course.write("deadlines.toml", "[assignments.double]\npenalty_per_day = 10\n")
    extension = {"userids[0]": week.user("s02"), "dates[0]": int(time.time()) + DAY}
    week.teacher.call("mod_assign_save_user_extensions", {"assignmentid": week.id} | extension)
    for who, kind in {"s01": "right", "s02": "half", "s03": "right"}.items():
        week.hand_in(who, kind, submit=True)
    week.hand_in("s04", "wrong")

    assert "4 submissions, 4 new or changed" in course.run("pull double")
    assert "4 submissions, 0 new or changed" in course.run("pull")
    assert "There is nothing to send." in course.run("push double --yes")
    for who in ("s01", "s02", "s03", "s04"):
        course.mark(address(who), "double", 4)
    preview = course.run("push double")
    assert "no mark → 80" in preview
    assert "draft" in preview
    assert set(week.marks().values()) == {None}

    assert "Sent 3, and read them back." in course.run("push double --yes")
    expected = {"s01": 80, "s02": 60, "s03": 100, "s04": None, "s05": None}
    assert week.marks() == expected
    assert [week.authors_seen_by(who) for who in expected] == [
        {"s01"},
        {"s02"},
        {"s03"},
        set(),
        set(),
    ]
    assert "2 days late" in week.seen_by("s01")[1]
    assert "There is nothing to send." in course.run("push double --yes")

    comment = '<p>See <a href="https://example.org/notes">the notes</a>.</p>'
    week.mark_in_moodle("s01", 95, comment, "notes.txt")
    week.hand_in("s04", submit=True)
    assert "work of theirs that is not here" in course.run("push double --yes")
    course.run("pull double")
    assert "95 there, 80 here" in course.run("push double --yes")
    assert week.marks() == expected | {"s01": 95, "s04": 80}

    course.run("push double --yes --adopt s01@example.org")
    mark, kept, files = week.seen_by("s01")
    assert (mark, kept, files["notes.txt"], len(files)) == (95, comment, "By the staff.", 2)


def test_teamwork(week):
    """s01 and s02 are a team, s03 and s04 are another, and s05 is in none."""
    week = week("triple")
    week.hand_in("s02")
    week.hand_in("s05", "wrong")
    week.course.run("pull triple")
    week.course.mark(address("s01"), "triple", 4)
    week.course.mark(address("s05"), "triple", 0)
    week.course.run("push triple --yes")
    assert week.marks() == {"s01": 100, "s02": 100, "s03": None, "s04": None, "s05": 0}
    seen = [week.authors_seen_by(who) for who in week.marks()]
    assert seen == [{"s02"}, {"s02"}, set(), set(), {"s05"}]


def test_blind_marking(week):
    """s03 and s04 are namesakes."""
    week = week("quadruple")
    week.hand_in("s03")
    week.hand_in("s04", "wrong")
    assert "Synthetic" not in week.course.run("pull quadruple")
    assert "example.org" not in (week.course.grading / "grades.csv").read_text()
    for who, points in {"s03": 4, "s04": 0}.items():
        week.course.mark(f"user{week.user(who)}", "quadruple", points)
    week.course.run("push quadruple --yes")

    week.teacher.call("mod_assign_reveal_identities", {"assignmentid": week.id})
    assert "0 new or changed" in week.course.run("pull quadruple")
    week.course.run("push quadruple --yes")
    assert week.marks() == {"s01": None, "s02": None, "s03": 100, "s04": 0, "s05": None}
    assert [week.authors_seen_by(who) for who in ("s03", "s04")] == [{"s03"}, {"s04"}]
    grades = week.course.grades("quadruple")
    assert (len(grades), grades[address("s04")], grades[address("s01")]) == (5, 0, "missing")
