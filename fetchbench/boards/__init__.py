"""The boards, in the order in which they are shown. To add one, write its module and list it."""

from collections.abc import Sequence
from typing import Any

from fetchbench.boards.agent import AGENT
from fetchbench.boards.answer import ANSWER
from fetchbench.boards.blocked import BLOCKED
from fetchbench.boards.board import Board, Score
from fetchbench.boards.docs import DOCS
from fetchbench.boards.fetch import FETCH
from fetchbench.boards.search import SEARCH
from fetchbench.errors import InputError
from fetchbench.model import Question, TruthPage
from fetchbench.providers.spec import Spec
from fetchbench.store.plan import Item
from fetchbench.wording import did_you_mean

_LISTED: tuple[Board[Any], ...] = (SEARCH, FETCH, BLOCKED, ANSWER, DOCS, AGENT)

BOARDS = {board.name: board for board in _LISTED}
SCORES: dict[str, Score] = {score.name: score for board in _LISTED for score in board.scores}


def boards_for(spec: Spec) -> list[Board[Any]]:
    return [board for board in BOARDS.values() if board.kind == spec.kind]


def fields_needed(spec: Spec) -> list[str]:
    """A question that lacks one of these is not put to the provider."""
    return [name for name in ("library", "repo") if name in spec.placeholders]


def assignments(
    spec: Spec, questions: Sequence[Question], pages: Sequence[TruthPage]
) -> dict[str, Sequence[Item]]:
    """What a provider is given, by board. Recording and grading must agree, so both ask here."""
    needed = fields_needed(spec)
    items: list[Item] = [*(q for q in questions if all(getattr(q, n) for n in needed)), *pages]
    offered = [item for item in items if not spec.classes or item.class_ in spec.classes]
    given = {board.name: list(filter(board.accepts, offered)) for board in boards_for(spec)}
    return {name: items for name, items in given.items() if items}


def checked_score(name: str | None) -> str | None:
    if name is not None and name not in SCORES:
        hint = did_you_mean(name, SCORES) or f" The scores are: {', '.join(SCORES)}."
        raise InputError(f'There is no score "{name}".{hint}')
    return name
