"""Each search preset sends what the vendor's SDK sends, and the SDK reads our contract's reply."""

from tests.oracles.oracle import STRICT, Oracle, each_profile, read_by_sdk_once_requests_agree
from tests.presets.contract import KEY, TEXT, URL


def exa(sdk, base, **options):
    options = {"contents": {"highlights": True}} | options
    [hit] = sdk.Exa(KEY, base_url=base).search("q", num_results=5, **options).results
    return hit.url, hit.title, *hit.highlights


def tavily(sdk, base, **options):
    client = sdk.TavilyClient(KEY, api_base_url=base)
    [hit] = client.search("q", max_results=5, include_usage=True, **options)["results"]
    return hit["url"], hit["title"], hit["content"]


def you(sdk, base, **options):
    options = {"count": 5, "extraction": None, "knowledge": None} | options
    [hit] = sdk.You(api_key_auth=KEY).search(query="q", server_url=base, **options).results.web
    return hit.url, hit.title, *hit.snippets


def perplexity(sdk, base, **options):
    search = sdk.Perplexity(api_key=KEY, base_url=base, **STRICT).search
    [hit] = search.create(query="q", max_results=5, search_context_size="high", **options).results
    return hit.url, hit.title, hit.snippet


def parallel(sdk, base, mode, **settings):
    reply = sdk.Parallel(api_key=KEY, base_url=base, **STRICT).search(
        objective="q",
        search_queries=["q"],
        mode=mode,
        advanced_settings={"max_results": 5} | settings,
    )
    [hit] = reply.results
    return hit.url, hit.title, *hit.excerpts


def linkup(sdk, base, **options):
    client = sdk.LinkupClient(KEY, base_url=f"{base}/v1")
    _image, hit = client.search("q", output_type="searchResults", max_results=5, **options).results
    return hit.url, hit.name, hit.content


def firecrawl(sdk, base, **options):
    [hit] = sdk.Firecrawl(api_key=KEY, api_url=base).search("q", limit=5, **options).web
    return hit.url, hit.title, hit.description


def valyu(sdk, base, **options):
    client = sdk.Valyu(KEY, base_url=f"{base}/v1")
    [hit] = client.search("q", search_type="web", max_num_results=5, **options).results
    return hit.url, hit.title, hit.content


def serpapi(sdk, base, **options):
    client = sdk.Client(api_key=KEY)
    client.BASE_DOMAIN = base
    [hit] = client.search(engine="google", q="q", **options)["organic_results"]
    return hit["link"], hit["title"], hit["snippet"]


def kagi(sdk, base, **options):
    client = sdk.ApiClient(sdk.Configuration(host=f"{base}/api/v1", access_token=KEY))
    asked = sdk.SearchRequest(query="q", limit=5, **options)
    [hit] = sdk.SearchApi(client).search(asked).data.search
    return hit.url, hit.title, hit.snippet


def keenable(sdk, base, **options):
    [hit] = sdk.Keenable(KEY, base_url=base).search("q", **options).results
    return hit.url, hit.title, hit.snippet


def octen(sdk, base, **options):
    highlight = sdk.HighlightOptions(enable=True, max_tokens=512)
    options = {name: sdk.FullContentOptions(**value) for name, value in options.items()}
    search = sdk.Octen(api_key=KEY, base_url=base).search
    [item] = search.search(query="q", count=5, highlight=highlight, **options).results
    hit = sdk.models.search.SearchResult(**item)
    return hit.url, hit.title, hit.highlight


def tinyfish(sdk, base):
    [hit] = sdk.TinyFish(api_key=KEY, base_url=base).search.query("q").results
    return hit.url, hit.title, hit.snippet


def nimble(sdk, base, **options):
    client = sdk.Nimble(api_key=KEY, base_url=base, **STRICT)
    [hit] = client.search(query="q", max_results=5, **options).results
    return hit.url, hit.title, hit.content


def tiers(option, **values):
    return {profile: {option: value} for profile, value in values.items()}


LIVE_TEXT = {"highlights": True, "text": True, "max_age_hours": 0}
HIGHLIGHTS = {"extraction": {"extraction_mode": "highlights"}}
FULL_PAGE = {"extraction_mode": "full_page", "extraction_source": "fetch"}
WHOLE_PAGE = {"formats": ["markdown"], "max_age": 0, "only_main_content": False}
SCRAPE_DEFAULTS = (
    *("skipTlsVerification", "removeBase64Images", "fastMode", "blockAds", "storeInCache"),
    "mobile",
)

ORACLES = [
    Oracle(
        "exa-search",
        "exa_py",
        exa,
        tiers("type", default="auto", fast="lite")
        | {"best": {"type": "deep", "contents": LIVE_TEXT}},
    ),
    Oracle(
        "tavily-search",
        "tavily",
        tavily,
        tiers("search_depth", default="basic", fast="fast")
        | {"best": {"search_depth": "advanced", "include_raw_content": "markdown"}},
    ),
    Oracle(
        "you-search",
        "youdotcom",
        you,
        {"default": {}},
        sdk_adds=("language", "crawl_timeout"),
    ),
    Oracle(
        "you-search",
        "youdotcom",
        you,
        {
            "5+5": HIGHLIGHTS,
            "20+20": HIGHLIGHTS | {"count": 20},
            "best": {"extraction": FULL_PAGE, "crawl_timeout": 60},
        },
        sdk_adds=("language",),
    ),
    Oracle(
        "perplexity-search",
        "perplexity",
        perplexity,
        tiers("search_type", default="web", fast="fast", best="web"),
    ),
    Oracle(
        "parallel-search",
        "parallel",
        parallel,
        tiers("mode", default="advanced", fast="fast")
        | {"best": {"mode": "advanced", "fetch_policy": {"max_age_seconds": 600}}},
    ),
    Oracle(
        "linkup-search",
        "linkup",
        linkup,
        tiers("depth", default="standard", fast="fast", best="deep"),
    ),
    Oracle(
        "firecrawl-search",
        "firecrawl",
        firecrawl,
        tiers("highlights", default=True, fast=False)
        | {"best": {"highlights": True, "scrape_options": WHOLE_PAGE}},
        sdk_adds=("origin", *(f"scrapeOptions.{name}" for name in SCRAPE_DEFAULTS)),
    ),
    Oracle(
        "valyu-search",
        "valyu",
        valyu,
        {"default": {}, "fast": {"fast_mode": True}, "best": {"response_length": "max"}},
    ),
    Oracle("serpapi-search", "serpapi", serpapi, {"default": {}, "best": {"no_cache": True}}),
    Oracle(
        "kagi-search", "openapi_client", kagi, {"default": {}, "best": {"extract": {"count": 5}}}
    ),
    Oracle(
        "keenable-search",
        "keenable",
        keenable,
        tiers("mode", default="pro", fast="realtime")
        | {"best": {"mode": "pro", "snippet_max_length": 10_000}},
        we_add=("max_results", "disable_cards"),
    ),
    Oracle(
        "octen-search",
        "octen",
        octen,
        {"default": {}, "best": {"full_content": {"enable": True, "max_tokens": 2048}}},
    ),
    # Under any host but its own, the SDK uses another path.
    Oracle("tinyfish-search", "tinyfish", tinyfish, paths=("/v1/search", "/")),
    Oracle(
        "nimble-search",
        "nimble_python",
        nimble,
        tiers("search_depth", default="standard", fast="lite")
        | {"best": {"search_depth": "standard", "full_content": True}},
    ),
]


@each_profile(ORACLES)
def test_search(server, oracle, profile):
    assert read_by_sdk_once_requests_agree(server, oracle, profile) == (URL, "Plans", TEXT)
