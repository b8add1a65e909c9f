"""What a `[providers.NAME]` table may hold: a file to each route by which a provider is reached."""

from typing import Any

import msgspec

from fetchbench.errors import InputError
from fetchbench.workspace.fields import convert
from fetchbench.workspace.presets import apply_preset
from fetchbench.workspace.secrets import Secrets
from fetchbench.workspace.specs.command import CommandSpec
from fetchbench.workspace.specs.http import HttpSpec
from fetchbench.workspace.specs.lane import ApiLaneSpec
from fetchbench.workspace.specs.local import IndexSpec, ReaderSpec
from fetchbench.workspace.specs.mcp import McpSpec
from fetchbench.workspace.specs.transcribed import CommandLaneSpec, ImportedLaneSpec
from fetchbench.workspace.variables import not_set, settle_variables

AnyLane = ApiLaneSpec | CommandLaneSpec | ImportedLaneSpec
AnySpec = HttpSpec | AnyLane | ReaderSpec | IndexSpec | McpSpec | CommandSpec

# Each of these settings belongs to one route. The first that a table has decides.
_ROUTES: dict[str, type[AnySpec]] = {
    "reader": ReaderSpec,
    "folders": IndexSpec,
    "tool": McpSpec,
    "arguments": McpSpec,
    "command": CommandSpec,
    "transcripts": ImportedLaneSpec,
}


def load_spec(name: str, written: dict[str, Any], secrets: Secrets, where: str) -> AnySpec:
    """Settings that are sent keep their `${NAME}`, as the spec is stored; the rest are filled."""
    choice = {
        key: secrets.expand_openly(written[key]) for key in ("use", "profile") if key in written
    }
    table = settle_variables(apply_preset(name, written | choice, where), secrets)
    route = _route_of(table)
    sent = {key: secrets.lift(table[key], f"{name}_{key}") for key in route.SENT if key in table}
    local = {key: value for key, value in table.items() if key not in sent}
    unset = secrets.unset(local)
    required = (field.name for field in msgspec.structs.fields(route) if field.required)
    if lacking := secrets.unset([local[key] for key in required if key in local]):
        raise InputError(f"{where}: {not_set(lacking)}.")
    local = {
        key: secrets.expand_openly(value)
        for key, value in local.items()
        if not secrets.unset(value)
    }
    spec = convert(local | sent | {"unset": unset}, route, where)
    if not unset and (problems := list(spec.problems())):
        raise InputError(*(f"{where}: {problem}" for problem in problems))
    return spec


def _route_of(table: dict[str, Any]) -> type[AnySpec]:
    is_agent = table.get("kind") == "agent"
    for setting, route in _ROUTES.items():
        if setting in table:
            return CommandLaneSpec if route is CommandSpec and is_agent else route
    return ApiLaneSpec if is_agent or "api" in table else HttpSpec
