"""Finds a Chromium on this machine without starting anything."""

import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from fetchbench.errors import FetchbenchError, InputError

INSTALL_HINT = (
    "install Chrome or Chromium, or run `python -m playwright install chromium`, "
    'or set browser = "PATH" under [run]'
)

_COMMANDS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_IN_PLAYWRIGHT_BUILD = (
    "chrome-linux*/chrome",
    "chrome-mac*/*.app/Contents/MacOS/*",
    "chrome-win*/chrome.exe",
)
_MAC_APPS = ("Google Chrome", "Chromium", "Microsoft Edge")
_WINDOWS_ROOTS = ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")
_WINDOWS_APPS = (
    "Google/Chrome/Application/chrome.exe",
    "Chromium/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
)


class BrowserUnavailable(FetchbenchError):
    """There is no browser, or it would not start."""


def find_browser(setting: bool | str) -> str | None:
    """The program that the `browser` setting stands for, or None if it is off or none is here."""
    if isinstance(setting, str):
        return _named(setting)
    if not setting:
        return None
    candidates = (*_playwright_builds(), *_COMMANDS, *_installed_apps())
    return next(filter(None, (shutil.which(str(candidate)) for candidate in candidates)), None)


def _named(setting: str) -> str:
    path = Path(os.path.expanduser(setting))  # noqa: PTH111 (Path's raises on an unknown user)
    if path.suffix == ".app":
        path = path / "Contents" / "MacOS" / path.stem
    if found := shutil.which(str(path)) or shutil.which(setting):
        return str(Path(found).absolute())
    cause = "is not a program" if path.exists() else "does not exist"
    raise InputError(
        f"browser under [run]: {setting!r} {cause}; give the path of Chrome or Chromium, "
        "or true to search for one"
    )


def _playwright_builds() -> Iterator[Path]:
    """Newest first: a longer revision number is a later one."""
    builds = sorted(_playwright_cache().glob("chromium-*"), key=lambda p: (len(p.name), p.name))
    for build in reversed(builds):
        for pattern in _IN_PLAYWRIGHT_BUILD:
            yield from build.glob(pattern)


def _playwright_cache() -> Path:
    if chosen := os.environ.get("PLAYWRIGHT_BROWSERS_PATH"):
        return Path(chosen)
    if sys.platform == "darwin":
        return Path.home() / "Library" / "Caches" / "ms-playwright"
    variable = "LOCALAPPDATA" if sys.platform == "win32" else "XDG_CACHE_HOME"
    return Path(os.environ.get(variable) or Path.home() / ".cache") / "ms-playwright"


def _installed_apps() -> Iterator[Path]:
    for name in _MAC_APPS:
        for root in (Path("/"), Path.home()):
            yield root / "Applications" / f"{name}.app" / "Contents" / "MacOS" / name
    for app in _WINDOWS_APPS:
        yield from (Path(os.environ[root], app) for root in _WINDOWS_ROOTS if root in os.environ)
