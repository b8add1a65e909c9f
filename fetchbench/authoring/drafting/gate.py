"""The one gate that every drafted question passes, whoever proposed it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from fetchbench.authoring.naming import gist, new_id, telling_words, unused_id
from fetchbench.authoring.passages import quote_for
from fetchbench.authoring.weakness import holds, is_short, question_weaknesses
from fetchbench.match import Haystack
from fetchbench.match.verdict import judge, page_haystack
from fetchbench.model import Fact, Question, Reading
from fetchbench.urls import comparable

Reason = Literal[
    "unreadable", "not-exact", "lint", "duplicate", "copied", "page-full", "ambiguous", "vague",
    "incomplete", "no-results", "no-proposal", "sensitive",
]  # fmt: skip

REASONS: dict[Reason, str] = {
    "unreadable": "its source could not be read",
    "not-exact": "its source does not state it word for word",
    "lint": "lint finds it weak",
    "duplicate": "already asked",
    "copied": "it copies eight words from its passage",
    "page-full": "its page has given enough",
    "ambiguous": "it has more than one answer",
    "vague": "it makes no sense away from its page",
    "incomplete": "the feed's item lacks a value",
    "no-results": "no search found a page that bears on it",
    "no-proposal": "the model proposed nothing usable",
    "sensitive": "tagged sensitive, so not sent",
}

_COPIED_WORDS = 8
_COMMON_SHARE = 0.08  # under what lint allows, since its pages will be another sample
_FEWEST_HITS = 3
_PLAIN_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]{2,6}")


class Refusal(Struct, frozen=True):
    question: str
    reason: Reason
    detail: str = ""

    @property
    def why(self) -> str:
        return REASONS[self.reason]


class Gate:
    def __init__(self, existing: Iterable[Question], per_page: int) -> None:
        self.admitted: list[Question] = []
        self.refusals: list[Refusal] = []
        self._per_page = per_page
        self._ids: set[str] = set()
        self._asked: set[str] = set()
        self._answers: set[tuple[str, frozenset[str], frozenset[str]]] = set()
        self._of_page = Counter[str]()
        self._unrelated: dict[str, Haystack] = {}
        for question in existing:
            self._remember(question)

    def compare_with(self, readings: Iterable[Reading]) -> None:
        """Pages that show which values turn up by chance."""
        self._unrelated = {
            r.url: Haystack(r.document.text[:50_000], reduced=True) for r in readings
        }

    def room_on(self, url: str) -> int:
        return self._per_page - self._of_page[comparable(url)]

    def has_asked(self, question: str) -> bool:
        return gist(question) in self._asked

    def refuse(self, question: str, reason: Reason, detail: str = "") -> None:
        self.refusals.append(Refusal(question, reason, detail))

    def admit(
        self,
        candidate: Question,
        reading: Reading,
        cues: Sequence[str] = (),
        replacing: Question | None = None,
    ) -> Question | None:
        """The question as it will be written, or None if it is refused.

        `reading` is of its source. One with no quote is given one. A fact that would match by
        chance is tied to the first of `cues` near it, or with none, to a word of the question.
        """
        outcome = self._vacancy(candidate, replacing) or self._checked(candidate, reading, cues)
        if isinstance(outcome, tuple):
            self.refuse(candidate.question, *outcome)
            return None
        return self.set_aside(outcome, replacing)

    def set_aside(self, question: Question, replacing: Question | None = None) -> Question:
        """Keep a question for writing. From outside, only an unfinished draft, with `skip` set."""
        if replacing:
            self._of_page.subtract(_pages_counted(replacing))
        elif question.id:
            question = replace(question, id=unused_id(question.id, self._ids))
        else:
            question = replace(question, id=new_id(question.question, self._ids))
        self._remember(question)
        self.admitted.append(question)
        return question

    def _remember(self, question: Question) -> None:
        self._ids.add(question.id)
        self._asked.add(gist(question.question))
        self._of_page.update(_pages_counted(question))
        if question.source and question.facts:
            self._answers.add(_answer_of(question))

    def _vacancy(self, new: Question, old: Question | None) -> tuple[Reason, str] | None:
        if not old and self.has_asked(new.question):
            return "duplicate", ""
        has_a_place = old and _pages_counted(old) == _pages_counted(new)
        if not has_a_place and self.room_on(new.source[0]) <= 0:
            return "page-full", new.source[0]
        if not old and new.quote and _answer_of(new) in self._answers:
            return "duplicate", "another question has the same passage and facts"
        return None

    def _checked(
        self, candidate: Question, reading: Reading, cues: Sequence[str]
    ) -> Question | tuple[Reason, str]:
        now = datetime.now(UTC).replace(microsecond=0)
        if reading.problem:
            return "unreadable", f"{reading.url}: {reading.detail or reading.problem}"
        quote = candidate.quote or quote_for(
            candidate.facts, [reading.document], candidate.question
        )
        if not quote:
            return "not-exact", f"{reading.url} lacks {', '.join(map(str, candidate.facts))}"
        if copied := _copied(candidate.question, " ".join(quote)):
            return "copied", copied
        question = replace(candidate, quote=quote, checked=now)
        verdict = judge(question, [reading], now.date())
        if verdict.verdict != "exact" or verdict.warnings:
            why = "; ".join(filter(None, (verdict.detail, *verdict.warnings)))
            return "not-exact", f"{reading.url}: {why}"
        facts = []
        for fact in question.facts:
            if not (firm := self._firm(fact, question, reading, cues)):
                return "lint", f'"{fact}" will match by chance'
            facts.append(firm)
        question = replace(question, facts=tuple(facts))
        for weakness in question_weaknesses(question, now.date()):
            return "lint", weakness.message
        return question

    def _firm(
        self, fact: Fact, question: Question, reading: Reading, cues: Sequence[str]
    ) -> Fact | None:
        """The fact alone if that is rare enough, or else with a word that must stand near it."""
        is_word = cues and any(map(_PLAIN_WORD.fullmatch, fact.any))
        if not (is_word or is_short(fact) or self._is_common(fact, reading.url)):
            return fact
        for cue in cues or _asked_beside(fact, question):
            tied = replace(fact, near=(cue,))
            is_stated = not holds(cue, fact) and page_haystack(reading.document.text).find(tied)
            if is_stated and not self._is_common(tied, reading.url):
                return tied
        return None

    def _is_common(self, fact: Fact, source: str) -> bool:
        others = [page for url, page in self._unrelated.items() if url != source]
        hits = sum(page.find(fact) is not None for page in others)
        return hits >= max(_FEWEST_HITS, _COMMON_SHARE * len(others))


def _asked_beside(fact: Fact, question: Question) -> list[str]:
    """For a short fact, the question's words that its quote holds too, the nearest first."""
    quote = " ".join(question.quote).casefold()
    place = quote.find(fact.any[0].casefold())
    shared = set(telling_words(question.question)) & set(telling_words(quote))
    return sorted(shared, key=lambda w: (abs(quote.find(w) - place), w)) if is_short(fact) else []


def _pages_counted(question: Question) -> list[str]:
    return [] if question.skip else [comparable(url) for url in question.source[:1]]


def _answer_of(question: Question) -> tuple[str, frozenset[str], frozenset[str]]:
    wordings = frozenset(gist(wording) for fact in question.facts for wording in fact.any)
    return comparable(question.source[0]), wordings, frozenset(map(gist, question.quote))


def _copied(question: str, passage: str) -> str:
    """Eight words in a row that both hold. A search for those finds the page without trying."""
    asked, quoted = (re.findall(r"\w+", text.casefold()) for text in (question, passage))
    text = f" {' '.join(quoted)} "
    runs = (" ".join(asked[n : n + _COPIED_WORDS]) for n in range(len(asked) - _COPIED_WORDS + 1))
    return next((run for run in runs if f" {run} " in text), "")
