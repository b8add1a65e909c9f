"""The tables of vocabulary.toml, and the pieces of pattern that the matcher's parts share."""

import re
import tomllib
from collections.abc import Iterable
from itertools import takewhile
from pathlib import Path

_DATA = tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text(encoding="utf-8"))


def _stem(words: list[str]) -> str:
    agreed = takewhile(lambda letters: len(set(letters)) == 1, zip(*words, strict=False))
    return "".join(letters[0] for letters in agreed)


DESCRIBING_SUFFIXES = frozenset[str](_DATA["describing_suffixes"].split())
NAME_ENDINGS = frozenset[str](_DATA["name_endings"].split())
NEGATIONS = frozenset[str](_DATA["negations"].split())
NEGATING_PREFIXES = tuple[str, ...](_DATA["negating_prefixes"].split())
OPPOSITES = frozenset(frozenset[str](pair) for pair in _DATA["opposites"])
MAGNITUDES: dict[str, int] = _DATA["magnitudes"]
NUMBER_WORDS: dict[str, int] = {
    **{word: value for value, word in enumerate(_DATA["small_numbers"].split())},
    **{word: 10 * tens for tens, word in enumerate(_DATA["tens"].split(), start=2)},
}
MONTHS: dict[str, int] = {
    name: month for month, names in enumerate(_DATA["months"], start=1) for name in names.split()
}
# Each spelling, to the first of its line.
UNITS: dict[str, str] = {name: line.split()[0] for line in _DATA["units"] for name in line.split()}
# Each spelling, to the letters with which all of its line begin.
UNIT_STEMS: dict[str, str] = {
    name: _stem(line.split()) for line in _DATA["units"] for name in line.split()
}
# Each spelling, to its code. A percentage behaves just as an amount does, so "%" is among them.
CURRENCY_SIGNS: dict[str, str] = {
    sign: code for code, entry in _DATA["currencies"].items() for sign in (code, *entry["signs"])
}
CURRENCIES: dict[str, str] = CURRENCY_SIGNS | {
    name: code for code, entry in _DATA["currencies"].items() for name in entry["names"]
}

SPACE = r"(?:[^\S\n]{0,80}+\n?[^\S\n]{0,80}+)"  # any gap within a block, or none


def one_of(spellings: Iterable[str]) -> str:
    """A pattern for any of them, the longest first. A spelling never ends inside a word."""
    ordered = sorted(spellings, key=lambda spelling: (-len(spelling), spelling))
    choices = "|".join(re.escape(spelling).replace(r"\ ", r"\s") for spelling in ordered)
    return f"(?:{choices})(?!(?<=[a-z])[a-z])"


def first_words(spellings: Iterable[str]) -> frozenset[str]:
    """The run of Latin letters with which each begins, if any: "us" for "us dollars" and "us$"."""
    return frozenset(word[0] for each in spellings if (word := re.match("[a-z]+", each)))
