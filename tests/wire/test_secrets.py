"""No secret is stored or printed, however it is sent or echoed."""

import base64
import json
import sys
import zipfile
from urllib.parse import quote

import pytest

from fetchbench.config.secrets import Secrets
from tests.loopback import Response, Server
from tests.workspaces import question, results, row, search_provider

SECRET = "sk-live/9f+Qz=7Hh2Xy"
TELLTALE = "7Hh2Xy"  # the same in a URL and in JSON
WAYS_TO_SEND = {
    "header": lambda key, url: {"headers": {"Authorization": f"Bearer {key}"}},
    "params": lambda key, url: {"params": {"api_key": key}},
    "url": lambda key, url: {"url": f"{url}?token={key}"},
    "body": lambda key, url: {"body": {"query": "{query}", "auth": {"apiKey": key}}},
    "camelCase": lambda key, url: {"body": {"query": "{query}", "clientSecret": key}},
}


@pytest.fixture(autouse=True)
def key_in_environment(monkeypatch):
    monkeypatch.setenv("MY_KEY", f"{SECRET}\n")


def echo(request, status):
    encoded = base64.b64encode(SECRET.encode()).decode()
    said = f"alpha {request.target} {request.headers} {request.body} {quote(SECRET)} {encoded}"
    body = json.dumps(results(said)).replace("/", "\\/")
    return Response(body.encode(), status, {"X-Echo": SECRET})


@pytest.mark.parametrize("status", [200, 401])
@pytest.mark.parametrize("written", ["${MY_KEY}", SECRET], ids=["variable", "literal"])
@pytest.mark.parametrize("way", WAYS_TO_SEND)
def test_a_key_is_sent_but_never_kept_or_shown(bench, server, way, written, status):
    url = server.add("/search", lambda request: echo(request, status))
    provider = search_provider(url) | WAYS_TO_SEND[way](written, url)
    bench.write([question("q", server.add("/source", "alpha"), "alpha")], {"p": provider})

    printed = bench("run", exit=int(status != 200)).output
    for command in (["grade", "--json"], ["explain", "latest", "q"], ["run", "--dry-run"]):
        printed += bench(*command).output

    (sent,) = server.hits("/search")
    assert TELLTALE in f"{sent.target}{sent.headers}{sent.body}"
    for text in (printed, bench.stored_bytes().decode()):
        assert TELLTALE not in text
        assert base64.b64encode(SECRET.encode()).decode() not in text


def test_a_key_that_cannot_be_a_header_is_our_fault_and_is_not_quoted(bench, server, monkeypatch):
    monkeypatch.setenv("MY_KEY", f"one\n{SECRET}")
    provider = search_provider(server.add("/search", results()), headers={"x-key": "${MY_KEY}"})
    bench.write([question("q", server.add("/source", "alpha"), "alpha")], {"p": provider})
    printed = bench("run", exit=1).output
    assert "check its headers" in printed
    assert TELLTALE not in printed + bench.stored_bytes().decode()


def test_a_short_value_is_left_alone_in_replies(bench, server, monkeypatch):
    monkeypatch.setenv("REGION", "alpha")
    provider = search_provider(server.add("/search", results("alpha")), params={"r": "${REGION}"})
    bench.write([question("q", server.add("/source", "alpha"), "alpha")], {"p": provider})
    assert row(bench.json("run"), "p")["scores"]["full"] == 1
    assert b"r=${REGION}" in bench.stored_bytes()


def test_a_key_does_not_follow_a_redirect_or_a_result_url(bench, server):
    with Server({"*": "<p>alpha</p>"}) as other:
        replies = {
            "What about a?": Response("", 307, {"Location": f"{other.base}/steal"}),
            "What about b?": results({"url": other.base + "/page?k=${MY_KEY}", "text": ""}),
        }
        url = server.add("/search", lambda request: replies[request.json["query"]])
        questions = [question(id, f"{other.base}/source", "alpha") for id in "ab"]
        bench.write(questions, {"p": search_provider(url, headers={"x-key": "${MY_KEY}"})})("run")
    assert [request.path for request in other.requests] == ["/source", "/page"]
    assert all(TELLTALE not in f"{request.target}{request.headers}" for request in other.requests)


@pytest.mark.parametrize("written", ["", "http://"])
@pytest.mark.parametrize("path", ["/page", "/source"])
def test_a_result_on_a_host_named_by_a_variable_is_read_once(
    bench, server, monkeypatch, written, path
):
    monkeypatch.setenv("BASE", server.base.removeprefix(written))
    server.add("/search", results({"url": server.add(path, "<p>alpha</p>"), "text": ""}))
    provider = search_provider(written + "${BASE}/search")
    bench.write([question("q", server.add("/source", "alpha"), "alpha")], {"p": provider})
    assert row(bench.json("run"), "p")["scores"]["top1"] == 1
    assert len(server.hits(path)) == 1


def test_a_key_is_never_restored_into_a_host():
    secrets = Secrets({"KEY": "eyJhbGci.eyJzdWIi.SflKxwRJ"})
    secrets.expand("${KEY}")
    assert secrets.restore_origin("https://${KEY}.a.example/") == "https://${KEY}.a.example/"


def test_a_variable_that_only_names_a_path_stays_in_replies(bench, server, monkeypatch):
    monkeypatch.setenv("WHERE", "organic_results")
    url = server.add("/search", {"organic_results": [{"url": "", "text": "alpha"}]})
    provider = search_provider(url, results="${WHERE}")
    bench.write([question("q", server.add("/source", "alpha"), "alpha")], {"p": provider})
    assert row(bench.json("run"), "p")["scores"]["full"] == 1


@pytest.mark.parametrize(
    "written",
    [
        {"subscriptionKey": "s3cr3t"},
        {"APIToken": "s3cr3t"},
        {"db_passwd": "s3cr3t"},
        {"apiKeys": ["s3cr3t"], "auth": {"user": "me", "value": "s3cr3t"}},
        {"PGPASSWORD": "a{B}$s3cr3t", "refreshtoken": "s3cr3t", "secret_key_base": "s3cr3t"},
        {"anything": "sk-s3cr3t0123456789abcdefgh"},
        ["curl", "-H", "Authorization: ApiKey s3cr3t", "-H", "Cookie: a=b; sid=s3cr3t"],
        ["curl", "-ume:s3cr3t", "-b", "sid=s3cr3t", "-x", "me:s3cr3t@proxy:80"],
        ["curl", "-u", "s3cr3t-as-the-user:", "https://s3cr3t-as-the-user@a.example/"],
        ["tool", "-token", "s3cr3t", "--password=a$s3cr3t"],
        ["curl", "-H", "Authorization: Bearer s3cr3t"],
        ["curl", "--header=X-Api-Key:s3cr3t"],
        ["curl", "-u", "me:s3cr3t"],
        ["curl", "-d", '{"q": "{query}", "apiKey": "s3cr3t"}'],
        ["sh", "-c", 'tool --token s3cr3t "$1"'],
        "https://me:s3cr3t@a.example/?q={query}",
        "https://a.example/?accessToken=s3cr3t&q={query}",
    ],
)
def test_a_literal_becomes_a_variable_and_is_sent_as_written(written):
    secrets = Secrets({})
    stored = secrets.hide_literals(written, "mine")
    assert "s3cr3t" not in str(stored)
    assert secrets.expand(stored) == written


def test_what_only_sounds_like_a_credential_is_left():
    written = {"sortKey": "publishedDate", "max_tokens": "5", "keyword": "x", "monkey": "y"}
    command = [
        "tool",
        "--no-auth",
        "notes.txt",
        "-c",
        "key = names[0]",
        "--token $TOKEN",
        "a@b.example",
    ]
    assert Secrets({}).hide_literals([written, command], "mine") == [written, command]


def logged_in(request):
    expected = "Basic " + base64.b64encode(f"bot:{PASSWORD}".encode()).decode()
    return "<p>alpha</p>" if request.headers.get("authorization") == expected else Response("", 401)


def leaky_workspace(bench, server, place):
    """Each `place` is a way in which a password could reach a run."""
    server.add("/source", logged_in if place in ("source", "mirror") else "<p>alpha</p>")
    with_login = server.base.replace("://", f"://bot:{PASSWORD}@")
    source = f"{with_login if place == 'source' else server.base}/source"
    provider = search_provider(server.add("/search", results("alpha")))
    tables = {"mirrors": {f"{server.base}/": f"{with_login}/"}} if place == "mirror" else {}
    if place == "body":
        provider["body"]["clientSecret"] = PASSWORD
    if place == ".env":
        script = "print('alpha', open('.env').read())"
        provider = {"kind": "search", "command": [sys.executable, "-c", script, "{query}"]}
    bench.write([question("q", source, "alpha", public=True)], {"p": provider}, **tables)
    (bench.root / ".env").write_text(f"UNNAMED={PASSWORD}" * (place == ".env"), encoding="utf-8")


def published(bench):
    reports = [bench("report", "--format", form, "-o", "-").output for form in ("html", "json")]
    with zipfile.ZipFile(bundle := bench.json("export")["bundle"]) as archive:
        files = [archive.read(name).decode("utf-8", "replace") for name in archive.namelist()]
    assert row(bench.json("grade", bundle), "p")["scores"]["full"] == 1
    return "".join([*reports, *files, bench("report", "--public", "-o", "-").output])


PASSWORD = "correct-7Hh2Xy-horse"
PLACES = ["source", "mirror", "body", ".env"]


@pytest.mark.parametrize("place", PLACES)
def test_a_password_is_used_but_never_kept(bench, server, place):
    leaky_workspace(bench, server, place)
    printed = bench("run").output + bench("verify", "--json").output
    assert TELLTALE not in printed + bench.stored_bytes().decode() + published(bench)


@pytest.mark.parametrize("place", PLACES)
def test_a_run_that_was_stored_with_one_is_scrubbed_on_its_way_out(bench, server, place):
    leaky_workspace(bench, server, place)
    with pytest.MonkeyPatch.context() as as_format_1:
        as_format_1.setattr("fetchbench.record.planning.FORMAT_VERSION", 1)
        for method in ("hide_literals", "take_login", "redact_output"):
            as_format_1.setattr(Secrets, method, lambda _, value, *__: value)
        bench("run")
    assert TELLTALE in bench.stored_bytes().decode()
    assert TELLTALE not in published(bench)
