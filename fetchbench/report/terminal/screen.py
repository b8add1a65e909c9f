"""Printing text and tables, so that what users, pages and providers wrote stays text."""

import shutil
import sys
from collections.abc import Iterator

from rich import box
from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, ConsoleRenderable, RenderableType, RenderHook
from rich.segment import Segment
from rich.table import Table as RichTable
from rich.text import Text

from fetchbench.report.escaping import one_line
from fetchbench.report.table import Table, Tone

_WIDTH = 100
_STYLES: dict[Tone, str] = {
    "": "",
    "strong": "bold",
    "muted": "dim",
    "good": "green",
    "warn": "yellow",
    "bad": "red",
}


def make_console(*, stderr: bool = False) -> Console:
    """Rich's markup and emoji codes are off, so a plain string is printed as it is."""
    on_terminal = (sys.stderr if stderr else sys.stdout).isatty()
    width = min(_WIDTH, shutil.get_terminal_size().columns) if on_terminal else _WIDTH
    console = Console(stderr=stderr, width=width, markup=False, emoji=False, highlight=False)
    console.push_render_hook(_TrimLines())
    return console


def shown(text: str, style: str = "") -> Text:
    return Text(one_line(text), style)


def indented(text: Text | str, by: int = 2, style: str = "") -> RenderableType:
    """Wrapped lines keep the indent."""
    return Labelled(Text(" " * by), shown(text, style) if isinstance(text, str) else text)


def print_table(console: Console, table: Table) -> list[str]:
    """Empty columns are not shown. Returns the headings of those that had no room."""
    cells = [[shown(cell.text, _STYLES[cell.tone]) for cell in row] for row in table.rows]
    widths = {
        place: max(*map(cell_len, heading.split("\n")), *(row[place].cell_len for row in cells))
        for place, heading in enumerate(table.headings)
        if any(row[place] for row in cells)
    }
    left_out = []
    for place in table.spare:
        if place in widths and sum(width + 2 for width in widths.values()) - 1 > console.width:
            del widths[place]
            left_out.append(table.headings[place])
    drawn = RichTable(
        box=box.SIMPLE_HEAD, show_edge=False, header_style="dim", padding=(0, 0, 0, 1)
    )
    for place in widths:
        if place in table.figures:
            drawn.add_column(Text(table.headings[place]), justify="right", no_wrap=True)
        else:
            drawn.add_column(Text(table.headings[place]), overflow="fold")
    for row in cells:
        drawn.add_row(*(row[place] for place in widths))
    console.print(drawn)
    return left_out


class Labelled:
    """Text whose wrapped lines stay clear of its label."""

    def __init__(self, label: Text, text: Text) -> None:
        self._label, self._text = label, text

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Text]:
        lead = self._label
        for line in self._text.wrap(console, max(10, options.max_width - lead.cell_len)):
            line.rstrip()
            yield Text.assemble(lead, line)
            lead = Text(" " * lead.cell_len)


class _TrimLines(RenderHook):
    """Rich leaves spaces after wrapped words and a table's last column."""

    def process_renderables(self, renderables: list[ConsoleRenderable]) -> list[ConsoleRenderable]:
        return [
            _Trimmed(each) if isinstance(each, Text | RichTable) else each for each in renderables
        ]


class _Trimmed:
    def __init__(self, renderable: RenderableType) -> None:
        self._renderable = renderable

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Segment]:
        for line in Segment.split_lines(console.render(self._renderable, options)):
            while line and not line[-1].text.strip():
                line.pop()
            yield from line[:-1]
            yield from (Segment(last.text.rstrip(), last.style) for last in line[-1:])
            yield Segment.line()
