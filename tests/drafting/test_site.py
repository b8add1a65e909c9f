"""`key draft --site`: finding pages, the gate's limits, bad input, interrupts and pruning."""

import csv
import gzip
import signal
import subprocess
import threading
from collections import Counter

import pytest

from fetchbench import InputError, draft_key
from tests.debian import needs_debian_docs, packaged
from tests.drafting.sites import is_sound, numbered_pages, page, serve_site, setting, written
from tests.loopback import Response, Server, refusing_url
from tests.workspaces import FETCHBENCH, question, unwrapped


def plain(text, kind="text/plain"):
    return Response(text.encode(), headers={"content-type": kind})


def sitemap(kind, *urls):
    inner = "".join(f"<{kind}>\n<loc>{url}</loc>\n</{kind}>" for url in urls)
    outer = "urlset" if kind == "url" else "sitemapindex"
    return f'<?xml version="1.0"?><{outer}>{inner}</{outer}>'


def test_what_is_written_is_sound_tagged_and_spread(bench, server):
    url = serve_site(server, numbered_pages(4, each=5))
    summary = bench.write().json("key", "draft", "--site", url)
    assert (summary["added"], summary["refused"]) == (12, {"page-full": 8})
    assert set(Counter(q["source"] for q in written(bench)).values()) == {3}
    assert {tag for q in written(bench) for tag in q["tags"]} == {"drafted:sentence"}
    assert is_sound(bench)
    assert bench.json("key", "draft", "--site", url)["added"] == 0


def test_a_limit_takes_one_from_each_page_first_and_a_seed_repeats(bench, server):
    url = serve_site(server, numbered_pages(8, each=3))
    bench.write()

    def chosen(seed):
        arguments = ("--site", url, "--limit", 6, "--seed", seed, "--dry-run")
        return [(q["source"], q["id"]) for q in bench.json("key", "draft", *arguments)["questions"]]

    assert len(dict(chosen(1))) == 6
    assert chosen(1) == chosen(1) != chosen(2)
    assert written(bench) == []


def test_from_python(bench, server):
    url, root = serve_site(server, numbered_pages(3)), bench.write().root
    document = draft_key(root, site=url, limit=2, class_="limits")
    assert [q["class"] for q in written(bench)] == ["limits", "limits"]
    assert [q["id"] for q in document["questions"]] == [q["id"] for q in written(bench)]
    assert document["added"] == 2
    with pytest.raises(InputError, match="`limit` must be a whole number"):
        draft_key(root, site=url, limit="2")


def test_a_question_that_the_key_has_is_not_asked_again(bench, server):
    url = serve_site(server, numbered_pages(2))
    asked = "what is the default pool_0_0 in harbor 3.2"
    bench.write([question("mine", f"{url}part0.html", "700 MB", question=asked)])
    summary = bench.json("key", "draft", "--site", url, "-o", "key")
    assert (summary["added"], summary["refused"]) == (1, {"duplicate": 1})
    assert len(written(bench, "key")) == 2


def test_a_fact_on_two_pages_is_asked_once_and_rival_answers_never(bench, server):
    pages = {
        "short.html": page("Short", setting("pool_size", "77 GB") + setting("log_size", "5 GB")),
        "all.html": page("All of it", setting("pool_size", "77 GB") + setting("log_size", "66 GB")),
    }
    url = serve_site(server, pages)
    assert bench.write().json("key", "draft", "--site", url)["refused"] == {"ambiguous": 2}
    [entry] = written(bench)
    assert (entry["source"], entry["also"]) == (f"{url}short.html", [f"{url}all.html"])


def test_pages_are_found_by_sitemap_and_llms_txt_within_robots_txt_and_the_prefix(bench, server):
    paths = ["/docs/mapped", "/docs/private/a", "/docs-old/a", "/docs/hidden"]
    pages = numbered_pages(4).values()
    urls = [server.add(path, html) for path, html in zip(paths, pages, strict=True)]
    server.routes["/docs/hidden"] += '<meta name="robots" content="noindex">'
    inner = server.add("/maps/1.xml.gz", gzip.compress(sitemap("url", *urls).encode()))
    index = server.add("/maps/all.xml", plain(sitemap("sitemap", inner), "application/xml"))
    server.add("/robots.txt", plain(f"User-agent: *\nDisallow: /docs/private\nSitemap: {index}"))
    server.add("/llms.txt", plain("# Harbor\n\n- [Tuning](/docs/tuning.md): settings"))
    markdown = "# Tuning Harbor\n\n| Setting | Default |\n|---|---|\n| `log_size` | 66 GB |\n"
    listed = server.add("/docs/tuning.md", plain(markdown, "text/markdown"))
    bench.write()("key", "draft", "--site", f"{server.base}/docs", "--product", "Harbor")
    assert {q["source"] for q in written(bench)} == {urls[0], listed}
    assert not server.hits("/docs/private/a") + server.hits("/docs-old/a")


def test_the_cap_on_pages_and_the_limit_to_a_host_hold(bench, server):
    url, turns = serve_site(server, numbered_pages(12)), threading.BoundedSemaphore(2)
    crowded = []

    def slowly(html):
        def reply(_):
            if turns.acquire(blocking=False):
                threading.Event().wait(0.02)
                turns.release()
            else:
                crowded.append(html)
            return html

        return reply

    server.routes = {path: slowly(html) for path, html in server.routes.items()}
    result = bench.write(run={"per_host": 2})("key", "draft", "--site", url, "--max-pages", 7)
    assert sum(request.path in server.routes for request in server.requests) == 7
    assert "6 unread. --max-pages" in unwrapped(result.stderr)
    assert not crowded


@pytest.mark.parametrize(
    ("routes", "said"),
    [
        ({"*": Response("No bots", 403)}, "turns our requests away"),
        ({"/robots.txt": plain("User-agent: fetchbench\nDisallow: /")}, "robots.txt does not let"),
        ({"/robots.txt": Response("Down", 500)}, "Try again later"),
        ({}, "Check the path"),
        ({"/docs/": page("Our story", "<p>We love boats.")}, "add --model"),
        ({"/docs/": setting("pool_size", "77 GB")}, "--product"),
    ],
)
def test_a_bad_site_is_explained_and_the_key_is_untouched(bench, server, routes, said):
    server.routes = routes
    key = bench.write([question("mine", server.base, "77 GB")]).root / "keys/key.toml"
    before = key.read_bytes()
    result = bench("key", "draft", "--site", f"{server.base}/docs/", "-o", "key", exit=2)
    assert said in unwrapped(result.stderr)
    assert key.read_bytes() == before


def test_bad_arguments_are_explained(bench):
    with refusing_url() as url:
        for arguments, said in [
            ([], "Give one source"),
            (["--site", url, "--feed", "x"], "Give one source"),
            (["--site", "harbor.example"], "starting with https://"),
            (["--site", url], "could not be reached"),
            (["--site", url.replace("//", "//me:secret@")], "holds a login"),
            (["--site", url, "--model", "x"], 'no provider "x"'),
            (["--site", url, "--sheet", "a.xlsx"], "ends in .csv"),
            (["--site", url, "--max-cost", "-1"], "not a sum of money"),
        ]:
            assert said in unwrapped(bench.write()("key", "draft", *arguments, exit=2).stderr)


def test_an_interrupt_keeps_the_questions_of_the_pages_read(bench, server):
    url = serve_site(server, numbered_pages(3) | {"stuck.html": ""})
    reached, released = threading.Event(), threading.Event()
    server.add("/docs/stuck.html", lambda _: (reached.set(), released.wait(60), "")[2])
    bench.write(run={"per_host": 1})
    # One page at a time, in an order that puts the stuck one after another.
    command = [*FETCHBENCH, "-C", bench.root, "key", "draft", "--site", url, "--seed", "1"]
    server.add("/docs/", server.routes["/docs/"] + setting("first_pool", "77 GB"))
    with subprocess.Popen([*command, "--product", "Harbor"], stderr=subprocess.PIPE) as process:
        assert reached.wait(60)
        process.send_signal(signal.SIGTERM)  # acts as Ctrl-C, which a background job ignores
        said = process.communicate(timeout=60)[1].decode()
    released.set()
    assert process.returncode == 143
    assert "Stopped. Kept" in said
    assert "77 GB" in [fact for q in written(bench) for fact in q["facts"]]


def test_pruning_in_the_terminal_lasts(bench, server):
    url = serve_site(server, numbered_pages(12))
    result = bench.write()("key", "draft", "--site", url, "--review", input="2, 99\n2 5\n11\n")
    assert "Give numbers from 1 to 10" in result.stderr
    assert [n for n, q in enumerate(written(bench), 1) if q.get("skip") == "pruned"] == [2, 5, 11]
    assert bench.json("key", "draft", "--site", url)["added"] == 0
    assert "Pruned 0" in bench("key", "draft", "--review", input="q\n").stdout


def test_pruning_as_a_sheet(bench, server, tmp_path):
    url, sheet = serve_site(server, numbered_pages(3)), tmp_path / "skim.csv"
    bench.write()("key", "draft", "--site", url, "--sheet", sheet)
    assert written(bench) == []
    assert "your edits" in bench("key", "draft", "--site", url, "--sheet", sheet, exit=2).stderr
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file))
    with sheet.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows[:-1])
    bench("key", "import", sheet)
    assert [q["tags"] for q in written(bench, "skim")] == [["drafted:sentence"]] * 2
    assert is_sound(bench)


def test_a_mirrored_site_is_read_from_its_mirror_alone(bench, server):
    mirror = serve_site(server, numbered_pages(2))
    with Server() as live:
        bench.write(mirrors={f"{live.base}/docs/": mirror})
        bench("key", "draft", "--site", f"{live.base}/docs/")
    assert [q["source"].startswith(live.base) for q in written(bench)] == [True, True]
    assert live.requests == []


def test_a_site_that_begins_to_refuse_is_left_in_peace(bench, server):
    url = serve_site(server, {f"{n}.html": Response("No bots", 403) for n in range(60)})
    server.routes["/docs/"] += setting("first_pool", "77 GB")
    summary = bench.write().json("key", "draft", "--site", url, "--product", "Harbor", exit=1)
    assert (summary["added"], summary["complete"]) == (1, False)
    assert len(server.requests) < 30


@needs_debian_docs
def test_a_real_manual(bench, server):
    live = "https://httpd.apache.org/docs/2.4/en/"
    server.add("*", lambda r: packaged(live + r.path[1:]) or Response("Not found", 404))
    mirrors = {live: f"{server.base}/", "https://httpd.apache.org/": f"{server.base}/root/"}
    arguments = ("--site", f"{live}mod/index.html", "--max-pages", 12)
    summary = bench.write(mirrors=mirrors).json("key", "draft", *arguments)
    assert summary["product"] == "Apache HTTP Server 2.4"
    assert summary["added"] >= 8
    assert is_sound(bench)
