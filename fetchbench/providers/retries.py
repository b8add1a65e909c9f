"""Trying again after a rate limit or a failure to connect, and after nothing else."""

import asyncio
from collections.abc import Awaitable, Callable

from msgspec.structs import replace

from fetchbench.net.pacing import Pacer, retry_after
from fetchbench.providers.provider import Answer
from fetchbench.store.records import Exchange, Outcome

_ATTEMPTS = 3
_FIRST_WAIT: dict[Outcome, float] = {"rate_limited": 1.0, "unreachable": 0.25}  # then doubled
_LONGEST_WAIT = 120.0  # a provider that asks for more is left for a resumed run


async def with_retries(
    attempt: Callable[[], Awaitable[Answer]], pacer: Pacer | None = None
) -> Answer:
    """The last attempt's reply, with the exchanges of them all."""
    earlier: list[Exchange] = []
    answer = await attempt()
    for retries in range(_ATTEMPTS - 1):
        if (seconds := _wait_after(answer, retries)) is None:
            break
        earlier += [replace(exchange, retried=True) for exchange in answer.exchanges]
        if pacer and answer.reply.outcome == "rate_limited":
            pacer.hold(seconds)  # the limit is the account's, not this call's
        await asyncio.sleep(seconds)
        answer = await attempt()
    return Answer((*earlier, *answer.exchanges), answer.reply) if earlier else answer


def _wait_after(answer: Answer, retries: int) -> float | None:
    """Seconds until the next attempt, or None if there is to be none."""
    if answer.reply.outcome not in _FIRST_WAIT or not answer.exchanges:
        return None
    asked = retry_after(answer.exchanges[-1].headers)
    if asked is None:
        return _FIRST_WAIT[answer.reply.outcome] * 2.0**retries
    return asked if asked <= _LONGEST_WAIT else None
