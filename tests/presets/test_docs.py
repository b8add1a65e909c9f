"""Context7's two steps, DeepWiki's tool, and the docs board."""

import pytest

from fetchbench.boards.docs import is_right_library
from fetchbench.model import Question
from tests.loopback import Response
from tests.presets.contract import KEY, TEXT, call, response, spec_of, text_of
from tests.workspaces import question, row, unwrapped

LOOKUP, CONTEXT = "/api/v2/libs/search", "/api/v2/context"
FOUND = {"results": [{"id": "/harbor/quill", "description": "decoy"}, {"id": "/other/quill"}]}


def ask_context7(server, lookup, context, **settings):
    server.routes |= {LOOKUP: lookup, CONTEXT: context}
    table = {"use": "context7-docs", "base_url": server.base} | settings
    return call(spec_of(table, {"CONTEXT7_API_KEY": KEY}))


def test_context7_looks_the_library_up_and_then_asks(server):
    docs = response(200, f"Source: https://code.example/2024\n\n{TEXT}")
    reply = ask_context7(server, FOUND, docs)
    assert [(r.method, r.path, r.params) for r in server.requests] == [
        ("GET", LOOKUP, {"libraryName": "quill", "query": "q"}),
        ("GET", CONTEXT, {"libraryId": "/harbor/quill", "query": "q"}),
    ]
    assert {r.headers["Authorization"] for r in server.requests} == {f"Bearer {KEY}"}
    assert (text_of(reply), reply.resolved) == (TEXT, "/harbor/quill")


@pytest.mark.parametrize(
    ("lookup", "context", "outcome", "requests"),
    [
        ({"results": []}, TEXT, "answered", 1),
        (FOUND, "", "answered", 2),
        (Response({"error": "invalid_api_key"}, 401), TEXT, "bad_key", 1),
        (Response({"error": "x"}, 402), TEXT, "no_credit", 1),
        ("<h1>Maintenance</h1>", TEXT, "failed", 1),
        (FOUND, Response({"error": "x"}, 429), "rate_limited", 2),
        (FOUND, Response({"error": "library_not_finalized"}, 202), "failed", 2),
        (FOUND, Response({"error": "library_not_found"}, 404), "failed", 2),
        (FOUND, Response({"redirectUrl": "/harbor/again"}, 301), "failed", 3),
    ],
)
def test_context7s_empty_replies_and_errors(server, lookup, context, outcome, requests):
    reply = ask_context7(server, lookup, context)
    assert (reply.outcome, text_of(reply), len(server.requests)) == (outcome, "", requests)


def test_a_renamed_library_is_asked_for_by_its_new_id(server):
    def context(request):
        moved = Response({"error": "library_redirected", "redirectUrl": "/tide/quill"}, 301)
        return TEXT if request.params["libraryId"] == "/tide/quill" else moved

    reply = ask_context7(server, FOUND, context)
    assert (text_of(reply), reply.resolved) == (TEXT, "/tide/quill")


def test_a_pinned_library_needs_no_lookup(server):
    assert text_of(ask_context7(server, FOUND, TEXT, profile="pinned")) == TEXT
    assert [request.params["libraryId"] for request in server.requests] == ["/harbor/quill"]


@pytest.mark.parametrize(
    ("resolved", "library", "repo", "right"),
    [
        ("/Encode/httpx/v0.28", "httpx", "encode/httpx", True),
        ("/projectdiscovery/httpx", "httpx", "encode/httpx", False),
        ("/websites/python-httpx", "httpx", "encode/httpx", True),
        ("/websites/nextjs", "Next.js", "vercel/next.js", True),
        ("/websites/preactjs", "react", "facebook/react", False),
        ("/apache/httpd", "apache httpd", None, True),
        ("/psf/requests", "httpx", None, False),
    ],
)
def test_the_right_library(resolved, library, repo, right):
    asked = Question(id="a", question="q", library=library, repo=repo)
    assert is_right_library(resolved, asked) == right


def test_a_wrong_library_is_reported_apart_from_a_missing_fact(bench, server):
    ids = {"hit": "/harbor/hit", "thin": "/harbor/thin", "astray": "/other/thing", "unknown": None}
    source = server.add("/", f"<p>{TEXT}</p>")
    server.add(LOOKUP, lambda r: {"results": [{"id": ids[r.params["libraryName"]]}]})
    server.add(CONTEXT, lambda r: TEXT if r.params["libraryId"] == "/harbor/hit" else "Hello.")
    asked = [question(id, source, "$20", library=id, repo=f"harbor/{id}") for id in ids]
    provider = {"use": "context7-docs", "base_url": server.base}
    bench.write([*asked, question("no-library", source, "$20")], {"c7": provider})
    graded = row(bench.json("run"), "c7", "docs")
    assert (graded["n"], graded["answered"], graded["scores"]["full"]) == (4, 4, 0.25)
    assert graded["missed"] == {"wrong_library": 1, "no_library": 1, "missing_fact": 1}
    assert graded["wrong_libraries"] == {"astray": "/other/thing"}
    assert "missed 1 in the wrong library" in unwrapped(bench("grade").stdout)
    assert "/other/thing (the wrong one)" in bench("explain", "latest", "astray").stdout


def test_a_wrong_resolved_path_is_no_measure_until_it_is_mended(bench, server):
    server.routes |= {LOOKUP: FOUND, CONTEXT: TEXT}
    asked = [question("pro", server.add("/", f"<p>{TEXT}</p>"), "$20", library="quill")]
    provider = {"use": "context7-docs", "base_url": server.base}
    bench.write(asked, {"c7": provider | {"resolved": "hits[0].id"}})
    reason = row(bench.json("run", exit=1), "c7", "docs")["reason"]
    assert 'resolved = "hits[0].id" finds nothing in any reply' in reason
    resumed = bench.write(asked, {"c7": provider}).json("run", "--resume", "latest")
    assert row(resumed, "c7", "docs")["scores"]["full"] == 1


def test_a_lookup_that_truly_finds_nothing_is_measured(bench, server):
    server.routes[LOOKUP] = {"results": []}
    asked = [question("pro", server.add("/", f"<p>{TEXT}</p>"), "$20", library="quill")]
    bench.write(asked, {"c7": {"use": "context7-docs", "base_url": server.base}})
    assert row(bench.json("run"), "c7", "docs")["missed"]["no_library"] == 1


def mcp_server(tool, answer):
    def respond(request):
        if request.method != "POST":
            return Response("", 405)
        message = request.json
        if "id" not in message:
            return Response("", 202)
        greeting = {"protocolVersion": "2025-06-18", "serverInfo": {"name": "a", "version": "1"}}
        results = {
            "initialize": lambda: greeting | {"capabilities": {"tools": {}}},
            "tools/list": lambda: {"tools": [{"name": tool, "inputSchema": {"type": "object"}}]},
            "tools/call": lambda: {
                "content": [{"type": "text", "text": answer(message["params"])}]
            },
        }
        envelope = {"jsonrpc": "2.0", "id": message["id"]}
        if message["method"] not in results:
            return envelope | {"error": {"code": -32601, "message": "Method not found"}}
        return envelope | {"result": results[message["method"]]()}

    return respond


@pytest.mark.parametrize("tool", ["ask_wiki_question", "ask_question"])
def test_deepwiki_under_either_name_of_its_tool(bench, server, tool):
    pytest.importorskip("mcp")
    said = {
        "a/good": TEXT,
        "a/empty": "",
        "a/absent": f"Repository not found. {TEXT}",
        "a/broken": f"Error processing question: {TEXT}",
        "a/unfetched": f"Error fetching wiki: {TEXT}",
    }

    def answer(params):
        assert (params["name"], params["arguments"]["question"][:10]) == (tool, "What about")
        return said[params["arguments"]["repoName"]]

    server.add("/mcp", mcp_server(tool, answer))
    source = server.add("/", f"<p>{TEXT}</p>")
    asked = [question(repo[2:], source, "$20", repo=repo) for repo in said]
    bench.write(asked, {"wiki": {"use": "deepwiki-docs", "base_url": server.base}})
    graded = row(bench.json("run"), "wiki", "docs")
    assert (graded["n"], graded["answered"], graded["scores"]["full"]) == (5, 2, 0.2)


def test_a_key_with_no_library_is_told_what_it_lacks(bench, server):
    table = {"use": "context7-docs", "base_url": server.base}
    asked = question("a", server.add("/page", "<p>It is $12.</p>"), "$12")
    bench.write([asked], {"docs": table})
    (bench.root / ".env").write_text(f"CONTEXT7_API_KEY={KEY}\n")
    said = bench("providers", "check", "docs", exit=2).stderr
    assert "Give a question and --library" in unwrapped(said)
    reason = row(bench.json("run", exit=1), "docs", "docs")["reason"]
    assert "only questions with a `library`" in reason
