"""Indexing folders of saved pages, and searching them as a provider."""

import asyncio
import mimetypes
import sqlite3
import time
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from urllib.parse import quote

import orjson

from fetchbench.net.pacing import ms_since
from fetchbench.providers.call import NotReady, Provider, Services, Task, Wire
from fetchbench.providers.local.fts import IndexedPage, SearchEngine
from fetchbench.providers.local.spec import IndexSpec
from fetchbench.store.blobs import Blob
from fetchbench.store.records import Exchange
from fetchbench.text.pool import ParserPool
from fetchbench.text.worker import Job

_SUFFIXES = (".html", ".htm", ".xhtml", ".md", ".txt", ".pdf")
_FILES_AT_ONCE = 16


class IndexProvider(Provider[Any]):
    def __init__(self, spec: IndexSpec, services: Services) -> None:
        self._spec, self._parsers = spec, services.pages.parsers
        root = services.workspace.root
        self._folders = {url: root / Path(path).expanduser() for url, path in spec.folders.items()}
        self._opened = ExitStack()

    async def start(self) -> None:
        self._engine = await index_folders(self._folders, self._parsers)
        self._opened.callback(self._engine.close)

    async def aclose(self) -> None:
        self._opened.close()

    async def call(self, task: Task, wire: Wire) -> None:
        wire.exchanges.append(await asyncio.to_thread(self._search, task.query))

    def _search(self, query: str) -> Exchange:
        spec, began = self._spec, time.perf_counter()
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


async def index_folders(folders: Mapping[str, Path], parsers: ParserPool) -> SearchEngine:
    """`folders` maps the URL prefix of a folder's pages to the folder."""
    turn = asyncio.Semaphore(_FILES_AT_ONCE)

    async def read(url: str, path: Path) -> IndexedPage:
        async with turn:
            body = await asyncio.to_thread(path.read_bytes)
            job = Job("text", body, mimetypes.guess_type(path)[0], url)
            document = (await parsers.parse(job)).document
        return IndexedPage(url, document.title, document.text)

    files = [found for prefix, folder in folders.items() for found in _files(prefix, folder)]
    try:
        return SearchEngine(await asyncio.gather(*(read(url, path) for url, path in files)))
    except OSError as error:
        raise NotReady(f"{error.filename} cannot be read: {error.strerror}.") from None
    except sqlite3.OperationalError:
        raise NotReady("This Python's SQLite lacks FTS5. Use another build of Python.") from None


def _files(prefix: str, folder: Path) -> list[tuple[str, Path]]:
    paths = sorted(p for p in folder.rglob("*") if p.suffix.lower() in _SUFFIXES and p.is_file())
    if not paths:
        raise NotReady(f'there are no pages in {folder}. Check "folders".')
    prefix = prefix if prefix.endswith("/") else f"{prefix}/"
    urls = (prefix + quote(path.relative_to(folder).as_posix()) for path in paths)
    return [
        (url.removesuffix("index.html") if path.name == "index.html" else url, path)
        for url, path in zip(urls, paths, strict=True)
    ]
