"""Storing what a function returned or raised, as a reply's headers and body."""

import dataclasses
import importlib
import json
import traceback
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from fetchbench.net.bodies import over_the_cap
from fetchbench.providers.python.read import JSON
from fetchbench.store.blobs import Blob

# Of any other object only these are kept, as the rest may lead to a client and its key.
_ATTRIBUTES = ("url", "title", "text", "published")


def stored(value: Any, max_bytes: int) -> dict[str, Any]:
    """The fields of the exchange that records a value or an exception."""
    if isinstance(value, ModuleNotFoundError):
        return {"error": "setup", "detail": f"{described(value)}: {value}. Install it"}
    if isinstance(value, BaseException):
        said = str(value).encode(errors="replace")[:max_bytes]
        return {"headers": {"raised": described(value)}, "body": Blob(said)}
    headers = {"returned": _type_of(value)}
    if isinstance(value, str):
        body, headers["content-type"] = value.encode(errors="replace"), "text/plain; charset=utf-8"
    elif isinstance(value, bytes | bytearray):
        body = bytes(value)
    else:
        try:
            body, headers["content-type"] = json.dumps(_plain(value)).encode(), JSON
        except Exception as error:  # the value's own methods are run, and it may hold itself
            return {"error": "malformed", "detail": f"its value cannot be stored ({error})"}
    if len(body) > max_bytes:
        return {"error": "too_large", "detail": over_the_cap(max_bytes)}
    return {"headers": headers, "body": Blob(body)}


def _plain(value: Any) -> Any:
    """As JSON holds it. Named tuples, dataclasses, and pydantic and NumPy values will do."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, Mapping) or hasattr(value, "keys"):  # the latter for a database's row
        return {str(key): _plain(item) for key, item in dict(value).items()}
    if dataclasses.is_dataclass(value):
        return {f.name: _plain(getattr(value, f.name)) for f in dataclasses.fields(value)}
    for method in ("_asdict", "model_dump", "tolist"):
        if hasattr(value, method):
            return _plain(getattr(value, method)())
    if isinstance(value, Collection):
        return [_plain(item) for item in value]
    if hasattr(value, "url") or hasattr(value, "text"):
        return {name: _plain(getattr(value, name)) for name in _ATTRIBUTES if hasattr(value, name)}
    return str(value)


def _type_of(value: Any) -> str:
    if not isinstance(value, list):
        return type(value).__name__
    return f"a list of {' and '.join(sorted({type(item).__name__ for item in value})) or 'nothing'}"


def described(error: BaseException) -> str:
    """Its type, and the line of the user's own module from which it came."""
    ours = str(Path(__file__).parent), str(Path(importlib.__file__).parent), "<"
    frames = (
        f for f in traceback.extract_tb(error.__traceback__) if not f.filename.startswith(ours)
    )
    place = next((f" at {Path(frame.filename).name}:{frame.lineno}" for frame in frames), "")
    return type(error).__name__ + place
