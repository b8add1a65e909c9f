"""A person's review of a run's answers, in an order that does not give their provider away."""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, get_args

from fetchbench.api.results import open_run
from fetchbench.authoring.importing.rows import check_new_csv, save_csv
from fetchbench.authoring.review_sheet import read_sheet, review_of, write_sheet
from fetchbench.boards import BOARDS
from fetchbench.errors import InputError
from fetchbench.grade.reviews import AnswerToReview, Stratum, answers_of
from fetchbench.grade.scorecard import Scorecard
from fetchbench.store import find_run
from fetchbench.store.reviews import Opinion, add_reviews, read_reviews


class ImportedVerdicts(NamedTuple):
    new: int
    changed: int
    unchanged: int
    blank: int


class RunReview:
    """A bundle takes no verdicts, so it opens only as `read_only`."""

    def __init__(self, run: str, root: Path, *, read_only: bool = False) -> None:
        folder = None if read_only else find_run(run, root)  # what is opened may be a copy of it
        self._card = open_run(run, workspace=root).card
        self._root, self._folder = root, folder or self._card.run.folder
        self.run_id = self._card.run.id

    def answers(
        self, *, hits: int = 0, sample: int | None = None, seed: int = 0, again: bool = False
    ) -> list[AnswerToReview]:
        done = {} if again else read_reviews(self._folder)
        chosen = choose_answers(self._card, hits=hits, sample=sample, seed=seed)
        return [answer for answer in chosen if answer.hash not in done]

    def give_verdict(self, answer: AnswerToReview, verdict: Opinion, note: str = "") -> None:
        add_reviews(self._folder, [review_of(answer, verdict, note)])

    def export_sheet(self, answers: Sequence[AnswerToReview], path: Path) -> None:
        check_new_csv(path, self._root, "verdicts")
        save_csv(path, write_sheet(answers, read_reviews(self._folder)))

    def import_sheet(self, path: Path) -> ImportedVerdicts:
        given, blank = read_sheet(path, choose_answers(self._card, hits=None))
        before = {hash: (r.verdict, r.note) for hash, r in read_reviews(self._folder).items()}
        fresh = [r for r in given if before.get(r.answer) != (r.verdict, r.note)]
        add_reviews(self._folder, fresh)
        changed = sum(review.answer in before for review in fresh)
        return ImportedVerdicts(len(fresh) - changed, changed, len(given) - len(fresh), blank)


def choose_answers(
    card: Scorecard, *, hits: int | None, sample: int | None = None, seed: int = 0
) -> list[AnswerToReview]:
    """Every miss, or a `sample` of each stratum; and so many of each row's hits (None for all).

    The same words come once. Disputed answers are first, and within that the questions are
    shuffled, so a reviewer who stops early has still judged a random sample of each stratum.
    """
    rows = [row for row in card.rows if row.measured and BOARDS[row.board].reviewed]
    if not rows:
        raise InputError(
            f"Run {card.run.id} has no answer, docs or agent provider that was measured, so "
            "there is nothing to review. Name another run."
        )

    def draw(answers: Iterable[AnswerToReview], most: int | None) -> list[AnswerToReview]:
        """In a fixed order, so that a larger sample holds a smaller one and can be grown later."""
        distinct = {answer.hash: answer for answer in answers}.values()
        return sorted(distinct, key=lambda a: _shuffle_key(seed, a.question.id, a.hash))[:most]

    by_row = [list(answers_of(card.run, row)) for row in rows]
    chosen: list[AnswerToReview] = []
    for stratum in get_args(Stratum):
        of_rows = [[answer for answer in each if answer.stratum == stratum] for each in by_row]
        if stratum == "hit" or not sample:
            chosen += [
                a for each in of_rows for a in draw(each, hits if stratum == "hit" else None)
            ]
        if sample:
            # One draw for all: with one to a row, words that several gave would be favoured.
            chosen += draw((answer for each in of_rows for answer in each), sample * len(rows))
            chosen += [answer for each in of_rows for answer in draw(each, 1)]
    return sorted(
        {answer.hash: answer for answer in chosen}.values(),
        key=lambda a: (a.stratum != "disputed", _shuffle_key(seed, a.question.id), a.hash),
    )


def _shuffle_key(*parts: object) -> bytes:
    return hashlib.sha256(":".join(map(str, parts)).encode()).digest()
