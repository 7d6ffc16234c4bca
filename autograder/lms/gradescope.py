"""Gradescope's "Export submissions": numbered folders, and a file that says whose each is."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from dateutil import parser

from autograder.lms.platform import Label, Platform, matching
from autograder.lms.table import TableRow
from autograder.model.errors import GraderError
from autograder.model.tree import Node

_FOLDER = re.compile(r"submission_[0-9]+")


class Gradescope(Platform):
    name = "gradescope"
    clutter = "submission_metadata.yml"

    def labels(self, nodes: Sequence[Node]) -> dict[Node, Label]:
        metadata = next((node for node in nodes if node.name == self.clutter), None)
        folders = matching(_FOLDER, nodes) if metadata else {}
        if not (metadata and metadata.path):  # A zip that is only listed has names alone.
            return {node: Label(node.name, platform=self.name) for node in folders}

        import yaml

        try:
            # Every value stays text, so that an id keeps its zeros and no tag is acted on.
            said = yaml.load(metadata.path.read_bytes(), yaml.BaseLoader)
            return {node: _label(said[node.name]) for node in folders}
        except (yaml.YAMLError, LookupError, TypeError, ValueError, AttributeError) as error:
            raise GraderError(
                f"{metadata.origin} does not say whose each submission is ({error!r:.100}). "
                "Export the submissions again."
            ) from None

    def is_header(self, row: TableRow, below: Sequence[TableRow]) -> bool:
        return False


def _label(submission: dict[str, Any]) -> Label:
    people = submission[":submitters"]
    ids = [person.get(":sid") or person[":email"] for person in people]
    time = parser.parse(submission[":created_at"])
    label = Label(ids[0], people[0].get(":name", ""), Gradescope.name, submitted_at=time)
    partners = tuple(sorted(ids)) if ids[1:] else ()
    return replace(label, other_id=people[0].get(":email", ""), partners=partners)
