"""Excerpts of stored text around a match, and the parts of a question that reports show."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fetchbench.boards.facts import facts_of
from fetchbench.boards.marks import Cell
from fetchbench.model import Question
from fetchbench.store.plan import Item

_LONGEST_SPAN = 400  # a regular expression can match a whole page
_LEAST_FOLDED = 60


class Excerpt(NamedTuple):
    before: str
    match: str
    after: str


def excerpt(text: str, start: int, end: int, around: int = 70) -> Excerpt:
    """Cut at word boundaries, with an ellipsis where text was left out."""
    before, after = text[max(0, start - around) : start], text[end : end + around]
    if start > around:
        before = "…" + (before.partition(" ")[2] or before)
    if end + around < len(text):
        after = (after.rpartition(" ")[0] or after) + "…"
    return Excerpt(before, text[start:end], after)


class Piece(NamedTuple):
    """A stretch of text. Its `kind` is that of the span it lies in, or "" outside them."""

    text: str
    kind: str = ""


def highlighted(text: str, spans: Sequence[tuple[int, int, str]], room: int) -> list[Piece]:
    """About `room` characters of `text`: those around the spans, or else its opening."""
    if not spans:
        return [Piece(_opening(text, room))]
    around = len(text) if len(text) <= room else room // (2 * len(spans))
    pieces, done = [], 0
    for start, end, kind in sorted(spans):
        if end <= done:
            continue
        gap = text[done:start]
        if not done:
            gap = _ending(gap, around)
        elif len(gap) > 2 * around:
            gap = f"{_opening(gap, around)} {_ending(gap, around)[1:]}"
        pieces += [Piece(gap), Piece(_opening(text[max(start, done) : end], _LONGEST_SPAN), kind)]
        done = end
    return [piece for piece in (*pieces, Piece(_opening(text[done:], around))) if piece.text]


def folded(pieces: Sequence[Piece], room: int) -> Iterator[Piece]:
    """The same text, in which all but about `room` characters near the spans is "rest"."""
    spans = sum(bool(piece.kind) for piece in pieces)
    around = room // (2 * spans) if spans else room
    for place, (text, kind) in enumerate(pieces):
        start = text.find(" ", around) if place or not spans else 0
        end = (
            text.rfind(" ", 0, max(0, len(text) - around)) if place < len(pieces) - 1 else len(text)
        )
        if start < 0:  # a script that has no spaces
            start = around
        if kind or end - start < _LEAST_FOLDED:
            yield Piece(text, kind)
        else:
            yield from (Piece(text[:start]), Piece(text[start:end], "rest"), Piece(text[end:]))


def _opening(text: str, length: int) -> str:
    return excerpt(text, 0, 0, length).after


def _ending(text: str, length: int) -> str:
    return excerpt(text, len(text), len(text), length).before


def title_of(item: Item) -> str:
    return item.question if isinstance(item, Question) else item.url


def urls_of(item: Item) -> tuple[str, ...]:
    return item.source if isinstance(item, Question) else (item.url,)


def facts_held(cell: Cell) -> list[tuple[str, bool]]:
    """Each fact, with whether every rollout has it."""
    found = zip(*(mark.found for mark in cell.marks), strict=True)
    return [(str(f), all(spans)) for f, spans in zip(facts_of(cell.item), found, strict=True)]


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}…"
