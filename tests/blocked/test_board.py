"""The blocked board, on pages whose truth is fresh, so that no browser is needed."""

from datetime import UTC, datetime

import pytest

from tests.loopback import Response, Server
from tests.workspaces import Bench, fetch_provider, row, unwrapped

OPENING = "Dana runs a fleet of nine vans. She says that the onboarding took three weeks."
CLOSING = "Even so, the invoice needs a patient accountant."
PHRASES = ["the onboarding took three weeks", "the invoice needs a patient accountant"]
CAPTCHA = '<html><title>Acme</title><body><div id="px-captcha"></div></body></html>'

# For each page: its class, and what the API returns for it.
REPLIES = {
    "whole": ("reviews", f"# Acme\n\n{OPENING}\n\n{CLOSING}"),
    "markdown-wall": ("reviews", "# Just a moment...\n\nEnable JavaScript and cookies to continue"),
    "markup-wall": ("reviews", CAPTCHA),
    "cut": ("pdf", OPENING),
    "tail": ("pdf", CLOSING),
    "nothing": ("social", " \n![](logo.png)\n"),
    "crash": ("social", None),
    "beside-a-wall": ("social", f"Please verify you are human. {OPENING} {CLOSING}"),
}


def page(id, url, class_="general"):
    now = datetime.now(UTC)
    return {"id": id, "class": class_, "url": url, "phrases": PHRASES, "checked": now}


def api(request):
    text = REPLIES[request.json["url"].rpartition("/")[2]][1]
    return Response({"error": "boom"}, 500) if text is None else {"text": text}


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    with Server({"/api": api, "*": Response(CAPTCHA, 403)}) as server:
        server.add("/whole", f"<p>{OPENING}</p><p>{CLOSING}</p>")
        pages = [page(id, f"{server.base}/{id}", class_) for id, (class_, _) in REPLIES.items()]
        providers = {
            "api": fetch_provider(f"{server.base}/api", price=0.01),
            "http": {"use": "http"},
        }
        bench = Bench(tmp_path_factory.mktemp("bench")).write([], providers, pages=pages)
        return bench, bench.json("run")


def test_scores_are_means_over_all_pages(measured):
    api = row(measured[1], "api", "blocked")
    assert (api["n"], api["answered"]) == (8, 7)
    assert api["scores"] == {"read": 2 / 8, "false_success": 3 / 8}


def test_each_miss_has_a_cause(measured):
    misses = row(measured[1], "api", "blocked")["misses"]
    assert {id: miss["cause"] for id, miss in misses.items()} == {
        "markdown-wall": "wall",
        "markup-wall": "wall",
        "cut": "truncated",
        "tail": "other text",
        "nothing": "empty",
        "crash": "failed call",
    }


def test_a_wall_is_named_from_markup_that_leaves_no_text(measured):
    wall = row(measured[1], "api", "blocked")["misses"]["markup-wall"]["wall"]
    assert (wall["kind"], wall["vendor"]) == ("captcha", "perimeterx")


def test_false_successes_are_priced_by_class(measured):
    api = row(measured[1], "api", "blocked")
    assert api["false_success_cost"] == 0.03
    assert api["classes"] == {
        "pdf": {"n": 2, "read": 0, "false_success": 0, "false_success_cost": 0},
        "reviews": {"n": 3, "read": 1 / 3, "false_success": 2 / 3, "false_success_cost": 0.02},
        "social": {"n": 3, "read": 1 / 3, "false_success": 1 / 3, "false_success_cost": 0.01},
    }


def test_an_honest_refusal_names_its_wall_and_is_no_false_success(measured):
    http = row(measured[1], "http", "blocked")
    assert http["scores"] == {"read": 1 / 8, "false_success": 0}
    assert (http["causes"], http["walls"]) == ({"failed call": 7}, {"captcha (perimeterx)": 7})
    assert http["cache_hits"] is None


def test_the_terminal_gives_causes_and_their_cost(measured):
    shown = unwrapped(measured[0]("grade").stdout)
    assert (
        "api: missed 6 (2 walls, 1 empty, 1 failed call, 1 with other text, 1 truncated)" in shown
    )
    assert "false successes cost $0.03" in shown


def test_explain_sets_the_tools_side_by_side(measured):
    shown = unwrapped(measured[0]("explain", "latest", "cut").stdout)
    assert "api truncated 1/2" in shown
    assert "http failed call: captcha (perimeterx) 0/2" in shown
    assert f"It ended: {OPENING}" in shown


def test_cache_hits_are_counted_where_the_vendor_reports_them(bench, server):
    url = server.add("/api", lambda r: {"text": OPENING, "hit": r.json["url"].endswith("a")})
    pages = [page(id, f"{server.base}/{id}") for id in "abc"]
    bench.write([], {"api": fetch_provider(url, cached="hit")}, pages=pages)
    assert row(bench.json("run"), "api", "blocked")["cache_hits"] == 1
    assert "1 came from its cache" in unwrapped(bench("grade").stdout)
