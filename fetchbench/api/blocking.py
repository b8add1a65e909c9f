"""Wait for async work from plain code, in a script or inside a notebook's event loop."""

import asyncio
import contextlib
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, TypeVar

T = TypeVar("T")

_POLL = 0.02  # seconds; not every interrupt wakes a thread that waits on a lock


def wait_for(work: Coroutine[Any, Any, T]) -> T:
    """An interrupt cancels the work, and is raised once the work has cleaned up."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass  # run it below, so that its errors are not chained to this one
    else:
        return _wait_in_thread(work)
    return asyncio.run(work)


def _wait_in_thread(work: Coroutine[Any, Any, T]) -> T:
    """This thread's loop is busy waiting for us, so the work needs a loop of its own."""
    caller, loop = asyncio.current_task(), asyncio.new_event_loop()
    cancellations = caller.cancelling() if caller else 0
    task = loop.create_task(work)

    def finish() -> None:
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            runner.run(asyncio.wait([task]))

    with ThreadPoolExecutor(1) as thread:
        finished = thread.submit(finish)
        try:
            while not wait([finished], _POLL).done:
                if caller and caller.cancelling() > cancellations:  # asyncio.run's Ctrl-C
                    raise asyncio.CancelledError
        except BaseException:
            with contextlib.suppress(RuntimeError):  # it ended just now, and its loop is closed
                loop.call_soon_threadsafe(task.cancel)
            raise
    return task.result()
