"""What real Chromium makes of pages served on loopback."""

import time

import pytest

from fetchbench.text import extract
from tests.chromium import needs_browser
from tests.loopback import Raw, Response

pytestmark = needs_browser

PDF = b"%PDF-1.4\n" + bytes(range(256)) * 40


def text_of(rendering):
    assert rendering.problem is None, rendering.detail
    return extract(rendering.html.encode(), "text/html; charset=utf-8").text


def test_text_comes_from_shadow_trees_frames_and_closed_details(rig):
    rig.site.add("/inner", "<title>Frame title</title><p>same-site frame</p>")
    rig.partner.add("/inner", "<p>cross-site frame</p>")
    page = f"""<meta charset="utf-8"><title>Parts</title><p>café &lt;b&gt; <b>bo</b>ld</p>
        <div id=a><span>slotted</span></div><div id=b></div>
        <details><summary>More</summary><p>closed details</p></details>
        <iframe src="/inner"></iframe><iframe src="{rig.partner_base}/inner"></iframe>
        <noscript>never shown</noscript><input placeholder="never shown">
        <script>
        a.attachShadow({{mode: "open"}}).innerHTML = "<p>open <slot></slot> tree</p>";
        b.attachShadow({{mode: "closed"}}).innerHTML = "<p>closed tree</p>";
        </script>"""
    rendering = rig.render(rig.site.add("/parts", page), screenshot=True)
    assert text_of(rendering).split("\n\n") == [
        *("Parts", "café <b> bold", "open slotted tree", "closed tree", "More", "closed details"),
        *("same-site frame", "cross-site frame"),
    ]
    assert rendering.screenshot.startswith(b"\xff\xd8\xff")
    assert rig.browser.version[0].isdigit()
    assert "HeadlessChrome" in (agent := rig.site.hits("/parts")[0].headers["User-Agent"])
    assert "fetchbench/" in agent


def test_waits_for_a_slow_request_but_not_for_a_clock_or_polling(rig):
    rig.site.add("/slow", lambda _: time.sleep(0.8) or "late text")
    page = """<p>Menu of the day, served until two.</p><p id=out></p><p id=clock></p><script>
        fetch("/slow").then(r => r.text()).then(t => out.textContent = t);
        setInterval(() => { clock.textContent = Date.now(); fetch("/poll?" + Date.now()) }, 300);
        </script>"""
    assert "late text" in text_of(rig.render(rig.site.add("/busy", page)))
    assert len(rig.site.hits("/poll")) < 28  # it would be 33 had we waited out the ten seconds


def test_wait_and_until_outlast_a_silent_timer(rig):
    page = "<p id=out>Early text<script>setTimeout(() => out.textContent = 'Later', 900)</script>"
    url = rig.site.add("/timer", page)
    waited, awaited, never = rig.together(
        rig.start(url, wait=1.2),
        rig.start(url, until=lambda html: ">Later" in html),
        rig.start(url, until=lambda html: False, deadline=3.6),
    )
    assert [text_of(waited), text_of(awaited), text_of(never)] == ["Later"] * 3


def test_a_challenge_that_reloads_gives_the_real_page_and_its_cookie_is_not_kept(rig):
    challenge = """<h1>Checking your browser</h1><script>
        setTimeout(() => { document.cookie = "passed=1"; location.reload() }, 700)</script>"""
    url = rig.site.add(
        "/guarded", lambda r: "<p>Real page" if r.headers["Cookie"] else Response(challenge, 403)
    )
    rendering = rig.render(url)
    assert (rendering.status, text_of(rendering)) == (200, "Real page")
    rig.render(rig.site.add("/next", Response(b"")))
    assert rig.site.hits("/next")[0].headers["Cookie"] is None


@pytest.mark.parametrize(
    ("reply", "status", "download"),
    [
        (Response(PDF, headers={"Content-Type": "application/pdf"}), 200, PDF),
        (Response("<p>é", headers={"Content-Disposition": "attachment"}), 200, "<p>é".encode()),
        (Response("Who?", 401, {"WWW-Authenticate": "Basic"}), 401, None),
        (Response("", 429), 429, None),
    ],
    ids=["pdf", "attachment", "password", "empty error"],
)
def test_replies_that_are_no_page(rig, reply, status, download):
    rig.site.add("/file", reply)
    rendering = rig.render(rig.site.add("/to-file", Response("", 302, {"Location": "/file"})))
    assert (rendering.status, rendering.problem) == (status, None), rendering.detail
    assert rendering.final_url == rig.site.base + "/file"
    assert download is None or rendering.download == download


def test_size_limit(rig):
    unsized = Raw([b"HTTP/1.1 200 OK\r\nContent-Type: application/pdf\r\n\r\n", PDF])
    grown = "<body><script>document.body.append('word '.repeat(2000))</script>"
    replies = {"/declared": "x" * 6000, "/unsized": unsized, "/grown": grown}
    renders = [rig.start(rig.site.add(*reply), max_bytes=5000) for reply in replies.items()]
    assert [rendering.problem for rendering in rig.together(*renders)] == ["too_large"] * 3


def test_a_script_loop_costs_one_deadline_and_harms_no_other_page(rig):
    rig.partner.add("/loop", "<script>while (true) {}</script>")
    fine = rig.site.add("/fine", f'<p>Fine</p><iframe src="{rig.partner_base}/loop"></iframe>')
    loop = rig.site.add("/loop", "<p>Stuck<script>while (true) {}</script>")
    stuck, beside = rig.together(rig.start(loop, deadline=2), rig.start(fine))
    assert (stuck.problem, stuck.detail) == ("timeout", "not loaded within 2 s")
    assert len(rig.site.hits("/loop")) == 1
    assert text_of(beside) == "Fine"


def test_a_mirror_serves_the_page_its_redirects_and_its_scripts(rig):
    rig.site.add("/shop/old", Response("", 301, {"Location": "https://shop.example/new"}))
    rig.site.add("/shop/new", '<body><script src="https://shop.example/app.js"></script>')
    rig.site.add("/shop/app.js", Response(b"document.body.append('From the mirror')"))
    rendering = rig.render("https://shop.example/old")
    assert text_of(rendering) == "From the mirror"
    assert rendering.final_url == "https://shop.example/new"
