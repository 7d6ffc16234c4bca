"""Moodle's web service, as its stock mobile service offers it to a teacher."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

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
from autograder.output.formula import as_html
from autograder.store.facts import Enrolled

PAGE_SIZE = 200
_NO_TEAM = Choice(0, "Default group")
_REMEDIES = {
    "invalidtoken": EXPIRED,
    "accessexception": f"{EXPIRED} An administrator must also enable the mobile web service.",
    "userisfilteredout": "Clear the filters on the assignment's list of submissions in Moodle.",
}


class MoodleSite(Site):
    name = "moodle"

    def __init__(self, address: str, token: str) -> None:
        super().__init__(address, token)
        self.connection.repeatable.add("POST")  # Each call that we make only sets a state.

    def _post(self, url: str, data: dict[str, Any], **options: Any) -> Any:
        response = self.connection.post(url, data, allow_redirects=False, **options)
        try:
            reply = response.json()
        except ValueError:
            raise GraderError(
                f"{self.address} does not answer as Moodle's web service does (status "
                f"{response.status_code}). Check the address, and that web services are enabled."
            ) from None
        if isinstance(reply, dict) and (code := reply.get("errorcode")):
            said = reply.get("message") or reply.get("error")
            raise GraderError(_REMEDIES.get(code) or f"Moodle refuses: {said} ({code})")
        return reply

    def call(self, function: str, arguments: dict[str, Any] | None = None) -> Any:
        """Text comes back as it is stored, so that it can be sent back unharmed."""
        data = {"wstoken": self.token, "wsfunction": function, "moodlewsrestformat": "json"}
        data |= {"moodlewssettingraw": "1", "moodlewssettingfileurl": "0"}
        return self._post(f"{self.address}/webservice/rest/server.php", data | (arguments or {}))

    def _courses(self, *ids: int) -> list[dict[str, Any]]:
        wanted = {f"courseids[{at}]": id_ for at, id_ in enumerate(ids)}
        return list(self.call("mod_assign_get_assignments", wanted)["courses"])

    def courses(self) -> list[Choice]:
        return [Choice(course["id"], course["fullname"]) for course in self._courses()]

    def assignments(self, course: int) -> list[Choice]:
        return [Choice(a["id"], a["name"]) for c in self._courses(course) for a in c["assignments"]]

    def _settings(self, course: int, assignment: int) -> dict[str, Any]:
        every = (each for found in self._courses(course) for each in found["assignments"])
        if not (found := next((each for each in every if each["id"] == assignment), None)):
            raise GraderError("Moodle no longer has that assignment. Run `autograder connect`.")
        return dict(found)

    def activity(self, course: int, assignment: int) -> Activity:
        settings, obstacle = self._settings(course, assignment), ""
        enabled = {
            each["plugin"]
            for each in settings["configs"]
            if (each["subtype"], each["name"], each["value"]) == ("assignfeedback", "enabled", "1")
        }
        if settings["grade"] <= 0:
            obstacle = "It is not graded in points. Set it to points."
        elif not {"comments", "file"} <= enabled:
            obstacle = 'Tick "Feedback comments" and "Feedback files" in its settings.'
        elif settings["markingworkflow"]:
            obstacle = "Its marking workflow hides staff comments, which would be lost. Use export."
        return Activity(assignment, settings["name"], settings["grade"], obstacle, False, False)

    def participants(self, course: int, assignment: int) -> Iterator[Participant]:
        settings, wanted = self._settings(course, assignment), {"assignmentids[0]": assignment}

        def listed(function: str, key: str) -> list[dict[str, Any]]:
            return [
                each for found in self.call(function, wanted)["assignments"] for each in found[key]
            ]

        submissions = {
            (each["userid"], each["groupid"]): each
            for each in listed("mod_assign_get_submissions", "submissions")
        }
        flags = listed("mod_assign_get_user_flags", "userflags")
        extensions = {each["userid"]: each["extensionduedate"] for each in flags}
        for person in self._people(assignment):
            id_, team = person["id"], None
            if settings["teamsubmission"]:
                team = (
                    Choice(person["groupid"], person.get("groupname", ""))
                    if person.get("groupid")
                    else _NO_TEAM
                )
            ids = {t: person[t] for t in ("email", "username", "idnumber") if person.get(t)}
            is_blind = settings["blindmarking"] and not settings["revealidentities"]
            enrolled = Enrolled(ids | {"moodle": f"user{id_}"}, person["fullname"])
            found = Participant(f"user{id_}", None if is_blind else enrolled, team)
            sent = submissions.get((0, team.id) if team else (id_, 0), {})
            found.changed_at = _time(sent.get("timemodified", 0))
            if sent.get("status") in ("submitted", "draft", "reopened"):
                found.state, found.files = sent["status"], list(_files(sent["plugins"]))
                # Only this call allows for overrides.
                asked = {"assignid": assignment, "userid": id_}
                due = self.call("mod_assign_get_participant", asked)["duedate"]
                found.due = _time(min(due, settings["duedate"] or due))
                later = extensions.get(id_) or (due if due > settings["duedate"] > 0 else 0)
                found.extension = _time(later)
                found.seconds_late = 0 if settings["duedate"] and not due else None
            yield found

    def _people(self, assignment: int) -> Iterator[dict[str, Any]]:
        asked = {"assignid": assignment, "groupid": 0, "filter": "", "includeenrolments": 0}
        skip = 0
        while page := self.call(
            "mod_assign_list_participants", asked | {"skip": skip, "limit": PAGE_SIZE}
        ):
            yield from page
            skip += len(page)

    def fetch(self, file: RemoteFile) -> bytes:
        response = self.connection.post(file.url, {"token": self.token}, allow_redirects=False)
        if not response.ok or len(response.content) != file.size:
            raise GraderError(f"Moodle did not give {file.name} whole. Run the same command again.")
        return response.content

    def feedback(self, course: int, assignment: int, key: str) -> Feedback:
        asked = {"assignid": assignment, "userid": key.removeprefix("user")}
        found = self.call("mod_assign_get_submission_status", asked).get("feedback") or {}
        plugins = found.get("plugins", [])
        comments = (
            f["text"] for p in plugins if p["type"] == "comments" for f in p["editorfields"]
        )
        mark = float(found.get("grade", {}).get("grade") or -1)
        files = _files([plugin for plugin in plugins if plugin["type"] == "file"])
        return Feedback(mark if mark >= 0 else None, next(comments, ""), tuple(files))

    def send(self, course: int, assignment: int, key: str, before: Feedback, new: Message) -> None:
        """The files that are sent replace all that were there, so the staff's go up again."""
        files = {each.name: self.fetch(each) for each in before.files if not is_our_page(each.name)}
        files[new.page_name] = new.page
        parts = {f"file_{at}": pair for at, pair in enumerate(files.items())}
        uploaded = self._post(
            f"{self.address}/webservice/upload.php", {"token": self.token}, files=parts
        )
        if refused := [each for each in uploaded if "itemid" not in each]:
            raise GraderError(f"Moodle refuses a feedback file: {refused[0].get('error')}")
        editor = "plugindata[assignfeedbackcomments_editor]"
        self.call(
            "mod_assign_save_grade",
            {
                "assignmentid": assignment,
                "userid": key.removeprefix("user"),
                "grade": new.mark,
                "attemptnumber": -1,  # The latest.
                "addattempt": 0,
                "workflowstate": "",
                "applytoall": 0,  # Members of a team may have different penalties.
                f"{editor}[text]": before.comment if new.keeps_comment else as_html(new.comment),
                f"{editor}[format]": 1,
                "plugindata[files_filemanager]": uploaded[0]["itemid"],
            },
        )


def _files(plugins: list[dict[str, Any]]) -> Iterator[RemoteFile]:
    for plugin in plugins:
        for area in plugin.get("fileareas", []) if plugin["type"] == "file" else ():
            for file in area.get("files", []):
                name = f"{file['filepath']}{file['filename']}".lstrip("/")
                yield RemoteFile(name, file["fileurl"], file["filesize"])
        for typed in plugin.get("editorfields", []) if plugin["type"] == "onlinetext" else ():
            if typed["text"].strip():
                yield RemoteFile("onlinetext.html", text=typed["text"])


def _time(seconds: int) -> datetime | None:
    return datetime.fromtimestamp(seconds, UTC) if seconds else None
