from zipfile import ZipFile

import pytest

from autograder.commands.export import Request, export
from tests.export.rosters import ASSIGNMENT
from tests.records import add_work, made_up


class Filled:
    """What an export wrote and said."""

    def __init__(self, root, lines):
        self.root, self.data, self.said = root, (root / "out.csv").read_bytes(), "\n".join(lines)
        with ZipFile(root / "feedback.zip") as archive:
            self.pages = {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture(scope="module")
def fill(tmp_path_factory):
    """Export this work into a roster of text or bytes. With `after`, in that export's folder."""

    def run(roster, work, name="roster.csv", after=None, **options):
        root = after.root if after else tmp_path_factory.mktemp("export")
        (root / name).write_bytes(roster.encode() if isinstance(roster, str) else roster)
        with made_up(root, ASSIGNMENT, "02-simulate") as term:
            for each in work:
                add_work(term, **each)
            files = {"output": root / "out.csv", "feedback": root / "feedback.zip"}
            return Filled(root, export(term, Request(root / name, **files, **options)))

    return run
