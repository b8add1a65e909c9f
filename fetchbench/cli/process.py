"""Handle the process's signals, standard streams and memory limit."""

import contextlib
import io
import os
import signal
import sys
import threading
from collections.abc import Iterator
from pathlib import Path
from types import FrameType
from typing import TextIO

import click

_MOST_BYTES = 4 * 2**30


def mend_streams() -> None:
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # closed, as by `>&-`
            setattr(sys, name, Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a legacy code page cannot hold every page


def take_stdout() -> TextIO:
    """The real stdout. All else that is printed goes to stderr, until the process ends."""
    ours = sys.stdout
    if ours is sys.__stdout__:  # child processes and C code write to the descriptor
        ours = os.fdopen(os.dup(1), "w", encoding="utf-8")
        os.dup2(2, 1)
    sys.stdout = sys.stderr
    return ours


@contextlib.contextmanager
def stopping_cleanly() -> Iterator[None]:
    """`kill` and a closed terminal act as Ctrl-C does. The exit code says which it was."""
    cause: int = signal.SIGINT

    def interrupt(number: int, frame: FrameType | None) -> None:
        nonlocal cause
        if cause != signal.SIGINT:
            return  # `timeout` sends two, and the second must not cut the clean-up short
        cause = number
        on_ctrl_c = signal.getsignal(signal.SIGINT)  # asyncio puts its own here while it runs
        if not callable(on_ctrl_c):
            on_ctrl_c = signal.default_int_handler
        on_ctrl_c(signal.SIGINT, frame)

    names = ("SIGTERM", "SIGHUP") if threading.current_thread() is threading.main_thread() else ()
    with contextlib.ExitStack() as restore:
        for number in filter(None, (getattr(signal, name, None) for name in names)):
            if signal.getsignal(number) == signal.SIG_DFL:  # and not ignored, as under nohup
                restore.callback(signal.signal, number, signal.signal(number, interrupt))
        try:
            yield
        except KeyboardInterrupt:
            raise click.exceptions.Exit(128 + cause) from None


@contextlib.contextmanager
def memory_ceiling() -> Iterator[None]:
    """For work on a bundle, which may be a stranger's. Only Linux enforces one."""
    if sys.platform != "linux":
        yield
        return
    import resource

    before = resource.getrlimit(resource.RLIMIT_DATA)
    half = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2
    ceiling = min(_MOST_BYTES, half, *(n for n in before if n != resource.RLIM_INFINITY))
    resource.setrlimit(resource.RLIMIT_DATA, (ceiling, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, before)
