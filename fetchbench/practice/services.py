"""The stand-in providers of the practice web. Each takes a JSON request and gives a JSON reply."""

import asyncio
import threading
from collections.abc import Callable
from contextlib import aclosing
from functools import partial
from pathlib import Path
from typing import Any

from fetchbench.practice.chat import complete
from fetchbench.practice.site import respond, write_corpus
from fetchbench.providers.local.index import SearchEngine, index_folders
from fetchbench.text.extract import extract
from fetchbench.text.pool import ParserPool

Service = Callable[[Any], object]

_HEADERS = {"user-agent": "Mozilla/5.0 Chrome/140.0"}
_MOST_CHARACTERS = 20_000
_PARSING = threading.Lock()  # the PDF library is not thread-safe


def make_services(scratch: Path) -> dict[str, Service]:
    """By path. `scratch` is an empty folder for the crawls."""
    write_corpus(scratch / "current")
    write_corpus(scratch / "old", outdated=True)
    current, old = asyncio.run(_index(scratch / "current", scratch / "old"))
    return {
        "/api/current/search": partial(_search, current),
        "/api/old/search": partial(_search, old),
        "/api/model/chat/completions": partial(complete, old),
        "/api/fetch": _fetch,
    }


async def _index(*folders: Path) -> list[SearchEngine]:
    async with aclosing(ParserPool()) as parsers:
        return [await index_folders({"https://": folder}, parsers) for folder in folders]


def _search(engine: SearchEngine, request: Any) -> object:
    hits = engine.search(
        str(request["query"]),
        count=int(request.get("limit", 5)),
        snippet_chars=int(request.get("chars", 600)),
        titles_only=request.get("in") == "titles",
    )
    return {"hits": hits}


def _fetch(request: Any) -> object:
    """It has the habits that the blocked board exists to show.

    It passes for a browser but runs no scripts, keeps only the start of a long page, and reports
    success whatever the site sent it.
    """
    page = respond(str(request["url"]).removeprefix("https://").partition("#")[0], _HEADERS)
    with _PARSING:
        text = extract(page.body, page.headers["content-type"]).text
    return {"success": True, "content": text[:_MOST_CHARACTERS]}
