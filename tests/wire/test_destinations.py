"""Where a request may go: the private-address rule, TLS, proxies, and limits in flight."""

import ssl
import threading
import time

import pytest
import trustme

from fetchbench.net.addresses import is_public
from tests.loopback import Response, Server
from tests.workspaces import question, results, row, search_provider


def top1(bench, server, url, **run):
    provider = search_provider(server.add("/search", results({"url": url, "text": ""})))
    bench.write([question("q", server.add("/source", "alpha"), "alpha")], {"p": provider}, run=run)
    return row(bench.json("run"), "p")["scores"]["top1"]


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"])
def test_a_result_may_not_lead_to_a_private_address(bench, server, host):
    with Server({"*": "<p>alpha</p>"}) as private:
        url = f"http://{host}:{private.port}/"
        assert top1(bench, server, url) == 0
        assert top1(bench, server, server.add("/hop", Response("", 302, {"Location": url}))) == 0
    assert not private.requests


def test_allow_private_lifts_the_rule(bench, server):
    with Server({"*": "<p>alpha</p>"}) as private:
        assert top1(bench, server, private.base, allow_private=True) == 1


def test_only_http_and_https_are_read(bench, server, tmp_path):
    (file := tmp_path / "local.txt").write_text("alpha", encoding="utf-8")
    assert top1(bench, server, file.as_uri(), allow_private=True) == 0
    hop = server.add("/hop", Response("", 302, {"Location": file.as_uri()}))
    assert top1(bench, server, hop, allow_private=True) == 0


def test_a_checked_address_is_connected_to_under_its_name(bench, server, monkeypatch):
    monkeypatch.setattr("fetchbench.net.addresses.is_public", lambda _: True)
    with Server({"*": "<p>alpha</p>"}) as public:
        assert top1(bench, server, f"http://localhost:{public.port}/") == 1
    assert public.requests[0].headers["host"] == f"localhost:{public.port}"


def test_which_addresses_are_public():
    private = "10.0.0.1 172.16.0.1 192.168.0.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 ::1 fd00::1"
    tunnelled = "64:ff9b::a00:1 2002:a00:1:: ::ffff:10.0.0.1 fe80::1%eth0"
    assert not any(map(is_public, f"{private} {tunnelled}".split()))
    assert all(map(is_public, ["8.8.8.8", "2606:4700::1", "64:ff9b::808:808"]))


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"])
def test_tls_is_verified_against_the_authority_that_the_environment_names(
    bench, tmp_path, monkeypatch, variable
):
    for name in ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"):
        monkeypatch.delenv(name, raising=False)
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with Server({"/": "alpha"}, tls=tls) as secure:
        bench.write([question("q", f"{secure.base}/", "alpha")])
        assert "CERTIFICATE_VERIFY_FAILED" in bench.json("verify", exit=1)["questions"][0]["detail"]
        monkeypatch.setenv(variable, str(tmp_path / "ca.pem"))
        bench("verify")
        monkeypatch.setenv(variable, str(tmp_path / "absent.pem"))
        assert variable in bench("verify", exit=2).stderr


def test_proxy_variables_are_honoured(bench, server, monkeypatch):
    bench.write([question("q", server.add("/source", "bravo"), "alpha")])
    with Server({"*": "alpha"}) as proxy:
        monkeypatch.setenv("http_proxy", proxy.base)
        monkeypatch.setenv("no_proxy", "")
        bench("verify")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        bench("verify", exit=1)
    assert [request.target for request in proxy.requests] == [f"{server.base}/source"]


class Crowd:
    """A route that notes the most requests that it held at once."""

    def __init__(self, reply):
        self.reply, self.now, self.most, self.lock = reply, 0, 0, threading.Lock()

    def __call__(self, _):
        with self.lock:
            self.now += 1
            self.most = max(self.most, self.now)
        time.sleep(0.05)
        with self.lock:
            self.now -= 1
        return self.reply


@pytest.mark.parametrize(("each", "overall", "most"), [(1, 32, 2), (8, 3, 3)])
def test_limits_in_flight_hold(bench, server, each, overall, most):
    pages, calls = Crowd("alpha"), Crowd(results())
    provider = search_provider(server.add("/search", calls), concurrency=each)
    server.add("*", pages)
    questions = [question(str(n), f"{server.base}/page/{n}", "alpha") for n in range(8)]
    bench.write(
        questions, {"a": provider, "b": provider}, run={"concurrency": overall, "per_host": 2}
    )
    bench("run")
    assert pages.most <= 2
    assert calls.most <= most


def test_calls_are_spaced_by_requests_a_minute(bench, server):
    source, times = server.add("/source", "alpha"), []
    url = server.add("/search", lambda _: times.append(time.time()) or results())
    questions = [question(str(n), source, "alpha") for n in range(4)]
    began = time.time()
    bench.write(questions, {"p": search_provider(url, per_minute=120)})("run")
    assert max(times) - began >= 3 * 0.5
