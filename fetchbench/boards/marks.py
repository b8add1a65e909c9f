"""One graded call (a mark), and one question's calls to one provider (a cell)."""

import statistics
from collections.abc import Iterable, Sequence
from math import fsum
from typing import Any, Generic, Self, TypeVar

from msgspec import Struct

from fetchbench.store.plan import Item
from fetchbench.store.records import CallKey

E = TypeVar("E")  # a board's own evidence
Scores = dict[str, float | None]


class ResultSpan(Struct, frozen=True):
    """Where a fact stands: in the graded text of a result, or in the text of its page."""

    result: int  # from 0
    start: int
    end: int


Found = tuple[ResultSpan | None, ...]  # for each fact or phrase


class Mark(Struct, Generic[E], frozen=True, kw_only=True):
    """It holds scores and spans. The call and its texts stay in the run."""

    call: CallKey
    answered: bool
    reason: str = ""  # why it was not answered
    scores: Scores
    found: Found
    on_pages: Found = ()  # and in the result pages, if those were read
    urls: tuple[str, ...] = ()  # of all the results, by rank
    has_text: bool = True  # not if the provider gives URLs alone
    context_chars: int = 0  # of the graded text, without markup
    delivered_chars: int = 0  # of the text as it was returned
    latency_ms: float | None = None
    shared: bool = False  # its call served an earlier question too, and is timed and billed there
    cost: float | None = None  # in USD, as the provider reported it
    billed: float | None = None  # that, or else its listed price
    evidence: E

    @property
    def is_miss(self) -> bool:
        return self.has_text and not (self.found and all(self.found))

    @property
    def is_blank(self) -> bool:
        return not self.context_chars and not any(self.urls)


class Cell(Struct, frozen=True):
    """A mark for each rollout, and their mean scores."""

    item: Item
    marks: Sequence[Mark[Any]]
    scores: Scores
    page: int  # the same for questions that share a source, which are not independent

    @classmethod
    def of(cls, item: Item, marks: Sequence[Mark[Any]], page: int) -> Self:
        scores = marks[0].scores
        if len(marks) > 1:
            scores = {name: mean(mark.scores[name] for mark in marks) for name in scores}
        return cls(item, marks, scores, page)

    @property
    def answered(self) -> bool:
        return any(mark.answered for mark in self.marks)


def mean(values: Iterable[float | None]) -> float | None:
    """Nulls leave the mean."""
    present = [value for value in values if value is not None]
    return fsum(present) / len(present) if present else None


def median(values: Iterable[float | None]) -> float | None:
    present = [value for value in values if value is not None]
    return statistics.median(present) if present else None
