"""Calling a provider through the user's HTTP, HTTPS or SOCKS5 proxy."""

import asyncio
import base64
import logging
import math
from contextlib import aclosing, closing
from importlib.util import find_spec
from urllib.parse import quote

import pytest

from fetchbench.net.client import Client, Request
from tests.loopback import Server
from tests.wire.proxies import Proxy
from tests.workspaces import question, results, row, search_provider, unwrapped

TELLTALE = "7Hh2Xy"
LOGIN = f"ann:p@ss/{TELLTALE}"
needs_socksio = pytest.mark.skipif(not find_spec("socksio"), reason="socksio is not installed")
SCHEMES = ["http", "https", pytest.param("socks5", marks=needs_socksio)]


@pytest.fixture
def run(bench, server, monkeypatch, caplog):
    """Runs with the proxy's site as the provider, and checks that the password shows nowhere."""

    def through(proxy, login=None, *, host="localhost", site="localhost", ids="q", exit=0):
        login = f"{quote(login, safe=':')}@" if login else ""
        url = proxy.site.add("/search", results("alpha")).replace("127.0.0.1", site)
        for variable in ("http_proxy", "https_proxy"):
            monkeypatch.setenv(variable, f"{proxy.scheme}://{login}{host}:{proxy.port}")
        monkeypatch.setenv("no_proxy", f"127.0.0.1:{server.port}")
        questions = [question(id, server.add("/source", "alpha"), "alpha") for id in ids]
        bench.write(questions, {"p": search_provider(url, concurrency=1)})
        with caplog.at_level(logging.DEBUG):
            printed = bench("run", exit=exit).output + bench("explain", "latest", "q").output
        passed_on = "".join(str(request.headers) for request in proxy.site.requests)
        for text in (printed, caplog.text, bench.stored_bytes().decode(), passed_on):
            assert TELLTALE not in text
            assert base64.b64encode(LOGIN.encode()).decode() not in text
        return unwrapped(printed)

    return through


@pytest.mark.parametrize("login", [None, LOGIN], ids=["open", "login"])
@pytest.mark.parametrize("scheme", SCHEMES)
def test_calls_to_an_https_site_share_one_tunnel(bench, run, secure, tls, scheme, login):
    with Proxy(scheme, secure, tls, login=login) as proxy:
        run(proxy, login, ids="qr")
    assert row(bench.json("grade"), "p")["scores"]["full"] == 1
    assert proxy.asked == [f"localhost:{secure.port}"]
    assert {sent.json["query"] for sent in secure.requests} == {"What about q?", "What about r?"}


@pytest.mark.parametrize("scheme", SCHEMES)
def test_an_http_site_is_reached_with_a_login(bench, run, tls, scheme):
    with Server() as site, Proxy(scheme, site, tls, login=LOGIN) as proxy:
        run(proxy, LOGIN)
    assert row(bench.json("grade"), "p")["scores"]["full"] == 1
    where = f"localhost:{site.port}"
    assert proxy.asked == [where if scheme == "socks5" else f"http://{where}/search"]


@pytest.mark.parametrize(
    ("scheme", "rules", "said"),
    [
        ("http", {"login": "ann:other"}, "407 Who are you"),
        ("https", {"login": "ann:other"}, "407 Who are you"),
        ("http", {"login": LOGIN, "refuses": True}, "403 Not there"),
        pytest.param("socks5", {"login": "ann:other"}, "Invalid username", marks=needs_socksio),
        pytest.param(
            "socks5", {"login": LOGIN, "refuses": True}, "not allowed", marks=needs_socksio
        ),
    ],
)
def test_a_refusal_is_no_connection_and_says_why(run, secure, tls, scheme, rules, said):
    with Proxy(scheme, secure, tls, **rules) as proxy:
        printed = run(proxy, LOGIN, exit=1)
    assert "no connection" in printed
    assert said in printed
    assert not secure.requests


@pytest.mark.parametrize("scheme", SCHEMES)
def test_the_certificate_of_the_site_is_checked(run, secure, tls, scheme):
    with Proxy(scheme, secure, tls) as proxy:
        assert "CERTIFICATE_VERIFY_FAILED" in run(proxy, site="other.localhost", exit=1)
    assert proxy.asked


def test_the_certificate_of_the_proxy_is_checked(run, secure, tls):
    with Proxy("https", secure, tls, login=LOGIN) as proxy:
        assert "CERTIFICATE_VERIFY_FAILED" in run(proxy, LOGIN, host="127.0.0.1", exit=1)
    assert not proxy.asked


@pytest.mark.parametrize("proxy", [f"ftp://ann:{TELLTALE}@127.0.0.1", f"ann:{TELLTALE}/@127.0.0.1"])
def test_a_proxy_that_cannot_be_used_is_bad_input_and_is_not_quoted(
    bench, server, monkeypatch, proxy
):
    monkeypatch.setenv("http_proxy", proxy)
    monkeypatch.setenv("no_proxy", "")
    bench.write([question("q", server.add("/source", "alpha"), "alpha")])
    printed = bench("verify", exit=2).output
    assert "HTTP_PROXY" in printed
    assert TELLTALE not in printed


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_call_given_up_leaves_no_connection_to_a_silent_proxy(tls, monkeypatch, scheme):
    async def give_up():
        accepted = asyncio.Queue()
        listening = asyncio.start_server(lambda *ends: accepted.put_nowait(ends), "127.0.0.1", 0)
        async with await listening as proxy, aclosing(Client()) as client, asyncio.timeout(20):
            port = proxy.sockets[0].getsockname()[1]
            monkeypatch.setenv("https_proxy", f"{scheme}://127.0.0.1:{port}")
            monkeypatch.setenv("no_proxy", "")
            request = Request("GET", f"https://localhost:{port}/")
            call = asyncio.create_task(client.send(request, deadline=math.inf, max_bytes=9))
            reader, writer = await accepted.get()
            with closing(writer):
                assert await reader.read(1)
                call.cancel()
                await reader.read()  # which ends when our side is closed

    asyncio.run(give_up())
