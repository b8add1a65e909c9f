"""A graded run's cells as plain dataclasses, which pandas and `dataclasses.asdict` take."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from fetchbench.boards.facts import facts_of
from fetchbench.boards.marks import Mark, ResultSpan
from fetchbench.grade.scorecard import Row, Scorecard
from fetchbench.providers.read import reply_of
from fetchbench.report.excerpts import title_of
from fetchbench.store import Run
from fetchbench.store.plan import Item


@dataclass(frozen=True, slots=True)
class ResultText:
    """One ranked result, or the one text of a fetch or an answer."""

    url: str
    title: str
    text: str


@dataclass(frozen=True, slots=True)
class FactSpan:
    """Where a fact was found.

    `start` and `end` count in the title, a blank line and the text of `results[result]` (in its
    text alone if it has no title), or in our own reading of that result's page.
    """

    fact: str
    where: Literal["reply", "page"]
    result: int
    start: int
    end: int
    text: str


@dataclass(frozen=True, slots=True)
class GradedCell:
    """One question put to one provider. An agent has a cell for each rollout."""

    board: str
    provider: str
    id: str
    question: str  # on the blocked board, the page's URL
    rollout: int
    answered: bool
    error: str | None
    scores: dict[str, float | None]
    results: tuple[ResultText, ...]
    spans: tuple[FactSpan, ...]
    missing: tuple[str, ...]
    latency_ms: float | None
    cost: float | None  # in USD


def cells_of(card: Scorecard) -> Iterator[GradedCell]:
    for row in card.rows:
        for cell in row.cells.values():
            yield from (_cell(card.run, row, cell.item, mark) for mark in cell.marks)


def _cell(run: Run, row: Row, item: Item, mark: Mark[Any]) -> GradedCell:
    facts = [str(fact) for fact in facts_of(item)]
    reply = reply_of(run.calls[mark.call], run.providers)

    def located(fact: str, where: Literal["reply", "page"], span: ResultSpan) -> FactSpan:
        if where == "reply":
            text = reply.results[span.result].graded_text
        else:
            text = run.pages[reply.pages_to_read[span.result]].reading().document.text
        found = text[span.start : span.end]
        return FactSpan(fact, where, span.result, span.start, span.end, found)

    in_reply = list(zip(facts, mark.found, strict=True))
    on_pages = zip(facts, mark.on_pages, strict=False)
    return GradedCell(
        board=row.board,
        provider=row.provider,
        id=item.id,
        question=title_of(item),
        rollout=mark.call.rollout,
        answered=mark.answered,
        error=mark.reason or None,
        scores=dict(mark.scores),
        results=tuple(ResultText(r.url, r.title, r.text) for r in reply.results),
        spans=(
            *(located(fact, "reply", span) for fact, span in in_reply if span),
            *(located(fact, "page", span) for fact, span in on_pages if span),
        ),
        missing=tuple(fact for fact, span in in_reply if not span),
        latency_ms=mark.latency_ms,
        cost=mark.billed,
    )
