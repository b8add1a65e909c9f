"""Explain why a fact was not found: the nearest text, and what was wrong with it."""

from functools import lru_cache
from itertools import islice

from msgspec import Struct

from fetchbench.match.atoms import Value
from fetchbench.match.boundaries import LONGER_NUMBER, LONGER_WORD
from fetchbench.match.fold import Folded
from fetchbench.match.haystack import NEAR, Haystack, Match
from fetchbench.match.pattern import DIFFERS, Pattern, pattern_of
from fetchbench.model import Fact

_LEAST_LIKENESS = 72  # of 100; below it, the nearest text is noise


class Miss(Struct, frozen=True):
    place: Match
    reason: str


def nearest_miss(fact: Fact, haystack: Haystack) -> Miss | None:
    """For a fact that `haystack` does not hold. None when nothing in it is even alike."""
    if fact.near and (match := haystack.find(fact.anywhere)):
        far = [p for p in fact.near if haystack.find(Fact(fact.any, fact.regex, (p,))) != match]
        return Miss(match, f"{' and '.join(map(repr, far))} must be within {NEAR} characters")
    if match := find_across_blocks(fact, haystack):
        return Miss(match, "it spans two blocks, cells or list items")
    for diagnose in (_refused, _in_markup, _most_alike):
        for wording in fact.any:
            if pattern_of(wording).atoms and (miss := diagnose(wording, haystack)):
                return miss
    return None


def find_across_blocks(fact: Fact, haystack: Haystack) -> Match | None:
    """Where a fact stands that was missed only because it spans two cells, blocks or list items."""
    for wording in fact.any:
        for span in _across_blocks(wording).spans(haystack.folded):
            match = Match(*haystack.locate(span))
            is_parted = "\n\n" in haystack.folded.lower[slice(*span)]
            if is_parted and haystack.is_near(match, fact.near):
                return match
    return None


@lru_cache(maxsize=4096)
def _across_blocks(wording: str) -> Pattern:
    return Pattern(wording, across_blocks=True)


def _refused(wording: str, haystack: Haystack) -> Miss | None:
    """All of the fact is there, but a rule turned it down."""
    text, pattern, spelled = haystack.folded, pattern_of(wording), Folded(wording).lower.strip()
    for start in islice(pattern.starts(text), 10_000):
        reason = pattern.attempt(text, start)
        if isinstance(reason, str) and reason != DIFFERS:
            end = min(start + len(spelled), len(text.lower))
            return Miss(Match(*haystack.locate((start, end))), reason)
    if (start := text.lower.find(spelled)) < 0:
        return None
    end = start + len(spelled)
    if text.cased[start:end] != Folded(wording).cased.strip():
        reason = "the case differs, which changes a unit or a flag"
    else:
        has_value = any(isinstance(atom, Value) for atom in pattern.atoms)
        reason = f"{LONGER_NUMBER}, or has another sign or currency" if has_value else LONGER_WORD
    return Miss(Match(*haystack.locate((start, end))), reason)


def _in_markup(wording: str, haystack: Haystack) -> Miss | None:
    match = Haystack(haystack.text, reduced=True).find(Fact((wording,)))
    return Miss(match, "it is only in markup, which no reader sees") if match else None


def _most_alike(wording: str, haystack: Haystack) -> Miss | None:
    from rapidfuzz.fuzz import partial_ratio_alignment

    needle, lower = Folded(wording).lower, haystack.folded.lower
    found = partial_ratio_alignment(needle, lower, score_cutoff=_LEAST_LIKENESS)
    if found is None or found.dest_start == found.dest_end:
        return None
    return Miss(Match(*haystack.locate((found.dest_start, found.dest_end))), DIFFERS)
