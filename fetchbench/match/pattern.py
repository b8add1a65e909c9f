"""A fact's wording as a row of pieces, and the search for that row in a text.

Nothing is compiled for a fact. `str.find` proposes places, and the pieces are read only there.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from fetchbench.match import atoms as pieces
from fetchbench.match.atoms import Atom, Mark, Quantity, Unit, Value, Word
from fetchbench.match.boundaries import refuse_end, refuse_start
from fetchbench.match.dates import read_clock, read_date
from fetchbench.match.fold import UNSPACED, Folded
from fetchbench.match.numbers import read_numbers
from fetchbench.match.vocabulary import SPACE, UNITS, is_unspaced, is_wordlike
from fetchbench.text.edits import Span

DIFFERS = "the wording or the value differs"

_WORD = re.compile(
    rf"x(?<=\dx)(?=\d)|t(?<=\dt)(?=\d\d:)|[{UNSPACED}]|[^\W{UNSPACED}]++(?:(?<=\d)\.\d++)*+"
)
_BETWEEN = re.compile(r"\s*+(?:(?<=\w)-\s?(?=\w))?")
# A footnote mark or a citation may stand between two words, as may the digits of "ten (10) days".
_NOTES = r"(?:(?<![\d^])\^\d{1,3}|(?<=[$€£].)\^\d|(?<=[$€£]..)\^\d|(?<=\d{3})\^\d|(?<=\.\d\d)\^\d|[*†‡]|\[\d{1,3}\]|(?<=[a-z]) \(\d{1,4}\)){0,3}"
_GAPS = {
    "none": "",
    "hyphen": rf"-{SPACE}",
    "optional": "{space}",
    "space": _NOTES + r"(?=\s){space}",
    "compound": r"[-–]{space}|" + _NOTES + r"(?=\s){space}",
    "unit": r"[-–](?!\s)|-\n|" + _NOTES + "{space}",
}
_IN_BLOCK = {name: re.compile(gap.replace("{space}", SPACE)) for name, gap in _GAPS.items()}
_ACROSS = {name: re.compile(gap.replace("{space}", r"\s{0,160}+")) for name, gap in _GAPS.items()}
_FLAG = re.compile(r"--?[a-z]")
_WIDEST_PIECE = 250  # a value and the gap after it, however they are spelled
_CLINGING = frozenset(".+#-@$_'*\\^")  # a space beside these makes something else: ". NET"


class Pattern:
    """With `across_blocks`, as for a quote, a gap may hold a block boundary."""

    def __init__(self, wording: str, *, across_blocks: bool = False) -> None:
        folded = Folded(wording)
        placed = list(split(folded))
        self.atoms = [atom for atom, _, _ in placed]
        gaps = _ACROSS if across_blocks else _IN_BLOCK
        self._steps: list[tuple[re.Pattern[str], Atom]] = []
        in_flag = False
        for (left, _, end), (right, start, _) in pairwise(placed):
            between = folded.lower[end:start]
            opens_flag = left.text[0] == "-" and isinstance(left, Mark) and not between
            in_flag = opens_flag or (in_flag and between == "-")
            kind = "hyphen" if in_flag and between else _gap(left, between, right)
            self._steps.append((gaps[kind], right))
        self._across_blocks = across_blocks
        # The longest word is the likeliest to be rare. A match starts within reach before it.
        self._anchor, self._reach = "", 0
        for index, (atom, start, _) in enumerate(placed[:12]):
            if len(atom.literal) > len(self._anchor):
                self._anchor, self._reach = atom.literal, start + index * _WIDEST_PIECE

    def spans(self, text: Folded, start: int = 0) -> Iterator[Span]:
        """The matches from `start` on, in order and without overlap."""
        for at in self._starts(text, start):
            if at >= start and isinstance(end := self.attempt(text, at), int):
                yield at, end
                start = end

    def attempt(self, text: Folded, start: int) -> int | str:
        """Where the match that begins at `start` ends, or else why there is none."""
        previous = self.atoms[0]
        at = previous.read(text, start)
        for gap, atom in self._steps:
            if at is None:
                break
            if found := gap.match(text.lower, at):
                if isinstance(previous, Quantity) and self._joins_lines(text, found, atom):
                    return "it joins two unrelated lines"
                at = atom.read(text, found.end())
            else:
                at = atom.read(text, at) if at in text.joints else None
            previous = atom
        if at is None:
            return DIFFERS
        return (
            refuse_start(self.atoms, text, start) or refuse_end(self.atoms, text, start, at) or at
        )

    def _joins_lines(self, text: Folded, gap: re.Match[str], atom: Atom) -> bool:
        """A wrapped "15 days" goes on in lower case. "Seats: 15" above "Days off: 9" does not."""
        if self._across_blocks or "\n" not in gap[0] or not isinstance(atom, Unit):
            return False
        return atom.cased.islower() and text.cased[gap.end() : gap.end() + 2].istitle()

    def _starts(self, text: Folded, start: int) -> Iterator[int]:
        if not self.atoms:
            return
        lower, first = text.lower, self.atoms[0]
        if not self._reach:
            yield from first.starts(text, start, len(lower))
            return
        while (anchor := lower.find(self._anchor, start)) >= 0:
            # Reading on past the anchor keeps the number of windows small where anchors are dense.
            end = anchor + self._reach
            yield from first.starts(text, max(start, anchor - self._reach), end)
            start = end


pattern_of = lru_cache(maxsize=16384)(Pattern)


def split(text: Folded) -> Iterator[tuple[Atom, int, int]]:
    """The pieces of a text, each with its span."""
    lower = text.lower
    at, size = len(lower) - len(lower.lstrip()), len(lower.rstrip())
    previous: Atom | None = None
    priced = False
    while at < size:
        atom = _value_at(text, at, previous, size) or _word_or_mark_at(text, at, previous, priced)
        end = at + len(atom.text)
        yield atom, at, end
        priced = priced or isinstance(atom, Quantity)
        gap = _BETWEEN.match(lower, end)
        at = gap.end() if gap else end
        if isinstance(atom, Value) and "-" in lower[end:at] and lower[at].isdigit():
            at = lower.index("-", end)  # the dash of a range is a piece: 5-10 is not 5 10
        previous = atom


def _value_at(text: Folded, at: int, previous: Atom | None, size: int) -> Value | None:
    lower = text.lower
    if date := read_date(lower, at):
        return pieces.Day(lower[at : date.end], date)
    if clock := read_clock(lower, at):
        return pieces.Clock(lower[at : clock[1]], clock[0])
    if (
        lower[at] in "-–+"
        and previous
        and not lower[at - 1].isspace()
        and lower[at - 1] not in "(=:[,^"
    ):
        return None  # a dash or a plus that touches what came before is no sign
    if readings := read_numbers(text, at):
        number = readings[0]
        end = number.currency_end
        return Quantity(lower[at:end], number, alone=previous is None, last=end >= size)
    return None


def _word_or_mark_at(text: Folded, at: int, previous: Atom | None, priced: bool) -> Atom:
    lower = text.lower
    after_number = isinstance(previous, Quantity)
    word = _WORD.match(lower, at)
    if lower.startswith("-", at) and not is_wordlike(lower[at - 1 : at]) and _FLAG.match(lower, at):
        return Mark("--" if lower.startswith("--", at) else "-")
    if variants := pieces.variants_at(lower, at, after_number=after_number, priced=priced):
        return variants
    if not word:
        return Word(lower[at]) if is_wordlike(lower[at]) else Mark(lower[at])
    cased = text.cased[at : word.end()]
    if type(previous) is Mark and previous.text == "-" and len(cased) <= 3:
        return pieces.ShortFlag(word[0], cased)
    is_rate = priced and previous is not None and previous.text in ("/", "per")
    if (after_number and not is_unspaced(cased[0])) or (is_rate and word[0] in UNITS):
        return Unit(word[0], cased, hyphenated=lower[at - 1] == "-")
    return (
        Unit(word[0], cased, hyphenated=False)
        if pieces.DATA_UNIT.fullmatch(word[0])
        else Word(word[0])
    )


def _gap(left: Atom, between: str, right: Atom) -> str:
    """What may stand in a text where the fact has `between`."""
    if is_unspaced(left.text[-1]) or is_unspaced(right.text[0]):
        return "unit" if "-" in between else "optional"
    if isinstance(left, Mark) or isinstance(right, Mark):
        marks = [atom.text[0] for atom in (left, right) if type(atom) is Mark]
        return "none" if not between and _CLINGING.intersection(marks) else "optional"
    if isinstance(right, Unit) and isinstance(left, Quantity):
        return "unit"
    if left.text == "x":
        return "optional"
    if not between:
        return "none"
    return (
        "space"
        if isinstance(left, Value) and isinstance(right, Value) and "-" not in between
        else "compound"
    )
