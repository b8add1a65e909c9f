"""Makes one call to a provider: paced, under a deadline, and retried where the rules say so."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, nullcontext
from typing import Any

from msgspec.structs import replace

from fetchbench.config.variables import not_set
from fetchbench.net.pacing import Pacer
from fetchbench.net.pages import PageReader
from fetchbench.providers import failures
from fetchbench.providers.call import (
    Answer,
    NotReady,
    Provider,
    Services,
    Slot,
    Task,
    Wire,
    make_provider,
    with_retries,
)
from fetchbench.providers.read import read_reply
from fetchbench.providers.reply import Reply
from fetchbench.providers.spec import Spec
from fetchbench.store.records import HALTING, PASSING, Exchange, WireError
from fetchbench.store.redaction import redacted, redacted_text
from fetchbench.workspace import Workspace

# Seconds past the deadline, for a route that keeps it too and can say more of what went wrong.
_GRACE = 0.25
# Replies smaller than this take less time to read than to hand to a thread.
_LARGEST_READ_INLINE = 2**15
# When this many pages in a row get a 401, 402 or 429, it is the account's and no site's.
_PAGES_TO_TELL = 3


class Caller:
    def __init__(self, spec: Spec, provider: Provider[Any], services: Services) -> None:
        self._spec, self._provider, self._pages = spec, provider, services.pages
        self._workspace = services.workspace
        self._in_flight = asyncio.Semaphore(spec.concurrency)
        self._pacer = Pacer(60 / spec.per_minute if spec.per_minute else 0)
        self._setbacks = 0  # calls in a row that had no measure, yet did not stop the provider
        self.answered_from = 0.0  # when the latest request that was answered began
        self.stopped: Reply | None = None  # once set, it is the reply to every call not yet sent

    async def call(self, task: Task, slot: Slot = nullcontext) -> Answer:
        """`slot` is held only while a request is out, so that no wait delays other providers."""
        ends: list[float] = []

        async def attempt() -> Answer:
            answer = await self._attempt(task, throughout=slot)
            ends.append(time.monotonic())
            return answer

        async with self._in_flight:
            if self.stopped:
                return Answer((), self.stopped)
            if self._provider.many_requests:
                await self._pacer.wait()
                # Held for a whole rollout, slots could run out while its searches wait for one.
                answer = await self._attempt(task, for_each_request=slot)
            else:
                answer = await with_retries(attempt, self._pacer, page=self._spec.kind == "fetch")
        if self.is_in_doubt(answer) and self.answered_from > ends[0]:
            return self.as_failed_page(answer)
        self._stop_if_due(answer)
        return answer

    async def call_for_lane(self, task: Task, slot: Slot) -> Answer:
        """A rollout cannot wait for later calls to show whose failure this one is."""
        answer = await self.call(task, slot)
        if self.is_in_doubt(answer) and self.answered_from and not self.stopped:
            return self.as_failed_page(answer)
        if answer.reply.outcome == "interrupted":
            again = await self.call(task, slot)
            retried = (replace(exchange, retried=True) for exchange in answer.exchanges)
            return Answer((*retried, *again.exchanges), again.reply)
        return answer

    def is_in_doubt(self, answer: Answer) -> bool:
        return failures.may_be_the_sites(self._spec, answer.exchanges, answer.reply)

    def as_failed_page(self, answer: Answer) -> Answer:
        note = failures.sites_refusal(answer.exchanges[-1])
        reply = Reply(outcome="failed", reason=note.detail, cost=answer.reply.cost)
        return Answer((*answer.exchanges, note), reply)

    def _stop_if_due(self, answer: Answer) -> None:
        outcome = answer.reply.outcome
        self._setbacks = self._setbacks + 1 if outcome in HALTING else 0
        if outcome in PASSING:  # every call in flight may meet the same short break
            enough = max(failures.HANDFUL, self._spec.concurrency + 1)
        else:
            enough = _PAGES_TO_TELL if self.is_in_doubt(answer) else 1
        if self._setbacks >= enough:
            self.stopped = self.stopped or answer.reply

    async def _attempt(
        self, task: Task, throughout: Slot = nullcontext, for_each_request: Slot = nullcontext
    ) -> Answer:
        async with throughout():
            if self.stopped:
                return Answer((), self.stopped)
            try:
                await self._provider.recover()
            except NotReady as error:
                return self._read([_note("setup", str(error))])
            began, pauses = time.monotonic(), self._pages.heartbeat.pauses()
            exchanges = await self._send(task, for_each_request)
        if self._pages.heartbeat.pauses() > pauses and not self._spec.supplied:
            exchanges = [replace(exchange, paused=True) for exchange in exchanges]
        if exchanges and failures.may_be_ours(self._spec, exchanges[-1]):
            exchanges[-1] = await self._excused(exchanges[-1])
        if sum(len(exchange.read()) for exchange in exchanges) > _LARGEST_READ_INLINE:
            answer = await asyncio.to_thread(self._read, exchanges)
        else:
            answer = self._read(exchanges)
        if answer.reply.outcome == "answered":
            self.answered_from = max(self.answered_from, began)
        elif self.is_in_doubt(answer) and failures.blames_a_site(answer.exchanges[-1]):
            return self.as_failed_page(answer)
        return answer

    async def _send(self, task: Task, slot: Slot) -> list[Exchange]:
        settings = self._workspace.settings.run
        seconds = settings.timeout_of(self._spec)
        deadline = asyncio.get_running_loop().time() + seconds
        wire = Wire(self._pages.client, deadline, settings.max_reply_bytes, slot)
        cut_off = None if self._provider.keeps_deadline else deadline + _GRACE
        try:
            async with asyncio.timeout_at(cut_off):
                await self._provider.call(task, wire)
        except TimeoutError:
            unspent = max(0.0, seconds * 1000 - sum(e.latency_ms for e in wire.exchanges))
            wire.exchanges.append(_note("timeout", "timeout", unspent))
        except NotReady as error:
            wire.exchanges.append(_note("setup", str(error)))
        return wire.exchanges

    async def _excused(self, last: Exchange) -> Exchange:
        if last.paused:
            why = "fetchbench was suspended"
        elif await self._pages.hosts.are_all_lost(besides=last.url):
            why = "no other host could be reached"
        else:
            return last
        return replace(last, error="interrupted", detail=f"{last.detail}, while {why}")

    def _read(self, exchanges: list[Exchange]) -> Answer:
        safe = tuple(redacted(exchange, self._workspace.secrets) for exchange in exchanges)
        return Answer(safe, read_reply(self._spec, safe, self._workspace.settings.providers))


def _note(error: WireError, detail: str, latency_ms: float = 0.0) -> Exchange:
    """Our record of why a call ended, where no request of its own says so."""
    return Exchange(via="note", error=error, detail=detail, latency_ms=latency_ms)


def with_those_relied_on(names: Iterable[str], specs: Mapping[str, Spec]) -> list[str]:
    """Each provider comes after those that it calls."""
    return list(dict.fromkeys(n for name in names for n in (*specs[name].relies_on, name)))


def missing_variables(name: str, workspace: Workspace) -> str | None:
    """Why the provider cannot be called yet, if a variable that it needs is unset."""
    specs = workspace.settings.providers
    needed = (specs[n] for n in with_those_relied_on([name], specs))
    unset = [variable for spec in needed for variable in spec.unset_variables(workspace.secrets)]
    return not_set(list(dict.fromkeys(unset))) if unset else None


@asynccontextmanager
async def start_callers(
    names: Iterable[str], workspace: Workspace, pages: PageReader
) -> AsyncIterator[dict[str, Caller]]:
    """A provider that cannot start is there too, already `stopped`."""
    specs = workspace.settings.providers
    callers: dict[str, Caller] = {}
    others: dict[str, Callable[[Task, Slot], Awaitable[Answer]]] = {}
    services = Services(workspace, pages, others)
    await pages.client.warm_up()
    async with AsyncExitStack() as stack:
        for name in with_those_relied_on(names, specs):
            provider = make_provider(specs[name], services)
            callers[name] = caller = Caller(specs[name], provider, services)
            others[name] = caller.call_for_lane
            try:
                if reason := missing_variables(name, workspace):
                    raise NotReady(reason)
                stack.push_async_callback(provider.aclose)
                await provider.start()
            except NotReady as error:
                said = redacted_text(str(error), workspace.secrets.redact_reply)
                caller.stopped = Reply(outcome="setup", reason=said)
        yield callers
