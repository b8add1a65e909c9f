"""OpenAI-compatible chat completions."""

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
from fetchbench.providers.agent.spec import ApiLaneSpec
from fetchbench.providers.agent.trajectory import Tokens
from fetchbench.providers.payloads import count, string, strings, table, tables

_USUAL_STOPS = ("stop", "tool_calls", "function_call", "eos", "end_turn")


class ChatConversation(Conversation):
    BASE_URL = "https://api.openai.com/v1"

    def __init__(self, spec: ApiLaneSpec, question: str) -> None:
        super().__init__(spec, question)
        self.messages.insert(0, {"role": "system", "content": spec.instructions})
        self._withdrew_tools = self._must_keep_tools = False

    def path(self) -> str:
        return "/chat/completions"

    def body(self, calls_left: int) -> Json:
        """Ollama has no `tool_choice`, so a spent budget withdraws the tools."""
        body: Json = {"model": self.spec.model, "messages": self.messages}
        self._withdrew_tools = bool(self.tools) and not (calls_left or self._must_keep_tools)
        if self.tools and not self._withdrew_tools:
            body["tools"] = [{"type": "function", "function": t.declaration} for t in self.tools]
            if not calls_left:
                body["tool_choice"] = "none"
        return body

    def ask_another_way(self) -> bool:
        """Groq and Bedrock refuse a conversation that has calls in it, but no tools."""
        self._must_keep_tools |= self._withdrew_tools
        return self._withdrew_tools

    def add(self, turn: Turn, results: Sequence[ToolResult]) -> None:
        # Servers refuse some of the nulls that they send.
        said = {name: value for name, value in turn.message.items() if value is not None}
        self.messages.append({"content": None} | said)
        self.messages += [
            {"role": "tool", "tool_call_id": each.call.id, "content": each.text} for each in results
        ]

    @staticmethod
    def read(data: Json) -> Turn | str:
        choice = table(jmespath.search("choices[0]", data))
        message, finish = table(choice.get("message")), choice.get("finish_reason")
        if not message or finish == "error":
            return ""
        content, usage = message.get("content"), table(data.get("usage"))
        parts = strings(jmespath.search("[?type == 'text'].text", content))
        annotated = strings(jmespath.search("annotations[*].url_citation.url", message))
        return Turn(
            message={"role": "assistant"} | message,
            text=string(content) or "".join(parts),
            calls=tuple(map(_call, tables(message.get("tool_calls")))),
            citations=annotated + strings(data.get("citations")),
            tokens=_tokens(usage),
            cost=reported_cost(usage),
            stopped=refusal_in([message]) or stopped_early(finish, _USUAL_STOPS, ["length"]),
        )


API = ChatConversation


def _call(call: Json) -> ToolCall:
    function = table(call.get("function"))
    return ToolCall(string(call.get("id")), string(function.get("name")), function.get("arguments"))


def _tokens(usage: Json) -> Tokens | None:
    """Gemini and xAI count thinking only in the total."""
    if "prompt_tokens" not in usage:
        return None
    read, details = count(usage["prompt_tokens"]), table(usage.get("prompt_tokens_details"))
    return Tokens(
        input=read,
        output=max(count(usage.get("completion_tokens")), count(usage.get("total_tokens")) - read),
        cache_read=count(details.get("cached_tokens")),
        cache_write=count(details.get("cache_write_tokens")),
    )
