"""Keeping text from being run by a spreadsheet. Every CSV that fetchbench writes uses this."""

import re

# A spreadsheet runs a cell that starts like this, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*([\t\r]|\s*[=+\-@＝＋－＠])")


def not_a_formula(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def as_typed(cell: str) -> str:
    """Undoes `not_a_formula`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
