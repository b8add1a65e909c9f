"""A preset is found by any natural spelling, and hands on the dates that its vendor gives."""

import json

import pytest

from fetchbench import InputError
from tests.presets.contract import CONTRACTS, call, call_preset, response, spec_of
from tests.workspaces import search_provider

DAY = "2026-11-02"


@pytest.mark.parametrize(
    ("written", "preset"),
    [
        ("youcom-search", "you-search"),
        ("You.com-fetch", "you-fetch"),
        ("ydc-answer-research", "you-answer-research"),
        ("bright-data-fetch", "brightdata-fetch"),
        ("serp_api_search", "serpapi-search"),
    ],
)
def test_other_spellings_name_the_same_preset(written, preset):
    assert spec_of({"use": written}) == spec_of({"use": preset})


@pytest.mark.parametrize(
    ("written", "hint"),
    [
        ("firecrawl-scrape", "Choose from: firecrawl-fetch, firecrawl-search."),
        ("jina-reader", "Choose from: jina-fetch, jina-search."),
        ("tavly-search", 'Did you mean "tavily-search"?'),
    ],
)
def test_an_unknown_name_is_not_steered_to_another_kind_of_api(written, hint):
    with pytest.raises(InputError) as raised:
        spec_of({"use": written})
    assert hint in str(raised.value)


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("Mon, 02 Nov 2026 08:00:00 GMT", "2026-11-02T08:00:00+00:00"),
        ("Nov 2, 2026", DAY),
        ("2 November 2026", DAY),
        *((same, same) for same in (DAY, f"{DAY}T08:00:00Z", "3 days ago", "Nov 2026")),
        (None, ""),
    ],
)
def test_iso_date(server, written, expected):
    url = server.add("/search", {"results": [{"url": "https://a.example/", "day": written}]})
    provider = search_provider(
        url, fields={"url": "url", "text": "url", "published": "iso_date(day)"}
    )
    assert call(spec_of(provider)).results[0].published == expected


@pytest.mark.parametrize(
    ("vendor", "field", "written"),
    [
        ("exa", "publishedDate", f"{DAY}T00:00:00.000Z"),
        ("tavily", "published_date", "Mon, 02 Nov 2026 08:00:00 GMT"),
        ("brave", "page_age", f"{DAY}T00:00:00"),
        ("you", "page_age", f"{DAY}T00:00:00"),
        ("perplexity", "date", DAY),
        ("parallel", "publish_date", DAY),
        ("serper", "date", "Nov 2, 2026"),
        ("serpapi", "date", "Nov 2, 2026"),
        ("jina", "date", "Nov 2, 2026"),
        ("valyu", "publication_date", DAY),
        ("kagi", "time", f"{DAY}T00:00:00Z"),
        ("searxng", "publishedDate", f"{DAY}T00:00:00"),
        ("keenable", "published_at", f"{DAY}T00:00:00Z"),
        ("octen", "time_published", f"{DAY}T00:00:00Z"),
        ("tinyfish", "date", "Nov 2, 2026"),
    ],
)
def test_a_results_date_is_read_and_never_graded(server, vendor, field, written):
    name, title = f"{vendor}-search", '"title":"Plans"'
    dated = CONTRACTS[name]["good"].replace(title, f'{title},"{field}":{json.dumps(written)}')
    [result] = call_preset(server, name, response(200, dated)).results
    assert result.published.startswith(DAY)
    assert "2026" not in result.graded_text


def test_brave_context_dates_its_results_in_a_table_of_their_own(server):
    pages = [{"url": f"https://{name}.example/", "snippets": ["x"]} for name in "abc"]
    ages = (["Monday, November 2, 2026", DAY, "53 days ago"], ["Monday, November 2, 2026"], None)
    sources = {page["url"]: {"age": age} for page, age in zip(pages, ages, strict=True)}
    body = json.dumps({"grounding": {"generic": pages}, "sources": sources})
    reply = call_preset(server, "brave-search-context", response(200, body))
    assert [result.published for result in reply.results] == [DAY, DAY, ""]


@pytest.mark.parametrize(
    ("link", "url"),
    [
        ("/goto?url=CAES", "https://www.google.com/goto?url=CAES"),
        ("/goto?url=https%3A%2F%2Fa.example%2F%3Fb%3D1", "https://a.example/?b=1"),
        (
            "https://a.example/url?q=https://b.example/",
            "https://a.example/url?q=https://b.example/",
        ),
    ],
)
def test_serpapi_links_through_google_can_be_read(server, link, url):
    body = json.dumps({"organic_results": [{"link": link}]})
    assert call_preset(server, "serpapi-search", response(200, body)).results[0].url == url


def test_a_reply_without_the_vendors_list_is_malformed(server):
    assert call_preset(server, "exa-search", response(200, '{"id":"1"}')).outcome == "failed"
