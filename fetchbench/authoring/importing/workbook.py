"""Read an xlsx workbook's cells as displayed, and mark those that the spreadsheet converted."""

import io
import re
import warnings
from datetime import date, time, timedelta
from decimal import Decimal
from typing import Any

from fetchbench.errors import InputError

_NUMBER_FORMAT = re.compile(r"([$€£¥]?) ?(#,##)?(0+)(?:\.(0+))?(%?) ?([$€£¥]?)")
_EXACT_DIGITS = 15  # a spreadsheet rounds longer numbers


class SheetCell(str):
    """A cell's text, with what only a workbook can tell of it."""

    converted: str  # how the spreadsheet changed what was typed, if it did
    link: str

    def __new__(cls, text: str, converted: str = "", *, link: str = "") -> "SheetCell":
        cell = super().__new__(cls, text)
        cell.converted, cell.link = converted, link
        return cell


def read_sheets(data: bytes, where: str) -> dict[str, list[tuple[int, list[str]]]]:
    """The numbered rows of each visible sheet."""
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions
            written = openpyxl.load_workbook(io.BytesIO(data))
            saved = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            return {
                sheet.title: _read_sheet(sheet, saved[sheet.title])
                for sheet in written.worksheets
                if sheet.sheet_state == "visible"
            }
    except Exception:  # openpyxl passes on whatever its zip and XML readers raise
        remedy = "Open it in a spreadsheet and save it as .xlsx or CSV."
        raise InputError(
            f"{where}: this is not an xlsx workbook, or is damaged. {remedy}"
        ) from None


def _read_sheet(sheet: Any, saved: Any) -> list[tuple[int, list[str]]]:
    """`sheet` has the formulas, links and merged cells, and `saved` the formulas' results.

    Only `saved` is walked: being read-only, it makes no cells for a million empty rows.
    """
    from openpyxl.cell.read_only import ReadOnlyCell

    saved.reset_dimensions()  # the size that a file declares is often wrong
    stored = (cell for row in saved.iter_rows() for cell in row if isinstance(cell, ReadOnlyCell))
    texts = {
        (cell.row, cell.column): text
        for cell in stored
        if (text := _shown(sheet.cell(cell.row, cell.column), cell))
    }
    for merged in sheet.merged_cells.ranges:
        if first := texts.get((merged.min_row, merged.min_col)):
            texts.update(dict.fromkeys(merged.left, first))
    columns = range(1, max((column for _, column in texts), default=0) + 1)
    numbers = sorted({row for row, _ in texts})
    return [(row, [texts.get((row, column), "") for column in columns]) for row in numbers]


def _shown(cell: Any, saved: Any) -> str:
    formula = cell.value if cell.data_type == "f" else None
    value = cell.value if formula is None else saved.value
    if value is None:
        unworked = formula is not None and saved.data_type != "str"
        return SheetCell(str(formula), "is a formula with no saved result") if unworked else ""
    if isinstance(value, date | time | timedelta):
        text = str(value).removesuffix(" 00:00:00")
        return SheetCell(text, "was turned into a date or time by the spreadsheet")
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return _shown_number(value, cell.number_format)
    link = re.match(r'=HYPERLINK\("([^"]+)"', str(formula), re.I)
    target = link[1] if link else cell.hyperlink and cell.hyperlink.target
    return SheetCell(value, link=target or "")


def _shown_number(value: float, number_format: str) -> str:
    plain = format(Decimal(f"{value:.{_EXACT_DIGITS}g}"), "f")
    if abs(value) >= 10**_EXACT_DIGITS:
        return SheetCell(plain, "is a long number, which the spreadsheet has rounded")
    pattern = re.sub(r"\[\$(.)[^\]]*\]", r"\1", number_format.split(";")[0])
    pattern = re.sub(r'_.|\*.|["\\]', "", pattern).strip()
    if pattern in ("General", "@") and "." not in plain:
        return plain
    if parts := _NUMBER_FORMAT.fullmatch(pattern):
        before, grouped, digits, decimals, percent, after = parts.groups("")
        number = abs(Decimal(plain)) * (100 if percent else 1)
        if number == round(number, len(decimals)):
            width = len(digits) + len(decimals) + bool(decimals)
            text = format(number, f"0{width}{',' if grouped else ''}.{len(decimals)}f")
            return f"{'-' if value < 0 else ''}{before}{text}{percent}{after}"
    return SheetCell(plain, "is stored as a number, which turns 3.10 into 3.1")
