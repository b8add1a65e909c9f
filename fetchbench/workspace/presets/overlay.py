"""Laying one table of settings over another: a profile over its preset, a user's over both."""

import copy
from typing import Any

from fetchbench.errors import InputError
from fetchbench.wording import did_you_mean


def overlay(base: dict[str, Any], changes: dict[str, Any], where: str) -> dict[str, Any]:
    """Tables merge, `signals` go before the base's, and `without` names what to take out first."""
    base, changes = copy.deepcopy(base), dict(changes)
    without = changes.pop("without", [])
    for path in without if isinstance(without, list) else [without]:
        _remove(base, str(path), where)
    if isinstance(headers := changes.get("headers"), dict) and "headers" in base:
        replaced = {name.lower() for name in headers}
        base["headers"] = {n: v for n, v in base["headers"].items() if n.lower() not in replaced}
    if isinstance(changes.get("signals"), list):
        changes["signals"] = [*changes["signals"], *base.get("signals", [])]
    return _merged(base, changes)


def _remove(table: Any, path: str, where: str) -> None:
    *parents, last = path.split(".")
    for name in parents:
        table = table.get(name) if isinstance(table, dict) else None
    names = list(table) if isinstance(table, dict) else []
    if last not in names:
        hint = did_you_mean(last, names) or ' Name a setting that it has, like "body.contents".'
        raise InputError(f'{where}: "without" names "{path}", which the preset does not set.{hint}')
    del table[last]


def _merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for name, value in changes.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(name), dict)
        merged[name] = _merged(base[name], value) if both_tables else value
    return merged
