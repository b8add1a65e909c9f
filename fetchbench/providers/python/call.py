"""Calling a Python function, plain or async, under a deadline.

A thread cannot be killed, so a plain function that overruns is left behind on a daemon thread,
which holds up neither later calls nor the process's exit.
"""

import asyncio
import contextlib
import contextvars
import dataclasses
import importlib
import inspect
import json
import sys
import threading
import time
import traceback
from collections.abc import AsyncIterator, Callable, Collection, Iterator, Mapping
from concurrent.futures import Future
from itertools import islice
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from fetchbench.net.bodies import over_the_cap
from fetchbench.net.pacing import ms_since
from fetchbench.providers.call import NotReady, Provider, Services, Task, Wire
from fetchbench.providers.python.modules import import_from
from fetchbench.providers.python.read import JSON
from fetchbench.providers.python.spec import FunctionSpec, signature_problem
from fetchbench.store.blobs import Blob
from fetchbench.store.records import Exchange

_MOST_RESULTS = 100  # taken from a generator, which may never end
_MOST_PIECES = 1_000_000  # of a text that is streamed


class PythonProvider(Provider[Any]):
    def __init__(self, spec: FunctionSpec, services: Services) -> None:
        self._spec, self._workspace = spec, services.workspace
        self._most = max(spec.count, _MOST_RESULTS) if spec.kind == "search" else _MOST_PIECES
        self._threads = _Threads()

    async def start(self) -> None:
        target = self._spec.function
        if self._spec.is_given_in_code:
            if target not in self._workspace.functions:
                raise NotReady("its function is given in code. Pass it again in `providers=`")
            self._function = self._workspace.functions[target]
            return
        found = await self._threads.run(lambda: import_from(self._workspace.root, target))
        if isinstance(found, BaseException):
            raise NotReady(
                f'"{target}" cannot be imported ({_described(found)}: {found}). Try '
                f"`python -c 'import {target.partition(':')[0]}'` in the workspace's folder"
            )
        if problem := signature_problem(found):
            raise NotReady(f'"{target}" {problem}')
        self._function = found

    async def aclose(self) -> None:
        self._threads.close()
        if not self._spec.is_given_in_code:
            with contextlib.suppress(ValueError):
                sys.path.remove(str(self._workspace.root))

    async def call(self, task: Task, wire: Wire) -> None:
        asked, began = task.url or task.query, time.perf_counter()
        spent: list[float] = []  # in the function itself, without our hand-overs between threads
        reply: dict[str, Any] = {"error": "timeout", "detail": "timeout"}
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout_at(wire.deadline):
                value = await self._threads.run(lambda: self._called(asked, spent))
                value = await self._awaited(value, spent)
            # A coroutine that never yields cannot be stopped, but is late all the same.
            if asyncio.get_running_loop().time() < wire.deadline:
                reply = {"latency_ms": sum(spent)} | _stored(value, wire.max_bytes)
        reply.setdefault("latency_ms", ms_since(began))
        url = self._spec.function
        wire.exchanges.append(Exchange(via="function", url=url, request=Blob(asked), **reply))

    def _called(self, asked: str, spent: list[float]) -> Any:
        began = time.perf_counter()
        try:
            return self._drained(self._function(asked))
        finally:
            spent.append(ms_since(began))

    async def _awaited(self, value: Any, spent: list[float]) -> Any:
        """What it returns or raises. A coroutine runs on our loop, as the caller's clients do."""
        began = time.perf_counter()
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
        finally:
            spent.append(ms_since(began))

    def _drained(self, value: Any) -> Any:
        """A generator does its work as it is read. One that streams a text gives its pieces."""
        if not isinstance(value, Iterator):
            return value
        items = list(islice(value, self._most))
        is_text = self._spec.kind != "search" and all(isinstance(item, str) for item in items)
        return "".join(items) if is_text else items


class _Threads:
    """The last thread used is used next. So with `concurrency = 1`, the thread that imported the
    module makes every call, which SQLite and other libraries insist on."""

    def __init__(self) -> None:
        self._idle: list[SimpleQueue[Callable[[], None] | None]] = []

    async def run(self, work: Callable[[], Any]) -> Any:
        """What `work` returned, or the exception that it raised."""
        done: Future[Any] = Future()
        done.set_running_or_notify_cancel()
        context = contextvars.copy_context()

        def job() -> None:
            try:
                done.set_result(context.run(work))
            except BaseException as error:  # even SystemExit ends only this call
                done.set_result(error)

        inbox = self._idle.pop() if self._idle else self._start()
        inbox.put(job)
        try:
            value = await asyncio.wrap_future(done)
        except asyncio.CancelledError:
            inbox.put(None)
            raise
        self._idle.append(inbox)
        return value

    def close(self) -> None:
        while self._idle:
            self._idle.pop().put(None)

    @staticmethod
    def _start() -> SimpleQueue[Callable[[], None] | None]:
        inbox: SimpleQueue[Callable[[], None] | None] = SimpleQueue()

        def serve() -> None:
            while job := inbox.get():
                job()

        threading.Thread(target=serve, name="fetchbench-function", daemon=True).start()
        return inbox


def _stored(value: Any, max_bytes: int) -> dict[str, Any]:
    """The fields of the exchange that records a value or an exception."""
    if isinstance(value, ModuleNotFoundError):
        return {"error": "setup", "detail": f"{_described(value)}: {value}. Install it"}
    if isinstance(value, BaseException):
        said = str(value).encode(errors="replace")[:max_bytes]
        return {"headers": {"raised": _described(value)}, "body": Blob(said)}
    headers = {"returned": _type_of(value)}
    if isinstance(value, str):
        body, headers["content-type"] = value.encode(errors="replace"), "text/plain; charset=utf-8"
    elif isinstance(value, bytes | bytearray):
        body = bytes(value)
    else:
        try:
            body, headers["content-type"] = json.dumps(_plain(value)).encode(), JSON
        except Exception as error:  # the value's own methods are run, and it may hold itself
            return {"error": "malformed", "detail": f"its value cannot be stored ({error})"}
    if len(body) > max_bytes:
        return {"error": "too_large", "detail": over_the_cap(max_bytes)}
    return {"headers": headers, "body": Blob(body)}


def _plain(value: Any) -> Any:
    """As JSON holds it. Named tuples, dataclasses, and pydantic and NumPy values will do."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, Mapping) or hasattr(value, "keys"):  # the latter for a database's row
        return {str(key): _plain(item) for key, item in dict(value).items()}
    if dataclasses.is_dataclass(value):
        return {f.name: _plain(getattr(value, f.name)) for f in dataclasses.fields(value)}
    for method in ("_asdict", "model_dump", "tolist"):
        if hasattr(value, method):
            return _plain(getattr(value, method)())
    is_listed = isinstance(value, Collection)
    return [_plain(item) for item in value] if is_listed else str(value)


def _type_of(value: Any) -> str:
    if not isinstance(value, list):
        return type(value).__name__
    return f"a list of {' and '.join(sorted({type(item).__name__ for item in value})) or 'nothing'}"


def _described(error: BaseException) -> str:
    """Its type, and the line of the user's own module from which it came."""
    ours = str(Path(__file__).parent), str(Path(importlib.__file__).parent), "<"
    frames = (
        f for f in traceback.extract_tb(error.__traceback__) if not f.filename.startswith(ours)
    )
    place = next((f" at {Path(frame.filename).name}:{frame.lineno}" for frame in frames), "")
    return type(error).__name__ + place
