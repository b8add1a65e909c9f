"""Write answers to a sheet, and read its verdicts back. Only `id`, `verdict` and `note` count."""

import csv
import io
import re
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from pathlib import Path

from fetchbench.authoring.importing.rows import NoHeader, SheetRow, column_name, read_rows
from fetchbench.errors import InputError
from fetchbench.grade.reviews import AnswerToReview
from fetchbench.report.escaping import as_typed, inert, not_a_formula
from fetchbench.store.reviews import OPINIONS, Opinion, Review
from fetchbench.wording import display_path

_COLUMNS = ("id", "question", "facts", "quote", "source", "answer", "verdict", "note")
_LONGEST_CELL = 30_000  # Excel holds 32,767 characters
_CHOICES = "correct, partly right, wrong or declined"
_ID = re.compile(r"r[0-9a-f]{16}")

_SPELLINGS: dict[str, Opinion] = {
    **{spelling: opinion for opinion in OPINIONS for spelling in (opinion, opinion[0])},
    **dict.fromkeys(("partly", "partial", "partly_correct", "partially_correct"), "partly_right"),
    "incorrect": "wrong",
}


def review_of(answer: AnswerToReview, verdict: Opinion, note: str) -> Review:
    now = datetime.now(UTC).replace(microsecond=0)
    return Review(
        answer=answer.hash, question=answer.question.id, verdict=verdict, note=note, at=now
    )


def write_sheet(answers: Iterable[AnswerToReview], reviews: Mapping[str, Review]) -> str:
    output = io.StringIO()
    writer = csv.writer(output, quoting=csv.QUOTE_ALL)
    writer.writerow(_COLUMNS)
    for answer in answers:
        question, review = answer.question, reviews.get(answer.hash)
        cells = (
            _id_of(answer),
            question.question,
            "\n".join(f"“{fact}”" for fact in question.facts),  # or 3.10 would be shown as 3.1
            "\n".join(question.quote),
            "\n".join(question.source),
            answer.text,
            review.verdict.replace("_", " ") if review else "",
            review.note if review else "",
        )
        writer.writerow(not_a_formula(_fitted(inert(cell).strip())) for cell in cells)
    return output.getvalue()


def read_sheet(path: Path, answers: Iterable[AnswerToReview]) -> tuple[list[Review], int]:
    """The verdicts, and the number of rows that have none. One mistake refuses them all."""
    by_id = {_id_of(answer): answer for answer in answers}
    reviews: dict[str, Review] = {}
    problems, blank = [], 0
    for row in _rows_of(path):
        try:
            if review := _read_row(row, by_id):
                if reviews.setdefault(review.answer, review).verdict != review.verdict:
                    raise ValueError("an earlier row gives this answer another verdict. Keep one.")
            elif _ID.fullmatch(row.text("id").lower()):
                blank += 1
        except ValueError as error:
            problems.append(f"{row.place}: {error}")
    if problems:
        raise InputError(*problems, "No verdict was stored.")
    return list(reviews.values()), blank


def _rows_of(path: Path) -> list[SheetRow]:
    try:
        return read_rows(path, lambda names: int({"id", "verdict"} <= set(names)))
    except NoHeader:
        raise InputError(
            f'{display_path(path)}: no header row has both "id" and "verdict". Fill in the sheet '
            "that `fetchbench review --export FILE` writes, and keep those two headings."
        ) from None


def _read_row(row: SheetRow, by_id: Mapping[str, AnswerToReview]) -> Review | None:
    if row.damage:
        raise ValueError(f"this row {row.damage}")
    id = row.text("id").lower()
    cells = [str(cell or "") for name, cell in row.cells if name == "verdict"]
    if not (written := [cell.strip() for cell in cells if cell.strip()]):
        return None
    verdicts = [_SPELLINGS.get(column_name(cell)) for cell in written]
    if len(set(verdicts)) > 1:
        raise ValueError('its "verdict" columns disagree. Keep one.')
    if verdicts[0] is None:
        raise ValueError(f'"{written[0][:40]}" is not a verdict. Write {_CHOICES}.')
    if id not in by_id:
        raise ValueError(
            f'no answer in this run has the id "{id[:40]}". Restore the id, or name the run that '
            "the sheet was made from."
        )
    return review_of(by_id[id], verdicts[0], as_typed(row.text("note", "notes")))


def _id_of(answer: AnswerToReview) -> str:
    """It begins with a letter, so that no spreadsheet takes it for a number."""
    return f"r{answer.hash[:16]}"


def _fitted(text: str) -> str:
    if (cut := len(text) - _LONGEST_CELL) <= 0:
        return text
    return f"{text[:_LONGEST_CELL]}\n[and {cut:,} more characters: see `fetchbench review`]"
