"""Each row of the table in docs/scoring.md that says whose failure a call's is."""

import itertools
import time

import pytest

from tests.loopback import Raw, Response, refusing_url
from tests.workspaces import fetch_provider, question, results, row, search_provider

GOOD = results("alpha")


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
    from fetchbench.store import open_run

    times = []

    def limited_at_first(_):
        times.append(time.monotonic())
        return Response("", 429, {"Retry-After": 1}) if len(times) == 1 else GOOD

    assert run_two(bench, server, limited_at_first)["scores"]["full"] == 1
    assert times[1] - times[0] >= 1
    call = open_run(root=bench.root).calls["p", "search", "b", 0]
    assert [(e.status, e.retried) for e in call.exchanges] == [(429, True), (200, False)]
    assert call.latency_ms == call.exchanges[1].latency_ms


@pytest.mark.parametrize(
    ("reply", "reason", "attempts"),
    [
        (Response({"error": "who?"}, 401), "bad key", 1),
        (Response({"error": "pay"}, 402), "out of credit", 1),
        (Response("", 429, {"Retry-After": 0}), "rate-limited", 3),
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


def test_no_connection_for_one_call_is_three_attempts_and_then_a_failure(bench, server):
    from fetchbench.store import open_run

    source = server.add("/source", "<p>alpha</p>")
    server.add("/", GOOD)
    with refusing_url() as dead:
        ports = {"a": server.port, "b": dead.rpartition(":")[2]}
        questions = [
            question(id, source, "alpha", question=str(port)) for id, port in ports.items()
        ]
        provider = search_provider("http://127.0.0.1:{query}/")
        found = row(bench.write(questions, {"p": provider}).json("run"), "p")
    assert (found["status"], found["answered"], found["scores"]["full"]) == ("measured", 1, 0.5)
    call = open_run(root=bench.root).calls["p", "search", "b", 0]
    assert [exchange.error for exchange in call.exchanges] == ["connect"] * 3


def test_no_connection_at_all_is_our_set_up_and_can_be_mended(bench, server):
    questions = [question("q", server.add("/source", "<p>alpha</p>"), "alpha")]
    with refusing_url() as dead:
        found = row(bench.write(questions, {"p": search_provider(dead)}).json("run", exit=1), "p")
    assert found["scores"] is None
    assert "Check its url" in found["reason"]

    bench.write(questions, {"p": search_provider(server.add("/search", GOOD))})
    assert row(bench.json("run", "--resume", "latest"), "p")["scores"]["full"] == 1


def test_a_403_to_every_call_is_taken_for_a_bad_key(bench, server):
    questions = [question("q", server.add("/source", "<p>alpha</p>"), "alpha")]
    provider = search_provider(server.add("/search", Response("Forbidden", 403)))
    found = row(bench.write(questions, {"p": provider}).json("run", exit=1), "p")
    assert "Check its key" in found["reason"]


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
