"""Every preset against its contract: the request, a good reply, empty ones and errors."""

import json
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest

from tests.loopback import Server
from tests.presets.contract import (
    CONTRACTS,
    KEY,
    TEXT,
    URL,
    call_preset,
    response,
    spec_of,
    text_of,
    variables_for,
)
from tests.workspaces import question, shipped_presets

PRESETS = {preset["name"]: preset for preset in shipped_presets() if preset["kind"] != "agent"}
COMMON_ERRORS = [
    [401, '{"error":"bad key"}', "bad_key"],
    [429, '{"error":"slow down"}', "rate_limited"],
    [502, "<h1>Bad gateway</h1>", "failed"],
]
# These give the page itself as their body, so it may say anything.
RAW_BODIES = ("scrapingbee-fetch", "brightdata-fetch", "scraperapi-fetch")
NOT_REPLIES = [[200, "<h1>Maintenance</h1>", "failed"], [200, '{"error":"busy"}', "failed"]]

each_preset = pytest.mark.parametrize("name", CONTRACTS)


@pytest.fixture(scope="module")
def server():
    with Server() as started:
        yield started


def test_every_preset_of_one_request_has_a_contract():
    local = {"http", "trafilatura", "browser", "fts5-search"}
    in_test_docs_or_mcp = {"context7-docs", "deepwiki-docs", "mcp-server-fetch", "markitdown-fetch"}
    assert PRESETS.keys() - local - in_test_docs_or_mcp == CONTRACTS.keys()


def test_the_manual_lists_every_preset():
    manual = (Path(__file__).parents[2] / "docs/providers.md").read_text(encoding="utf-8")
    assert [name for name in PRESETS if f"`{name}`" not in manual] == []


@each_preset
def test_the_request_is_the_documented_one(server, name):
    contract = CONTRACTS[name]
    call_preset(server, name, response(200, contract["good"]))
    request = server.requests[-1]
    method, url = contract["call"].replace("KEY", KEY).split()
    expected = urlsplit(url)
    assert urlsplit(spec_of({"use": name}).url)[:2] == expected[:2]
    assert (request.method, request.path) == (method, expected.path)
    assert request.params == dict(parse_qsl(expected.query))
    assert json.loads(request.body or "null") == json.loads(contract.get("body", "null"))
    for header in contract.get("key", [])[1:]:
        field, value = header.split(": ")
        assert request.headers[field] == value.replace("KEY", KEY)


@each_preset
def test_each_profile_reads_the_result_and_nothing_else(server, name):
    contract, preset = CONTRACTS[name], PRESETS[name]
    for profile in preset["profiles"]:
        reply = call_preset(server, name, response(200, contract["good"]), profile=profile["name"])
        assert (reply.outcome, text_of(reply)) == ("answered", TEXT)
        assert (reply.cost, reply.cached) == (contract.get("cost"), contract.get("cached"))
        if preset["kind"] == "search":
            assert [(result.url, result.title) for result in reply.results] == [(URL, "Plans")]
        if preset["kind"] == "answer":
            assert reply.citations == ((URL,) if contract.get("cites", True) else ())


@each_preset
def test_no_results_is_an_answer_and_no_fault_of_the_mapping(server, name):
    for status, body in CONTRACTS[name]["empty"]:
        reply = call_preset(server, name, response(status, body))
        assert (reply.outcome, text_of(reply)) == ("answered", ""), body
        assert all(reply.paths_found.values()), body


@each_preset
def test_errors_come_to_the_right_outcome(server, name):
    errors = COMMON_ERRORS + CONTRACTS[name].get("errors", [])
    for status, body, outcome, *headers in errors + ([] if name in RAW_BODIES else NOT_REPLIES):
        reply = call_preset(server, name, response(status, body, *headers))
        assert (reply.outcome, reply.results, reply.paths_found) == (outcome, (), {}), body


@each_preset
def test_each_profile_says_what_it_is_and_dates_its_price(name):
    for profile in PRESETS[name]["profiles"]:
        assert profile["about"] and profile["source"] and profile["as_of"]
        assert (profile["price"] is None) == (profile["price_date"] is None)


def test_a_run_of_them_all_scores_each_and_stores_no_key(bench, server, monkeypatch):
    server.routes.clear()
    source = server.add("/source", f"<p>{TEXT}</p>")
    providers = {name: {"use": name, "base_url": f"{server.base}/{name}"} for name in CONTRACTS}
    server.routes["*"] = lambda asked: response(200, CONTRACTS[asked.path.split("/")[1]]["good"])
    for name in CONTRACTS:
        for variable, value in variables_for(name).items():
            monkeypatch.setenv(variable, value)
    bench.write([question("pro", source, "$20")], providers, run={"read_pages": False})
    rows = [row for board in bench.json("run")["boards"].values() for row in board]
    assert {row["provider"]: row["scores"]["full"] for row in rows} == dict.fromkeys(CONTRACTS, 1)
    cached = {row["provider"]: row["cached"] for row in rows if row.get("cached") is not None}
    assert cached == {"firecrawl-fetch": 1, "jina-fetch": 1}
    for spelling in (b"0123456789", b"cHJhY3RpY2Uta2V5"):
        assert spelling not in bench.stored_bytes()
