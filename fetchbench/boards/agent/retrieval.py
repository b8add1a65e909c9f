"""How good was the evidence that the searches returned? docs/lanes.md has the formulas."""

import gzip
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime

from fetchbench.boards.agent.support import haystack_of
from fetchbench.boards.marks import Scores
from fetchbench.model import Fact, Question
from fetchbench.providers.agent.trajectory import Step, Trajectory
from fetchbench.providers.reply import Result
from fetchbench.urls import host_of

_CHARS_IN_A_TOKEN = 4
_DISCOUNT_TOKENS = 4000
_LEAST_BYTES = 200
# Gzip leaves about this share of one passage said over and over, and of unrelated passages.
_REPEATED, _UNRELATED = 0.05, 0.60


def retrieval_measures(question: Question, trajectory: Trajectory) -> Scores:
    """Only those that apply, and that the route lets us see."""
    measures: Scores = {}
    results = trajectory.results
    if results is None or not trajectory.could_search:
        return measures
    measures["source_diversity"] = _diversity(results)
    if trajectory.shown.dates and results:
        days = [day for hit in results if (day := _day_of(hit.published))]
        measures["dated_results"] = len(days) / len(results)
        if days and (event := question.event_date):
            measures["temporal_grounding"] = sum(day >= event for day in days) / len(days)
    if trajectory.shown.text:
        measures["distinctness"] = _distinctness(results)
        measures |= _evidence(question.facts, trajectory.steps)
    return measures


def _evidence(facts: Sequence[Fact], steps: Sequence[Step]) -> Scores:
    """With several facts, a result is a hit if it has any, and coverage needs them all."""
    missing, hits = set(facts), list[bool]()
    tokens, tokens_to_cover = 0.0, None
    for step in steps:
        size = sum(len(_text_of(hit)) for hit in step.hits)
        if step.kind != "search":
            tokens += (size + len(step.prose)) / _CHARS_IN_A_TOKEN
            continue
        for hit, length, is_result in _as_read(step, size):
            tokens += length / _CHARS_IN_A_TOKEN
            held = {fact for fact in facts if haystack_of(hit).find(fact)}
            if is_result:
                hits.append(bool(held))
            missing -= held
            if not missing and tokens_to_cover is None:
                tokens_to_cover = tokens
    gain = 0.0 if tokens_to_cover is None else math.exp(-tokens_to_cover / _DISCOUNT_TOKENS)
    return {
        "answer_coverage": float(tokens_to_cover is not None),
        "evidence_precision": sum(hits) / len(hits) if hits else None,
        "token_discounted_gain": gain,
    }


def _as_read(search: Step, size: int) -> Iterator[tuple[Result, float, bool]]:
    """Each passage, its length, and whether it is a result: a summary and its links are not."""
    for hit in search.hits:
        yield hit, size / len(search.hits), bool(hit.text) or not search.prose
    yield Result(text=search.prose), len(search.prose), False


def _diversity(results: Sequence[Result]) -> float | None:
    hosts = Counter(host for hit in results if (host := host_of(hit.url)))
    if (n := hosts.total()) < 2:
        return None
    return math.fsum(count / n * math.log(n / count) for count in hosts.values()) / math.log(n)


def _distinctness(results: Sequence[Result]) -> float | None:
    raw = "\n".join(map(_text_of, results)).encode("utf-8", "replace")
    if len(raw) < _LEAST_BYTES:
        return None
    ratio = len(gzip.compress(raw, 9)) / len(raw)
    return min(1.0, max(0.0, (ratio - _REPEATED) / (_UNRELATED - _REPEATED)))


def _text_of(hit: Result) -> str:
    return " ".join(filter(None, (hit.title, hit.text)))


def _day_of(published: str) -> date | None:
    try:
        moment = datetime.fromisoformat(published.strip())
        return (moment.astimezone(UTC) if moment.tzinfo else moment).date()
    except (ValueError, OverflowError):
        return None
