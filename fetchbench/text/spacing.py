"""Collapse and measure white space. A blank line separates blocks of text."""

import re

from fetchbench.model import BLOCK_BREAK
from fetchbench.text.edits import Edit, Edited

_RUN = re.compile(b"\1\1\1*+")
_WIDE_SPACES = "\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
_IS_SPACE = bytes(chr(code).isspace() for code in range(256))
_SPACE_KINDS = bytes(2 if code == ord("\n") else _IS_SPACE[code] for code in range(256))


def tidy(text: str) -> Edited:
    """Shrink each run of white space to a space, a line break or a blank line; trim the ends."""
    # None of these replacements moves an offset.
    if "\r" in text:
        text = text.replace("\r\n", " \n").replace("\r", "\n")
    narrow = text = text.replace("\t", " ").replace("\f", " ").replace("\v", " ")
    for space in () if text.isascii() else _WIDE_SPACES:
        narrow = narrow.replace(space, " ")
    # Most runs are a blank line between two words, which needs no edit and so is hidden here.
    kinds = narrow.encode("latin-1", "replace").translate(_SPACE_KINDS)
    spaces = kinds.replace(b"\0\2\2\0", bytes(4)).replace(b"\2", b"\1")
    first, last = spaces.find(0), spaces.rfind(0) + 1
    if not last:
        return Edited(text, [(0, len(text), "")])
    edits: list[Edit] = [(0, first, ""), (last, len(text), "")]
    for run in _RUN.finditer(spaces, first, last):
        start, end = run.span()
        if (written := text[start:end]) != BLOCK_BREAK:
            edits.append((start, end, BLOCK_BREAK[: written.count("\n")] or " "))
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
    for run in _RUN.finditer(spaces):
        if run.start() >= offset + count:
            break
        if run.start() > 0:
            offset += len(run[0]) - 1
    return min(offset + count, len(text))


def _spaces(text: str) -> bytes:
    """One byte a character: 1 for white space, and 0 for any other."""
    return text.encode("latin-1", "replace").translate(_IS_SPACE)
