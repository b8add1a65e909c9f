"""Starting the providers of a run, and stopping them afterwards."""

import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping

from fetchbench.net.redaction import redacted_text
from fetchbench.providers.caller import Caller
from fetchbench.providers.pages import PageReader
from fetchbench.providers.provider import Answer, NotReady, Services, Slot, Task
from fetchbench.providers.routes import make_provider
from fetchbench.replies import Reply
from fetchbench.workspace import Workspace
from fetchbench.workspace.specs import AnySpec
from fetchbench.workspace.variables import not_set


def with_those_relied_on(names: Iterable[str], specs: Mapping[str, AnySpec]) -> list[str]:
    """Each provider comes after those that it calls."""
    return list(dict.fromkeys(n for name in names for n in (*specs[name].relies_on, name)))


def missing_variables(name: str, workspace: Workspace) -> str | None:
    """Why the provider cannot be called yet, if a variable that it needs is unset."""
    specs = workspace.settings.providers
    needed = (specs[n] for n in with_those_relied_on([name], specs))
    unset = [variable for spec in needed for variable in spec.unset_variables(workspace.secrets)]
    return not_set(list(dict.fromkeys(unset))) if unset else None


@contextlib.asynccontextmanager
async def start_callers(
    names: Iterable[str], workspace: Workspace, pages: PageReader
) -> AsyncIterator[dict[str, Caller]]:
    """A provider that cannot start is there too, already `stopped`."""
    specs = workspace.settings.providers
    callers: dict[str, Caller] = {}
    others: dict[str, Callable[[Task, Slot], Awaitable[Answer]]] = {}
    services = Services(workspace, pages, others)
    await pages.client.warm_up()
    async with contextlib.AsyncExitStack() as stack:
        for name in with_those_relied_on(names, specs):
            provider = make_provider(specs[name], services)
            callers[name] = caller = Caller(specs[name], provider, services, specs)
            others[name] = caller.call
            try:
                if reason := missing_variables(name, workspace):
                    raise NotReady(reason)
                stack.push_async_callback(provider.aclose)
                await provider.start()
            except NotReady as error:
                said = redacted_text(str(error), workspace.secrets.redact_reply)
                caller.stopped = Reply(outcome="setup", reason=said)
        yield callers
