"""Taking the answer to grade from an agent's last message."""

import re

from msgspec.structs import replace

from fetchbench.providers.agent.trajectory import Trajectory
from fetchbench.providers.citations import without_citations, without_reasoning
from fetchbench.providers.reply import Reply, Result
from fetchbench.store.records import Outcome

_TAG = re.compile(r"<(/?)answer(?:\s[^<>]{0,200})?>", re.IGNORECASE)


def rollout_reply(trajectory: Trajectory, outcome: Outcome = "answered", reason: str = "") -> Reply:
    """A rollout that did not finish has no answer, but keeps its steps and its cost."""
    returned = trajectory.final_text
    trajectory = replace(trajectory, final_text=without_reasoning(returned))
    if outcome == "answered" and not trajectory.final_text.strip():
        trajectory = replace(trajectory, notes=(*trajectory.notes, "its last message was empty"))
    said = without_citations(answer_in(trajectory.final_text), numbered=bool(trajectory.citations))
    return Reply(
        outcome=outcome,
        reason=reason,
        results=(Result(text=said),) if outcome == "answered" else (),
        citations=trajectory.citations,
        cost=trajectory.cost,
        trajectory=trajectory,
        as_returned=returned,
        latency_ms=trajectory.duration_ms,
    )


def has_answer_tag(text: str) -> bool:
    return _TAG.search(text) is not None


def answer_in(text: str) -> str:
    """The last `<answer>` element, or all of the text if it has none."""
    answer, start = text, None
    for tag in _TAG.finditer(text):
        if not tag[1]:
            start = tag.end()
        elif start is not None:
            answer, start = text[start : tag.start()], None
    if start is not None and answer is text and text[start:].strip():  # it was never closed
        answer = text[start:]
    return answer.strip()
