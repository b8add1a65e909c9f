"""Reading Claude Code's stream-json, and its saved sessions, which hold the messages as a tree."""

import contextlib
import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from msgspec.structs import replace

from fetchbench.providers.agent.answers import has_answer_tag
from fetchbench.providers.agent.apis.anthropic import tokens_of
from fetchbench.providers.agent.trajectory import Shown, Step, Tokens, results_in, total_tokens
from fetchbench.providers.agent.transcripts.mcp_tools import mcp_step
from fetchbench.providers.agent.transcripts.transcript import ToolUse, Transcript, text_of
from fetchbench.providers.failures import brief
from fetchbench.providers.payloads import (
    as_cost,
    as_number,
    count,
    parse_json,
    string,
    strings,
    table,
    tables,
)
from fetchbench.providers.reply import Result
from fetchbench.store.records import Outcome

Event = dict[str, Any]

_ACCOUNT_ERRORS: dict[str, Outcome] = {
    "authentication_failed": "bad_key",
    "billing_error": "no_credit",
    "rate_limit": "rate_limited",
}
_SUBAGENTS = ("Task", "Agent")
_LINKS = re.compile(r"^Links: (\[.*)$", re.MULTILINE)
_HEADING = re.compile(r"^Web search results for query: .*$", re.MULTILINE)
_NOT_FETCHED = ("The server returned HTTP", "REDIRECT DETECTED", "API Error: ")
_NOT_SEARCHED = re.compile(r"API Error: \d{3}.*")  # with no flag, and no links
_NOT_RUN = re.compile("No such tool available|InputValidationError")


def read(events: list[Event], *, every_branch: bool) -> Transcript | None:
    is_saved = any("parentUuid" in event for event in events)
    is_pruned = is_saved and not every_branch
    path = _without_late_notices(_active_branch(events)) if is_pruned else events
    said = [event for event in path if event.get("type") == "assistant" and _message(event)]
    inits = [e for e in events if (e.get("type"), e.get("subtype")) == ("system", "init")]
    results = [e for e in events if e.get("type") == "result" and "subtype" in e]
    if not (said or inits or is_saved):  # a result alone does not show what the agent did
        return None
    uses = tuple(_uses(said, events))
    main = [event for event in said if not event.get("parent_tool_use_id")]
    # A subagent's searches are in the stream, but a saved session keeps them in other files.
    whole = len(main) < len(said) or not any(use.name in _SUBAGENTS for use in uses)
    transcript = Transcript(
        uses=uses,
        shown=Shown(searches=whole, results=whole, fetches=whole, text=whole),
        tokens=_tokens_by_message(said),
    )
    if inits:
        servers = tables(inits[0].get("mcp_servers"))
        down = (string(s.get("name")) for s in servers if s.get("status") != "connected")
        offered = (tool for init in inits for tool in strings(init.get("tools")))
        transcript = replace(transcript, offered=tuple(offered), servers_down=tuple(down))
    if results:
        return _ended_by_result(transcript, results, main)
    if is_saved:
        return _ended_by_last_message(replace(transcript, duration_ms=_span_ms(path)), main)
    return _failed(transcript, "the agent stopped before its result", main)


def _message(event: Event) -> dict[str, Any]:
    return table(event.get("message"))


def _blocks(event: Event, kind: str) -> list[dict[str, Any]]:
    return [block for block in tables(_message(event).get("content")) if block.get("type") == kind]


def _active_branch(events: list[Event]) -> list[Event]:
    """From the last message back to the first, leaving out branches that were abandoned."""
    by_id = {string(event.get("uuid")): event for event in events if event.get("uuid")}
    messages = [event for event in events if _message(event)]
    leaves = [event for event in messages if not event.get("isSidechain")] or messages
    chain: set[str] = set()
    id = string(leaves[-1].get("uuid")) if leaves else ""
    while id in by_id and id not in chain:
        chain.add(id)
        id = string(by_id[id].get("parentUuid") or by_id[id].get("logicalParentUuid"))
    # Parallel calls are parts of one message, which may hang on different branches.
    ids = {string(_message(by_id[id]).get("id")) for id in chain} - {""}
    return [e for e in messages if string(e.get("uuid")) in chain or _id_of(e) in ids]


def _without_late_notices(path: list[Event]) -> list[Event]:
    """Without the closing turns that only answer a notice of a background task's end."""
    end = len(path)
    for place in range(len(path) - 1, 0, -1):
        event, before = path[place], path[place - 1]
        if event.get("type") == "assistant":
            if has_answer_tag(_text(event)):
                break
        elif _is_notice(event):
            if before.get("type") == "assistant" and not _blocks(before, "tool_use"):
                end = place
        elif not _blocks(event, "tool_result"):
            break
    return path[:end]


def _is_notice(event: Event) -> bool:
    origin = table(event.get("origin")).get("kind")
    return origin == "task-notification" or _text(event).startswith("<task-notification>")


def _text(event: Event) -> str:
    return text_of(_message(event).get("content"))


def _id_of(event: Event) -> str:
    return string(_message(event).get("id"))


def _uses(said: list[Event], events: list[Event]) -> Iterator[ToolUse]:
    answers: dict[str, tuple[dict[str, Any], Any]] = {}
    for event in events:
        blocks = _blocks(event, "tool_result")
        structured = event.get("tool_use_result", event.get("toolUseResult"))
        if len(blocks) > 1:
            structured = None  # nothing says which of the results it belongs to
        for block in blocks:
            answers[string(block.get("tool_use_id"))] = block, structured
    calls = {string(call.get("id")): call for event in said for call in _blocks(event, "tool_use")}
    for id, call in calls.items():
        yield _tool_use(call, *answers.get(id, (None, None)))


def _tool_use(call: dict[str, Any], result: dict[str, Any] | None, structured: Any) -> ToolUse:
    """`result` is what the model read. `structured` is the program's own record of the same."""
    name, given = string(call.get("name")), table(call.get("input"))
    text, error = text_of(table(result).get("content")), ""
    if result is None or result.get("is_error") is True:
        error = brief(text) or "no result"
    if _NOT_RUN.search(error):
        return ToolUse(name, Step(kind="invalid", error=error), ran=False)
    step = None
    if name == "WebSearch":
        step = _search(string(given.get("query")), text, error, table(structured))
    elif name == "WebFetch":
        step = _fetch(string(given.get("url")), text, error, table(structured))
    elif name.startswith("mcp__"):
        step = mcp_step(name.rpartition("__")[2], given, text, error)
    return ToolUse(name, step)


def _search(query: str, text: str, error: str, structured: dict[str, Any]) -> Step:
    """The text repeats the query, which is the model's own words and so supports nothing."""
    if error:
        return Step(kind="search", asked=(query,), error=error)
    text = _HEADING.sub("", text.replace(f'"{query}"', '""', 1))
    batches = [batch.get("content") for batch in tables(structured.get("results"))]
    batches = batches or [parse_json(links.encode()) for links in _LINKS.findall(text)]
    hits = tuple(hit for batch in batches for hit in results_in(batch))
    if not hits and (failed := _NOT_SEARCHED.search(text)):
        return Step(kind="search", asked=(query,), error=brief(failed[0]))
    return Step(kind="search", asked=(query,), hits=hits, prose=_LINKS.sub("", text).strip())


def _fetch(url: str, text: str, error: str, structured: dict[str, Any]) -> Step:
    """A refusal or a redirect need not be flagged as an error."""
    code = count(structured.get("code"))
    fetched = 200 <= code < 300 if code else not text.startswith(_NOT_FETCHED)
    if error or not fetched:
        return Step(kind="fetch", asked=(url,), error=error or brief(text) or f"HTTP {code}")
    return Step(kind="fetch", asked=(url,), hits=(Result(url=url, text=text),))


def _ended_by_result(transcript: Transcript, results: list[Event], main: list[Event]) -> Transcript:
    """Each background task that ends adds a result: a remark on the task, with the cost so far."""
    tagged = [each for each in results if has_answer_tag(string(each.get("result")))]
    asked_for = [each for each in results if not _is_notice(each)]
    result = (tagged or asked_for or results)[0]
    billed = max(reversed(results), key=lambda each: as_cost(each.get("total_cost_usd")) or 0)
    denials = (denial for each in results for denial in tables(each.get("permission_denials")))
    transcript = replace(
        transcript,
        denied=tuple(string(denial.get("tool_name")) for denial in denials),
        tokens=_tokens_by_model(billed) or tokens_of(table(result.get("usage"))),
        cost=as_cost(billed.get("total_cost_usd")),
        duration_ms=as_number(result.get("duration_ms")),
    )
    text, subtype = string(result.get("result")), string(result.get("subtype"))
    if subtype == "success" and not result.get("is_error"):
        return replace(transcript, final_text=text)
    return _failed(transcript, text or subtype or "the agent reported an error", main)


def _ended_by_last_message(transcript: Transcript, main: list[Event]) -> Transcript:
    last_id = _id_of(main[-1]) if main else ""
    last = [event for event in main if _id_of(event) == last_id] if last_id else main[-1:]
    text = "\n\n".join(filter(None, map(_text, last)))
    if not last or any(_blocks(event, "tool_use") for event in last):
        return _failed(transcript, "the session ends before an answer", main)
    if last[-1].get("isApiErrorMessage") or last[-1].get("error"):
        return _failed(transcript, text, main)
    return replace(transcript, final_text=text)


def _failed(transcript: Transcript, reason: str, main: list[Event]) -> Transcript:
    error = string(main[-1].get("error")) if main else ""
    return replace(transcript, outcome=_ACCOUNT_ERRORS.get(error, "failed"), reason=brief(reason))


def _tokens_by_model(result: Event) -> Tokens | None:
    """Unlike `usage`, this covers subagents and the model that digests pages."""
    usages = tables(list(table(result.get("modelUsage")).values()))
    return total_tokens(tokens_of({_snake_case(n): v for n, v in each.items()}) for each in usages)


def _snake_case(name: str) -> str:
    return re.sub("(?=[A-Z])", "_", name).lower()


def _tokens_by_message(said: list[Event]) -> Tokens | None:
    """The lines of one message each repeat its usage."""
    usages = {_id_of(event): table(_message(event).get("usage")) for event in said}
    return total_tokens(map(tokens_of, usages.values()))


def _span_ms(path: list[Event]) -> float | None:
    with contextlib.suppress(ValueError, TypeError, IndexError):
        first, last = (datetime.fromisoformat(path[n].get("timestamp", "")) for n in (0, -1))
        return as_number((last - first).total_seconds() * 1000) or None
    return None
