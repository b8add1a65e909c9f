"""A passage as a row of words and values, and what two such rows must share to mean the same."""

import re
from collections import Counter
from collections.abc import Hashable
from typing import NamedTuple

from fetchbench.match.atoms import Atom, Clock, Day, Mark, Quantity
from fetchbench.match.fold import Folded
from fetchbench.match.pattern import split
from fetchbench.match.vocabulary import NEGATING_PREFIXES, NEGATIONS, OPPOSITES, UNITS

_SENTENCE_END = re.compile(r"[.!?](?:\s|\Z)|。|\n\n")
_NOTE = re.compile(r"(?<=\[)\d{1,3}\]|(?<=[a-z.,%]\^)\d")  # a citation or a footnote mark
_DIGIT = re.compile(r"\d")
_ANY_VALUE = "#"
_ONE = (1, None)


class Token(NamedTuple):
    key: str  # on which rows line up: one for all values, and one for "include" and "includes"
    word: str
    value: Hashable  # None for a word
    start: int
    end: int
    opens_sentence: bool
    is_name: bool


def tokens_of(passage: str) -> list[Token]:
    text = Folded(passage)
    tokens: list[Token] = []
    done = 0
    for atom, start, end in split(text):
        if isinstance(atom, Mark) and not atom.text.isalpha():
            continue
        if _NOTE.match(text.lower, start):
            continue
        value = _value(atom)
        word = "not" if atom.text == "t" and text.lower.endswith("n'", 0, start) else atom.text
        key = UNITS.get(word, word.removesuffix("s")) if value is None else _ANY_VALUE
        opens = not tokens or _SENTENCE_END.search(text.lower, done, start) is not None
        is_name = not opens and text.cased[start].isupper()
        tokens.append(Token(key, word, value, *text.source_span(start, end), opens, is_name))
        done = end
    return tokens


def _value(atom: Atom) -> Hashable:
    if isinstance(atom, Quantity):
        number = atom.number
        is_measure = number.currency or "." not in number.digits  # 3.10 is not 3.1
        return (number.value if is_measure else number.digits, number.currency)
    if isinstance(atom, Day):
        return atom.date[:3]
    return (atom.seconds,) if isinstance(atom, Clock) else None


def values_of(tokens: list[Token]) -> Counter[Hashable]:
    """The values, and the names with a digit in them, such as FFP2.

    A bare one is left out, as it comes and goes in rewording: "one of the plans", "a plan".
    """
    values = (token.value or (_DIGIT.search(token.word) and token.word) for token in tokens)
    return Counter(value for value in values if value not in (None, _ONE))


def count_negations(tokens: list[Token], other: list[Token]) -> int:
    """Leaves out "not only", and "no more than" unless the other row also has a "than"."""
    words = [token.word for token in tokens]
    compares = any(token.word == "than" for token in other)
    following = (words[at + 1 : at + 3] for at, word in enumerate(words) if word in NEGATIONS)
    return sum((compares or "than" not in after) and after[:1] != ["only"] for after in following)


def are_opposite(one: str, other: str) -> bool:
    shorter, longer = sorted((one, other), key=len)
    prefixed = len(shorter) > 3 and any(longer == prefix + shorter for prefix in NEGATING_PREFIXES)
    return prefixed or frozenset((one, other)) in OPPOSITES
