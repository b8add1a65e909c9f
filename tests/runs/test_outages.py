"""Lost connections, suspensions and passing refusals are ours, and resuming mends them."""

import asyncio
import signal
import subprocess
import sys
import threading
import time

import pytest

import fetchbench
from fetchbench.store import open_run
from tests.loopback import Raw, Response, Server, refusing_url
from tests.workspaces import FETCHBENCH, question, results, row, search_provider

GOOD = results("alpha")
LAST = Response(GOOD, headers={"Connection": "close"})


def questions(source, n):
    return [question(f"q{i}", source, "alpha") for i in range(n)]


def in_turn(*replies):
    """The last reply is then repeated."""
    left = list(replies)
    return lambda _: left.pop(0) if len(left) > 1 else left[0]


def going_down(*servers, after, reply=LAST):
    def answer(_):
        if len(servers[0].requests) < after:
            return LAST
        for server in servers:
            server.__exit__()
        return reply

    return answer


def test_calls_that_a_lost_connection_stopped_are_free_and_resuming_makes_them(bench, server):
    with Server() as api:
        url = api.add("/search", going_down(api, after=4))
        provider = search_provider(url, concurrency=1, price=1)
        bench.write(questions(server.add("/source", "alpha"), 6), {"p": provider})
        found = row(bench.json("run", exit=1), "p")
    assert found["status"] == "not_measured"
    assert "connection was lost" in found["reason"] and "2 calls still" in found["reason"]
    assert f"could be reached at the time (127.0.0.1:{server.port})" in found["reason"]

    with Server({"/search": GOOD}, port=api.port) as back:
        found = row(bench.json("run", "--resume", "latest", "--max-cost", "6"), "p")
    assert (found["answered"], found["cost"]["total"], len(back.requests)) == (6, 6, 2)
    (outage,) = open_run(root=bench.root).outages
    assert (outage.provider, outage.reached) == ("p", (f"127.0.0.1:{server.port}",))


@pytest.mark.parametrize(("all_hosts_go", "answered"), [(True, 3), (False, 2)])
def test_a_dropped_call_is_ours_only_if_no_host_can_be_reached(bench, all_hosts_go, answered):
    page = Response("alpha", headers={"Connection": "close"})
    with Server() as api, Server({"/": page}) as site:
        down = (api, site) if all_hosts_go else (api,)
        url = api.add("/search", going_down(*down, after=2, reply=Raw()))
        bench.write(questions(f"{site.base}/", 3), {"p": search_provider(url, concurrency=1)})
        reason = row(bench.json("run", exit=1), "p")["reason"]
    assert ("No other host could be reached" in reason) == all_hosts_go
    with Server({"/search": GOOD}, port=api.port):
        assert row(bench.json("run", "--resume", "latest"), "p")["answered"] == answered


def test_a_source_that_could_not_be_reached_is_read_again_and_its_question_asked(bench, server):
    with refusing_url() as dead:
        key = [question("a", server.add("/a", "alpha"), "alpha"), question("b", dead, "alpha")]
        bench.write(key, {"p": search_provider(server.add("/search", GOOD))})
        fetchbench.run_workspace(bench.root)
    run = open_run(root=bench.root)
    assert (run.unreached_sources, run.outages[0].reached) == ([dead], (server.base[7:],))

    with Server({"*": "alpha"}, port=int(dead.rpartition(":")[2])):
        assert bench.json("run", "--resume", "latest", "--dry-run")["calls"] == 1
        document = bench.json("run", "--resume", "latest")
    assert (row(document, "p")["n"], document["dropped"]) == (2, [])
    assert (len(server.hits("/search")), len(server.hits("/a"))) == (2, 1)


@pytest.mark.parametrize(
    ("trouble", "top1_at_first"),
    [
        ([Response("", 429, {"Retry-After": 0})], 1),
        ([Raw(), Raw()], 1),
        ([Response("", 429, {"Retry-After": 3600})], 0),
        ([Response("", 502)], 0),
    ],
)
def test_a_result_page_is_tried_again_now_or_on_resuming(bench, server, trouble, top1_at_first):
    page = server.add("/page", in_turn(*trouble, "<p>alpha</p>"))
    provider = search_provider(server.add("/search", results({"url": page, "text": ""})))
    bench.write(questions(server.add("/source", "alpha"), 1), {"p": provider})
    assert row(bench.json("run"), "p")["scores"]["top1"] == top1_at_first
    assert row(bench.json("run", "--resume", "latest"), "p")["scores"]["top1"] == 1
    assert (len(server.hits("/page")), len(server.hits("/search"))) == (len(trouble) + 1, 1)


def test_a_missing_page_is_not_read_again(bench, server):
    provider = search_provider(
        server.add("/search", results({"url": f"{server.base}/gone", "text": ""}))
    )
    bench.write(questions(server.add("/source", "alpha"), 1), {"p": provider})("run")
    bench("run", "--resume", "latest")
    assert len(server.hits("/gone")) == 1


def test_result_pages_that_our_own_outage_kept_from_us_are_no_zero(bench):
    with Server() as api, Server({"/": Response("alpha", headers={"Connection": "close"})}) as site:
        with refusing_url() as dead:
            reply = Response(results({"url": dead, "text": ""}), headers={"Connection": "close"})
            url = api.add("/search", going_down(api, site, after=1, reply=reply))
            key = questions(f"{site.base}/", 1)
            bench.write(key, {"p": search_provider(url)}, run={"allow_private": True})
            assert row(bench.json("run", exit=1), "p")["status"] == "not_measured"
        with Server({"*": "alpha"}, port=int(dead.rpartition(":")[2])):
            assert row(bench.json("run", "--resume", "latest"), "p")["scores"]["top1"] == 1


@pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX signals")
def test_a_suspension_is_not_the_providers_timeout(bench, server):
    once = threading.Lock()

    def suspending(_):
        if once.acquire(blocking=False):
            process.send_signal(signal.SIGSTOP)
            time.sleep(2.2)
            process.send_signal(signal.SIGCONT)
            time.sleep(0.5)
        return GOOD

    provider = search_provider(server.add("/search", suspending), timeout=2, concurrency=1)
    bench.write(questions(server.add("/source", "alpha"), 2), {"p": provider})
    process = subprocess.Popen([*FETCHBENCH, "-C", bench.root, "run"], stdout=subprocess.DEVNULL)
    assert process.wait(60) == 0
    assert row(bench.json("grade"), "p")["answered"] == 2
    outcomes = [call.outcome for call in open_run(root=bench.root).calls.made()]
    assert outcomes == ["interrupted", "answered", "answered"]


def test_cancelling_stops_the_calls_at_once_and_the_run_resumes(bench, server):
    arrived, release = threading.Event(), threading.Event()

    def held(_):
        arrived.set()
        release.wait(30)
        return GOOD

    provider = search_provider(server.add("/search", held), concurrency=1)
    source = server.add("/source", "<p>alpha</p>" + "<p>large enough for a worker</p>" * 2000)
    bench.write(questions(source, 20), {"p": provider})

    async def cancel_midway():
        running = asyncio.create_task(fetchbench.run_workspace_async(bench.root))
        await asyncio.to_thread(arrived.wait, 30)
        running.cancel()
        await asyncio.gather(running, return_exceptions=True)
        release.set()
        return asyncio.all_tasks() - {asyncio.current_task()}

    assert not asyncio.run(cancel_midway())
    assert len(server.hits("/search")) == 1
    assert row(bench.json("run", "--resume", "latest"), "p")["answered"] == 20
