"""The run in a few plain sentences."""

from typing import NamedTuple

from fetchbench.grade.boards import BOARDS
from fetchbench.grade.boards.board import Board
from fetchbench.report.contents import Report
from fetchbench.report.figures import counted, listed
from fetchbench.report.summary import board_in_brief, headline, not_measured


class Opening(NamedTuple):
    headline: str
    extent: str
    boards: list[tuple[Board, list[str]]]
    not_measured: list[str]


def view(report: Report) -> Opening:
    card, whole = report.card, report.whole
    sizes = {"question": len(whole.questions), "page": len(whole.pages)}
    asked = listed([counted(n, noun) for noun, n in sizes.items() if n] or ["no questions"])
    providers = len({row.provider for row in card.rows if row.measured})
    return Opening(
        headline=headline(card),
        extent=f"{counted(providers, 'provider')} measured on {asked}",
        boards=[
            (BOARDS[name], board_in_brief(BOARDS[name], rows, card.pairs))
            for name, rows in card.boards.items()
        ],
        not_measured=not_measured(card),
    )
