"""Reading a transcript as a lane's rollout, and refusing one whose agent had other tools."""

from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase

from fetchbench.providers.agent.answers import rollout_reply
from fetchbench.providers.agent.spec import TranscribedSpec
from fetchbench.providers.agent.trajectory import Shown, Trajectory, total_cost
from fetchbench.providers.agent.transcripts import FORMATS, read_transcript
from fetchbench.providers.agent.transcripts.transcript import Transcript
from fetchbench.providers.failures import brief, local_failure
from fetchbench.providers.reply import Reply
from fetchbench.store.records import HALTING, Exchange

# These bring the agent nothing from outside, so any lane may have them.
_ALWAYS_ALLOWED = ("ToolSearch", "TodoWrite", "todo_list")


def read_transcribed(spec: TranscribedSpec, exchanges: Sequence[Exchange], _: object) -> Reply:
    exchange = exchanges[-1]
    transcript = read_transcript(exchange.read())
    if transcript is None:
        if exchange.error:
            return local_failure(exchange)
        return Reply(outcome="setup", reason=_no_events(exchange))
    trajectory = _trajectory(spec, transcript)
    if transcript.outcome in HALTING:
        return rollout_reply(trajectory, transcript.outcome, transcript.reason)
    if mismatch := next(_mismatches(spec, transcript), None):
        return rollout_reply(trajectory, "setup", f"a rollout was refused: {mismatch}")
    if exchange.error:
        return rollout_reply(trajectory, "failed", exchange.detail)
    return rollout_reply(trajectory, transcript.outcome, transcript.reason)


def _no_events(exchange: Exchange) -> str:
    if (code := exchange.headers.get("exit-code", "0")) == "0":
        return f"{exchange.url} gave no event that can be read. Events must be {FORMATS}"
    stderr, stdout = exchange.headers.get("stderr", ""), exchange.read()
    said = brief(stderr[-160:] or stdout)
    return (
        f"{exchange.url} ended with exit code {code} before any event ({said}). It starts in an "
        'empty folder, with only the variables in "env": give paths in full'
    )


def _mismatches(spec: TranscribedSpec, transcript: Transcript) -> Iterator[str]:
    allowed = (*spec.tools, *spec.other_tools, *_ALWAYS_ALLOWED)
    offered = transcript.offered
    if offered is not None and (absent := [t for t in spec.tools if not _matching(offered, [t])]):
        down = _named(transcript.servers_down)
        cause = f"The MCP server {down} did not connect" if down else "Check its flags"
        yield f"the agent did not have {_named(absent)}. {cause}"
    used = [use.name for use in transcript.uses if use.ran and use.name not in transcript.denied]
    for verb, names in (("had", offered or ()), ("used", used)):
        if foreign := set(names) - _matching(names, allowed):
            yield (
                f'the agent {verb} {_named(foreign)}, which "tools" does not list. Take that away '
                'from it, or accept it in "other_tools"'
            )
    if denied := _matching(transcript.denied, spec.tools):
        yield f"the agent was not permitted to call {_named(denied)}. Approve that in its flags"


def _matching(names: Iterable[str], patterns: Iterable[str]) -> set[str]:
    return {name for name in names if any(fnmatchcase(name, pattern) for pattern in patterns)}


def _named(names: Iterable[str]) -> str:
    return brief(", ".join(sorted(set(names))))


def _trajectory(spec: TranscribedSpec, transcript: Transcript) -> Trajectory:
    steps = tuple(use.step for use in transcript.uses if use.step)
    unread = {use.name for use in transcript.uses if not use.step} - set(_ALWAYS_ALLOWED)
    notes = {
        f"it also used {_named(unread)}, so not all that it read is known": unread,
        f"{transcript.damaged} of its events could not be read": transcript.damaged,
        f"it made {len(steps)} calls, over its budget of {spec.budget}": len(steps) > spec.budget,
    }
    names = {*spec.tools, *(use.name for use in transcript.uses)}
    blind = "web_search" in names  # Codex's own search never shows all that it read
    shown = transcript.shown
    return Trajectory(
        steps=steps,
        final_text=transcript.final_text,
        shown=Shown(
            searches=shown.searches,
            results=shown.results and (transcript.lists_results or not blind),
            fetches=shown.fetches,
            text=shown.text and not (blind or unread or transcript.damaged),
            dates=not blind and "WebSearch" not in names,
        ),
        could_search=spec.can_search,
        tokens=transcript.tokens,
        cost=_cost(spec, transcript),
        duration_ms=transcript.duration_ms,
        notes=tuple(note for note, applies in notes.items() if applies),
    )


def _cost(spec: TranscribedSpec, transcript: Transcript) -> float | None:
    """Unknown if an MCP call has no price, as the model's bill alone would flatter that lane."""
    prices = {"search": spec.search_price, "fetch": spec.fetch_price, "invalid": 0.0}
    calls = (use.step for use in transcript.uses if use.name.startswith("mcp__"))
    return total_cost([transcript.cost, *(prices[step.kind] for step in calls if step)])
