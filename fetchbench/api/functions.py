"""A function that is handed to the Python API as a provider, with no entry in bench.toml."""

from collections.abc import Callable
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from fetchbench.config.secrets import Secrets
from fetchbench.errors import InputError
from fetchbench.providers.python.spec import signature_problem
from fetchbench.providers.spec import Spec
from fetchbench.workspace import Workspace
from fetchbench.workspace.settings import RESERVED_NAMES, load_spec


class FunctionProvider(Struct, frozen=True):
    """What `function_provider` gives. A run stores its name and settings, and never its code."""

    name: str
    spec: Spec
    function: Callable[[str], Any]

    def added_to(self, workspace: Workspace) -> Workspace:
        """It takes the place of any provider of the same name."""
        providers = workspace.settings.providers | {self.name: self.spec}
        return replace(
            workspace,
            settings=replace(workspace.settings, providers=providers),
            functions={**workspace.functions, f"<{self.name}>": self.function},
        )


def function_provider(
    fn: Callable[[str], Any],
    kind: Literal["search", "fetch", "answer", "docs"] = "search",
    name: str = "mine",
    **settings: Any,
) -> FunctionProvider:
    """Make a plain or async function a provider, to pass in `providers=`.

    It takes the query, or for `fetch` the URL. For `search` it returns dicts with `url`, `title`
    and `text`, and otherwise a string. `settings` are those of a `[providers.NAME]` table, such
    as `timeout` or `price`.
    """
    if problem := signature_problem(fn):
        raise InputError(f"function_provider: its first argument {problem}.")
    if not isinstance(name, str) or not name.strip() or name in RESERVED_NAMES:
        raise InputError(f'function_provider: {name!r} cannot be a name. Give one like "mine".')
    table = settings | {"kind": kind, "function": f"<{name}>"}
    return FunctionProvider(name, load_spec(name, table, Secrets({}), "function_provider"), fn)
