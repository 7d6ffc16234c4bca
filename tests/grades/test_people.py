"""Reading rosters, tying ids to people, and sharing a team's work."""

import io

import openpyxl
import pytest

from autograder.commands.arrivals import class_facts
from autograder.grades.people import People
from autograder.lms import read_sheet
from autograder.lms.class_list import roster_of
from autograder.model.errors import GraderError
from autograder.model.row import Status
from tests.export.rosters import ROSTERS
from tests.records import add_work, made_up

CANVAS, MOODLE, BLACKBOARD, BRIGHTSPACE = (text.format("", "") for text in ROSTERS.values())
FRENCH = (
    "Identifiant,Nom complet,Adresse de courriel,Statut,Note,Note maximale\n"
    "Participant7,Synthetic Alpha,s01@example.org,Remis,,20\n"
)
FOUR = "student,name\n" + "".join(
    f"s0{n},Synthetic {name}\n" for n, name in enumerate("Alpha Beta Gamma Delta".split(), 1)
)


class Class:
    def __init__(self, term):
        self.term = term

    def give(self, *rosters, teams=None):
        for text in rosters:
            path = self.term.course.root / "roster.csv"
            path.write_bytes(text.encode() if isinstance(text, str) else text)
            options = {"at_hand": ["hw"], "known": ["hw"], "teams": teams}
            self.term.record.add(
                *class_facts([read_sheet(path)], self.term.record.facts(), **options)
            )
        return self.term.ledger().filing.people.all

    def whose(self, *senders):
        """Each hands in for an assignment of their own."""
        return [self.together(sender, name=f"hw{n}")[0] for n, sender in enumerate(senders)]

    def together(self, *senders, name="hw"):
        ids = [add_work(self.term, i, name, 5, platform=p, name=n) for p, i, n in senders]
        return [self.term.ledger().filing.by_attempt[id_][0].student for id_ in ids]

    def scores(self):
        rows = (standing.row for standing in self.term.ledger().standings)
        return {r.student: r.score if r.status is Status.GRADED else r.status.value for r in rows}


@pytest.fixture
def class_(tmp_path):
    with made_up(tmp_path, "hw") as term:
        yield Class(term)


def workbook(rows, merge=None):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    if merge:
        book.active.merge_cells(merge)
    book.save(data)
    return data.getvalue()


@pytest.mark.parametrize(
    ("roster", "first"),
    [(CANVAS, "101"), (MOODLE, "s01@example.org"), (BLACKBOARD, "s01"), (BRIGHTSPACE, "s01")],
)
def test_any_platforms_export_places_work_from_every_platform(class_, roster, first):
    assert len(class_.give(roster)) == 2
    senders = [
        ("canvas", "101", "alphasynthetic"),
        ("moodle", "9001", "Synthetic Alpha"),
        ("blackboard", "S01", ""),
        ("brightspace", "777-11", "Synthetic Alpha"),
        ("", "s01", ""),
        ("", "synthetic_alpha", ""),
    ]
    assert class_.whose(*senders) == [first] * len(senders)


@pytest.mark.parametrize("second", [MOODLE, BLACKBOARD, BRIGHTSPACE, FRENCH, "student\n102\n"])
def test_a_second_roster_adds_ids_and_no_people(class_, second):
    assert sorted(class_.give(CANVAS, second)) == ["101", "102"]


def test_namesakes_are_told_apart_by_their_worksheet_or_not_at_all(class_):
    class_.together(*[("moodle", n, "Synthetic Alpha") for n in ("101", "102", "900")])
    class_.give(MOODLE.replace("Bêta", "Alpha"))
    assert list(class_.scores()) == ["900", "s01@example.org", "s02@example.org"]


def test_a_newcomer_who_shares_a_name_or_a_number_takes_nobodys_place(class_):
    class_.give(CANVAS)
    twins = [("moodle", number, "Synthetic Alpha") for number in ("8", "9")]
    assert class_.together(*twins, ("moodle", "102", "Team 1")) == ["8", "9", "moodle-102"]
    assert class_.whose(("canvas", "7", "alphasynthetic")) == ["7"]
    assert len(class_.give(CANVAS.replace("101,007,s01", "103,009,s03"))) == 3


@pytest.mark.parametrize("shared", ["n/a", "-", "TBD", "office@example.org", "none"])
def test_two_lines_are_two_people_whatever_they_share(class_, shared):
    roster = f"student,name,email\ns01,Synthetic A,{shared}\ns02,Synthetic B,{shared}\n"
    assert list(class_.give(roster, roster.replace("name,", "full name,"))) == ["s01", "s02"]
    assert class_.together(("", "s01", ""), ("", "s02", "")) == ["s01", "s02"]


@pytest.mark.parametrize(
    "wrong",
    [
        "s01,Synthetic A,b@example.org\ns02,Synthetic B,a@example.org\n",
        "s10,Synthetic A,a@example.org\ns02,Synthetic B,b@example.org\n",
        "s01,Someone Else,a@example.org\ns02,Synthetic B,\n",
    ],
    ids=["swapped addresses", "a mistyped id", "a wrong name"],
)
def test_a_corrected_roster_mends_a_wrong_one(class_, wrong):
    right = "s01,Synthetic A,a@example.org\ns02,Synthetic B,b@example.org\n"
    class_.give(f"student,name,email\n{wrong}")
    add_work(class_.term, "a@example.org", "hw", 7)
    people = class_.give(f"student,name,email\n{right}")
    assert [person.name for person in people.values()] == ["Synthetic A", "Synthetic B"]
    assert class_.scores() == {"s01": 7, "s02": "missing"}


@pytest.mark.parametrize(
    "roster",
    [
        "Student No.,Name\n1001,Synthetic A\n1002,Synthetic B\nTotal,2\n",
        "Spring\n\nMatriculation Number;Surname\n1\xa0001;A\n;\n1002,00;B\nAverage;\n".encode(
            "utf-16"
        ),
        "student,name\n1001,A\n1002,B\n1001,A\n,Total\n",
        workbook([["Class list"], [], ["Student ID", "Name"], [1001, "A"], [1002, "B"]]),
    ],
    ids=["a total", "a spreadsheet's touches", "a repeated line", "a workbook"],
)
def test_a_roster_is_read_as_a_person_would_read_it(class_, roster):
    assert list(class_.give(roster)) == ["1001", "1002"]


def test_one_login_at_two_institutions_is_two_people(class_):
    assert len(class_.give("email\nab@example.org\nab@example.com\n")) == 2


@pytest.mark.parametrize(
    "text",
    [
        *(
            f'team,members\nTeam 1,"s01{by}s03"\n'
            for by in (", ", " ", " and ", " & ", "/", ";", "\n")
        ),
        "group,member 1,member 2,member 3\nTeam 1,s01,s03,n/a\n",
        "group,members,,\nTeam 1,s01,s03,\n",
        "group,members\nTeam 1,s01,s03\n",
        'group,members\nTeam 1,"Synthetic Alpha, Synthetic Gamma"\n',
        "student,group,assignment\ns01,Team 1,hw\ns03,team 1,hw\n",
        workbook([["Team", "Members"], ["Team 1", "s01"], [None, "s03"]], merge="A2:A3"),
    ],
    ids=range(13),
)
def test_ways_to_state_a_team(class_, text):
    add_work(class_.term, "s01", "hw", 7)
    class_.give(FOUR, text)
    assert class_.scores() == {"s01": 7, "s02": "missing", "s03": 7, "s04": "missing"}


def test_a_class_lists_groups_share_nothing_unless_it_is_stated(class_):
    roster = "student,group\ns01,Tue\ns02,Tue\ns03,Thu\ns04,Thu\n"
    for student in ("s01", "s03"):
        add_work(class_.term, student, "hw", 10)
    alone = {"s01": 10, "s02": "missing", "s03": 10, "s04": "missing"}
    for teams, expected in [(None, alone), (True, dict.fromkeys(alone, 10)), (False, alone)]:
        class_.give(roster, teams=teams)
        assert class_.scores() == expected


def test_a_team_with_different_pieces_is_held(class_):
    class_.give(FOUR, "team,members\nA,s01 s02 s03\n")
    for student in ("s01", "s02"):
        add_work(class_.term, student, "hw", 10)
    assert list(class_.scores().values()) == ["flagged", "flagged", "flagged", "missing"]


@pytest.mark.parametrize(
    ("roster", "owner"),
    [("", "3143"), ("3143", "3143"), ("207801", "207801"), ("3143\n207801", "3143")],
)
def test_a_canvas_name_with_two_readings_needs_the_roster(class_, roster, owner):
    add_work(class_.term, "3143", "hw", 10, platform="canvas", other_id="207801")
    class_.give(*[f"id\n{roster}"] if roster else [])
    assert class_.scores()[owner] == (10 if roster == owner else "flagged")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no column of ids"),
        ("student,group\n", "no students"),
        ("student,group\n2.00679E+07,A\n", "line 2: a spreadsheet has turned an id into 2.0"),
        ("student,name\ns01,A\ns02,B\ns01,C\n", "lines 2 and 4 both have the id s01"),
        ("group,members\nA,s01\nB,\n", "line 3: the group 'B' has no student"),
        ("group,members\nA,s01\n,s02\n", "line 3: there is no group beside s02"),
        ("group,members\nA,s01 s09\n", "line 2: 's01 s09' is nobody on the roster"),
        ("group,members\nA,s01\nB,s01\n", "line 3: s01 is in 'A' already"),
    ],
)
def test_a_roster_that_cannot_be_read_is_refused_with_the_cause(class_, text, cause):
    class_.give(FOUR)
    with pytest.raises(GraderError, match=cause):
        class_.give(text)


@pytest.mark.parametrize(
    ("titles", "cells"),
    [
        ("Surname,Given name", "Smith,Alex"),
        ("Family name,Forenames", "Smith,Alex"),
        ("Name,First name", "Smith,Alex"),
        ("Surname,Name", "Smith,Alex"),
        ("Full name,Surname", "Alex Smith,Smith"),
        ("Last name,First name,Name", "Smith,Alex,Alex Smith"),
    ],
)
def test_a_name_reads_the_same_in_any_columns(tmp_path, titles, cells):
    (path := tmp_path / "class.csv").write_text(f"student,{titles}\ns1,{cells}\n")
    assert read_sheet(path).lines[0].name == "Alex Smith"


@pytest.mark.parametrize("name", ["明 李", "Nguyễn Văn"])
def test_a_name_that_a_code_page_has_spoilt_replaces_no_good_one(tmp_path, name):
    rosters = []
    for encoding in ("utf-8", "cp1252"):
        (path := tmp_path / "class.csv").write_text(f"student,name\ns1,{name}", encoding, "replace")
        rosters.append(roster_of(read_sheet(path)))
    assert People(rosters).on_line(rosters[1].source, rosters[1].lines[0]).name == name
