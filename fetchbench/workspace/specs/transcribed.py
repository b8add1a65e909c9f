"""Lanes that we know by their transcripts. docs/command-lanes.md explains each field."""

from collections.abc import Iterator
from typing import Any, ClassVar

from fetchbench.workspace.specs.base import PLACEHOLDER, is_filled_in
from fetchbench.workspace.specs.lane import Dollars, LaneSpec


class TranscribedSpec(LaneSpec, frozen=True, kw_only=True):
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

    SENT: ClassVar = ("command", "program", "model", "env", "mcp_servers")
    SENT_OPENLY: ClassVar = ("budget", "prompt")

    command: tuple[str, ...]
    program: tuple[str, ...] = ()  # in place of the first word of `command`
    env: dict[str, str] = {}
    mcp_servers: dict[str, dict[str, Any]] = {}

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

    SENT: ClassVar = ("transcripts",)

    transcripts: str

    def problems(self) -> Iterator[str]:
        used = set(PLACEHOLDER.findall(self.transcripts))
        needed = {"id", "rollout"} if self.rollouts > 1 else {"id"}
        if not needed <= used <= {"id", "rollout"}:
            yield (
                '"transcripts" must name a file for each question and rollout, as in '
                '"transcripts/{id}-{rollout}.jsonl". With one rollout, {id} is enough.'
            )
