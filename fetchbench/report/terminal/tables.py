"""The one look of a table."""

from collections.abc import Sequence

from rich import box
from rich.table import Table


def plain_table(*labels: str, figures: Sequence[str] = ()) -> Table:
    """Columns of words, which fold, and then columns of figures, which do not."""
    table = Table(
        box=box.SIMPLE_HEAD,
        show_edge=False,
        header_style="dim",
        padding=(0, 1),
        collapse_padding=True,
    )
    for heading in labels:
        table.add_column(heading, overflow="fold")
    for heading in figures:
        table.add_column(heading, justify="right", no_wrap=True)
    return table
