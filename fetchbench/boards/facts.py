"""Finding facts in stored text."""

import re
from collections.abc import Iterable, Sequence
from math import inf

from fetchbench.boards.marks import Found, ResultSpan
from fetchbench.match import Haystack, find_lenient
from fetchbench.model import Fact, Question
from fetchbench.providers.citations import index_spans, url_spans
from fetchbench.providers.reply import Result
from fetchbench.store.plan import Item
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
