"""Importing "module:name" from a workspace's folder, afresh for each run."""

import contextlib
import importlib
import pkgutil
import sys
import threading
from functools import reduce
from pathlib import Path
from typing import Any

_lock = threading.Lock()
_loaded_before: dict[Path, set[str]] = {}  # each folder's first use found these already imported


def import_from(folder: Path, target: str) -> Any:
    """The folder stays first in `sys.path` until `leave`, as a function may import when called."""
    module, _, name = target.partition(":")
    with _lock:
        in_use = folder if str(folder) in sys.path else None
        sys.path.insert(0, str(folder))
        importlib.invalidate_caches()
        _forget_stale(folder, module.partition(".")[0], in_use)
        _loaded_before.setdefault(folder, set(sys.modules))
        return reduce(getattr, name.split("."), importlib.import_module(module))


def leave(folder: Path) -> None:
    with contextlib.suppress(ValueError):  # the user's code may have set a path of its own
        sys.path.remove(str(folder))


def _forget_stale(folder: Path, wanted: str, in_use: Path | None) -> None:
    """Python keeps one module to a name: perhaps another folder's, or one that was since edited."""
    is_here = any(found.name == wanted for found in pkgutil.iter_modules([str(folder)]))
    if is_here and wanted in sys.stdlib_module_names:
        raise ImportError(f"Python has a module {wanted} of its own. Rename yours")
    homes = {name: _home(name) for name in list(sys.modules) if "." not in name}
    stale = {
        name
        for name, home in homes.items()
        if home != in_use and home in _loaded_before and name not in _loaded_before[home]
    }
    if is_here and homes.get(wanted) != folder:
        stale.add(wanted)
    for name in list(sys.modules):
        if name.partition(".")[0] in stale:
            del sys.modules[name]


def _home(name: str) -> Path:
    """The entry of `sys.path` that a module or package was found in."""
    spec = getattr(sys.modules.get(name), "__spec__", None)
    places = [*(spec.submodule_search_locations or ()), spec.origin] if spec else []
    return Path(next(filter(None, places), "")).parent
