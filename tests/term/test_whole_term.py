"""One term, through the commands, from two platforms' downloads back into their gradebooks."""

import nbformat

from tests.export.platforms import Canvas, Moodle
from tests.term.small_course import AUTOMATIC, SmallCourse

RIGHT, HALF, WRONG = (AUTOMATIC[kind] for kind in ("right", "half", "wrong"))
DOUBLE, QUADRUPLE, QUIZ = "Double (11)", "Quadruple (13)", "Quiz (12)"
NAMES = {"1021": "Alpha", "1023": "Beta", "1025": "Gamma", "1027": "Leaver", "1029": "Joiner"}
ALPHA, BETA, GAMMA, LEAVER, JOINER = NAMES
DEADLINES = """
timezone = "Europe/London"
penalty_per_day = 10
[assignments.double]
due = "2026-03-06 17:00"
excused = ["joiner"]
days_late = { alpha = 2, 1023 = 1, 1025 = 0 }
extensions = { 1021 = 2 }
"""


def test_a_whole_term(tmp_path):
    course = SmallCourse(tmp_path)
    run = course.run
    canvas = Canvas({}, {DOUBLE: 20, QUIZ: 5, QUADRUPLE: 10})

    def enrol(user):
        canvas.people[user] = (f"{NAMES[user]}, Synthetic", NAMES[user].lower())
        course.write("canvas.csv", canvas.export())

    def upload(folder, user, name, kind, sender=None, **words):
        number = str(7000 + len(canvas.attachments))
        canvas.attachments[number] = user, f"{name}.ipynb"
        sender = sender or f"{NAMES[user].lower()}synthetic"
        course.hand_in(f"{folder}/{sender}_{user}_{number}_{name}.ipynb", name, kind, **words)

    def export_to_canvas(name):
        options = f"--assignment {name} --only-column -o up.csv --feedback feedback.zip"
        run(f"export --to canvas --roster canvas.csv {options}")
        canvas.upload((tmp_path / "up.csv").read_bytes())
        return canvas.upload_feedback(tmp_path / "feedback.zip")

    # Week 1, on Canvas. Gamma's work comes by email, and is saved under a mistyped id.
    for user in (ALPHA, BETA, GAMMA, LEAVER):
        enrol(user)
    course.write("deadlines.toml", DEADLINES)
    upload("week1", ALPHA, "double", "right")
    upload("week1", BETA, "double", "wrong", words="It stays the same.")
    upload("week1", LEAVER, "double", "half")
    course.hand_in("1052.ipynb", "double", "half")
    said = run("grade week1 1052.ipynb --roster canvas.csv")
    assert "Handed in nothing: 1025.\nNot on the roster: 1052." in said
    assert "`autograder reassign ID STUDENT`" in said
    assert "double is due on Friday 6 March 2026 at 17:00 GMT (5:00 pm)" in said
    assert "names 'joiner', which is no student's id" in said
    for student, points in [(ALPHA, 4), (BETA, 1), (LEAVER, 2), ("1052", 3)]:
        course.mark(student, "double", points, f"A comment for {student}.")
    assert "1025 (Gamma, Synthetic), double: missing → 5" in run(f"reassign 1052 {GAMMA}")
    assert "A comment for 1052." in course.feedback(GAMMA)

    # Beta resubmits with another written answer, which goes back to the marker.
    upload("week1", BETA, "double", "right", words="It stays in proportion.")
    said = run("grade week1 1052.ipynb")
    assert "1 new or changed" in said
    assert "Written answers that changed:\n  1023 (Beta, Synthetic), double" in said
    assert "<del>the same.</del> <ins>in proportion.</ins>" in (
        course.grading / "report.html"
    ).read_text("utf-8")
    assert course.grades()[BETA] == "needs-marking"
    course.mark(BETA, "double", 3)
    double = {ALPHA: RIGHT + 4, BETA: RIGHT + 3 - 1, GAMMA: HALF + 3, LEAVER: HALF + 2}
    canvas.marks[ALPHA, QUIZ] = 5  # Typed into Canvas after the roster was downloaded.
    received = export_to_canvas("double")
    assert canvas.marks == {(ALPHA, QUIZ): 5} | {(s, DOUBLE): 2 * double[s] for s in double}
    assert received.keys() == {ALPHA, BETA, LEAVER}
    shown_as, data = received[ALPHA]
    assert shown_as == "double.ipynb"
    assert "A comment for 1021." in nbformat.reads(data.decode(), 4).cells[0].source

    # Week 2, on Moodle, whose numbers are its own. One student has left, and one has joined.
    run("remove leaver")
    numbers = {ALPHA: "54", BETA: "53", GAMMA: "52", JOINER: "51"}
    people = {
        n: (f"Synthetic {NAMES[s]}", f"{NAMES[s].lower()}@example.org", "")
        for s, n in numbers.items()
    }
    moodle = Moodle(people, 100)
    enrol(JOINER)
    course.write("worksheet.csv", moodle.export())
    for user, kind in [(ALPHA, "half"), (GAMMA, "right"), (JOINER, "wrong")]:
        folder = f"Synthetic {NAMES[user]}_{numbers[user]}_assignsubmission_file"
        course.hand_in(f"week2/{folder}/mine.ipynb", "triple", kind)
    assert "New in canvas.csv: 1029." in run(
        "grade week2 --roster canvas.csv --roster worksheet.csv"
    )
    for student in (ALPHA, GAMMA, JOINER):
        course.mark(student, "triple", 2.5)

    def export_to_moodle():
        course.write("worksheet.csv", moodle.export())
        run("export --to moodle --roster worksheet.csv -o up.csv --feedback feedback.zip")
        moodle.upload((tmp_path / "up.csv").read_bytes())
        return moodle.upload_feedback(tmp_path / "feedback.zip")

    received = export_to_moodle()
    assert moodle.marks == {
        "54": 10 * (HALF + 2.5),
        "52": 10 * (RIGHT + 2.5),
        "51": 10 * (WRONG + 2.5),
    }
    for student, shown in {ALPHA: "45", GAMMA: "85", JOINER: "25"}.items():
        page = received.pop(numbers[student]).decode()
        assert (NAMES[student] in page, f"That is {shown}/100" in page) == (True, True)
    assert received == {}

    # The second test asked for more than the question did, and is mended.
    course.set_source("triple", "assert triple(5) == 15")
    assert "1021 (Alpha, Synthetic), triple: 4.5 → 8.5" in run("grade week2")
    triple = {ALPHA: RIGHT + 2.5, GAMMA: RIGHT + 2.5, JOINER: WRONG + 2.5}
    export_to_moodle()
    assert moodle.marks == {numbers[student]: 10 * triple[student] for student in triple}

    # Week 3, on Canvas again, where two of them work as a group.
    course.write("groups.csv", "group,members\nTeam 1,alpha & beta@example.org\n")
    canvas.groups = [[ALPHA, BETA]]
    upload("week3", BETA, "quadruple", "right", sender="team_1")
    upload("week3", GAMMA, "quadruple", "half")
    upload("week3", JOINER, "quadruple", "right")
    assert "Graded on their group's work: 1021, 1023." in run("grade week3 --roster groups.csv")
    course.mark(BETA, "quadruple", 3, "Good teamwork.")
    course.mark(GAMMA, "quadruple", 1)

    said = run("totals -o totals.csv")
    assert "No total yet (1):\n  1029 (Joiner, Synthetic): quadruple" in said
    assert "Missing, and counted as 0 (1):\n  1023 (Beta, Synthetic): triple" in said
    assert [list(row.values())[2:] for row in course.table("totals.csv")] == [
        ["10", "9", "8.5", "27.5", "30"],
        ["8", "9", "missing", "17", "30"],
        ["5", "3", "8.5", "16.5", "30"],
        ["excused", "needs-marking", "2.5", "", "20"],
    ]

    course.mark(JOINER, "quadruple", 0)
    quadruple = {ALPHA: RIGHT + 3, BETA: RIGHT + 3, GAMMA: HALF + 1, JOINER: RIGHT + 0}
    course.write("canvas.csv", canvas.export())
    received = export_to_canvas("quadruple")
    assert canvas.marks == {
        (ALPHA, QUIZ): 5,
        **{(student, DOUBLE): 2 * double[student] for student in double},
        **{(student, QUADRUPLE): quadruple[student] for student in quadruple},
    }
    assert [b"Good teamwork." in received[s][1] for s in quadruple] == [True, True, False, False]

    # Grading every download again changes nothing. Then come the totals, with weights.
    before = course.table("grading/grades.csv")
    said = run("grade week1 1052.ipynb week2 week3")
    assert ("0 new or changed" in said, "Left out, as removed: 1027" in said) == (True, True)
    assert course.table("grading/grades.csv") == before
    with (tmp_path / "nbgrader_config.py").open("a") as config:
        config.write("c.Autograder.weights = {'double': 20, 'triple': 30, 'quadruple': 50}")
    run("totals --drop-lowest 1 -o totals.csv")
    totals = {
        r["student"]: (float(r["total"]), float(r["max_total"])) for r in course.table("totals.csv")
    }
    assert totals == (
        {
            ALPHA: (2 * double[ALPHA] + 5 * quadruple[ALPHA], 70),
            BETA: (2 * double[BETA] + 5 * quadruple[BETA], 70),
            GAMMA: (2 * double[GAMMA] + 3 * triple[GAMMA], 50),
            JOINER: (5 * quadruple[JOINER], 50),
        }
    )

    history = [row for row in course.table("grading/history.csv") if row["assignment"] == "double"]
    assert [(r["command"], r["score"]) for r in history if r["student"] == BETA] == [
        ("grade", "0"),
        ("mark", "0"),
        ("grade", "6"),
        ("mark", "8"),
    ]
    first_attempt = course.standing(BETA).case.attempts[0]
    kept = course.grading / "work" / first_attempt.folder / "handed-in/double.ipynb"
    assert "It stays the same." in kept.read_text("utf-8")


def test_a_moodle_group_whose_number_is_also_a_students(tmp_path):
    course = SmallCourse(tmp_path)
    groups = {"51": "Team 1", "52": "Team 1", "53": "Team 2", "54": "Default group"}
    moodle = Moodle({n: (f"Synthetic S{n}", f"{n}@example.org", g) for n, g in groups.items()}, 10)
    course.write("worksheet.csv", moodle.export())
    course.hand_in("in/Team 1_53_assignsubmission_file/a.ipynb")
    course.run("grade in --roster worksheet.csv")
    course.mark("51@example.org", "double", 3, "Good teamwork.")
    moodle.teams = {"53": "Team 1"}
    course.run("export --to moodle --roster worksheet.csv -o up.csv --feedback feedback.zip")
    moodle.upload((tmp_path / "up.csv").read_bytes())
    assert moodle.marks == {"51": RIGHT + 3, "52": RIGHT + 3}
    received = moodle.upload_feedback(tmp_path / "feedback.zip")
    assert {n: b"Good teamwork." in page for n, page in received.items()} == {
        "51": True,
        "52": True,
    }
    assert list(course.grades().values()) == [9, 9, "missing", "missing"]
