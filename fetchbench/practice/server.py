"""Serving the practice web and its stand-in providers on loopback."""

import asyncio
import contextlib
import json
import sys
import tempfile
import threading
from collections.abc import Callable, Mapping
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from fetchbench.practice.chat import complete
from fetchbench.practice.site import PracticeReply, respond, write_corpus
from fetchbench.providers.local.index import SearchEngine, index_folders
from fetchbench.text import extract
from fetchbench.text.pool import ParserPool

_HEADERS = {"user-agent": "Mozilla/5.0 Chrome/140.0"}
_MOST_CHARACTERS = 20_000
_PARSING = threading.Lock()  # the PDF library is not thread-safe


class _Server(ThreadingHTTPServer):
    request_queue_size = 128
    services: Mapping[str, Callable[[Any], object]]  # by path; from JSON to JSON


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Server

    def handle(self) -> None:
        with contextlib.suppress(OSError):  # a browser hangs up when it has seen enough
            super().handle()

    def do_GET(self) -> None:
        self._send(respond(self.path, {n.lower(): value for n, value in self.headers.items()}))

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        try:
            status, reply = 200, self.server.services[self.path](json.loads(body))
        except (KeyError, ValueError, TypeError) as error:
            status, reply = 400, {"error": f"not a request that this stand-in knows: {error!r}"}
        headers = {"content-type": "application/json"}
        self._send(PracticeReply(status, headers, json.dumps(reply).encode()))

    def _send(self, page: PracticeReply) -> None:
        self.send_response_only(page.status)
        for name, value in (page.headers | {"content-length": str(len(page.body))}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(page.body)

    def log_message(self, format: str, *args: object) -> None:
        pass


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


async def _crawl() -> list[SearchEngine]:
    """Today's index, and last year's."""
    with tempfile.TemporaryDirectory() as scratch:
        current, old = Path(scratch, "current"), Path(scratch, "old")
        write_corpus(current)
        write_corpus(old, outdated=True)
        async with contextlib.aclosing(ParserPool()) as parsers:
            return [await index_folders({"https://": each}, parsers) for each in (current, old)]


def _serve() -> None:
    """Prints the server's URL, and serves until stdin is closed."""
    current, old = asyncio.run(_crawl())
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.services = {
            "/api/current/search": partial(_search, current),
            "/api/old/search": partial(_search, old),
            "/api/model/chat/completions": partial(complete, old),
            "/api/fetch": _fetch,
        }
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        print(f"http://127.0.0.1:{server.server_port}", flush=True)
        sys.stdin.read()
        server.shutdown()


if __name__ == "__main__":
    _serve()
