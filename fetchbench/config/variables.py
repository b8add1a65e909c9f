"""Find `${NAME}` in settings. `secrets` holds the values.

`${FIRST|SECOND}` and `${OPTIONAL?}` are settled into plain `${NAME}` when settings are loaded.
"""

import re
from collections.abc import Callable, Container, Mapping, Sequence
from typing import Any

from msgspec import Struct

from fetchbench.wording import listed

VARIABLE = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*)\}")
_CHOICE = re.compile(r"\$\{([A-Za-z_]\w*(?:\|[A-Za-z_]\w*)*)(\??)\}", re.ASCII)


class Variable(Struct, frozen=True):
    names: tuple[str, ...]  # any one will do, and the first that is set is used
    optional: bool = False

    def name_set_in(self, available: Container[str]) -> str | None:
        return next((name for name in self.names if name in available), None)


def map_strings(value: Any, change: Callable[[str], Any]) -> Any:
    """Apply `change` to every string in nested tables and lists."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, Mapping):
        return {name: map_strings(item, change) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(map_strings(item, change) for item in value)
    return value


def variables_in(value: Any) -> list[str]:
    """The names, in a setting whose choices have been settled."""
    names: list[str] = []
    map_strings(value, lambda text: names.extend(VARIABLE.findall(text)))
    return list(dict.fromkeys(names))


def variables_of(value: Any) -> tuple[Variable, ...]:
    """With their choices, in a setting as it was written."""
    found: list[Variable] = []
    map_strings(value, lambda text: found.extend(map(_variable, _CHOICE.finditer(text))))
    return tuple(dict.fromkeys(found))


def settle_variables(value: Any, available: Container[str]) -> Any:
    """An entry whose optional variable is unset is left out."""

    def chosen(found: re.Match[str]) -> str:
        variable = _variable(found)
        return f"${{{variable.name_set_in(available) or variable.names[0]}}}"

    def stays(entry: Any) -> bool:
        variables = variables_of(entry) if isinstance(entry, str) else ()
        return all(each.name_set_in(available) for each in variables if each.optional)

    if isinstance(value, Mapping):
        return {name: settle_variables(v, available) for name, v in value.items() if stays(v)}
    if isinstance(value, list):
        return [settle_variables(item, available) for item in value if stays(item)]
    return _CHOICE.sub(chosen, value) if isinstance(value, str) else value


def not_set(variables: Sequence[str]) -> str:
    are, them = ("is", "it") if len(variables) == 1 else ("are", "them")
    return f"{listed(variables)} {are} not set. Put {them} in the environment or in .env"


def _variable(found: re.Match[str]) -> Variable:
    return Variable(tuple(found[1].split("|")), optional=bool(found[2]))
