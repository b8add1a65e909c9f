"""Read CSV, TSV, xlsx and JSON Lines files into rows of named cells, and save CSV for Excel."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from fetchbench.authoring.importing.workbook import read_sheets
from fetchbench.config.files import check_output, read_bytes, read_saved, replace_file
from fetchbench.errors import InputError
from fetchbench.wording import did_you_mean, display_path

# How well a row's names fit a header; 0 if it cannot be one.
HeaderScore = Callable[[list[str]], int]
Grid = list[tuple[int, list[str]]]

_HEADER_WITHIN = 50  # rows
_LARGEST_CELL = 2**30
_DELIMITERS = ",\t;|"
_BETWEEN_OBJECTS = re.compile(r"(?:[\s,\[\]\ufeff]|(?:#|//|```).*)*+")
_JSON_START = re.compile(_BETWEEN_OBJECTS.pattern + r'\{\s*"')
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel file. Save it as .xlsx or CSV.",
    b"PAR1": "a Parquet file. Convert it to CSV or JSON Lines.",
    b"\x1f\x8b": "compressed. Unpack it first.",
}


class NoHeader(InputError):
    """No row of the file looks like a header."""


class SheetRow(Struct, frozen=True):
    """Cells under their column names, in order. A name may repeat."""

    place: str
    cells: list[tuple[str, Any]]
    damage: str = ""
    encoding: str = "utf-8"  # of its file

    def get(self, *names: str) -> Any:
        """The first filled cell under any of these names, or ""."""
        return next((v for name, v in self.cells if name in names and v not in ("", None, [])), "")

    def text(self, *names: str) -> str:
        return str(self.get(*names)).strip()


def column_name(heading: object) -> str:
    """`Event date `, `event-date` and `eventDate` are all `event_date`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", str(heading or "").replace("(s)", "s"))
    return re.sub(r"[\W_]+", "_", spaced.casefold()).strip("_")


def read_rows(path: Path, score: HeaderScore, sheet: str | None = None) -> list[SheetRow]:
    """The format is told from the contents, since file names often mislead."""
    where, data = display_path(path), read_bytes(path)
    for mark, remedy in _OTHER_FORMATS.items():
        if data.startswith(mark):
            raise InputError(f"{where}: this is {remedy}")
    if data.startswith(b"PK\x03\x04"):
        name, grid = _choose_sheet(read_sheets(data, where), score, sheet, where)
        return _name_cells(grid, score, where, f'{where}, sheet "{name}", row ')
    saved = read_saved(path)
    if _JSON_START.match(saved.text):
        rows = _read_json(saved.text, where)
    else:
        rows = _name_cells(_read_delimited(saved.text, score, where), score, where, f"{where}:")
    return [replace(row, encoding=saved.encoding) for row in rows]


def encoding_note(rows: list[SheetRow], where: str) -> str | None:
    """Bytes do not say which code page they are in, so a file that is not UTF-8 may be misread."""
    encoding = rows[0].encoding.upper().replace("CP", "Windows-")
    if encoding.startswith("UTF-8"):
        return None
    return (
        f"{where} is not UTF-8, and was read as {encoding}. If names look wrong, delete its "
        'questions from the key, save it as "CSV UTF-8" or .xlsx, and import it again.'
    )


def check_new_csv(path: Path, root: Path, holding: str) -> None:
    """A sheet that a person fills in is never replaced. `holding` is what they would lose."""
    check_output(path, root)
    name = display_path(path)
    if path.suffix.lower() != ".csv":
        raise InputError(f"{name}: the sheet is CSV. Give a name that ends in .csv.")
    if path.exists():
        raise InputError(f"{name} exists, and may hold {holding}. Import it, or give another name.")


def save_csv(path: Path, text: str) -> None:
    replace_file(path, text.encode("utf-8-sig"))  # Excel needs the mark


def _choose_sheet(
    sheets: dict[str, Grid], score: HeaderScore, wanted: str | None, where: str
) -> tuple[str, Grid]:
    names = [wanted] if wanted else [n for n, grid in sheets.items() if _header(grid, score)[0]]
    if len(names) > 1 or (wanted and wanted not in sheets):
        cause = f'there is no sheet "{wanted}"' if wanted else "several sheets hold questions"
        raise InputError(f"{where}: {cause}. Give --sheet with one of: {', '.join(sheets)}.")
    name = next(iter(names or sheets), "")
    return name, sheets.get(name, [])


def _header(grid: Iterable[tuple[int, list[str]]], score: HeaderScore) -> tuple[int, int]:
    """The score and position of the row most like a header: titles may stand above it."""
    scores = [score(list(map(column_name, cells))) for _, cells in islice(grid, _HEADER_WITHIN)]
    best = max(scores, default=0)
    return best, scores.index(best) if scores else 0


def _name_cells(grid: Grid, score: HeaderScore, where: str, prefix: str) -> list[SheetRow]:
    grid = [(number, cells) for number, cells in grid if any(map(_is_filled, cells))]
    fit, position = _header(grid, score)
    if not fit:
        names = [str(cell).strip() for _, cells in grid[:5] for cell in cells if cell]
        near = next((name for name in names if did_you_mean(name, ["question"])), None)
        hint = f' "{near}" is not a known column. Did you mean "question"?' if near else ""
        raise NoHeader(
            f'{where}: no header row with a "question" column was found.{hint} Add one, such as '
            'question,source,facts, or name yours with --column "Heading=question".'
        )
    header = list(map(column_name, grid[position][1]))
    rows = []
    for number, cells in grid[position + 1 :]:
        if list(map(column_name, cells[: len(header)])) == header:
            continue  # the header again, where two files were joined
        damage = ""
        if any(map(_is_filled, cells[len(header) :])):
            damage = 'has more cells than the header. Put "quotes" round text that holds a comma.'
        rows.append(SheetRow(f"{prefix}{number}", list(zip(header, cells, strict=False)), damage))
    return rows


def _is_filled(cell: object) -> bool:
    return bool(str(cell).strip())


def _read_delimited(text: str, score: HeaderScore, where: str) -> Grid:
    csv.field_size_limit(_LARGEST_CELL)
    delimiter = max(_DELIMITERS, key=lambda mark: _header(_split(text, mark), score)[0])
    # A lenient parse lets an unclosed quote swallow later rows, so first try a strict one.
    unpadded = re.sub(rf'"[ \xa0]+(?=[{delimiter}\n]|\Z)', '"', text)
    line = 1
    try:
        for number, cells in _split(unpadded, delimiter, strict=True):
            line = number + 1 + sum(cell.count("\n") for cell in cells)
    except csv.Error:
        if delimiter == "\t":  # TSV often has no quoting, and then a quote mark is just text
            return list(_split(text, delimiter, quoting=csv.QUOTE_NONE))
        raise InputError(
            f"{where}:{line}: a quote mark in this row is not closed, or has text after it. "
            'Inside a quoted cell, write each quote mark twice ("").'
        ) from None
    return list(_split(text, delimiter))


def _split(text: str, delimiter: str, **options: Any) -> Iterable[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, **options)
    first_line = 1
    for cells in reader:
        yield first_line, cells
        first_line = reader.line_num + 1


def _read_json(text: str, where: str) -> list[SheetRow]:
    """Objects one after another, or in one array. Numbers stay as typed, so 3.10 is not 3.1."""
    decoder = json.JSONDecoder(
        parse_float=str, parse_int=str, parse_constant=lambda _: None, object_pairs_hook=_object
    )
    rows, line, counted, at = [], 1, 0, 0
    while (gap := _BETWEEN_OBJECTS.match(text, at)) and (start := gap.end()) < len(text):
        line, counted = line + text.count("\n", counted, start), start
        try:
            value, at = decoder.raw_decode(text, start)
            cells = [(column_name(name), cell) for name, cell in value.items()]
            rows.append(SheetRow(f"{where}:{line}", cells))
        except (ValueError, AttributeError, RecursionError) as error:
            cause = getattr(error, "msg", error) if isinstance(error, ValueError) else "no {…}"
            rows.append(
                SheetRow(f"{where}:{line}", [], f"is not a JSON object ({cause}). Mend it.")
            )
            at = text.find("\n{", start) + 1 or len(text)
    return rows


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise ValueError("a name is used twice")
    return fields
