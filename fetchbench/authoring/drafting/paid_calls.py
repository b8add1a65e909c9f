"""Paid calls while drafting: the estimate, the spend cap, and asking a model for proposals."""

import json
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager
from math import fsum
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from fetchbench.authoring.drafting.job import DraftingJob, Estimate
from fetchbench.authoring.words import printable
from fetchbench.errors import InputError
from fetchbench.model import Fact
from fetchbench.net.pages import PageReader
from fetchbench.providers.agent.spec import NONE, ApiLaneSpec, CommandLaneSpec
from fetchbench.providers.call import Task
from fetchbench.providers.reply import Reply
from fetchbench.providers.routes import AnySpec
from fetchbench.record.budget import NO_PRICE, Budget, escapes_cap
from fetchbench.record.caller import Caller, missing_variables, start_callers
from fetchbench.record.planning import named_provider
from fetchbench.record.progress import together
from fetchbench.report.numbers import dollars
from fetchbench.store.records import HALTING
from fetchbench.wording import counted, listed
from fetchbench.workspace import Workspace

T = TypeVar("T")

SHOWN_CHARACTERS = 8_000  # of pages, in one call

_AT_ONCE = 4
_CHARACTERS_IN_A_TOKEN = 4
_TOKENS_IN_A_REPLY = 300
_MOST_UNUSABLE = 8  # replies from the start, before we stop paying for them
_MOST_FACTS = 4
_OMISSION = re.compile(r"\.\.\.|…")


class Suggestion(Struct, frozen=True):
    """All that is taken from a model. It is text to be checked, and never a setting."""

    question: str
    source: str
    quote: str
    facts: tuple[Fact, ...]


def check_model(job: DraftingJob) -> None:
    """Before anything is read or paid for."""
    if name := job.options.model:
        problem = _problem(job, _as_proposer(job.workspace, name, ""), name)
        if problem and not job.options.dry_run:
            raise InputError(f"The model {name} cannot be called: {problem}.")


def estimate(job: DraftingJob, calls: Mapping[str, int]) -> None:
    """Record and announce what so many calls to each provider would cost."""
    workspace = _as_proposer(job.workspace, job.options.model, "")
    for name, number in calls.items():
        price = _likely_price(workspace.settings.providers[name])
        cost = None if price is None else round(price * number, 10)
        job.result.estimate.append(Estimate(name, number, cost, _problem(job, workspace, name)))
    called = [each for each in job.result.estimate if not each.problem]
    cost = fsum(each.cost or 0 for each in called)
    unpriced = [each.provider for each in called if each.cost is None]
    amounts = [f"about {dollars(cost)} at listed prices"] if cost or not unpriced else []
    amounts += [f"an unknown amount for {listed(unpriced)}"] if unpriced else []
    number = sum(each.calls for each in called)
    said = f"At most {counted(number, 'call')}, costing {', and '.join(amounts)}"
    if (cap := job.options.max_cost) is not None and cost > cap:
        said += f". That is over the cap of {dollars(cap)}, so drafting would stop early"
    job.progress.note(f"{said}.")


class PaidCalls:
    def __init__(self, job: DraftingJob, callers: Mapping[str, Caller], budget: Budget) -> None:
        self.stopped: dict[str, str] = {}  # why a provider takes no more calls
        self._job, self._callers, self._budget = job, callers, budget
        self._understood = 0
        self._unusable: list[str] = []

    async def call(self, name: str, text: str) -> Reply:
        if name in self.stopped:
            return Reply(outcome="setup", reason=self.stopped[name])
        answer = await self._budget.spend(name, lambda: self._callers[name].call(Task(query=text)))
        if not answer.exchanges and (refusal := self._budget.why_refused(name)):
            self.stopped[name] = refusal.replace("Resume", "Draft again")
        elif answer.reply.outcome in (*HALTING, "unreachable"):
            self.stopped[name] = answer.reply.reason
        if all(each.cost is not None or each.problem for each in self._job.result.estimate):
            self._job.result.cost = self._budget.spent
        return answer.reply

    async def suggestions(self, text: str) -> list[Suggestion] | None:
        """What the model proposes, or None if it takes no more calls."""
        name = self._job.options.model or ""
        reply = await self.call(name, text)
        if name in self.stopped and reply.outcome != "answered":
            return None
        said = reply.as_returned or ""
        objects = list(_objects_in(said))
        suggestions = list(filter(None, map(_suggestion, objects)))
        if suggestions or any(each.get("facts") == [] for each in objects) or said.strip() == "[]":
            self._understood += 1
        else:
            self._unusable.append(reply.reason or said)
            if len(self._unusable) >= _MOST_UNUSABLE and not self._understood:
                self.stopped[name] = "its replies could not be used"
        return suggestions

    async def work_through(
        self, stage: str, items: Sequence[T], work: Callable[[T], Awaitable[None]]
    ) -> None:
        """A few at a time, saving after each, until the limit is reached or a provider stops."""
        waiting, job = iter(items), self._job
        job.progress.begin(stage, len(items))

        async def worker() -> None:
            while not (job.is_full or self.stopped) and (item := next(waiting, None)):
                await work(item)
                job.save()
                job.progress.advance(stage)

        # Under a cap, several half-done items could use up the money and leave nothing to show.
        at_once = _AT_ONCE if job.options.max_cost is None else 1
        await together(worker() for _ in range(min(at_once, job.options.limit or at_once)))

    def conclude(self) -> None:
        result = self._job.result
        problems = [f"{name} was stopped: {why}." for name, why in self.stopped.items()]
        if self._unusable and not self._understood:
            name, first = self._job.options.model, " ".join(self._unusable[0].split())[:120]
            problems = [problem for problem in problems if not problem.startswith(f"{name} ")]
            problems.append(
                f"{name} was asked {counted(len(self._unusable), 'time')}, and never gave the JSON "
                f'that was asked for. First it gave: "{first}". Name a stronger model, or leave '
                "--model out."
            )
            if not self._job.gate.admitted:
                raise InputError(*problems)
        result.warnings += problems
        result.complete &= not problems


@asynccontextmanager
async def paid_calls(job: DraftingJob, reader: PageReader, prompt: str) -> AsyncIterator[PaidCalls]:
    """Start the providers of the estimate. `prompt` takes the place of the model's own."""
    workspace = _as_proposer(job.workspace, job.options.model, prompt)
    names = [each.provider for each in job.result.estimate if not each.problem]
    budget = Budget(job.options.max_cost, workspace.settings.providers)
    async with start_callers(names, workspace, reader) as callers:
        calls = PaidCalls(job, callers, budget)
        yield calls
        calls.conclude()


def _as_proposer(workspace: Workspace, name: str | None, prompt: str) -> Workspace:
    """The workspace, with the lane reduced to its model: no tools, and our prompt."""
    if name is None:
        return workspace
    known = workspace.settings.providers
    # A lane with a list of searches has become one lane to each, and any of them has its model.
    spread = (
        s for n, s in known.items() if isinstance(s, ApiLaneSpec) and n == f"{name}-{s.search}"
    )
    spec: AnySpec = known.get(name) or next(spread, None) or named_provider(workspace, name)
    if isinstance(spec, ApiLaneSpec):
        spec = replace(spec, prompt=prompt, search=NONE, fetch=NONE, blocked_domains=())
    elif isinstance(spec, CommandLaneSpec):
        spec = replace(spec, prompt=prompt, tools=(), other_tools=(*spec.tools, *spec.other_tools))
    else:
        raise InputError(
            f'--model needs a lane that calls a model, and "{name}" is not one. Add a provider '
            'with kind = "agent", as docs/lanes.md shows.'
        )
    return replace(workspace, settings=replace(workspace.settings, providers=known | {name: spec}))


def _problem(job: DraftingJob, workspace: Workspace, name: str) -> str | None:
    is_capped = job.options.max_cost is not None
    uncovered = is_capped and escapes_cap(workspace.settings.providers[name])
    return missing_variables(name, workspace) or (NO_PRICE if uncovered else None)


def _likely_price(spec: AnySpec) -> float | None:
    if isinstance(spec, ApiLaneSpec) and (prices := spec.token_prices):
        read = SHOWN_CHARACTERS / _CHARACTERS_IN_A_TOKEN + _TOKENS_IN_A_REPLY
        return (read * prices.input + _TOKENS_IN_A_REPLY * prices.output) / 1e6
    return spec.price


def _objects_in(text: str) -> Iterator[dict[str, Any]]:
    """Every JSON object with facts, wherever a model has put it: in a fence, a list or prose."""
    decoder = json.JSONDecoder(parse_float=str, parse_int=str, strict=False)
    for opening in re.finditer(r'\{\s*"', text[:100_000]):
        try:
            found = decoder.raw_decode(text, opening.start())[0]
        except (ValueError, RecursionError):
            continue
        if "facts" in found:
            yield found


def _suggestion(found: Mapping[str, Any]) -> Suggestion | None:
    facts = found["facts"] if isinstance(found["facts"], list) else [found["facts"]]
    quote = found.get("quote") or found.get("passage")
    texts = [found.get("question") or "", found.get("source") or "", quote, *facts]
    if not all(isinstance(text, str) for text in texts):
        return None
    question, source, quote, *facts = (printable(str(text)) for text in texts)
    # With an omission, a quote could be stitched together from scraps of the page.
    if not (quote and all(facts) and 0 < len(facts) <= _MOST_FACTS) or _OMISSION.search(quote):
        return None
    return Suggestion(question, source, quote, tuple(Fact((f,)) for f in dict.fromkeys(facts)))
