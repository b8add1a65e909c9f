"""Find facts and quotes in text, and judge whether a source still supports its key.

The same value or wording, differently typeset, matches. A different value never does.
docs/matching.md has the rule in full. A text goes through these steps, each keeping its offsets:

    text.markdown   markup is taken out
    fold            typography is made plain
    pattern, atoms  the fact's words and values are read at each likely place
    boundaries      part of a longer thing is refused

`lenient` is the looser reading, and `misses` explains a miss. `verdict` checks a key: `quotes`
finds what became of its quote, and `doubts` warns of edits that may have changed its meaning.
"""

from collections.abc import Mapping
from typing import Any

from fetchbench.errors import InputError
from fetchbench.match.atoms import Value
from fetchbench.match.haystack import Haystack, Match
from fetchbench.match.lenient import find_lenient
from fetchbench.match.misses import Miss, find_across_blocks, nearest_miss
from fetchbench.match.pattern import pattern_of, split
from fetchbench.match.regex import regex_error
from fetchbench.match.verdict import MANUAL_DAYS, judge, page_haystack
from fetchbench.model import Fact

__all__ = [
    "MANUAL_DAYS",
    "Haystack",
    "Match",
    "Miss",
    "find_across_blocks",
    "find_fact",
    "find_lenient",
    "judge",
    "nearest_miss",
    "page_haystack",
    "regex_error",
    "values_in",
]


def find_fact(fact: str | Mapping[str, Any] | Fact, text: str) -> Match | None:
    """The first place where `text` (Markdown, HTML or plain) holds `fact`, or None.

    `fact` is written as in an answer key: a string, or a mapping with one of `text`, `any` and
    `regex`, and optionally `near`.

    >>> find_fact("$10", "Now **USD 10.00** a seat, down from $100.")
    Match(start=6, end=15)
    """
    if not isinstance(text, str):
        raise InputError(f"The text to search must be a str, not {type(text).__name__}.")
    return Haystack(text).find(_as_fact(fact))


def values_in(text: str) -> list[Match]:
    """The numbers, amounts, dates, times and versions in `text`. Each would match as a fact."""
    haystack = Haystack(text)
    folded = haystack.folded
    return [
        Match(*haystack.locate((start, end)))
        for atom, start, end in split(folded)
        if isinstance(atom, Value)
        and any(map(str.isdigit, atom.text))
        and pattern_of(folded.cased[start:end]).attempt(folded, start) == end
    ]


def _as_fact(fact: str | Mapping[str, Any] | Fact) -> Fact:
    if isinstance(fact, Fact):
        return fact
    if isinstance(fact, str):
        return Fact((fact,))
    given = fact.keys() - {"near"} if isinstance(fact, Mapping) else None
    if given not in ({"text"}, {"any"}, {"regex"}):
        raise InputError(
            f"{fact!r} is not a fact. Give a string, or a mapping with exactly one of "
            "`text`, `any` and `regex`, and optionally `near`."
        )
    near = _strings(fact, "near")
    if "regex" in fact:
        return Fact(regex="|".join(_strings(fact, "regex")), near=near)
    return Fact(_strings(fact, "text") + _strings(fact, "any"), near=near)


def _strings(fact: Mapping[str, Any], field: str) -> tuple[str, ...]:
    value = fact.get(field, ())
    items = tuple(value) if isinstance(value, list | tuple) else (value,)
    if not all(isinstance(item, str) for item in items):
        raise InputError(f"`{field}` of the fact {fact!r} must be text. Put it in quotes.")
    return items
