"""The practice server in a process of its own, where its work cannot slow our clock."""

import contextlib
import subprocess
from collections.abc import Iterator

from fetchbench.errors import RunError
from fetchbench.text.pool import child_process


@contextlib.contextmanager
def practice_web() -> Iterator[str]:
    """Gives the server's URL. A page at https://HOST/PATH is served at /HOST/PATH."""
    command, options = child_process("fetchbench.practice.server")
    with subprocess.Popen(command, **options) as server:  # it ends when its stdin is closed
        assert server.stdout
        if not (url := server.stdout.readline().decode().strip()):
            raise RunError("The practice web did not start. It needs loopback, and SQLite's FTS5.")
        yield url
