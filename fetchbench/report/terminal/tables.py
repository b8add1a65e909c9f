"""The one look of a table."""

from collections.abc import Iterator, Sequence

from rich import box, table
from rich.console import Console, ConsoleOptions
from rich.text import Text


class Table:
    """Columns of words, then of figures, then perhaps a remark with no heading.

    A column with nothing in it is not shown. So that names stay whole on a narrow screen, the
    `spare` columns give way, in their order.
    """

    def __init__(
        self,
        *labels: str,
        figures: Sequence[str] = (),
        remark: bool = False,
        spare: Sequence[str] = (),
    ) -> None:
        self._headings = [*labels, *figures, ""] if remark else [*labels, *figures]
        self._figures = range(len(labels), len(labels) + len(figures))
        self._spare = [self._headings.index(heading) for heading in spare]
        self._rows: list[tuple[list[Text], str]] = []

    def __len__(self) -> int:
        return len(self._rows)

    def add_row(self, *cells: Text | str, style: str = "") -> None:
        """With no cells, it is a blank line."""
        texts = [Text(cell) if isinstance(cell, str) else cell for cell in cells]
        self._rows.append((texts or [Text() for _ in self._headings], style))

    def left_out(self, width: int) -> list[str]:
        return [self._headings[place] for place in self._without_room(width)]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[table.Table]:
        without_room = self._without_room(options.max_width)
        places = [place for place in self._widths() if place not in without_room]
        drawn = table.Table(
            box=box.SIMPLE_HEAD,
            show_edge=False,
            header_style="dim",
            padding=(0, 0, 0, 1),
        )
        for place in places:
            heading = Text(self._headings[place])
            if place in self._figures:
                drawn.add_column(heading, justify="right", no_wrap=True)
            else:
                drawn.add_column(heading, overflow="fold")
        for cells, style in self._rows:
            drawn.add_row(*(cells[place] for place in places), style=style)
        yield drawn

    def _widths(self) -> dict[int, int]:
        widths = {}
        for place, heading in enumerate(self._headings):
            if any(column := [cells[place] for cells, _ in self._rows]):
                lines = (line for text in (Text(heading), *column) for line in text.split())
                widths[place] = max(line.cell_len for line in lines)
        return widths

    def _without_room(self, width: int) -> list[int]:
        widths, dropped = self._widths(), []
        for place in self._spare:
            if place in widths and sum(each + 2 for each in widths.values()) - 1 > width:
                del widths[place]
                dropped.append(place)
        return dropped
