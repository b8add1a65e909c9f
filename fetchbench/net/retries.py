"""Makes a request again after a 429, or when it got no connection."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Literal, TypeVar

from msgspec.structs import replace
from tenacity import AsyncRetrying, retry_if_result

from fetchbench.net.pacing import Pacer, retry_after
from fetchbench.store.records import Exchange

T = TypeVar("T")
Setback = Literal["limited", "lost"] | None

_WAITS_WHEN_LOST = (0.25, 0.5)
_SINGLED_OUT = 3  # refused this often while others were served, a request is itself the cause


async def read_with_retries(
    attempt: Callable[[], Awaitable[list[Exchange]]], pacer: Pacer
) -> tuple[Exchange, ...]:
    """The hops of every attempt to read a page. Ours is also read again if it is dropped."""

    def setback(hops: list[Exchange]) -> tuple[Setback, Sequence[Exchange]]:
        last = hops[-1]
        if last.status == 429 or (last.status == 503 and "retry-after" in last.headers):
            return "limited", hops
        failed_at_once = last.error in ("connect", "dropped") and "timeout" not in last.detail
        return "lost" if failed_at_once or (last.error and last.paused) else None, hops

    return (await persist(attempt, setback, pacer, page=True))[1]


async def persist(
    attempt: Callable[[], Awaitable[T]],
    setback_of: Callable[[T], tuple[Setback, Sequence[Exchange]]],
    pacer: Pacer,
    page: bool,
) -> tuple[T, tuple[Exchange, ...]]:
    """The last attempt's result, and the exchanges of them all. `page`: a 429 may be a site's."""
    results: list[T] = []
    waits_when_lost = iter(_WAITS_WHEN_LOST)
    refused_in: list[int] = []  # rounds, with another request accepted between each two

    async def once() -> float | None:
        """Gives the seconds to sleep before the next attempt, if there is to be one."""
        round = await pacer.wait()
        results.append(await attempt())
        setback, exchanges = setback_of(results[-1])
        if not exchanges:
            return None
        if setback == "lost":
            return next(waits_when_lost, None)
        if setback is None:
            pacer.accepted(round)
            return None
        if not refused_in or pacer.accepted_round > refused_in[-1]:
            refused_in.append(round)
        is_singled_out = page and len(refused_in) >= _SINGLED_OUT
        if not is_singled_out and pacer.refused(round, retry_after(exchanges[-1].headers)):
            return 0.0  # the pacer does the waiting
        pacer.forget()
        return None

    # The first attempt usually stands, and setting up a retry costs more than reading a reply.
    if (wait := await once()) is not None:
        retrying = AsyncRetrying(
            retry=retry_if_result(lambda wait: wait is not None),
            wait=lambda state: state.outcome.result() if state.outcome else 0.0,
        )
        await asyncio.sleep(wait)
        await retrying(once)
    *earlier, (_, last) = map(setback_of, results)
    retried = (replace(each, retried=True) for _, exchanges in earlier for each in exchanges)
    return results[-1], (*retried, *last)
