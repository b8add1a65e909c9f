"""How long a provider took to learn a dated fact. Runs are days apart, so it is known in bounds."""

from collections.abc import Iterable, Iterator
from datetime import date
from math import inf
from statistics import median

from msgspec import Struct

from fetchbench.boards import BOARDS
from fetchbench.grade.scorecard import Row, Scorecard
from fetchbench.model import Question
from fetchbench.providers.read import reply_of


class DatedFact(Struct, frozen=True, order=True, array_like=True):
    """A question that keeps its id and takes a new value is a new fact."""

    id: str
    event_date: date
    value: str


class Sighting(Struct, frozen=True, array_like=True):
    fact: DatedFact
    day: date
    known: bool


class Lag(Struct, frozen=True, kw_only=True):
    """In days from the event. The provider learned the fact between the two."""

    id: str
    event_date: date
    value: str
    missed_at: int | None  # when it was last missed before that; None if it never was
    days: int | None  # when it was first returned; None if it has not been


class Learning(Struct, frozen=True, kw_only=True):
    learned: int
    known_at_once: int  # those of them that it had when first asked
    not_learned: int
    # The true median, over all the facts, lies between these. Facts that it has not learned count
    # as never, so there is no upper bound while they are half or more.
    median_at_least: float
    median_days: float | None
    facts: list[Lag]


def sightings_in(card: Scorecard, row: Row) -> Iterator[Sighting]:
    """A failed call does not show what a provider knew, nor does a logged one with no date."""
    success = BOARDS[row.board].success
    for cell in row.cells.values() if row.ranked else ():
        question, marks = cell.item, [m for m in cell.marks if m.answered and m.has_text]
        if not (isinstance(question, Question) and question.event_date and marks):
            continue
        day = row.date
        if row.supplied:
            if not (logged := reply_of(card.run.calls[marks[0].call], card.run.providers).at):
                continue
            day = logged.date()
        # By the first wordings, so that an alternative added later makes no new fact.
        value = "; ".join(fact.any[0] if fact.any else str(fact) for fact in question.facts)
        known = 2 * sum(bool(mark.scores[success]) for mark in marks) > len(marks)
        yield Sighting(DatedFact(question.id, question.event_date, value), day, known)


def learning_from(sightings: Iterable[Sighting]) -> Learning:
    """They are one provider's, in the order of the runs."""
    missed: dict[DatedFact, int] = {}
    learned: dict[DatedFact, int] = {}
    for each in sorted(sightings, key=lambda each: each.day):
        if each.fact not in learned:
            age = max((each.day - each.fact.event_date).days, 0)
            (learned if each.known else missed)[each.fact] = age
    facts = sorted(missed | learned)
    at_most = median(learned.get(fact, inf) for fact in facts)
    return Learning(
        learned=len(learned),
        known_at_once=len(learned.keys() - missed.keys()),
        not_learned=len(facts) - len(learned),
        median_at_least=median(missed.get(fact, 0) for fact in facts),
        median_days=None if at_most == inf else at_most,
        facts=[
            Lag(
                id=fact.id,
                event_date=fact.event_date,
                value=fact.value,
                missed_at=missed.get(fact),
                days=learned.get(fact),
            )
            for fact in facts
        ],
    )
