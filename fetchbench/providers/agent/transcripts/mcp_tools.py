"""Reading an agent's call to an MCP tool as a search or a fetch, by its name and its text."""

import re
from collections.abc import Iterator
from typing import Any, Literal

from fetchbench.providers.agent.trajectory import Step
from fetchbench.providers.citations import find_urls
from fetchbench.providers.failures import brief
from fetchbench.providers.mapping.paths import as_text
from fetchbench.providers.payloads import parse_json, string, strings
from fetchbench.providers.reply import Result

_FETCHES = re.compile("fetch|crawl|scrape|extract|content|read|browse|open", re.IGNORECASE)
# A page may hold anything, rules included, so a result begins only at a title above a URL.
_RESULT = re.compile(
    r"^(?:Title: |# )(.*)\nURL: (\S+)[ \t]*(?:\n|\Z)(?:Published: (.*)\n?)?(?:Author: .*\n?)?"
    r"(?:Highlights:|Text: )?",
    re.MULTILINE,
)
_NOT_FETCHED = re.compile(r"^(?:Error fetching \S+: |No content found).*", re.MULTILINE)


def mcp_step(tool: str, given: dict[str, Any], text: str, error: str) -> Step | None:
    """None for a tool that neither searches nor fetches."""
    kind: Literal["search", "fetch"]
    if "search" in tool.lower():
        kind, asked = "search", _listed(given, "query", "queries", "search_queries", "q")
    elif _FETCHES.search(tool) and (asked := _listed(given, "url", "urls")):
        kind = "fetch"
    else:
        return None
    if error:
        return Step(kind=kind, asked=asked, error=error)
    if kind == "search":
        return _search(asked, text)
    return _fetch(asked, text)


def _listed(given: dict[str, Any], *names: str) -> tuple[str, ...]:
    """One string, a list, or a list written as JSON."""
    value = next((given[name] for name in names if given.get(name)), None)
    written = string(value)
    return strings(value) or strings(parse_json(written.encode())) or strings([written])


def _search(asked: tuple[str, ...], text: str) -> Step:
    if hits := _hits(text):
        return Step(kind="search", asked=asked, hits=hits)
    for query in asked:  # a reply that repeats the query does not thereby support it
        text = text.replace(f'"{query}"', "").replace(f": {query}", "")
    in_queries = set(find_urls(" ".join(asked)))
    urls = (url for url in dict.fromkeys(find_urls(text)) if url not in in_queries)
    return Step(kind="search", asked=asked, hits=tuple(Result(url=url) for url in urls), prose=text)


def _fetch(asked: tuple[str, ...], text: str) -> Step:
    """Failures come in the text, with no flag, after the pages that were got."""
    failures, text = _NOT_FETCHED.findall(text), _NOT_FETCHED.sub("", text).strip()
    if not text:
        return Step(kind="fetch", asked=asked, error=brief(" ".join(failures)) or "no text")
    if hits := _hits(text):
        return Step(kind="fetch", asked=asked, hits=hits)
    if len(asked) == 1:
        return Step(kind="fetch", asked=asked, hits=(Result(url=asked[0], text=text),))
    got = (url for url in asked if not any(url in failure for failure in failures))
    return Step(kind="fetch", asked=asked, hits=tuple(Result(url=url) for url in got), prose=text)


def _hits(text: str) -> tuple[Result, ...]:
    return tuple(_in_json(parse_json(text.encode()))) or tuple(_in_lines(text))


def _in_lines(text: str) -> Iterator[Result]:
    heads = list(_RESULT.finditer(text))
    for head, end in zip(heads, [*(head.start() for head in heads[1:]), len(text)], strict=False):
        title, url, published = ("" if part in (None, "N/A") else part for part in head.groups())
        body = text[head.end() : end].strip().removesuffix("---").strip()
        yield Result(url=url, title=title, published=published, text=body)


def _in_json(data: Any) -> Iterator[Result]:
    """Each outermost object that has a URL, with all its other strings as its text."""
    pending = [data]
    while pending:
        item = pending.pop()
        if isinstance(item, dict) and (url := string(item.get("url") or item.get("link"))):
            dated = [name for name in item if name.lower().startswith("publish")]
            labels = ("url", "link", "title", "id", "score", "highlightScores", *dated)
            yield Result(
                url=url,
                title=string(item.get("title")),
                published=string(item[dated[0]]) if dated else "",
                text=as_text([value for name, value in item.items() if name not in labels]),
            )
        elif isinstance(item, list | dict):
            pending.extend(reversed(item.values() if isinstance(item, dict) else item))
