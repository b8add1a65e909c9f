"""The words and patterns of english.toml, and the little grammar that wording a question needs."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

_PART = re.compile(r"<<(\w+)>>")
_SENTENCE_END = re.compile(r"(?<!e\.g\.)(?<!i\.e\.)(?<=[.!?])\s+(?=[A-Z⟦⟪(])|(?<=\.\))\s+")


@cache
def english() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


@cache
def _words(name: str) -> frozenset[str]:
    return frozenset(word.replace("_", " ") for word in english()["words"][name].split())


def is_word(text: str, name: str) -> bool:
    return text.casefold().strip(" :.") in _words(name)


def pattern(name: str) -> re.Pattern[str]:
    return compiled(f"<<{name}>>")


@cache
def compiled(source: str) -> re.Pattern[str]:
    """`<<name>>` stands for another pattern, or for any word of a list."""

    def part(found: re.Match[str]) -> str:
        if written := english()["patterns"].get(found[1]):
            return f"(?:{written})"
        longest_first = sorted(_words(found[1]), key=lambda word: (-len(word), word))
        return f"(?i:{'|'.join(map(re.escape, longest_first))})"

    while _PART.search(source):
        source = _PART.sub(part, source)
    return re.compile(source)


def sentences(paragraph: str) -> list[str]:
    return _SENTENCE_END.split(paragraph)


def third_person(verb: str) -> str | None:
    """`copies` for `Copy` or `Copies`, and None for a word that is not a known verb."""
    return _verb_forms().get(verb.casefold())


@cache
def _verb_forms() -> dict[str, str]:
    def inflected(verb: str) -> str:
        verb = re.sub(r"(?<=[^aeiou])y$", "ie", verb)
        return verb + ("es" if verb.endswith(("s", "sh", "ch", "x", "o")) else "s")

    synonyms = english()["synonyms"]
    return {
        form: inflected(synonyms.get(verb, verb))
        for verb in _words("verbs")
        for form in (verb, inflected(verb))
    }


def mid_sentence(phrase: str) -> str:
    """Without the capitals that a heading or a sentence's start gave to ordinary words."""
    return re.sub(r"(?<![\w.-])(?:A|[A-Z][a-z]+(?:-[A-Za-z][a-z]+)*)(?![\w(])", _lower, phrase)


def _lower(word: re.Match[str]) -> str:
    text = word.string
    is_title = not re.search(r"(?<!\S)[a-z]{5}", text)
    return word[0].lower() if word.start() == 0 or is_title else word[0]
