import itertools
import re
import threading

import pytest

from tests.loopback import Response
from tests.workspaces import question, row, unwrapped

QUESTIONS = [question(f"q{n}", None, "$12" if n < 2 else "$13") for n in range(8)]


def answerer(server, name, reply=None, **settings):
    url = server.add(f"/{name}", reply or {"text": "It is $12.", "usd": 0.25})
    request = {"kind": "answer", "url": url, "body": {"q": "{query}"}}
    return {name: request | {"fields": {"text": "text"}} | settings}


def test_cost_is_reported_listed_or_unknown(bench, server):
    providers = answerer(server, "says", cost="usd", price=9) | answerer(server, "silent")
    providers |= answerer(server, "lists", price=0.004, price_date="2026-11-01")
    providers |= answerer(server, "wrong", {"text": "No idea."}, price=0.001)
    document = bench.write(QUESTIONS, providers).json("run", "--unverified")
    figures = ("basis", "total", "per_1000_calls", "per_full_answer", "price_date")
    costs = {n: [row(document, n, "answer")["cost"][f] for f in figures] for n in providers}
    assert costs == {
        "says": ["reported", 2, 250, 1, None],
        "lists": ["listed", 0.032, 4, 0.016, "2026-11-01"],
        "wrong": ["listed", 0.008, 1, None, None],
        "silent": ["unknown", None, None, None, None],
    }
    printed = unwrapped(bench("grade").stdout)
    for cells in (" $250.00 $1.00", "~$4.00 ~$0.016", "unknown –", "without 8 calls of unknown"):
        assert cells in printed


def test_a_board_too_wide_keeps_its_names_and_says_what_it_left_out(bench, server):
    name = "a-provider-whose-name-is-rather-long"
    printed = bench.write(QUESTIONS, answerer(server, name, price=0.004))("run", "--unverified")
    assert f"{name} 25% " in unwrapped(printed.stdout)
    assert " ~$4.00\n" in printed.stdout
    assert re.search(r"no room \(see --json\): .*per correct", printed.stdout)


def test_a_dry_run_estimates_and_names_what_it_cannot(bench, server):
    bench.write(QUESTIONS, answerer(server, "a", price=0.1) | answerer(server, "b"))
    plan = bench.json("run", "--unverified", "--dry-run")
    assert (plan["cost"], plan["unpriced"]) == (0.8, ["b"])
    capped = unwrapped(bench("run", "--unverified", "--dry-run", "--max-cost", "0.5").stdout)
    assert "b would be skipped: its price is unknown" in capped
    assert "over the cap of $0.50" in capped
    assert bench.json("run", "--unverified", "--dry-run", "-p", "b")["cost"] is None
    assert not server.requests


def test_the_cap_counts_calls_in_flight_and_what_was_spent_before(bench, server):
    three_at_once = threading.Barrier(3, timeout=10)
    arrivals = itertools.count()

    def held(_):
        if next(arrivals) < 3:
            three_at_once.wait()
        return {"text": "It is $12."}

    paid = answerer(server, "paid", held, price=0.1, concurrency=8)
    bench.write(QUESTIONS, paid | answerer(server, "free", price=0))
    document = bench.json("run", "--unverified", "--max-cost", "0.3", exit=1)
    assert len(server.hits("/paid")) == 3
    stopped = row(document, "paid", "answer")
    assert (stopped["status"], stopped["scores"]) == ("not_measured", None)
    assert "the spend cap of $0.3 was reached" in stopped["reason"]
    assert row(document, "free", "answer")["status"] == "measured"

    bench("run", "--resume", "latest", "--max-cost", "0.55", exit=1)
    assert len(server.hits("/paid")) == 5
    document = bench.json("run", "--resume", "latest", "--max-cost", "0.8")
    assert row(document, "paid", "answer")["cost"]["total"] == 0.8


def test_a_cheap_first_call_does_not_open_the_floodgates(bench, server):
    costs = itertools.chain([0.001], itertools.repeat(0.1))
    provider = answerer(
        server, "a", lambda _: {"text": "$12", "usd": next(costs)}, cost="usd", concurrency=8
    )
    document = bench.write(QUESTIONS, provider).json(
        "run", "--unverified", "--max-cost", "0.2", exit=1
    )
    assert len(server.requests) == 2
    assert "($0.101 spent)" in row(document, "a", "answer")["reason"]


def test_a_run_that_passes_its_cap_states_the_real_sum(bench, server):
    costs = iter([0.01] * 7 + [5])
    provider = answerer(server, "a", lambda _: {"text": "$12", "usd": next(costs)}, cost="usd")
    said = bench.write(QUESTIONS, provider)("run", "--unverified", "--max-cost", "1").stderr
    assert "has spent $5.07, which is over the cap of $1" in unwrapped(said)


def test_providers_share_one_cap(bench, server):
    bench.write(QUESTIONS, answerer(server, "a", price=1) | answerer(server, "b", price=1))
    bench("run", "--unverified", "--max-cost", "11", exit=1)
    assert len(server.requests) == 11


@pytest.mark.parametrize(
    ("settings", "calls", "reason"),
    [
        ({}, 0, "its price is unknown"),
        ({"cost": "absent"}, 1, "its price is unknown"),
        ({"cost": "usd"}, 4, "spend cap"),
        ({"cost": "usd", "price": 0.01}, 4, "spend cap"),
    ],
)
def test_the_cap_with_no_true_listed_price(bench, server, settings, calls, reason):
    bench.write(QUESTIONS, answerer(server, "a", concurrency=8, **settings))
    document = bench.json("run", "--unverified", "--max-cost", "1.1", exit=1)
    assert len(server.requests) == calls
    assert reason in row(document, "a", "answer")["reason"]


def test_a_refused_key_costs_nothing(bench, server):
    bench.write(QUESTIONS, answerer(server, "a", Response("", 401), price=1))
    bench("run", "--unverified", "--max-cost", "8", exit=1)
    server.add("/a", {"text": "It is $12."})
    assert (
        bench.json("run", "--resume", "latest", "--max-cost", "8")["boards"]["answer"][0]["n"] == 8
    )


@pytest.mark.parametrize("cap", ["-1", "nan", "inf", "lots"])
def test_a_cap_must_be_a_sum(bench, server, cap):
    bench.write(QUESTIONS, answerer(server, "a", price=1))
    assert "--max-cost" in bench("run", "--max-cost", cap, exit=2).stderr


@pytest.mark.parametrize(
    ("price", "written"),
    [
        (0, "$0"),
        (0.000004, "$0.0000040"),
        (0.0072, "$0.0072"),
        (0.5, "$0.50"),
        (1234.5, "$1,234.50"),
    ],
)
def test_only_nothing_reads_as_zero(bench, server, price, written):
    bench.write(QUESTIONS[:1], answerer(server, "a", price=price))
    printed = bench("run", "--unverified", "--dry-run").stdout
    assert written in re.findall(r"\$[\d,.]*\d", printed)
