"""Offsets, lengths, and facts that are more than one string."""

import pytest

from fetchbench import InputError
from fetchbench.match import Haystack, find_fact, regex_error, values_in
from fetchbench.model import Fact


def found(fact, text):
    match = find_fact(fact, text)
    return match and text[match.start : match.end]


@pytest.mark.parametrize(
    ("fact", "text", "span"),
    [
        ("$10", "Straße ﬁve: **USD 10.00** a seat", "USD 10.00"),
        ("15 days", "&lt;&#x41;&gt; <b>15</b>&nbsp;days.", "15</b>&nbsp;days"),
        ("cafe", "e\u0301\u200b cafe\u0301!", "cafe\u0301"),
        ("authentication", "a\r\nb authen-\r\n  tication.", "authen-\r\n  tication"),
        ("the guide", "[a](b) see [the guide](/g).", "the guide"),
        ("15", "150, 2015 and 15.", "15"),
        ("2026-11-07", "😀 on Nov 7th, 2026, at noon", "Nov 7th, 2026"),
        ({"any": ["two weeks", "14 days"]}, "14 days, or two weeks", "14 days"),
        ({"regex": r"\$\d+ per seat"}, "é 😀 **$12**\u00a0per\n  seat", "$12**\u00a0per\n  seat"),
        ({"regex": "can't"}, "You CAN’T", "CAN’T"),
        ({"regex": "café"}, "a café", "café"),
        ({"regex": "^b$"}, "a\n\nb\n\nc", "b"),
        ({"regex": r"15\s+days"}, "15\n\ndays", None),
        ({"regex": "3.11"}, "[docs](/3.11/)", None),
        ({"regex": "x*"}, "abc", None),
        ("", "anything", None),
    ],
)
def test_a_match_is_a_span_of_the_text_as_passed(fact, text, span):
    assert found(fact, text) == span


@pytest.mark.parametrize(("between", "holds"), [(198, True), (199, False)])
@pytest.mark.parametrize(
    "layout", ["trial {} $12", "$12 {} trial", "[trial](/a/long/way)\n\n{}  $12"]
)
def test_near_reaches_200_characters_of_reduced_text(layout, between, holds):
    text = layout.format("x" * between)
    assert bool(find_fact({"text": "$12", "near": "trial"}, text)) is holds


def test_near_picks_the_occurrence_that_has_every_phrase():
    text = "Solo trial: $12. " + "word " * 60 + "Team trial: $12."
    assert find_fact({"text": "$12", "near": ["Team", "trial"]}, text).start == len(text) - 4
    assert find_fact({"text": "$12", "near": "Tea"}, text) is None


def test_find_all_is_in_order_and_without_overlap():
    matches = Haystack("a b, b, a b").find_all(Fact(("b", "a b")))
    assert [(match.start, match.end) for match in matches] == [(0, 3), (5, 6), (8, 11)]


def test_reduced_text_is_not_reduced_again():
    assert Haystack("[a](3.11)", reduced=True).find(Fact(("3.11",)))


@pytest.mark.parametrize(
    "text",
    [
        "Plans\nTeam is $12 & up\nSolo\n5",
        "# Plans\n\n- [Team](/t) is **\\$12** & up\n\n| Solo | 5 |\n|---|---|\n",
        "<h1>Plans</h1>\n <ul><li><a href='/t'>Team</a> is $12 &amp;&nbsp;up</ul><td>Solo<td>5",
    ],
)
def test_length_is_the_same_in_every_format(text):
    assert Haystack(text).length == len("Plans Team is $12 & up Solo 5")


def test_offset_at_spends_a_budget_on_visible_text_only():
    haystack = Haystack("  [one](https://a.example)   two\n\nthree")
    assert haystack.visible == "one two\n\nthree"
    assert haystack.text[: haystack.offset_at(7)].endswith("   two")
    assert (haystack.offset_at(0), haystack.offset_at(99)) == (0, len(haystack.text))


def test_values_in():
    text = "On 7 Nov 2026, v3.11.2 cost **$1,299.50** (-5%) for 2 million; not SHA-256 or one."
    spans = [text[value.start : value.end] for value in values_in(text)]
    assert spans == ["7 Nov 2026", "v3.11.2", "$1,299.50", "-5%", "2 million"]


@pytest.mark.parametrize(
    "fact", [15, {}, {"text": "a", "regex": "b"}, {"txt": "a"}, {"any": [3.1]}, {"regex": "("}]
)
def test_a_malformed_fact_is_an_input_error(fact):
    with pytest.raises(InputError):
        find_fact(fact, "text")


def test_regex_error():
    assert regex_error(r"\d+") is None
    assert "(?=" in regex_error("a(?=b)")
