"""Real pages: their phrases are found, and no format has an edge."""

import gzip
import json
from functools import cache

import html2text
import pytest
from markdownify import markdownify

from fetchbench.match import Haystack
from fetchbench.model import Fact
from fetchbench.text import decode, extract
from tests.material import SHARED_DATA, needs_shared_data

pytestmark = needs_shared_data
FOLDER = SHARED_DATA / "real-pages"


@cache
def pages():
    lines = (FOLDER / "phrases.jsonl").read_text(encoding="utf-8").strip().split("\n")
    return [
        (gzip.decompress((FOLDER / "pages" / entry["file"]).read_bytes()), entry["phrases"])
        for entry in map(json.loads, lines)
    ]


def letters(text):
    return "".join(filter(str.isalnum, text))


def whole_words(phrase, text):
    """Some labels were cut in mid-word, and part of a word is rightly no match."""
    text, phrase = " ".join(text.split()), " ".join(phrase.split())
    start = text.find(phrase)
    if start < 0:
        return phrase
    return text[text.rfind(" ", 0, start + 1) + 1 : (text + " ").find(" ", start + len(phrase))]


def test_99_in_100_phrases_are_found():
    total, missed = 0, []
    for body, phrases in pages():
        page = Haystack(extract(body).text, reduced=True)
        total += len(phrases)
        for phrase in phrases:
            if not page.find(Fact((phrase,))) and not page.find(
                Fact((whole_words(phrase, page.text),))
            ):
                missed.append(phrase)
    assert total == 604
    assert len(missed) <= 6, missed


@pytest.mark.parametrize("convert", [str, html2text.html2text, markdownify])
def test_html_and_markdown_give_the_same_matches(convert):
    compared = 0
    for body, phrases in pages()[::8]:
        source = Haystack(extract(body).text, reduced=True)
        reply = Haystack(convert(decode(body)))
        for phrase in phrases:
            fact = Fact((phrase,))
            if bool(source.find(fact)) != bool(reply.find(fact)):
                assert letters(phrase) not in letters(reply.text), phrase  # the converter lost it
            else:
                compared += 1
    assert compared >= 70
