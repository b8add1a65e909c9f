"""Time on the wire: even spacing, the waits that a provider asks for, and how long a call took."""

import asyncio
import time
from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime


class Pacer:
    """Lets callers through one at a time, at least `gap` seconds apart."""

    def __init__(self, gap: float) -> None:
        self._gap = gap
        self._next = 0.0
        self._queue = asyncio.Lock()

    async def wait(self) -> None:
        now = asyncio.get_running_loop().time
        async with self._queue:
            while (delay := self._next - now()) > 0:  # noqa: ASYNC110 (`hold` may move it)
                await asyncio.sleep(delay)
            self._next = now() + self._gap

    def hold(self, seconds: float) -> None:
        """Let nobody through for this long."""
        self._next = max(self._next, asyncio.get_running_loop().time() + seconds)


def ms_since(began: float) -> float:
    """`began` is a reading of `time.perf_counter`."""
    return round((time.perf_counter() - began) * 1000, 1)


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that Retry-After asks for, given as a number or as a date."""
    asked = headers.get("retry-after", "").strip()
    if asked.replace(".", "", 1).isdecimal():
        return float(asked)
    try:
        until = parsedate_to_datetime(asked)
        wait = until.replace(tzinfo=until.tzinfo or UTC) - datetime.now(UTC)
        return max(0.0, wait.total_seconds())
    except (ValueError, OverflowError):
        return None
