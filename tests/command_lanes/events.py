"""Events in the documented shapes of Claude Code and Codex. None came from the real programs."""

import json

BUILT_IN = ["WebSearch", "WebFetch"]
EXA = ["mcp__exa__web_search_exa", "mcp__exa__web_fetch_exa"]


def lines(*events):
    flat = [e for each in events for e in (each if isinstance(each, list) else [each])]
    return "".join(json.dumps(event, ensure_ascii=False) + "\n" for event in flat)


def init(tools, **servers):
    listed = [{"name": name, "status": status} for name, status in servers.items()]
    return {"type": "system", "subtype": "init", "tools": tools, "mcp_servers": listed}


def said(id, *blocks, **fields):
    content = [{"type": "text", "text": b} if isinstance(b, str) else b for b in blocks]
    usage = {"input_tokens": 10, "cache_read_input_tokens": 5, "output_tokens": 2}
    message = {"id": id, "model": "stand-in", "content": content, "usage": usage}
    return {"type": "assistant", "message": message, "parent_tool_use_id": None} | fields


def call(name, given, text, structured=None, **flags):
    """A tool call and its result."""
    id = f"toolu_{name}_{json.dumps(given)}"
    result = {"type": "tool_result", "tool_use_id": id, "content": text} | flags
    return [
        said(f"msg_{id}", {"type": "tool_use", "id": id, "name": name, "input": given}),
        {"type": "user", "message": {"content": [result]}, "tool_use_result": structured},
    ]


def web_search(query, *urls, prose="A summary."):
    links = json.dumps([{"title": "A page", "url": url} for url in urls])
    text = f'Web search results for query: "{query}"\n\nLinks: {links}\n\n{prose}'
    return call("WebSearch", {"query": query}, text)


def web_fetch(url, text, code=200):
    return call("WebFetch", {"url": url, "prompt": "Read it"}, text, code and {"code": code})


def exa_search(query, *pages):
    text = "\n\n---\n\n".join(
        f"Title: A page\nURL: {url}\nPublished: 2026-11-02\nAuthor: N/A\nHighlights:\n{body}"
        for url, body in pages
    )
    return call(EXA[0], {"query": query}, [{"type": "text", "text": text}])


def result(text, **fields):
    models = {"big": {"inputTokens": 100, "cacheReadInputTokens": 50, "outputTokens": 20}}
    models["small"] = {"inputTokens": 7, "outputTokens": 3}
    ending = {"type": "result", "subtype": "success", "is_error": False, "result": text}
    return ending | {"duration_ms": 4200, "total_cost_usd": 0.03, "modelUsage": models} | fields


def saved(*events):
    """The same messages as a saved session: a chain, a second apart."""
    entries = [json.loads(line) for line in lines(*events).splitlines()]
    for n, entry in enumerate(entries):
        entry["toolUseResult"] = entry.pop("tool_use_result", None)
        entry |= {"uuid": f"u{n}", "parentUuid": f"u{n - 1}" if n else None, "isSidechain": False}
        entry["timestamp"] = f"2026-11-07T18:00:{n:02}.000Z"
    return entries


def item(type, **fields):
    return {"type": "item.completed", "item": {"id": "item_1", "type": type} | fields}


def codex(*items, answer):
    usage = {"input_tokens": 900, "cached_input_tokens": 400, "output_tokens": 30}
    return [
        {"type": "thread.started", "thread_id": "t"},
        {"type": "turn.started"},
        {"type": "item.started", "item": {"type": "web_search", "query": ""}},
        item("agent_message", text="I will look."),
        *items,
        item("agent_message", text=answer),
        {"type": "turn.completed", "usage": usage},
    ]
