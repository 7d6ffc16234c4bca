"""Canvas's API as it is documented and recorded, less the fields that nothing reads.

Its one course has one assignment out of 20, and five synthetic students. Lists come two to a page.
"""

from tests.sites.server import Reply, Server

TOKEN = "1~synthetic-canvas-token"
COURSE, ASSIGNMENT = "/api/v1/courses/7", "/api/v1/courses/7/assignments/9"
TEACHER, TEST_STUDENT = 1, 99


class CanvasServer(Server):
    def __init__(self):
        super().__init__()
        self.assignment = {"id": 9, "course_id": 7, "name": "Lab 1", "points_possible": 20.0}
        self.assignment |= {"grading_type": "points", "group_category_id": None}
        self.assignment |= {"grade_group_students_individually": False}
        self.users = [
            {
                "id": 100 + n,
                "name": f"Synthetic S0{n}",
                "sis_user_id": f"s0{n}",
                "login_id": f"l{n}",
            }
            for n in range(1, 6)
        ]
        self.submissions = {
            id_: {"user_id": id_, "assignment_id": 9, "submission_comments": []}
            | dict.fromkeys(["submitted_at", "body", "excused", "entered_score"])
            | {"late": False, "seconds_late": 0, "late_policy_status": None}
            | {"cached_due_date": "2026-03-06T17:00:00Z", "group": {"id": None, "name": None}}
            for id_ in [*(user["id"] for user in self.users), TEST_STUDENT]
        }
        self.files, self.late_policy = [], None

    def keep(self, name, data):
        self.files.append(({"id": len(self.files), "display_name": name, "size": len(data)}, data))
        file = self.files[-1][0]
        file["url"] = f"{self.address}/files/{file['id']}/download"
        return file

    def hand_in(self, user, data, time="2026-03-06T16:00:00Z", **more):
        file = self.keep("double.ipynb", data)
        self.submissions[user] |= {"submitted_at": time, "attachments": [file], **more}

    def _page(self, request, items):
        page = int(request.fields.get("page", 1))
        link = f'<{self.address}{request.path}?page={page + 1}>; rel="next"'
        return Reply(
            items[2 * page - 2 : 2 * page], 200, [("Link", link)] * (2 * page < len(items))
        )

    def answer(self, request):
        path, fields = request.path, request.fields
        if path == "/upload":
            return self.keep(*next(iter(request.files.items())))
        if request.headers.get("Authorization") != f"Bearer {TOKEN}":
            error = {"errors": [{"message": "Invalid access token."}]}
            return Reply(error, 401, [("WWW-Authenticate", 'Bearer realm="canvas-lms"')])
        if path.startswith("/files/"):
            return Reply(self.files[int(path.split("/")[2])][1])
        lists = {
            "/api/v1/courses": [{"id": 7, "name": "Synthetic course"}],
            f"{COURSE}/assignments": [self.assignment],
            f"{COURSE}/search_users": self.users,
            f"{COURSE}/users": self.users,
            f"{ASSIGNMENT}/submissions": list(self.submissions.values()),
        }
        if path in lists:
            return self._page(request, lists[path])
        if path == ASSIGNMENT:
            return self.assignment
        if path == f"{COURSE}/late_policy":
            return {"late_policy": self.late_policy} if self.late_policy else Reply({}, 404)
        if path.endswith("/comments/files"):
            return {"upload_url": f"{self.address}/upload", "upload_params": {"key": "synthetic"}}
        submission = self.submissions[int(path.removeprefix(f"{ASSIGNMENT}/submissions/"))]
        if request.method == "PUT":
            submission["entered_score"] = float(fields["submission[posted_grade]"])
            if "comment[text_comment]" in fields:
                file = self.files[int(fields["comment[file_ids][]"])][0]
                comment = {"author_id": TEACHER, "comment": fields["comment[text_comment]"]}
                submission["submission_comments"].append(comment | {"attachments": [file]})
        return submission
