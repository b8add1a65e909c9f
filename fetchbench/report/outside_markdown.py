"""Outside figures as blocks of Markdown. `text` keeps what a user wrote from becoming markup."""

from collections.abc import Callable, Iterator, Sequence

from fetchbench.report.figures import NOT_APPLICABLE, count
from fetchbench.report.outside import CAUTION, Listing, Topic
from fetchbench.workspace.outside_figures import OutsideBoard

Escape = Callable[[str], str]


def outside_blocks(topics: Sequence[Topic], text: Escape) -> Iterator[str]:
    if topics:
        yield "### What others have published"
        yield CAUTION
    for topic in topics:
        yield f"#### {text(topic.title)}"
        if topic.boards:
            yield _table(
                ["provider", *(f"{text(board.title)} ({board.badge})" for board in topic.boards)],
                [[line.name, *(f or NOT_APPLICABLE for f in line.figures)] for line in topic.lines],
                text,
            )
            yield "\n".join(f"- {_credit(board, text)}" for board in topic.boards)
        yield from map(text, topic.notes)
        for listing in topic.listings:
            yield from _listing(listing, text)


def _listing(listing: Listing, text: Escape) -> Iterator[str]:
    board = listing.board
    yield f"{_credit(board, text)} Ordered by {text(listing.ordered_by)}, and not a score."
    counted = bool(board.adoption)
    yield _table(
        ["name", *[text(board.adoption)] * counted, "note"],
        [[e.name, *[count(e.adoption)] * counted, e.note] for e in listing.entries],
        text,
    )


def _credit(board: OutsideBoard, text: Escape) -> str:
    parts = (
        board.measure + (", lower is better" if board.lower_is_better else ""),
        f"{board.publisher}, {board.date}",
        board.paid_by and f"Paid for by {board.paid_by}",
        board.note.rstrip("."),
    )
    about = f"**{text(board.title)}** ({board.badge}): {text('. '.join(filter(None, parts)))}."
    return f"{about} {text(board.url)}".rstrip()


def _table(headings: list[str], rows: list[list[str]], text: Escape) -> str:
    lines = [headings, ["---"] * len(headings), *([text(cell) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
