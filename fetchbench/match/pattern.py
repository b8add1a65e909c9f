"""Split a fact's wording into words, marks and values, and search a text for them in order.

Nothing is compiled for a fact. `str.find` proposes places, and the pieces are read only there.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from fetchbench.match import atoms as pieces
from fetchbench.match.atoms import Atom, CasedWord, Conjunction, Quantity, Symbol, Unit, Value, Word
from fetchbench.match.boundaries import LONGER_NUMBER, is_power, refuse_end, refuse_start
from fetchbench.match.dates import read_clock, read_date
from fetchbench.match.fold import Folded
from fetchbench.match.numbers import read_numbers
from fetchbench.match.vocabulary import (
    CURRENCY_SIGNS,
    MONTHS,
    NUMBER_WORDS,
    SPACE,
    UNITS,
    first_words,
    is_unspaced,
    is_wordlike,
    word_at,
)
from fetchbench.text.edits import Span

Placed = tuple[Atom, int, int]  # with its span

DIFFERS = "the wording or the value differs"
_UNRELATED = "it joins two unrelated lines"

_LETTER_BETWEEN_VALUES = re.compile(r"(?<=\d)(?:x(?=\d)|t(?=\d\d:))")  # 1920x1080, 11-07T14:00
_BETWEEN = re.compile(r"\s*+(?:(?<=\w)-\s?(?=\w))?")
# A footnote mark or a citation may stand between two words, as may the digits of "ten (10) days".
_NOTES = r"(?:\^\d{1,3}|[*†‡]|\[\d{1,3}\]|(?<=[a-z]) \(\d{1,4}\)){0,3}"
_SPACED = _NOTES + r"(?=\s){space}"
# What a text may have between two pieces. `_gap` chooses one from what the fact has there.
_GAPS = {
    "none": "",
    "notes": _NOTES,
    "optional": "{space}",
    "noted": _NOTES + "{space}",
    "space": _SPACED,
    "flag": "-{space}",  # --dry-run is not --dry run
    # open source, open-source, "open" source; GPT 4, GPT4
    "compound": rf'[-–]{{space}}|"?{_SPACED}(?:"(?=\w))?|(?<=[a-z])(?=v?\d)',
    # and Mon – Fri, Mon - Fri
    "dashed": rf" ?–{{space}}|-{{space}}|(?<=[a-z]) - (?=[a-z])|{_SPACED}|(?<=[a-z])(?=\d)",
    "abbreviated": rf"[-–.]{{space}}|{_SPACED}|(?<=[a-z])(?=\d)",  # J. K., J.K. and J K; St Ives
    "conjoined": rf"-{{space}}|{_NOTES},?{_SPACED}|(?=&)|(?<=&)",  # R&D, R and D; red, and blue
    "ranged": "-(?=to)|(?<=to)-|{space}",  # 10-14, 10 to 14, 10-to-14
    "unit": rf"[-–](?!\s)|- ?(?!\n\n)\s|{_NOTES}{{space}}",  # 15 days, 15-day, 15days
}
_IN_BLOCK = {name: re.compile(gap.replace("{space}", SPACE)) for name, gap in _GAPS.items()}
_ACROSS = {name: re.compile(gap.replace("{space}", r"\s{0,160}+")) for name, gap in _GAPS.items()}
_LABEL = re.compile(r"[^\n:.,]{1,30}:\s")
_LABELLED = re.compile(r"^[^\n:.,]{1,30}: [^\n:]{1,20}\Z", re.MULTILINE)
_FLAG = re.compile(r"--?(?=[a-z])")
_ABBREVIATION = re.compile(r"[A-Z][^\W\dA-Z_aeiouy]{0,2}")  # an initial, or St, Dr, Ltd
_CONJUNCTION = re.compile(
    r"(?:, |(?<=\w )|(?<=\w-))(?:and|&)(?=[ -]\w)|(?<=[a-z])&(?=[a-z]++(?!=))"
)
_LETTERS = re.compile(r"[a-z]++")
_OPENS_VALUE = first_words([*CURRENCY_SIGNS, *MONTHS, *NUMBER_WORDS, "a", "minus", "negative", "v"])
_WIDEST_PIECE = 250  # a value and the gap after it, however they are spelled
_CLINGING = frozenset(".+#-@$_'*\\^")  # a space beside these makes something else: ". NET"


class Pattern:
    """With `across_blocks`, as for a quote, a gap may hold a block boundary.

    Words that are among `capitals` match only in capitals.
    """

    def __init__(
        self, wording: str, *, across_blocks: bool = False, capitals: tuple[str, ...] = ()
    ) -> None:
        folded = Folded(wording)
        placed = [
            (CasedWord(atom.text, cased) if cased in capitals else atom, start, end)
            for atom, start, end in _without_abbreviation_stops(list(split(folded)), folded)
            for cased in [folded.cased[start:end]]
        ]
        self.atoms = [atom for atom, _, _ in placed]
        gaps = _ACROSS if across_blocks else _IN_BLOCK
        self._steps: list[tuple[re.Pattern[str], Atom]] = []
        in_flag = False
        for (left, left_start, end), (right, start, _) in pairwise(placed):
            between = folded.lower[end:start]
            opens_flag = left.text[0] == "-" and isinstance(left, Symbol) and not between
            in_flag = opens_flag or (in_flag and between == "-")
            kind = "flag" if in_flag and between else _gap(left, between, right)
            if _is_abbreviated(left, folded.cased[left_start:end], folded.cased[start]):
                kind = "flag" if kind == "flag" else "abbreviated"
            self._steps.append((gaps[kind], right))
        self._may_join_lines = across_blocks or ":" in wording
        # The longest word is the likeliest to be rare. A match starts within reach before it.
        self._anchor, self._reach = "", 0
        for index, (atom, start, _) in enumerate(placed[:12]):
            if len(atom.literal) > len(self._anchor):
                self._anchor, self._reach = atom.literal, start + index * _WIDEST_PIECE

    def spans(self, text: Folded, start: int = 0) -> Iterator[Span]:
        """The matches from `start` on, in order and without overlap."""
        for at in self.starts(text, start):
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
                if found[0] not in " -" and (why := self._parts(text, previous, found, atom)):
                    return why
                at = atom.read(text, found.end())
            else:
                at = atom.read(text, at) if at in text.joints else None
            previous = atom
        if at is None:
            return DIFFERS
        refusal = refuse_start(self.atoms, text, start) or refuse_end(self.atoms, text, start, at)
        return refusal or at

    def _parts(self, text: Folded, left: Atom, gap: re.Match[str], right: Atom) -> str | None:
        """Why a gap that looks right parts two pieces all the same, if it does."""
        after_number = isinstance(left, Quantity)
        if after_number and gap[0].startswith("^") and is_power(text.lower, gap.start()):
            return LONGER_NUMBER
        if self._may_join_lines or not ("\n" in gap[0] or "\t" in gap[0]):
            return None
        # A wrapped "15 days" goes on in lower case. "Seats 15" and then "Days off" does not, and
        # nothing goes on from one "label: value" line to the next.
        start, end = gap.span()
        is_capitalised = text.cased[end : end + 2].istitle()
        if after_number and is_capitalised and isinstance(right, Unit) and right.cased.islower():
            return _UNRELATED
        follows_label = "\n" in gap[0] and _LABELLED.search(text.lower, max(0, start - 60), start)
        return _UNRELATED if follows_label and _LABEL.match(text.lower, end) else None

    def starts(self, text: Folded, start: int = 0) -> Iterator[int]:
        """In order, the offsets at which a match might begin."""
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


pattern_of = lru_cache(maxsize=4096)(Pattern)


def _is_abbreviated(atom: Atom, cased: str, next_letter: str) -> bool:
    return type(atom) is Word and next_letter.isupper() and bool(_ABBREVIATION.fullmatch(cased))


def _without_abbreviation_stops(placed: list[Placed], text: Folded) -> Iterator[Placed]:
    """The stop of "St. Ives" is left to the gap, where it is optional."""
    for index, piece in enumerate(placed):
        if piece[0].text == "." and 0 < index < len(placed) - 1:
            (word, start, end), (_, following, _) = placed[index - 1], placed[index + 1]
            if _is_abbreviated(word, text.cased[start:end], text.cased[following]):
                continue
        yield piece


def split(text: Folded) -> Iterator[Placed]:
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
    if (word := _LETTERS.match(lower, at)) and word[0] not in _OPENS_VALUE:
        return None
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
    if (flag := _FLAG.match(lower, at)) and not is_wordlike(lower[at - 1 : at]):
        return Symbol(flag[0])
    if previous and (conjunction := _CONJUNCTION.match(lower, at)):
        return Conjunction(conjunction[0])
    if isinstance(previous, Quantity) and (to := pieces.range_mark_at(text, at, previous.number)):
        return to
    if variants := pieces.variants_at(lower, at, after_number=after_number, priced=priced):
        return variants
    word = lower[at] if _LETTER_BETWEEN_VALUES.match(lower, at) else word_at(lower, at)
    if not word:
        return Symbol(lower[at])
    cased = text.cased[at : at + len(word)]
    is_short_flag = type(previous) is Symbol and previous.text == "-" and len(word) <= 3
    if is_short_flag or (type(previous) is Symbol and lower[at - 1] == "%" and len(word) == 1):
        return CasedWord(word, cased)
    is_rate = priced and previous is not None and previous.text in ("/", "per") and word in UNITS
    if is_rate or (after_number and not is_unspaced(word[0])) or pieces.DATA_UNIT.fullmatch(word):
        return Unit(word, cased, hyphenated=lower[at - 1 : at] == "-")
    return Word(word)


def _gap(left: Atom, between: str, right: Atom) -> str:
    """What may stand in a text where the fact has `between`."""
    hyphen = "-" in between
    if is_unspaced(left.text[-1]) or is_unspaced(right.text[0]) or left.text == "x":
        return "unit" if hyphen else "optional"
    if isinstance(left, Conjunction) or isinstance(right, Conjunction):
        return "conjoined"
    if isinstance(left, Symbol) or isinstance(right, Symbol):
        marks = [atom.text for atom in (left, right) if isinstance(atom, Symbol)]
        if marks in (["to"], ["through"]):
            return "ranged"
        return "unit" if hyphen or marks == ["per"] else _gap_beside_mark(left, between, right)
    if isinstance(left, Quantity) and isinstance(right, Unit):
        return "unit"
    if not between:
        return "none"
    if hyphen:
        return "dashed"
    return "space" if isinstance(left, Value) and isinstance(right, Value) else "compound"


def _gap_beside_mark(left: Atom, between: str, right: Atom) -> str:
    if not between and any(type(it) is Symbol and it.text[0] in _CLINGING for it in (left, right)):
        return "notes" if right.text == "." else "none"
    ends_clause = right.text in ".,;:" or (left.text in ".,;:" and not isinstance(right, Symbol))
    return "noted" if ends_clause else "optional"
