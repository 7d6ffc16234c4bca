"""Keep text from being run as a formula by a spreadsheet."""

import html
import re

# Spreadsheets skip leading space, and some take the full-width signs for the ordinary ones.
_FORMULA = re.compile(r"[\t\r\n]|[\s\x00-\x1f\ufeff]*[=+\-@＝＋－＠]")


def as_text(cell: str) -> str:
    """The cell, behind an apostrophe if a spreadsheet could take it for a formula."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def as_html(text: str) -> str:
    """One line for a cell that the platform shows as HTML, where an apostrophe would be seen."""
    line = "<br>".join(html.escape(text.strip(), quote=False).splitlines()).replace("\t", " ")
    return f"&#{ord(line[0])};{line[1:]}" if _FORMULA.match(line) else line
