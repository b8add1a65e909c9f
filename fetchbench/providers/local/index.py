"""Search over saved pages: SQLite FTS5 ranks them, and a snippet is a page's best blocks."""

import asyncio
import math
import re
import sqlite3
import threading
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from urllib.parse import quote

from fetchbench.providers.call import NotReady
from fetchbench.text.pool import ParserPool
from fetchbench.text.worker import Job

_CONTENT_TYPES = {
    ".html": "text/html",
    ".htm": "text/html",
    ".xhtml": "application/xhtml+xml",
    ".md": "text/markdown",
    ".txt": "text/plain",
    ".pdf": "application/pdf",
}
_FILES_AT_ONCE = 16
_WORD = re.compile(r"\w+")
_STEM_LENGTH = 5
_TITLE_WEIGHT = 4.0


class SearchEngine:
    def __init__(self, pages: Iterable[tuple[str, str, str]]) -> None:
        """Each page is its URL, title and text."""
        self._lock = threading.Lock()
        self._db = sqlite3.connect(":memory:", check_same_thread=False)
        self._db.execute(
            "CREATE VIRTUAL TABLE pages USING fts5(url UNINDEXED, title, text, tokenize = porter)"
        )
        self._db.executemany("INSERT INTO pages VALUES (?, ?, ?)", pages)

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def search(
        self, query: str, *, count: int, snippet_chars: int, titles_only: bool = False
    ) -> list[dict[str, str]]:
        words = list(dict.fromkeys(_WORD.findall(query.lower())))
        if not words:
            return []
        # Quoted, so that nothing in a question is read as FTS5's own syntax.
        any_word = " OR ".join(f'"{word}"' for word in words)
        with self._lock:
            rows = self._db.execute(
                "SELECT url, title, text FROM pages WHERE pages MATCH ? "
                "ORDER BY bm25(pages, 0, ?, 1), rowid LIMIT ?",
                (f"title: ({any_word})" if titles_only else any_word, _TITLE_WEIGHT, count),
            ).fetchall()
        stems = {word[:_STEM_LENGTH] for word in words}
        return [
            {"url": url, "title": title, "text": _snippet(text, title, stems, snippet_chars)}
            for url, title, text in rows
        ]


def _snippet(text: str, title: str, stems: set[str], room: int) -> str:
    """The blocks that hold the question's rarest words, each with the one after, in page order."""
    blocks = [block for block in text.split("\n\n") if block != title]
    held = [stems & {word[:_STEM_LENGTH] for word in _WORD.findall(b.lower())} for b in blocks]
    holders = Counter(stem for in_block in held for stem in in_block)
    rarity = {stem: math.log(1 + len(blocks) / (1 + n)) for stem, n in holders.items()}
    ranked = sorted(range(len(blocks)), key=lambda n: -math.fsum(rarity[s] for s in held[n]))
    chosen: dict[int, str] = {}
    for number in (n for best in ranked for n in (best, best + 1) if n < len(blocks)):
        if number not in chosen:
            block = blocks[number]
            chosen[number] = block if len(block) <= room else block[:room].rpartition(" ")[0]
            room -= len(block)
        if room <= 0:
            break
    return "\n\n".join(chosen[number] for number in sorted(chosen)).strip()


async def index_folders(folders: Mapping[str, Path], parsers: ParserPool) -> SearchEngine:
    """`folders` maps the URL prefix of a folder's pages to the folder."""
    turn = asyncio.Semaphore(_FILES_AT_ONCE)

    async def read(url: str, path: Path) -> tuple[str, str, str]:
        async with turn:
            body = await asyncio.to_thread(path.read_bytes)
            job = Job("text", body, _CONTENT_TYPES[path.suffix.lower()], url)
            document = (await parsers.parse(job)).document
        return url, document.title, document.text

    files = [found for prefix, folder in folders.items() for found in _files(prefix, folder)]
    try:
        return SearchEngine(await asyncio.gather(*(read(url, path) for url, path in files)))
    except OSError as error:
        raise NotReady(f"{error.filename} cannot be read: {error.strerror}") from None
    except sqlite3.OperationalError:
        raise NotReady("This Python's SQLite lacks FTS5. Use another build of Python") from None


def _files(prefix: str, folder: Path) -> Iterator[tuple[str, Path]]:
    paths = [p for p in folder.rglob("*") if p.suffix.lower() in _CONTENT_TYPES and p.is_file()]
    if not paths:
        raise NotReady(f'there are no pages in {folder}. Check "folders"')
    for path in sorted(paths):
        url = f"{prefix.removesuffix('/')}/{quote(path.relative_to(folder).as_posix())}"
        yield url.removesuffix("index.html") if path.name == "index.html" else url, path
