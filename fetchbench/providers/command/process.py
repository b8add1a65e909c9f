"""Running a local program: no shell, a cap on its output, and nothing of it left behind."""

import asyncio
import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import AsyncIterator, Mapping, Sequence
from pathlib import Path
from typing import cast

from fetchbench.net.bodies import over_the_cap
from fetchbench.net.pacing import ms_since
from fetchbench.providers.call import NotReady
from fetchbench.store.blobs import Blob
from fetchbench.store.records import Exchange, WireError

# What a program needs to run and to reach the network. Keys are passed only when named.
_INHERITED = frozenset(
    "PATH HOME USER LOGNAME SHELL LANG LC_ALL LC_CTYPE TZ TMPDIR TEMP TMP "  # noqa: SIM905
    "HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY SSL_CERT_FILE REQUESTS_CA_BUNDLE CURL_CA_BUNDLE "
    "NODE_EXTRA_CA_CERTS SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT APPDATA LOCALAPPDATA "
    "PROGRAMDATA PROGRAMFILES USERPROFILE USERNAME HOMEDRIVE HOMEPATH".split()
)
_STDERR_KEPT = 4096
_SECONDS_TO_DRAIN = 1.0  # for pipes to close once the program has ended


def environment(extra: Mapping[str, str]) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if name.upper() in _INHERITED}
    return {"PYTHONUTF8": "1", **inherited, **extra}


def find_program(name: str, cwd: Path, env: Mapping[str, str]) -> str:
    """A name with a folder in it is taken from `cwd`, and any other from PATH."""
    is_path = "/" in name or os.sep in name
    wanted = str(cwd / os.path.expanduser(name)) if is_path else name  # noqa: PTH111
    if found := shutil.which(wanted, path=env.get("PATH")):
        return str(Path(found).absolute())
    if " " in name:
        remedy = "Give each argument as an item of its own, as no shell splits them"
    elif is_path:
        remedy = "Check that it exists and may be run"
    else:
        remedy = "Install it, or give its path"
    raise NotReady(f'the program "{name}" was not found. {remedy}')


class Child(asyncio.SubprocessProtocol):
    """A running program. `stdout` holds what it has written and nobody has taken yet."""

    def __init__(self, max_bytes: int) -> None:
        self.stdout = bytearray()
        self.overflowed = False
        self.exit_code: int | None = None
        self.exited = asyncio.Event()
        self.drained = asyncio.Event()  # its pipes have closed
        self.changed = asyncio.Event()  # `stdout` has grown, or never will again
        self._max_bytes = max_bytes
        self._stderr = b""
        self._ended = False

    @property
    def stderr(self) -> str:
        """The last of it. A word that was cut goes, as half a key would escape redaction."""
        text = self._stderr.decode("utf-8", "replace")
        is_cut = len(self._stderr) == _STDERR_KEPT
        return ("".join(text.split(maxsplit=1)[1:]) if is_cut else text).strip()

    @property
    def stdin(self) -> asyncio.WriteTransport:
        return cast("asyncio.WriteTransport", self._transport.get_pipe_transport(0))

    def end(self) -> None:
        """Kill it and all that it started. Only once, as its id may then be given to another."""
        if self._ended:
            return
        self._ended, pid = True, self._transport.get_pid()
        if sys.platform == "win32":
            if self.exit_code is None:
                subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True)
        else:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(pid, signal.SIGKILL)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast("asyncio.SubprocessTransport", transport)

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if fd == 2:
            self._stderr = (self._stderr + data)[-_STDERR_KEPT:]
        elif self.overflowed or len(self.stdout) + len(data) > self._max_bytes:
            self.overflowed = True
            self.end()
        else:
            self.stdout += data
            self.changed.set()

    def process_exited(self) -> None:
        self.exit_code = self._transport.get_returncode()
        self.exited.set()
        self.end()  # what it left running would hold its pipes open

    def connection_lost(self, exc: Exception | None) -> None:
        self.drained.set()
        self.changed.set()


@contextlib.asynccontextmanager
async def running(
    argv: Sequence[str], *, cwd: Path, env: Mapping[str, str], max_bytes: int
) -> AsyncIterator[Child]:
    """Raises NotReady if the program cannot be started."""
    program = find_program(argv[0], cwd, env)
    try:
        transport, child = await asyncio.get_running_loop().subprocess_exec(
            lambda: Child(max_bytes), program, *argv[1:], cwd=cwd, env=env, start_new_session=True
        )
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise NotReady(f'"{argv[0]}" would not start ({cause}). Try it in a terminal') from None
    try:
        yield child
    finally:
        child.end()
        with contextlib.closing(transport), contextlib.suppress(TimeoutError):
            await asyncio.wait_for(child.drained.wait(), _SECONDS_TO_DRAIN)


async def run_process(
    argv: Sequence[str],
    *,
    cwd: Path,
    env: Mapping[str, str],
    stdin: bytes | None,
    deadline: float,
    max_bytes: int,
) -> Exchange:
    """Run a program to its end. `env` is all that it gets; `deadline` is on the loop's clock.

    The body is its stdout, which a timeout leaves as far as it got. The headers are `stderr` and,
    if it ended by itself, `exit-code`: whether that code is a failure is for the reader to say.
    """
    sent = {"argv": list(argv)} | ({"stdin": stdin.decode("utf-8", "replace")} if stdin else {})
    request = Blob(json.dumps(sent).encode())
    error: WireError | None = None
    detail, began = "", time.perf_counter()
    try:
        async with running(argv, cwd=cwd, env=env, max_bytes=max_bytes) as child:
            child.stdin.write(stdin or b"")
            child.stdin.close()
            try:
                async with asyncio.timeout_at(deadline):
                    await child.exited.wait()
            except TimeoutError:
                error, detail = "timeout", "timeout"
            latency_ms = ms_since(began)
    except NotReady as why:
        return Exchange(via="command", url=argv[0], request=request, error="setup", detail=str(why))
    if child.overflowed:
        error, detail = "too_large", over_the_cap(max_bytes)
    return Exchange(
        via="command",
        url=argv[0],
        request=request,
        headers={"stderr": child.stderr} | ({} if error else {"exit-code": str(child.exit_code)}),
        body=None if child.overflowed else Blob(bytes(child.stdout)),
        error=error,
        detail=detail,
        latency_ms=latency_ms,
    )
