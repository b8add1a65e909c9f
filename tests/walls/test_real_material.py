"""Walls and ordinary pages that nobody on this project wrote."""

import gzip
import json

import html2text
import markdownify
import pytest
from selectolax.lexbor import LexborHTMLParser

from fetchbench.text import decode, extract
from fetchbench.text.walls import recognise_wall
from tests.material import SHARED_DATA, needs_shared_data

pytestmark = needs_shared_data

WALLS = SHARED_DATA / "walls"
LINES = (WALLS / "labels.jsonl").read_text(encoding="utf-8").splitlines() if WALLS.is_dir() else []
each_label = pytest.mark.parametrize("label", list(map(json.loads, LINES)), ids=lambda x: x["file"])


def one_line(markup):
    tree = LexborHTMLParser(markup)
    tree.strip_tags(["script", "style", "template", "noscript"])
    return " ".join(tree.body.text(separator=" ").split())


def reduced(markup):
    return extract(markup.encode(), "text/html; charset=utf-8").text


def markup_of(label):
    return decode((WALLS / label["file"]).read_bytes(), None)


def kind_of(wall):
    return wall.kind if wall else "none"


@each_label
@pytest.mark.parametrize("as_200", [False, True])
def test_kind_and_vendor_of_a_served_wall(label, as_200):
    markup = markup_of(label)
    status = 200 if as_200 else label["status"] or label["assumed_status"]
    headers = dict(label["headers"] or [])
    wall = recognise_wall(reduced(markup), markup=markup, status=status, headers=headers)
    assert kind_of(wall) == label["kind"]
    if wall and markup:
        assert wall.vendor == label["vendor"]


@each_label
def test_html_returned_by_a_fetch_api(label):
    markup = markup_of(label)
    assert kind_of(recognise_wall(markup)) == (label["kind"] if markup else "none")


@each_label
@pytest.mark.parametrize(
    "convert", [html2text.html2text, markdownify.markdownify, reduced, one_line]
)
def test_a_converted_wall_is_recognised_if_any_text_is_left(label, convert):
    text = convert(markup_of(label))
    assert bool(recognise_wall(text)) == (label["kind"] != "none" and bool(text.strip()))


def test_no_real_page_is_a_wall():
    paths = sorted((SHARED_DATA / "real-pages" / "pages").glob("*.gz"))
    assert len(paths) == 200
    called = {}
    for path in paths:
        markup = decode(gzip.decompress(path.read_bytes()), None)
        text = reduced(markup)
        wall = recognise_wall(text, markup=markup, status=200) or recognise_wall(text)
        if len(text) < 10_000:  # as HTML it is reduced again, which is slow for a long page
            wall = wall or recognise_wall(markup)
        if wall:
            called[path.name] = wall
    assert called == {}
