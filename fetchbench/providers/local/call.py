"""Fetching a page with one of our own readers: a plain request, trafilatura or the browser."""

import asyncio
from typing import Any

from fetchbench.net.browser import BrowserUnavailable
from fetchbench.providers.call import NotReady, Provider, Services, Task, Wire
from fetchbench.providers.local.spec import ReaderSpec
from fetchbench.providers.pages import exchange_of
from fetchbench.store.blobs import Blob
from fetchbench.store.records import Exchange
from fetchbench.text.worker import Job


class ReaderProvider(Provider[Any]):
    keeps_deadline = True  # a wait for the host, a tab or a parser is not the reader's time

    def __init__(self, spec: ReaderSpec, services: Services) -> None:
        self._reader, self._pages = spec.reader, services.pages
        self._seconds = services.workspace.settings.run.timeout_of(spec)

    async def start(self) -> None:
        if self._reader == "browser" and self._pages.browser is None:
            raise NotReady(self._pages.why_no_browser)

    async def call(self, task: Task, wire: Wire) -> None:
        async with self._pages.fetcher.turn_of(task.url):
            if self._reader == "browser":
                wire.exchanges.append(await self._render(task.url))
                return
            deadline = asyncio.get_running_loop().time() + self._seconds
            wire.exchanges += await self._pages.fetcher.fetch(task.url, deadline)
        page = wire.exchanges[-1]
        if self._reader == "trafilatura" and not page.error and 200 <= (page.status or 0) < 300:
            wire.exchanges.append(await self._main_content(task.url, page))

    async def _render(self, url: str) -> Exchange:
        try:
            return exchange_of(url, await self._pages.visit(url, deadline=self._seconds))
        except BrowserUnavailable as error:
            return Exchange(via="browser", url=url, error="setup", detail=str(error))

    async def _main_content(self, url: str, page: Exchange) -> Exchange:
        parsed = await self._pages.parsers.parse(Job("main_content", page.read(), url=url))
        took_ms = round(parsed.took_ms, 1)
        if page.latency_ms + took_ms > self._seconds * 1000:
            return Exchange(
                via="local", url=url, error="timeout", detail="timeout", latency_ms=took_ms
            )
        return Exchange(
            via="local",
            url="trafilatura",
            headers={"content-type": "text/markdown; charset=utf-8"},
            body=Blob(parsed.document.text),
            error="malformed" if parsed.failure else None,
            detail=parsed.failure,
            latency_ms=took_ms,
        )
