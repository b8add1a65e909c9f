"""Whole commands with real Chromium. Each test starts one, so each covers several pages."""

import json
from datetime import UTC, datetime, timedelta

from fetchbench.store import open_run
from tests.blocked.pages import (
    ARTICLE,
    OPENING,
    PARAGRAPHS,
    PHRASES,
    SHELL,
    WALL,
    page,
    saved_pages,
)
from tests.chromium import needs_browser
from tests.loopback import Raw, Response
from tests.workspaces import question, results, row, search_provider, unwrapped

ON = {"browser": True}
CHALLENGE = (
    "<h1>Checking your browser</h1><script>document.cookie='ok=1';location.reload()</script>"
)


def challenged(request):
    return ARTICLE if request.headers["Cookie"] else Response(CHALLENGE, 403)


def shut(request):
    return Raw() if "Chrome" in request.headers["User-Agent"] else Response(WALL, 403)


def ago(hours):
    return datetime.now(UTC).replace(microsecond=0) - timedelta(hours=hours)


@needs_browser
def test_truth_then_a_run_that_keeps_its_evidence(bench, server):
    teaser = f"<p>{PARAGRAPHS[0]}</p><p>Subscribe to keep reading.</p>"
    paywalled = server.add(
        "/new", lambda r: ARTICLE if "Chrome" in r.headers["User-Agent"] else teaser
    )
    stamp = ago(1)
    pages = [
        page("new", paywalled),
        page("same", server.add("/same", challenged), phrases=PHRASES, checked=ago(99)),
        page("changed", server.add("/changed", ARTICLE), phrases=["a dry season"], checked=stamp),
        page("shut", server.add("/shut", Response(WALL, 403)), phrases=PHRASES, checked=stamp),
    ]
    bench.write([], {"http": {"use": "http"}}, pages=pages, run=ON)
    found = bench.json("truth", exit=1)["pages"]
    assert [each["outcome"] for each in found] == ["proposed", "confirmed", "changed", "blocked"]
    assert (found[2]["missing"], found[3]["detail"]) == (
        ["a dry season"],
        "HTTP 403, block (cloudflare)",
    )

    saved = saved_pages(bench)
    assert [phrase in teaser for phrase in saved["new"]["phrases"]] == [False, False]
    assert saved["same"]["checked"] > stamp
    assert "checked" not in saved["changed"]  # the stamp was disproved
    assert saved["shut"]["checked"] == stamp  # but a wall disproves nothing
    evidence = bench.root / found[1]["evidence"]
    assert OPENING in (evidence / "text.txt").read_text(encoding="utf-8")

    bench.write([], {"http": {"use": "http"}}, pages=list(saved.values()))
    assert row(bench.json("run"), "http", "blocked")["scores"] == {
        "read": 0,
        "false_success": 1 / 3,
    }
    render = open_run("latest", bench.root).checks[0].truths[1].render
    assert render.screenshot.read() == (evidence / "screenshot.jpg").read_bytes()
    assert render.screenshot.read().startswith(b"\xff\xd8\xff")


@needs_browser
def test_verify_falls_back_only_where_it_must(bench, server):
    filled = (
        f"<p>{PARAGRAPHS[1]}</p><p id=a></p><script>a.textContent = 'the galley stove'</script>"
    )
    replies = {"plain": ARTICLE, "challenge": challenged, "filled": filled, "shut": shut}
    replies["gone"] = Response("Not found", 404)
    urls = {id: server.add(f"/{id}", reply) for id, reply in replies.items()}
    questions = [question(id, url, "galley stove") for id, url in urls.items()]
    result = bench.write(questions, run=ON).json("verify", exit=1)
    assert [each["reason"] or each["verdict"] for each in result["questions"]] == [
        *("facts", "facts", "facts", "blocked", "gone")
    ]
    assert result["read_in_browser"] == [urls["challenge"], urls["filled"]]
    assert len(server.hits("/plain")) == len(server.hits("/gone")) == 1


@needs_browser
def test_a_run_renders_result_pages_and_old_truth_and_shows_the_browser_row(bench, server):
    shell = server.add("/result", SHELL)
    search = server.add("/search", results({"url": shell, "text": "A ferry"}))
    providers = {"engine": search_provider(search), "http": {"use": "http"}}
    providers["browser"] = {"use": "browser", "classes": ["apps"]}
    pages = [
        page(
            "old", server.add("/old", SHELL), phrases=PHRASES, checked=ago(25), **{"class": "apps"}
        ),
        page("lost", server.add("/lost", ARTICLE), phrases=["a dry season"], checked=ago(25)),
    ]
    asked = question("stove", server.add("/source", ARTICLE), "galley stove")
    result = bench.write([asked], providers, pages=pages, run=ON).json("run")

    scores = row(result, "engine")["scores"]
    assert (scores["fact@5"], scores["top1"], result["read_in_browser"]) == (0, 1, [shell])
    assert f"{shell} (read in the browser)" in unwrapped(bench("explain", "latest", "stove").stdout)
    assert f"Read in the browser: {shell}" in unwrapped(bench("grade").stdout)

    assert [dropped["id"] for dropped in result["dropped"]] == ["lost"]
    board = [
        (r["provider"], r["reference"], r["scores"]["read"]) for r in result["boards"]["blocked"]
    ]
    assert board == [("http", False, 0), ("browser", True, 1)]
    assert "browser" not in json.dumps(result["pairs"])


def test_with_no_browser_the_rest_works_and_the_remedy_is_given(bench, server, monkeypatch):
    monkeypatch.setattr("fetchbench.net.pages.find_browser", lambda _: None)
    questions = [
        question("plain", server.add("/plain", ARTICLE), "galley stove"),
        question("shell", server.add("/shell", SHELL), "galley stove"),
    ]
    providers = {"http": {"use": "http"}, "browser": {"use": "browser"}}
    bench.write(questions, providers, pages=[page("new", server.base)], run=ON)
    remedy = "python -m playwright install chromium"

    shell = bench.json("verify", exit=1)["questions"][1]
    assert shell["reason"] == "needs_browser" and remedy in shell["detail"]
    result = bench.json("run", exit=1)
    assert row(result, "http", "fetch")["scores"]["full"] == 1
    assert remedy in row(result, "browser", "fetch")["reason"]
    assert remedy in bench("truth", exit=2).stderr


@needs_browser
def test_the_browser_looks_at_sources_and_result_pages_alike(bench, server):
    def for_browsers(request):
        return ARTICLE if "Chrome" in request.headers["User-Agent"] else Response("", 500)

    def behind_a_login(request):
        return drawn if request.headers["Authorization"] == "Basic bWU6cHc=" else Response("", 401)

    filler = f"<p>{PARAGRAPHS[1]}</p>" * 9
    drawn = f"{filler}<p id=a></p><script>a.textContent = 'al' + 'pha'</script>"
    server.routes |= {"/inner": "<p>alpha</p>", "/login": behind_a_login}
    key = [
        question("error", server.add("/error", for_browsers), PHRASES[0]),
        question("frame", server.add("/frame", f'{filler}<iframe src="/inner"></iframe>'), "alpha"),
        question("login", f"http://me:pw@127.0.0.1:{server.port}/login", "alpha"),
        question("gone", f"{server.base}/gone", "alpha"),
    ]
    reply = results({"url": server.add("/drawn", drawn), "text": ""})
    bench.write(key, {"p": search_provider(server.add("/search", reply))}, run=ON)

    document = bench.json("run")

    assert [each["id"] for each in document["dropped"]] == ["gone"]
    assert len(server.hits("/gone")) == 1
    assert row(document, "p")["scores"]["top1"] == 2 / 3
