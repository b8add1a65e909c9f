"""Propose an edit to a key from a verdict: a reworded quote, or a value that has changed."""

import re
from collections.abc import Sequence
from datetime import date
from difflib import SequenceMatcher

from msgspec import Struct
from msgspec.structs import replace

from fetchbench.authoring.passages import unwrapped
from fetchbench.authoring.weakness import holds
from fetchbench.match import Haystack, judge, values_in
from fetchbench.model import Fact, Passage, Question, Reading, Verdict

_TOKEN = re.compile(r"\d[\d,.]*\d|\w+|\S")
_MOST_GAINED = 2  # words and marks, at the place of a fact


class Proposal(Struct, frozen=True):
    """The question as it would stand, which has been verified against the same readings."""

    verdict: Verdict  # on the question as it stands
    revised: Question
    changed: tuple[tuple[Fact, Fact], ...]  # old and new

    @property
    def is_rewording(self) -> bool:
        return not (self.changed or self.verdict.warnings)


def propose(
    question: Question, verdict: Verdict, readings: Sequence[Reading], today: date
) -> Proposal | None:
    """None if there is nothing to mend, or if the new value cannot be told from the passage."""
    if not verdict.passages or (verdict.verdict == "facts" and not verdict.warnings):
        return None
    changed = {}
    for fact in question.facts:
        if str(fact) in verdict.missing:
            successors = (_successor(fact, passage) for passage in verdict.passages)
            if (new := next(filter(None, successors), None)) is None:
                return None
            changed[fact] = new
    if verdict.verdict == "failed" and not changed:
        return None
    now = {passage.quoted: unwrapped(passage.found) for passage in verdict.passages}
    facts = tuple(changed.get(fact, fact) for fact in question.facts)
    revised = replace(
        question,
        quote=tuple(now.get(passage) or passage for passage in question.quote),
        facts=facts,
        stale=tuple(old for old in dict.fromkeys((*question.stale, *changed)) if old not in facts),
    )
    if judge(revised, readings, today).verdict != "exact":
        return None
    return Proposal(verdict, revised, tuple(changed.items()))


def _successor(fact: Fact, passage: Passage) -> Fact | None:
    """What now stands where the fact stood. A fact still there was negated, not replaced."""
    bare = fact.anywhere
    old = Haystack(passage.quoted, reduced=True).find(bare)
    span = old and _aligned(passage, old.start, old.end)
    if not old or not span:
        return None
    start, end = span
    for value in values_in(passage.found):
        if value.start < end and start < value.end:
            start, end = min(start, value.start), max(end, value.end)
    wording = " ".join(passage.found[start:end].split())
    is_other_sort = len(values_in(wording)) != len(values_in(passage.quoted[old.start : old.end]))
    if holds(wording, bare) or is_other_sort:
        return None
    return Fact((wording,), near=fact.near)


def _aligned(passage: Passage, start: int, end: int) -> tuple[int, int] | None:
    """The span of the found text that answers to a span of the quoted text."""
    old, new = (list(_TOKEN.finditer(text)) for text in (passage.quoted, passage.found))
    inside = [n for n, token in enumerate(old) if token.start() < end and start < token.end()]
    before, after = ([token[0].casefold() for token in tokens] for tokens in (old, new))
    mapped: list[int] = []
    edits = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    for tag, old_start, old_end, new_start, new_end in edits:
        touched = [n for n in inside if old_start <= n < old_end]
        is_beside = touched or (
            inside and old_start == old_end and old_start - 1 in (inside[0] - 1, *inside)
        )
        if is_beside and (new_end - new_start) - (old_end - old_start) > _MOST_GAINED:
            return None  # other text has come between, such as the footer of a page
        if tag == "equal":
            mapped += [n - old_start + new_start for n in touched]
        elif touched:
            mapped += range(new_start, new_end)
    return (new[mapped[0]].start(), new[mapped[-1]].end()) if mapped else None
