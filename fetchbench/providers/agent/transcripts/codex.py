"""Reading the events of `codex exec --json`, which hold no cost and no time."""

import re
from typing import Any

from msgspec.structs import replace

from fetchbench.providers.agent.trajectory import Shown, Step, Tokens, results_in, total_tokens
from fetchbench.providers.agent.transcripts.mcp_tools import mcp_step
from fetchbench.providers.agent.transcripts.transcript import ToolUse, Transcript, text_of
from fetchbench.providers.failures import brief
from fetchbench.providers.payloads import count, string, strings, table
from fetchbench.providers.reply import Result
from fetchbench.store.records import Outcome

_NOT_TOOLS = ("agent_message", "reasoning", "error", "")
# Some versions tell a page read only by its "query": a URL, or `'pattern' in URL`.
_PAGE_READ = re.compile(r"(?:'.*' in )?(https?://\S+)")
# Its errors are prose, so these are the statuses and words of the API that it passes on.
_ACCOUNT_ERRORS: dict[Outcome, str] = {
    "bad_key": r"\b401 Unauthorized|invalid_api_key",
    "no_credit": r"insufficient_quota|quota exceeded|usage limit",
    "rate_limited": r"\b429 Too Many|rate limit",
}


def read(events: list[dict[str, Any]]) -> Transcript | None:
    kinds = [string(event.get("type")) for event in events]
    if not any(kind.startswith(("thread.", "turn.", "item.")) for kind in kinds):
        return None
    # A search that has only started has no query yet.
    items = [table(e.get("item")) for e in events if e.get("type") == "item.completed"]
    searches = [item for item in items if item.get("type") == "web_search"]
    said = [string(item.get("text")) for item in items if item.get("type") == "agent_message"]
    usages = [table(e.get("usage")) for e in events if e.get("type") == "turn.completed"]
    transcript = Transcript(
        uses=tuple(use for item in items if (use := _use(item))),
        shown=Shown(fetches=all(item.get("action") for item in searches)),
        lists_results=any(isinstance(item.get("results"), list) for item in searches),
        tokens=total_tokens(_tokens(usage) for usage in usages if usage),
    )
    turns = [kind for kind in kinds if kind.startswith("turn.")]
    if turns and turns[-1] == "turn.completed":
        return replace(transcript, final_text=said[-1] if said else "")
    errors = [
        table(e.get("error")) or e for e in events if e.get("type") in ("turn.failed", "error")
    ]
    reason = string(errors[-1].get("message")) if errors else ""
    fitting = (o for o, words in _ACCOUNT_ERRORS.items() if re.search(words, reason, re.IGNORECASE))
    reason = brief(reason) or "the agent stopped before the end of its turn"
    return replace(transcript, outcome=next(fitting, "failed"), reason=reason)


def _use(item: dict[str, Any]) -> ToolUse | None:
    """An MCP tool is named as Claude Code names it, so that `tools` reads the same for both."""
    if string(item.get("type")) in _NOT_TOOLS:
        return None
    if item["type"] == "web_search":
        step = _web_step(item)
        return ToolUse("web_search", step) if step else None
    if item["type"] != "mcp_tool_call":
        return ToolUse(item["type"])
    tool, text = string(item.get("tool")), text_of(table(item.get("result")).get("content"))
    error = string(table(item.get("error")).get("message"))
    if item.get("status") == "failed":
        error = error or text or "failed"
    step = mcp_step(tool, table(item.get("arguments")), text, brief(error))
    return ToolUse(f"mcp__{string(item.get('server'))}__{tool}", step)


def _web_step(item: dict[str, Any]) -> Step | None:
    action, query = table(item.get("action")), string(item.get("query")).strip()
    kind, page = action.get("type"), _PAGE_READ.fullmatch(query)
    hits = results_in(item.get("results"), text="snippet")
    if kind in ("open_page", "find_in_page") or (page and kind != "search"):
        urls = strings([action.get("url") or (page and page[1])])
        if hits and hits[0].title == "Internal Error":
            return Step(kind="fetch", asked=urls, error=hits[0].title)
        opened = tuple(hit for hit in hits[:1] if hit.url) or tuple(Result(url=url) for url in urls)
        return Step(kind="fetch", asked=urls, hits=opened)
    queries = strings(action.get("queries")) or strings([action.get("query") or query])
    return Step(kind="search", asked=queries, hits=hits) if queries or kind == "search" else None


def _tokens(usage: dict[str, Any]) -> Tokens:
    return Tokens(
        input=count(usage.get("input_tokens")),
        output=count(usage.get("output_tokens")),
        cache_read=count(usage.get("cached_input_tokens")),
        cache_write=count(usage.get("cache_write_input_tokens")),
    )
