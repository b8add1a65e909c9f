"""White space: a blank line parts two blocks, and any other run of it parts two words."""

import re

from fetchbench.text.edits import Edit, Edited

BLOCK = "\n\n"

_UNTIDY = re.compile(r"\s(?:\s++|(?<=[\t\r\f\v])|(?<=\A\s)|\Z)")
_IS_SPACE = bytes(chr(code).isspace() for code in range(256))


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
    spaces = _spaces(text).strip(b"\1")
    # As one long integer, a shift finds every space that follows another, far faster than `split`.
    bits = int.from_bytes(spaces)
    return len(spaces) - (bits & bits >> 8).bit_count()


def offset_after(text: str, count: int) -> int:
    """The length of the longest start of `text` that measures no more than `count`."""
    spaces = _spaces(text)
    offset = len(spaces) - len(spaces.lstrip(b"\1"))
    for run in re.finditer(b"\1\1+", spaces):
        if run.start() >= offset + count:
            break
        if run.start() > 0:
            offset += len(run[0]) - 1
    return min(offset + count, len(text))


def _spaces(text: str) -> bytes:
    """One byte a character: 1 for white space, and 0 for any other."""
    return text.encode("latin-1", "replace").translate(_IS_SPACE)
