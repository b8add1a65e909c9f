"""Benchmark web-search, fetch and answer APIs against a verified answer key. No model grades.

The names below are the whole public API (docs/python.md). Each is imported at its first use,
so that the command line starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fetchbench.errors import FetchbenchError, InputError, RunError
from fetchbench.version import __version__

if TYPE_CHECKING:
    from fetchbench.api import grade_run, run_workspace, verify_workspace
    from fetchbench.match import Match, find_fact
    from fetchbench.workspace import Workspace, load_workspace

__all__ = [
    "FetchbenchError",
    "InputError",
    "Match",
    "RunError",
    "Workspace",
    "__version__",
    "find_fact",
    "grade_run",
    "load_workspace",
    "run_workspace",
    "verify_workspace",
]

_HOMES = {
    **dict.fromkeys(("grade_run", "run_workspace", "verify_workspace"), "api"),
    **dict.fromkeys(("Match", "find_fact"), "match"),
    **dict.fromkeys(("Workspace", "load_workspace"), "workspace"),
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
