"""What an export did, for the instructor to read before uploading."""

from dataclasses import dataclass, field
from pathlib import Path

from autograder.export.matching import Match


@dataclass
class ExportSummary:
    assignment: str
    column: str
    output: Path
    matches: list[Match]
    filled: int = 0
    notes: list[str] = field(default_factory=list)
    """Facts about the whole file, such as its scaling."""
    not_filled: list[tuple[str, str]] = field(default_factory=list)
    """Students whose cell was left as it was, each with the reason."""
    to_check: list[tuple[str, str]] = field(default_factory=list)
    """Students whose mark was written but deserves a look, each with the reason."""
    absent: list[str] = field(default_factory=list)
    """People in the roster to whom no submission was matched."""

    def lines(self) -> list[str]:
        """Plain text. It holds students' own words, so print it without markup."""
        marks = "1 mark" if self.filled == 1 else f"{self.filled} marks"
        lines = [f'Wrote {marks} for {self.assignment} in "{self.column}" to {self.output}.']
        lines += self.notes
        for heading, entries in (
            ("Not filled in", [f"{who}: {why}" for who, why in self.not_filled]),
            ("Filled in, but check", [f"{who}: {why}" for who, why in self.to_check]),
            ("In the roster, with no submission matched", self.absent),
        ):
            if entries:
                lines += [f"{heading} ({len(entries)}):", *(f"  {entry}" for entry in entries)]
        return ["".join(c if c.isprintable() else " " for c in line) for line in lines]
