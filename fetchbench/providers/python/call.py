"""Calling a Python function, plain or async, under a deadline.

A thread cannot be killed, so a plain function that overruns is left behind on a daemon thread,
which holds up neither later calls nor the process's exit.
"""

import asyncio
import contextlib
import contextvars
import inspect
import threading
import time
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import Future
from itertools import islice
from queue import SimpleQueue
from typing import Any

from fetchbench.net.pacing import ms_since
from fetchbench.providers.call import NotReady, Provider, Services, Task, Wire
from fetchbench.providers.python.modules import import_from, leave
from fetchbench.providers.python.spec import FunctionSpec, signature_problem
from fetchbench.providers.python.values import described, stored
from fetchbench.store.blobs import Blob
from fetchbench.store.records import Exchange

_MOST_RESULTS = 100  # taken from a generator, which may never end
_MOST_PIECES = 1_000_000  # of a text that is streamed

_Inbox = SimpleQueue[Callable[[], None] | None]  # a thread's jobs; None ends it


class PythonProvider(Provider[FunctionSpec]):
    def __init__(self, spec: FunctionSpec, services: Services) -> None:
        super().__init__(spec, services)
        self._most = max(spec.count, _MOST_RESULTS) if spec.kind == "search" else _MOST_PIECES
        self._threads = _Threads()

    async def start(self) -> None:
        target = self.spec.function
        if self.spec.is_given_in_code:
            if target not in self.workspace.functions:
                raise NotReady("its function is given in code. Pass it again in `providers=`")
            self._function = self.workspace.functions[target]
            return
        found, _ = await self._threads.run(lambda: import_from(self.workspace.root, target))
        if isinstance(found, BaseException):
            raise NotReady(
                f'"{target}" cannot be imported ({described(found)}: {found}). Try '
                f"`python -c 'import {target.partition(':')[0]}'` in the workspace's folder"
            )
        if problem := signature_problem(found):
            raise NotReady(f'"{target}" {problem}')
        self._function = found

    async def aclose(self) -> None:
        self._threads.close()
        if not self.spec.is_given_in_code:
            leave(self.workspace.root)

    async def call(self, task: Task, wire: Wire) -> None:
        asked, began = task.url or task.query, time.perf_counter()
        reply: dict[str, Any] = {"error": "timeout", "detail": "timeout"}
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout_at(wire.deadline):
                value, on_thread = await self._threads.run(
                    lambda: self._drained(self._function(asked))
                )
                resumed = time.perf_counter()  # the hand-over between threads is not its time
                value = await self._awaited(value)
            # A coroutine that never yields cannot be stopped, but is late all the same.
            if asyncio.get_running_loop().time() < wire.deadline:
                reply = {"latency_ms": round(on_thread + ms_since(resumed), 1)}
                reply |= stored(value, wire.max_bytes)
        reply.setdefault("latency_ms", ms_since(began))
        url = self.spec.function
        wire.exchanges.append(Exchange(via="function", url=url, request=Blob(asked), **reply))

    async def _awaited(self, value: Any) -> Any:
        """What it returns or raises. A coroutine runs on our loop, as the caller's clients do."""
        try:
            if inspect.isawaitable(value):
                value = await value
            if isinstance(value, AsyncIterator):
                items = []
                async for item in value:
                    items.append(item)
                    if len(items) == self._most:
                        break
                value = iter(items)
            return self._drained(value)
        except (Exception, SystemExit, asyncio.CancelledError) as error:
            if (task := asyncio.current_task()) and task.cancelling():
                raise asyncio.CancelledError from None
            return error

    def _drained(self, value: Any) -> Any:
        """A generator does its work as it is read. One that streams a text gives its pieces."""
        if not isinstance(value, Iterator):
            return value
        items = list(islice(value, self._most))
        is_text = self.spec.kind != "search" and all(isinstance(item, str) for item in items)
        return "".join(items) if is_text else items


class _Threads:
    """Daemon threads, of which the last one used is used next.

    So with `concurrency = 1`, the thread that imported the module makes every call, which SQLite
    and other libraries insist on.
    """

    def __init__(self) -> None:
        self._idle: list[_Inbox] = []

    async def run(self, work: Callable[[], Any]) -> tuple[Any, float]:
        """What `work` returned or raised, and the milliseconds that it took."""
        done: Future[tuple[Any, float]] = Future()
        done.set_running_or_notify_cancel()
        context = contextvars.copy_context()

        def job() -> None:
            began = time.perf_counter()
            try:
                value = context.run(work)
            except BaseException as error:  # even SystemExit ends only this call
                value = error
            done.set_result((value, ms_since(began)))

        inbox = self._idle.pop() if self._idle else _new_thread()
        inbox.put(job)
        try:
            outcome = await asyncio.wrap_future(done)
        except asyncio.CancelledError:
            inbox.put(None)
            raise
        self._idle.append(inbox)
        return outcome

    def close(self) -> None:
        while self._idle:
            self._idle.pop().put(None)


def _new_thread() -> _Inbox:
    inbox = _Inbox()

    def serve() -> None:
        while job := inbox.get():
            job()

    threading.Thread(target=serve, name="fetchbench-function", daemon=True).start()
    return inbox
