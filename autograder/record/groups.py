"""Who works with whom on each assignment, and whose grade a group's work gives."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import sqlalchemy as sql

from autograder.record.tables import MEMBERSHIPS
from autograder.roster.names import squashed

LATEST = ""
"""In place of an assignment: the groups as they were last given."""

Memberships = dict[str, str]
"""Each member's group."""


def read_groups(db: Any, only: str | None = None) -> dict[str, Memberships]:
    """By assignment, so that new groups change no earlier week."""
    groups: dict[str, Memberships] = defaultdict(dict)
    query = sql.select(MEMBERSHIPS)
    for row in db.execute(query if only is None else query.filter_by(assignment=only)):
        groups[row.assignment][row.person] = row.group
    return groups


def set_groups(db: Any, assignment: str, members: Memberships) -> None:
    """An empty group takes the person out of theirs."""
    for person, group in members.items():
        db.execute(MEMBERSHIPS.delete().filter_by(assignment=assignment, person=person))
        if group:
            db.execute(
                MEMBERSHIPS.insert().values(assignment=assignment, person=person, group=group)
            )


def group_work(members: Memberships, names: Mapping[str, str]) -> dict[str, str]:
    """For each group, the student id under which its work lies.

    `names` has the name on each download, oldest first. Work under the group's name is the group's.
    So is a member's, if no other member handed in, unless most groups show that all work alone.
    """
    groups = {squashed(group): group for group in members.values()}
    named, pieces = {}, defaultdict(list)
    for student, name in names.items():
        if group := groups.get(squashed(name or student)):
            named[group] = student
        elif student in members:
            pieces[members[student]].append(student)
    alone = {group: found[0] for group, found in pieces.items() if len(found) == 1}
    is_group_work = 2 * len({*alone, *named}) >= len({*pieces, *named})
    return (alone if is_group_work else {}) | named
