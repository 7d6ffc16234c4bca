"""Read and write marks with the decimal sign that the instructor's file uses."""

import re
from collections import Counter
from collections.abc import Iterable

_NUMBER = re.compile(r"-?[0-9]{1,9}(?:[.,][0-9]+)*")
_GROUPED = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
"""1,000 or 1.000: a thousand or one, by the file's other numbers."""


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(_bare(cell)))


def decimal_sign(cells: Iterable[str], separator: str) -> str:
    """The sign that most numbers use. Failing any, semicolons go with decimal commas."""
    signs: Counter[str] = Counter(
        re.findall("[.,]", cell)[-1]
        for cell in map(_bare, cells)
        if _NUMBER.fullmatch(cell) and re.search("[.,]", cell) and not _GROUPED.fullmatch(cell)
    )
    if signs:
        return signs.most_common(1)[0][0]
    return "," if separator == ";" else "."


def read_number(cell: str, sign: str) -> float | None:
    cell = _bare(cell)
    if not _NUMBER.fullmatch(cell):
        return None
    *whole, last = re.split("[.,]", cell)
    if not whole or (_GROUPED.fullmatch(cell) and sign not in cell):
        return float("".join([*whole, last]))
    return float(f"{''.join(whole)}.{last}")


def write_number(value: float, sign: str) -> str:
    return f"{value:.2f}".rstrip("0").rstrip(".").replace(".", sign)


def _bare(cell: str) -> str:
    """Without the spaces and apostrophes that group digits or mark a cell as text."""
    return re.sub(r"[\s'’]", "", cell)
