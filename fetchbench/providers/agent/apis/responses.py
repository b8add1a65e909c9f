"""OpenAI's Responses API."""

from collections.abc import Sequence

import jmespath

from fetchbench.providers.agent.conversation import (
    Conversation,
    Json,
    ToolCall,
    ToolResult,
    Turn,
    refusal_in,
    reported_cost,
    stopped_early,
)
from fetchbench.providers.agent.spec import BUILTIN
from fetchbench.providers.agent.trajectory import Step, Tokens
from fetchbench.providers.payloads import count, string, strings, table, tables
from fetchbench.providers.reply import Result

_CUT_OFF = ("max_output_tokens", "incomplete")


class ResponsesConversation(Conversation):
    BASE_URL = "https://api.openai.com/v1"
    BUILTIN_TOOLS = ("search",)

    def path(self) -> str:
        return "/responses"

    def body(self, calls_left: int) -> Json:
        spec = self.spec
        body: Json = {"model": spec.model, "instructions": spec.instructions}
        tools = [{"type": "function", **tool.declaration, "strict": False} for tool in self.tools]
        if spec.search == BUILTIN:
            blocked = {"filters": {"blocked_domains": spec.blocked_domains}}
            tools.append({"type": "web_search"} | (blocked if spec.blocked_domains else {}))
            body["include"] = ["web_search_call.action.sources"]
            body["max_tool_calls"] = max(1, calls_left)
        if tools:
            body["tools"] = tools
            if not calls_left:
                body["tool_choice"] = "none"
        return body | {"input": self.messages}

    def add(self, turn: Turn, results: Sequence[ToolResult]) -> None:
        self.messages += turn.message
        self.messages += [
            {"type": "function_call_output", "call_id": each.call.id, "output": each.text}
            for each in results
        ]

    @staticmethod
    def read(data: Json) -> Turn | str:
        status = data.get("status") or "completed"
        if status not in ("completed", "incomplete"):
            return f"the response is {status}, and not completed"
        if not isinstance(data.get("output"), list):
            return ""
        items = tables(data["output"])
        steps, calls = [], []
        parts: list[Json] = []
        for item in items:
            if item.get("type") == "web_search_call":
                steps.append((string(item.get("id")), _step(item)))
                parts = []  # what came before was narration
            elif item.get("type") == "function_call":
                id, name = string(item.get("call_id")), string(item.get("name"))
                calls.append(ToolCall(id, name, item.get("arguments")))
            elif item.get("type") == "message" and item.get("phase") != "commentary":
                parts += tables(item.get("content"))
        billed = jmespath.search("tool_usage.web_search.num_requests", data)
        searches = sum(step.kind == "search" and not step.error for _, step in steps)
        usage, why = table(data.get("usage")), None
        if status == "incomplete":
            why = jmespath.search("incomplete_details.reason", data) or status
        return Turn(
            message=items,
            text="\n\n".join(filter(None, (string(part.get("text")) for part in parts))),
            calls=tuple(calls),
            steps=tuple(steps),
            citations=strings(jmespath.search("[*].annotations[*].url[]", parts)),
            tokens=_tokens(usage),
            billed_searches=count(billed, searches),
            cost=reported_cost(usage),
            stopped=refusal_in(parts) or stopped_early(why, [], _CUT_OFF),
        )


API = ResponsesConversation


def _step(item: Json) -> Step:
    action, status = table(item.get("action")), string(item.get("status"))
    error = status if status in ("failed", "incomplete") else ""
    if action.get("type") in ("open_page", "find_in_page"):
        url = string(action.get("url"))
        hits = (Result(url=url),) if url and not error else ()
        return Step(kind="fetch", asked=(url,), hits=hits, error=error)
    return Step(
        kind="search",
        asked=strings(action.get("queries")) or strings([action.get("query")]),
        hits=tuple(Result(url=url) for url in strings(jmespath.search("sources[*].url", action))),
        error=error,
    )


def _tokens(usage: Json) -> Tokens | None:
    if "input_tokens" not in usage:
        return None
    details = table(usage.get("input_tokens_details"))
    return Tokens(
        input=count(usage["input_tokens"]),
        output=count(usage.get("output_tokens")),
        cache_read=count(details.get("cached_tokens")),
        cache_write=count(details.get("cache_write_tokens")),
    )
