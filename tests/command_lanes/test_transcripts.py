import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fetchbench.providers.agent.trajectory import Shown, Tokens
from fetchbench.providers.reply import Result
from tests.command_lanes import events as e
from tests.presets.contract import read_stored

A, B = "https://a.example/x", "https://b.example/y"
STREAM = e.lines(
    {"type": "system", "subtype": "hook_started"},
    e.init(e.BUILT_IN),
    e.web_search("is it $12 https://guess.example/", A, B),
    e.web_fetch(A, "Team is $12 – naïvely."),
    e.result("So <answer>$12</answer>"),
)


def read(text, tools=e.BUILT_IN, **settings):
    lane = {"transcripts": "{id}", "tools": list(tools), **settings}
    return read_stored(lane, text, via="file", url="t.jsonl")


def test_a_stream():
    reply = read(STREAM)
    search, fetch = reply.trajectory.steps
    assert [hit.url for hit in search.hits] == [A, B]
    assert search.prose == "A summary."  # without the query, which would support the model's guess
    assert fetch.hits == (Result(url=A, text="Team is $12 – naïvely."),)
    assert (reply.results[0].text, reply.cost, reply.trajectory.duration_ms) == ("$12", 0.03, 4200)
    assert reply.trajectory.tokens == Tokens(input=157, output=23, cache_read=50)
    assert reply.trajectory.shown == Shown(dates=False)


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.encode("utf-8-sig"),
        lambda text: "Update available!\n" + text.replace("\n", "\n  [debug] a line\n"),
        lambda text: json.dumps([json.loads(line) for line in text.splitlines()], indent=2),
        lambda text: "\n".join(json.dumps(json.loads(n), indent=2) for n in text.splitlines()),
    ],
)
def test_however_it_was_saved(resave):
    assert read(resave(STREAM)) == read(STREAM)


@pytest.mark.parametrize(
    "fetch",
    [
        e.web_fetch(A, "Forbidden", 403),
        e.web_fetch(A, "The server returned HTTP 403", None),
        e.web_fetch(A, "REDIRECT DETECTED: elsewhere", None),
        e.call("WebFetch", {"url": A}, "Timed out", "Error: timed out", is_error=True),
        e.web_fetch(A, "never answered")[:1],
    ],
)
def test_a_fetch_that_got_nothing_does_not_count(fetch):
    trajectory = read(e.lines(fetch, e.result(""))).trajectory
    assert (trajectory.fetched, bool(trajectory.fetches[0].error)) == ([], True)


def test_exa_tools():
    pages = f"# Plans\nURL: {A}\n\n# A heading\nTeam is $12.\n\nError fetching {B}: CRAWL_NOT_FOUND"
    as_json = json.dumps({"results": [{"url": B, "publishedDate": "2026", "highlights": ["Hi"]}]})
    text = e.lines(
        e.call("ToolSearch", {"query": "exa"}, "Loaded"),
        e.exa_search("team price", (A, "One\n\n---\n\nTwo"), (B, "Three")),
        e.call(e.EXA[1], {"urls": json.dumps([A, B])}, pages),
        e.call("mcp__exa__web_search_advanced_exa", {"query": "q"}, as_json),
        e.call(e.EXA[1], {"urls": B}, "No content found for the provided URL(s)."),
        e.result("$12"),
    )
    reply = read(text, ["mcp__exa__*"], search_price=0.01, fetch_price=0.001)
    search, fetch, advanced, empty = reply.trajectory.steps
    assert [(hit.url, hit.text, hit.published) for hit in search.hits] == [
        (A, "One\n\n---\n\nTwo", "2026-11-02"),
        (B, "Three", "2026-11-02"),
    ]
    assert fetch.asked == (A, B)
    assert fetch.hits == (Result(url=A, title="Plans", text="# A heading\nTeam is $12."),)
    assert advanced.hits == (Result(url=B, text="Hi", published="2026"),)
    assert (empty.hits, bool(empty.error)) == ((), True)
    assert (reply.cost, reply.trajectory.shown) == (pytest.approx(0.052), Shown())
    assert read(text, ["mcp__exa__*"]).cost is None


def test_a_saved_session_is_read_along_its_main_line():
    asked = {"type": "user", "message": {"content": "What does it cost?"}}
    ending = [e.said("last", "It is"), e.said("last", "<answer>$12</answer>")]
    session = e.saved(asked, e.web_search("abandoned", B), e.web_search("kept", A), ending)
    session[3]["parentUuid"] = "u0"
    reply = read(e.lines({"type": "summary", "summary": "A title"}, session))
    assert [step.asked for step in reply.trajectory.steps] == [("kept",)]
    assert (reply.results[0].text, reply.cost, reply.trajectory.duration_ms) == ("$12", None, 6000)
    assert reply.trajectory.tokens == Tokens(input=30, output=4, cache_read=10)
    assert read(e.lines(session[:5])).reason == "the session ends before an answer"


def test_codex_hides_results_text_and_cost():
    search = e.item("web_search", query="a", action={"type": "search", "queries": ["a", "b"]})
    opened = e.item("web_search", query=A, action={"type": "open_page", "url": A})
    text = e.lines(e.codex(search, opened, answer="$12"))
    reply = read(text.replace('"id": "item_1"', '"id": "item_1", "id": "ws_1"'), ["web_search"])
    trajectory = reply.trajectory
    assert [step.asked for step in trajectory.steps] == [("a", "b"), (A,)]
    assert (trajectory.results, trajectory.read, reply.cost) == (None, None, None)
    assert (trajectory.fetched, reply.results[0].text) == ([Result(url=A)], "$12")
    assert trajectory.tokens == Tokens(input=900, output=30, cache_read=400)
    older = e.lines(e.codex(e.item("web_search", query="a"), answer=""))
    assert read(older, ["web_search"]).trajectory.fetched is None


def test_what_is_not_known_to_be_whole_is_null():
    shell = e.lines(e.call("Bash", {"command": "curl"}, "$12"), e.result("$12"))
    assert read(shell, other_tools=["Bash"]).trajectory.read is None
    assert read(STREAM.replace('"tool_result", ', '"tool_res\n', 1)).trajectory.read is None
    delegated = e.lines(e.saved(e.call("Task", {}, "$12"), e.said("m", "$12")))
    assert read(delegated, other_tools=["Task"]).trajectory.results is None


DONE = e.result("$12")
FAILED = {"type": "turn.failed", "error": {"message": "unexpected status 401 Unauthorized"}}
DENIAL = [{"tool_name": "WebFetch"}]


@pytest.mark.parametrize(
    ("events", "outcome", "reason"),
    [
        ([e.init([*e.BUILT_IN, "Bash"]), DONE], "setup", "the agent had Bash"),
        ([e.init(["WebFetch"]), DONE], "setup", "did not have WebSearch"),
        ([e.init([], exa="failed"), DONE], "setup", "server exa did not connect"),
        ([e.exa_search("q"), DONE], "setup", "used mcp__exa__web_search_exa"),
        (e.codex(e.item("command_execution"), answer="$12"), "setup", "used command_execution"),
        ([e.init(e.BUILT_IN), e.result("", permission_denials=DENIAL)], "setup", "not permitted"),
        ([DONE], "setup", "gave no event that can be read"),
        ([e.call("Bash", {}, "No such tool available: Bash", is_error=True), DONE], "answered", ""),
        ([e.init(e.BUILT_IN)], "failed", "stopped before its result"),
        ([e.said("m"), e.result(None, subtype="error_max_turns")], "failed", "error_max_turns"),
        ([e.said("m"), e.result("Overloaded", is_error=True)], "failed", "Overloaded"),
        ([e.said("m", error="billing_error"), e.result("Low", is_error=True)], "no_credit", "Low"),
        ([FAILED], "bad_key", "401"),
        (e.codex(answer="$12")[:-1], "failed", "before the end of its turn"),
    ],
)
def test_whose_failure(events, outcome, reason):
    reply = read(e.lines(*events))
    assert (reply.outcome, bool(reply.results)) == (outcome, outcome == "answered")
    assert reason in reply.reason


SAMPLES = [
    STREAM,
    e.lines(e.saved(e.exa_search("q", (A, "text")), e.web_fetch(A, "x"), e.said("m", "$12"))),
    e.lines(e.codex(e.item("mcp_tool_call", tool="fetch", arguments={"url": A}), answer="$12")),
]
ODD = st.sampled_from([None, True, -1, 1e308, "", "u1", "\ud800", [], [[]], {}, [{"type": []}]])


def slots(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from slots(value[key])


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(SAMPLES), st.integers(0, 999), ODD)
def test_a_value_of_the_wrong_type_is_never_a_crash(sample, place, odd):
    events = [json.loads(line) for line in sample.splitlines()]
    holder, key = (every := list(slots(events)))[place % len(every)]
    holder[key] = odd
    reply = read("\n".join(map(json.dumps, events)), [], other_tools=["*"])
    assert reply.outcome == "answered" or reply.reason


NOTICE = {"type": "user", "message": {"content": "<task-notification>done</task-notification>"}}


def test_a_background_tasks_remark_adds_only_its_cost():
    remark = e.result("That task has ended.", duration_ms=9, total_cost_usd=0.05)
    stray = e.result("", subtype="error_during_execution", is_error=True, total_cost_usd=0)
    reply = read(e.lines(e.init(e.BUILT_IN), e.result("$12"), remark, stray))
    assert (reply.results[0].text, reply.latency_ms, reply.cost) == ("$12", 4200, 0.05)


@pytest.mark.parametrize(("later", "answer"), [("Ended.", "$12"), ("<answer>$13</answer>", "$13")])
def test_a_saved_sessions_remark_is_no_answer_unless_it_is_tagged(later, answer):
    session = e.saved(e.said("m1", "$12"), NOTICE, e.said("m2", later))
    assert read(e.lines(session)).results[0].text == answer


def test_an_api_error_in_place_of_links_is_a_failed_search():
    failed = e.call("WebSearch", {"query": "q"}, "Web search results\n\nAPI Error: 400 no")
    about_errors = e.web_search("why", A, prose="API Error: 400 means a bad request.")
    steps = read(e.lines(failed, about_errors, e.result("$12"))).trajectory.steps
    assert [step.error for step in steps] == ["API Error: 400 no", ""]


def test_codex_page_reads_are_no_searches():
    def web(query, action="other", **fields):
        return e.item("web_search", query=query, action={"type": action}, **fields)

    items = [
        web("price", "search", results=[{"url": A, "title": "Plans", "snippet": "$12"}]),
        web(A),
        web(""),
        web(B, "open_page", results=[{"title": "Internal Error"}]),
    ]
    trajectory = read(e.lines(*e.codex(*items, answer="$12")), ["web_search"]).trajectory
    assert trajectory.results == [Result(url=A, title="Plans", text="$12")]
    assert [(step.asked, step.error) for step in trajectory.fetches] == [
        ((A,), ""),
        ((B,), "Internal Error"),
    ]
    assert (len(trajectory.searches), trajectory.read) == (1, None)


def test_a_url_in_an_mcp_tools_prose_keeps_its_brackets():
    url = "https://a.example/Ruby_(language)"
    found = e.call("mcp__s__search", {"query": "q"}, f"Try this (see {url}).")
    assert read(e.lines(found, e.result("")), ["mcp__*"]).trajectory.results == [Result(url=url)]
