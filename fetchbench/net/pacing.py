"""Spaces requests out, slows down after a 429, and notices when this process was not running."""

import asyncio
import time
from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

# All in seconds.
_LONGEST_WAIT = 120.0  # for one 429, or for several in a row. More is left for a resumed run
_LONGEST_BACK_OFF = 32.0
_TICK = 0.05
_SHORTEST_PAUSE = 1.0

_WAITS_IN_VAIN = 2  # for a server that has refused every request so far
_MARGIN, _EASING, _FIRST_EASING_AFTER = 1.1, 0.6, 4


class Pacer:
    """Lets callers through one at a time, at least `gap` seconds apart.

    After a 429 it holds everyone, and goes on at the rate that the server accepted until then.
    It tries a faster rate now and then, and less often each time that this fails.
    """

    def __init__(self, gap: float = 0.0, *, patience: int = 6) -> None:
        self._gap = self._least_gap = gap
        self._patience = patience  # how many waits in a row are worth making
        self._next = 0.0
        self._queue = asyncio.Lock()
        # Each hold ends a round, so that requests which were refused together count once.
        self._round, self._is_held = 0, False
        self.accepted_round = -1  # the latest round in which a request was accepted
        self._waits: list[float] = []  # since a request was last accepted
        self._let_in = 0  # requests sent, less those refused
        # The time and `_let_in`: when the measuring of the rate began, and when this round did.
        self._measured_from = self._round_from = (time.monotonic(), 0)
        self._smooth, self._ease_after = 0, _FIRST_EASING_AFTER

    async def wait(self) -> int:
        """Gives the round, to hand back to `accepted` or `refused`."""
        async with self._queue:
            while (delay := self._next - time.monotonic()) > 0:  # noqa: ASYNC110 (it may move)
                await asyncio.sleep(delay)
            now = time.monotonic()
            if self._is_held:
                self._slow_down(now)
            elif not self._round and not self._let_in:
                self._measured_from = self._round_from = (now, 0)
            self._let_in += 1
            self._next = now + self._gap
            return self._round

    def accepted(self, round: int) -> None:
        self.accepted_round = max(self.accepted_round, round)
        self._waits.clear()
        self._measured_from = self._round_from
        self._smooth += 1
        if self._smooth % self._ease_after == 0:
            self._gap = max(self._least_gap, self._gap * _EASING)

    def refused(self, round: int, asked: float | None) -> bool:
        """Hold everyone, as the limit is the account's. False if it is not worth waiting."""
        self._let_in -= 1
        wait = asked or 0.0
        if round == self._round and not self._is_held:
            first = 1.0 if asked is None else max(asked, _TICK)
            wait = max(wait, min(first * 2 ** min(len(self._waits), 9), _LONGEST_BACK_OFF))
            self._waits.append(wait)
            self._is_held = True
        most = self._patience if self._round_from[1] > 0 else _WAITS_IN_VAIN
        if len(self._waits) > most or max(wait, sum(self._waits)) > _LONGEST_WAIT:
            return False
        self._next = max(self._next, time.monotonic() + wait)
        return True

    def forget(self) -> None:
        """Slowing down did not help, so the refusals were not about the rate."""
        self._gap, self._measured_from = self._least_gap, (time.monotonic(), self._let_in)
        self._round_from = self._measured_from

    def _slow_down(self, now: float) -> None:
        since, before = self._measured_from
        if (accepted := self._let_in - before) > 0:
            self._gap = max(self._gap, _MARGIN * (now - since) / accepted)
        if self._round and self._smooth >= self._ease_after:
            self._ease_after *= 4
        self._round, self._is_held, self._smooth = self._round + 1, False, 0
        self._round_from = (now, self._let_in)


class Heartbeat:
    """Measures how late the event loop runs. A long gap is a suspension, or a sleeping laptop."""

    def __init__(self) -> None:
        self.lags_ms: list[float] = []
        self._pauses = 0
        self._next: asyncio.TimerHandle | None = None
        self._last = time.monotonic(), time.time()

    def start(self) -> None:
        """Or start again, forgetting how late it ran before."""
        self.stop()
        self.lags_ms, self._last = [], (time.monotonic(), time.time())
        self._beat_later()

    def stop(self) -> None:
        if self._next:
            self._next.cancel()

    def _beat_later(self) -> None:
        due = time.monotonic() + _TICK
        self._next = asyncio.get_running_loop().call_later(_TICK, self._beat, due)

    def _beat(self, due: float) -> None:
        self.lags_ms.append(round(max(0.0, time.monotonic() - due) * 1000, 1))
        self.pauses()
        self._beat_later()

    def pauses(self) -> int:
        """How many so far. A timeout may be heard before the next beat, so asking is a beat too."""
        before, self._last = self._last, (time.monotonic(), time.time())
        # While a laptop sleeps, only the wall clock moves.
        if max(self._last[0] - before[0], self._last[1] - before[1]) > _SHORTEST_PAUSE:
            self._pauses += 1
        return self._pauses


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
