"""The interface of every provider: it takes a question or URL, and records its exchanges."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from pathlib import Path
from typing import Any, Generic, TypeVar

from msgspec import Struct

from fetchbench.config.variables import map_strings
from fetchbench.model import Question
from fetchbench.net.client import Client, Request
from fetchbench.net.pacing import Pacer
from fetchbench.net.pages import PageReader
from fetchbench.net.retries import Setback, persist
from fetchbench.providers.reply import Reply
from fetchbench.providers.spec import PLACEHOLDER, Spec
from fetchbench.store.plan import Item
from fetchbench.store.records import Exchange, Outcome
from fetchbench.workspace import Workspace

S = TypeVar("S", bound=Spec)
Slot = Callable[[], AbstractAsyncContextManager[object]]  # held while a request is out

_SETBACKS: dict[Outcome, Setback] = {"rate_limited": "limited", "unreachable": "lost"}


class NotReady(Exception):
    """Our set-up keeps a provider from starting. The message gives the remedy."""


class Task(Struct, frozen=True, kw_only=True):
    """All that a provider may know of a question or page: never its facts."""

    query: str = ""
    url: str = ""
    library: str = ""
    repo: str = ""
    id: str = ""  # with `rollout`, it names the transcript to import
    rollout: int = 0

    @classmethod
    def of(cls, item: Item, *, fetch: bool, rollout: int = 0) -> "Task":
        if not isinstance(item, Question):
            return cls(url=item.url)
        if fetch:
            return cls(url=item.source[0])
        library, repo = item.library or "", item.repo or ""
        return cls(query=item.question, library=library, repo=repo, id=item.id, rollout=rollout)


class Wire:
    """One attempt at a call. It keeps each exchange, so none is lost when the deadline falls."""

    def __init__(
        self, client: Client, deadline: float, max_bytes: int, slot: Slot = nullcontext
    ) -> None:
        self.deadline = deadline  # on the event loop's clock
        self.max_bytes = max_bytes
        self.exchanges: list[Exchange] = []
        self.slot = slot  # see `Provider.many_requests`
        self._client = client

    async def send(self, request: Request) -> Exchange:
        exchange = await self._client.send(
            request, deadline=self.deadline, max_bytes=self.max_bytes
        )
        self.exchanges.append(exchange)
        return exchange


class Answer(Struct, frozen=True):
    """A finished call: every attempt's exchanges, redacted, and what the last one came to."""

    exchanges: tuple[Exchange, ...]
    reply: Reply

    @property
    def latency_ms(self) -> float:
        return round(sum(e.latency_ms for e in self.exchanges if not e.retried), 1)


async def with_retries(
    attempt: Callable[[], Awaitable[Answer]], pacer: Pacer | None = None, *, page: bool = False
) -> Answer:
    """A call is made again only if the provider cannot have served it."""

    def setback(answer: Answer) -> tuple[Setback, Sequence[Exchange]]:
        return _SETBACKS.get(answer.reply.outcome), answer.exchanges

    answer, exchanges = await persist(attempt, setback, pacer or Pacer(), page)
    return Answer(exchanges, answer.reply)


class Services(Struct, frozen=True):
    """What providers share."""

    workspace: Workspace
    pages: PageReader
    others: Mapping[str, Callable[[Task, Slot], Awaitable[Answer]]]  # paced and retried, by name


class Provider(Generic[S]):
    # A call is a conversation, so the provider takes a slot for each request and retries it alone.
    many_requests = False
    # The provider times its own work: each request, or the work between waits in our own queues.
    keeps_deadline = False

    def __init__(self, spec: S, services: Services) -> None:
        self.spec, self.services, self.workspace = spec, services, services.workspace

    def path_of(self, written: str) -> Path:
        """A path in the settings starts from the workspace's folder."""
        return self.workspace.root / Path(written).expanduser()

    async def start(self) -> None:
        """Get ready, before any call is timed. May raise NotReady."""

    async def recover(self) -> None:
        """Mend what an earlier call broke, before the next is timed. May raise NotReady."""

    async def call(self, task: Task, wire: Wire) -> None:
        raise NotImplementedError

    async def aclose(self) -> None:
        """Let go of what `start` took."""


def make_provider(spec: Spec, services: Services) -> Provider[Any]:
    make: Callable[[Spec, Services], Provider[Any]] = spec.load(spec.CALL)
    return make(spec.with_secrets(services.workspace.secrets), services)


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
