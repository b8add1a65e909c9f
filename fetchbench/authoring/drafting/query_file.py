"""Reading queries from a plain list, a sheet, or the drafts of `key mine`."""

import re
from pathlib import Path

from fetchbench.authoring.importing.rows import NoHeader, SheetRow, read_rows
from fetchbench.config.files import read_bytes, read_text
from fetchbench.errors import InputError
from fetchbench.model import Question
from fetchbench.urls import is_web_url
from fetchbench.wording import display_path
from fetchbench.workspace.keys import load_questions

_COLUMNS = ("question", "query", "questions", "queries")
_BULLET = re.compile(r"^(?:[-*•]|\d{1,4}[.)]) +")
_LONGEST_QUERY = 1000  # characters


def read_queries(path: Path) -> list[Question]:
    if path.suffix.lower() == ".toml":
        queries = [question for question in load_questions([path]) if not question.facts]
    else:
        queries = [query for query in _listed(path) if query.question]
    where = display_path(path)
    if not queries:
        raise InputError(
            f'{where} holds no queries. Give one to a line, a sheet with a "query" column, or '
            "drafts from `fetchbench key mine`."
        )
    if long := next((q.question for q in queries if len(q.question) > _LONGEST_QUERY), None):
        raise InputError(
            f'{where}: "{long[:40]}…" is over {_LONGEST_QUERY:,} characters. Give one query a line.'
        )
    return queries


def _listed(path: Path) -> list[Question]:
    try:
        rows = read_rows(path, lambda names: sum(name in _COLUMNS for name in names))
    except NoHeader:
        rows = None
    except InputError:
        if path.suffix.lower() != ".txt":  # where a stray quote mark is only text
            raise
        rows = None
    # Under a lone heading, a comma is part of the query.
    if rows is not None and not any(row.damage and len(row.cells) == 1 for row in rows):
        return [_from_row(row, path) for row in rows]
    is_workbook = read_bytes(path).startswith(b"PK\x03\x04")
    lines = [] if is_workbook else list(filter(str.strip, read_text(path).splitlines()))
    if is_workbook or path.suffix.lower() in (".csv", ".tsv"):
        if all(re.search(r"[,;\t]", re.sub('"[^"]*"', "", line)) for line in lines):
            raise InputError(f'{display_path(path)} has no "query" column. Give one that heading.')
        lines = [re.sub(r'^"(.*)"$', lambda cell: cell[1].replace('""', '"'), x) for x in lines]
    texts = (_BULLET.sub("", _tidied(line)) for line in lines)
    kept = (text for text in texts if not text.startswith("#") and text.lower() not in _COLUMNS)
    return [Question(id="", question=text) for text in kept]


def _tidied(text: str) -> str:
    """Without the colour codes and control characters that logs leave."""
    return " ".join(re.sub(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f]|^```\w*$", "", text).split())


def _from_row(row: SheetRow, path: Path) -> Question:
    if row.damage:
        raise InputError(f"{row.place}: this row {row.damage}")
    asked, source = _tidied(row.text(*_COLUMNS)), row.text("source", "url")
    if not asked and row.cells and path.suffix.lower() in (".json", ".jsonl"):
        raise InputError(f'{row.place}: this object has no "query". Add one.')
    return Question(
        id="",
        class_=row.text("class", "category") or "general",
        question=asked,
        source=(source,) if is_web_url(source) else (),
        tags=("sensitive",) if "sensitive" in row.text("tags", "tag").lower() else (),
    )
