"""The diagnostics of boards that grade one text."""

import json
from datetime import UTC, datetime

from tests.workspaces import fetch_provider, question, results, search_provider

WALL = "# Just a moment...\n\nEnable JavaScript and cookies to continue"
RETURNED = {"read": "It is $12.", "wall": WALL, "blank": "", "thin": "About our plans."}


def diagnostics(bench):
    bench("run")
    return json.loads(bench("report", "--format", "json").stdout)["diagnostics"]


def answerer(url):
    return {"kind": "answer", "url": url, "body": {"q": "{query}"}, "fields": {"text": "text"}}


def test_the_causes_of_a_fetch_tool(bench, server):
    questions = [question(id, server.add(f"/{id}", "<p>It is $12.</p>"), "$12") for id in RETURNED]
    api = server.add("/api", lambda r: {"text": RETURNED[r.json["url"].rpartition("/")[2]]})
    found = diagnostics(bench.write(questions, {"api": fetch_provider(api)}))["fetch"]
    assert found["rows"]["api"]["misses"] == {
        "wall": "wall",
        "blank": "empty",
        "thin": "not_in_text",
    }
    assert found["suspect_keys"] == []  # one provider's miss says little of the key


def test_questions_on_one_page_are_no_evidence_of_chance(bench, server):
    page = server.add("/page", "<p>It is $12, for 14 days.</p>")
    questions = [question("price", page, "$12"), question("trial", page, "14 days")]
    found = diagnostics(bench.write(questions, {"http": {"use": "http"}}))["fetch"]
    assert found["rows"]["http"]["chance_floor"] is None


def test_a_key_is_cleared_by_a_hit_on_another_board(bench, server):
    page = server.add("/page", "<p>It is $12, for 14 days.</p>")
    unsure = answerer(server.add("/answer", {"text": "Who knows?"}))
    search = search_provider(server.add("/search", results("It is $12.")))
    bench.write(
        [question("price", page, "$12"), question("trial", page, "14 days")],
        {"one": unsure, "two": unsure, "search": search},
    )
    assert diagnostics(bench)["answer"]["suspect_keys"] == ["trial"]


def test_a_number_in_an_address_is_neither_stale_nor_a_chance_hit(bench, server):
    questions = [
        question("founded", server.add("/a", "<p>In 2019.</p>"), "2019", stale=["2017"]),
        question("moved", server.add("/b", "<p>In 2021.</p>"), "2021"),
    ]
    api = answerer(server.add("/api", {"text": "Ask https://a.example/2017/2019/2021 about it."}))
    found = diagnostics(bench.write(questions, {"api": api}))["answer"]["rows"]["api"]
    assert (found["stale_only"], found["chance_floor"]) == (0, 0)


def test_a_page_that_ends_early_is_truncated(bench, server):
    phrases = ["the onboarding took three weeks", "the invoice needs a patient accountant"]
    page = {"id": "cut", "url": server.base, "phrases": phrases, "checked": datetime.now(UTC)}
    api = fetch_provider(server.add("/api", {"text": f"Dana says that {phrases[0]}."}))
    found = diagnostics(bench.write([], {"api": api}, pages=[page]))["blocked"]
    assert found["rows"]["api"]["misses"] == {"cut": "truncated"}


def test_the_causes_of_a_docs_tool(bench, server):
    ids = {"thin": "/harbor/thin", "astray": "/other/thing", "unknown": None}
    server.add("/api/v2/libs/search", lambda r: {"results": [{"id": ids[r.params["libraryName"]]}]})
    server.add("/api/v2/context", "Hello.")
    page = server.add("/page", "<p>It is $12.</p>")
    questions = [question(id, page, "$12", library=id, repo=f"harbor/{id}") for id in ids]
    tool = {"use": "context7-docs", "base_url": server.base}
    assert diagnostics(bench.write(questions, {"tool": tool}))["docs"]["rows"]["tool"][
        "misses"
    ] == {
        "thin": "not_in_text",
        "astray": "wrong_library",
        "unknown": "wrong_library",
    }
