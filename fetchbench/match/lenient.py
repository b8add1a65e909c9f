"""The lenient reading: find a fact's words in any order, inflected, misspelled or partly left out.

Numbers, dates, flags and identifiers are never loosened. Each must match as it does strictly.
"""

import re
from collections.abc import Hashable, Iterator
from functools import lru_cache
from itertools import islice, pairwise
from typing import NamedTuple

from fetchbench.match.atoms import Symbol, Value
from fetchbench.match.fold import Folded
from fetchbench.match.haystack import Haystack, Match
from fetchbench.match.pattern import pattern_of, split
from fetchbench.match.tokens import are_opposite, tokens_of
from fetchbench.match.vocabulary import FUNCTION_WORDS, NEGATIONS, ORDINALS, UNITS, stem
from fetchbench.model import Fact
from fetchbench.text.edits import Span

_SHARE = 2 / 3  # of a fact's words that must be there
_REACH = 60  # characters of text that each word of a fact may be spread over
_MOST_PLACES = 500  # looked at for each word
_SHORTEST_MISSPELLED = 6  # letters; shorter words that are one apart are other words: Iran, Iraq

_WORD = re.compile(r"[^\W_]+")
# Flags, paths, identifiers, names with a digit or a symbol, and scripts that have no spaces.
_CODE = re.compile(
    r"^[-./@%]+[a-z]|[_=<>{}\\^\u0e00-\u109f\u3005-\ud7af]|[a-z](?:[-.]?\d|[+#(]|\.[a-z]{2})"
)
# The VIII of a king and the C of a vitamin, but not an initial.
_NUMERAL_OR_LETTER = re.compile(r"(?:[IVX]{2,}|(?<=\w[ -])[A-Z](?!\. ?[A-Z]| [A-Z]))\b")
_NAME = re.compile(r"[A-Z][\w'.-]*(?: [A-Z][\w'.-]*){1,3}")
_NAME_BEFORE = re.compile(r"\b[A-Z]\w+(?=[ -]\Z)")


class _Term(NamedTuple):
    """A word of a fact, or a part of it that must match strictly."""

    text: str
    strict: bool


def find_lenient(fact: Fact, haystack: Haystack, question: str = "") -> Iterator[Match]:
    """Every strict match, and then those that only the lenient reading allows.

    Words that `question` holds earn nothing, so that an echo of it does not score.
    """
    given = set()
    for match in haystack.find_all(fact):
        given.add(match)
        yield match
    text, asked = haystack.folded, frozenset(map(stem, _WORD.findall(Folded(question).lower)))
    for wording in fact.any:
        for start, end in _loose_spans(wording, text, asked):
            match = Match(*haystack.locate((start, end)))
            around = text.cased[max(0, start - _REACH) : end + _REACH]
            is_new = match not in given and haystack.is_near(match, fact.near)
            if is_new and not _contradicts(wording, around):
                given.add(match)
                yield match


def _loose_spans(wording: str, text: Folded, asked: frozenset[str]) -> Iterator[Span]:
    terms = _terms(wording)
    telling = [term for term in terms if term.strict or stem(term.text) not in asked]
    if all(asked.issuperset(map(stem, _WORD.findall(term.text.lower()))) for term in telling):
        return
    needed = {term for term in telling if term.strict or term.text in UNITS}
    places = sorted((*span, term) for term in telling for span in _places(term, text))
    for index, (start, _, _) in enumerate(places):
        found: set[_Term] = set()
        for _, end, term in places[index : index + _REACH]:
            if end - start > _REACH * len(terms):
                break
            found.add(term)
            if needed <= found and len(found) >= _SHARE * len(telling):
                yield start, end
                break
    if not any(term.strict for term in terms):
        yield from _respaced(terms, text)
        if _NAME.fullmatch(Folded(wording).cased) and terms[-1] in telling:
            yield from _lone_surnames(terms, text)


@lru_cache(maxsize=4096)
def _terms(wording: str) -> list[_Term]:
    """A number stays with its unit, and with a number that a mark ties to it: 1/2, 10-14."""
    text = Folded(wording)
    strict = [run.span() for run in re.finditer(r"\S*[^\s,;]", text.lower) if _CODE.search(run[0])]
    code, words = list(strict), []
    for atom, start, end in split(text):
        if isinstance(atom, Symbol) or any(left < end and start < right for left, right in code):
            continue
        between = text.lower[strict[-1][1] : start] if strict[len(code) :] else "."
        is_unit = atom.text in UNITS and between in ("", " ", "-", "/")
        if is_unit or (isinstance(atom, Value) and between in ("-", "–", "/", ":")):
            strict[-1] = (strict[-1][0], end)
        elif (
            isinstance(atom, Value)
            or atom.text in (*NEGATIONS, *ORDINALS)
            or _NUMERAL_OR_LETTER.match(text.cased, start)
            or text.lower[start - 1 : start] == "°"
        ):
            strict.append((start - (text.lower[start - 1 : start] == "°"), end))
        elif atom.text[1:] and atom.text.isalnum() and atom.text not in FUNCTION_WORDS:
            words.append(_Term(atom.text, strict=False))
    return list(dict.fromkeys([*(_Term(text.cased[a:b], strict=True) for a, b in strict), *words]))


def _places(term: _Term, text: Folded) -> Iterator[Span]:
    if term.strict:
        return islice(pattern_of(term.text).spans(text), _MOST_PLACES)
    words = _words_like(term.text[0], len(term.text)).finditer(text.lower)
    return islice((word.span() for word in words if _are_alike(term.text, word[0])), _MOST_PLACES)


@lru_cache(maxsize=4096)
def _words_like(first: str, length: int) -> re.Pattern[str]:
    """Words of about this length, with this first letter. Not the "stop" of "non-stop"."""
    rest = rf"[^\W_]{{{max(1, length - 4)},{length + 3}}}+"
    return re.compile(rf"{re.escape(first)}(?<!\w.)(?<!non-.){rest}(?!\w)")


def _are_alike(wanted: str, found: str) -> bool:
    if stem(wanted) == stem(found):
        return True
    from rapidfuzz.distance import OSA

    is_long = len(wanted) >= _SHORTEST_MISSPELLED
    return is_long and found.isalpha() and OSA.distance(wanted, found, score_cutoff=1) == 1


def _respaced(terms: list[_Term], text: Folded) -> Iterator[Span]:
    """The same letters, with spaces elsewhere: "bee keeper" and "beekeeper"."""
    letters = "".join(term.text for term in terms)
    if len(letters) >= _SHORTEST_MISSPELLED:
        first, *rest = map(re.escape, letters)
        spaced = "[-' ]?".join([rf"{first}(?<!\w.)(?<!non-.)", *rest])
        yield from (found.span() for found in re.finditer(rf"{spaced}s?\b", text.lower))


def _lone_surnames(terms: list[_Term], text: Folded) -> Iterator[Span]:
    """The last word of a name, unless another first name stands before it."""
    for start, end in _places(terms[-1], text):
        before = _NAME_BEFORE.search(text.cased, max(0, start - 30), start)
        first = before[0].lower() if before else "the"
        is_anothers = first not in FUNCTION_WORDS and first[:2] != terms[0].text[:2]
        if text.cased[start].isupper() and not is_anothers:
            yield start, end


def _contradicts(wording: str, text: str) -> bool:
    """Does the text give one of the fact's words another number, or say the opposite of one?"""
    wanted, found = _numbered_words(wording), _numbered_words(text)
    if any(found.get(word, values).isdisjoint(values) for word, values in wanted.items()):
        return True
    ours, theirs = (set(_WORD.findall(each.lower())) for each in (wording, text))
    return any(are_opposite(one, other) for one in ours - theirs for other in theirs)


def _numbered_words(text: str) -> dict[tuple[str, str], set[Hashable]]:
    """The values that stand directly before or after each word: 5 seats, season 5."""
    beside: dict[tuple[str, str], set[Hashable]] = {}
    for left, right in pairwise(tokens_of(text)):
        for word, value, side in ((left, right.value, "after"), (right, left.value, "before")):
            is_adjacent = right.start - left.end <= 1
            if value and is_adjacent and not word.value and word.word not in FUNCTION_WORDS:
                beside.setdefault((word.key, side), set()).add(value)
    return beside
