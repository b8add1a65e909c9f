"""Run a few parser processes, and replace any that hangs or dies.

Pools built on multiprocessing, and anyio's, import the caller's `__main__` in each worker, which
would run a script that has no guard again. These workers are plain subprocesses, and end with us.
"""

import asyncio
import contextlib
import os
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from typing import Any

import msgspec

from fetchbench.errors import RunError
from fetchbench.text.extraction import is_packed
from fetchbench.text.worker import LENGTH_BYTES, Job, Parsed, parse

PARSE_SECONDS = 120.0
_LARGEST_IN_PROCESS = 2**15


class ParserPool:
    def __init__(self, patience: float = PARSE_SECONDS) -> None:
        self._patience = patience
        spare_cores = (os.cpu_count() or 1) - 1  # one is for the process that makes the calls
        self._slots = asyncio.Semaphore(min(max(spare_cores, 1), 4))
        self._idle: list[Process] = []

    async def aclose(self) -> None:
        while self._idle:
            await _end(self._idle.pop())

    async def parse_untimed(self, job: Job) -> Parsed:
        """For when no call is being timed: a little text cannot hang, and is spared the trip."""
        if len(job.body) <= _LARGEST_IN_PROCESS and not is_packed(job.body):
            with contextlib.suppress(Exception):  # a worker fails in the same way, and says so
                return parse(job)
        return await self.parse(job)

    async def parse(self, job: Job) -> Parsed:
        async with self._slots:
            worker = self._idle.pop() if self._idle else await self._start()
            try:
                async with asyncio.timeout(self._patience):
                    parsed = await _ask(worker, job)
            except BaseException as error:
                await asyncio.shield(_end(worker))
                if isinstance(error, TimeoutError):
                    return Parsed(failure=f"parsing took over {self._patience:g} s")
                if isinstance(error, EOFError | OSError):
                    return Parsed(failure="parsing crashed or ran out of memory")
                raise
            self._idle.append(worker)
            return parsed

    async def _start(self) -> Process:
        """A worker that cannot parse even a word is our fault, and no document's."""
        command, options = child_process("fetchbench.text.worker")
        worker = await asyncio.create_subprocess_exec(*command, **options, limit=2**20)
        try:
            await _ask(worker, Job("page", b"<p>ready", "text/html"))
        except BaseException as error:
            await asyncio.shield(_end(worker))
            if isinstance(error, EOFError | OSError):
                raise RunError(
                    "The process that parses pages did not start. Reinstall fetchbench."
                ) from None
            raise
        return worker


def child_process(module: str) -> tuple[list[str], dict[str, Any]]:
    """The command and options that run one of our modules, with our imports and over pipes."""
    return [sys.executable, "-P", "-m", module], {
        "stdin": PIPE,
        "stdout": PIPE,
        "stderr": DEVNULL,
        "env": os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        "start_new_session": True,  # Ctrl-C is for us to handle
    }


async def _ask(worker: Process, job: Job) -> Parsed:
    assert worker.stdin and worker.stdout
    question = msgspec.msgpack.encode(job)
    worker.stdin.write(len(question).to_bytes(LENGTH_BYTES) + question)
    await worker.stdin.drain()
    length = int.from_bytes(await worker.stdout.readexactly(LENGTH_BYTES))
    return msgspec.msgpack.decode(await worker.stdout.readexactly(length), type=Parsed)


async def _end(worker: Process) -> None:
    with contextlib.suppress(ProcessLookupError):
        worker.kill()
    await worker.communicate()
