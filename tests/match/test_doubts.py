"""A key whose source has changed fails or is warned of. One that is still true is left in peace."""

from datetime import date

import pytest

from fetchbench.match import judge
from fetchbench.model import Fact, Question, Reading
from fetchbench.text import extract

TEAM = "The Team plan costs $12 per seat each month."
LIMIT = "Up to 50 certificates can be issued per domain every 7 days."
FILLER = "<p>Our office is closed on public holidays." * 60


def verdict(quote, fact, html, asked="?"):
    question = Question(
        id="q", question=asked, source=("u",), quote=(quote,), facts=(Fact((fact,)),)
    )
    page = Reading(url="u", document=extract(f"<html><p>{html}".encode(), "text/html"))
    return judge(question, [page], date(2026, 11, 7))


@pytest.mark.parametrize(
    ("quote", "fact", "html", "warning"),
    [
        (
            "The limit is 30,000 per week.",
            "30,000",
            "The limit is 30000 per second.",
            '"week" has become "second"',
        ),
        (TEAM, "$12", TEAM.replace("seat", "project"), '"seat" has become "project"'),
        (TEAM, "$12", TEAM.replace("month", "year"), '"month" has become "year"'),
        (TEAM, "$12", TEAM.replace("Team", "Solo"), '"Team" has become "Solo"'),
        (TEAM, "$12", TEAM.replace("Team", "Team Lite"), 'gained "Lite"'),
        (TEAM, "$12", TEAM.replace("$12", "from $12"), "gained"),
        (TEAM, "$12", TEAM.replace("$12", "at least $12"), 'gained "at least"'),
        ("It is from 32 kB to 1 GB.", "32 kB", "It is from over 32 kB to 1 GB.", 'gained "over"'),
        ("It lasts 3 days 7 hours.", "3 days", "It lasts 3 days (now 7 days) 7 hours.", "a number"),
        (TEAM, "$12", TEAM.replace("$12", "$12 (now $15)"), "a number in it has changed"),
        (TEAM, "$12", TEAM.replace(".", " for existing customers."), 'gained "for existing'),
        (TEAM, "$12", TEAM.replace("costs", "used to cost"), "gained an end"),
        (TEAM, "$12", TEAM.replace("The", "Until last spring, the"), "now begins with"),
        (TEAM, "$12", f"<s>{TEAM}</s><p>A mug is $12.", "passage is struck through"),
        (
            TEAM,
            "$12",
            "Ask us about the Team plan.<p>A branded mug from our shop is $12.",
            "something else",
        ),
        (
            TEAM,
            "$12",
            "<table><tr><td>Team plan<td>$15<tr><td>Solo plan<td>$12</table>",
            "something else",
        ),
        (
            "Wren will issue a payout once Wren has the form.",
            "Wren",
            "Heron will issue a payout once Wren has the form.",
            '"Wren" has become "Heron"',
        ),
        (
            "Uploads are limited to 5 GB for each file.",
            "5 GB",
            "Downloads are limited to 5 GB for each file.",
            '"Uploads" has become',
        ),
        (
            "Each backup is kept for 30 days.",
            "30 days",
            "Each backup was kept for 30 days.",
            '"is" has become "was"',
        ),
        (
            "Clients must retry within 30 seconds.",
            "30 seconds",
            "Clients may retry within 30 seconds.",
            "an option",
        ),
        (
            "Use a batch size < 100 on every node.",
            "100",
            "Use a batch size > 100 on every node.",
            "bound",
        ),
        (
            "Team: $12 a month. Solo: $5 a month.",
            "$12",
            "Solo: $12 a month. Team: $5 a month.",
            "something else",
        ),
        (
            "It waits 30 seconds when you set the option read_timeout.",
            "30 seconds",
            "It waits 30 seconds when you set the option idle_timeout.",
            "read_timeout",
        ),
        (
            'You could add ".example.com" to allow all of its subdomains.',
            ".example.com",
            'You could add "https://*.example.com" to allow all of its subdomains.',
            "https://*",
        ),
        (
            "Allow 10 seconds to get all of the request body.",
            "10 seconds",
            "Allow 10 seconds to get all of the request headers.<p>A request body is untimed.",
            '"body" has become',
        ),
        (
            "Team plan. ... It costs $12 per seat.",
            "$12",
            f"Team plan.{FILLER}<p>It costs $12 per seat.",
            "no longer together",
        ),
        (
            "The Team plan ... costs $12 per seat.",
            "$12",
            "The Team plan costs $15 per seat. The Solo plan costs $12 per seat.",
            "no longer together",
        ),
        (
            "Team ... $12",
            "$12",
            "<table><tr><td>Team<td>$15<tr><td>Solo<td>$12</table>",
            "skips another value",
        ),
    ],
)
def test_a_change_that_leaves_the_fact_on_the_page_is_warned_of(quote, fact, html, warning):
    found = verdict(quote, fact, html)
    assert warning in " ".join(found.warnings), found


def test_a_word_of_the_question_matters_wherever_it_stands():
    quote = "We allow 10 seconds in all to receive and check the body."
    edited = quote.replace("body", "headers")
    assert not verdict(quote, "10 seconds", edited).warnings
    assert verdict(quote, "10 seconds", edited, "How long may the body take?").warnings


@pytest.mark.parametrize(
    ("quote", "fact", "html", "name"),
    [
        (TEAM, "$12", TEAM.replace("costs", "currently costs"), "close"),
        (TEAM, "$12", TEAM.replace("plan", "plan (our most popular)"), "close"),
        (
            "Each batch that you send holds at most 100 items.",
            "100 items",
            "Each batch that you send holds no more than 100 items.",
            "close",
        ),
        ("It runs on Python 3.9 or newer.", "3.9", "It runs on Python 3.9 or later.", "close"),
        (
            LIMIT,
            "50",
            LIMIT.replace("domain", "domain (or IPv4 address, or IPv6 /64 range, of the client)")
            + "<p>"
            + LIMIT.replace("50", "5").replace("domain", "name"),
            "close",
        ),
        (LIMIT, "50", "Each week, a domain can be issued up to 50 certificates in all.", "facts"),
        (
            "The Team plan ... costs $12.",
            "$12",
            f"The Team plan is new.{FILLER}<p>The Team plan, billed yearly, costs $12.",
            "exact",
        ),
    ],
)
def test_a_true_key_is_not_queried(quote, fact, html, name):
    found = verdict(quote, fact, html)
    assert (found.verdict, found.warnings) == (name, ())


def test_a_twin_with_another_number_is_queried_and_not_taken_for_the_passage():
    html = f"{LIMIT.replace('domain', 'domain (or address)')}<p>{LIMIT.replace('50', '5')}"
    found = verdict(LIMIT, "50", html)
    assert (found.verdict, len(found.warnings)) == ("close", 1)
