"""Reading JSON that others wrote: a small flaw is forgiven, and a wrong type counts as absent."""

import json
import re
from typing import Any

import orjson

from fetchbench.text import decode

NOT_JSON: Any = object()

_LARGEST_COUNT = 10**15
_DEAREST_CALL = 10_000
_HALF_A_PAIR = re.compile("[\ud800-\udfff]")


def parse_json(body: bytes) -> Any:
    """The reply's JSON, or NOT_JSON. A snippet cut in the middle of an emoji is forgiven."""
    try:
        return orjson.loads(body)
    except orjson.JSONDecodeError:
        pass
    try:
        text = decode(body, "application/json; charset=utf-8")
        lenient = json.loads(text, strict=False, parse_constant=lambda _: None)
        return orjson.loads(_HALF_A_PAIR.sub("\ufffd", json.dumps(lenient, ensure_ascii=False)))
    except (ValueError, RecursionError):
        return NOT_JSON


def table(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def tables(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def string(value: Any) -> str:
    return value if isinstance(value, str) else ""


def strings(value: Any) -> tuple[str, ...]:
    return tuple(filter(None, map(string, value))) if isinstance(value, list) else ()


def count(value: Any, otherwise: int = 0) -> int:
    return value if isinstance(value, int) and 0 <= value < _LARGEST_COUNT else otherwise


def as_number(value: Any) -> float | None:
    """A count or an amount, which a header or a careful API gives as text."""
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if 0 <= number < _LARGEST_COUNT and not isinstance(value, bool) else None


def as_cost(units: Any, each: float | None = 1.0) -> float | None:
    """In USD. What no single call could cost is a mistake, and so unknown."""
    if (number := as_number(units)) is None or each is None:
        return None
    return number * each if number * each <= _DEAREST_CALL else None
