"""Judge whether a question's source still says what the key says.

No similarity score tells a reworded passage from a changed price, so facts decide.
"""

from bisect import bisect_left
from collections.abc import Sequence
from datetime import date
from functools import lru_cache
from itertools import islice, pairwise
from typing import Literal, NamedTuple

from fetchbench.match.doubts import (
    APART,
    RENUMBERED,
    doubts_about_copy,
    doubts_about_move,
    doubts_about_rewording,
)
from fetchbench.match.haystack import NEAR, Haystack, Match
from fetchbench.match.quotes import Rewording, find_rewording, is_omission, parts_of, places_of
from fetchbench.model import Document, Fact, Passage, Question, Reading, Unreadable, Verdict
from fetchbench.text.edits import Span

MANUAL_DAYS = 90
_MOST_PLACES = 500  # tried for each part of a quote
_GONE = 10_000  # the cost of a passage that is gone, which is more than that of any rewording

_State = Literal["exact", "close", "gone", "renumbered", "changed", "negated"]


class _Finding(NamedTuple):
    """What became of one passage."""

    state: _State
    passage: Passage | None = None
    facts: Sequence[Fact] = ()  # those changed or negated in it
    places: Sequence[tuple[str, Span]] = ()  # the page and span of each part, if exact
    doubts: Sequence[str] = ()
    cost: float = 0  # how much was changed


def judge(question: Question, readings: Sequence[Reading], today: date) -> Verdict:
    """The first row of the verdict table (docs/scoring.md) that applies. A reading a source."""
    if question.skip:
        return Verdict(question.id, "skipped", detail=question.skip)
    if question.derived or not question.source:
        why = "the answer is derived" if question.derived else "there is no source"
        return Verdict(question.id, "unverified", detail=why)
    # An error page is not the source, whatever it holds. A wall may be laid over the real page.
    for reading in readings:
        if reading.problem and not (reading.wall and 200 <= (reading.status or 200) < 300):
            return _unreadable(question, reading, reading.problem, today)
    documents = [reading.document for reading in readings]
    verdict, settled = _judge_text(question, documents)
    for reading in readings:
        if reading.problem and not settled:
            return _unreadable(question, reading, reading.problem, today)
    for reading in readings:
        if reading.wall and not settled and verdict.missing:
            return _unreadable(question, reading, reading.wall.problem, today)
    return verdict


def _judge_text(question: Question, documents: list[Document]) -> tuple[Verdict, bool]:
    """The verdict on the text alone, and whether the quote settles it despite any wall."""
    findings = [
        finding for passage in question.quote for finding in _find(passage, question, documents)
    ]
    places = [place for finding in findings for place in finding.places]
    absent = [
        fact
        for fact in question.facts
        if not any(_is_within(fact, *place) for place in places)
        and not any(page_haystack(document.text).find(fact) for document in documents)
    ]
    states = {finding.state for finding in findings}
    altered = [fact for finding in findings for fact in finding.facts]
    missing = tuple(str(fact) for fact in question.facts if fact in absent or fact in altered)
    passages = tuple(finding.passage for finding in findings if finding.passage)
    warnings = [
        f"{fact} is on the page only in struck-through text"
        for fact in question.facts
        if any(document.struck for document in documents)
        and fact not in absent
        and all(_is_only_struck(fact, document) for document in documents)
    ]
    if not missing:  # a failure says more than a doubt
        warnings += dict.fromkeys(doubt for finding in findings for doubt in finding.doubts)

    def verdict(name: Literal["exact", "close", "facts", "failed"], detail: str = "") -> Verdict:
        return Verdict(question.id, name, None, missing, detail, tuple(warnings), passages)

    if "changed" in states:
        return verdict("failed", "the quoted passage is still there, but a fact has changed"), True
    if "negated" in states:
        return verdict("failed", "the quoted passage is still there, but says the opposite"), True
    if absent:
        return verdict("failed", "a fact is not on the page"), False
    if states == {"exact"}:
        return verdict("exact"), True
    if states and states <= {"exact", "close"}:
        return verdict("close", "the quoted passage has been reworded"), True
    return verdict("facts", "the quoted passage is gone" if "gone" in states else ""), False


@lru_cache(maxsize=32)
def page_haystack(text: str) -> Haystack:
    """Many questions may share a page, which is then folded once."""
    return Haystack(text, reduced=True)


def _is_within(fact: Fact, text: str, span: Span) -> bool:
    """A short cut on long pages: a fact is usually in the quote, which has just been found."""
    start = max(0, span[0] - 2 * NEAR)
    matches = Haystack(text[start : span[1] + 2 * NEAR], reduced=True).find_all(fact)
    return any(span[0] <= start + match.start and start + match.end <= span[1] for match in matches)


def _find(passage: str, question: Question, documents: list[Document]) -> list[_Finding]:
    """What became of each part of a passage, on the source that keeps it best."""
    parts = parts_of(passage)
    for document in documents:
        page = page_haystack(document.text)
        most = _MOST_PLACES if len(parts) > 1 else 1
        places = [list(islice(places_of(part, page), most)) for part in parts]
        if all(places) and (spans := _joined(parts, places, document.text)):
            doubts = doubts_about_copy(parts, spans, document, question.facts)
            return [_Finding("exact", places=[(document.text, s) for s in spans], doubts=doubts)]
    attempts = (_find_altered(parts, question, document) for document in documents)
    return min(attempts, key=lambda findings: sum(finding.cost for finding in findings))


def _find_altered(parts: list[str], question: Question, document: Document) -> list[_Finding]:
    page = page_haystack(document.text)
    findings, places = [], []
    for part in parts:
        if spans := list(islice(places_of(part, page), _MOST_PLACES)):
            places.append(spans)
        elif rewording := find_rewording(part, page):
            places.append([rewording.span])
            findings.append(_weigh(part, rewording, question, document))
        else:
            findings.append(_gone(part, None, question, document))
    if len(places) == len(parts) and not _joined(parts, places, document.text):
        findings.append(_Finding("gone", doubts=[APART], cost=_GONE))
    return findings


def _joined(parts: list[str], places: list[list[Span]], text: str) -> list[Span] | None:
    """The tightest choice of a place for each part, if an omission can explain every gap."""
    chains = [[span] for span in places[0]] if places else []
    for (left, right), spans in zip(pairwise(parts), map(sorted, places[1:]), strict=True):
        following = ((chain, bisect_left(spans, (chain[-1][1], 0))) for chain in chains)
        chains = [
            [*chain, spans[at]]
            for chain, at in following
            if at < len(spans) and is_omission(left, text[chain[-1][1] : spans[at][0]], right)
        ]
    return min(chains, key=lambda chain: chain[-1][1] - chain[0][0], default=None)


def _gone(quoted: str, passage: Passage | None, question: Question, document: Document) -> _Finding:
    doubts = doubts_about_move(quoted, page_haystack(document.text), question.facts)
    return _Finding("gone", passage, doubts=doubts, cost=_GONE + len(doubts))


def _weigh(quoted: str, rewording: Rewording, question: Question, document: Document) -> _Finding:
    if rewording.respaced and document.format == "pdf":
        return _Finding("exact")  # a PDF stores glyphs, and its spaces are the reader's guess
    found = document.text[slice(*rewording.span)]
    passage, cost = Passage(quoted, " ".join(found.split())), rewording.cost
    if rewording.sibling:
        return _gone(quoted, passage, question, document)
    before, after = Haystack(quoted, reduced=True), Haystack(passage.found, reduced=True)
    stated: list[Fact] = []
    changed: list[Fact] = []
    moved = False
    for fact in question.facts:
        wording = fact.anywhere  # its `near` may lie outside the passage
        places = list(before.find_all(wording))
        if not places:
            continue
        stated.append(fact)
        if after.find(wording):
            # "$25, up from $20" still holds $20, but not where the price stands. A regex or an
            # alternative may allow the new value too.
            is_changed = _is_single(fact) and any(_overlaps(p, rewording.revalued) for p in places)
        else:
            is_changed = any(_overlaps(p, rewording.standing) for p in places)
            moved = True
        if is_changed:
            changed.append(fact)
    if changed:
        return _Finding("changed", passage, changed, cost=cost)
    if rewording.negated:
        return _Finding("negated", passage, stated, cost=cost)
    if moved or (rewording.scattered and rewording.numbers_intact):
        return _gone(quoted, passage, question, document)
    is_intact = rewording.numbers_intact
    page = page_haystack(document.text)
    doubts = doubts_about_rewording(quoted, found, question, page) if is_intact else [RENUMBERED]
    if rewording.contested:
        doubts.append("another passage is as like the quote, and has another number")
    state: _State = "renumbered" if RENUMBERED in doubts else "close"
    return _Finding(state, passage, doubts=doubts, cost=cost)


def _is_single(fact: Fact) -> bool:
    return fact.regex is None and len(fact.any) == 1


def _overlaps(match: Match, spans: Sequence[Span]) -> bool:
    return any(start < match.end and match.start < end for start, end in spans)


def _is_only_struck(fact: Fact, document: Document) -> bool:
    return all(
        _overlaps(match, document.struck) for match in page_haystack(document.text).find_all(fact)
    )


def _unreadable(question: Question, reading: Reading, reason: Unreadable, today: date) -> Verdict:
    detail = reading.detail or (reading.wall.evidence if reading.wall else "")
    if len(question.source) > 1:
        detail = f"{reading.url}: {detail or reason}"
    if question.manual is None:
        return Verdict(question.id, "unreadable", reason, detail=detail)
    # A day's grace, as the person's calendar may be ahead of UTC.
    if -1 <= (today - question.manual).days <= MANUAL_DAYS:
        return Verdict(question.id, "manual", reason, detail=detail)
    lapsed = f"the manual check of {question.manual} is not within the last {MANUAL_DAYS} days"
    return Verdict(question.id, "unreadable", reason, detail=detail, warnings=(lapsed,))
