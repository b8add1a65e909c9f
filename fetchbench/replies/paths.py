"""Following a JMESPath into a reply, and taking what it finds as text."""

import math
from collections.abc import Mapping
from functools import cache
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError

from fetchbench.replies.reply import BLOCK_BREAK
from fetchbench.workspace.specs.functions import Functions

_compiled = cache(jmespath.compile)


def search(path: str, data: Any, headers: Mapping[str, str] | None = None) -> Any:
    """What the path finds. A function given the wrong type finds nothing."""
    if path.isidentifier():  # most paths, and twenty times as quick
        return data.get(path) if isinstance(data, dict) else None
    try:
        return _compiled(path).search(data, jmespath.Options(custom_functions=Functions(headers)))
    except (JMESPathError, TypeError, ValueError, RecursionError):
        return None


def as_number(value: Any) -> float | None:
    """A count or an amount, which a header or a careful API gives as text."""
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if 0 <= number < math.inf and not isinstance(value, bool) else None


def as_text(value: Any) -> str:
    """Each string and number in the value as a block of its own, so that no match spans two."""
    if isinstance(value, str):
        return value
    fragments, pending = [], [value]
    while pending:
        item = pending.pop()
        if isinstance(item, list | dict):
            pending.extend(reversed(item.values() if isinstance(item, dict) else item))
        elif item is not None and item != "" and not isinstance(item, bool):
            fragments.append(str(item))
    return BLOCK_BREAK.join(fragments)
