"""Lint rules for a single fact, question or page. Each gives a cause and a remedy."""

import re
from collections.abc import Collection, Iterable, Iterator
from datetime import date
from functools import lru_cache
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from fetchbench.authoring.words import STOP_WORDS
from fetchbench.match import MANUAL_DAYS, Haystack
from fetchbench.model import Fact, Question, TruthPage

_WORDY_FACT = 5  # words; a right answer seldom repeats this many exactly
_LONGEST_FACT = 8  # words; a longer one is never proposed, and is imported as a draft
_LONGEST_UNSPACED = 30  # characters of a script that has no spaces between words
_SHORTEST_PHRASE = 12  # characters
_MOST_PAGES = 60  # on which facts are tried for chance matches
_LONGEST_PAGE = 50_000  # characters; a book-length PDF holds nearly any number
_FEWEST_HITS = 3
_OLD_AFTER = 90  # days
_MANUAL_WARNING = MANUAL_DAYS - 14  # two weeks before a check by hand stops counting

_EVERYDAY_WORDS = STOP_WORDS | {"true", "false", "none", "all", "off", "free", "default", "new"}
_NONSENSE = "qzj"  # a pattern that matches this would match any page
_SMALL_NUMBERS = "zero|one|two|three|four|five|six|seven|eight|nine|ten"
_SHORT = re.compile(rf"\d{{1,3}}|\d\.\d\d?|\d\d\.\d|(19|20)\d\d|[a-z]{{1,2}}|{_SMALL_NUMBERS}")
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")


class Weakness(NamedTuple):
    rule: str
    field: str
    message: str


class PageSample:
    """The first few of some pages, each a URL and its text. They show what turns up by chance."""

    def __init__(self, pages: Iterable[tuple[str, str]] = ()) -> None:
        self._pages = {
            url: Haystack(text[:_LONGEST_PAGE], reduced=True)
            for url, text in islice(pages, _MOST_PAGES)
        }
        self._holders: dict[Fact, set[str]] = {}

    def too_common(self, fact: Fact, share: float, besides: Collection[str]) -> str | None:
        """As in "9 of 58 unrelated pages", if the fact is on that share of them or more."""
        if fact not in self._holders:
            self._holders[fact] = {url for url, page in self._pages.items() if page.find(fact)}
        others = self._pages.keys() - besides
        hits = len(self._holders[fact] & others)
        is_common = hits >= max(_FEWEST_HITS, share * len(others))
        return f"{hits} of {len(others)} unrelated pages" if is_common else None


def holds(text: str, fact: Fact) -> bool:
    return Haystack(text, reduced=True).find(fact) is not None


def is_short(fact: Fact) -> bool:
    """Would it turn up on unrelated pages? `near` ties even a bare number to its subject."""
    wordings = [wording.casefold() for wording in fact.any]
    return not fact.near and any(w in _EVERYDAY_WORDS or _SHORT.fullmatch(w) for w in wordings)


def is_too_long(fact: Fact, most_words: int = _LONGEST_FACT) -> bool:
    return bool(fact.any) and all(
        len(wording.split()) > most_words or len(_UNSPACED.findall(wording)) > _LONGEST_UNSPACED
        for wording in fact.any
    )


def question_weaknesses(
    question: Question, today: date, *, quick: bool = False
) -> Iterator[Weakness]:
    """`quick` asks the matcher only to confirm what a plain search suspects, so it finds fewer."""
    for number, fact in enumerate(question.facts):
        for rule, complaint in _fact_weaknesses(fact, question, quick):
            yield Weakness(rule, "facts", f'"{fact}" {complaint}')
        if fact in question.facts[:number]:
            yield Weakness("duplicate", "facts", f'"{fact}" counts twice. Remove one.')
    if question.manual and (age := (today - question.manual).days) > _MANUAL_WARNING:
        message = f"was checked by hand {age} days ago, which counts for {MANUAL_DAYS}. Renew it."
        yield Weakness("old", "manual", message)
    checked = None if question.manual else question.checked
    if checked and (age := (today - checked.date()).days) > _OLD_AFTER:
        message = f"was last checked {age} days ago. Run `fetchbench verify --update`."
        yield Weakness("old", "checked", message)


def _fact_weaknesses(fact: Fact, question: Question, quick: bool) -> Iterator[tuple[str, str]]:
    def spelt_out(text: str) -> bool:
        return any(wording.casefold() in text.casefold() for wording in fact.any)

    def gives_away(text: str) -> bool:
        return (not quick or spelt_out(text)) and holds(text, fact)

    def states(quote: str) -> bool:  # the fact's `near` may stand just outside the quote
        return (quick and spelt_out(quote)) or holds(quote, fact.anywhere)

    if gives_away(question.question):
        yield "in-question", "is in the question, so an echo scores. Reword one of them."
    if any(gives_away(_url_words(url)) for url in question.source):
        yield "in-url", "is in the source's URL, so a bare link may score. Use another fact."
    if is_short(fact):
        example = f'{{ text = "{fact.any[0]}", near = "…" }}'
        yield "short", f"will match by chance. Add its unit, or write {example}."
    if fact.regex and holds(_NONSENSE, fact):
        yield "short", "matches almost any text. Make the pattern narrower."
    if is_too_long(fact, _WORDY_FACT - 1):
        yield (
            "long",
            "is so long that most right answers word it differently. Keep only the value or name.",
        )
    if question.quote and not question.derived and not any(map(states, question.quote)):
        yield "not-in-quote", "is not in the quote, so a change may go unseen. Extend the quote."
    if any(
        not set(old.any).isdisjoint(fact.any) and old.near == fact.near for old in question.stale
    ):
        yield "stale", "is also listed as stale. Remove it from one of the lists."


def page_weaknesses(page: TruthPage) -> Iterator[Weakness]:
    if not page.phrases:
        yield Weakness("no-phrases", "id", "has no truth phrases. Run `fetchbench truth`.")
    for number, phrase in enumerate(page.phrases):
        if holds(_url_words(page.url), Fact((phrase,))):
            message = f'"{phrase}" is in the URL, which a wall may echo. Use one from the body.'
            yield Weakness("in-url", "phrases", message)
        if len(phrase) + 2 * len(_UNSPACED.findall(phrase)) < _SHORTEST_PHRASE:
            message = f'"{phrase}" may be on a wall or menu too. Use a longer phrase.'
            yield Weakness("short", "phrases", message)
        if len(phrase.split()) > 3 * _LONGEST_FACT:
            message = f'"{phrase}" is so long that any small change loses it. Shorten it.'
            yield Weakness("long", "phrases", message)
        if phrase in page.phrases[:number]:
            yield Weakness("duplicate", "phrases", f'"{phrase}" is listed twice. Remove one.')


@lru_cache(maxsize=8)  # asked once for each fact
def _url_words(url: str) -> str:
    parts = urlsplit(url)
    path = re.sub(r"\.[a-z]{2,4}$", "", unquote(parts.path))
    address = f"{parts.hostname} {path} {unquote(parts.query)}"
    return f"{re.sub('[/=&]', ' ', address)} {re.sub('[/=&_+-]', ' ', address)}"
