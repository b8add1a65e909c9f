"""The answer board: are the facts in what an answer API wrote?"""

from collections.abc import Iterator, Sequence
from typing import Any

from fetchbench.boards.board import Board, Case, Note, Score, fact_scores
from fetchbench.boards.facts import all_within, find_in_answer
from fetchbench.boards.marks import E, Found, Mark
from fetchbench.model import Fact


def prose_scores(text: str) -> tuple[Score, ...]:
    """The strict reading misses some right answers, and the lenient one passes some wrong ones."""
    return (
        *fact_scores(text, "programs that need the exact value", other_reading="lenient"),
        Score(
            "lenient",
            "all facts are there under looser rules of wording",
            "replies with every fact, read leniently",
            lambda case, mark: all_within(found_leniently(case, mark)),
            "people who read the answers",
            other_reading="full",
        ),
    )


def found_leniently(case: Case, mark: Mark[Any]) -> Found:
    return tuple(
        span or find_in_answer([fact], case.texts, lenient_for=case.question.question)[0]
        for fact, span in zip(case.facts, mark.found, strict=True)
    )


class ProseBoard(Board[E]):
    """A board whose replies are written answers, in which a citation holds no fact."""

    reviewed = True

    def find(self, facts: Sequence[Fact], case: Case) -> Found:
        return find_in_answer(facts, case.texts)

    def flags(self, mark: Mark[E]) -> Iterator[str]:
        if mark.scores["lenient"] and not mark.scores["full"]:
            yield "lenient only"

    def notes(self, case: Case, mark: Mark[E]) -> Iterator[Note]:
        loose = found_leniently(case, mark)
        for fact, strict, span in zip(case.facts, mark.found, loose, strict=True):
            if span and not strict:
                written = case.texts[0].text[span.start : span.end]
                yield Note(f'Read leniently, "{written}" is "{fact}".')


class AnswerBoard(ProseBoard[None]):
    name, title, kind = "answer", "Answers", "answer"
    scores = prose_scores("the answer, without its citations")

    def examine(self, case: Case, found: Found) -> None:
        return None


ANSWER = AnswerBoard()
