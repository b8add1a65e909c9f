"""Gemini's generateContent."""

import re
from collections.abc import Sequence
from urllib.parse import quote

import jmespath

from fetchbench.providers.agent.conversation import (
    Conversation,
    Json,
    ToolCall,
    ToolResult,
    Turn,
    stopped_early,
)
from fetchbench.providers.agent.spec import BUILTIN
from fetchbench.providers.agent.trajectory import Shown, Step, Tokens
from fetchbench.providers.payloads import count, string, strings, table, tables

# These bill one fee a prompt for all its searches, and refuse the flag that mixes in functions.
_BEFORE_3 = re.compile(r"gemini-[12]\b")
_SEARCH_PAGE = "https://www.google.com/search"  # stands for a weather or time box, and is no source
_REDIRECT = "/grounding-api-redirect/"  # such a link hides its page, and its title is the site


class GeminiConversation(Conversation):
    BASE_URL = "https://generativelanguage.googleapis.com"
    BUILTIN_TOOLS = ("search",)
    BUILTIN_SHOWS = Shown(results=False, fetches=False, text=False, dates=False)
    BLOCKS_DOMAINS = False

    def from_user(self, text: str) -> Json:
        return {"role": "user", "parts": [{"text": text}]}

    def headers(self) -> dict[str, str]:
        return {"x-goog-api-key": self.spec.api_key} if self.spec.api_key else {}

    def path(self) -> str:
        return f"/v1beta/models/{quote(self.spec.model.removeprefix('models/'))}:generateContent"

    def body(self, calls_left: int) -> Json:
        body: Json = {"systemInstruction": {"parts": [{"text": self.spec.instructions}]}}
        tools: list[Json] = [{"googleSearch": {}}] if self.spec.search == BUILTIN else []
        config: Json = {}
        if self.tools:
            if tools and not _BEFORE_3.search(self.spec.model):
                config["includeServerSideToolInvocations"] = True
            if not calls_left:
                config["functionCallingConfig"] = {"mode": "NONE"}
            tools.append({"functionDeclarations": [tool.declaration for tool in self.tools]})
        body |= {"toolConfig": config, "tools": tools, "contents": self.messages}
        return {name: value for name, value in body.items() if value}

    def add(self, turn: Turn, results: Sequence[ToolResult]) -> None:
        parts = [{"functionResponse": _response(each)} for each in results]
        self.messages += [turn.message, {"role": "user", "parts": parts}]

    @staticmethod
    def read(data: Json) -> Turn | str:
        candidate = next(iter(tables(data.get("candidates"))), None)
        if candidate is None:
            blocked = jmespath.search("promptFeedback.blockReason", data)
            return f"the prompt was blocked: {blocked}" if blocked else ""
        parts = tables(jmespath.search("content.parts", candidate))
        grounding, finish = table(candidate.get("groundingMetadata")), candidate.get("finishReason")
        # Beside a function call, its own searches are told only as parts of the message.
        own_queries = strings(jmespath.search("[*].toolCall.args.queries[]", parts))
        queries = strings(grounding.get("webSearchQueries")) or own_queries
        pages = tables(jmespath.search("groundingChunks[*].web", grounding))
        links = [(string(page.get("uri")), string(page.get("title"))) for page in pages]
        links = [(url, site) for url, site in links if url and not url.startswith(_SEARCH_PAGE)]
        calls = (table(part["functionCall"]) for part in parts if "functionCall" in part)
        is_one_fee = _BEFORE_3.search(string(data.get("modelVersion")))
        return Turn(
            message={"role": "model", "parts": parts},
            text="".join(string(part.get("text")) for part in parts if not part.get("thought")),
            calls=tuple(
                ToolCall(string(call.get("id")), string(call.get("name")), call.get("args"))
                for call in calls
            ),
            steps=tuple(("", Step(kind="search", asked=(query,))) for query in queries),
            citations=tuple(url for url, _ in links if _REDIRECT not in url),
            cited_sites=tuple(site for url, site in links if _REDIRECT in url),
            tokens=_tokens(table(data.get("usageMetadata"))),
            billed_searches=len(queries[:1] if is_one_fee else queries),
            rejected="malformed function call" if finish == "MALFORMED_FUNCTION_CALL" else "",
            stopped=stopped_early(finish, ["STOP"], ["MAX_TOKENS"]),
        )


API = GeminiConversation


def _response(result: ToolResult) -> Json:
    response = {"error" if result.failed else "output": result.text}
    named = {"name": result.call.name, "response": response}
    return named | ({"id": result.call.id} if result.call.id else {})


def _tokens(usage: Json) -> Tokens | None:
    if "promptTokenCount" not in usage:
        return None
    return Tokens(
        input=count(usage["promptTokenCount"]) + count(usage.get("toolUsePromptTokenCount")),
        output=count(usage.get("candidatesTokenCount")) + count(usage.get("thoughtsTokenCount")),
        cache_read=count(usage.get("cachedContentTokenCount")),
    )
