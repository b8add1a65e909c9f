"""One message from a model, and reading its JSON leniently: a wrong type is as good as absent."""

from typing import Any

from msgspec import Struct

from fetchbench.replies.lanes.trajectory import Step, Tokens


class ToolCall(Struct, frozen=True):
    """A call that the model asks us to make."""

    id: str
    name: str
    arguments: Any  # an object, or its JSON; neither need be valid


class Turn(Struct, frozen=True, kw_only=True):
    message: Any  # as it goes back to the API in the next request
    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    steps: tuple[tuple[str, Step], ...] = ()  # built-in calls that began here, with their ids
    outcomes: dict[str, Step] = {}  # how built-in calls ended, by id, if that is told apart
    citations: tuple[str, ...] = ()
    cited_sites: tuple[str, ...] = ()
    tokens: Tokens | None = None
    billed_searches: int = 0
    paused: bool = False  # the API wants the same conversation sent again
    cut_off: bool = False


def table(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def tables(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def string(value: Any) -> str:
    return value if isinstance(value, str) else ""


def strings(value: Any) -> tuple[str, ...]:
    return tuple(filter(None, map(string, value))) if isinstance(value, list) else ()


def count(value: Any, otherwise: int = 0) -> int:
    return value if isinstance(value, int) else otherwise
