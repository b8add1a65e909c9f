"""The checks that every drafted question must pass, whether a rule or a model proposed it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from fetchbench.authoring.passages import anchors, quote_for
from fetchbench.authoring.weakness import PageSample, holds, is_short, question_weaknesses
from fetchbench.authoring.words import new_id, normalised, unused_id
from fetchbench.match import judge, page_haystack
from fetchbench.model import Fact, Question, Reading
from fetchbench.urls import comparable

Reason = Literal[
    "unreadable", "not-exact", "lint", "duplicate", "copied", "page-full", "ambiguous", "vague",
    "incomplete", "no-results", "no-proposal", "sensitive",
]  # fmt: skip

_REASONS: dict[Reason, str] = {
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
_PLAIN_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]{2,6}")


class Refusal(Struct, frozen=True):
    question: str
    reason: Reason
    detail: str = ""

    @property
    def why(self) -> str:
        return _REASONS[self.reason]


class Gate:
    def __init__(self, existing: Iterable[Question], per_page: int) -> None:
        self.admitted: list[Question] = []
        self.refusals: list[Refusal] = []
        self.sample = PageSample()  # of the site, if there is one
        self._per_page = per_page
        self._ids: set[str] = set()
        self._asked: set[str] = set()
        self._answers: set[tuple[str, frozenset[str], frozenset[str]]] = set()
        self._of_page = Counter[str]()
        for question in existing:
            self._remember(question)

    def room_on(self, url: str) -> int:
        return self._per_page - self._of_page[comparable(url)]

    def has_asked(self, question: str) -> bool:
        return normalised(question) in self._asked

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
        outcome = self._why_no_room(candidate, replacing) or self._checked(candidate, reading, cues)
        if isinstance(outcome, tuple):
            self.refuse(candidate.question, *outcome)
            return None
        return self.keep(outcome, replacing)

    def keep(self, question: Question, replacing: Question | None = None) -> Question:
        """For writing, unchecked: so only for what was admitted, or a draft with `skip` set."""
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
        self._asked.add(normalised(question.question))
        self._of_page.update(_pages_counted(question))
        if question.source and question.facts:
            self._answers.add(_answer_of(question))

    def _why_no_room(self, new: Question, old: Question | None) -> tuple[Reason, str] | None:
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
            if not (anchored := self._anchored(fact, question, reading, cues)):
                return "lint", f'"{fact}" will match by chance'
            facts.append(anchored)
        question = replace(question, facts=tuple(facts))
        for weakness in question_weaknesses(question, now.date()):
            return "lint", weakness.message
        return question

    def _anchored(
        self, fact: Fact, question: Question, reading: Reading, cues: Sequence[str]
    ) -> Fact | None:
        """The fact alone if that is rare enough, or else with a word that must stand near it."""

        def is_common(fact: Fact) -> bool:
            return bool(self.sample.too_common(fact, _COMMON_SHARE, besides=[reading.url]))

        if is_short(fact):
            quote = " ".join(question.quote)
            cues = cues or anchors(fact, quote, question.question, only_asked=True)
        elif not ((cues and any(map(_PLAIN_WORD.fullmatch, fact.any))) or is_common(fact)):
            return fact
        for cue in cues:
            tied = replace(fact, near=(cue,))
            is_stated = not holds(cue, fact) and page_haystack(reading.document.text).find(tied)
            if is_stated and not is_common(tied):
                return tied
        return None


def _pages_counted(question: Question) -> list[str]:
    return [] if question.skip else [comparable(url) for url in question.source[:1]]


def _answer_of(question: Question) -> tuple[str, frozenset[str], frozenset[str]]:
    wordings = frozenset(normalised(wording) for fact in question.facts for wording in fact.any)
    return comparable(question.source[0]), wordings, frozenset(map(normalised, question.quote))


def _copied(question: str, passage: str) -> str:
    """Eight words in a row that both hold. A search for those finds the page without trying."""
    asked, quoted = (re.findall(r"\w+", text.casefold()) for text in (question, passage))
    text = f" {' '.join(quoted)} "
    runs = (" ".join(asked[n : n + _COPIED_WORDS]) for n in range(len(asked) - _COPIED_WORDS + 1))
    return next((run for run in runs if f" {run} " in text), "")
