"""Each vendor's own SDK accepts our loopback models' replies, and the tools that we declare."""

import pytest

from tests.lanes import models
from tests.lanes.models import APIS, Scene, says, searches

URL = "https://harbor.example/pricing"
REPLY_TYPES = {
    "chat": ("openai.types.chat", "ChatCompletion"),
    "responses": ("openai.types.responses", "Response"),
    "anthropic": ("anthropic.types", "Message"),
    "gemini": ("google.genai.types", "GenerateContentResponse"),
}
TOOL_TYPES = {
    "chat": ("openai.types.chat", "ChatCompletionFunctionToolParam"),
    "responses": ("openai.types.responses", "ToolParam"),
    "anthropic": ("anthropic.types", "ToolUnionParam"),
    "gemini": ("google.genai.types", "Tool"),
}
SEARCH = {"type": "search", "queries": ["a"], "sources": [{"type": "url", "url": URL}]}
COUNTERS = {"web_search_requests": 1, "web_fetch_requests": 0}
REPLIES = [
    *((api, says(api, "<answer>$12</answer>")) for api in APIS),
    *((api, searches(api)) for api in APIS),
    *((api, says(api, calls=[("search", '{"query": ')])) for api in ("chat", "responses")),
    ("responses", models.response(status="failed")),
    ("responses", models.response(models.web_search_call(SEARCH), models.output_text("A", URL))),
    ("responses", models.response(models.web_search_call({"type": "open_page"}, "failed"))),
    ("anthropic", models.message(models.server_search("a", "q"), stop="pause_turn")),
    ("anthropic", models.message(models.server_results("a", URL), server_tool_use=COUNTERS)),
    ("anthropic", models.message(models.server_results("a", error="too_many_requests"))),
    ("anthropic", models.message(*models.server_fetch("f", URL, "A"), models.text_block("A", URL))),
    ("gemini", models.grounded("A", ["q"], (URL, "harbor.example"))),
]


@pytest.mark.parametrize(("api", "reply"), REPLIES)
def test_the_sdk_accepts_the_reply(api, reply):
    module, name = REPLY_TYPES[api]
    getattr(pytest.importorskip(module), name).model_validate(reply)


def ask_with_the_sdk(api, base_url):
    if api == "gemini":
        genai = pytest.importorskip("google.genai")
        options = {"base_url": base_url, "api_version": "v1beta"}
        with genai.Client(api_key="sk-test", http_options=options) as client:
            return client.models.generate_content(model="m", contents="?")
    hello = [{"role": "user", "content": "?"}]
    if api == "anthropic":
        client = pytest.importorskip("anthropic").Anthropic(base_url=base_url, api_key="sk-test")
        return client.messages.create(model="m", max_tokens=1, messages=hello)
    client = pytest.importorskip("openai").OpenAI(base_url=base_url, api_key="sk-test")
    if api == "chat":
        return client.chat.completions.create(model="m", messages=hello)
    return client.responses.create(model="m", input=hello)


@pytest.mark.parametrize("api", APIS)
def test_base_url_and_api_key_mean_what_they_do_to_the_sdk(api, bench, server):
    server.routes[models.PATHS[api]] = says(api, "A")
    ask_with_the_sdk(api, models.lane(server, api)["base_url"])
    Scene(bench, server).run(api, says(api, "A"), api_key="sk-test")
    theirs, ours = server.hits(models.PATHS[api])
    for header in ("authorization", "x-goog-api-key", "anthropic-version"):
        assert ours.headers[header] == theirs.headers[header]


@pytest.mark.parametrize(
    ("api", "search"), [*((api, "web") for api in APIS), *((api, "builtin") for api in APIS[1:])]
)
def test_the_sdk_accepts_our_tools(api, search, bench, server):
    module, name = TOOL_TYPES[api]
    tool_type = getattr(pytest.importorskip(module), name)
    adapter = pytest.importorskip("pydantic").TypeAdapter(tool_type)
    scene = Scene(bench, server)
    scene.run(api, says(api, "A"), search=search)
    (tool,) = scene.sent(api)[0]["tools"]
    adapter.validate_python(tool)
