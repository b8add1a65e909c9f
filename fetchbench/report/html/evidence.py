"""What each provider returned for one question, with the facts marked."""

import html
import re
from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from markupsafe import Markup, escape

from fetchbench.boards import BOARDS
from fetchbench.boards.blocked import browser_render
from fetchbench.boards.board import Case, Note
from fetchbench.boards.facts import facts_of
from fetchbench.boards.marks import Cell, Found, Mark
from fetchbench.boards.search import Ranking
from fetchbench.grade.scorecard import Row
from fetchbench.model import Question
from fetchbench.report.contents import Report
from fetchbench.report.excerpts import Piece, facts_held, folded, highlighted, title_of, urls_of
from fetchbench.report.numbers import duration, percent
from fetchbench.report.rollouts import RolloutView, describe_rollout
from fetchbench.store.plan import Item
from fetchbench.store.signature import K
from fetchbench.urls import without_fragment
from fetchbench.wording import counted

# In characters. The more calls a run has, the less of each reply the file can hold.
_ROOM_IN_ALL, _LEAST_ROOM, _MOST_ROOM = 9_000_000, 300, 100_000
_GLIMPSE, _LONG_GLIMPSE = 180, 500  # shown at first: of a search result, and of a whole reply
_SCREENSHOT_BYTES = 8 * 2**20
_LONGEST_URL = 500
_BLANK_LINES = re.compile(r"\n\s*\n")
_TAGS = {
    "": "{}",
    "fact": "<mark>{}</mark>",
    "stale": '<mark class="stale" title="A stale value">{}</mark>',
    "aside": "<b>{}</b>",
    "rest": '<span class="rest"><span>{}</span></span>',
}


class Quotation(NamedTuple):
    label: str
    url: str
    text: Markup
    can_expand: bool = False
    whole_length: int = 0  # if the file holds only a part


class Evidence(NamedTuple):
    provider: str
    outcome: str
    tone: str
    flags: list[str]
    figures: str
    facts: list[tuple[str, bool]]  # each with whether every rollout has it
    notes: list[Note]
    quotations: list[Quotation]
    rollouts: list[RolloutView]


class Panel(NamedTuple):
    item: Item
    title: str
    urls: Sequence[str]
    facts: list[str]
    screenshot: str | None  # a data: URL
    replies: Iterator[Evidence]


def outcome_of(report: Report, row: Row, cell: Cell) -> str:
    board = BOARDS[row.board]
    if cause := report.findings_of(row).misses.get(cell.item.id):
        return board.causes[cause]
    return board.hit if cell.marks[0].has_text else "URLs only" if cell.answered else "call failed"


def state_of(cell: Cell) -> str:
    """The class of its square."""
    if not cell.answered:
        return "failed"
    if not cell.marks[0].has_text:
        return "unscored"
    if not any(mark.is_miss for mark in cell.marks):
        return "hit"
    return "part" if any(any(mark.found) for mark in cell.marks) else "miss"


def flags_of(row: Row, cell: Cell) -> list[str]:
    return list(dict.fromkeys(f for mark in cell.marks for f in BOARDS[row.board].flags(mark)))


def marked(pieces: Sequence[Piece]) -> Markup:
    parts = (_TAGS[kind].format(html.escape(text, quote=False)) for text, kind in pieces if text)
    return Markup(_BLANK_LINES.sub("\n", "".join(parts)))


class Panels:
    """Each panel is built when the template reaches it, and let go of afterwards."""

    def __init__(self, report: Report) -> None:
        self._report, self._run = report, report.card.run
        calls = sum(len(cell.marks) for row in report.card.rows for cell in row.cells.values())
        self._room = min(max(_ROOM_IN_ALL // max(calls, 1), _LEAST_ROOM), _MOST_ROOM)
        self._screenshot_bytes = 0

    def of(self, item: Item, rows: Sequence[Row]) -> Panel:
        return Panel(
            item=item,
            title=title_of(item),
            urls=urls_of(item),
            facts=[str(fact) for fact in facts_of(item)],
            screenshot=None if isinstance(item, Question) else self._screenshot(item.id),
            replies=(self._evidence(r, r.cells[item.id]) for r in rows if item.id in r.cells),
        )

    def _screenshot(self, id: str) -> str | None:
        render = browser_render(self._run, id)
        if not (render and render.screenshot):
            return None
        image = render.screenshot.read()
        if self._screenshot_bytes + len(image) > _SCREENSHOT_BYTES:
            return None
        self._screenshot_bytes += len(image)
        return f"data:image/jpeg;base64,{b64encode(image).decode()}"

    def _evidence(self, row: Row, cell: Cell) -> Evidence:
        board, marks, state = BOARDS[row.board], cell.marks, state_of(cell)
        evidence = Evidence(
            provider=row.provider,
            outcome=outcome_of(self._report, row, cell),
            tone={"hit": "good", "unscored": ""}.get(state, "bad"),
            flags=flags_of(row, cell),
            figures=" · ".join(_figures(cell)),
            facts=[] if state == "unscored" else facts_held(cell),
            notes=[],
            quotations=[],
            rollouts=[],
        )
        for mark in marks:
            case = Case(self._report.card.reader, cell.item, mark.call)
            if self._report.public:
                evidence.quotations.extend(_matches_only(case, mark, ranked=board.ranks_results))
                continue
            if not board.ranks_results:
                evidence.notes.extend(board.notes(case, mark))
            elif evidence.flags:  # its other notes list the results, which are quoted anyway
                evidence.notes.extend(note for note in board.notes(case, mark) if note.warning)
            if rollout := describe_rollout(case, mark, self._room):
                evidence.rollouts.append(rollout)
            else:
                evidence.quotations.extend(self._quotations(case, mark))
        return evidence

    def _quotations(self, case: Case, mark: Mark[Any]) -> Iterator[Quotation]:
        if not mark.answered:
            yield Quotation("", "", escape(mark.reason))
            return
        board = BOARDS[mark.call.board]
        found = {"fact": mark.found, "stale": board.stale_values(case, mark)}
        if board.ranks_results:
            yield from _on_page(case, mark)
            yield from _results(case, found, mark.evidence.source_rank, self._room)
        elif case.reply.results:
            text = case.reply.results[0].graded_text
            yield _quotation("", "", text, _spans(found, 0), self._room, _LONG_GLIMPSE)


def _figures(cell: Cell) -> Iterator[str]:
    yield from (f"{name} {percent(v)}" for name, v in cell.scores.items() if v is not None)
    if len(cell.marks) > 1:
        yield f"the mean of {len(cell.marks)} rollouts"
    elif (mark := cell.marks[0]).latency_ms is not None:
        yield f"{counted(mark.delivered_chars, 'character')} in {duration(mark.latency_ms)}"


def _quotation(
    label: str, url: str, text: str, spans: Sequence[tuple[int, int, str]], room: int, glimpse: int
) -> Quotation:
    pieces = list(folded(highlighted(text, spans, room), glimpse))
    can_expand = any(piece.kind == "rest" for piece in pieces)
    return Quotation(label, url, marked(pieces), can_expand, len(text) if len(text) > room else 0)


def _on_page(case: Case, mark: Mark[Ranking]) -> Iterator[Quotation]:
    """The first fact that was on a result's page, but not in its snippet."""
    for in_snippet, span in zip(mark.found, mark.on_pages, strict=False):
        if span and not in_snippet:
            text = case.reader.page_text(without_fragment(mark.urls[span.result]))
            pieces = highlighted(text, [(span.start, span.end, "aside")], _GLIMPSE)
            label = f"Not returned, though it is on the page of result {span.result + 1}"
            yield Quotation(label, "", marked(pieces))
            return


def _results(
    case: Case, found: Mapping[str, Found], source: int | None, room: int
) -> Iterator[Quotation]:
    """All that are graded where there is room. Otherwise those that tell most, or the first."""
    results = case.reply.results[:K]
    ranks: Sequence[int] = range(len(results))
    if room < K * _GLIMPSE:
        ranks = [rank for rank in ranks if _spans(found, rank) or source == rank + 1] or ranks[:1]
    for rank in ranks:
        label = f"{rank + 1}. The source" if source == rank + 1 else f"{rank + 1}."
        url, text = results[rank].url, results[rank].graded_text
        url = url if len(url) <= _LONGEST_URL else f"{url[:80]} …"
        yield _quotation(label, url, text, _spans(found, rank), room // len(ranks), _GLIMPSE)


def _matches_only(case: Case, mark: Mark[Any], *, ranked: bool) -> Iterator[Quotation]:
    """The text around a match may answer a question that is not public."""
    for fact, span in zip(case.facts, mark.found, strict=False):
        if span:
            matched = case.reply.results[span.result].graded_text[span.start : span.end]
            # A pattern, or markup between a fact's words, can take in any text at all.
            plain = fact.regex is None and not set(matched) & set("<[(")
            where = f"In result {span.result + 1}" if ranked else ""
            yield Quotation(where, "", marked([Piece(matched if plain else str(fact), "fact")]))


def _spans(found: Mapping[str, Found], rank: int) -> list[tuple[int, int, str]]:
    return [
        (span.start, span.end, kind)
        for kind, spans in found.items()
        for span in spans
        if span and span.result == rank
    ]
