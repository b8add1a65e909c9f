"""Each answer preset sends what the vendor's SDK sends, and the SDK reads our contract's reply."""

from tests.oracles.oracle import STRICT, Oracle, each_profile, read_by_sdk_once_requests_agree
from tests.presets.contract import KEY, TEXT, URL


def perplexity(sdk, base, **options):
    client = sdk.Perplexity(api_key=KEY, base_url=base, **STRICT)
    reply = client.responses.create(input="q", **options)
    return reply.output_text, reply.output[0].results[0].url


def exa(sdk, base, **options):
    reply = sdk.Exa(KEY, base_url=base).answer("q", **options)
    return reply.answer, reply.citations[0].url


def tavily(sdk, base, depth):
    client = sdk.TavilyClient(KEY, api_base_url=base)
    reply = client.search("q", search_depth=depth, include_answer=depth, include_usage=True)
    return reply["answer"], reply["results"][0]["url"]


def linkup(sdk, base, **options):
    client = sdk.LinkupClient(KEY, base_url=f"{base}/v1")
    options |= {"output_type": "sourcedAnswer", "include_inline_citations": False}
    reply = client.search("q", **options)
    return reply.answer, reply.sources[0].url


def you(sdk, base):
    reply = sdk.You(api_key_auth=KEY).answer(query="q", server_url=base)
    return reply.answer, reply.citations[0].source


def you_research(sdk, base, effort):
    reply = sdk.You(api_key_auth=KEY).research(input="q", research_effort=effort, server_url=base)
    return reply.output.content, reply.output.sources[0].url


def parallel(sdk, base, **reasoning):
    """The vendor points its users to OpenAI's SDK."""
    client = sdk.OpenAI(api_key=KEY, base_url=f"{base}/v1", max_retries=0)
    reply = client.responses.create(model="parallel", input="q", reasoning=reasoning)
    [part] = reply.output[-1].content
    return part.text, part.annotations[0].url


def tiers(option, *values):
    return {p: {option: v} for p, v in zip(("default", "best", "fast"), values, strict=False)}


SEARCH = {"type": "web_search"}
SONAR = {"model": "perplexity/sonar", "tools": [SEARCH], "tool_choice": SEARCH}

ORACLES = [
    Oracle(
        "perplexity-answer",
        "perplexity",
        perplexity,
        tiers("effort", "fast", "xhigh", "fast") | {"sonar": SONAR},
        paths=("/v1/responses", "/v1/agent"),  # two names for one endpoint
    ),
    Oracle("exa-answer", "exa_py", exa, {"default": {}, "best": {"model": "exa-pro"}}),
    Oracle("tavily-answer", "tavily", tavily, tiers("depth", "basic", "advanced")),
    Oracle("linkup-answer", "linkup", linkup, tiers("depth", "standard", "deep", "fast")),
    Oracle("you-answer", "youdotcom", you),
    Oracle(
        "you-answer-research",
        "youdotcom",
        you_research,
        tiers("effort", "standard", "exhaustive", "lite"),
    ),
    Oracle("parallel-answer", "openai", parallel, tiers("effort", "medium", "high", "low")),
]


@each_profile(ORACLES)
def test_answer(server, oracle, profile):
    answer, cited = read_by_sdk_once_requests_agree(server, oracle, profile)
    assert (answer[: len(TEXT)], cited) == (TEXT, URL)
