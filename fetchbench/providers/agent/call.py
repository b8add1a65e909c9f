"""Running a model in our own tool loop, with the same prompt, tools and budget on every API."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

import msgspec
from msgspec.structs import replace

from fetchbench.net.client import Request
from fetchbench.net.pacing import Pacer
from fetchbench.providers.agent.apis import model_api
from fetchbench.providers.agent.conversation import (
    TOOLS,
    Conversation,
    Tool,
    ToolCall,
    ToolResult,
    Turn,
)
from fetchbench.providers.agent.read import MODEL, TOOL_RESULT, read_turn
from fetchbench.providers.agent.spec import ApiLaneSpec
from fetchbench.providers.agent.trajectory import Step
from fetchbench.providers.call import Answer, NotReady, Provider, Services, Task, Wire, with_retries
from fetchbench.providers.reply import Reply, Result
from fetchbench.store.blobs import Blob
from fetchbench.store.records import HALTING, Exchange
from fetchbench.text.worker import Job
from fetchbench.urls import is_on_domain, is_web_url

# Beyond a turn for each call: one to answer, and one for a model that first has to be refused.
_SPARE_TURNS = 2
_MOST_PAUSES = 10
_OVER_BUDGET = Step(kind="invalid", error="the budget of tool calls is spent. Answer now")


class ApiLane(Provider[ApiLaneSpec]):
    many_requests = keeps_deadline = True

    async def start(self) -> None:
        self._pacer = Pacer()  # of the model's API, which all rollouts share

    async def call(self, task: Task, wire: Wire) -> None:
        await _ToolLoop(self.spec, self.services, self._pacer, wire).run(task.query)


class _ToolLoop:
    """One rollout."""

    def __init__(self, spec: ApiLaneSpec, services: Services, pacer: Pacer, wire: Wire) -> None:
        self._spec, self._services, self._pacer, self._wire = spec, services, pacer, wire
        self._calls_left = spec.budget

    async def run(self, question: str) -> None:
        conversation = model_api(self._spec.api)(self._spec, question)
        turns_left, pauses_left = self._spec.budget + _SPARE_TURNS, _MOST_PAUSES
        turn = None
        while turn := await self._ask(conversation, turn):
            self._calls_left = max(0, self._calls_left - len(turn.steps))
            if turn.paused:
                pauses_left -= 1
            else:
                turns_left -= 1
            is_finished = not (turn.calls or turn.paused or turn.rejected)
            if is_finished or not turns_left or not pauses_left:
                return
            if turn.rejected:
                conversation.add_rejection(turn, is_last=not self._calls_left)
                continue
            results = [await self._serve(call) for call in turn.calls]
            if results and not self._calls_left:
                results[-1] = replace(results[-1], is_last=True)
            conversation.add(turn, results)

    @property
    def _seconds_left(self) -> float:
        """Only time on the wire counts, so a rate limit or a queue cannot fail a rollout."""
        spent = sum(e.latency_ms for e in self._wire.exchanges if not e.retried) / 1000
        return self._services.workspace.settings.run.timeout_of(self._spec) - spent

    @contextlib.asynccontextmanager
    async def _timed_slot(self) -> AsyncIterator[None]:
        async with self._wire.slot(), asyncio.timeout(self._seconds_left):
            yield

    async def _ask(self, conversation: Conversation, before: Turn | None) -> Turn | None:
        """Only this request is tried again: those before it were paid for."""
        wire, seconds, request = self._wire, self._seconds_left, self._request(conversation)
        first, turn = len(wire.exchanges), None

        async def attempt() -> Answer:
            nonlocal turn
            async with wire.slot():
                wire.deadline = asyncio.get_running_loop().time() + seconds
                exchange = await wire.send(request)
            said = read_turn(self._spec.api, exchange, before)
            turn = said if isinstance(said, Turn) else None
            return Answer((exchange,), said if isinstance(said, Reply) else Reply())

        if seconds <= 0:
            raise TimeoutError
        wire.exchanges[first:] = (await with_retries(attempt, self._pacer)).exchanges
        if wire.exchanges[-1].status == 400 and conversation.ask_another_way():
            wire.exchanges[-1] = replace(wire.exchanges[-1], retried=True)
            return await self._ask(conversation, before)
        return turn

    def _request(self, conversation: Conversation) -> Request:
        spec = self._spec
        headers = {"content-type": "application/json"} | conversation.headers()
        headers |= {name.lower(): value for name, value in spec.headers.items()}
        url = (spec.base_url or conversation.BASE_URL).rstrip("/") + conversation.path()
        body = msgspec.json.encode(conversation.body(self._calls_left) | spec.body)
        return Request("POST", url, headers, body, MODEL)

    async def _serve(self, call: ToolCall) -> ToolResult:
        """An invalid call uses up budget too, or a confused model would never stop."""
        step = _OVER_BUDGET
        if self._calls_left:
            self._calls_left -= 1
            step = await self._step_for(call)
        record = Blob(msgspec.json.encode(step))
        self._wire.exchanges.append(Exchange(via="local", body=record, step=TOOL_RESULT))
        return ToolResult(call, step)

    async def _step_for(self, call: ToolCall) -> Step:
        if call.name not in self._spec.tool_providers:
            return Step(kind="invalid", error=f'there is no tool "{call.name}"')
        tool = TOOLS[call.name]
        if not (asked := tool.argument_in(call)):
            return Step(kind="invalid", error=f'{tool.name} takes {{"{tool.argument}": "..."}}')
        if tool.name == "fetch" and (refusal := self._why_not_fetch(asked)):
            return Step(kind="fetch", asked=(asked,), error=refusal, cost=0.0)
        reply = await self._call_provider(tool, asked)
        if reply.outcome != "answered":
            error = reply.reason or reply.outcome
            return Step(kind=tool.name, asked=(asked,), error=error, cost=reply.cost)
        hits = self._results(reply) if tool.name == "search" else await self._page(asked, reply)
        return Step(kind=tool.name, asked=(asked,), hits=hits, cost=reply.cost)

    def _why_not_fetch(self, url: str) -> str | None:
        if not is_web_url(url):
            return "only http and https URLs can be fetched"
        return "that domain is blocked" if is_on_domain(url, self._spec.blocked_domains) else None

    async def _call_provider(self, tool: Tool, asked: str) -> Reply:
        name = self._spec.tool_providers[tool.name]
        task = Task(query=asked) if tool.name == "search" else Task(url=asked)
        answer = await self._services.others[name](task, self._timed_slot)
        self._wire.exchanges += [replace(exchange, step=tool.name) for exchange in answer.exchanges]
        if answer.reply.outcome in HALTING:  # no measure of the model, or of its search
            raise NotReady(f"its {tool.name} provider {name} stopped: {answer.reply.reason}")
        return answer.reply

    def _results(self, reply: Reply) -> tuple[Result, ...]:
        restore, most = self._services.workspace.secrets.restore_origin, self._spec.read_chars
        hits = (
            replace(r, url=restore(r.url), title=r.title[:most], text=r.text[:most])
            for r in reply.results
        )
        return tuple(hit for hit in hits if not is_on_domain(hit.url, self._spec.blocked_domains))

    async def _page(self, url: str, reply: Reply) -> tuple[Result, ...]:
        text = reply.results[0].graded_text if reply.results else ""
        if document := reply.document:
            job = Job("text", document.body, document.content_type)
            text = (await self._services.pages.parsers.parse(job)).document.text
        page = Result(url=url, text=text[: self._spec.read_chars], reduced=document is not None)
        return (page,) if text.strip() else ()
