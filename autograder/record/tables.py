"""Our own tables in `gradebook.db`, beside nbgrader's, and the steps that migrate old ones.

To add a table, define it here on `METADATA` and append a step to `STEPS`. Missing tables are
created before the steps run, so a step has only to fill them. Never edit a released step.
"""

import json
from collections.abc import Callable
from typing import Any

import sqlalchemy as sql
from sqlalchemy import JSON, Column, Integer, Table, Text

METADATA = sql.MetaData()

ATTEMPTS = Table(
    "autograder_attempt",
    METADATA,
    Column("id", Integer, primary_key=True),
    Column("assignment", Text, nullable=False),
    # Whose grade it gives. Only an attempt that has a student is in nbgrader's tables.
    Column("student", Text),
    Column("uploads", JSON, nullable=False),
    Column("result", Text, nullable=False),
    # Its manual marks, while it is not in nbgrader's tables.
    Column("marks", Text),
    sql.UniqueConstraint("student", "assignment"),
    sqlite_autoincrement=True,
)
PEOPLE = Table(
    "autograder_person",
    METADATA,
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("ids", JSON, nullable=False),
)
MEMBERSHIPS = Table(
    "autograder_membership",
    METADATA,
    # "" for the groups as they were last given.
    Column("assignment", Text, primary_key=True),
    Column("person", Text, primary_key=True),
    Column("group", Text, nullable=False),
)
CORRECTIONS = Table(
    "autograder_correction",
    METADATA,
    Column("id", Integer, primary_key=True),
    Column("correction", Text, nullable=False),
    Column("undone", sql.Boolean, nullable=False, default=False),
)
HISTORY = Table(
    "autograder_history",
    METADATA,
    Column("id", Integer, primary_key=True),
    Column("entry", Text, nullable=False),
)
MARK_LOG = Table(
    "autograder_mark_log",
    METADATA,
    Column("id", Integer, primary_key=True),
    Column("attempt", Integer, nullable=False, index=True),
    Column("notebook", Text, nullable=False),
    Column("cell", Text, nullable=False),
    Column("entry", Text, nullable=False),
)
RUBRIC_ITEMS = Table(
    "autograder_rubric_item",
    METADATA,
    *(Column(name, Text, primary_key=True) for name in ("assignment", "notebook", "cell", "id")),
    Column("item", Text, nullable=False),
)
SHARES = Table(
    "autograder_share",
    METADATA,
    *(Column(n, Text, primary_key=True) for n in ("assignment", "notebook", "cell", "student")),
    Column("marker", Text, nullable=False),
)

FORMAT_1_RESULTS = "autograder_result"


def _results_become_attempts(db: Any) -> None:
    if not sql.inspect(db.connection()).has_table(FORMAT_1_RESULTS):
        return
    stored = db.execute(sql.text(f"SELECT * FROM {FORMAT_1_RESULTS} ORDER BY assignment, student"))
    for row in stored.mappings().all():
        upload = json.loads(row["result"])["submission"].get("upload_id", "")
        db.execute(ATTEMPTS.insert(), {**row, "uploads": [upload]})
    db.execute(sql.text(f"DROP TABLE {FORMAT_1_RESULTS}"))


STEPS: list[Callable[[Any], None]] = [_results_become_attempts]
"""Each is given a session. SQLite's `user_version` counts those that a gradebook has had."""


def migrate(db: Any) -> None:
    """All the steps that are due, or none of them."""
    done = db.execute(sql.text("PRAGMA user_version")).scalar()
    if done < len(STEPS):
        # Python's driver opens no transaction for changes to tables.
        db.execute(sql.text("BEGIN"))
        METADATA.create_all(db.connection())
        for step in STEPS[done:]:
            step(db)
        db.execute(sql.text(f"PRAGMA user_version = {len(STEPS)}"))
    db.commit()
