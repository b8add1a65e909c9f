"""Finding a key's quoted passage on a page: word for word, or else what became of it."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import islice
from typing import NamedTuple

from fetchbench.match.atoms import Atom, Clock, Day, Mark, Quantity, Unit, Value
from fetchbench.match.fold import Folded
from fetchbench.match.haystack import Haystack
from fetchbench.match.pattern import Pattern, split
from fetchbench.match.vocabulary import (
    NEGATING_PREFIXES,
    NEGATIONS,
    OPPOSITES,
    UNITS,
)
from fetchbench.text.edits import Span

# The share of words that two passages have in common, from which they are the same passage.
# Numbers count as alike here: whether they changed is asked afterwards, and never by a score.
SAME_PASSAGE = 0.7

_ELLIPSIS = re.compile(r"[\[(]\s*(?:\.{3}|…)\s*[\])]|\.(?: ?\.){2,3}|…")
_SENTENCE_END = re.compile(r"[.!?;](?:\s|\Z)|\n\n")
_NUMBER = "#"
_MOST_PLACES = 200  # looked at for each of the passage's rarest words
_MOST_ALIGNED = 6


class Token(NamedTuple):
    key: str
    value: Hashable  # None for a word
    start: int
    end: int
    opens_sentence: bool
    is_name: bool


class Rewording(NamedTuple):
    """The text on a page that is most like a quoted passage, and how the two differ."""

    found: str
    cost: float  # how much was changed; the least is the likeliest to be the passage
    replaced: list[Span]  # spans of the quote in whose place other words now stand
    revalued: list[Span]  # spans of the quote's numbers in whose place another number stands
    numbers_intact: bool
    negated: bool
    respaced: bool  # only spaces and punctuation differ


def parts_of(passage: str) -> list[str]:
    """An ellipsis marks an omission, so it parts a passage."""
    return [part.strip() for part in _ELLIPSIS.split(passage) if any(map(str.isalnum, part))]


def is_quoted(parts: Sequence[str], page: Haystack) -> bool:
    """Are all the parts on the page word for word, in order and on token boundaries?"""
    at = 0
    for part in parts:
        # A quote copied from a Markdown source may bring its markup along.
        wordings = dict.fromkeys((part, Haystack(part).visible))
        spans = (
            next(Pattern(w, across_blocks=True).spans(page.folded, at), None) for w in wordings
        )
        span = next(filter(None, spans), None)
        if span is None:
            return False
        at = span[1]
    return True


def find_rewording(passage: str, page: Haystack) -> Rewording | None:
    """What now stands in the passage's place, or None if it is gone."""
    quoted = _tokens(Folded(passage))
    found = (_compare(quoted, window) for window in _windows(passage, quoted, page))
    return min(filter(None, found), key=lambda rewording: rewording.cost, default=None)


def _windows(passage: str, quoted: list[Token], page: Haystack) -> Iterator[str]:
    """The few stretches of the page that are most like the passage, found by its rarest words."""
    from rapidfuzz.fuzz import partial_ratio

    lower, needle = page.folded.lower, Folded(passage).lower
    words = {token.key: token.start for token in quoted if token.value is None}
    longest = sorted(words, key=len, reverse=True)[:12]
    counts = {word: count for word in longest if (count := lower.count(word))}
    slack = len(needle) // 2 + 40
    origins: dict[int, int] = {}  # where the passage would begin; near ones count once
    for word in sorted(counts, key=counts.__getitem__)[:5]:
        for found in islice(re.finditer(re.escape(word), lower), _MOST_PLACES):
            origin = max(0, found.start() - words[word])
            origins.setdefault(origin // (slack // 2), origin)

    def likeness(origin: int) -> float:
        return partial_ratio(
            needle[:300], lower[max(0, origin - 20) : origin + len(needle[:300]) + 20]
        )

    for origin in sorted(origins.values(), key=likeness, reverse=True)[:_MOST_ALIGNED]:
        start, end = max(0, origin - slack), min(len(lower), origin + len(needle) + slack)
        start, end = page.locate((start, end))
        yield page.text[start:end]


def _tokens(text: Folded) -> list[Token]:
    tokens: list[Token] = []
    done = 0
    for atom, start, end in split(text):
        if isinstance(atom, Mark):
            continue
        key = UNITS.get(atom.text, atom.text) if isinstance(atom, Unit) else atom.text
        if key == "t" and text.lower.endswith("n'", 0, start):
            key = "not"
        opens = not tokens or _SENTENCE_END.search(text.lower, done, start) is not None
        is_name = not opens and text.cased[start].isupper()
        value = _value(atom)
        span = text.source_span(start, end)
        tokens.append(Token(key if value is None else _NUMBER, value, *span, opens, is_name))
        done = end
    return tokens


def _value(atom: Atom) -> Hashable:
    if isinstance(atom, Quantity):
        number = atom.number
        is_measure = number.currency or "." not in number.digits
        return (number.value if is_measure else number.digits, number.currency)
    if isinstance(atom, Day):
        return atom.date[:3]
    if isinstance(atom, Clock):
        return atom.seconds
    return atom.text if isinstance(atom, Value) else None


def _aligner(quoted: list[Token], other: list[Token]) -> SequenceMatcher[str]:
    return SequenceMatcher(None, [t.key for t in quoted], [t.key for t in other], autojunk=False)


def _counterpart(quoted: list[Token], window: list[Token]) -> list[Token]:
    """The run of the window that answers to the quote."""
    blocks = _aligner(quoted, window).get_matching_blocks()[:-1]
    # Keep the best run of blocks: a stray "the" from the sentence before is not the passage's.
    best, run, score = (0.0, 0, 0), 0, 0.0
    for index, block in enumerate(blocks):
        if index:
            score -= (block.b - blocks[index - 1].b - blocks[index - 1].size) / 2
        if score <= 0:
            run, score = index, 0.0
        score += block.size
        best = max(best, (score, run, index))
    if not blocks:
        return []
    first, last = blocks[best[1]], blocks[best[2]]
    start, end = first.b, last.b + last.size
    # Take in what replaced the quote's first and last words, and a "not" just ahead of it.
    for _ in range(first.a + 2):
        if start and not window[start].opens_sentence:
            start -= 1
    while start < first.b - first.a and window[start].key not in NEGATIONS:
        start += 1
    for _ in range(len(quoted) - last.a - last.size):
        if end < len(window) and not window[end].opens_sentence:
            end += 1
    return window[start:end]


def _compare(quoted: list[Token], window: str) -> Rewording | None:
    found = _counterpart(quoted, _tokens(Folded(window)))
    aligner = _aligner(quoted, found)
    if not found or aligner.ratio() < SAME_PASSAGE:
        return None
    cost, flips = 0.0, 0
    replaced: list[Span] = []
    revalued: list[Span] = []
    for change, start, end, new_start, new_end in aligner.get_opcodes():
        old, new = quoted[start:end], found[new_start:new_end]
        if change == "equal":
            revalued += [
                (a.start, a.end) for a, b in zip(old, new, strict=True) if a.value != b.value
            ]
            continue
        # Another name suggests a sibling passage, about another plan or product.
        cost += max(len(old), len(new)) + 2 * sum(token.is_name for token in old)
        flips += sum(_are_opposite(a.key, b.key) for a in old for b in new)
        if change == "replace":
            replaced.append((old[0].start, old[-1].end))
    numbers_intact = not revalued and _values(quoted) == _values(found)
    closing = re.match(r"[.!?]?[)\"”’']?", window[found[-1].end :])
    return Rewording(
        found=" ".join(
            (window[found[0].start : found[-1].end] + (closing[0] if closing else "")).split()
        ),
        cost=cost + len(revalued) / 2,
        replaced=replaced,
        revalued=revalued,
        numbers_intact=numbers_intact,
        negated=abs(_negations(quoted) - _negations(found)) != flips,
        respaced=numbers_intact and "".join(t.key for t in quoted) == "".join(t.key for t in found),
    )


def _values(tokens: list[Token]) -> Counter[Hashable]:
    """Each number with its unit, so that "30 days" to "30 hours" is a changed number too."""
    following = [token.key for token in tokens[1:]] + [""]
    return Counter(
        (token.value, UNITS.get(word))
        for token, word in zip(tokens, following, strict=True)
        if token.value is not None
    )


def _negations(tokens: list[Token]) -> int:
    keys = [token.key for token in tokens]
    # "No more than" is a limit and "not only" an addition.
    return sum(
        key in NEGATIONS
        and "than" not in keys[at + 1 : at + 3]
        and keys[at + 1 : at + 2] != ["only"]
        for at, key in enumerate(keys)
    )


def _are_opposite(one: str, other: str) -> bool:
    shorter, longer = sorted((one, other), key=len)
    prefixed = len(shorter) > 3 and any(longer == prefix + shorter for prefix in NEGATING_PREFIXES)
    return prefixed or frozenset((one, other)) in OPPOSITES
