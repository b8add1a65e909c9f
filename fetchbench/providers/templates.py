"""Filling `{query}` and its kin into a request. What is filled in is never read again."""

from collections.abc import Callable, Mapping
from typing import Any

from fetchbench.providers.provider import Task
from fetchbench.workspace.specs.base import PLACEHOLDER
from fetchbench.workspace.variables import map_strings

Values = Mapping[str, str | int]


def values_of(task: Task, count: int) -> dict[str, str | int]:
    sent = ("query", "url", "library", "repo")  # not {id}, which GraphQL queries are full of
    return {name: getattr(task, name) for name in sent} | {"count": count}


def fill_text(template: str, values: Values, escape: Callable[[str], str] = str) -> str:
    return PLACEHOLDER.sub(
        lambda found: escape(str(values[found[1]])) if found[1] in values else found[0], template
    )


def fill(template: Any, values: Values) -> Any:
    """In nested tables and lists. A placeholder that stands alone keeps its value's type."""

    def filled(text: str) -> Any:
        alone = PLACEHOLDER.fullmatch(text)
        return values[alone[1]] if alone and alone[1] in values else fill_text(text, values)

    return map_strings(template, filled)
