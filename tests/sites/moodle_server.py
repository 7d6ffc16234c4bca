"""The replies of a real Moodle's web service, less the fields that nothing reads.

Its one course has three assignments out of 100, which take files and give feedback as comments and
files. Double was due 25 hours ago, has drafts, and has an override that gives s03 another week.
Triple is teamwork: s01 is with s02, and s03 with s04. Quadruple is blind. Each synthetic student's
address is like s01@example.org, and s03 and s04 have one name.
"""

import time
from itertools import count
from typing import ClassVar

from tests.sites.server import Reply, Server

USERS = {"teacher": 3, "s01": 4, "s02": 5, "s03": 6, "s04": 7, "s05": 8}
TEAMS = {4: 4, 5: 4, 6: 5, 7: 5}
"""Moodle's numbers for teams overlap with those for people."""


class MoodleServer(Server):
    TOKENS: ClassVar = {who: f"synthetic-token-of-{who}" for who in USERS}

    def __init__(self):
        super().__init__()
        self.clock = count(int(time.time()))
        self.week_on = next(self.clock) + 7 * 86_400
        configs = [
            {"plugin": plugin, "subtype": "assignfeedback", "name": "enabled", "value": "1"}
            for plugin in ("comments", "file")
        ]
        plain = {"grade": 100, "configs": configs, "duedate": self.week_on}
        flags = "teamsubmission blindmarking revealidentities markingworkflow submissiondrafts"
        plain |= dict.fromkeys(flags.split(), 0)
        due = next(self.clock) - 25 * 3600
        self.assignments = {
            1: plain | {"id": 1, "name": "Double", "duedate": due, "submissiondrafts": 1},
            2: plain | {"id": 2, "name": "Triple", "teamsubmission": 1},
            3: plain | {"id": 3, "name": "Quadruple", "blindmarking": 1},
        }
        self.items, self.submissions, self.grades, self.extensions = [], {}, {}, {}
        self.locked = set()

    def answer(self, request):
        fields = request.fields
        token = fields.get("wstoken") or fields.get("token")
        who = next((who for who, each in self.TOKENS.items() if each == token), None)
        if who is None:
            message = "Invalid token - token not found"
            return {
                "exception": "moodle_exception",
                "errorcode": "invalidtoken",
                "message": message,
            }
        if request.path == "/webservice/upload.php":
            self.items.append(request.files)
            return [{"itemid": len(self.items) - 1, "filename": name} for name in request.files]
        if request.path.startswith("/webservice/pluginfile.php/"):
            item, number = map(int, request.path.split("/")[-2:])
            return Reply(list(self.items[item].values())[number])
        ids = (fields.get(name) for name in ("assignid", "assignmentid", "assignmentids[0]"))
        assignment = self.assignments.get(int(next(filter(None, ids), 0)))
        function = getattr(self, fields["wsfunction"].removeprefix("mod_assign_"))
        return function(assignment, int(fields.get("userid", USERS[who])), fields)

    def _files(self, item):
        files = [
            {"filename": name, "filepath": "/", "filesize": len(data)}
            | {"fileurl": f"{self.address}/webservice/pluginfile.php/{item}/{number}"}
            for number, (name, data) in enumerate(self.items[int(item)].items())
        ]
        return {"type": "file", "fileareas": [{"files": files}]}

    def core_webservice_get_site_info(self, assignment, user, fields):
        return {"userid": user}

    def get_assignments(self, assignment, user, fields):
        offered = list(self.assignments.values())
        return {"courses": [{"id": 2, "fullname": "Synthetic course", "assignments": offered}]}

    def list_participants(self, assignment, user, fields):
        is_blind = assignment["blindmarking"] and not assignment["revealidentities"]
        people = []
        for who, id_ in list(USERS.items())[1:]:
            name = f"Synthetic {who.replace('s04', 's03').title()}"
            person = {"id": id_, "fullname": name, "email": f"{who}@example.org"}
            person = {"id": id_, "fullname": f"Participant {id_ + 20}"} if is_blind else person
            if assignment["teamsubmission"] and id_ in TEAMS:
                person |= {"groupid": TEAMS[id_], "groupname": f"Team {TEAMS[id_] - 3}"}
            people.append(person)
        return people[int(fields["skip"]) :][: int(fields["limit"])]

    def get_participant(self, assignment, user, fields):
        return {"duedate": self.week_on if user == USERS["s03"] else assignment["duedate"]}

    def get_submissions(self, assignment, user, fields):
        theirs = [each for key, each in self.submissions.items() if key[0] == assignment["id"]]
        return {"assignments": [{"submissions": theirs}] if theirs else []}

    def get_user_flags(self, assignment, user, fields):
        flags = self.extensions.get(assignment["id"])
        return {"assignments": [{"userflags": flags}] if flags else []}

    def save_user_extensions(self, assignment, user, fields):
        flag = {"userid": int(fields["userids[0]"]), "extensionduedate": int(fields["dates[0]"])}
        self.extensions.setdefault(assignment["id"], []).append(flag)
        return []

    def save_submission(self, assignment, user, fields):
        user, team = (0, TEAMS.get(user, 0)) if assignment["teamsubmission"] else (user, 0)
        self.submissions[assignment["id"], user, team] = {
            "userid": user,
            "groupid": team,
            "timemodified": next(self.clock),
            "status": "draft" if assignment["submissiondrafts"] else "submitted",
            "plugins": [self._files(fields["plugindata[files_filemanager]"]), {"type": "comments"}],
        }
        return []

    def submit_for_grading(self, assignment, user, fields):
        change = {"status": "submitted", "timemodified": next(self.clock)}
        self.submissions[assignment["id"], user, 0] |= change
        return []

    def reveal_identities(self, assignment, user, fields):
        assignment["revealidentities"] = 1
        return []

    def save_grade(self, assignment, user, fields):
        """A mark that is locked in the gradebook is dropped with no error."""
        text = fields["plugindata[assignfeedbackcomments_editor][text]"]
        comment = {"type": "comments", "editorfields": [{"text": text}]}
        if user not in self.locked:
            self.grades[assignment["id"], user] = {
                "grade": {"grade": f"{float(fields['grade']):.5f}"},
                "plugins": [comment, self._files(fields["plugindata[files_filemanager]"])],
            }

    def get_submission_status(self, assignment, user, fields):
        feedback = self.grades.get((assignment["id"], user))
        return {"feedback": feedback} if feedback else {}
