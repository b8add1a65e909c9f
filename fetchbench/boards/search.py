"""The search board: are the facts in the snippets, and on the pages that they point to?"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Self
from weakref import WeakKeyDictionary

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import replace

from fetchbench.boards.board import (
    Board,
    Case,
    Note,
    Score,
    Totals,
    fact_scores,
)
from fetchbench.boards.facts import all_within, find_facts, rank_of_last
from fetchbench.boards.leaks import Key, index_key, is_copy
from fetchbench.boards.marks import Cell, Found, Mark, Scores, mean
from fetchbench.providers.reply import PAGES_READ
from fetchbench.store import Run
from fetchbench.store.signature import K
from fetchbench.urls import without_fragment
from fetchbench.wording import counted

_KEYS = WeakKeyDictionary[Run, Key]()  # each run's key is indexed once


class Ranking(Struct, frozen=True, kw_only=True):
    result_pages: int | None = None  # None if they were not to be read
    unreadable_pages: int = 0
    source_rank: int | None = None  # of the first result that is a `source` or `also`, from 1
    can_show_source: bool = False  # not if the question has none, or the results have no URLs
    leak_rank: int | None = None  # of the first result that is a copy of the question, from 1

    @property
    def leaked(self) -> bool:
        return self.leak_rank is not None


class SearchTotals(Totals, frozen=True, kw_only=True):
    result_pages: int | UnsetType
    unreadable_pages: int | UnsetType
    leaked: int
    leaked_questions: list[str]
    without_leaks: Scores  # the scores over the other questions

    def remarks(self) -> Iterator[str]:
        if unreadable := self.unreadable_pages:
            yield f"{unreadable} of its {self.result_pages} result pages could not be read"

    def alerts(self) -> Iterator[str]:
        if self.leaked:
            rest = [f"{name} {v:.0%}" for name, v in self.without_leaks.items() if v is not None]
            yield (
                f"leaked on {counted(self.leaked, 'question')}, where a result is a copy of the "
                f"question with its answer. Without leaks: {', '.join(rest) or 'nothing is left'}"
            )

    def public(self) -> Self:
        return replace(super().public(), without_leaks=self.without_leaks)


def _on_first_pages(pages: int, _: Case, mark: Mark[Ranking]) -> float | None:
    return all_within(mark.on_pages, pages) if mark.on_pages else None


class SearchBoard(Board[Ranking]):
    name, title, kind = "search", "Search", "search"
    ranks_results = True
    evidence, columns = Ranking, ("leaked",)
    scores = (
        *fact_scores(
            "the titles and texts of the first five results",
            "agents that read snippets",
            first="fact@5",
        ),
        Score(
            "top1",
            "all facts are on the first result's page",
            "questions answered by the first page",
            partial(_on_first_pages, 1),
            "agents that fetch pages",
        ),
        Score(
            "top3",
            "all facts are on the first three pages together",
            "questions answered by the first three pages",
            partial(_on_first_pages, PAGES_READ),
            "agents that fetch pages",
        ),
    )
    own_causes = {
        "not_in_snippet": "on the page, not in the snippet",
        "ranked_too_low": "ranked too low",
        "page_unreadable": "page unreadable",
        "source_not_returned": "source not returned",
    }

    def find_on_pages(self, case: Case) -> Found:
        return (
            case.reader.find_on_pages(case.facts, case.reply.pages_to_read)
            if _pages_were_read(case)
            else ()
        )

    def examine(self, case: Case, found: Found) -> Ranking:
        urls = [result.url for result in case.reply.results]
        is_source = list(map(case.is_source, urls))
        pages = case.reply.pages_to_read if _pages_were_read(case) else None
        leaks = (rank for rank in _copies(case, found, pages or ()) if not is_source[rank])
        return Ranking(
            result_pages=None if pages is None else len(pages),
            unreadable_pages=sum(not case.reader.is_readable(url) for url in pages or ()),
            source_rank=is_source.index(True) + 1 if any(is_source) else None,
            can_show_source=bool(case.question.source) and (not urls or any(urls)),
            leak_rank=next((rank + 1 for rank in leaks), None),
        )

    def totals(self, cells: Sequence[Cell]) -> Totals:
        rankings: list[Ranking] = [mark.evidence for cell in cells for mark in cell.marks]
        were_read = any(each.result_pages is not None for each in rankings)
        leaked = [cell.item.id for cell in cells if cell.marks[0].evidence.leaked]
        rest = [cell for cell in cells if not cell.marks[0].evidence.leaked]
        return SearchTotals(
            result_pages=sum(each.result_pages or 0 for each in rankings) if were_read else UNSET,
            unreadable_pages=sum(each.unreadable_pages for each in rankings)
            if were_read
            else UNSET,
            leaked=len(leaked),
            leaked_questions=leaked,
            without_leaks={s.name: mean(cell.scores[s.name] for cell in rest) for s in self.scores},
        )

    def flags(self, mark: Mark[Ranking]) -> Iterator[str]:
        if mark.evidence and mark.evidence.leaked:
            yield "leaked"

    def own_cause(self, case: Case, mark: Mark[Ranking]) -> str | None:
        on_pages, rank = mark.on_pages, mark.evidence.source_rank
        if on_pages and all(a or b for a, b in zip(mark.found, on_pages, strict=True)):
            return "not_in_snippet"
        if rank and rank <= K and _has_every_source(case, mark):
            # A source that we could read was verified to hold every fact.
            unreadable = _is_unreadable(case, mark.urls[rank - 1])
            return "page_unreadable" if unreadable else "not_in_snippet"
        if all(found_at_any_rank(case, mark)) or (rank and rank > K):
            return "ranked_too_low"
        if on_pages and all(_is_unreadable(case, url) for url in mark.urls[:PAGES_READ]):
            return "page_unreadable"
        return "source_not_returned" if mark.evidence.can_show_source else None

    def notes(self, case: Case, mark: Mark[Ranking]) -> Iterator[Note]:
        for rank, url in enumerate(mark.urls[:K], 1):
            page, remark = case.run.pages.get(without_fragment(url)), ""
            if page and page.summary.problem:
                remark = f" (unreadable: {page.summary.detail})"
            elif page and page.summary.via == "browser":
                remark = " (read in the browser)"
            yield Note(f"{rank}. {url or 'no URL'}{remark}")
        if mark.answered and not mark.urls:
            yield Note("No results.")
        if rank := mark.evidence.leak_rank or 0:
            yield Note(
                f"Leaked: result {rank} is a copy of the question with its answer.", warning=True
            )


def found_at_any_rank(case: Case, mark: Mark[Ranking]) -> Found:
    """Like `mark.found`, with the results beyond those that are graded."""
    if len(mark.urls) <= K or all(mark.found):
        return mark.found
    return find_facts(case.facts, [case.text_at(rank) for rank in range(len(mark.urls))])


def _pages_were_read(case: Case) -> bool:
    return case.run.manifest.settings.run.read_pages and case.reply.has_urls


def _copies(case: Case, found: Found, pages: Sequence[str]) -> Iterator[int]:
    """The ranks of results that copy the question, in their text or on a page that scored."""
    key, on_pages = _KEYS.get(case.run), case.reader.find_on_pages(case.facts, pages)
    if key is None:
        key = _KEYS[case.run] = index_key(case.run.manifest.questions)
    in_texts, on_page = rank_of_last(found), rank_of_last(on_pages)
    for rank, text in enumerate(case.texts):
        texts = [text] if rank >= in_texts else []
        if rank == on_page:
            texts.append(case.reader.page(pages[rank]))
        if any(is_copy(each, case.question, key) for each in texts):
            yield rank


def _has_every_source(case: Case, mark: Mark[Ranking]) -> bool:
    """Where a question needs several pages, one of them is not enough."""
    needed = case.question.source
    return len(needed) == 1 or all(
        any(case.run.is_same_page(url, source) for url in mark.urls[:K]) for source in needed
    )


def _is_unreadable(case: Case, url: str) -> bool:
    page = case.run.pages.get(without_fragment(url))
    return page is not None and page.summary.problem is not None


SEARCH = SearchBoard()
