"""Following a JMESPath into a reply, and taking what it finds as text."""

from functools import cache
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError

from fetchbench.replies.reply import BLOCK_BREAK

_compiled = cache(jmespath.compile)


def search(path: str, data: Any) -> Any:
    """What the path finds. A function given the wrong type finds nothing."""
    if path.isidentifier():  # most paths, and twenty times as quick
        return data.get(path) if isinstance(data, dict) else None
    try:
        return _compiled(path).search(data)
    except (JMESPathError, TypeError, ValueError):
        return None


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
