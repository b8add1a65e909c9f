"""The settings of a Python function that is called as a provider."""

import inspect
from collections.abc import Iterator
from typing import ClassVar

from fetchbench.providers.mapping.spec import RESULT_FIELDS, DirectSpec


class FunctionSpec(DirectSpec, frozen=True, kw_only=True, tag="function"):
    CHOSEN_BY: ClassVar = ("function",)
    RISKS: ClassVar = {"function": "it runs a Python function"}
    CALL: ClassVar = "call:PythonProvider"
    READ: ClassVar = "read:read_returned"
    SENT_OPENLY: ClassVar = ("function",)

    function: str  # "module:name", or "<name>" for one that is given in code

    def __post_init__(self) -> None:
        if self.kind == "search":
            self.default_to(RESULT_FIELDS)

    @property
    def needs_ranked_list(self) -> bool:
        return False  # with no `results`, the list is what it returns

    @property
    def is_given_in_code(self) -> bool:
        return self.function.startswith("<")

    def problems(self) -> Iterator[str]:
        yield from super().problems()
        module, _, name = self.function.partition(":")
        parts = (*module.replace("-", "_").split("."), *name.split("."))
        if not self.is_given_in_code and (
            module.endswith(".py") or not all(part.isidentifier() for part in parts)
        ):
            yield (
                '"function" must be "module:name", as in "engines:search" for the function '
                "search in the workspace's engines.py."
            )


def signature_problem(function: object) -> str | None:
    if not callable(function):
        return f"must be a function, but is of type {type(function).__name__}"
    try:
        inspect.signature(function).bind("")
    except TypeError as error:
        return f"must take one argument, the query or URL ({error})"
    except ValueError:
        pass  # some functions written in C do not say
    return None
