"""Anthropic's Messages API."""

from collections.abc import Sequence
from typing import Any, Literal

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
from fetchbench.providers.agent.trajectory import Step, Tokens, results_in
from fetchbench.providers.payloads import count, string, strings, table, tables
from fetchbench.providers.reply import Result

_VERSION = "2026-10-21"
_MAX_TOKENS = 8192
_USUAL_STOPS = ("end_turn", "tool_use", "pause_turn", "stop_sequence")
_CUT_OFF = ("max_tokens", "model_context_window_exceeded")
_KINDS: dict[str, Literal["search", "fetch"]] = {"web_search": "search", "web_fetch": "fetch"}


class AnthropicConversation(Conversation):
    BASE_URL = "https://api.anthropic.com"
    BUILTIN_TOOLS = ("search", "fetch")

    def headers(self) -> dict[str, str]:
        """The SDK sends the key as a bearer token, and older gateways know only `x-api-key`."""
        key = {"x-api-key": self.spec.api_key} if self.spec.api_key else {}
        return super().headers() | key | {"anthropic-version": _VERSION}

    def path(self) -> str:
        return "/v1/messages"

    def body(self, calls_left: int) -> Json:
        spec = self.spec
        body: Json = {"model": spec.model, "max_tokens": _MAX_TOKENS, "system": spec.instructions}
        tools: list[Json] = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
            for tool in self.tools
        ]
        tools += [
            self._builtin(name, calls_left)
            for name, choice in (("web_search", spec.search), ("web_fetch", spec.fetch))
            if choice == BUILTIN
        ]
        if tools:
            body["tools"] = tools
            if not calls_left:
                body["tool_choice"] = {"type": "none"}
        return body | {"messages": self.messages}

    def _builtin(self, name: str, calls_left: int) -> Json:
        """Called directly, or code written by the model would filter the results out of sight."""
        tool: Json = {"type": f"{name}_20260318", "name": name, "allowed_callers": ["direct"]}
        tool["max_uses"] = max(1, calls_left)
        if self.spec.blocked_domains:
            tool["blocked_domains"] = self.spec.blocked_domains
        return tool

    def add(self, turn: Turn, results: Sequence[ToolResult]) -> None:
        self.messages.append({"role": "assistant", "content": turn.message})
        blocks = [
            {"type": "tool_result", "tool_use_id": each.call.id, "content": each.text}
            | ({"is_error": True} if each.failed else {})
            for each in results
        ]
        if blocks:
            self.messages.append({"role": "user", "content": blocks})

    @staticmethod
    def read(data: Json) -> Turn | str:
        if not isinstance(data.get("content"), list):
            return ""
        blocks = tables(data["content"])
        steps, outcomes, calls = [], {}, []
        said: list[Json] = []
        for block in blocks:
            kind, id, name = (string(block.get(field)) for field in ("type", "id", "name"))
            if kind == "text":
                said.append(block)
            elif kind == "tool_use":
                calls.append(ToolCall(id, name, block.get("input")))
            elif kind == "server_tool_use" and name in _KINDS:
                given = table(block.get("input"))
                asked = string(given.get("query") or given.get("url"))
                steps.append((id, Step(kind=_KINDS[name], asked=(asked,))))
                said = []  # what came before was narration
            elif tool := _KINDS.get(kind.removesuffix("_tool_result")):
                outcomes[string(block.get("tool_use_id"))] = _outcome(tool, block.get("content"))
                said = []
        usage, stop = table(data.get("usage")), data.get("stop_reason")
        billed = jmespath.search("server_tool_use.web_search_requests", usage)
        searches = sum(step.kind == "search" and not step.error for step in outcomes.values())
        return Turn(
            message=blocks,
            text="".join(string(block.get("text")) for block in said),
            calls=tuple(calls),
            steps=tuple(steps),
            outcomes=outcomes,
            citations=strings(jmespath.search("[*].citations[*].url[]", said)),
            tokens=tokens_of(usage),
            billed_searches=count(billed, searches),
            paused=stop == "pause_turn",
            stopped=stopped_early(stop, _USUAL_STOPS, _CUT_OFF),
        )


API = AnthropicConversation


def tokens_of(usage: Json) -> Tokens | None:
    if "input_tokens" not in usage:
        return None
    read = count(usage.get("cache_read_input_tokens"))
    written = count(usage.get("cache_creation_input_tokens"))
    return Tokens(
        input=count(usage["input_tokens"]) + read + written,
        output=count(usage.get("output_tokens")),
        cache_read=read,
        cache_write=written,
    )


def _outcome(kind: Literal["search", "fetch"], content: Any) -> Step:
    """Search results are encrypted, and their `page_age` is no date of publication."""
    if error := string(table(content).get("error_code")):
        return Step(kind=kind, error=error)
    if kind == "search":
        return Step(kind=kind, hits=results_in(content))
    document = table(table(content).get("content"))
    source = table(document.get("source"))
    page = Result(
        url=string(table(content).get("url")),
        title=string(document.get("title")),
        text=string(source.get("data")) if source.get("type") == "text" else "",
    )
    return Step(kind=kind, hits=(page,))
