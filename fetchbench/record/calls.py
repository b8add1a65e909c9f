"""Puts each question to each provider once, in turns, and records what comes back."""

import asyncio
import contextlib
import hashlib
import time
from collections import Counter, deque
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import partial

from msgspec.structs import replace

from fetchbench.boards import BOARDS
from fetchbench.net.pages import PageReader
from fetchbench.providers.call import Answer, Task
from fetchbench.providers.failures import HANDFUL, remedy, shared_fault
from fetchbench.providers.reply import Reply
from fetchbench.record.budget import Budget
from fetchbench.record.caller import Caller
from fetchbench.record.planning import PendingCall
from fetchbench.record.progress import Progress, together
from fetchbench.record.setup_faults import replies_of, setup_fault
from fetchbench.store.blobs import Blob
from fetchbench.store.outages import connection_lost, other_hosts
from fetchbench.store.records import HALTING, PASSING, Call, CallKey, Exchange, Halt, Outage
from fetchbench.store.writer import RunWriter
from fetchbench.text.worker import Job
from fetchbench.wording import counted

# Refusals come quickly. Until one call is accepted, or for this long, only a handful go out.
_SLOW_START = 2.0
_LOOK_FOR_FAULTS_AT = (HANDFUL, 2 * HANDFUL, 4 * HANDFUL)  # calls
_MOST_REPEATS = 2  # of a call that an outage or a suspension stopped


class Dispatcher:
    """What the providers of one run share."""

    def __init__(
        self, writer: RunWriter, pages: PageReader, progress: Progress, budget: Budget
    ) -> None:
        self.writer, self.pages, self.progress, self.budget = writer, pages, progress, budget
        # First come, first served, which takes the providers in turn.
        self.slots = asyncio.Semaphore(pages.settings.concurrency)

    async def make(
        self, pending: Mapping[str, Sequence[PendingCall]], callers: Mapping[str, Caller]
    ) -> None:
        if idle := [name for name in pending if callers[name].stopped]:
            self.progress.note(f"Not ready, and so not measured: {', '.join(idle)}")
        queues = [_CallQueue(self, name, calls, callers[name]) for name, calls in pending.items()]
        halted = await together(queue.serve() for queue in queues)
        # Only now is every call settled, so that the sum which the reason states is the true one.
        for queue, is_halted in zip(queues, halted, strict=True):
            if not is_halted and (reason := self.budget.why_refused(queue.name)):
                await queue.halt(reason)


class _CallQueue:
    """One provider's calls."""

    def __init__(
        self, shared: Dispatcher, name: str, pending: Sequence[PendingCall], caller: Caller
    ) -> None:
        self.name, self._shared, self._caller = name, shared, caller
        self._run = run = shared.writer.run
        # Those refused before go last, so that a few bad questions cannot stop every resume.
        tried = {call.key for call in run.calls.made(name)}
        self._queue = deque(sorted(pending, key=lambda c: (c.key in tried, _seeded_place(c.key))))
        self._total, self._was_ready = len(pending), not caller.stopped
        self._counted = sum(1 for _ in run.calls.keys_of(name))
        self._fault: str | None = None
        self._streak: list[CallKey] = []  # failed calls since the last that was answered
        self._streak_fault: str | None = None
        self._accepted = asyncio.Event()
        self._in_doubt: list[tuple[PendingCall, Answer, float]] = []
        self._unmeasured: dict[CallKey, tuple[PendingCall, Answer]] = {}
        self._repeats = Counter[CallKey]()
        self._outage: Outage | None = None
        self._has_asked_hosts = False

    async def serve(self) -> bool:
        """True if the provider had to be halted."""
        if self._was_ready:
            self._shared.progress.begin(self.name, self._total)
        while self._queue and not self._is_stopped:
            workers = min(len(self._queue), self._run.providers[self.name].concurrency)
            await together(self._work(waits=n >= HANDFUL) for n in range(workers))
            self._fault = setup_fault(self._run, self.name)
            await self._settle_doubts()
            await self._settle_streak()
            self._repeat_what_may_pass()
        if reason := self._fault or self._streak_fault or self._why_unfinished():
            await self.halt(reason)
        return bool(reason)

    async def halt(self, reason: str) -> None:
        now, void = datetime.now(UTC), bool(self._fault)
        again = tuple(self._streak) if self._streak_fault else ()
        halt = Halt(at=now, provider=self.name, reason=reason, void=void, again=again)
        await self._shared.writer.write(halt)
        if self._was_ready:
            self._shared.progress.note(f"{self.name} is not measured: {reason}")

    @property
    def _is_stopped(self) -> bool:
        stopped = self._fault or self._streak_fault or self._caller.stopped
        return bool(stopped) or self._shared.budget.refuses(self.name)

    async def _work(self, *, waits: bool) -> None:
        if waits:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._accepted.wait(), _SLOW_START)
        while self._queue and not self._is_stopped:
            pending = self._queue.popleft()
            answer = await self._send(pending)
            if self._caller.is_in_doubt(answer):
                self._in_doubt.append((pending, answer, time.monotonic()))
            elif answer.exchanges:
                await self._record(pending, answer)
        self._accepted.set()  # those that still wait have nothing left to wait for

    async def _send(self, pending: PendingCall) -> Answer:
        shared, key, spec = self._shared, pending.key, self._run.providers[self.name]
        task = Task.of(pending.item, fetch=BOARDS[key.board].given_url, rollout=key.rollout)
        if task.url and not (spec.reads_pages_itself or spec.supplied):
            task = replace(task, url=shared.pages.secrets.with_login(task.url))
        call = partial(self._caller.call, task, lambda: shared.slots)
        return await shared.budget.spend(self.name, call)

    async def _record(self, pending: PendingCall, answer: Answer) -> None:
        call = await self._as_call(pending, answer)
        await self._shared.writer.write(call)
        if call.outcome in HALTING:
            self._unmeasured[call.key] = pending, answer
            await self._record_any_outage(call)
            return
        self._unmeasured.pop(call.key, None)
        self._counted += 1
        self._shared.progress.advance(self.name)
        if call.outcome == "answered":
            self._accepted.set()
            self._streak, self._streak_fault = [], None
        else:
            self._streak.append(call.key)
        if len(self._streak) == HANDFUL < self._counted:
            replies = replies_of(self._run, self._streak)
            self._streak_fault = shared_fault(self.name, self._run.providers[self.name], replies)
        if self._counted in _LOOK_FOR_FAULTS_AT:
            self._fault = setup_fault(self._run, self.name, early=True)

    async def _as_call(self, pending: PendingCall, answer: Answer) -> Call:
        at, reply, text = datetime.now(UTC), answer.reply, None
        if document := reply.document:
            job = Job("text", document.body, document.content_type)
            parsed = await self._shared.pages.parsers.parse(job)
            if parsed.failure:
                reply = Reply(outcome="failed", reason=f"malformed reply: {parsed.failure}")
            else:
                text = Blob(parsed.document.text)
        return Call(
            at=at,
            **pending.key._asdict(),
            also=pending.also,
            outcome=reply.outcome,
            reason=reply.reason,
            latency_ms=answer.latency_ms,
            exchanges=answer.exchanges,
            text=text,
        )

    async def _record_any_outage(self, call: Call) -> None:
        lost = [exchange.url for exchange in call.exchanges if _is_cut_off(exchange)]
        if not lost or self._has_asked_hosts:
            return
        self._has_asked_hosts = True
        self._outage = await self._shared.pages.outage(lost, self.name)
        if self._counted:  # with no call answered yet, a wrong address is as likely
            await self._shared.writer.write(self._outage)

    def _repeat_what_may_pass(self) -> None:
        """Once the rest are done, if the provider has been heard from."""
        for key, (pending, answer) in self._unmeasured.items():
            outcome = answer.reply.outcome
            is_due = outcome == "interrupted" or (outcome in PASSING and self._counted)
            if is_due and self._repeats[key] < _MOST_REPEATS:
                self._repeats[key] += 1
                self._queue.append(pending)

    async def _settle_doubts(self) -> None:
        """A refusal is the site's, and not the account's, if a later call was answered."""
        caller, doubts, self._in_doubt = self._caller, self._in_doubt, []
        has_no_other_trouble = caller.stopped in (None, *(answer.reply for _, answer, _ in doubts))
        if has_no_other_trouble and any(at > caller.answered_from for *_, at in doubts):
            await self._make_control_call()
        for pending, answer, at in doubts:
            is_the_sites = caller.answered_from > at
            await self._record(pending, caller.as_failed_page(answer) if is_the_sites else answer)

    async def _settle_streak(self) -> None:
        """Refusals in a row, after good calls, may be an account that has run dry."""
        if self._streak_fault and not (self._fault or self._caller.stopped):
            if await self._make_control_call() is False:
                self._streak_fault = f"after working at first, {self._streak_fault}"
            else:
                self._streak, self._streak_fault = [], None

    async def _make_control_call(self) -> bool | None:
        """Ask again what was answered before, if anything was. True if the account still works."""
        calls, items = self._run.calls, self._run.manifest.items
        answered = (key for key in calls.keys_of(self.name) if calls[key].outcome == "answered")
        if not (served := next(answered, None)):
            return None
        pending = PendingCall(served, next(item for item in items if item.id == served.id))
        stopped, self._caller.stopped = self._caller.stopped, None
        answer = await self._send(pending)
        if answer.reply.outcome != "answered":
            self._caller.stopped = stopped
        if answer.exchanges:
            await self._shared.writer.write(
                replace(await self._as_call(pending, answer), control=True)
            )
        return answer.reply.outcome == "answered"

    def _why_unfinished(self) -> str | None:
        answers = [answer for _, answer in self._unmeasured.values()]
        if (reply := self._caller.stopped or (answers[0].reply if answers else None)) is None:
            return None
        exchanges = (e for answer in answers if answer.reply is reply for e in answer.exchanges)
        if self._outage is None or not any(map(_is_cut_off, exchanges)):
            return reply.reason
        hosts = other_hosts(self._outage)
        if not self._counted:
            check = f"Check its url, and that the service is up. {remedy(self.name)}"
            return f"no call could connect: {reply.reason}. {hosts}. {check}"
        unsent = counted(len({c.key for c in self._queue} | self._unmeasured.keys()), "call")
        return (
            f"{connection_lost(self._outage)}, with {unsent} still to make: {reply.reason}. "
            f"{hosts}. Resume to make them"
        )


def _is_cut_off(exchange: Exchange) -> bool:
    """By the network. A lane's tool may be the one that could not connect."""
    return exchange.error in ("connect", "interrupted") and not (
        exchange.retried or exchange.paused
    )


def _seeded_place(key: CallKey) -> tuple[int, bytes]:
    """One shuffled order for all, so that providers meet a question at about the same time."""
    return key.rollout, hashlib.sha256(f"{key.board}:{key.id}".encode()).digest()
