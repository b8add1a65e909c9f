"""Each row of the table in docs/scoring.md that says whose failure a call's is."""

import itertools
import threading
import time

import pytest

from fetchbench.store import open_run
from fetchbench.store.records import CallKey
from fetchbench.text.worker import Parsed
from tests.loopback import Raw, Response, refusing_url
from tests.workspaces import fetch_provider, question, results, row, search_provider

GOOD = results("alpha")
LETTERS = bytes.maketrans(b"0123456789", b"abcdefghij")


def run_two(bench, server, reply_to_b, *, exit=0, **settings):
    """Question a is answered in full. Question b gets the reply under test."""

    def reply(request):
        if "about a" in request.json["query"]:
            return GOOD
        return reply_to_b(request) if callable(reply_to_b) else reply_to_b

    source = server.add("/source", "<p>alpha</p>")
    providers = {
        "p": search_provider(server.add("/search", reply), **settings),
        "other": search_provider(server.add("/other", GOOD)),
    }
    questions = [question(id, source, "alpha") for id in "ab"]
    document = bench.write(questions, providers, run={"max_reply_mb": 1}).json("run", exit=exit)
    assert row(document, "other")["scores"]["full"] == 1
    return row(document, "p")


def calls_about_b(server):
    return [hit for hit in server.hits("/search") if "about b" in hit.json["query"]]


def too_slow(_):
    time.sleep(3)
    return GOOD


@pytest.mark.parametrize(
    "reply",
    [
        pytest.param(Response(GOOD, 500), id="5xx"),
        pytest.param(Response(GOOD, 503, {"Retry-After": 0}), id="5xx with Retry-After"),
        pytest.param(too_slow, id="timeout"),
        pytest.param(Raw(), id="dropped connection"),
        pytest.param(Raw([b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{"]), id="cut short"),
        pytest.param(Response(b'{"results": [{"text": "alpha"'), id="malformed"),
        pytest.param({"results": "alpha"}, id="not a list"),
        pytest.param(results("alpha " * 200_000), id="oversized"),
        pytest.param({"error": "the index is down"}, id="error inside a 200"),
        pytest.param(Response(GOOD, 307, {"Location": "/other"}), id="redirect"),
        pytest.param(Response(GOOD, 400), id="400"),
        pytest.param(Response(GOOD, 403), id="403"),
        pytest.param(Response(GOOD, 404), id="404"),
    ],
)
def test_a_failed_call_scores_zero_stays_in_n_and_is_not_retried(bench, server, reply):
    found = run_two(bench, server, reply, timeout=1.5 if reply is too_slow else 30)
    assert (found["status"], found["n"], found["answered"]) == ("measured", 2, 1)
    assert found["scores"]["full"] == 0.5
    assert len(calls_about_b(server)) == 1
    assert len(server.hits("/other")) == 2


@pytest.mark.parametrize("reply", [results(), results(""), {"results": None}, Response(b"", 204)])
def test_nothing_found_is_an_answer_that_scores_zero(bench, server, reply):
    found = run_two(bench, server, reply)
    assert (found["answered"], found["scores"]["full"]) == (2, 0.5)


def test_half_an_emoji_does_not_cost_the_reply(bench, server):
    reply = Response(b'{"results": [{"text": "alpha \\ud83d", "score": NaN}]}')
    assert run_two(bench, server, reply)["scores"]["full"] == 1


def test_a_rate_limit_is_waited_out_and_the_wait_is_not_latency(bench, server):
    times = []

    def limited_at_first(_):
        times.append(time.monotonic())
        return Response("", 429, {"Retry-After": 1}) if len(times) == 1 else GOOD

    assert run_two(bench, server, limited_at_first)["scores"]["full"] == 1
    assert times[1] - times[0] >= 1
    call = open_run(root=bench.root).calls[CallKey("p", "search", "b")]
    assert [(e.status, e.retried) for e in call.exchanges] == [(429, True), (200, False)]
    assert call.latency_ms == call.exchanges[1].latency_ms


@pytest.mark.parametrize(
    ("reply", "reason", "attempts"),
    [
        (Response({"error": "who?"}, 401), "bad key", 1),
        (Response({"error": "pay"}, 402), "out of credit", 1),
        (Response({"error": "Insufficient credits"}, 400), "out of credit", 1),
        ({"success": False, "error": "Invalid API key"}, "bad key", 1),
        (Response("", 429, {"Retry-After": 86400}), "rate-limited", 1),
        (Response("", 429, {"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}), "rate-limited", 1),
    ],
)
def test_an_account_signal_gives_no_score_and_resuming_completes_it(
    bench, server, reply, reason, attempts
):
    found = run_two(bench, server, reply, exit=1)
    assert (found["status"], found["scores"]) == ("not_measured", None)
    assert found["reason"].startswith(reason)
    assert len(calls_about_b(server)) == attempts

    server.add("/search", GOOD)
    assert row(bench.json("run", "--resume", "latest"), "p")["scores"]["full"] == 1
    assert len(server.hits("/search")) == 1 + attempts + 1
    assert len(server.hits("/other")) == 2


def test_a_provider_is_not_called_again_after_an_account_signal(bench, server):
    source, counter = server.add("/source", "<p>alpha</p>"), itertools.count()
    url = server.add("/search", lambda _: GOOD if next(counter) < 3 else Response("", 402))
    questions = [question(f"q{n}", source, "alpha") for n in range(20)]
    document = bench.write(questions, {"p": search_provider(url, concurrency=1)}).json(
        "run", exit=1
    )
    assert len(server.hits("/search")) == 4
    assert document["pairs"] == []


def test_a_provider_may_declare_its_own_signals(bench, server):
    signals = [{"status": 429, "when": "code == 'FUNDS'", "means": "no_credit"}]
    found = run_two(bench, server, Response({"code": "FUNDS"}, 429), exit=1, signals=signals)
    assert found["reason"].startswith("out of credit")
    assert len(calls_about_b(server)) == 1


def test_an_unset_variable_sends_nothing(bench, server, monkeypatch):
    monkeypatch.setenv("EMPTY_KEY", " ")
    found = run_two(bench, server, GOOD, exit=1, headers={"x-key": "${EMPTY_KEY}"})
    assert "EMPTY_KEY is not set" in found["reason"]
    assert not server.hits("/search")


def test_no_connection_at_all_is_our_set_up_and_can_be_mended(bench, server):
    questions = [question("q", server.add("/source", "<p>alpha</p>"), "alpha")]
    with refusing_url() as dead:
        found = row(bench.write(questions, {"p": search_provider(dead)}).json("run", exit=1), "p")
    assert found["scores"] is None
    assert "Check its url" in found["reason"]

    bench.write(questions, {"p": search_provider(server.add("/search", GOOD))})
    assert row(bench.json("run", "--resume", "latest"), "p")["scores"]["full"] == 1


def many(server, n=30):
    return [question(f"q{i}", server.add(f"/page/{i}", "<p>alpha</p>"), "alpha") for i in range(n)]


@pytest.mark.parametrize(
    ("refusal", "remedy"),
    [
        (Response({"error": "unknown field"}, 400), "what it is sent"),
        (Response({"error": "unknown field"}, 403), "Check its key and plan"),
        (Response({"error": "unknown field"}, 404), "Check its url"),
        (Response({"error": "unknown field"}, 422), "what it is sent"),
        (lambda r: {"error": f"unknown field {r.body.translate(LETTERS)}"}, "what it is sent"),
        (Response("unknown field", 308, {"Location": "/new"}), "Check its url"),
        (lambda _: {"error": f"unknown field (request {time.time_ns()})"}, "what it is sent"),
    ],
)
def test_refusing_every_call_is_our_fault_and_costs_a_handful(bench, server, refusal, remedy):
    url = server.add("/search", refusal)
    bench.write(many(server), {"p": search_provider(url, concurrency=16)})

    found = row(bench.json("run", exit=1), "p")

    assert (found["status"], found["scores"]) == ("not_measured", None)
    assert "unknown field" in found["reason"] and remedy in found["reason"]
    assert len(server.hits("/search")) <= 12
    server.add("/search", GOOD)
    bench.write(many(server), {"p": search_provider(url, body={"q": "{query}"})})
    assert row(bench.json("run", "--resume", "latest"), "p")["answered"] == 30


def test_questions_that_are_all_refused_at_first_do_not_block_a_resume(bench, server):
    refused = set()

    def reply(request):
        if len(refused) < 6:
            refused.add(request.body)
        return Response("too long", 400) if request.body in refused else GOOD

    provider = search_provider(server.add("/search", reply), concurrency=1)
    bench.write(many(server, 10), {"p": provider})("run", exit=1)
    assert row(bench.json("run", "--resume", "latest"), "p")["scores"]["full"] == 0.4


@pytest.mark.parametrize("refusal", [Response("Denied", 432), {"error": "Unauthorized"}])
def test_an_account_that_runs_dry_in_words_of_its_own_is_not_measured(bench, server, refusal):
    counter = itertools.count()
    url = server.add("/search", lambda _: GOOD if next(counter) < 4 else refusal)
    bench.write(many(server, 16), {"p": search_provider(url, concurrency=1)})
    assert "after working at first" in row(bench.json("run", exit=1), "p")["reason"]
    assert len(server.hits("/search")) == 4 + 6 + 1  # answered, refused, and the control
    server.add("/search", GOOD)
    assert row(bench.json("run", "--resume", "latest"), "p")["answered"] == 16


def test_a_5xx_to_every_call_is_the_providers_own(bench, server):
    provider = search_provider(server.add("/search", Response("down", 503)))
    found = row(bench.write(many(server, 12), {"p": provider}).json("run"), "p")
    assert (found["scores"]["full"], len(server.hits("/search"))) == (0, 12)


def test_an_error_that_echoes_the_question_is_not_about_our_account(bench, server):
    def reply(request):
        return (
            Response(f"too long: {request.json['query']}", 400) if b"API" in request.body else GOOD
        )

    questions = many(server, 2)
    questions[0]["question"] = "What does invalid API key mean?"
    provider = search_provider(server.add("/search", reply))
    assert row(bench.write(questions, {"p": provider}).json("run"), "p")["answered"] == 1


@pytest.mark.parametrize(
    "refusal",
    [
        Response("Unauthorized", 401),
        Response("Forbidden", 403),
        Response("Too Many Requests", 429, {"Retry-After": 0}),
        Response({"error": "the target site answered 429"}, 429, {"Retry-After": 600}),
    ],
)
def test_a_sites_refusal_passed_on_by_a_fetch_api_is_one_failed_page(bench, server, refusal):
    url = server.add(
        "/read", lambda r: refusal if r.json["url"].endswith("/3") else {"text": "alpha"}
    )
    found = row(bench.write(many(server, 12), {"p": fetch_provider(url)}).json("run"), "p", "fetch")
    assert (found["n"], found["answered"]) == (12, 11)


@pytest.mark.parametrize("status", [401, 402])
def test_a_fetch_api_that_refuses_every_later_page_is_not_measured(bench, server, status):
    counter = itertools.count()
    url = server.add(
        "/read", lambda _: {"text": "alpha"} if next(counter) < 5 else Response("", status)
    )
    bench.write(many(server, 12), {"p": fetch_provider(url, concurrency=1)})("run", exit=1)
    assert len(server.hits("/read")) == 5 + 3 + 1  # answered, refused, and the control
    server.add("/read", {"text": "alpha"})
    assert row(bench.json("run", "--resume", "latest"), "p", "fetch")["answered"] == 12


@pytest.mark.parametrize(("account_works", "exit"), [(True, 0), (False, 1)])
def test_a_control_call_tells_whose_the_last_refusals_are(bench, server, account_works, exit):
    served = []

    def read(request):
        if len(served) < 2:
            served.append(request.json["url"])
        elif not (account_works and request.json["url"] in served):
            return Response("", 401)
        return {"text": "alpha"}

    provider = fetch_provider(server.add("/read", read), concurrency=1)
    found = row(bench.write(many(server, 4), {"p": provider}).json("run", exit=exit), "p", "fetch")
    assert (found["answered"], len(server.hits("/read"))) == (2, 4 + 1)


@pytest.mark.parametrize("kind", ["search", "fetch"])
def test_after_a_429_the_run_slows_to_what_the_account_allows(bench, server, kind):
    lock, accepted = threading.Lock(), [0.0]

    def ten_a_second(_):
        with lock:
            if time.monotonic() - accepted[-1] < 0.1:
                return Response("Slow down", 429, {"Retry-After": 0.1})
            accepted.append(time.monotonic())
        return GOOD | {"text": "alpha"}

    provider = (search_provider if kind == "search" else fetch_provider)(
        server.add("/api", ten_a_second)
    )
    assert (
        row(bench.write(many(server, 16), {"p": provider}).json("run"), "p", kind)["answered"] == 16
    )
    assert len(server.hits("/api")) <= 2 * 16


def test_a_rate_limit_that_never_lifts_is_given_up(bench, server):
    url = server.add("/search", Response("", 429, {"Retry-After": 0}))
    bench.write(many(server, 9), {"p": search_provider(url, concurrency=1)})
    assert row(bench.json("run", exit=1), "p")["reason"].startswith("rate-limited")
    assert len(server.hits("/search")) == 3


def test_a_signal_added_later_makes_resuming_repeat_the_calls_that_it_explains(bench, server):
    counter = itertools.count()
    url = server.add("/search", lambda _: GOOD if next(counter) != 1 else {"error": "E17"})
    assert (
        row(bench.write(many(server, 3), {"p": search_provider(url)}).json("run"), "p")["answered"]
        == 2
    )
    signals = [{"contains": "E17", "means": "no_credit"}]
    bench.write(many(server, 3), {"p": search_provider(url, signals=signals)})
    assert row(bench.json("run", "--resume", "latest"), "p")["answered"] == 3
    assert len(server.hits("/search")) == 4


@pytest.mark.parametrize(
    ("mistake", "named"),
    [
        ({"results": "data.items"}, 'results = "data.items"'),
        ({"fields": {"url": "url", "text": "snipet"}}, 'fields.text = "snipet"'),
        ({"fields": {"url": "link", "text": "text"}}, 'fields.url = "link"'),
    ],
)
def test_a_wrong_mapping_is_no_zero_and_is_mended_without_a_call(bench, server, mistake, named):
    source = server.add("/source", "<p>alpha</p>")
    url = server.add("/search", results({"url": server.add("/page", "alpha"), "text": "alpha"}))
    questions = [question("q", source, "alpha")]

    found = row(
        bench.write(questions, {"p": search_provider(url, **mistake)}).json("run", exit=1), "p"
    )

    assert found["scores"] is None
    assert named in found["reason"]
    assert '"text": "alpha"' in bench("explain", "latest", "q").stdout
    bench.write(questions, {"p": search_provider(url)})
    mended = row(bench.json("run", "--resume", "latest"), "p")
    assert mended["scores"] == {"fact@5": 1, "full": 1, "top1": 1, "top3": 1}
    assert len(server.hits("/search")) == 1


def test_documents_that_our_parser_all_fails_on_are_no_zero(bench, server, monkeypatch):
    async def crash(*_):
        return Parsed(failure="parsing crashed")

    monkeypatch.setattr("fetchbench.text.pool._ask", crash)
    key = [question(id, server.add(f"/{id}", "<p>alpha</p>"), "alpha") for id in "abcdef"]
    url = server.add("/read", "<html><body><p>alpha</p></body></html>")
    bench.write(key, {"p": {"kind": "fetch", "url": url, "body": {"url": "{url}"}}})
    found = row(bench.json("run", exit=1), "p", "fetch")
    assert (found["status"], "parsing crashed" in found["reason"]) == ("not_measured", True)


def test_a_wrong_fetch_mapping_is_no_zero(bench, server):
    provider = fetch_provider(server.add("/read", {"content": "alpha"}))
    bench.write([question("q", server.add("/source", "<p>alpha</p>"), "alpha")], {"p": provider})
    assert row(bench.json("run", exit=1), "p", "fetch")["status"] == "not_measured"


@pytest.mark.parametrize("status", [401, 402, 403, 429])
def test_a_refusal_by_the_page_is_a_failed_call_of_our_readers(bench, server, status):
    replies = iter(["<p>alpha</p>", Response("<p>alpha</p>", status)])
    source = server.add("/source", lambda _: next(replies))
    bench.write([question("q", source, "alpha")], {"trafilatura": {}})
    found = row(bench.json("run"), "trafilatura", "fetch")
    assert (found["status"], found["answered"], found["scores"]["facts"]) == ("measured", 0, 0)
    assert len(server.hits("/source")) == 2
