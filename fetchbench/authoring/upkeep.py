"""Turning a verdict into a proposed edit: a reworded quote, or a value that has changed."""

import re
from collections.abc import Sequence
from datetime import date
from difflib import SequenceMatcher

from msgspec import Struct
from msgspec.structs import replace

from fetchbench.authoring.passages import unwrapped
from fetchbench.authoring.weakness import holds
from fetchbench.match import Haystack, values_in
from fetchbench.match.verdict import judge
from fetchbench.model import Fact, Passage, Question, Reading, Verdict

_TOKEN = re.compile(r"\w+|\S")


class Proposal(Struct, frozen=True):
    """The question as it would stand, which has been verified against the same readings."""

    revised: Question
    changed: tuple[tuple[Fact, Fact], ...] = ()  # old and new; none for a mere rewording


def propose(
    question: Question, verdict: Verdict, readings: Sequence[Reading], today: date
) -> Proposal | None:
    """None if there is nothing to mend, or if the new value cannot be told from the passage."""
    if verdict.verdict not in ("close", "failed") or not verdict.passages:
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
    return Proposal(revised, tuple(changed.items()))


def _successor(fact: Fact, passage: Passage) -> Fact | None:
    """What now stands where the fact stood. A fact still there was negated, not replaced."""
    bare = Fact(fact.any, fact.regex)
    old = Haystack(passage.quoted, reduced=True).find(bare)
    span = old and _aligned(passage, old.start, old.end)
    if not span:
        return None
    start, end = span
    for value in values_in(passage.found):
        if value.start < end and start < value.end:
            start, end = min(start, value.start), max(end, value.end)
    wording = " ".join(passage.found[start:end].split())
    return None if holds(wording, bare) else Fact((wording,), near=fact.near)


def _aligned(passage: Passage, start: int, end: int) -> tuple[int, int] | None:
    """The span of the found text that answers to a span of the quoted text."""
    old, new = (list(_TOKEN.finditer(text)) for text in (passage.quoted, passage.found))
    inside = [n for n, token in enumerate(old) if token.start() < end and start < token.end()]
    before, after = ([token[0].casefold() for token in tokens] for tokens in (old, new))
    mapped: list[int] = []
    edits = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    for tag, old_start, old_end, new_start, new_end in edits:
        touched = [n for n in inside if old_start <= n < old_end]
        if tag == "equal":
            mapped += [n - old_start + new_start for n in touched]
        elif touched:
            mapped += range(new_start, new_end)
    return (new[mapped[0]].start(), new[mapped[-1]].end()) if mapped else None
