"""The diagnostics of a search board, on replies small enough to work out by hand."""

import json

import pytest

from tests.loopback import Response, Server
from tests.workspaces import Bench, question, results, search_provider

IDS = ("hit", "crash", "empty", "old", "snippet", "deep", "walled", "elsewhere")
PRICE = {id: f"${n + 11}" for n, id in enumerate(IDS)}


def replies(base):
    other = {"url": f"{base}/other", "text": "x" * 300}
    return {
        "hit": results(other, {"url": f"{base}/hit/?utm_source=a#top", "text": "It is $11."}),
        "crash": Response("boom", 500),
        "empty": results(),
        "old": results({"url": f"{base}/old", "text": "It is $5."}),
        "snippet": results({"url": f"{base}/snippet", "text": "Our prices are fair."}),
        "deep": results(*[other] * 9, {"url": f"{base}/deep", "text": "It is $16."}),
        "walled": results({"url": f"{base}/gone", "text": "Sign in."}),
        "elsewhere": results(other),
    }


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    with Server({f"/{id}": f"<p>The plan costs {PRICE[id]} a month.</p>" for id in IDS}) as server:
        server.add("/other", "<p>A page about something else, and nothing more.</p>")
        by_id, everything = replies(server.base), " and ".join(list(PRICE.values())[:-1])
        questions = [
            question(
                id, f"{server.base}/{id}", PRICE[id], question=id, stale=["$5"] * (n in (0, 3))
            )
            | {"class": "first" if n < 2 else "rest"}
            for n, id in enumerate(IDS)
        ]
        providers = {
            "varied": search_provider(server.add("/a", lambda r: by_id[r.json["query"]])),
            "stuffer": search_provider(server.add("/b", results(everything)), price=0.04),
        }
        bench = Bench(tmp_path_factory.mktemp("bench")).write(questions, providers)
        bench("run")
    return json.loads(bench("report", "--format", "json").stdout)["diagnostics"]["search"]


def test_every_miss_has_one_cause(found):
    assert found["rows"]["varied"]["misses"] == {
        "crash": "call_failed",
        "empty": "empty",
        "old": "stale",
        "snippet": "not_in_snippet",
        "deep": "ranked_too_low",
        "walled": "page_unreadable",
        "elsewhere": "source_not_returned",
    }
    assert sum(found["rows"]["varied"]["causes"].values()) == 7


def test_results_without_urls_are_not_blamed_for_the_source(found):
    stuffer = found["rows"]["stuffer"]
    assert stuffer["misses"] == {"elsewhere": "not_in_text"}
    assert stuffer["search"]["source_mrr"] is None


def test_fact_at_k_goes_as_deep_as_the_provider_did(found):
    at_k = {name: row["search"]["fact_at_k"] for name, row in found["rows"].items()}
    assert at_k["varied"] == {"1": 0, "2": 1 / 8, "3": 1 / 8, "5": 1 / 8, "10": 2 / 8}
    assert list(at_k["stuffer"]) == ["1", "2", "3", "5"]


def test_a_budget_is_spent_in_rank_order(found):
    budgets = found["rows"]["varied"]["search"]["budgets"]
    assert (budgets["250"], budgets["500"], budgets["32000"]) == (0, 1 / 8, 1 / 8)


def test_the_source_is_recognised_whatever_its_tracking(found):
    search = found["rows"]["varied"]["search"]
    assert search["source_ranks"] == {"hit": 2, "old": 1, "snippet": 1, "deep": 10}
    assert search["source_mrr"] == pytest.approx((1 / 2 + 1 + 1 + 1 / 10) / 8)
    assert (search["source_at_k"]["1"], search["source_at_k"]["5"]) == (2 / 8, 3 / 8)


def test_the_chance_floor_exposes_a_reply_that_lists_every_answer(found):
    assert found["rows"]["stuffer"]["chance_floor"] == 7 / 8
    assert found["rows"]["varied"]["chance_floor"] == 0


def test_stale_replies_are_a_share_of_those_that_could_be(found):
    varied = found["rows"]["varied"]
    assert (varied["stale_only"], varied["stale_chances"]) == (1 / 2, 2)


def test_a_question_that_is_merely_hard_is_not_suspect(found):
    assert found["suspect_keys"] == []


def test_scores_by_class(found):
    classes = found["rows"]["varied"]["classes"]
    assert {name: (c["n"], c["scores"]["full"]) for name, c in classes.items()} == {
        "first": (2, 0.5),
        "rest": (6, 0),
    }
    assert found["best_by_class"] == {"first": ["stuffer"], "rest": ["stuffer"]}


def test_a_second_call_is_paid_for_only_when_it_is_made(found):
    after = {fallback["first"]: fallback for fallback in found["fallbacks"]}
    assert after["varied"]["alone"] == 1 / 8
    assert after["varied"]["on_failure"] == {"called": 2 / 8, "adds": 2 / 8, "cost": 0.01}
    assert after["varied"]["on_miss"] == pytest.approx(
        {"called": 7 / 8, "adds": 6 / 8, "cost": 0.035}
    )
    assert after["stuffer"]["on_miss"] == {"called": 1 / 8, "adds": 0, "cost": None}


@pytest.mark.parametrize(
    ("fact", "text", "budget"),
    [
        ("$11", "x" * 246 + " $11 " + "x" * 900, "250"),
        ("$11", "x" * 247 + " $11 " + "x" * 900, "500"),
        ("$11", "[a](https://a.example/" + "x" * 900 + ") $11 " + "x" * 900, "250"),
        ({"text": "$11", "near": "plan"}, "x" * 200 + " $11 " + "x" * 99 + " plan", "500"),
    ],
    ids=["ends at the cut", "crosses the cut", "markup is free", "its neighbour is needed too"],
)
def test_the_smallest_budget_that_holds_a_fact(bench, server, fact, text, budget):
    source = server.add("/page", "<p>The plan costs $11 a month.</p>")
    bench.write(
        [question("q", source, fact)], {"a": search_provider(server.add("/a", results(text)))}
    )
    bench("run")
    row = json.loads(bench("report", "--format", "json").stdout)["diagnostics"]["search"]["rows"][
        "a"
    ]
    assert next(size for size, score in row["search"]["budgets"].items() if score) == budget
    assert row["chance_floor"] is None
