"""Writing records from a thread, so that hashing and the disk never hold up a timed call."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from fetchbench.store.records import AnyRecord, Page
from fetchbench.store.writer import RunWriter


class Scribe:
    def __init__(self, writer: RunWriter) -> None:
        self.run = writer.run
        self._writer = writer
        self._thread = ThreadPoolExecutor(1, "scribe")

    def close(self) -> None:
        self._thread.shutdown()

    async def write(self, record: AnyRecord) -> None:
        """A reply that has arrived was paid for, so Ctrl-C does not stop its being written."""
        loop = asyncio.get_running_loop()
        await asyncio.shield(loop.run_in_executor(self._thread, self._writer.append, record))

    def keep(self, page: Page) -> None:
        """Free a page's memory ahead of its record. Not for use while calls are being timed."""
        self._writer.stash(page.text, page.screenshot, *(e.body for e in page.exchanges))
