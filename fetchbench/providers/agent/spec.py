"""The settings of agent lanes: a model under test, and its search."""

import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal

from msgspec import Meta, Struct

from fetchbench.errors import InputError
from fetchbench.providers.agent.apis import API_NAMES, model_api
from fetchbench.providers.spec import (
    PLACEHOLDER,
    READS_FILES,
    RUNS_A_COMMAND,
    Count,
    Spec,
    is_filled_in,
    url_problems,
)
from fetchbench.wording import did_you_mean

if TYPE_CHECKING:
    Api = str
else:
    Api = Literal[API_NAMES]
Dollars = Annotated[float, Meta(ge=0)]

BUILTIN, NONE = "builtin", "none"

PROMPT = (
    "Answer the user's question. If you have tools, use them to find and check the facts; you may "
    "make at most {budget} tool calls. Name the URLs that you relied on. End with a short final "
    "answer inside <answer> tags, holding every value that was asked for and nothing else."
)

_DOMAIN = re.compile(r"[\w-]+(\.[\w-]+)*")


class LaneSpec(Spec, frozen=True, kw_only=True):
    """What every lane has, whether we run the loop or an agent's own program does."""

    kind: Literal["agent"] = "agent"
    rollouts: Count = 1
    budget: Count = 5  # searches and fetches together
    prompt: str = PROMPT

    @property
    def placeholders(self) -> set[str]:
        return {"query"}

    @property
    def repeats(self) -> int:
        return self.rollouts

    @property
    def instructions(self) -> str:
        return self.prompt.replace("{budget}", str(self.budget))

    @property
    def can_search(self) -> bool:
        return True

    @property
    def model_name(self) -> str | None:
        """Lanes that name the same model are compared with its no-search lane."""
        return None


class TokenPrices(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """USD for a million tokens. A cache price that is unset is that of `input`."""

    input: Dollars
    output: Dollars
    cache_read: Dollars | None = None
    cache_write: Dollars | None = None


class ApiLaneSpec(LaneSpec, frozen=True, kw_only=True, tag="lane"):
    """docs/lanes.md explains each field."""

    CALL: ClassVar = "call:ApiLane"
    READ: ClassVar = "read:read_rollout"
    SENT: ClassVar = ("base_url", "api_key", "model", "headers", "body")
    SENT_OPENLY: ClassVar = (
        "api", "search", "fetch", "budget", "prompt", "blocked_domains", "read_chars",
    )  # fmt: skip

    api: Api
    base_url: str | None = None
    api_key: str | None = None
    model: str
    headers: dict[str, str] = {}
    body: dict[str, Any] = {}  # added to every model request
    search: str
    fetch: str = NONE
    blocked_domains: tuple[str, ...] = ()
    read_chars: Count = 20_000  # of each result or page
    token_prices: TokenPrices | None = None
    search_price: Dollars | None = None  # of one built-in search

    @classmethod
    def claims(cls, table: Mapping[str, Any]) -> bool:
        return table.get("kind") == "agent" or "api" in table

    @property
    def reports_cost(self) -> bool:
        return self.token_prices is not None

    @property
    def cost_is_listed(self) -> bool:
        return self.token_prices is not None

    @property
    def can_search(self) -> bool:
        return self.search != NONE

    @property
    def model_name(self) -> str:
        return self.model

    @property
    def tool_providers(self) -> dict[str, str]:
        chosen = {"search": self.search, "fetch": self.fetch}
        return {tool: name for tool, name in chosen.items() if name not in (BUILTIN, NONE)}

    def problems(self) -> Iterator[str]:
        yield from url_problems({"base_url": self.base_url})
        if self.base_url is None and self.api_key is None and not self.headers:
            yield 'give "base_url" for a server of your own, or api_key = "${NAME}" for the vendor.'
        api = model_api(self.api)
        for tool, choice in (("search", self.search), ("fetch", self.fetch)):
            if choice == BUILTIN and tool not in api.BUILTIN_TOOLS:
                yield (
                    f"the {self.api} API has no built-in {tool}. Name a {tool} provider, or "
                    'another "api".'
                )
        if self.fetch != NONE and not self.can_search:
            yield 'a lane with search = "none" has no tools. Remove "fetch".'
        if self.blocked_domains and self.search == BUILTIN and not api.BLOCKS_DOMAINS:
            yield f'{self.api}\'s built-in search cannot block domains. Remove "blocked_domains".'
        for domain in self.blocked_domains:
            if not _DOMAIN.fullmatch(domain):
                yield f'"{domain}" in "blocked_domains" must be a bare domain, like "example.org".'

    def conflicts(self, providers: Mapping[str, Spec]) -> Iterator[str]:
        for tool, name in self.tool_providers.items():
            fitting = [other for other, spec in providers.items() if spec.kind == tool]
            if name not in fitting:
                choices = [*fitting, BUILTIN, NONE]
                hint = did_you_mean(name, choices) or f" Choose from: {', '.join(choices)}."
                yield f'{tool} = "{name}" is not a {tool} provider.{hint}'


def spread_lanes(written: Mapping[str, dict[str, Any]], where: str) -> dict[str, dict[str, Any]]:
    """A lane whose `search` is a list stands for a lane to each entry, named LANE-SEARCH."""
    tables = {}
    for name, table in written.items():
        searches = table.get("search")
        if not (isinstance(searches, list) and searches):
            tables[name] = table
            continue
        for search in searches:
            lane = f"{name}-{search}"
            if lane in written or lane in tables:
                raise InputError(
                    f'{where}: [providers.{name}]: its search "{search}" makes a lane called '
                    f'"{lane}", and that name is taken. Rename one of them.'
                )
            tables[lane] = table | {"search": search} | ({"fetch": NONE} if search == NONE else {})
    return tables


class TranscribedSpec(LaneSpec, frozen=True, kw_only=True):
    """A lane whose rollouts are read from what an agent's own program printed."""

    READ: ClassVar = "transcripts.read:read_transcribed"

    model: str | None = None
    tools: tuple[str, ...]  # by name, where * stands for anything
    other_tools: tuple[str, ...] = ()  # tolerated, but not required
    # Of one call to an MCP tool, which the agent's own bill leaves out.
    search_price: Dollars | None = None
    fetch_price: Dollars | None = None

    @property
    def reports_cost(self) -> bool:
        return True

    @property
    def can_search(self) -> bool:
        return bool(self.tools)

    @property
    def model_name(self) -> str | None:
        return self.model


class CommandLaneSpec(TranscribedSpec, frozen=True, kw_only=True, tag="command-lane"):
    """An agent's own program, which is given the prompt on stdin."""

    RISKS: ClassVar = {"command": RUNS_A_COMMAND}
    CALL: ClassVar = "transcripts.call:CommandLane"
    SENT: ClassVar = ("command", "program", "model", "env", "mcp_servers")
    SENT_OPENLY: ClassVar = ("budget", "prompt")

    command: tuple[str, ...]
    program: tuple[str, ...] = ()  # in place of the first word of `command`
    env: dict[str, str] = {}
    mcp_servers: dict[str, dict[str, Any]] = {}

    @classmethod
    def claims(cls, table: Mapping[str, Any]) -> bool:
        return table.get("kind") == "agent" and "command" in table

    @property
    def argv(self) -> tuple[str, ...]:
        return (*(self.program or self.command[:1]), *self.command[1:])

    def problems(self) -> Iterator[str]:
        used = {name for word in self.argv for name in PLACEHOLDER.findall(word)}
        if not self.argv or not self.argv[0].strip():
            yield '"command" must begin with a program, as in ["my-agent", "--json"].'
        if any(map(is_filled_in, self.argv)):
            yield 'a lane is given its question on stdin. Take the placeholder out of "command".'
        if "model" in used and not self.model:
            yield '"model" is missing. Name it, and give every lane that you compare the same one.'
        if self.mcp_servers and "mcp_config" not in used:
            yield '"mcp_servers" is written to a file, so "command" must name "{mcp_config}".'


class ImportedLaneSpec(TranscribedSpec, frozen=True, kw_only=True, tag="transcripts"):
    """Rollouts that were recorded elsewhere, a file to each."""

    CHOSEN_BY: ClassVar = ("transcripts",)
    RISKS: ClassVar = {"transcripts": READS_FILES}
    CALL: ClassVar = "transcripts.call:ImportedLane"
    SENT: ClassVar = ("transcripts",)
    supplied: ClassVar = True

    transcripts: str

    def problems(self) -> Iterator[str]:
        used = set(PLACEHOLDER.findall(self.transcripts))
        needed = {"id", "rollout"} if self.rollouts > 1 else {"id"}
        if not needed <= used <= {"id", "rollout"}:
            yield (
                '"transcripts" must name a file for each question and rollout, as in '
                '"transcripts/{id}-{rollout}.jsonl". With one rollout, {id} is enough.'
            )
