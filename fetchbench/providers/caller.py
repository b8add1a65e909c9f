"""Making one call fairly: paced, under a deadline, and tried again only where the rules say so."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping

import msgspec
from tenacity import AsyncRetrying, RetryCallState, retry_if_result, stop_after_attempt

from fetchbench.net.pacing import Pacer, retry_after
from fetchbench.net.redaction import redacted
from fetchbench.providers.provider import Answer, NotReady, Provider, Services, Slot, Task, Wire
from fetchbench.replies import Reply, read_reply
from fetchbench.store.records import HALTING, Exchange
from fetchbench.workspace.specs import AnySpec

ATTEMPTS = 3
LONGEST_WAIT = 120.0  # a provider that asks for more is left for a resumed run

_FIRST_BACK_OFF = {"rate_limited": 1.0, "unreachable": 0.25}  # doubled for the next wait
# HTTP and the browser keep the deadline themselves, and report more. This is for other routes.
_GRACE = 0.25
# Replies smaller than this take less time to read than to hand to a thread.
_LARGEST_READ_INLINE = 2**15


class Caller:
    def __init__(
        self, spec: AnySpec, provider: Provider, services: Services, specs: Mapping[str, AnySpec]
    ) -> None:
        self._spec, self._provider, self._services, self._specs = spec, provider, services, specs
        self._settings = services.workspace.settings.run
        self._in_flight = asyncio.Semaphore(spec.concurrency)
        self._pacer = Pacer(60 / spec.per_minute if spec.per_minute else 0)
        self.stopped: Reply | None = None  # once set, it is the reply to every call not yet sent

    async def call(self, task: Task, slot: Slot = contextlib.nullcontext) -> Answer:
        """`slot` is held only while a request is out, so that no wait delays other providers."""
        async with self._in_flight:
            if self._provider.many_requests:
                answer = await self._attempt(task, slot)
            else:
                answer = await persist(lambda: self._attempt(task, slot), self._pacer)
        if answer.reply.outcome in HALTING:
            self.stopped = self.stopped or answer.reply
        return answer

    async def _attempt(self, task: Task, slot: Slot) -> Answer:
        if not self.stopped:
            await self._pacer.wait()
        # Held for a whole rollout, slots could run out while its searches wait for one.
        async with contextlib.nullcontext() if self._provider.many_requests else slot():
            if self.stopped:
                return Answer((), self.stopped)
            try:
                await self._provider.recover()
            except NotReady as error:
                return self._read([Exchange(method="", url="", error="setup", detail=str(error))])
            async with self._wire() as wire:
                wire.slot = slot
                await self._provider.call(task, wire)
        if sum(len(exchange.read()) for exchange in wire.exchanges) > _LARGEST_READ_INLINE:
            return await asyncio.to_thread(self._read, wire.exchanges)
        return self._read(wire.exchanges)

    @contextlib.asynccontextmanager
    async def _wire(self) -> AsyncIterator[Wire]:
        seconds = self._settings.timeout_of(self._spec)
        deadline = asyncio.get_running_loop().time() + seconds
        wire = Wire(self._services.pages.client, deadline, self._settings.max_reply_bytes)
        try:
            async with asyncio.timeout_at(
                None if self._provider.keeps_deadline else deadline + _GRACE
            ):
                yield wire
        except TimeoutError:
            unspent = max(0.0, seconds * 1000 - sum(e.latency_ms for e in wire.exchanges))
            wire.exchanges.append(
                Exchange(method="", url="", error="timeout", detail="timeout", latency_ms=unspent)
            )
        except NotReady as error:
            wire.exchanges.append(Exchange(method="", url="", error="setup", detail=str(error)))

    def _read(self, exchanges: list[Exchange]) -> Answer:
        safe = tuple(redacted(e, self._services.workspace.secrets) for e in exchanges)
        return Answer(safe, read_reply(self._spec, safe, self._specs))


async def persist(attempt: Callable[[], Awaitable[Answer]], pacer: Pacer | None = None) -> Answer:
    """Try again after a rate limit or a failure to connect, and after nothing else."""
    first = await attempt()
    if not _is_worth_retrying(first):
        return first  # nearly always, and setting up a retry costs more than reading a reply
    earlier: list[Exchange] = []

    def wait(state: RetryCallState) -> float:
        assert state.outcome
        answer: Answer = state.outcome.result()
        asked = retry_after(answer.exchanges[-1].headers)
        back_off = _FIRST_BACK_OFF[answer.reply.outcome] * 2.0 ** (state.attempt_number - 1)
        return back_off if asked is None else asked

    def before_sleep(state: RetryCallState) -> None:
        assert state.outcome
        answer: Answer = state.outcome.result()
        earlier.extend(msgspec.structs.replace(e, retried=True) for e in answer.exchanges)
        if pacer and answer.reply.outcome == "rate_limited":
            pacer.hold(state.upcoming_sleep)  # the limit is the account's, not this call's

    async def once() -> Answer:
        return await attempt() if earlier else first

    last: Answer = await AsyncRetrying(
        retry=retry_if_result(_is_worth_retrying),
        stop=stop_after_attempt(ATTEMPTS),
        wait=wait,
        before_sleep=before_sleep,
        retry_error_callback=lambda state: state.outcome and state.outcome.result(),
    )(once)
    return Answer((*earlier, *last.exchanges), last.reply)


def _is_worth_retrying(answer: Answer) -> bool:
    if answer.reply.outcome not in _FIRST_BACK_OFF or not answer.exchanges:
        return False
    return (retry_after(answer.exchanges[-1].headers) or 0) <= LONGEST_WAIT
