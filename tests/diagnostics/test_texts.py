"""The diagnostics of boards that grade one text."""

import json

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
