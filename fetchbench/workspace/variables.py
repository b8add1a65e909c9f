"""`${FIRST|SECOND}` and `${OPTIONAL?}`, settled into plain `${NAME}` when settings are loaded."""

import re
from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from fetchbench.workspace.secrets import Secrets, map_strings

_CHOICE = re.compile(r"\$\{([A-Za-z_]\w*(?:\|[A-Za-z_]\w*)*)(\??)\}", re.ASCII)


class Variable(Struct, frozen=True):
    names: tuple[str, ...]  # any one will do, and the first that is set is used
    optional: bool = False

    def name_set_in(self, secrets: Secrets) -> str | None:
        return next((name for name in self.names if not secrets.unset(f"${{{name}}}")), None)


def variables_of(value: Any) -> tuple[Variable, ...]:
    found: list[Variable] = []
    map_strings(value, lambda text: found.extend(map(_variable, _CHOICE.finditer(text))))
    return tuple(dict.fromkeys(found))


def settle_variables(value: Any, secrets: Secrets) -> Any:
    """An entry whose optional variable is unset is left out."""

    def chosen(found: re.Match[str]) -> str:
        variable = _variable(found)
        return f"${{{variable.name_set_in(secrets) or variable.names[0]}}}"

    def stays(entry: Any) -> bool:
        variables = variables_of(entry) if isinstance(entry, str) else ()
        return all(each.name_set_in(secrets) for each in variables if each.optional)

    if isinstance(value, Mapping):
        return {name: settle_variables(v, secrets) for name, v in value.items() if stays(v)}
    if isinstance(value, list):
        return [settle_variables(item, secrets) for item in value if stays(item)]
    return _CHOICE.sub(chosen, value) if isinstance(value, str) else value


def _variable(found: re.Match[str]) -> Variable:
    return Variable(tuple(found[1].split("|")), optional=bool(found[2]))
