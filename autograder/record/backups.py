"""Marks exist nowhere but in `gradebook.db`, so it is checked before use and copied after."""

import filecmp
import sqlite3
from contextlib import closing
from pathlib import Path

from autograder.model.errors import GraderError
from autograder.output.files import replacing
from autograder.record.folder import GradingFolder
from autograder.record.tables import ATTEMPTS, FORMAT_1_RESULTS, STEPS

KEPT = 5


def make_ready(folder: GradingFolder) -> None:
    """Refuse a gradebook that has lost what it held, and copy one that is about to be migrated."""
    path = folder.database
    if not path.exists() or path.stat().st_size == 0:
        if folder.is_used:
            raise _refusal(folder, "is empty" if path.exists() else "is missing")
        path.unlink(missing_ok=True)
        return
    try:
        with closing(sqlite3.connect(path, timeout=60)) as db:
            (verdict,) = db.execute("PRAGMA quick_check(1)").fetchone()
            (steps,) = db.execute("PRAGMA user_version").fetchone()
            tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
            ours = tables & {ATTEMPTS.name, FORMAT_1_RESULTS}
            has_work = any(db.execute(f"SELECT 1 FROM {name}").fetchone() for name in ours)
    except sqlite3.OperationalError as error:
        raise GraderError(f"{path} cannot be used: {error}.") from None
    except sqlite3.DatabaseError as error:
        raise _refusal(folder, f"is damaged ({error})") from None
    if verdict != "ok":
        raise _refusal(folder, "is damaged")
    if folder.is_used and not has_work:
        raise _refusal(folder, "has lost its grades")
    if steps > len(STEPS):
        raise GraderError(f"A later autograder wrote {path}. Upgrade; nothing was changed.")
    if steps < len(STEPS):
        _copy(path, folder.backups / f"before-migration-{steps + 1}.db")


def roll(folder: GradingFolder) -> None:
    """Add a copy of the gradebook if it has changed since the last, and keep the newest few."""
    earlier = _rolling(folder)
    number = int(earlier[-1].stem.rpartition("-")[2]) + 1 if earlier else 1
    latest = folder.backups / f"gradebook-{number:06}.db"
    _copy(folder.database, latest)
    if earlier and filecmp.cmp(earlier[-1], latest, shallow=False):
        latest.unlink()
    for old in _rolling(folder)[:-KEPT]:
        old.unlink()


def _rolling(folder: GradingFolder) -> list[Path]:
    return sorted(folder.backups.glob(f"gradebook-{'[0-9]' * 6}.db"))


def _copy(database: Path, copy: Path) -> None:
    """Through SQLite, since a marker may be writing."""
    try:
        with (
            replacing(copy) as draft,
            closing(sqlite3.connect(database, timeout=60)) as source,
            closing(sqlite3.connect(draft)) as target,
        ):
            source.backup(target)
    except sqlite3.Error as error:
        raise GraderError(f"Could not write {copy}: {error}.") from None


def _refusal(folder: GradingFolder, fault: str) -> GraderError:
    copies = _rolling(folder) or sorted(folder.backups.glob("*.db"))
    remedy = f"Copy {copies[-1]} over it" if copies else "Put back your own copy of it"
    return GraderError(
        f"{folder.database} {fault}, but this folder has held grades. Nothing was changed. "
        f"{remedy}, or start afresh in another folder."
    )
