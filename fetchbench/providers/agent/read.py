"""Reading a rollout of our own tool loop.

Its exchanges are marked by `step`: MODEL for each request to the model; the name of a tool for that
provider's own exchanges; and TOOL_RESULT for our record of what the model was then told. That
record is what is graded, since mending a search provider's mapping cannot change what a model read.
"""

import contextlib
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from fetchbench.providers.agent.answers import rollout_reply
from fetchbench.providers.agent.apis import model_api
from fetchbench.providers.agent.conversation import Turn
from fetchbench.providers.agent.spec import BUILTIN, ApiLaneSpec, TokenPrices
from fetchbench.providers.agent.trajectory import (
    Shown,
    Step,
    Tokens,
    Trajectory,
    total_cost,
    total_tokens,
)
from fetchbench.providers.failures import brief, failure, settled_by_signals
from fetchbench.providers.mapping.spec import Signal
from fetchbench.providers.payloads import count, parse_json, string, table
from fetchbench.providers.reply import Reply
from fetchbench.providers.spec import Spec
from fetchbench.store.records import Exchange

MODEL, TOOL_RESULT = "model", "told"

_SIGNALS = msgspec.convert(
    tomllib.loads(Path(__file__).with_name("signals.toml").read_text("utf-8"))["signals"],
    list[Signal],
)


def read_turn(api: str, exchange: Exchange, before: Turn | None) -> Turn | Reply:
    """What the model said, or else the reply with which the rollout ends."""
    body = exchange.read()
    data = parse_json(body)
    error = table(data).get("error")
    code, said = table(error).get("code"), string(table(error).get("message"))
    turn: Turn | str
    if code == "tool_use_failed":  # Groq checks a call's arguments itself
        turn = Turn(rejected=brief(said) or code, tokens=Tokens(), cost=0.0)
    elif error or exchange.error or exchange.status != 200:
        if exchange.status == 200 and 400 <= count(code) < 600:  # as OpenRouter passes one on
            exchange = replace(exchange, status=code)
        settled = settled_by_signals(exchange, body, data, _SIGNALS)
        return settled or failure("failed", exchange, body)
    elif not isinstance(data, dict):
        return Reply(outcome="failed", reason="malformed reply: not a JSON object")
    elif isinstance(turn := model_api(api).read(data), str):
        return failure("failed", exchange, turn.encode() or body)
    if not turn.rejected:
        return turn
    if before and before.rejected:
        reason = f"two turns in a row were rejected: {turn.rejected}"
        return Reply(outcome="failed", reason=reason, signalled=True)
    return replace(turn, steps=(*turn.steps, ("", Step(kind="invalid", error=turn.rejected))))


def read_rollout(
    spec: ApiLaneSpec, exchanges: Sequence[Exchange], others: Mapping[str, Spec]
) -> Reply:
    turns: list[Turn] = []
    steps: list[Step] = []
    places: dict[str, int] = {}  # of built-in calls, whose outcome may come in a later turn
    charges: list[float | None] = []
    end = Reply()
    for exchange in exchanges:
        if exchange.step == TOOL_RESULT:
            steps.append(step := _tool_result(spec, exchange))
            charges.append(_charge_for(step, spec, others))
        elif exchange.step in (MODEL, ""):  # the latter is our note of why the rollout stopped
            turn = read_turn(spec.api, exchange, turns[-1] if turns else None)
            if isinstance(turn, Reply):
                end = turn
                break
            turns.append(turn)
            _add_builtin_steps(turn, steps, places)
    if end.outcome == "answered" and (not turns or turns[-1].paused):
        end = Reply(outcome="failed", reason="the model paused, and never finished its turn")
    if end.outcome == "answered" and turns[-1].calls and not turns[-1].text.strip():
        end = Reply(outcome="failed", reason="the model went on calling tools, and never answered")
    last = _last_message(turns) if end.outcome == "answered" else []
    metered = [turn.tokens for turn in turns]
    tokens = total_tokens(metered) if all(metered) else None
    trajectory = Trajectory(
        steps=tuple(steps),
        final_text="".join(turn.text for turn in last),
        citations=tuple(dict.fromkeys(url for turn in last for url in turn.citations)),
        cited_sites=tuple(dict.fromkeys(site for turn in last for site in turn.cited_sites)),
        shown=_shown(spec, steps, last),
        could_search=spec.can_search,
        tokens=tokens,
        cost=total_cost([*charges, _model_cost(spec, turns, tokens)]),
        notes=_notes(last),
    )
    return replace(rollout_reply(trajectory, end.outcome, end.reason), signalled=end.signalled)


def _tool_result(spec: ApiLaneSpec, exchange: Exchange) -> Step:
    """We wrote it ourselves, but a run from elsewhere may have been edited."""
    with contextlib.suppress(msgspec.DecodeError, ValueError):
        step = msgspec.json.decode(exchange.read(), type=Step)
        if step.kind in ("invalid", *spec.tool_providers):
            return step
    return Step(kind="invalid", error="its record is damaged")


def _add_builtin_steps(turn: Turn, steps: list[Step], places: dict[str, int]) -> None:
    for id, step in turn.steps:
        places[id] = len(steps)
        steps.append(step)
    for id, outcome in turn.outcomes.items():
        if (place := places.pop(id, None)) is None:
            steps.append(outcome)
        else:
            steps[place] = replace(outcome, asked=steps[place].asked)


def _last_message(turns: Sequence[Turn]) -> Sequence[Turn]:
    """A pause may fall in the middle of the answer."""
    first = len(turns) - 1
    while first and turns[first - 1].paused and not (turns[first].steps or turns[first].outcomes):
        first -= 1
    return turns[first:]


def _notes(last: Sequence[Turn]) -> tuple[str, ...]:
    if last and last[-1].stopped:
        return (last[-1].stopped,)
    if last and last[-1].calls:
        return ("the model went on calling tools after its budget was spent",)
    return ()


def _shown(spec: ApiLaneSpec, steps: Sequence[Step], last: Sequence[Turn]) -> Shown:
    if spec.search == BUILTIN:
        shown = model_api(spec.api).BUILTIN_SHOWS
        # With its results hidden, a search that links to no page leaves its sources unknown.
        is_linked = any(t.citations for t in last) and not any(t.cited_sites for t in last)
        searched = any(step.kind == "search" for step in steps)
        return replace(shown, citations=shown.results or is_linked or not searched)
    # A built-in fetch hands over a PDF as it is, and we cannot tell what the model made of it.
    pages = (hit for step in steps if step.kind == "fetch" for hit in step.hits)
    return Shown(text=spec.fetch != BUILTIN or all(page.text for page in pages))


def _charge_for(step: Step, spec: ApiLaneSpec, others: Mapping[str, Spec]) -> float | None:
    """A failed call is taken to be billed, as on the other boards."""
    if step.kind == "invalid":
        return 0.0
    return others[spec.tool_providers[step.kind]].price if step.cost is None else step.cost


def _model_cost(spec: ApiLaneSpec, turns: Sequence[Turn], tokens: Tokens | None) -> float | None:
    """At the lane's prices, built-in searches included; or without them, as the API reported."""
    if spec.token_prices is None:
        return total_cost([turn.cost for turn in turns]) if turns else None
    billed = sum(turn.billed_searches for turn in turns)
    if tokens is None or (billed and spec.search_price is None):
        return None
    return _token_cost(tokens, spec.token_prices) + billed * (spec.search_price or 0)


def _token_cost(tokens: Tokens, prices: TokenPrices) -> float:
    cached = ((tokens.cache_read, prices.cache_read), (tokens.cache_write, prices.cache_write))
    millionths = tokens.input * prices.input + tokens.output * prices.output
    millionths += sum(n * (price - prices.input) for n, price in cached if price is not None)
    return millionths / 1e6
