"""Real replies, from public repositories' recordings, against what each is known to hold."""

import json

import pytest

from tests.material import SHARED_DATA, needs_shared_data
from tests.presets.contract import read_stored

pytestmark = needs_shared_data

PRICES = {"input": 1, "output": 5, "cache_read": 0.1, "cache_write": 1.25}
OUTCOMES = {"not_measured": {"bad_key", "no_credit", "rate_limited", "setup"}}


def each_row(name, wanted=lambda row: True):
    path = SHARED_DATA / "recordings" / name
    rows = map(json.loads, path.read_bytes().splitlines()) if path.exists() else ()
    return pytest.mark.parametrize("row", [pytest.param(r, id=r["id"]) for r in rows if wanted(r)])


def read(settings, row):
    bodies = row["body"] if isinstance(row["body"], list) else [row["body"]]
    headers = {name.lower(): value for name, value in row.get("headers", {}).items()}
    return read_stored(settings, *bodies, status=row.get("status"), headers=headers)


@each_row("vendors.jsonl")
def test_a_vendors_reply(row):
    reply, expected = read({"use": row["preset"]}, row), row["expect"]
    results = reply.results
    assert reply.outcome == expected["outcome"]
    if "urls" in expected:
        assert [result.url for result in results] == expected["urls"]
    for rank, phrase in expected.get("phrases", {}).items():
        assert phrase in results[int(rank)].text
    for rank, day in expected.get("published", {}).items():
        assert results[int(rank)].published.startswith(day)
    assert not [p for p in expected.get("absent", ()) for result in results if p in result.text]
    assert set(expected.get("citations", ())) <= set(reply.citations)
    assert reply.cost == pytest.approx(expected.get("cost", reply.cost))


@each_row("agents.jsonl", lambda row: row["preset"] != "exa-answer")
def test_a_models_reply_or_an_agents_transcript(row):
    settings = {"transcripts": "{id}", "tools": ["WebSearch", "WebFetch"], "other_tools": ["*"]}
    if row["kind"] != "transcript":
        settings = {"api": row["preset"].removeprefix("lane:"), "model": "m", "api_key": "k"}
        search = "none" if settings["api"] == "chat" else "builtin"
        settings |= {"search": search, "token_prices": PRICES, "search_price": 0.01}
    reply, expected = read(settings, row), row["expect"]
    trajectory = reply.trajectory
    if outcome := expected.get("outcome"):
        assert reply.outcome in OUTCOMES.get(outcome, {outcome})
    for phrase in expected.get("answer_has", ()):
        assert " ".join(phrase.split()) in " ".join(reply.results[0].text.split())
    for url in expected.get("cited", ()):
        assert url in reply.citations or url in trajectory.final_text
    if "input_tokens" in expected:
        tokens = (trajectory.tokens.input, trajectory.tokens.output)
        assert tokens == (expected["input_tokens"], expected["output_tokens"])
    if "cost" in expected:
        assert reply.cost == pytest.approx(expected["cost"], rel=1e-4)
    if row.get("setup", {}).get("search") != "stub" and "searches" in expected:
        assert len(trajectory.searches) == expected["searches"]
