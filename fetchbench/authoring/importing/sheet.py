"""Read and write a key as a sheet, with a column for each field and a row for each question."""

import contextlib
import csv
import io
import json
import re
import tomllib
from collections.abc import Iterable
from datetime import UTC, datetime

import msgspec

from fetchbench.authoring.formatting import as_table, toml_value
from fetchbench.authoring.importing.rows import SheetRow
from fetchbench.authoring.importing.workbook import SheetCell
from fetchbench.config.fields import Mistake
from fetchbench.match import find_fact
from fetchbench.model import Question
from fetchbench.report.escaping import as_typed, not_a_formula
from fetchbench.workspace.keys import FACT_FIELDS, Table

FIELDS = tuple(field.encode_name for field in msgspec.structs.fields(Question))

_ALIASES = {
    "question": ("questions", "query", "prompt", "problem"),
    "facts": ("fact", "answer", "answers", "expected", "expected_answer", "required_facts"),
    "source": ("sources", "url", "urls", "link", "links", "source_url"),
    "class": ("category", "topic"),
    "quote": ("quotes", "passage"),
    "tags": ("tag",),
    "note": ("notes", "comment"),
}
_FIELD_OF = {alias: field for field, aliases in _ALIASES.items() for alias in aliases}
_FIELD_OF |= {field: field for field in FIELDS}

_DATES = ("manual", "event_date", "checked")
_YES = ("yes", "y", "true", "t", "1", "x", "✓", "✔", "☑")
_NO = ("no", "n", "false", "f", "0", "-", "☐")
_FLAGS = dict.fromkeys(_YES, True) | dict.fromkeys(_NO, False)
# A fact is never split at a comma, a semicolon or a bar: each of those occurs in real facts.
_SEPARATORS = {
    "facts": r"\n",
    "stale": r"\n",
    "quote": r"\Z",
    "tags": r"[\n,;]",
    **dict.fromkeys(("source", "also"), r"\n|[,;|]?\s+(?=https?://)|[,;|](?=https?://)"),
}
_KEY_SYNTAX = re.compile(r"""\[\s*(["']|\]$)|(\[\s*)?\{\s*"?(text|any|regex|near)"?\s*[=:]""")
_MONTH = "(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_MANGLED = {
    rf"\d\d?-{_MONTH}|{_MONTH}-\d\d|[\d/-]{{8,10}} 0?0:00(:00)?": "looks like something that a "
    "spreadsheet turned into a date",
    r"\d(\.\d+)?E\+\d\d": "looks like a long number that a spreadsheet has rounded",
    r"#(NAME\?|REF!|VALUE!|DIV/0!|N/A|NUM!|ERROR!)": "is a spreadsheet's error value",
}
_DATE_FORMATS = (
    *("%B %d %Y", "%b %d %Y", "%d %B %Y", "%d %b %Y", "%d-%b-%Y"),
    *("%Y/%m/%d", "%d.%m.%Y", "%m/%d/%Y", "%d/%m/%Y"),
)

_ESCAPE_CODES = re.compile(r"\0|\x1b\[[\d;]*m")


def field_of(column: str) -> str | None:
    """The field that a column fills. `fact_1` and `fact_2` both add to `facts`."""
    numbered = _FIELD_OF.get(column.removesuffix(_number_of(column)).rstrip("_"))
    return _FIELD_OF.get(column) or (numbered if numbered in _SEPARATORS else None)


def _number_of(column: str) -> str:
    return column[len(column.rstrip("0123456789")) :]


def read_row(row: SheetRow) -> tuple[Table, list[Mistake]]:
    """A row as a `[[question]]` table, and the cells that cannot be trusted."""
    table: Table = {}
    mistakes = []
    quote = " ".join(str(cell) for column, cell in row.cells if field_of(column) == "quote")
    for column, cell in sorted(row.cells, key=lambda cell: int(_number_of(cell[0]) or 0)):
        field = field_of(column)
        if field is None or cell is None or not str(cell).strip():
            continue
        try:
            cell = str(cell) if field == "skip" and isinstance(cell, bool) else cell
            value = _read_cell(field, cell, quote) if isinstance(cell, str) else cell
            if field in _SEPARATORS:
                table.setdefault(field, []).extend(value if isinstance(value, list) else [value])
            elif table.setdefault(field, value) != value:
                raise ValueError(f'is a second "{field}". Leave one out: --column "{column}=".')
        except ValueError as error:
            mistakes.append(Mistake((column,), str(error)))
    return table, mistakes


def read_date(text: str) -> str:
    """A date in ISO form, from any spelling that has only one reading."""
    with contextlib.suppress(ValueError):
        return datetime.fromisoformat(text).isoformat()
    readings = set()
    for pattern in _DATE_FORMATS:
        with contextlib.suppress(ValueError):
            readings.add(datetime.strptime(text.replace(",", ""), pattern).replace(tzinfo=UTC))
    if len(readings) == 1:
        return readings.pop().isoformat()
    cause = "could have the day or the month first" if readings else "is not a date"
    if re.fullmatch(r"\d{5}(\.\d+)?", text):
        cause = "looks like a spreadsheet's count of days"
    raise ValueError(f"({text}) {cause}. Write it in the form 2026-11-07.")


def _read_cell(field: str, cell: str, quote: str) -> object:
    """A value that a spreadsheet may have changed is refused, unless the row's `quote` holds it."""
    text = _ESCAPE_CODES.sub("", cell).strip()
    cell = cell if isinstance(cell, SheetCell) else SheetCell(cell)
    if field in _DATES:
        return read_date(text)
    if field in ("derived", "public"):
        return _FLAGS.get(text.lower(), text)
    if field == "skip" and text.lower() in _NO:
        return ""
    if field in ("source", "also") and cell.link and "://" not in text:
        return cell.link
    if field in (*FACT_FIELDS, "quote"):
        signs = (cause for form, cause in _MANGLED.items() if re.fullmatch(form, cell.strip()))
        cause = cell.converted or next(signs, "")
        if cause and (field == "quote" or not find_fact(str(cell), quote)):
            remedy = 'Type the value again as ["value"], or in a cell formatted as text.'
            raise ValueError(f"({text}) {cause}. {remedy}")
    text = as_typed(text)
    return read_listed(field, text) if field in _SEPARATORS else text


def read_listed(field: str, text: str) -> list[object]:
    """The items of a field that takes a list: written as in a key, or else one to a line."""
    if _KEY_SYNTAX.match(text):
        value = _read_key_syntax(text)
        return value if isinstance(value, list) else [value]
    return [item for item in re.split(_SEPARATORS[field], text) if item.strip()]


def _read_key_syntax(text: str) -> object:
    with contextlib.suppress(ValueError, RecursionError):
        return json.loads(text, parse_float=str, parse_int=str)
    try:
        return tomllib.loads(f"cell = {text}")["cell"]
    except (ValueError, RecursionError):
        raise ValueError('must be written like ["a", "b"] or { text = "a" }.') from None


def write_csv(questions: Iterable[Question]) -> str:
    """CSV that imports back to the same questions, with a column for each field in use."""
    tables = [{"class": question.class_} | as_table(question) for question in questions]
    used = {"id", "class", "question", "source", "quote", "facts"}.union(*tables)
    output = io.StringIO()
    writer = csv.DictWriter(output, [field for field in FIELDS if field in used])
    writer.writeheader()
    writer.writerows({name: _write_cell(name, v) for name, v in t.items()} for t in tables)
    return output.getvalue()


def _write_cell(field: str, value: object) -> str:
    """Facts are always a quoted list, which no spreadsheet takes for a number or a date."""
    if not isinstance(value, str):
        return toml_value(value)
    cell = not_a_formula(value)
    if field == "skip" and cell.lower() in _NO:  # it must not come back as a question in use
        return f"{value}."
    if field not in _SEPARATORS:
        return cell
    with contextlib.suppress(ValueError):  # plain only if it would come back as the same one item
        if _read_cell(field, cell, "") == [value] and "\r" not in cell:
            return cell
    return toml_value([value])
