"""White space: a blank line parts two blocks, and any other run of it parts two words."""

import re

from fetchbench.text.edits import Edit, Edited

BLOCK = "\n\n"

_UNTIDY = re.compile(r"\s(?:\s++|(?<=[\t\r\f\v])|(?<=\A\s)|\Z)")
_INK = bytes(ord(" " if chr(code).isspace() else "x") for code in range(256))


def tidy(text: str) -> Edited:
    """Shrink each run of white space to a space, a line break or a blank line; trim the ends."""
    edits: list[Edit] = []
    for run in _UNTIDY.finditer(text):
        start, end = run.span()
        spaces = run[0]
        breaks = spaces.count("\n") or spaces.count("\r")
        shrunk = "" if start == 0 or end == len(text) else BLOCK[:breaks] or " "
        if shrunk != spaces:
            edits.append((start, end, shrunk))
    return Edited(text, edits)


def measure(text: str) -> int:
    """Count characters, taking each run of white space between two words as one."""
    ink = _ink(text)
    words = ink.count(b" x") + ink.startswith(b"x")
    return max(0, ink.count(b"x") + words - 1)


def offset_after(text: str, count: int) -> int:
    """The length of the longest start of `text` that measures no more than `count`."""
    ink = _ink(text)
    offset = len(ink) - len(ink.lstrip())
    for run in re.finditer(rb"  +", ink):
        if run.start() >= offset + count:
            break
        if run.start() > 0:
            offset += len(run[0]) - 1
    return min(offset + count, len(text))


def _ink(text: str) -> bytes:
    """One byte a character, ink or space. Counting those is five times faster than `split`."""
    return text.encode("latin-1", "replace").translate(_INK)
