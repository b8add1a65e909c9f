"""One rollout of an agent: step by step for `explain` and HTML, and as a record for JSON."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from msgspec.structs import asdict

from fetchbench.boards.agent import RolloutEvidence
from fetchbench.boards.agent.sources import is_among
from fetchbench.boards.agent.support import haystack_of
from fetchbench.boards.board import Case
from fetchbench.boards.marks import Mark
from fetchbench.model import Question
from fetchbench.providers.agent.trajectory import Step, Trajectory
from fetchbench.providers.reply import Result
from fetchbench.report.excerpts import Piece, highlighted, shortened
from fetchbench.report.numbers import dollars, duration
from fetchbench.wording import counted

_ROOM_FOR_A_RESULT = 160


class HitView(NamedTuple):
    url: str
    is_source: bool
    pieces: list[Piece]  # the text round the question's facts, if it has any


class Action(NamedTuple):
    kind: str
    asked: str
    remark: str
    failed: bool
    hits: list[HitView]


class RolloutView(NamedTuple):
    actions: list[Action]
    answer: list[Piece]
    failure: str
    cited: list[str]
    unsupported: list[str]
    notes: list[str]


def describe_rollout(case: Case, mark: Mark[Any], room: int = 600) -> RolloutView | None:
    """None unless the call was an agent's. `room` is for its answer, in characters."""
    if not isinstance(mark.evidence, RolloutEvidence):
        return None
    question, trajectory = case.question, case.reply.trajectory or Trajectory()
    spans = [(span.start, span.end, "fact") for span in mark.found if span]
    items = mark.evidence.unsupported_items or ()
    return RolloutView(
        actions=[_action(question, step, trajectory) for step in trajectory.steps],
        answer=highlighted(mark.evidence.answer, spans, room),
        failure="" if mark.answered else mark.reason,
        cited=[_cut(url) for url in (*trajectory.cited_urls, *trajectory.cited_sites)],
        unsupported=[_cut(f"the {item.kind} {item.text}") for item in items],
        notes=list(_notes(trajectory)),
    )


def rollout_record(mark: Mark[RolloutEvidence]) -> dict[str, object]:
    evidence = asdict(mark.evidence).items()
    return {
        "provider": mark.call.provider,
        "id": mark.call.id,
        "rollout": mark.call.rollout,
        "answered": mark.answered,
        "reason": mark.reason or None,
        "latency_ms": mark.latency_ms,
        "cost": mark.cost,
        "scores": mark.scores,
        **{name: round(v, 6) if isinstance(v, float) else v for name, v in evidence},
    }


def _action(question: Question, step: Step, trajectory: Trajectory) -> Action:
    remark = step.error
    if not (remark or step.hits):
        hidden = step.kind == "search" and not trajectory.shown.results
        remark = "its results are hidden" if hidden else "nothing came back"
    hits = [_hit(question, hit) for hit in step.hits]
    if step.prose and (in_prose := _hit(question, Result(text=step.prose))).pieces:
        hits.append(in_prose)
    return Action(step.kind, _cut("; ".join(step.asked)), _cut(remark), bool(step.error), hits)


def _hit(question: Question, hit: Result) -> HitView:
    text = haystack_of(hit)
    spans = [(m.start, m.end, "fact") for fact in question.facts if (m := text.find(fact))]
    primary: Sequence[str] = (*question.source, *question.also)
    pieces = highlighted(text.text, spans, _ROOM_FOR_A_RESULT) if spans else []
    return HitView(_cut(hit.url), bool(hit.url) and is_among(hit.url, primary), pieces)


def _notes(trajectory: Trajectory) -> Iterator[str]:
    yield from trajectory.notes
    if not trajectory.shown.text:
        yield "this route hides the text that the model read"
    if trajectory.skipped_search:
        yield "it did not search"
    if trajectory.duration_ms is not None:
        yield f"{duration(trajectory.duration_ms)} by its own clock"
    if tokens := trajectory.tokens:
        yield f"{counted(tokens.input, 'token')} in, {tokens.output:,} out"
    if trajectory.cost is not None:
        yield dollars(trajectory.cost)


def _cut(text: str) -> str:
    return shortened(text, 300)
