"""Mistakes in bench.toml name the file, the entry and the remedy."""

import pytest

from tests.workspaces import question, results, row, search_provider

URL = "https://search.example/"


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        (search_provider(URL, concurency=2), 'Did you mean "concurrency"?'),
        (search_provider(URL, concurrency=0), "must be 1 or more"),
        (search_provider(URL, results="data..items"), "not a valid JMESPath"),
        (search_provider(URL, fields={"text": "nope(x)"}), "not a valid JMESPath"),
        (search_provider(URL, fields={"txt": "text"}), 'Did you mean "text"?'),
        (search_provider(URL, fields={}), "where each result's text is"),
        (search_provider(URL, kind="serch"), 'Did you mean "search"?'),
        (search_provider(URL, body={"q": "{qeury}"}), 'Did you mean "query"?'),
        (search_provider(URL, body={"q": "always the same"}), 'never uses "{query}"'),
        (search_provider("search.example"), "must begin with http"),
        (search_provider(URL, headers={"bad name": "x"}), "name of a header"),
        ({"use": "trafilatora"}, 'Did you mean "trafilatura"?'),
        ({"use": "http", "profile": "turbo"}, "Choose from: default"),
        ({"use": "fts5-search"}, '"folders" must map'),
    ],
)
def test_a_mistake_in_a_provider(bench, settings, said):
    error = bench.write(providers={"mine": settings})("run", exit=2).stderr
    assert "bench.toml: [providers.mine]" in error
    assert said in error


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('[run]\ntimeout = 3\nbaseline = "exa\n', "bench.toml:3"),
        ("[run]\ntimeout = inf", "must be a number, but is inf"),
        ("[run]\ntimout = 3", 'Did you mean "timeout"?'),
        ("[provider.mine]\nuse = 'http'", 'Did you mean "providers"?'),
        ("[[providers]]\nuse = 'http'", "[providers.NAME]"),
        ("[providers.none]\nuse = 'http'", "reserved"),
        ("[run]\nbaseline = 'htp'\n[providers.http]", 'Did you mean "http"?'),
        ("[mirrors]\n'https://a.example/' = '/var/www'", "must be URLs"),
        ("[run]", "has no providers"),
        ("[providers.http]", "nothing to ask"),
    ],
)
def test_a_mistake_in_the_file(bench, text, said):
    (bench.write().root / "bench.toml").write_text(text, encoding="utf-8")
    assert said in bench("run", exit=2).stderr
    assert not (bench.root / "snapshots").exists()


def test_all_mistakes_are_reported_at_once(bench):
    providers = {"a": search_provider(URL, cont=1), "b": search_provider(URL, results="[")}
    bench.write([question("q", URL, "alpha", fcts=[])], providers, run={"timout": 1})
    assert bench("verify", exit=2).stderr.count("error:") == 4


def test_an_unknown_provider_is_named(bench):
    bench.write([question("q", URL, "alpha")], {"tavily": search_provider(URL)})
    assert 'Did you mean "tavily"?' in bench("run", "-p", "tavly", exit=2).stderr


def test_a_folder_that_is_no_workspace(bench):
    bench.root.mkdir()
    assert "fetchbench init" in bench("verify", exit=2).stderr


def test_a_variable_may_stand_in_any_setting(bench, server, monkeypatch):
    server.add("/search", results("alpha"))
    provider = search_provider("${BASE}/search", count="${HOW_MANY}", results="${LIST}")
    provider["body"]["n"] = "{count}"
    bench.write([question("q", server.add("/source", "alpha"), "alpha")], {"p": provider})
    saved = f'export BASE="{server.base}"\r\nHOW_MANY=3 # few\r\nLIST=overridden\r\n'
    (bench.root / ".env").write_text(saved, encoding="utf-8-sig")
    monkeypatch.setenv("LIST", "results")

    assert row(bench.json("run"), "p")["scores"]["full"] == 1
    assert server.hits("/search")[0].json == {"query": "What about q?", "n": 3}


def test_a_question_stays_text_in_every_part_of_a_request(bench, server, monkeypatch):
    monkeypatch.setenv("OTHER_KEY", "not-for-this-provider")
    asked = 'Is a/b?c&d=é#"x" ${OTHER_KEY} {count}\r\nX-Evil: 1'
    server.add("*", results("alpha"))
    provider = search_provider(
        server.base + "/find/{query}?fixed=1&q={query}",
        params={"again": "{query}", "n": "{count}", "safe": True},
        headers={"x-query": "{query}"},
        body={"deep": [{"query": "<{query}>"}]},
    )
    bench.write(
        [question("q", server.add("/source", "alpha"), "alpha", question=asked)], {"p": provider}
    )

    bench("run")

    sent = server.requests[-1]
    asked = sent.json["deep"][0]["query"][1:-1]
    assert asked.split() == 'Is a/b?c&d=é#"x" ${OTHER_KEY} {count} X-Evil: 1'.split()  # noqa: SIM905
    assert sent.params == {"fixed": "1", "q": asked, "again": asked, "n": "5", "safe": "true"}
    assert sent.path.count("/") == 2
    assert sent.headers["x-query"].endswith("X-Evil: 1")
    assert "X-Evil" not in sent.headers


@pytest.mark.parametrize(("port", "exit"), [("${PORT}", 0), ("80a", 2)])
def test_a_providers_url_is_checked_like_a_source_but_may_hold_variables(bench, port, exit):
    provider = search_provider(f"http://127.0.0.1:{port}/search")
    bench.write([question("q", "http://127.0.0.1/page", "alpha")], {"p": provider})
    said = bench("run", "--dry-run", exit=exit, env={"PORT": "8000"})
    assert ("a valid host" in said.stderr) == bool(exit)


def test_a_pasted_content_length_and_a_huge_number_are_sent_soundly(bench, server):
    url = server.add("/search", results("alpha"))
    body = {"query": "{query}", "seed": 2**70}
    provider = search_provider(url, body=body, headers={"Content-Length": "1"})
    bench.write([question("q", server.add("/source", "alpha"), "alpha")], {"p": provider})("run")
    assert server.hits("/search")[0].json == {"query": "What about q?", "seed": 2**70}
