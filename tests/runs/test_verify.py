"""`verify`, over the wire. The finer points of quotes and facts are in tests/match."""

import threading
from datetime import UTC, datetime, timedelta

import pytest

from fetchbench.practice import write_pdf
from tests.loopback import Raw, Response
from tests.workspaces import question, unwrapped

QUOTE = "The Team plan is $12 per seat each month, after a trial that lasts 14 days."
FORMATS = {
    "html": f"<html><body><h1>Plans</h1><p>{QUOTE.replace('$12', '<b>$12</b>')}</p></body></html>",
    "markdown": Response(
        f"# Plans\n\n{QUOTE.replace('$12', '**$12**')}".encode(),
        200,
        {"content-type": "text/markdown"},
    ),
    "text": Response(QUOTE.encode(), 200, {"content-type": "text/plain"}),
    "pdf": Response(write_pdf(QUOTE, footer=""), 200, {"content-type": "application/pdf"}),
}


def verdicts(bench, questions, exit, **run):
    document = bench.write(questions, run=run).json("verify", exit=exit)
    return {q["id"]: (q["verdict"], q["reason"], q["missing"]) for q in document["questions"]}


@pytest.mark.parametrize("format", FORMATS)
def test_every_verdict_from_one_fetch(bench, server, format):
    source = server.add("/page", FORMATS[format])
    questions = [
        question("exact", source, "$12", quote=QUOTE),
        question("close", source, "$12", quote=QUOTE.replace("each month", "every month")),
        question("changed", source, "$10", quote=QUOTE.replace("$12", "$10")),
        question("facts", source, "$12", "14-day"),
        question("missing", source, "$12", "30 days"),
        question("skipped", source, skip="a draft"),
        question("derived", source, "$144", derived=True),
    ]
    assert verdicts(bench, questions, exit=1) == {
        "exact": ("exact", None, []),
        "close": ("close", None, []),
        "changed": ("failed", None, ["$10"]),
        "facts": ("facts", None, []),
        "missing": ("failed", None, ["30 days"]),
        "skipped": ("skipped", None, []),
        "derived": ("unverified", None, []),
    }
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (Response("alpha", 403), "blocked"),
        (Response("alpha", 429), "blocked"),
        (Response("alpha", 404), "gone"),
        (Response("alpha", 410), "gone"),
        (Response("alpha", 500), "error"),
        (Raw(), "error"),
        (Response(b"", 200, {"content-type": "text/plain"}), "no_text"),
        ('<html><body><div id="root"></div><script src="app.js"></script>', "needs_browser"),
        ("alpha " * 200_000, "too_large"),
    ],
    ids=lambda value: value if len(str(value)) < 20 else "",
)
def test_why_a_source_is_unreadable(bench, server, reply, reason):
    questions = [question("q", server.add("/page", reply), "alpha")]
    assert verdicts(bench, questions, exit=1, max_page_mb=1)["q"][:2] == ("unreadable", reason)


def test_a_recent_check_by_a_person_stands_in_for_an_unreadable_source(bench, server):
    source, today = server.add("/page", Response("", 403)), datetime.now(UTC).date()
    questions = [
        question(str(age), source, "alpha", manual=today - timedelta(age)) for age in (89, 92)
    ]
    found = verdicts(bench, questions, exit=1)
    assert (found["89"][0], found["92"][0]) == ("manual", "unreadable")


def test_facts_are_checked_over_all_sources_together(bench, server):
    sources = [server.add("/a", "<p>alpha</p>"), server.add("/b", "<p>bravo</p>")]
    assert verdicts(bench, [question("q", sources, "alpha", "bravo")], exit=0)["q"][0] == "facts"


def test_a_changed_passage_is_shown_as_a_word_diff(bench, server):
    source = server.add("/page", FORMATS["html"])
    bench.write([question("price", source, "$10", quote=QUOTE.replace("$12", "$10"))])
    printed = unwrapped(bench("verify", exit=1).stdout)
    assert "plan is [-$10-]{+$12+} per seat" in printed
    assert 'missing "$10"' in printed
    assert "1 failed" in printed


def test_a_mirror_is_read_in_place_of_its_prefix(bench, server):
    server.add(
        "/copy/old.html", Response("", 301, {"Location": "https://docs.example/v1/new.html"})
    )
    server.add("/copy/new.html", "<p>alpha</p>")
    mirrors = {
        "https://docs.example/": f"{server.base}/wrong/",
        "https://docs.example/v1/": f"{server.base}/copy/",
    }
    bench.write([question("q", "https://docs.example/v1/old.html", "alpha")], mirrors=mirrors)
    assert bench.json("verify")["questions"][0]["verdict"] == "facts"


def test_a_pdf_of_50_mb_is_read(bench, server):
    padding = b"%" + b"x" * 1022 + b"\n"  # comments, after the objects so that no offset moves
    body, marker, trailer = write_pdf(QUOTE, footer="").rpartition(b"startxref")
    source = server.add("/big.pdf", Response(body + padding * 50 * 1024 + marker + trailer))
    assert verdicts(bench, [question("q", source, "$12", quote=QUOTE)], exit=0)["q"][0] == "exact"


def test_a_source_that_never_answers_costs_one_deadline(bench, server):
    release = threading.Event()
    questions = [question("q", server.add("/page", lambda _: release.wait(60) and ""), "alpha")]
    try:
        assert verdicts(bench, questions, exit=1, timeout=1)["q"][:2] == ("unreadable", "timeout")
    finally:
        release.set()
