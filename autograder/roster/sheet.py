"""A CSV file that can have some cells changed and keep every other byte.

The csv module forgets how each cell was quoted and how each line ended, so it cannot do this.
"""

import codecs
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.model.errors import GraderError

MOST_MEGABYTES = 20
_SEPARATORS = ",;\t|"
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_QUOTED = r' *"((?:[^"]++|"")*+)"'


@dataclass(eq=False)
class Record:
    """One row of the file."""

    line: int
    raw: list[str]
    """The cells as written, quotes included."""
    ending: str

    def __getitem__(self, column: int) -> str:
        raw = self.raw[column] if column < len(self.raw) else ""
        if '"' in raw and (quoted := re.match(_QUOTED, raw)):
            raw = quoted[1].replace('""', '"') + raw[quoted.end() :]
        return raw.strip()

    def cells(self) -> list[str]:
        return [self[column] for column in range(len(self.raw))]


@dataclass(frozen=True)
class Sheet:
    text: str
    separator: str
    encoding: str
    byte_order_mark: bytes

    def records(self) -> Iterator[Record]:
        plain = f"[^{re.escape(self.separator)}\r\n]*+"
        cell = re.compile(f"((?:{_QUOTED})?{plain})(\r\r\n|\r\n|.|$)", re.DOTALL)
        line, raw = 1, []
        for match in cell.finditer(self.text):
            raw.append(match[1])
            if match[3] != self.separator:
                yield Record(line, raw, match[3])
                line, raw = line + 1 + sum(text.count("\n") for text in raw), []

    def with_changes(
        self, changes: Mapping[int, Mapping[int, str]], only: Sequence[int] | None = None
    ) -> "Sheet":
        """With new values, by the record's line and then by column, and `only` some columns."""
        pieces = []
        for record in self.records():
            for column, value in changes.get(record.line, {}).items():
                record.raw += [""] * (column + 1 - len(record.raw))
                record.raw[column] = self._written(value, record.raw[column])
            raw = (
                record.raw if only is None else [record.raw[i] for i in only if i < len(record.raw)]
            )
            pieces.append(self.separator.join(raw) + record.ending)
        return replace(self, text="".join(pieces))

    def to_bytes(self) -> bytes:
        return self.byte_order_mark + self.text.encode(self.encoding)

    @property
    def is_unicode(self) -> bool:
        return self.encoding.startswith("utf")

    def _written(self, value: str, before: str) -> str:
        # Text is quoted around any separator, since a spreadsheet may split at all of them.
        risky = self.separator if re.fullmatch(r"[\d,.]*", value) else _SEPARATORS
        if before.lstrip().startswith('"') or any(mark in value for mark in f'{risky}"\r\n'):
            return '"' + value.replace('"', '""') + '"'
        return value


def has_open_quote(record: Record) -> bool:
    """Whether a quotation mark opens a cell and does not close at the cell's end."""
    return any(
        raw.lstrip(" ").startswith('"') and not re.fullmatch(_QUOTED + r"\s*", raw)
        for raw in record.raw
    )


def readings(path: Path) -> list[Sheet]:
    """The file as split by each likely separator. Its header shows which reading is right."""
    try:
        with path.open("rb") as file:
            data = file.read(MOST_MEGABYTES * 1_000_000 + 1)
    except OSError as error:
        raise GraderError(f"Could not read {path}: {error.strerror}.") from error
    if len(data) > MOST_MEGABYTES * 1_000_000:
        raise GraderError(f"{path} passes the limit of {MOST_MEGABYTES} MB for a roster.")
    if data.startswith(_WORKBOOK_STARTS):
        raise GraderError(f'{path} is a workbook or a zip. Save the sheet as "CSV UTF-8".')

    from bs4.dammit import UnicodeDammit  # Slow, and most runs read no roster.

    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252", "latin-1"])
    text = decoded.unicode_markup or ""
    encoding = codecs.lookup(decoded.original_encoding or "utf-8").name
    body = text.encode(encoding, "replace")
    if "\0" in text or not data.endswith(body):
        raise GraderError(f'{path} is not text in a known encoding. Save it as "CSV UTF-8".')
    mark = data[: len(data) - len(body)]
    return [Sheet(text, separator, encoding, mark) for separator in _SEPARATORS]
