"""The agent board: did the answer match, was the source found, and did the agent read it?"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from fetchbench.boards.agent.retrieval import retrieval_measures
from fetchbench.boards.agent.sources import KINDS, source_measures
from fetchbench.boards.agent.support import Support, Unsupported
from fetchbench.boards.answer import ProseBoard, prose_scores
from fetchbench.boards.board import Case, Score, Totals
from fetchbench.boards.marks import Cell, Found, Mark, mean
from fetchbench.providers.agent.trajectory import Trajectory
from fetchbench.urls import is_on_domain

_COUNTED = {
    "failed_searches": "searches that failed",
    "failed_fetches": "fetches that failed",
    "invalid_calls": "invalid tool calls",
    "blocked_results": "results that came from a blocked domain",
}


class Measures(Totals, frozen=True, kw_only=True):
    """Of a rollout, or of a lane. None is what the route hides. docs/lanes.md defines each."""

    # A lane has the sum of these.
    failed_searches: int = 0
    failed_fetches: int = 0
    invalid_calls: int = 0
    blocked_results: int = 0
    # It has the mean of the rest.
    surfaced: float | None = None
    fetched: float | None = None
    cited: float | None = None
    site: float | None = None
    read_all_facts: float | None = None
    answer_coverage: float | None = None
    evidence_precision: float | None = None
    token_discounted_gain: float | None = None
    temporal_grounding: float | None = None
    dated_results: float | None = None
    source_diversity: float | None = None
    distinctness: float | None = None
    searches: float = 0
    queries: float = 0
    results: float | None = None
    fetches: float | None = None
    skipped_search: float | None = None
    input_tokens: float | None = None
    output_tokens: float | None = None


class RolloutEvidence(Measures, frozen=True, kw_only=True):
    answer: str = ""
    unsupported_items: list[Unsupported] | None = None

    def found_source(self, kinds: Sequence[str] = KINDS) -> float | None:
        seen: list[float] = [value for kind in kinds if (value := getattr(self, kind)) is not None]
        return max(seen, default=None)


class LaneTotals(Measures, frozen=True, kw_only=True):
    rollouts: int
    failed_rollouts: int

    def remarks(self) -> Iterator[str]:
        for name, words in _COUNTED.items():
            if number := getattr(self, name):
                yield f"{words}: {number}"
        yield from self._troubles()

    def advice(self) -> Iterable[str]:
        return self._troubles().values()

    def _troubles(self) -> dict[str, str]:
        """The gravest, with its remedy."""
        if self.failed_rollouts == self.rollouts > 0:
            return {"no rollout finished": "check its settings: `fetchbench explain` shows why"}
        if self.skipped_search == 1:
            return {"it never searched": "check that its server passes tools to the model"}
        if self.searches and self.results == 0:
            return {"no search gave it a result": "try its search provider alone, with `run -p`"}
        return {}


Rollout = Mark[RolloutEvidence]


def passes(rollouts: Sequence[Rollout]) -> bool:
    """A lane passes a question if most of its rollouts hold every fact."""
    return 2 * sum(bool(mark.scores["full"]) for mark in rollouts) > len(rollouts)


def _is_unsupported(_: Case, mark: Rollout) -> float | None:
    items = mark.evidence.unsupported_items
    return None if items is None else float(bool(items))


def _source_on_equal_terms(a: Cell, b: Cell) -> tuple[float | None, float | None]:
    """Each lane's `source` for one question, counting only the kinds that both let us see."""
    finished = [mark.evidence for mark in (*a.marks, *b.marks) if mark.answered]
    kinds = [kind for kind in KINDS if all(getattr(each, kind) is not None for each in finished)]
    if not kinds or None in (a.scores["source"], b.scores["source"]):
        return None, None
    ours, theirs = (mean(m.evidence.found_source(kinds) or 0.0 for m in c.marks) for c in (a, b))
    return ours, theirs


class AgentBoard(ProseBoard[RolloutEvidence]):
    name, title, kind = "agent", "Agent lanes", "agent"
    scores = (
        *prose_scores("the final answer: answer match, not accuracy"),
        Score(
            "source",
            "a search returned the primary source, or it was fetched or cited",
            "primary sources found",
            lambda _, mark: mark.evidence.found_source(),
            "readers who check an answer at its source",
            on_equal_terms=_source_on_equal_terms,
        ),
        Score(
            "unsupported",
            "the answer has a fact, number or URL that the agent never read",
            "answers unsupported",
            _is_unsupported,
            "readers who take an answer on trust",
            lower_is_better=True,
        ),
    )
    evidence = RolloutEvidence
    own_causes = {"no_search": "did not search", "source_not_returned": "source not returned"}

    def examine(self, case: Case, found: Found) -> RolloutEvidence:
        question, trajectory = case.question, case.reply.trajectory or Trajectory()
        answer, read = case.texts[0].text if case.texts else "", trajectory.read
        primary = (*question.source, *question.also)
        measures: dict[str, Any] = source_measures(primary, trajectory, case.is_source)
        if case.answered:
            measures |= retrieval_measures(question, trajectory)
        else:
            measures = {kind: 0.0 for kind, value in measures.items() if value is not None}
        if case.answered and read is not None and trajectory.could_search and not question.derived:
            support = Support(question, read)
            measures["unsupported_items"] = support.lacking_in(answer, found, trajectory.cited_urls)
            measures["read_all_facts"] = float(all(map(support.holds, question.facts)))
        return RolloutEvidence(answer=answer, **measures, **_effort(case, trajectory))

    def totals(self, cells: Sequence[Cell]) -> Totals:
        marks: list[Rollout] = [mark for cell in cells for mark in cell.marks]

        def over_rollouts(name: str) -> Any:
            if name in _COUNTED:
                return sum(getattr(mark.evidence, name) for mark in marks)
            value = mean(mean(getattr(m.evidence, name) for m in cell.marks) for cell in cells)
            # Rounded, because logarithms differ in their last bits from one machine to another.
            return None if value is None else round(value, 6)

        return LaneTotals(
            rollouts=len(marks),
            failed_rollouts=sum(not mark.answered for mark in marks),
            **{name: over_rollouts(name) for name in Measures.__struct_fields__},
        )

    def own_cause(self, case: Case, mark: Rollout) -> str | None:
        if mark.evidence.searches == 0:
            return "no_search"
        return "source_not_returned" if mark.scores["source"] == 0 else None


def _effort(case: Case, trajectory: Trajectory) -> dict[str, Any]:
    searches, fetches, tokens = trajectory.searches, trajectory.fetches, trajectory.tokens
    hits = (hit for step in trajectory.steps for hit in step.hits)
    blocked = getattr(case.spec, "blocked_domains", ())
    skipped = trajectory.skipped_search if case.answered else None
    return {
        "searches": len(searches),
        "queries": sum(len(step.asked) for step in searches),
        "results": None if (results := trajectory.results) is None else len(results),
        "fetches": len(fetches) if trajectory.shown.fetches else None,
        "skipped_search": None if skipped is None else float(skipped),
        "input_tokens": tokens.input if tokens else None,
        "output_tokens": tokens.output if tokens else None,
        "failed_searches": sum(bool(step.error) for step in searches),
        "failed_fetches": sum(bool(step.error) for step in fetches),
        "invalid_calls": sum(step.kind == "invalid" for step in trajectory.steps),
        "blocked_results": sum(is_on_domain(hit.url, blocked) for hit in hits),
    }


AGENT = AgentBoard()
