"""A console on which text from users, pages and providers stays text."""

import re
import shutil
import sys
from collections.abc import Iterator

from rich.console import Console, ConsoleOptions, RenderableType
from rich.text import Text

WIDTH = 100

# Control characters start escape sequences, and the others reorder what is shown.
_ACTIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def make_console(*, stderr: bool = False) -> Console:
    """Rich's markup and emoji codes are off, so a plain string is printed as it is."""
    on_terminal = (sys.stderr if stderr else sys.stdout).isatty()
    width = min(WIDTH, shutil.get_terminal_size().columns) if on_terminal else WIDTH
    return Console(stderr=stderr, width=width, markup=False, emoji=False, highlight=False)


def inert(text: str) -> str:
    return _ACTIVE.sub("\ufffd", text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return inert(re.sub(r"\s+", " ", text))


def shown(text: str, style: str = "") -> Text:
    return Text(one_line(text), style)


def indented(text: Text | str, by: int = 2, style: str = "") -> RenderableType:
    """Wrapped lines keep the indent."""
    return _Indented(shown(text, style) if isinstance(text, str) else text, by)


class _Indented:
    """Unlike rich's Padding, it leaves no spaces at the ends of lines."""

    def __init__(self, text: Text, by: int) -> None:
        self._text, self._by = text, by

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Text]:
        for line in self._text.wrap(console, max(10, options.max_width - self._by)):
            line.rstrip()
            yield Text(" " * self._by) + line
