"""Finding keys that may be wrong. That every provider missed a question is not sign enough."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from fetchbench.boards import BOARDS
from fetchbench.boards.board import Board, Case
from fetchbench.boards.marks import Mark
from fetchbench.grade.scorecard import Row, Scorecard
from fetchbench.match import find_across_blocks, find_fact, values_in
from fetchbench.model import Fact, Question, Verdict

_NUMBER = r"\d+(?:[.,]\d+)*"
_GIVES_UP = re.compile(r"\b(not|no|cannot|unable|unknown|unsure)\b|n['’]t\b|^\W*$", re.IGNORECASE)
_MANY_WORDS = 5  # a writer seldom repeats so long a fact
_MOST_VALUES = 5  # an answer with more of one kind does not commit to any


class _Miss(NamedTuple):
    case: Case
    mark: Mark[Any]

    @property
    def missing(self) -> list[Fact]:
        return [f for f, span in zip(self.case.facts, self.mark.found, strict=True) if not span]


def suspect_keys(card: Scorecard, rows: Sequence[Row]) -> dict[str, str]:
    """By question, why its key is suspect on the board of these rows."""
    board = BOARDS[rows[0].board]
    # Any provider that had to find the answer can clear a key. A fetch tool was handed the page.
    peers = rows if board.given_url else [r for r in card.rows if not BOARDS[r.board].given_url]
    cleared = {m.call.id for row in peers for m in row.marks if m.has_text and not m.is_miss}
    if board.ranks_results:
        cleared |= {m.call.id for row in rows for m in row.marks if _led_to_the_answer(m)}
    verdicts, doubts = {verdict.id: verdict for verdict in card.verdicts}, {}
    for question in card.questions if board.takes is Question else ():
        if question.id not in cleared and len(misses := _misses(card, rows, question)) > 1:
            signs = _signs(board, question, verdicts[question.id], misses)
            if sign := next(signs, None):
                doubts[question.id] = sign
    return doubts


def _led_to_the_answer(mark: Mark[Any]) -> bool:
    """Then the snippet was at fault, and not the key."""
    return bool(mark.evidence.source_rank or (mark.on_pages and all(mark.on_pages)))


def _misses(card: Scorecard, rows: Sequence[Row], question: Question) -> list[_Miss]:
    """One for each provider that gave some text. A failed call says nothing of the key."""
    misses = []
    for cell in (row.cells[question.id] for row in rows if question.id in row.cells):
        if mark := next((m for m in cell.marks if m.answered and m.context_chars), None):
            misses.append(_Miss(Case(card.reader, question, mark.call), mark))
    return misses


def _signs(
    board: Board[Any], question: Question, verdict: Verdict, misses: Sequence[_Miss]
) -> Iterator[str]:
    """They quote no reply, so they may be shown beside a public question."""

    def most(count: int) -> bool:
        return count > max(1, len(misses) / 2)

    if most(sum(bool(miss.mark.scores.get("lenient")) for miss in misses)):
        yield "the replies have its facts in other words"
    if most(sum(map(_is_split, misses))):
        yield "its facts came back split across cells or blocks"
    if not board.given_url:  # a whole page is full of other values
        others = Counter(value for miss in misses for value in _other_values(board, question, miss))
        if most(max(others.values(), default=0)):
            yield "the providers agree on another value"
    if board.reviewed:
        answers = [miss.case.texts[0].text for miss in misses]
        if agree(answers, question) and not any(any(board.stale_values(*m)) for m in misses):
            yield "the providers agree on another answer"
        if any(all(map(_is_long, miss.missing)) for miss in misses):
            yield "a fact is too long to be repeated word for word"
    if verdict.warnings:
        yield "every provider missed it, and its check against the source gave a warning"
    if verdict.verdict in ("manual", "unverified"):
        yield "every provider missed it, and it was not checked against a source"


def _is_split(miss: _Miss) -> bool:
    texts = miss.case.texts
    return all(any(find_across_blocks(fact, text) for text in texts) for fact in miss.missing)


def _is_long(fact: Fact) -> bool:
    return min((len(wording.split()) for wording in fact.any), default=0) >= _MANY_WORDS


def _other_values(board: Board[Any], question: Question, miss: _Miss) -> set[str]:
    """Values written like a missing fact, as $15 is like $12, that the key does not know of."""
    text = "\n".join(each.visible for each in miss.case.texts)
    others = set[str]()
    for wording in (wording for fact in miss.missing for wording in fact.any):
        if len(around := re.split(_NUMBER, wording)) == 1:
            continue
        alike = set(re.findall(_NUMBER.join(map(re.escape, around)), text))
        alike -= {value for value in alike if find_fact(value, question.question)}
        if len(alike) <= (_MOST_VALUES if board.reviewed else 1):
            others |= {v for v in alike if all(board.find([Fact((v,))], miss.case))}
    known = (*question.facts, *question.stale)
    return {value for value in others if not any(find_fact(fact, value) for fact in known)}


def agree(answers: Sequence[str], question: Question) -> bool:
    """Whether all these written answers say what the shortest says, and none gives up."""
    if any(map(_GIVES_UP.search, answers)):
        return False
    shortest = min(sorted(answers), key=len)
    values = (shortest[value.start : value.end] for value in values_in(shortest))
    known = f"{question.question}\n\n" + "\n\n".join(w for f in question.facts for w in f.any)
    claims = [v for v in values if not find_fact(v, known)] or [shortest.strip(" .")]
    return all(find_fact(claim, answer) for claim in claims for answer in answers)
