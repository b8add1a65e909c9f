"""figures.toml: what others have published, shown beside a run. See docs/outside-figures.md."""

import unicodedata
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from fetchbench.config.fields import Mistake, Text, coerce
from fetchbench.config.variables import map_strings
from fetchbench.errors import InputError
from fetchbench.urls import is_web_url
from fetchbench.workspace.entries import EntryFile

Badge = Literal["measured", "independent", "vendor", "desk research"]


class Listed(Struct, frozen=True, kw_only=True):
    """An entry of desk research, which has no score."""

    name: Text
    adoption: Annotated[int, Meta(ge=0)] | None = None
    note: str = ""


class OutsideBoard(Struct, frozen=True, kw_only=True):
    """One `[[board]]`: one publisher's figures on one measure, or one list of desk research."""

    topic: Text
    title: Text
    badge: Badge
    publisher: Text
    date: date
    url: str = ""
    note: str = ""
    paid_by: str = ""
    measure: str = ""
    unit: str = ""
    lower_is_better: bool = False
    scores: dict[str, float] = {}
    adoption: str = ""  # what the entries' `adoption` counts
    entries: tuple[Listed, ...] = ()


def same_name(name: str) -> str:
    """Publishers differ in case, spaces and hyphens."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold())) or name


def load_figures(root: Path) -> tuple[OutsideBoard, ...]:
    """Those of the workspace, which need not have the file."""
    path = root / "figures.toml"
    if not path.exists():
        return ()
    file, boards = EntryFile(path, "board"), []
    for index, table in enumerate(file.tables):
        if isinstance(board := _read(table), OutsideBoard):
            boards.append(board)
        else:
            file.add_problems(index, table.get("title"), board)
    if file.problems:
        raise InputError(*file.problems)
    return tuple(boards)


def _read(table: dict[str, Any]) -> OutsideBoard | list[Mistake]:
    table = map_strings(table, _spaced)
    if isinstance(badge := table.get("badge"), str):
        table["badge"] = badge.lower().replace("-", " ").replace("_", " ")
    if dotted := next(_dotted_names(table.get("scores")), None):
        return [Mistake(("scores",), f'has a name with a dot. Write it in quotes: "{dotted}".')]
    fields, mistakes = coerce(table, OutsideBoard)
    if mistakes:
        return mistakes
    board = msgspec.convert(fields, OutsideBoard)
    if mistakes := [Mistake((field,), complaint) for field, complaint in _conflicts(board)]:
        return mistakes
    return msgspec.structs.replace(board, scores={_spaced(n): v for n, v in board.scores.items()})


def _dotted_names(scores: Any) -> Iterator[str]:
    """TOML reads You.com = 1 as a table named You."""
    for name, value in scores.items() if isinstance(scores, dict) else ():
        if isinstance(value, dict):
            yield from (f"{name}.{rest}" for rest in value)


def _spaced(text: str) -> str:
    return " ".join(text.split())


def _conflicts(board: OutsideBoard) -> Iterator[tuple[str, str]]:
    if board.url and not is_web_url(board.url):
        yield "url", "must be a whole URL that starts with https:// or http://."
    if board.paid_by and board.badge != "vendor":
        yield "badge", 'must be "vendor" for a study that a vendor paid for.'
    if board.badge == "desk research":
        if board.scores:
            yield "scores", 'is not allowed: desk research is never a score. List "entries".'
        elif not board.entries:
            yield "entries", 'is missing. Add entries = [{ name = "..." }].'
        if not board.adoption and any(entry.adoption is not None for entry in board.entries):
            yield "adoption", 'is missing. Say what is counted, as in adoption = "stars".'
    else:
        if board.entries:
            yield "entries", 'is only for desk research. Give "scores" instead.'
        elif not board.scores:
            yield "scores", 'is missing. Add scores = { "Name" = 71.5 }.'
        if not board.measure:
            yield "measure", 'is missing. Say what was scored, as in measure = "accuracy".'
    field, seen = "scores" if board.scores else "entries", set()
    for name in (*board.scores, *(entry.name for entry in board.entries)):
        if same_name(name) in seen or not name.strip():
            yield field, f'has a name that is empty or given twice ("{name}"). Mend it.'
        seen.add(same_name(name))
