"""Reading rosters, tying ids to people, and sharing a group's work."""

import pytest
import sqlalchemy as sql
from sqlalchemy.orm import Session

from autograder.model.errors import GraderError
from autograder.model.submission import Sender
from autograder.record.groups import group_work
from autograder.record.people import People
from autograder.record.tables import migrate
from autograder.roster.class_list import Entry, read_class_list
from tests.export.rosters import ROSTERS

CANVAS, MOODLE, BLACKBOARD, BRIGHTSPACE = (text.format("", "") for text in ROSTERS.values())
FRENCH = (
    "Identifiant,Nom complet,Adresse de courriel,Statut,Note,Note maximale\n"
    "Participant7,Synthetic Alpha,s01@example.org,Remis,,20\n"
)


@pytest.fixture
def read(tmp_path):
    def run(text):
        (tmp_path / "roster.csv").write_bytes(text.encode() if isinstance(text, str) else text)
        return read_class_list(tmp_path / "roster.csv")

    return run


@pytest.fixture
def enrol(read):
    def run(*rosters):
        for roster in rosters:
            People(db).enrol(read(roster))
        return People(db)

    with Session(sql.create_engine("sqlite://")) as db:
        migrate(db)
        yield run


def whose(people, *senders):
    pairs = [
        ("hw", Sender(platform=platform, id=id_, name=name)) for platform, id_, name in senders
    ]
    return list(people.identify(pairs).values())


@pytest.mark.parametrize(
    ("roster", "first"),
    [(CANVAS, "101"), (MOODLE, "s01@example.org"), (BLACKBOARD, "s01"), (BRIGHTSPACE, "s01")],
)
def test_any_platforms_export_places_work_from_every_platform(enrol, roster, first):
    people = enrol(roster)
    assert len(people.all) == 2
    senders = [
        ("canvas", "101", "alphasynthetic"),
        ("moodle", "9001", "Synthetic Alpha"),
        ("blackboard", "S01", ""),
        ("brightspace", "777-11", "Synthetic Alpha"),
        ("", "s01", ""),
        ("", "synthetic_alpha", ""),
    ]
    assert whose(people, *senders) == [first] * len(senders)


@pytest.mark.parametrize("second", [MOODLE, BLACKBOARD, BRIGHTSPACE, FRENCH, "student\n102\n"])
def test_a_second_roster_adds_ids_and_no_people(enrol, second):
    assert sorted(enrol(CANVAS, second).all) == ["101", "102"]


def test_moodles_numbers_may_change_hands_between_assignments(enrol):
    swapped = MOODLE.replace("101", "x").replace("102", "101").replace(" x", " 102")
    people = enrol(MOODLE, swapped)
    senders = [("moodle", "101", "Synthetic Bêta"), ("moodle", "102", "Synthetic Alpha")]
    assert whose(people, *senders) == ["s02@example.org", "s01@example.org"]


def test_namesakes_are_told_apart_by_an_id_or_not_at_all(enrol):
    people = enrol(MOODLE.replace("Bêta", "Alpha"))
    senders = [("moodle", number, "Synthetic Alpha") for number in ("101", "102", "900")]
    assert whose(people, *senders) == ["s01@example.org", "s02@example.org", "900"]


def test_a_newcomer_who_shares_a_name_or_a_number_takes_nobodys_place(enrol):
    people = enrol(CANVAS)
    twins = [("moodle", number, "Synthetic Alpha") for number in ("8", "9")]
    assert whose(people, *twins, ("moodle", "102", "Team 1")) == ["8", "9", "moodle-102"]
    assert whose(people, ("canvas", "7", "alphasynthetic")) == ["7"]
    assert len(enrol(CANVAS.replace("101,007,s01", "103,009,s03")).all) == 3


def test_a_spreadsheets_touches_add_no_person_and_lose_no_id(read):
    assert read(f"{CANVAS}Total,,,,,\n") == read(CANVAS)
    assert read("student,email\n1 001,a@example.org\n")[0].ids[0] == ("", "1001")


def test_one_login_at_two_institutions_is_two_people(enrol):
    assert len(enrol("email\nab@example.org\nab@example.com\n").all) == 2


@pytest.mark.parametrize(
    "text",
    [
        "student,group\n1001,Team 1\n1002,Team 1\n",
        "Spring\n\nGROUP;Student\nTeam\xa01;1\xa0001\n;\nTeam 1;1002,00\n;-\n".encode("utf-16"),
        'team,members\nTeam 1,"1001, 1002"\n',
        "group,member 1,member 2,member 3,member 4\nTeam 1,1001,1002,,\n",
    ],
)
def test_ways_to_write_a_group(read, text):
    assert read(text) == [Entry((("", id_),), "", "Team 1") for id_ in ("1001", "1002")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no column of ids"),
        ("student,group\n", "no students"),
        ("student,group\n2.00679E+07,A\n", "line 2: a spreadsheet has turned an id into 2.0"),
        ("student,group\ns01,A\n,B\n", "line 3: the group 'B' has no student"),
        ("Identifier,Status,Grade,Maximum Grade\nParticipant 5,Submitted,,20\n", "blind marking"),
    ],
)
def test_a_roster_that_cannot_be_read_is_refused_with_the_cause(read, text, cause):
    with pytest.raises(GraderError, match=cause):
        read(text)


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ({"1": "", "3": "", "5": ""}, {"A": "1", "B": "3", "C": "5"}),
        ({"1": "", "2": "", "3": ""}, {"B": "3"}),
        (dict.fromkeys("12345", ""), {}),
        ({"7": "a_", "8": "B", "3": "b"}, {"A": "7", "B": "3"}),
    ],
    ids=["one each", "a group split up", "individual work", "by name, and the latest"],
)
def test_whose_work_is_a_groups(names, expected):
    assert group_work(dict(zip("123456", "AABBCC", strict=True)), names) == expected
