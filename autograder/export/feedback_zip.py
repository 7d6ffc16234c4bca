"""Pack feedback pages under the names by which a platform hands them back to students."""

from collections.abc import Sequence
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from autograder.collect.platforms import read_labels
from autograder.collect.tree import Node
from autograder.export.rosters import check_platform
from autograder.output.files import replacing
from autograder.vocabulary.errors import GraderError
from autograder.vocabulary.row import Row


def write_feedback_zip(pages: Sequence[tuple[Row, Path]], platform: str, output: Path) -> None:
    """Write one zip of the pages.

    A page that the platform cannot place goes to `by-hand/<assignment>/<student>.html`: all of
    Blackboard's, and any whose work did not come as a file from this platform.
    """
    check_platform(platform)
    if not pages:
        raise GraderError("There is no feedback to pack. Run `autograder grade` first.")
    for row, page in pages:
        if not page.is_file():
            raise GraderError(f"The feedback for {row.student} is missing: {page}. Grade again.")
    with (
        replacing(output) as draft,
        ZipFile(draft, "w", ZIP_DEFLATED, strict_timestamps=False) as archive,
    ):
        for row, page in pages:
            if prefix := _upload_prefix(row, platform):
                archive.write(page, f"{prefix}feedback-{row.assignment}{page.suffix}")
            else:
                archive.write(page, f"by-hand/{row.assignment}/{row.student}{page.suffix}")


def _upload_prefix(row: Row, platform: str) -> str:
    """The part of the download's name that the platform wrote, up to the student's own."""
    if row.platform != platform or platform == "blackboard":
        return ""
    for part in row.origin.split("/"):
        node = Node(part)
        label = read_labels([node]).get(node)
        if label is None or label.platform != platform:
            continue
        # Canvas wants an attachment's number, which a text entry lacks.
        if platform == "canvas" and not (label.serial and label.student == row.student):
            continue
        return part.removesuffix(label.filename) if label.filename else f"{part}/"
    return ""
