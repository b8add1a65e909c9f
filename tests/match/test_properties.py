"""What must hold of any fact and text. The generators are seeded."""

import random
import re
import unicodedata
from datetime import date
from html import escape

import pytest

from fetchbench.match import Haystack, find_fact, judge, nearest_miss, values_in
from fetchbench.model import Document, Fact, Question, Reading

SHAPES = [
    "${n}", "${n}.25 per seat", "€{n},{g}", "{n} days", "{n}.5 GB", "{n}%", "Python 3.{n}",
    "-{n} °C", "20{d}-11-{d}", "{n} million rows", "heron-{n}", "up to {n} café visits",
]  # fmt: skip
TYPESETTINGS = [
    lambda text: text.replace(" ", "\u00a0"),
    lambda text: text.replace(" ", "\n"),
    lambda text: text.replace(" ", "  \r\n  "),
    lambda text: text.replace("-", "\u2011"),
    lambda text: "\u200b".join(text),
    lambda text: unicodedata.normalize("NFD", text),
    lambda text: "".join(chr(ord(c) + 0xFEE0) if "!" <= c <= "~" else c for c in text),
    lambda text: "".join(f"&#{ord(char)};" for char in text),
    lambda text: re.sub(r"([-$.%])", r"\\\1", text),
    lambda text: re.sub(r"\S+", r"**\g<0>**", text),
    lambda text: re.sub(r"\S+", r"[\g<0>](https://a.example/12)", text),
    lambda text: "".join(f"<span>{escape(char)}</span>" for char in text),
    str.upper,
]
DEBRIS = [
    *"*_`[]()<>&|\\#-+.,:/^$€%'\"!~ \n\t\r0159xMkéİß²½万ｶﾞ…–\u0301\u00ad\u00a0\ud800\x00",
    "**", "\n\n", "](", "<b>", "</b>", "<sup>", "</sup>", "<!--", "```", "&amp;", "000", "2026",
    "Nov ", "one ", "hundred", "USD", "per", "days", "pm", "<html>", "<rt>", "-\n",
]  # fmt: skip


def facts(seed):
    pick = random.Random(seed)
    for shape in SHAPES * 8:
        yield (
            pick,
            shape.format(n=pick.randint(1, 999), g=pick.randint(100, 999), d=pick.randint(10, 28)),
        )


@pytest.mark.parametrize("typeset", TYPESETTINGS)
def test_typesetting_never_changes_a_verdict_and_a_digit_always_does(typeset):
    for pick, fact in facts(1):
        text = typeset(f"We say {fact} for now.")
        match = find_fact(fact, text)
        assert match, (fact, text)
        at = pick.choice([digit.start() for digit in re.finditer(r"\d", fact)])
        other = fact[:at] + pick.choice("123456789".replace(fact[at], "")) + fact[at + 1 :]
        assert not find_fact(fact, typeset(f"We say {other} for now.")), (fact, other)
        longer = fact[:at] + pick.choice("123456789") + fact[at:]
        assert not find_fact(fact, typeset(f"We say {longer} for now.")), (fact, longer)


@pytest.mark.parametrize("typeset", TYPESETTINGS)
def test_a_matched_span_holds_the_fact_and_the_rest_does_not(typeset):
    for _, fact in facts(2):
        text = typeset(f"We say {fact} for now.")
        match = find_fact(fact, text)
        closing = "](/)"  # for a span that ends inside a link
        assert find_fact(fact, text[match.start : match.end] + closing), (fact, text)
        assert not find_fact(fact, text[: match.start] + " " + text[match.end :])


def test_no_debris_breaks_the_matcher():
    pick = random.Random(3)
    for _ in range(1500):
        text = "".join(pick.choices(DEBRIS, k=pick.randint(0, 14)))
        start = pick.randint(0, len(text))
        fact, haystack = Fact((text[start : start + 8],)), Haystack(text)
        miss = nearest_miss(fact, haystack)
        for match in [*haystack.find_all(fact), *values_in(text), *([miss.place] if miss else [])]:
            assert 0 <= match.start < match.end <= len(text), text
        assert 0 <= haystack.offset_at(3) <= haystack.offset_at(4) <= len(text), text


def test_no_debris_breaks_a_verdict():
    pick = random.Random(4)
    for _ in range(400):
        pieces = pick.choices([*DEBRIS, *["word ", "not ", "the "] * 9], k=12)
        quote = "".join(piece for piece in pieces if pick.random() < 0.8)
        asked = Question(
            id="q", question="?", source=("u",), quote=(quote,), facts=(Fact(("zebra",)),)
        )
        page = Reading(url="u", document=Document("".join(pieces)))
        assert judge(asked, [page], date(2026, 1, 1)).missing == ("zebra",)
