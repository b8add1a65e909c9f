"""People's verdicts: counted beside the scores, and used to estimate a corrected one."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from math import fsum, sqrt
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from fetchbench.boards import BOARDS
from fetchbench.grade.scorecard import Corrected, Row
from fetchbench.grade.stats.intervals import Interval, fewest_trials, mean_interval, wilson
from fetchbench.model import Question
from fetchbench.providers.read import reply_of
from fetchbench.store import Run
from fetchbench.store.reviews import OPINIONS, Review, answer_hash

# Whether every fact is there: under the lenient reading alone, under neither, or under both.
Stratum = Literal["disputed", "miss", "hit"]


class AnswerToReview(Struct, frozen=True, kw_only=True):
    """What a reviewer sees. It does not say whose it is."""

    hash: str
    question: Question
    text: str
    stratum: Stratum


def answers_of(run: Run, row: Row) -> Iterator[AnswerToReview]:
    """One for each call or rollout that gave some text."""
    for cell in row.cells.values() if BOARDS[row.board].reviewed else ():
        assert isinstance(cell.item, Question)
        for mark in cell.marks:
            results = reply_of(run.calls[mark.call], run.providers).results if mark.answered else ()
            if results and (text := results[0].graded_text).strip():
                missed: Stratum = "disputed" if mark.scores["lenient"] else "miss"
                yield AnswerToReview(
                    hash=answer_hash(cell.item, text),
                    question=cell.item,
                    text=text,
                    stratum="hit" if mark.scores["full"] else missed,
                )


def with_reviews(run: Run, row: Row, reviews: Mapping[str, Review]) -> Row:
    if not (reviews and row.measured and BOARDS[row.board].reviewed):
        return row
    answers = [replace(answer, text="") for answer in answers_of(run, row)]
    counts = Counter[tuple[bool, str]](
        (a.stratum == "hit", reviews[a.hash].verdict if a.hash in reviews else "unreviewed")
        for a in answers
    )
    review = {
        group: {verdict: counts[hit, verdict] for verdict in (*OPINIONS, "unreviewed")}
        for group, hit in (("misses", False), ("hits", True))
    }
    correct = {a.hash: reviews[a.hash].verdict == "correct" for a in answers if a.hash in reviews}
    return replace(row, review=review, corrected=_corrected(row, answers, correct))


def _corrected(
    row: Row, answers: Sequence[AnswerToReview], correct: Mapping[str, bool]
) -> Corrected | None:
    """A stratified estimate: an answer with no verdict counts as the mean of its stratum.

    So it does not matter that one stratum is reviewed more than another, but each needs a verdict.
    The interval joins that for the questions to those for the strata (Zou and Donner's MOVER).
    """
    strata: dict[Stratum, Counter[str]] = {}
    for answer in answers:
        strata.setdefault(answer.stratum, Counter())[answer.hash] += 1
    if row.withheld or not strata or any(correct.keys().isdisjoint(s) for s in strata.values()):
        return None
    rates = {name: _rate(stratum, correct) for name, stratum in strata.items()}
    credit: dict[str, list[float]] = {id: [] for id in row.cells}  # a failed call earns none
    for answer in answers:
        credit[answer.question.id].append(correct.get(answer.hash, rates[answer.stratum][0]))
    values = [fsum(credit[id]) / len(cell.marks) for id, cell in row.cells.items()]
    score, calls = fsum(values) / len(values), sum(1 for _ in row.marks)
    across_questions = mean_interval(values, [cell.page for cell in row.cells.values()])
    assert across_questions
    parts = [(1.0, score, across_questions)]
    parts += [(strata[name].total() / calls, *rates[name]) for name in strata]

    def reach(end: int) -> float:
        gaps = [weight * (interval[end] - centre) for weight, centre, interval in parts]
        return sqrt(fsum(gap * gap for gap in gaps))

    return Corrected(
        score=score,
        interval=(max(score - reach(0), 0.0), min(score + reach(1), 1.0)),
        reviewed=sum(answer.hash in correct for answer in answers),
        answers=len(answers),
    )


def _rate(stratum: Counter[str], correct: Mapping[str, bool]) -> tuple[float, Interval]:
    """The share that is correct. `stratum` counts the rollouts that gave each wording."""
    judged = {hash: times for hash, times in stratum.items() if hash in correct}
    seen = sum(judged.values())
    rate = sum(times for hash, times in judged.items() if correct[hash]) / seen
    if not (unseen := 1 - seen / stratum.total()):
        return rate, (rate, rate)
    return rate, wilson(rate, fewest_trials(judged.values()) / unseen)
