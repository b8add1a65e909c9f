"""Benchmark web-search, fetch and answer APIs against a verified answer key. No model grades.

The names below are the whole public API (docs/python.md). Each is imported at its first use,
so that the command line starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from fetchbench.errors import FetchbenchError, InputError, RunError
from fetchbench.version import __version__

if TYPE_CHECKING:
    from fetchbench.api.cells import FactSpan, GradedCell, ResultText
    from fetchbench.api.drafting import draft_key
    from fetchbench.api.functions import function_provider
    from fetchbench.api.gates import check_gates
    from fetchbench.api.over_time import compare_runs, run_history
    from fetchbench.api.reporting import write_report
    from fetchbench.api.results import GradedRun, grade_run, open_run
    from fetchbench.api.running import run_workspace, run_workspace_async
    from fetchbench.api.sharing import audit_bundle, export_run
    from fetchbench.api.starting import workspace_from_run
    from fetchbench.api.verifying import verify_workspace, verify_workspace_async
    from fetchbench.match import Match, find_fact
    from fetchbench.workspace import Workspace, load_workspace

__all__ = [
    "FactSpan",
    "FetchbenchError",
    "GradedCell",
    "GradedRun",
    "InputError",
    "Match",
    "ResultText",
    "RunError",
    "Workspace",
    "__version__",
    "audit_bundle",
    "check_gates",
    "compare_runs",
    "draft_key",
    "export_run",
    "find_fact",
    "function_provider",
    "grade_run",
    "load_workspace",
    "open_run",
    "run_history",
    "run_workspace",
    "run_workspace_async",
    "verify_workspace",
    "verify_workspace_async",
    "workspace_from_run",
    "write_report",
]

_HOMES = {
    "api.cells": ("FactSpan", "GradedCell", "ResultText"),
    "api.drafting": ("draft_key",),
    "api.gates": ("check_gates",),
    "api.over_time": ("compare_runs", "run_history"),
    "api.reporting": ("write_report",),
    "api.results": ("GradedRun", "grade_run", "open_run"),
    "api.running": ("run_workspace", "run_workspace_async"),
    "api.sharing": ("audit_bundle", "export_run"),
    "api.starting": ("workspace_from_run",),
    "api.verifying": ("verify_workspace", "verify_workspace_async"),
    "api.functions": ("function_provider",),
    "match": ("Match", "find_fact"),
    "workspace": ("Workspace", "load_workspace"),
}

if not TYPE_CHECKING:  # or a type checker would accept any misspelt name

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{home}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
