"""Watching how late the event loop runs, since its lateness is added to every latency."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

_TICK = 0.05


@contextlib.asynccontextmanager
async def watch_lag() -> AsyncIterator[list[float]]:
    """Gives the list to which each delay is added, in milliseconds."""
    delays: list[float] = []

    async def watch() -> None:
        now = asyncio.get_running_loop().time
        while True:
            due = now() + _TICK
            await asyncio.sleep(_TICK)
            delays.append(round(max(0.0, now() - due) * 1000, 1))

    watcher = asyncio.create_task(watch())
    try:
        yield delays
    finally:
        watcher.cancel()
