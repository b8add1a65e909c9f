"""Signals and streams as a scheduler or a container gives them."""

import json
import os
import signal
import subprocess
import sys
import threading

import pytest

from tests.workspaces import FETCHBENCH, question, results, row, search_provider

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX signals")

REPORTS_AND_HANGS = """
import http.client, os, sys, time
http.client.HTTPConnection("127.0.0.1", int(sys.argv[1])).request("GET", f"/child?id={os.getpid()}")
time.sleep(60)
"""


@pytest.mark.parametrize(
    ("name", "on_ctrl_c", "code"),
    [("SIGTERM", "SIG_DFL", 143), ("SIGTERM", "SIG_IGN", 143), ("SIGHUP", "SIG_DFL", 129)],
)
def test_a_signal_to_end_stops_the_run_and_its_programs(bench, server, name, on_ctrl_c, code):
    command = [sys.executable, "-c", REPORTS_AND_HANGS, str(server.port), "{query}"]
    source, running = server.add("/page", "<p>alpha</p>"), threading.Event()
    server.add("/child", lambda _: running.set() or "")
    bench.write([question("q", source, "alpha")], {"p": {"kind": "answer", "command": command}})

    def as_inherited():  # a script's background job ignores Ctrl-C
        signal.signal(signal.SIGINT, getattr(signal, on_ctrl_c))
        signal.signal(signal.SIGHUP, signal.SIG_DFL)

    process = subprocess.Popen(
        [*FETCHBENCH, "-C", bench.root, "run"], stderr=subprocess.PIPE, preexec_fn=as_inherited
    )
    assert running.wait(30)
    process.send_signal(getattr(signal, name))
    _, said = process.communicate()

    assert process.returncode == code
    assert b"run --resume" in said
    assert b"Traceback" not in said
    with pytest.raises(ProcessLookupError):
        os.kill(int(server.hits("/child")[0].params["id"]), 0)


@pytest.mark.parametrize("closed", [1, 2])
def test_a_closed_stream_loses_only_what_was_meant_for_it(bench, server, closed):
    provider = search_provider(server.add("/search", results("alpha")))
    bench.write([question("q", server.add("/page", "<p>alpha</p>"), "alpha")], {"p": provider})
    done = subprocess.run(
        [*FETCHBENCH, "-C", bench.root, "run", *(["--json"] if closed == 2 else [])],
        capture_output=True,
        preexec_fn=lambda: os.close(closed),
        check=False,
    )

    assert done.returncode == 0, done.stderr
    document = json.loads(done.stdout) if closed == 2 else bench.json("grade")
    assert row(document, "p")["scores"]["full"] == 1
