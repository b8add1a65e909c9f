"""Starting the practice web, and writing a workspace that uses it."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from fetchbench.errors import InputError, RunError
from fetchbench.net.browser import INSTALL_HINT, find_browser
from fetchbench.practice import hosts
from fetchbench.record.planning import PRACTICE_MARK
from fetchbench.text.pool import child_process
from fetchbench.workspace import Workspace, load_workspace

_FILES = Path(__file__).parents[1] / "practice" / "workspace"


class PracticeWeb(NamedTuple):
    url: str  # the page at https://HOST/PATH is served at URL/HOST/PATH
    workspace: Workspace
    left_out: str | None  # a sentence on what this machine cannot show


@contextmanager
def practice_web(root: Path) -> Iterator[PracticeWeb]:
    """The server has its own process, where its work cannot slow the clock that times calls."""
    taken = [
        name for name in ("bench.toml", "keys", "pages", "snapshots") if (root / name).exists()
    ]
    if taken and not (root / PRACTICE_MARK).exists():
        raise InputError(f"{root} already has {taken[0]}. Give the demo a folder of its own.")
    os.environ["no_proxy"] = "*"  # a proxy could not reach this machine's loopback
    browser = find_browser(True) is not None
    left_out = f"Left out: the board of pages that block bots. For it, {INSTALL_HINT}."
    command, options = child_process("fetchbench.practice.server")
    with subprocess.Popen(command, **options) as server:  # it ends when its stdin is closed
        assert server.stdout
        if not (url := server.stdout.readline().decode().strip()):
            raise RunError("The practice web did not start. It needs loopback, and SQLite's FTS5.")
        _write_workspace(root, url, browser=browser)
        yield PracticeWeb(url, load_workspace(root), None if browser else left_out)


def _write_workspace(root: Path, web: str, *, browser: bool) -> None:
    """Only a browser can confirm the page set."""
    names = ["keys/practice.toml", "pages/practice.toml"] if browser else ["keys/practice.toml"]
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        if not (root / name).exists():  # a second demo keeps what the user tried out
            (root / name).write_bytes((_FILES / name).read_bytes())
    (root / PRACTICE_MARK).write_text("Runs made here are labelled practice.\n", encoding="utf-8")
    settings = (_FILES / "bench.toml").read_text(encoding="utf-8").replace("http://PRACTICE", web)
    mirrors = "".join(f'"https://{host}/" = "{web}/{host}/"\n' for host in hosts())
    (root / "bench.toml").write_text(f"{settings}\n[mirrors]\n{mirrors}", encoding="utf-8")
