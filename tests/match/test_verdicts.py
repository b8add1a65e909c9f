"""The verdict table, row by row."""

import json
from datetime import date, timedelta
from pathlib import Path

import pytest

from fetchbench.match import judge
from fetchbench.model import Document, Fact, Passage, Question, Reading, Wall
from fetchbench.text import extract

CASES = Path(__file__).parent / "cases"
TODAY = date(2026, 11, 7)
URL = "https://harbor.example/pricing"
QUOTE = "Team is $12 per seat, after a 14-day trial."


def question(*facts, quote=(QUOTE,), source=(URL,), **fields):
    facts = tuple(Fact((fact,)) if isinstance(fact, str) else fact for fact in facts or ["$12"])
    return Question(id="q", question="?", source=source, quote=quote, facts=facts, **fields)


def reading(html, status=200, url=URL, **fields):
    return Reading(url=url, status=status, document=extract(html.encode(), "text/html"), **fields)


def cases():
    for line in (CASES / "quotes.jsonl").read_text(encoding="utf-8").split("\n")[:-1]:
        case = json.loads(line)
        yield pytest.param(*map(case.get, ("verdict", "quote", "facts", "html")), id=case["id"])
    for case in (CASES / "more-quotes.txt").read_text(encoding="utf-8").split("\n\n")[1:]:
        verdict, quote, facts, html = case.strip().split("\n")
        yield pytest.param(verdict, quote, facts.split(" ; "), html, id=quote[:40])


@pytest.mark.parametrize(("verdict", "quote", "facts", "html"), list(cases()))
def test_case(verdict, quote, facts, html):
    assert judge(question(*facts, quote=(quote,)), [reading(html)], TODAY).verdict == verdict


@pytest.mark.parametrize(
    ("fields", "verdict"),
    [
        ({"skip": "draft", "derived": True}, "skipped"),
        ({"derived": True}, "unverified"),
        ({"source": ()}, "unverified"),
    ],
)
def test_some_questions_need_no_page(fields, verdict):
    assert judge(question(**fields), [], TODAY).verdict == verdict


SURE = {"wall": Wall("challenge", "a challenge", sure=True), "problem": "blocked"}


@pytest.mark.parametrize(
    ("html", "fields", "verdict", "reason"),
    [
        (QUOTE, SURE, "exact", None),
        (QUOTE.replace("12", "15"), SURE, "failed", None),
        ("Price: $12", SURE, "unreadable", "blocked"),
        (QUOTE, {"status": 404, "problem": "gone"}, "unreadable", "gone"),
        ("", {"status": None, "problem": "timeout"}, "unreadable", "timeout"),
        ("", {"problem": "no_text"}, "unreadable", "no_text"),
        ("Price: $12", {"wall": Wall("login", "sign in")}, "facts", None),
        ("Sign in", {"wall": Wall("login", "sign in")}, "unreadable", "blocked"),
        ("Not found", {"wall": Wall("soft_404", "not found")}, "unreadable", "gone"),
        ("Loading", {"wall": Wall("js_shell", "empty")}, "unreadable", "needs_browser"),
        (QUOTE.replace("12", "15"), {"wall": Wall("consent", "cookies")}, "failed", None),
        ("Ask us for a price.", {}, "failed", None),
    ],
)
def test_the_first_row_that_applies_wins(html, fields, verdict, reason):
    found = judge(question(), [reading(html, **fields)], TODAY)
    assert (found.verdict, found.reason) == (verdict, reason)


@pytest.mark.parametrize(
    ("age", "verdict"), [(0, "manual"), (90, "manual"), (91, "unreadable"), (-30, "unreadable")]
)
def test_a_manual_check_holds_for_90_days(age, verdict):
    checked = question(manual=TODAY - timedelta(age))
    found = judge(checked, [reading("", 403, problem="blocked")], TODAY)
    assert (found.verdict, found.reason) == (verdict, "blocked")
    assert bool(found.warnings) == (verdict == "unreadable")


def test_a_manual_check_does_not_excuse_a_readable_page():
    assert judge(question(manual=TODAY), [reading("It is $15.")], TODAY).verdict == "failed"


def test_a_changed_fact_is_named_beside_the_new_passage():
    now = "Team is $15 per seat, after a 14-day trial."
    page = reading(f"<p>Pricing is simple. {now} Ask us.</p><p>Mugs are $12.</p>")
    found = judge(question("$12", "14 days"), [page], TODAY)
    assert (found.verdict, found.missing) == ("failed", ("$12",))
    assert found.passages == (Passage(QUOTE, now),)


def test_another_changed_number_is_a_warning():
    found = judge(question(), [reading(QUOTE.replace("14", "30"))], TODAY)
    assert found.verdict == "facts"
    assert found.warnings == ("the quoted passage is still there, but a number in it has changed",)


def test_a_regex_that_allows_the_new_value_has_not_changed():
    found = judge(question(Fact(regex=r"\$\d+")), [reading(QUOTE.replace("12", "15"))], TODAY)
    assert found.verdict == "facts"


@pytest.mark.parametrize(
    ("html", "warned"),
    [
        ("<del>$12</del> $9", True),
        ('<span style="text-decoration: line-through">$12</span> $9', True),
        ("<s>$12</s> $9, and later $12", False),
        ("<s>$15</s> $12", False),
    ],
)
def test_a_fact_that_is_only_struck_through_is_a_warning(html, warned):
    found = judge(question(quote=()), [reading(html)], TODAY)
    assert (found.verdict, bool(found.warnings)) == ("facts", warned)


@pytest.mark.parametrize(
    ("second", "verdict"),
    [
        ("Invoices are sent on the first day of each month.", "exact"),
        ("Invoices are mailed on the first day of each month.", "close"),
        ("We bill monthly.", "facts"),
        ("Invoices are not sent on the first day of each month.", "failed"),
    ],
)
def test_several_passages_take_the_worst(second, verdict):
    asked = question(quote=(QUOTE, "Invoices are sent on the first day of each month."))
    assert judge(asked, [reading(f"<p>{second}<p>{QUOTE}")], TODAY).verdict == verdict


def test_several_sources_are_all_needed():
    other = "https://harbor.example/limits"
    asked = question("$12", "5 GB", source=(URL, other))
    assert judge(asked, [reading(QUOTE), reading("5 GB", url=other)], TODAY).verdict == "exact"
    found = judge(asked, [reading(QUOTE), reading("", 404, other, problem="gone")], TODAY)
    assert (found.verdict, found.detail) == ("unreadable", f"{other}: gone")


@pytest.mark.parametrize(("format", "verdict"), [("pdf", "exact"), ("html", "close")])
def test_only_in_a_pdf_are_stray_spaces_no_rewording(format, verdict):
    text = "Team is $12 per se at, after a 14-day trial."
    page = Reading(url=URL, document=Document(text, format=format))
    assert judge(question(), [page], TODAY).verdict == verdict


@pytest.mark.parametrize(("before", "warns"), [("It is not", True), ("It is now", False)])
def test_a_negation_just_outside_the_quote_gets_a_warning(before, warns):
    quoted = question("3.11", quote=("supported on Python 3.11",))
    verdict = judge(quoted, [reading(f"{before} supported on Python 3.11.")], TODAY)
    assert (verdict.verdict, bool(verdict.warnings)) == ("exact", warns)
