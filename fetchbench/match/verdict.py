"""Does a question's source still say what the key says?

No similarity score tells a reworded passage from a changed price, so facts decide.
"""

from collections.abc import Sequence
from datetime import date
from functools import lru_cache
from typing import Literal, NamedTuple

from fetchbench.match.haystack import NEAR, Haystack, Match
from fetchbench.match.passages import (
    Rewording,
    find_quoted,
    find_rewording,
    follows_negation,
    parts_of,
)
from fetchbench.model import Document, Fact, Passage, Question, Reading, Unreadable, Verdict
from fetchbench.text.edits import Span

MANUAL_DAYS = 90


class _Finding(NamedTuple):
    """What became of one passage."""

    state: Literal["exact", "close", "gone", "renumbered", "changed", "negated"]
    passage: Passage | None = None
    facts: tuple[Fact, ...] = ()  # those changed or negated in it
    places: tuple[tuple[str, Span], ...] = ()  # the page and span of each part, if exact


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
    if "renumbered" in states:
        warnings.append("the quoted passage is still there, but a number in it has changed")
    if any(follows_negation(text, start) for text, (start, _) in places):
        warnings.append("on the page, a negation stands just before the quoted words")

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
    parts = parts_of(passage)
    if not parts:
        return []
    for document in documents:
        if spans := find_quoted(parts, page_haystack(document.text)):
            return [_Finding("exact", places=tuple((document.text, span) for span in spans))]
    if len(parts) > 1:
        findings = [found for part in parts for found in _find(part, question, documents)]
        in_disorder = all(finding.state == "exact" for finding in findings)
        return [_Finding("gone")] if in_disorder else findings
    candidates = [
        (rewording, document)
        for document in documents
        if (rewording := find_rewording(parts[0], page_haystack(document.text)))
    ]
    if not candidates:
        return [_Finding("gone")]
    rewording, document = min(candidates, key=lambda candidate: candidate[0].cost)
    if rewording.respaced and document.format == "pdf":
        return [_Finding("exact")]  # a PDF stores glyphs, and its spaces are the reader's guess
    return [_weigh(parts[0], rewording, question.facts)]


def _weigh(quoted: str, rewording: Rewording, facts: Sequence[Fact]) -> _Finding:
    passage = Passage(quoted, rewording.found)
    if rewording.sibling:
        return _Finding("gone", passage)
    before, after = Haystack(quoted, reduced=True), Haystack(rewording.found, reduced=True)
    stated: list[Fact] = []
    changed: list[Fact] = []
    moved = False
    for fact in facts:
        wording = Fact(fact.any, fact.regex)  # its `near` may lie outside the passage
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
        return _Finding("changed", passage, tuple(changed))
    if rewording.negated:
        return _Finding("negated", passage, tuple(stated))
    if moved or (rewording.scattered and rewording.numbers_intact):
        return _Finding("gone", passage)
    return _Finding("close" if rewording.numbers_intact else "renumbered", passage)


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
