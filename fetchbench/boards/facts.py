"""Finding facts in stored text."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import inf

from fetchbench.boards.marks import Found, ResultSpan
from fetchbench.match import Haystack, find_lenient
from fetchbench.model import Fact, Question
from fetchbench.providers.citations import index_spans, url_spans
from fetchbench.providers.reply import Result
from fetchbench.store import Run
from fetchbench.store.plan import Item
from fetchbench.text.quality import Outline, Quality, measure_reply, outline_of
from fetchbench.urls import comparable

_AN_ADDRESS = re.compile(r"\w\.[a-z]{2}|/\w", re.IGNORECASE)


def facts_of(item: Item) -> tuple[Fact, ...]:
    if isinstance(item, Question):
        return item.facts
    return tuple(Fact((phrase,)) for phrase in item.phrases)


def addresses_of(item: Item) -> set[str]:
    urls = (*item.source, *item.also) if isinstance(item, Question) else (item.url,)
    return set(map(comparable, urls))


def haystacks_of(results: Iterable[Result]) -> list[Haystack]:
    """One to a result, so that no match spans two."""
    return [Haystack(result.graded_text, reduced=result.reduced) for result in results]


def find_facts(facts: Iterable[Fact], haystacks: Sequence[Haystack]) -> Found:
    """Each fact's first match, in the first text that has one."""
    return tuple(_first(fact, haystacks) for fact in facts)


def _first(fact: Fact, haystacks: Sequence[Haystack]) -> ResultSpan | None:
    for rank, haystack in enumerate(haystacks):
        if match := haystack.find(fact):
            return ResultSpan(rank, match.start, match.end)
    return None


def find_in_answer(
    facts: Sequence[Fact], texts: Sequence[Haystack], *, lenient_for: str | None = None
) -> Found:
    """The 2024 in a cited URL is no answer, nor the 2 in "days[2]". An address may stand in a URL.

    Given the question's text as `lenient_for`, it reads the answer by the lenient rules.
    """
    if not texts:
        return (None,) * len(facts)
    answer, urls = texts[0], url_spans(texts[0].text)
    markers = index_spans(answer.text)

    def counts(start: int, end: int) -> bool:
        if any(left <= start and end <= right for left, right in markers):
            return False
        in_url = any(left < end and start < right for left, right in urls)
        return not in_url or _AN_ADDRESS.search(answer.text[start:end]) is not None

    def first(fact: Fact) -> ResultSpan | None:
        every = (
            answer.find_all(fact)
            if lenient_for is None
            else find_lenient(fact, answer, lenient_for)
        )
        return next((ResultSpan(0, m.start, m.end) for m in every if counts(m.start, m.end)), None)

    return tuple(map(first, facts))


def share(found: Found) -> float:
    return sum(span is not None for span in found) / len(found) if found else 0.0


def rank_of_last(found: Found) -> float:
    """Of the text by which every fact has been found. Infinite if one never is."""
    return max((span.result if span else inf for span in found), default=inf)


def all_within(found: Found, first: float = inf) -> float:
    """1 if every fact is there, in one of the first so many texts."""
    return float(rank_of_last(found) < first)


class PageTexts:
    """The run's own readings of pages. Providers return the same ones, so findings are kept."""

    def __init__(self, run: Run) -> None:
        self._pages = run.pages
        self._found = lru_cache(maxsize=1024)(self._find_on)
        self.is_same_page = lru_cache(maxsize=1024)(run.is_same_page)
        self.haystack = lru_cache(maxsize=32)(self._load)
        # Grading takes one source at a time, and a reply may serve all the questions on it.
        self._outline = lru_cache(maxsize=1)(self._outline_of)
        self.quality = lru_cache(maxsize=32)(self._quality_of)

    def is_readable(self, url: str) -> bool:
        return (page := self._pages.get(url)) is not None and page.summary.problem is None

    def text(self, url: str) -> str:
        return self.haystack(url).text

    def find(self, facts: tuple[Fact, ...], urls: Sequence[str]) -> Found:
        """Each fact's match on the first of these pages that has it."""
        found: list[ResultSpan | None] = [None] * len(facts)
        for rank, url in enumerate(urls):
            if all(found):
                break
            for number, span in enumerate(self._found(url, facts)):
                found[number] = found[number] or (span and ResultSpan(rank, span.start, span.end))
        return tuple(found)

    def _find_on(self, url: str, facts: tuple[Fact, ...]) -> Found:
        return find_facts(facts, [self.haystack(url)])

    def _quality_of(self, url: str, reply: str) -> Quality:
        outline = self._outline(url)
        return measure_reply(outline, reply) if outline else Quality()

    def _outline_of(self, url: str) -> Outline | None:
        if not (self.is_readable(url) and (exchanges := self._pages[url].exchanges)):
            return None
        return outline_of(exchanges[-1].read(), exchanges[-1].headers.get("content-type"))

    def _load(self, url: str) -> Haystack:
        text = self._pages[url].reading().document.text if self.is_readable(url) else ""
        return Haystack(text, reduced=True)
