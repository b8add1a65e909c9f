"""Calling our own page readers (a plain request, trafilatura or the browser) and search index."""

import asyncio
import time

import orjson

from fetchbench.net.browser import BrowserUnavailable
from fetchbench.net.pacing import ms_since
from fetchbench.net.pages import exchange_of
from fetchbench.providers.call import NotReady, Provider, Task, Wire
from fetchbench.providers.local.index import SearchEngine, index_folders
from fetchbench.providers.local.spec import IndexSpec, ReaderSpec
from fetchbench.store.blobs import Blob
from fetchbench.store.records import Exchange
from fetchbench.text.worker import Job


class ReaderProvider(Provider[ReaderSpec]):
    keeps_deadline = True  # a wait for the host, a tab or a parser is not the reader's time

    async def start(self) -> None:
        self._pages = self.services.pages
        self._seconds = self.workspace.settings.run.timeout_of(self.spec)
        if self.spec.reader == "browser" and self._pages.browser is None:
            raise NotReady(self._pages.why_no_browser)

    async def call(self, task: Task, wire: Wire) -> None:
        async with self._pages.fetcher.turn_of(task.url):
            if self.spec.reader == "browser":
                wire.exchanges.append(await self._render(task.url))
                return
            deadline = asyncio.get_running_loop().time() + self._seconds
            wire.exchanges += await self._pages.fetcher.fetch(task.url, deadline)
        page = wire.exchanges[-1]
        if self.spec.reader == "trafilatura" and not page.error and 200 <= (page.status or 0) < 300:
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


class IndexProvider(Provider[IndexSpec]):
    _engine: SearchEngine | None = None

    async def start(self) -> None:
        paths = {url: self.path_of(folder) for url, folder in self.spec.folders.items()}
        self._engine = await index_folders(paths, self.services.pages.parsers)

    async def aclose(self) -> None:
        if self._engine:
            self._engine.close()

    async def call(self, task: Task, wire: Wire) -> None:
        wire.exchanges.append(await asyncio.to_thread(self._search, task.query))

    def _search(self, query: str) -> Exchange:
        assert self._engine
        spec, began = self.spec, time.perf_counter()
        results = self._engine.search(
            query,
            count=spec.count,
            snippet_chars=spec.snippet_chars,
            titles_only=spec.search_in == "titles",
        )
        return Exchange(
            via="local",
            url="fts5",
            request=Blob(query),
            body=Blob(orjson.dumps({"results": results})),
            latency_ms=ms_since(began),
        )
