"""Where the browser may connect. Every host here is a loopback server that the tests started."""

import base64
import socket

import pytest

from tests.chromium import needs_browser
from tests.loopback import Raw, Response, Server, refusing_url

pytestmark = needs_browser


def test_no_kind_of_request_reaches_a_private_address(rig):
    def attempts(base):
        rig.site.add(f"/hop{base[-5:]}", Response("", 302, {"Location": f"{base}/redirect"}))
        worker = Response(f"fetch('{base}/worker')", headers={"Content-Type": "text/javascript"})
        return f"""<img src="{base}/image"><iframe src="{base}/frame"></iframe>
            <img src="/hop{base[-5:]}"><script>
            fetch("{base}/fetch"); navigator.sendBeacon("{base}/beacon");
            new WebSocket("{base.replace("http", "ws")}/socket"); open("{base}/popup");
            new Worker("{rig.site.add(f"/worker{base[-5:]}", worker)}");
            </script>"""

    with socket.socket(type=socket.SOCK_DGRAM) as stun:
        stun.bind(("127.0.0.1", 0))
        stun.setblocking(False)
        webrtc = f"""<script>const peer = new RTCPeerConnection(
            {{iceServers: [{{urls: "stun:127.0.0.1:{stun.getsockname()[1]}"}}]}});
            peer.createDataChannel("x"); peer.setLocalDescription()</script>"""
        page = f"<p>Page</p>{attempts(rig.private.base)}{attempts(rig.site.base)}{webrtc}"
        assert rig.render(rig.site.add("/attempts", page), wait=1).problem is None
        with pytest.raises(BlockingIOError):
            stun.recv(1)
    assert rig.private.requests == []
    # The same attempts on a trusted origin show that each was really made.
    kinds = ("image", "frame", "redirect", "fetch", "beacon", "socket", "popup", "worker")
    assert [kind for kind in kinds if not rig.site.hits(f"/{kind}")] == []


def test_a_private_page_is_refused_with_the_remedy(rig):
    hop = rig.site.add("/inward", Response("", 302, {"Location": rig.private.base}))
    secure = rig.private.base.replace("http", "https")
    for rendering in rig.together(*map(rig.start, (rig.private.base, hop, secure))):
        assert rendering.problem == "error"
        assert "allow_private" in rendering.detail
    assert rig.private.requests == []


def test_only_http_is_read(rig, tmp_path):
    (tmp_path / "page.html").write_text("<p>Local", encoding="utf-8")
    rendering = rig.render((tmp_path / "page.html").as_uri())
    assert (rendering.problem, rendering.detail) == ("error", "only http and https URLs are read")


def test_the_browser_asks_for_nothing_of_its_own(rig):
    form = "<h1>Account</h1><form><input name=email><input name=city><input type=password></form>"
    assert rig.render(rig.site.add("/form", form)).problem is None
    assert rig.policy.outside == []


def test_https_is_tunnelled_and_its_certificate_checked(rig):
    rendering = rig.render(rig.self_signed.base)
    assert (rendering.problem, rendering.detail) == ("error", "net::ERR_CERT_AUTHORITY_INVALID")


def test_a_connection_that_breaks_is_an_error(rig):
    rendering = rig.render(rig.site.add("/hang-up", Raw()))
    assert (rendering.problem, rendering.detail) == ("error", "net::ERR_EMPTY_RESPONSE")


def test_proxy_variables_are_honoured(rig, monkeypatch):
    url = rig.site.add("/proxied", Response(b"direct", headers={"Content-Type": "text/plain"}))
    monkeypatch.setenv("no_proxy", "")
    with Server({"*": Response(b"by proxy", headers={"Content-Type": "text/plain"})}) as proxy:
        monkeypatch.setenv("http_proxy", f"http://ann:p%40ss@127.0.0.1:{proxy.port}")
        assert rig.render(url).download == b"by proxy"
        assert "allow_private" in rig.render(rig.private.base).detail
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        assert rig.render(url).download == b"direct"
    [request] = proxy.requests
    assert request.target == url
    assert base64.b64decode(request.headers["Proxy-Authorization"].split()[1]) == b"ann:p@ss"


def test_a_proxy_that_is_down_is_named(rig, monkeypatch):
    monkeypatch.setenv("no_proxy", "")
    with refusing_url() as proxy:
        monkeypatch.setenv("http_proxy", proxy)
        detail = rig.render(rig.site.base).detail
    assert detail == "could not connect to the proxy (ConnectionRefusedError)"
