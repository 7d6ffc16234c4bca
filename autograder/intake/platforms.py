"""Read who sent a file, and when, from the name that a learning platform gave it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import takewhile

from autograder.intake.tree import Node

ANONYMOUS = "anon_"
"""How an id starts where Canvas hides the student."""

_LONGEST_NAME = 1_000
_DATE_NOT_IDS = re.compile(r"20[0-9]{2}_[0-9]{1,2}_|[0-9]{1,2}_[0-9]{1,2}_20[0-9]{2}\b")
_THREE_NUMBERS = re.compile(r"([0-9]{1,20})_([0-9]{1,20})_([0-9]{1,20})_.", re.DOTALL)
_GROUP_WORD = re.compile(r"(team|group|groupe|gruppe|grupo|[eé]quipe|pair|project)$", re.IGNORECASE)
_MOODLE = re.compile(
    r"(?P<name>.*?)_(?P<id>[0-9]+)_assignsubmission_[a-z0-9]+(?:_(?P<file>.*))?", re.DOTALL
)
_BLACKBOARD = re.compile(
    r"(?P<prefix>.+?_.+?)_attempt_(?P<time>[0-9]{4}(?:-[0-9]{2}){5})"
    r"(?:(?P<receipt>\.txt)|_(?P<file>.+)|(?P<suffix>\..+))",
    re.DOTALL,
)
_RECEIPT = re.compile(r"[^:：\n]*[:：] *(?P<name>.*)\((?P<user>[^()\n]+)\)\s*$", re.MULTILINE)
_BRIGHTSPACE = re.compile(
    r"(?P<id>[0-9]+-[0-9]+) - (?P<name>.+?) - "
    r"(?P<day>(?:(?! - ).){0,25}?[0-9]{4}(?:(?! - ).){0,12}?),? "
    r"(?P<hour>[0-9]{1,2})[:_.h]?(?P<minute>[0-9]{2})(?:\s?(?P<half>[AaPp])\.?[Mm]\.?)?"
    r"(?: ?\([0-9]+\))?(?: - (?P<file>.+))?",
    re.DOTALL,
)
_DAY_FORMATS = ("%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y", "%Y-%m-%d")


def _canvas_pattern(name: str = r"[^\s.]*?") -> re.Pattern[str]:
    return re.compile(
        r"(?:(?P<anonymous>(?:LATE_)?anon)_(?P<code>[A-Za-z0-9]{5})"
        rf"|(?P<name>{name})(?P<late>_LATE|_late)?_(?P<id>[0-9]+))"
        r"_(?:(?P<attachment>[0-9]{1,20})_(?P<file>.+)|(?P<entry>(?:text|link)\.html))",
        re.DOTALL,
    )


@dataclass(frozen=True)
class Label:
    """What a file's or folder's name says."""

    student: str
    name: str = ""
    platform: str = ""
    filename: str = ""
    """The student's own part of the name."""
    submitted_at: datetime | None = None
    serial: int = 0
    """Rises with each upload, where the platform gives no time."""
    late: bool = False
    is_receipt: bool = False
    download: str = ""


def read_labels(siblings: Sequence[Node]) -> dict[Node, Label]:
    """Label those of one folder's entries that a platform named.

    They are read together because one name alone can be ambiguous.
    """
    labels: dict[Node, Label] = {}
    for read in (_moodle, _blackboard, _brightspace, _canvas):
        labels |= read([node for node in siblings if node not in labels])
    return labels


def labels_in(origin: str, platform: str) -> Iterator[tuple[str, Label]]:
    """The parts of a path inside a download that this platform named, with what each says."""
    for part in origin.split("/"):
        node = Node(part)
        if (label := read_labels([node]).get(node)) and label.platform == platform:
            yield part, label


def _matches(pattern: re.Pattern[str], nodes: Sequence[Node]) -> dict[Node, re.Match[str]]:
    short = (node for node in nodes if len(node.name) <= _LONGEST_NAME)
    return {node: match for node in short if (match := pattern.fullmatch(node.name))}


def _moodle(nodes: Sequence[Node]) -> dict[Node, Label]:
    return {
        node: Label(match["id"], match["name"], "moodle", match["file"] or "")
        for node, match in _matches(_MOODLE, nodes).items()
    }


def _canvas(nodes: Sequence[Node]) -> dict[Node, Label]:
    """Canvas's pattern is loose enough to fit names that people type, so those are weeded out."""
    labels = {}
    names = defaultdict(set)
    for node, first_reading in _matches(_canvas_pattern(), nodes).items():
        match = _past_group_number(first_reading)
        if match["id"] and _DATE_NOT_IDS.match(node.name, match.start("id")):
            continue
        label = Label(
            student=match["id"] or ANONYMOUS + match["code"],
            name=match["name"] or "",
            platform="canvas",
            filename=match["file"] or match["entry"],
            serial=int(match["attachment"] or 0),
            late=bool(match["late"]) or match["anonymous"] == "LATE_anon",
        )
        labels[node] = label
        names[label.student].add(label.name)
    # A number that two people share is no user id, and Canvas itself makes no folders.
    labels = {node: label for node, label in labels.items() if len(names[label.student]) == 1}
    return {} if all(node.is_folder for node in labels) else labels


def _past_group_number(match: re.Match[str]) -> re.Match[str]:
    """Of three numbers in a row, the first ends a group's name or the last starts a file's."""
    name = match.string
    if not match["id"] or match["late"]:
        return match
    numbers = _THREE_NUMBERS.match(name, match.start("id"))
    if not numbers:
        return match
    first, second, third = map(int, numbers.groups())
    if not (first < 100 <= second < third or _GROUP_WORD.search(match["name"])):
        return match
    return _canvas_pattern(f".{{{match.end('id')}}}").fullmatch(name) or match


def _blackboard(nodes: Sequence[Node]) -> dict[Node, Label]:
    matches = _matches(_BLACKBOARD, [node for node in nodes if "_attempt_" in node.name])
    people: dict[str, tuple[str, str]] = {}
    for node, match in matches.items():
        receipt = _RECEIPT.match(node.head()) if match["receipt"] else None
        if receipt and match["prefix"].endswith(f"_{receipt['user']}"):
            people[match["prefix"]] = receipt["user"], receipt["name"].strip()

    # A title and a username may both hold "_". Receipts, or a shared start, part them.
    titles = {prefix.removesuffix(user) for prefix, (user, _) in people.items()}
    prefixes = {match["prefix"] for match in matches.values()}
    if not titles and len(prefixes) > 1:
        pairs = zip(min(prefixes).split("_")[:-1], max(prefixes).split("_")[:-1], strict=False)
        titles = {"".join(f"{word}_" for word, _ in takewhile(lambda two: two[0] == two[1], pairs))}

    labels = {}
    for node, match in matches.items():
        user, name = people.get(match["prefix"]) or (_username(match["prefix"], titles), "")
        submitted_at = None
        with suppress(ValueError):
            submitted_at = datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S")
        filename = match["file"] or f"attempt{match['suffix'] or match['receipt']}"
        labels[node] = Label(
            user, name, "blackboard", filename, submitted_at, is_receipt=bool(match["receipt"])
        )
    return labels


def _username(prefix: str, titles: set[str]) -> str:
    cuts = [at + 1 for at, letter in enumerate(prefix[:-1]) if letter == "_"]
    known = [cut for cut in cuts if prefix[:cut] in titles]
    # A title that has spaces is unlikely to have underscores too.
    after_spaces = [cut for cut in cuts if 0 <= prefix.rfind(" ") < cut]
    return prefix[(known[-1:] or after_spaces[:1] or cuts[-1:])[0] :]


def _brightspace(nodes: Sequence[Node]) -> dict[Node, Label]:
    """One number is the student's and one the assignment's. No name says which: keep both."""
    return {
        node: Label(
            student=match["id"],
            name=match["name"],
            platform="brightspace",
            filename=match["file"] or "",
            submitted_at=_brightspace_time(match),
        )
        for node, match in _matches(_BRIGHTSPACE, nodes).items()
    }


def _brightspace_time(match: re.Match[str]) -> datetime | None:
    hour = int(match["hour"])
    if match["half"]:
        hour = hour % 12 + (12 if match["half"] in "Pp" else 0)
    day = re.sub(r"[,.]|(?<=Sep)t\b", "", match["day"])
    for day_format in _DAY_FORMATS:
        with suppress(ValueError):
            return datetime.strptime(day, day_format).replace(
                hour=hour, minute=int(match["minute"])
            )
    return None
