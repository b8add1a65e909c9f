"""Finding, starting and losing the browser."""

import asyncio
import os
import shlex
import signal
import subprocess
import sys

import pytest

from fetchbench import InputError
from fetchbench.net.browser import Browser, BrowserUnavailable, find_browser
from tests.chromium import CHROMIUM, LoopbackOnly, needs_browser
from tests.loopback import Response

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the stand-ins are shell scripts")


def program(path, script=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n", encoding="utf-8")
    path.chmod(0o755)
    return str(path)


def render(executable, url):
    async def once():
        async with Browser(executable, LoopbackOnly([url])) as browser:
            return await browser.render(url, deadline=30, max_bytes=10_000)

    return asyncio.run(once())


def test_playwrights_newest_build_is_preferred_to_the_path(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    on_path = program(tmp_path / "bin" / "google-chrome")
    assert find_browser(True) == find_browser("google-chrome") == on_path
    program(tmp_path / "chromium-999" / "chrome-linux" / "chrome")
    newest = program(tmp_path / "chromium-1200" / "chrome-linux64" / "chrome")
    assert find_browser(True) == newest
    assert find_browser(False) is None


def test_a_setting_names_a_program_or_a_mac_app(tmp_path):
    inside = program(tmp_path / "My Chrome.app" / "Contents" / "MacOS" / "My Chrome")
    assert find_browser(inside) == find_browser(str(tmp_path / "My Chrome.app")) == inside
    with pytest.raises(InputError, match="does not exist"):
        find_browser(str(tmp_path / "missing"))
    with pytest.raises(InputError, match="is not a program"):
        find_browser(str(tmp_path))


def test_playwright_is_not_imported_until_it_is_needed():
    code = "import sys, fetchbench.net.browser; sys.exit('playwright' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_program_that_is_no_browser_gives_the_remedy(tmp_path, server):
    with pytest.raises(BrowserUnavailable, match=r"would not start.*playwright install"):
        render(program(tmp_path / "other", "exit 1"), server.base)


@needs_browser
def test_a_page_is_tried_again_when_the_browser_dies(tmp_path, server):
    pid = tmp_path / "pid"
    script = f'echo $$ > {shlex.quote(str(pid))}; exec {shlex.quote(CHROMIUM)} "$@"'

    def kill_the_first_time(request):
        if len(server.hits("/")) == 1:
            os.kill(int(pid.read_text(encoding="utf-8")), signal.SIGKILL)
        return Response(b"Survived", headers={"Content-Type": "text/plain"})

    rendering = render(program(tmp_path / "chromium", script), server.add("/", kill_the_first_time))
    assert rendering.download == b"Survived"
    assert len(server.hits("/")) == 2
