"""`grades.csv`: one row for each student and assignment."""

import csv
import io
import re

from autograder.output.files import write_whole
from autograder.output.formula import as_text
from autograder.record.folder import GradingFolder
from autograder.vocabulary.row import Row

COLUMNS = ["student", "name", "assignment", "score", "max_score", "status", "note"]
# Some readers of CSV stop at a NUL.
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")


def write_grades_csv(folder: GradingFolder, rows: list[Row]) -> None:
    text = io.StringIO()
    table = csv.writer(text)
    table.writerow(COLUMNS)
    for row in rows:
        scores = ["" if row.score is None else f"{row.score:g}", f"{row.max_score:g}"]
        who = map(as_text, (row.student, row.name, row.assignment))
        table.writerow([*who, *scores, row.status, as_text(row.note)])
    write_whole(
        folder.grades_csv, _CONTROL.sub("\ufffd", text.getvalue()).encode("utf-8", "replace")
    )
