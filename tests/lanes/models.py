"""Loopback models on the four APIs. tests/oracles checks these replies with the vendors' SDKs."""

import json

from tests.workspaces import question, results, search_provider

APIS = ("chat", "responses", "anthropic", "gemini")
PATHS = {
    "chat": "/v1/chat/completions",
    "responses": "/v1/responses",
    "anthropic": "/v1/messages",
    "gemini": "/v1beta/models/m:generateContent",
}


def says(api, text="", calls=()):
    """`calls` are (name, arguments). Every reply uses 1,000 tokens in and 100 out."""
    numbered = [(f"call_{n}", name, arguments) for n, (name, arguments) in enumerate(calls)]
    return {"chat": _chat, "responses": _responses, "anthropic": _anthropic, "gemini": _gemini}[
        api
    ](text, numbered)


def searches(api, query="harbor price"):
    return says(api, calls=[("search", {"query": query})])


def _as_json(arguments):
    return arguments if isinstance(arguments, str) else json.dumps(arguments)


def _chat(text, calls):
    made = [
        {"id": id, "type": "function", "function": {"name": name, "arguments": _as_json(given)}}
        for id, name, given in calls
    ]
    message = {"role": "assistant", "content": text or None, "tool_calls": made or None}
    choice = {"index": 0, "finish_reason": "stop", "message": message}
    usage = {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100}
    envelope = {"id": "c", "object": "chat.completion", "created": 1, "model": "m"}
    return envelope | {"choices": [choice], "usage": usage}


def _responses(text, calls):
    items = [
        {"type": "function_call", "call_id": id, "name": name, "arguments": _as_json(given)}
        for id, name, given in calls
    ]
    return response({"type": "reasoning", "id": "rs_1", "summary": []}, *items, output_text(text))


def output_text(text, *cited):
    note = {"type": "url_citation", "title": "", "start_index": 0, "end_index": 1}
    part = {"type": "output_text", "text": text, "annotations": [note | {"url": u} for u in cited]}
    envelope = {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed"}
    return envelope | {"content": [part]}


def web_search_call(action, status="completed"):
    return {"type": "web_search_call", "id": "ws_1", "status": status, "action": action}


def response(*output, **fields):
    usage = {
        "input_tokens": 1000,
        "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
        "output_tokens": 100,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": 1100,
    }
    envelope = {"id": "r", "object": "response", "created_at": 1, "model": "m", "usage": usage}
    tools = {"parallel_tool_calls": True, "tool_choice": "auto", "tools": []}
    return envelope | tools | {"status": "completed", "output": list(output)} | fields


def _anthropic(text, calls):
    uses = [{"type": "tool_use", "id": id, "name": n, "input": given} for id, n, given in calls]
    return message(text_block(text), *uses, stop="tool_use" if calls else "end_turn")


def message(*content, stop="end_turn", **usage):
    envelope = {"id": "msg", "type": "message", "role": "assistant", "model": "m"}
    usage = {"input_tokens": 1000, "output_tokens": 100} | usage
    return envelope | {"content": list(content), "stop_reason": stop, "usage": usage}


def text_block(text, *cited):
    place = {"type": "web_search_result_location", "cited_text": "…", "encrypted_index": "x"}
    return {"type": "text", "text": text, "citations": [place | {"url": u} for u in cited] or None}


def server_search(id, query):
    return {"type": "server_tool_use", "id": id, "name": "web_search", "input": {"query": query}}


def server_results(id, *urls, error=None):
    found = {"type": "web_search_result", "title": "A page", "encrypted_content": "x"}
    failure = error and {"type": "web_search_tool_result_error", "error_code": error}
    content = failure or [found | {"url": url} for url in urls]
    return {"type": "web_search_tool_result", "tool_use_id": id, "content": content}


def server_fetch(id, url, text):
    source = {"type": "text", "media_type": "text/plain", "data": text}
    page = {
        "type": "web_fetch_result",
        "url": url,
        "content": {"type": "document", "source": source},
    }
    return (
        {"type": "server_tool_use", "id": id, "name": "web_fetch", "input": {"url": url}},
        {"type": "web_fetch_tool_result", "tool_use_id": id, "content": page},
    )


def _gemini(text, calls):
    made = [
        {"functionCall": {"name": name, "args": given}, "thoughtSignature": "c2ln"}
        for _, name, given in calls
    ]
    return candidate([{"text": "Perhaps $99.", "thought": True}, {"text": text}, *made])


def grounded(text, queries, *pages):
    """`pages` are (uri, title)."""
    chunks = [{"web": {"uri": uri, "title": title}} for uri, title in pages]
    grounding = {"webSearchQueries": queries, "groundingChunks": chunks}
    return candidate([{"text": text}], groundingMetadata=grounding)


def candidate(parts, **fields):
    usage = {"promptTokenCount": 1000, "candidatesTokenCount": 60, "thoughtsTokenCount": 40}
    first = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"} | fields
    return {"candidates": [first], "usageMetadata": usage}


def in_turn(*replies):
    """A route that gives these replies in order, and then the last one for ever."""
    waiting = list(replies)
    return lambda request: waiting.pop(0) if len(waiting) > 1 else waiting[0]


def parrot(request):
    """A chat model that searches for the question, and answers with the last line it is told."""
    messages = request.json["messages"]
    if messages[-1]["role"] == "tool":
        last_line = messages[-1]["content"].splitlines()[-1]
        return says("chat", f"<answer>{last_line}</answer>")
    if "tools" in request.json:
        return searches("chat", messages[-1]["content"])
    return says("chat", "<answer>I do not know.</answer>")


def lane(server, api="chat", **settings):
    base = server.base + ("/v1" if api in ("chat", "responses") else "")
    return {"kind": "agent", "api": api, "base_url": base, "model": "m", "search": "web"} | settings


class Scene:
    """One question, whose answer is $12, and a search provider `web` that finds its source."""

    def __init__(self, bench, server):
        self.bench, self.server = bench, server
        self.source = server.add("/pricing", "<p>Team is $12 per seat, after a 14-day trial.</p>")
        self.hit = {"url": self.source, "title": "Pricing", "text": "Team is $12 per seat."}
        self.providers = {"web": search_provider(server.add("/search", results(self.hit)))}
        self.question = question("price", self.source, "$12")

    def run(self, api, *replies, exit=0, run=None, **settings):
        """The lane's row."""
        self.server.routes[PATHS[api]] = in_turn(*replies) if replies else parrot
        providers = self.providers | {"lane": lane(self.server, api, **settings)}
        self.bench.write([self.question], providers, run=run)
        return self.bench.json("run", "-p", "lane", exit=exit)["boards"]["agent"][0]

    def sent(self, api):
        return [request.json for request in self.server.hits(PATHS[api])]
