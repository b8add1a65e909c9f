"""How far a caller must read in search results: in ranks, and in characters."""

from collections.abc import Mapping
from typing import NamedTuple

from msgspec import Struct

from fetchbench.boards.board import Case
from fetchbench.boards.marks import Mark, ResultSpan, mean
from fetchbench.boards.search import Ranking, found_at_any_rank
from fetchbench.match import Haystack
from fetchbench.model import Fact
from fetchbench.store.signature import K

RANKS = (1, 2, 3, 5, 10, 20)
BUDGETS = (250, 500, 1000, 2000, 4000, 8000, 16000, 32000)


class SearchFindings(Struct, frozen=True, kw_only=True):
    fact_at_k: dict[int, float | None]
    budgets: dict[int, float | None]  # fact@5 within so many characters
    source_at_k: dict[int, float | None]  # the source is among the first k results
    source_mrr: float | None  # the mean of 1 / rank, with 0 where it was not returned
    source_ranks: dict[str, int]  # from 1, by question, where it was returned


class Depth(NamedTuple):
    """Of one reply."""

    mark: Mark[Ranking]
    ranks: list[int]  # from 1, of each fact that is in any result
    budgets: list[int]  # the smallest that holds it, of each fact that some budget holds


def depth_of(case: Case, mark: Mark[Ranking]) -> Depth:
    found = ((fact, span) for fact, span in zip(case.facts, mark.found, strict=True) if span)
    return Depth(
        mark,
        ranks=[span.result + 1 for span in found_at_any_rank(case, mark) if span],
        budgets=[size for each in found if (size := _smallest_budget(case, mark, *each))],
    )


def _smallest_budget(case: Case, mark: Mark[Ranking], fact: Fact, span: ResultSpan) -> int | None:
    """The budget is spent in rank order. A fact counts once all of it is inside the cut."""
    if mark.context_chars <= BUDGETS[0]:
        return BUDGETS[0]
    text = case.text_at(span.result)
    spent = sum(case.text_at(earlier).length for earlier in range(span.result))
    for budget in BUDGETS:
        if budget >= mark.context_chars:
            return budget
        if budget > spent and (cut := text.offset_at(budget - spent)) >= span.end:
            reduced = case.reply.results[span.result].reduced
            if not fact.near or Haystack(text.text[:cut], reduced=reduced).find(fact):
                return budget
    return None


def summarise(depths: Mapping[str, Depth]) -> SearchFindings:
    """A rank beyond five has no figure unless the provider ever returned that many results."""
    marks = {id: depth.mark for id, depth in depths.items()}
    deepest = max(K, *(len(mark.urls) for mark in marks.values()))
    ranks = [k for k in RANKS if k <= deepest]
    showing = [mark for mark in marks.values() if mark.evidence.can_show_source]
    sources = [m.evidence.source_rank for m in showing] if any(m.urls for m in showing) else []
    texts = [depth for depth in depths.values() if depth.mark.has_text]
    return SearchFindings(
        fact_at_k={k: mean(_within(k, d.ranks, d.mark) for d in texts) for k in ranks},
        budgets={b: mean(_within(b, d.budgets, d.mark) for d in texts) for b in BUDGETS},
        source_at_k={k: mean(rank is not None and rank <= k for rank in sources) for k in ranks},
        source_mrr=mean(1 / rank if rank else 0.0 for rank in sources),
        source_ranks={id: rank for id, m in marks.items() if (rank := m.evidence.source_rank)},
    )


def _within(limit: int, needed: list[int], mark: Mark[Ranking]) -> float:
    """The share of a reply's facts that need no more."""
    return sum(each <= limit for each in needed) / len(mark.found)
