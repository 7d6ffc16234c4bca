"""Marks exist nowhere but in the record, so it is checked before use and copied after."""

import sqlite3
from contextlib import closing
from pathlib import Path

from autograder.model.errors import GraderError
from autograder.output.files import replacing
from autograder.store.folder import GradingFolder
from autograder.store.record import Record, connect

KEPT = 5


def require_sound(path: Path, table: str, folder: GradingFolder) -> None:
    """Refuse a database that is missing or damaged, or in which this table is empty."""
    try:
        if not path.exists():
            raise sqlite3.DatabaseError("it is missing")
        with closing(connect(path)) as db:
            if db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                raise sqlite3.DatabaseError("it is damaged")
            if not db.execute(f"SELECT 1 FROM {table}").fetchone():
                raise sqlite3.DatabaseError("it is empty")
    except sqlite3.DatabaseError as error:
        copies = sorted(folder.backups.glob(f"{path.stem}-*.db"))
        remedy = f"Copy {copies[-1]} over it" if copies else "Put back your own copy of it"
        raise GraderError(
            f"{path} cannot be used ({error}), but this folder has held grades. Nothing was "
            f"changed. {remedy}, or start afresh in another folder."
        ) from None


def back_up(record: Record, folder: GradingFolder) -> None:
    """Add a copy of the record, and keep the newest few."""
    earlier = sorted(folder.backups.glob(f"record-{'[0-9]' * 6}.db"))
    if earlier and _last_fact(connect(earlier[-1])) == _last_fact(connect(folder.database)):
        return
    number = int(earlier[-1].stem.rpartition("-")[2]) + 1 if earlier else 1
    copy = folder.backups / f"record-{number:06}.db"
    with replacing(copy) as draft, closing(connect(draft)) as target:
        record.db.backup(target)  # Through SQLite, since a marker may be writing.
    for old in earlier[: 1 - KEPT]:
        old.unlink()


def _last_fact(db: sqlite3.Connection) -> object:
    with closing(db):
        try:
            return db.execute("SELECT body FROM fact ORDER BY id DESC LIMIT 1").fetchone()
        except sqlite3.DatabaseError:
            return None
