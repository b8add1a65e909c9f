"""The settings that presets are written in, as a user's own provider would use them."""

import base64

import pytest

from fetchbench import InputError
from fetchbench.config.secrets import Secrets
from fetchbench.providers.call import Task
from fetchbench.providers.http.call import rebased
from fetchbench.providers.mapping.events import read_stream
from fetchbench.providers.mapping.paths import search
from tests.loopback import Response
from tests.presets.contract import KEY, call, call_preset, spec_of, text_of
from tests.workspaces import fetch_provider, question, results, row, search_provider, unwrapped


@pytest.mark.parametrize(
    ("path", "data", "expected"),
    [
        ("interleave(a, b)", {"a": [1, 2, 3], "b": [9]}, [1, 9, 2, 3]),
        ("interleave(a, b)", {"b": [9]}, [9]),
        ("interleave(a, b)", {}, None),
        ("split(a, ' | ')", {"a": ["x | y", "z"]}, [["x", "y"], ["z"]]),
        ("distinct(a)", {"a": ["x", "y", "x"]}, ["x", "y"]),
        (
            "unpack(a)",
            {"a": ['{"seats": 5, "v": 3.10}', "[1] x"]},
            ["seats: 5", "v: 3.10", "[1] x"],
        ),
        ("unpack(a)", {"a": {"plan": {"tags": ["é", True]}}}, ["tags: é", "tags: true"]),
        ("tagged(a, 'u')", {"a": 'x<u>{"n": 1}</u><u>two</u><u>open'}, [{"n": 1}, "two"]),
        ("header('X-Cache')", None, "HIT"),
    ],
)
def test_functions(path, data, expected):
    assert search(path, data, {"x-cache": "HIT"}) == expected


@pytest.mark.parametrize(
    "body",
    [
        b'data: {"d":"a"}\n\ndata: {"d":" b"}\n\ndata: [DONE]\n\n',
        b'\xef\xbb\xbf: ping\r\n\r\nevent: x\r\ndata:{"d":"a b"}\r\n\r\ndata: [DONE]',
        b'data: {"d":"a"}\ndata: {"d":" b"}\ndata: [DONE]\n',
        b'data: {"d":\ndata: "a b"}\n\ndata:\n\ndata: [DONE]\n\n',
    ],
)
def test_a_stream_reads_the_same_however_it_is_framed(body):
    stream = read_stream(body, "d")
    assert (stream["text"], stream["done"]) == ("a b", True)


@pytest.mark.parametrize(
    ("base_url", "expected"),
    [
        ("http://mine.example:81/", "http://mine.example:81/v1/find?a=1"),
        ("http://mine.example/exa", "http://mine.example/exa/v1/find?a=1"),
        ("http://mine.example/v1", "http://mine.example/v1/find?a=1"),
        ("http://mine.example/v", "http://mine.example/v/v1/find?a=1"),
    ],
)
def test_base_url_replaces_the_scheme_and_host(base_url, expected):
    assert rebased("https://api.example/v1/find?a=1", base_url) == expected


def test_web_and_news_take_turns(server):
    lists = {name: [{"url": f"{name}{n}"} for n in (1, 2, 3)] for name in ("web", "news")}
    reply = call_preset(server, "you-search", {"results": lists}, profile="20+20")
    assert [result.url for result in reply.results[:5]] == [
        "web1",
        "news1",
        "web2",
        "news2",
        "web3",
    ]
    assert server.requests[0].json["count"] == 20


def test_a_pdf_is_asked_for_as_bytes_and_decoded(server):
    encoded = {"httpResponseBody": base64.b64encode(b"%PDF-1.4 \xff\xfe").decode()}
    reply = call_preset(server, "zyte-fetch", encoded, Task(url="https://a.example/b.PDF?v=2"))
    assert server.requests[0].json.keys() == {"url", "httpResponseBody"}
    assert reply.document.body == b"%PDF-1.4 \xff\xfe"


@pytest.mark.parametrize(
    ("name", "reply"),
    [
        ("scrapfly-fetch", {"result": {"format": "binary", "content": "JVBERi0x"}}),
        ("oxylabs-fetch", {"results": [{"content": "JVBERi0x"}]}),
    ],
)
def test_a_pdf_may_come_in_the_field_that_holds_text(server, name, reply):
    assert call_preset(server, name, reply).document.body == b"%PDF-1"


@pytest.mark.parametrize(("own", "cost"), [({}, 0.00495), ({"price": 0.1}, None)])
def test_a_presets_credits_are_priced_unless_the_user_gives_a_price(server, own, cost):
    page = {"data": {"markdown": "Text", "metadata": {"creditsUsed": 5}}}
    assert call_preset(server, "firecrawl-fetch", page, **own).cost == pytest.approx(cost)


def test_a_url_in_the_path_keeps_its_query_and_loses_its_fragment(server):
    call_preset(server, "jina-fetch", {}, Task(url="https://a.example/b?c=1&d=%20#e"))
    assert server.requests[0].target == "/https://a.example/b?c=1&d=%20"


@pytest.mark.parametrize(("rate", "cost"), [({}, None), ({"credit_price": 0.25}, 1.25)])
def test_credits_are_a_cost_only_at_the_users_rate(server, rate, cost):
    page = Response("Text", headers={"Spb-cost": "5"})
    assert call_preset(server, "scrapingbee-fetch", page, **rate).cost == cost


@pytest.mark.parametrize("reported", ["free", -1, True, {"usd": 1}, "nan", None])
def test_a_cost_that_is_no_amount_is_unknown(server, reported):
    url = server.add("/", {"text": "Text", "cost": reported})
    assert call(spec_of(fetch_provider(url, cost="cost"))).cost is None


def test_basic_auth_is_sent_and_never_stored(bench, server):
    url = server.add("/find", results("Pro costs $20."))
    provider = search_provider(url, basic_auth={"user": "ann", "password": "p@ss:w/rd"})
    bench.write([question("pro", server.add("/", "<p>Pro costs $20.</p>"), "$20")], {"p": provider})
    bench("run")
    sent = server.hits("/find")[0].headers["Authorization"].removeprefix("Basic ")
    assert base64.b64decode(sent) == b"ann:p@ss:w/rd"
    assert not any(part in bench.stored_bytes() for part in (sent.encode(), b"p@ss", b"p%40ss"))


def test_an_optional_key_is_sent_only_when_it_is_set():
    keyless = spec_of({"use": "jina-fetch"})
    assert "Authorization" not in keyless.headers
    assert not keyless.unset_variables(Secrets({}))
    keyed = spec_of({"use": "jina-fetch"}, {"JINA_API_KEY": KEY})
    assert keyed.headers["Authorization"] == f"Bearer {KEY}"


def test_an_unset_key_goes_by_its_first_name():
    assert spec_of({"use": "brave-search"}).unset_variables(Secrets({})) == ["BRAVE_API_KEY"]


def test_overrides_merge_and_without_removes():
    changes = {"body": {"category": "news"}, "headers": {"X-API-KEY": "${MINE}"}}
    spec = spec_of({"use": "exa-search", "profile": "fast", "without": "body.contents"} | changes)
    assert spec.body == {
        "query": "{query}",
        "type": "lite",
        "numResults": "{count}",
        "category": "news",
    }
    assert (spec.headers, spec.changed) == ({"X-API-KEY": "${MINE}"}, ("body",))


def test_a_users_signal_goes_before_the_presets(server):
    mine = {"signals": [{"status": 432, "means": "failed"}]}
    outcomes = [
        call_preset(server, "tavily-search", Response({}, status), **mine).outcome
        for status in (432, 433)
    ]
    assert outcomes == ["failed", "no_credit"]


@pytest.mark.parametrize("said", ["Limit Überschritten", "LIMIT überschritten"])
def test_a_signals_words_match_in_any_case_and_alphabet(server, said):
    mine = [{"contains": "Limit Überschritten", "means": "no_credit"}]
    assert (
        call_preset(server, "exa-search", Response(said, 400), signals=mine).outcome == "no_credit"
    )


def test_a_failure_inside_a_200_is_given_in_the_vendors_words(server):
    statuses = [{"status": "error", "error": {"tag": "CRAWL_TIMEOUT"}}]
    reply = call_preset(server, "exa-fetch", {"requestId": "1" * 200, "statuses": statuses})
    assert (reply.reason, text_of(reply)) == ("HTTP 200: CRAWL_TIMEOUT", "")


@pytest.mark.parametrize(
    ("fields", "body", "outcome"),
    [
        ({"text": "text"}, '{"message": "Invalid API key"}', "bad_key"),
        ({"text": "text"}, '{"text": "", "detail": "Insufficient credits"}', "no_credit"),
        ({"text": "text"}, '{"text": "", "title": "Insufficient credits"}', "answered"),
        ({"text": "text"}, "Insufficient credits", "no_credit"),
        ({"text": "text"}, '{"text": "Invalid API key"}', "answered"),
        ({}, '{"error": "Insufficient credits"}', "no_credit"),
        ({}, '{"error": "as the page itself has it"}', "answered"),
        ({}, "Insufficient credits: what this error means", "answered"),
    ],
)
def test_an_account_fault_inside_a_200_needs_no_signal(server, fields, body, outcome):
    server.routes["*"] = Response(body.encode())
    settings = {"kind": "fetch", "url": server.base + "/?u={url}", "fields": fields}
    assert call(spec_of(settings)).outcome == outcome


def test_the_vendors_pace_holds_only_for_its_own_host():
    firecrawl, own = {"use": "firecrawl-fetch"}, {"base_url": "https://crawl.example"}
    tables = (firecrawl, firecrawl | own, firecrawl | own | {"per_minute": 60})
    assert [spec_of(table).per_minute for table in tables] == [10, None, 60]


OWN = fetch_provider("https://a.example/")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"use": "exa"}, "Choose from: exa-answer, exa-fetch, exa-search."),
        ({"use": "exa-search", "profile": "top"}, "Choose from: default, fast, best."),
        ({"use": "exa-search", "without": ["body.content"]}, 'Did you mean "contents"?'),
        ({"use": "exa-search", "without": ["url.a.b"]}, "which the preset does not set"),
        ({"use": "exa-search", "headers": "x"}, '"headers" must be a table'),
        (OWN | {"cost": "usage.["}, '"cost" is not a valid JMESPath'),
        (OWN | {"cached": "headers('a')"}, "Unknown function: headers()"),
        (OWN | {"credit_price": 1}, '"credit_price" needs "credits"'),
        (OWN | {"basic_auth": {"name": "a"}}, "Use: user, key, password."),
        (OWN | {"for_pdf": {"params": "a"}}, '"for_pdf.params" must be a table'),
        (OWN | {"lookup": {"url": "https://a.example/"}}, "a call of two steps needs"),
    ],
)
def test_mistakes_name_their_remedy(settings, message):
    with pytest.raises(InputError) as raised:
        spec_of(settings)
    assert message in str(raised.value)


@pytest.fixture
def hosted(server, monkeypatch):
    monkeypatch.setenv("TAVILY_API_KEY", KEY)
    server.add("/search", {"results": []})
    return {"use": "tavily-search", "base_url": server.base}


def test_a_long_question_is_flagged_first_and_sent_whole(bench, server, hosted):
    source, long = server.add("/", "<p>Pro costs $20.</p>"), "Why? " * 300 + "?"
    asked = [question("long", source, "$20", question=long), question("short", source, "$20")]
    bench.write(asked, {"tavily": hosted})
    flag = "too long for its cap of 1,500 characters: long. Sent whole"
    assert flag in unwrapped(bench("run", "--dry-run").stdout)
    assert flag in bench.json("run", "--dry-run")["providers"][0]["warning"]
    assert not server.requests
    assert flag in bench("run").stderr
    assert flag in row(bench.json("grade"), "tavily")["notes"][0]
    assert long in [request.json["query"] for request in server.hits("/search")]


@pytest.mark.parametrize(
    ("other", "warning"),
    [
        ({}, None),
        ({"profile": "best"}, "mixes profiles (default: a; best: b)"),
        ({"body": {"topic": "news"}}, "(default: a; default with its body changed: b)"),
    ],
)
def test_a_board_that_mixes_profiles_says_so(bench, server, hosted, other, warning):
    asked = [question("pro", server.add("/", "<p>Pro costs $20.</p>"), "$20")]
    warnings = bench.write(asked, {"a": hosted, "b": hosted | other}).json("run")["warnings"]
    said = [each for each in warnings if "profiles" in each]
    assert [warning in each for each in said] == ([True] if warning else [])
