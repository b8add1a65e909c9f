"""The settings of a log of results that were recorded elsewhere."""

from typing import ClassVar

from msgspec import Struct
from msgspec.structs import asdict, force_setattr

from fetchbench.providers.mapping.spec import RESULT_FIELDS, DirectSpec, Fields
from fetchbench.providers.spec import READS_FILES


class LoggedFields(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """JMESPaths within a row, to what it says of the call."""

    id: str = "id"
    query: str = "query"
    url: str = "url"
    latency_ms: str = "latency_ms"
    at: str = "at"


class RecordedSpec(DirectSpec, frozen=True, kw_only=True, tag="recorded"):
    CHOSEN_BY: ClassVar = ("recorded",)
    RISKS: ClassVar = {"recorded": READS_FILES}
    CALL: ClassVar = "call:RecordedProvider"
    READ: ClassVar = "read:read_row"
    SENT_OPENLY: ClassVar = ("recorded",)
    supplied: ClassVar = True

    recorded: str  # its file, from the workspace's folder
    logged: LoggedFields = LoggedFields()
    cost: str | None = "cost"

    def __post_init__(self) -> None:
        self.default_to(RESULT_FIELDS if self.kind == "search" else Fields(text="text"))
        if self.kind == "search" and self.results is None:
            force_setattr(self, "results", "results")

    def paths(self) -> dict[str, str]:
        return super().paths() | {f"logged.{n}": path for n, path in asdict(self.logged).items()}
