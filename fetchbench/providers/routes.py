"""From a provider's settings to the code that calls it."""

from collections.abc import Callable
from typing import Any

from fetchbench.providers.command import CommandProvider
from fetchbench.providers.http import HttpProvider
from fetchbench.providers.index import IndexProvider
from fetchbench.providers.lanes.command import CommandLane
from fetchbench.providers.lanes.imported import ImportedLane
from fetchbench.providers.lanes.loop import ApiLane
from fetchbench.providers.mcp import McpProvider
from fetchbench.providers.provider import Provider, Services
from fetchbench.providers.readers import ReaderProvider
from fetchbench.workspace.specs import AnySpec
from fetchbench.workspace.specs.command import CommandSpec
from fetchbench.workspace.specs.http import HttpSpec
from fetchbench.workspace.specs.lane import ApiLaneSpec
from fetchbench.workspace.specs.local import IndexSpec, ReaderSpec
from fetchbench.workspace.specs.mcp import McpSpec
from fetchbench.workspace.specs.transcribed import CommandLaneSpec, ImportedLaneSpec

_PROVIDERS: dict[type, Callable[[Any, Services], Provider]] = {
    HttpSpec: HttpProvider,
    ApiLaneSpec: ApiLane,
    CommandLaneSpec: CommandLane,
    ImportedLaneSpec: ImportedLane,
    ReaderSpec: ReaderProvider,
    IndexSpec: IndexProvider,
    McpSpec: McpProvider,
    CommandSpec: CommandProvider,
}


def make_provider(spec: AnySpec, services: Services) -> Provider:
    return _PROVIDERS[type(spec)](spec.with_secrets(services.workspace.secrets), services)
