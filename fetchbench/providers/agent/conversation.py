"""What every model API shares: the tools that we offer, a model's turn, and the conversation."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Literal

from msgspec import Struct

from fetchbench.providers.agent.spec import ApiLaneSpec
from fetchbench.providers.agent.trajectory import Shown, Step, Tokens, total_cost
from fetchbench.providers.failures import brief
from fetchbench.providers.payloads import as_cost, parse_json, string, strings, table
from fetchbench.providers.reply import Result

Json = dict[str, Any]

CUT_OFF = "the answer was cut off at the model's token limit"
# Some models fall silent if their tools are only switched off.
_NO_CALLS_LEFT = "Your budget of tool calls is spent. Answer now, from what you have."


class ToolCall(Struct, frozen=True):
    """A call that the model asks us to make."""

    id: str
    name: str
    arguments: Any  # an object, or its JSON; neither need be valid


class Tool(Struct, frozen=True):
    name: Literal["search", "fetch"]
    argument: str
    description: str

    @property
    def parameters(self) -> Json:
        properties = {self.argument: {"type": "string"}}
        return {"type": "object", "properties": properties, "required": [self.argument]}

    @property
    def declaration(self) -> Json:
        return {"name": self.name, "description": self.description, "parameters": self.parameters}

    def argument_in(self, call: ToolCall) -> str:
        """Empty if the arguments are not what the declaration asks for."""
        given = call.arguments
        parsed = parse_json(given.encode()) if isinstance(given, str) else given
        return string(table(parsed).get(self.argument)).strip()


TOOLS: dict[str, Tool] = {
    "search": Tool("search", "query", "Search the web. Gives titles, URLs and excerpts."),
    "fetch": Tool("fetch", "url", "Read the text of one web page."),
}


class ToolResult(Struct, frozen=True):
    """Our reply to one of the model's calls."""

    call: ToolCall
    step: Step
    is_last: bool = False  # no call may follow it

    @property
    def failed(self) -> bool:
        return bool(self.step.error)

    @property
    def text(self) -> str:
        parts = [*map(_as_text, self.step.hits)] or ["No results."]
        if self.failed:
            parts = [f"Error: the call failed: {self.step.error}"]
        return "\n\n---\n\n".join([*parts, _NO_CALLS_LEFT] if self.is_last else parts)


def _as_text(hit: Result) -> str:
    """Results are not numbered, as a rank could pass for a figure that was read."""
    labels = {"Title": hit.title, "URL": hit.url, "Published": hit.published}
    return "\n".join([*(f"{name}: {value}" for name, value in labels.items() if value), hit.text])


class Turn(Struct, frozen=True, kw_only=True):
    """One message from a model."""

    message: Any = None  # as it goes back to the API in the next request
    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    steps: tuple[tuple[str, Step], ...] = ()  # built-in calls that began here, with their ids
    outcomes: dict[str, Step] = {}  # how built-in calls ended, by id, if that is told apart
    citations: tuple[str, ...] = ()
    cited_sites: tuple[str, ...] = ()
    tokens: Tokens | None = None
    cost: float | None = None  # in USD, built-in searches included, if the API says
    billed_searches: int = 0
    paused: bool = False  # the API wants the same conversation sent again
    rejected: str = ""  # why the API withheld this message, whose tool call was invalid
    stopped: str = ""  # why it ended early


class Conversation(ABC):
    """One rollout's messages, in the words of one API."""

    BASE_URL: ClassVar[str]  # as the vendor's SDK has it by default
    BUILTIN_TOOLS: ClassVar[tuple[str, ...]] = ()
    BUILTIN_SHOWS: ClassVar = Shown(text=False, dates=False)  # of its own search
    BLOCKS_DOMAINS: ClassVar = True  # in its own search

    def __init__(self, spec: ApiLaneSpec, question: str) -> None:
        self.spec = spec
        self.tools = [TOOLS[name] for name in spec.tool_providers]
        self.messages = [self.from_user(question)]

    def from_user(self, text: str) -> Json:
        return {"role": "user", "content": text}

    def headers(self) -> dict[str, str]:
        return {"authorization": f"Bearer {self.spec.api_key}"} if self.spec.api_key else {}

    def add_rejection(self, turn: Turn, *, is_last: bool) -> None:
        """The API kept the message back, so there is no call to reply to."""
        step = Step(kind="invalid", error=turn.rejected)
        self.messages.append(self.from_user(ToolResult(ToolCall("", "", None), step, is_last).text))

    def ask_another_way(self) -> bool:
        """After a 400: whether `body` has now changed, so that it is worth sending again."""
        return False

    @abstractmethod
    def path(self) -> str: ...

    @abstractmethod
    def body(self, calls_left: int) -> Json:
        """With no calls left, it must make the model answer."""

    @abstractmethod
    def add(self, turn: Turn, results: Sequence[ToolResult]) -> None:
        """The model's message, and what came of each call in it."""

    @staticmethod
    @abstractmethod
    def read(data: Json) -> Turn | str:
        """If it is not a finished reply of this API: why not, or "" to quote it."""


def stopped_early(reason: object, usual: Sequence[str], cut_off: Sequence[str]) -> str:
    """For `Turn.stopped`. A reason that we do not know is shown in the API's own word."""
    if reason in cut_off:
        return CUT_OFF
    return f"the model stopped early: {reason}" if reason and reason not in usual else ""


def refusal_in(parts: Sequence[Json]) -> str:
    """For `Turn.stopped`, on OpenAI's two APIs."""
    said = strings([part.get("refusal") for part in parts])
    return f"the model refused: {brief(said[0])}" if said else ""


def reported_cost(usage: Json) -> float | None:
    """In USD, as OpenRouter, Perplexity and xAI add it to OpenAI's two APIs."""
    ticks, cost = usage.get("cost_in_usd_ticks"), usage.get("cost")
    if ticks is not None:
        return as_cost(ticks, each=1e-10)
    own = as_cost(table(cost).get("total_cost", cost))
    if usage.get("is_byok"):  # the model's vendor sends a bill of its own
        upstream = table(usage.get("cost_details")).get("upstream_inference_cost")
        return total_cost([own, as_cost(upstream)])
    return own
