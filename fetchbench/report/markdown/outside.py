"""Outside figures as blocks of Markdown."""

from collections.abc import Iterator, Sequence

from fetchbench.report.markdown.syntax import bold, bullets, escaped, pipe_table
from fetchbench.report.numbers import NOT_APPLICABLE, count
from fetchbench.report.outside import CAUTION, Listing, Topic
from fetchbench.workspace.outside_figures import OutsideBoard


def outside_blocks(topics: Sequence[Topic]) -> Iterator[str]:
    if topics:
        yield "### What others have published"
        yield CAUTION
    for topic in topics:
        yield f"#### {escaped(topic.title)}"
        if topic.boards:
            yield _table(
                [
                    "provider",
                    *(f"{escaped(board.title)} ({board.badge})" for board in topic.boards),
                ],
                [[line.name, *(f or NOT_APPLICABLE for f in line.figures)] for line in topic.lines],
            )
            yield bullets(map(_credit, topic.boards))
        yield from map(escaped, topic.notes)
        for listing in topic.listings:
            yield from _listing(listing)


def _listing(listing: Listing) -> Iterator[str]:
    board = listing.board
    yield f"{_credit(board)} Ordered by {escaped(listing.ordered_by)}, and not a score."
    if board.adoption:
        rows = [[entry.name, count(entry.adoption), entry.note] for entry in listing.entries]
        yield _table(["name", escaped(board.adoption), "note"], rows)
    else:
        yield _table(["name", "note"], [[entry.name, entry.note] for entry in listing.entries])


def _credit(board: OutsideBoard) -> str:
    parts = (
        board.measure + (", lower is better" if board.lower_is_better else ""),
        f"{board.publisher}, {board.date}",
        board.paid_by and f"Paid for by {board.paid_by}",
        board.note.rstrip("."),
    )
    about = f"{bold(board.title)} ({board.badge}): {escaped('. '.join(filter(None, parts)))}."
    return f"{about} {escaped(board.url)}".rstrip()


def _table(headings: list[str], rows: list[list[str]]) -> str:
    body = ([escaped(cell) for cell in row] for row in rows)
    return pipe_table([headings, ["---"] * len(headings), *body])
