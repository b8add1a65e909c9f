"""The fetch board measures each reply against our own copy of its page."""

import csv
import io

import pytest

from tests.loopback import Response
from tests.workspaces import fetch_provider, question, row, unwrapped

MENU = "Home Products Pricing Careers Contact"
PROSE = "The Team plan costs $12 a seat and every seat can call the API from its own scripts"
CODE = "def seats(team):\n    return len(team)"
PAGE = (
    f"<html><body><nav>{MENU}</nav><main><p>{PROSE}</p><pre>{CODE}</pre><table>"
    "<tr><th>Plan</th><th>Seats</th></tr><tr><td>Team</td><td>fifty</td></tr>"
    "</table></main></body></html>"
)
REPLIES = {
    "tidy": f"{PROSE}\n\n```\n{CODE}\n```\n\n| Plan | Seats |\n|---|---|\n| Team | fifty |",
    "flat": f"{MENU} {PROSE} {' '.join(CODE.split())}",
    "short": "The Team plan costs $12 a seat",
}


@pytest.fixture
def document(bench, server):
    providers = {n: fetch_provider(server.add(f"/{n}", {"text": t})) for n, t in REPLIES.items()}
    providers["down"] = fetch_provider(server.add("/down", Response("", status=500)))
    return bench.write([question("q", server.add("/page", PAGE), "$12")], providers).json("run")


def test_tools_that_tie_on_facts_are_told_apart(document, bench):
    def scores(name):
        found = row(document, name, "fetch")["scores"]
        return [found[score] for score in ("facts", "coverage", "noise", "code", "tables")]

    # The main content is 18 words of prose, 6 of code and 4 of table. The menu has 5.
    assert scores("tidy") == [1, 1, 0, 1, 1]
    assert scores("flat") == [1, 24 / 28, 5 / 29, 0, 0]
    assert scores("short") == [1, 7 / 28, 0, 0, 0]
    assert scores("down") == [0, 0, None, 0, 0]
    ranking = document["rankings"]["fetch"]
    assert ranking["ranked"] == ["tidy", "short", "flat", "down"]
    assert (ranking["cleanest"], ranking["smallest"]) == ("tidy", None)  # the others lose content

    explained = unwrapped(bench("explain", "latest", "q", "flat").stdout)
    assert f"noise: 5 of 29 words of the reply are not main content - noise: {MENU}" in explained
    table = csv.DictReader(io.StringIO(bench("report", "--format", "csv").stdout))
    assert {line["provider"]: line["noise"] for line in table}["down"] == ""


@pytest.mark.parametrize("rank_by", ["facts", "noise"])
def test_a_tool_that_cuts_pages_short_is_neither_cleanest_nor_smallest(bench, server, rank_by):
    tidy = REPLIES["tidy"]
    replies = {"short": REPLIES["short"], "stub": "The Team plan", "lean": f"Home {tidy}"}
    replies["padded"] = f"Home Products {tidy}{' ' * 50}."
    providers = {n: fetch_provider(server.add(f"/{n}", {"text": t})) for n, t in replies.items()}
    bench.write([question("q", server.add("/page", PAGE), "$12")], providers)
    ranking = bench.json("run", "--rank-by", rank_by)["rankings"]["fetch"]
    assert (ranking["cleanest"], ranking["smallest"]) == ("lean", "lean")
    assert "Cleanest: lean. Smallest: lean." in unwrapped(bench("grade").stdout)


def test_a_page_with_no_structure_has_no_such_scores(bench, server):
    source = server.add("/notes.txt", Response(PROSE, headers={"Content-Type": "text/plain"}))
    tool = fetch_provider(server.add("/f", {"text": PROSE}))
    found = row(bench.write([question("q", source, "$12")], {"p": tool}).json("run"), "p", "fetch")
    assert [name for name, value in found["scores"].items() if value is not None] == [
        "facts",
        "full",
    ]


def test_a_call_that_serves_several_questions_is_timed_and_billed_once(bench, server):
    source, tool = server.add("/page", PAGE), server.add("/f", {"text": PROSE})
    key = [question(id, source, fact) for id, fact in (("a", "$12"), ("b", "API"), ("c", "fifty"))]
    found = row(bench.write(key, {"p": fetch_provider(tool, price=0.01)}).json("run"), "p", "fetch")
    cost = [found["cost"][name] for name in ("total", "per_1000_calls", "per_full_answer")]
    assert (found["n"], found["pages"], cost) == (3, 1, [0.01, 10, 0.005])
    table = csv.DictReader(io.StringIO(bench("report", "--format", "csv").stdout))
    assert sum(float(line["cost_usd"]) for line in table) == 0.01
