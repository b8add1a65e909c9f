"""Making and reusing connections, and framing the requests on them."""

import asyncio
import time

import pytest

from fetchbench.net.client import Client, Request
from tests.loopback import Raw, Server
from tests.workspaces import question, results, search_provider


async def send_all(*urls, address="", cap=999, between=lambda: asyncio.sleep(0)):
    client, exchanges = Client(), []
    for url in urls:
        deadline = asyncio.get_running_loop().time() + 20
        request = Request("POST", url, body=b"hello")
        exchanges.append(
            await client.send(request, deadline=deadline, max_bytes=cap, address=address)
        )
        await between()
    await client.aclose()
    return exchanges


async def idle():
    await asyncio.sleep(0.5)


async def busy():
    time.sleep(0.5)  # noqa: ASYNC251 (the loop hears nothing meanwhile)


@pytest.mark.parametrize("between", [idle, busy])
def test_a_connection_that_the_server_closed_is_not_used_again(server, between):
    url = server.add("/", Raw([b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"]))
    exchanges = asyncio.run(send_all(url, url, between=between))
    assert [exchange.read() for exchange in exchanges] == [b"ok", b"ok"]


def test_a_long_body_that_ends_with_its_tls_connection_is_read_whole(secure):
    body = bytes(range(256)) * 20_000
    secure.add("/long", Raw([b"HTTP/1.1 200 OK\r\n\r\n", body]))
    (exchange,) = asyncio.run(send_all(f"https://localhost:{secure.port}/long", cap=len(body)))
    assert (exchange.error, exchange.read() == body) == (None, True)


def test_a_refused_connection_says_so_without_its_address():
    with Server({}) as closed:
        pass
    (exchange,) = asyncio.run(send_all(closed.base))
    assert (exchange.error, exchange.detail) == ("connect", "no connection (Connection refused)")


def test_a_pinned_address_must_bear_the_certificate_of_the_name(secure):
    urls = (f"https://{name}:{secure.port}/" for name in ("localhost", "other.example"))
    right, wrong = asyncio.run(send_all(*urls, address="127.0.0.1"))
    assert right.read() == b"alpha"
    assert "CERTIFICATE_VERIFY_FAILED" in wrong.detail


def test_a_tunnel_that_closes_at_once_is_no_connection(secure, monkeypatch):
    async def tunnel(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        writer.close()

    async def through_a_proxy():
        async with await asyncio.start_server(tunnel, "127.0.0.1", 0) as proxy:
            monkeypatch.setenv("https_proxy", f"127.0.0.1:{proxy.sockets[0].getsockname()[1]}")
            monkeypatch.setenv("no_proxy", "")
            return await send_all(f"https://localhost:{secure.port}/")

    assert asyncio.run(through_a_proxy())[0].error == "connect"


def test_a_port_that_cannot_be_is_a_fault_of_set_up():
    (exchange,) = asyncio.run(send_all("http://127.0.0.1:99999/"))
    assert (exchange.error, exchange.detail) == ("setup", "not a valid URL (there is no such port)")


@pytest.mark.parametrize(
    "given",
    [{}, {"host": "api.example"}, {"Content-Length": "99"}, {"Transfer-Encoding": "chunked"}],
    ids=str,
)
def test_a_given_host_is_sent_but_a_body_is_framed_by_its_true_length(bench, server, given):
    url = server.add("/search", results("alpha"))
    bare = search_provider(url, headers=given, params={"q": "{query}"})
    del bare["body"]
    providers = {
        "body": search_provider(url, headers=given),
        "empty": bare | {"method": "POST"},
        "get": bare | {"method": "GET"},
    }
    questions = [question("q", server.add("/source", "alpha"), "alpha")]
    bench.write(questions, providers, run={"timeout": 10})("run")

    sent = server.hits("/search")
    assert sorted((r.method, r.body, r.headers.get_all("Content-Length")) for r in sent) == [
        ("GET", b"", None),
        ("POST", b"", ["0"]),
        ("POST", b'{"query":"What about q?"}', ["25"]),
    ]
    for request in sent:
        assert request.headers.get_all("Host") == [given.get("host", f"127.0.0.1:{server.port}")]
        assert "Transfer-Encoding" not in request.headers
