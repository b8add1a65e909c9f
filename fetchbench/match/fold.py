"""Make typography plain, so that the same wording is the same string.

Plain NFKC would change values (10⁶ to 106, 1½ to 11⁄2), so characters are folded one at a time,
and only those that the text holds: most texts cost a few `str.replace` calls.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache

from fetchbench.match.vocabulary import is_unspaced
from fetchbench.text.edits import Edit, Edited, Span

GROUPING_SPACE = "\u202f"  # stands for any no-break or thin space between groups of digits

_BY_HAND = {
    **dict.fromkeys("‘’‚‛′ʼʻ´‹›", "'"),
    **dict.fromkeys("“”„‟″«»「」『』", '"'),
    **dict.fromkeys("‐‑‒−﹣－", "-"),
    **dict.fromkeys("™®℠\u034f\u0640", ""),
    **dict.fromkeys("\u2028\x85", "\n"),
    **dict(zip("øØłŁđĐħı×⁄∕―º˚〜～٫٬٪", "oOlLdDhix//—°°––.,%", strict=True)),
    "ß": "ss", "ẞ": "SS", "æ": "ae", "Æ": "AE", "œ": "oe", "Œ": "OE",
    "≤": "<=", "≥": ">=", "\u2029": "\n\n",
}  # fmt: skip
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻"
_LOWERED = str.maketrans(_RAISED, "0123456789+-")
_LENGTH_UNIT = re.compile(r"(?<![a-zA-Z])(?:[kcm]?m|ft|in|yd|mi|s)\Z")
_GROUPING = {
    space: re.compile(rf"{space}(?<=\d.)(?=\d{{3}}(?!\d))") for space in "\xa0\u2007\u2009\u202f"
}
_LIST_COMMA = re.compile(r"，(?<=[0-9]，)(?=[1-9])")  # between plain digits, it parts two numbers
_BROKEN_WORD = re.compile(r"-(?<=[^\W\d_]-)[ \t]*+\n[ \t]*+(?=[^\W\d_])")
_WRAPPED_NON_LATIN = re.compile(r"\n(?<=[^\x00-\xff]\n)(?=[^\x00-\xff])")
# Characters that change length. Looking for all of these lets most pages share one pattern.
_USUAL = {*"…™®ßæœ≤≥½¼¾ﬁﬂ\xad\u200b\u200c\u200d\u200e\u200f\u2060\ufe0f\ufeff", *_RAISED}
_SLICE = 8192
_ASCII = bytes(range(128))


class Folded:
    """A text ready for matching.

    `cased` and `lower` have the same offsets. `joints` are the offsets at which a word that was
    hyphenated at a line end is joined: the hyphen may have been real, so both readings hold.
    """

    __slots__ = ("_steps", "cased", "joints", "lower")

    def __init__(self, text: str) -> None:
        self._steps: list[Edited] = []
        if "\r" in text:
            text = text.replace("\r\n", " \n").replace("\r", "\n")
        present = set() if text.isascii() else set(_non_ascii(text))
        if present:
            text = self._fold_characters(text, present)
        self.joints: frozenset[int] = frozenset()
        if "\n" in text and (breaks := _broken_words(text)):
            joined = Edited(text, breaks)
            self._steps.append(joined)
            self.joints = frozenset(joined.offset_of(start) for start, _, _ in breaks)
            text = joined.text
        self.cased = text
        self.lower = text.lower() if text.isascii() else _lower(text, present)

    def source_span(self, start: int, end: int) -> Span:
        for step in reversed(self._steps):
            start, end = step.source_span(start, end)
        return start, end

    def _fold_characters(self, text: str, present: set[str]) -> str:
        changing = {char: folded for char in present if (folded := _fold(char)) != char}
        if resizing := {char for char, folded in changing.items() if len(folded) != 1}:
            self._steps.append(Edited(text, _resize(text, resizing)))
            text = self._steps[-1].text
        if "，" in present:
            text = _LIST_COMMA.sub("、", text)
        grouping = [
            (*found.span(), GROUPING_SPACE)
            for space in present & _GROUPING.keys()
            for found in _GROUPING[space].finditer(text)
        ]
        swaps = {char: folded for char, folded in changing.items() if len(folded) == 1}
        if len(swaps) > 50:
            text = text.translate(str.maketrans(swaps))
        elif swaps:
            text = "".join(_swap(piece, swaps) for piece in _slices(text))
        return Edited(text, grouping).text if grouping else text


def _slices(text: str) -> Iterator[str]:
    """Most slices of a long text are narrower than the whole, and all fit the processor's cache."""
    return (text[at : at + _SLICE] for at in range(0, len(text), _SLICE))


def _swap(text: str, swaps: dict[str, str]) -> str:
    for char, folded in swaps.items():
        text = text.replace(char, folded)
    return text


def _lower(text: str, present: set[str]) -> str:
    """Beyond ASCII, `str.lower` is slow and asks for twelve bytes a character."""
    if (rest := _non_ascii("".join(map(_fold, present)))) == rest.lower():
        text = text.encode("utf-8", "surrogatepass").lower().decode("utf-8", "surrogatepass")
    else:
        text = "".join(map(str.lower, _slices(text)))
    return text.replace("ς", "σ")


def _non_ascii(text: str) -> str:
    encoded = text.encode("utf-8", "surrogatepass")
    return encoded.translate(None, _ASCII).decode("utf-8", "surrogatepass")


def _broken_words(text: str) -> list[Edit]:
    breaks = [(*found.span(), "") for found in _BROKEN_WORD.finditer(text)]
    if not text.isascii():
        wraps = (found.start() for found in _WRAPPED_NON_LATIN.finditer(text))
        breaks += [
            (at, at + 1, "")
            for at in wraps
            if is_unspaced(text[at - 1]) and is_unspaced(text[at + 1])
        ]
    return breaks


@cache
def _fold(char: str) -> str:
    """What a character becomes. Those that depend on their neighbours give "" here."""
    if char in _BY_HAND:
        return _BY_HAND[char]
    category = unicodedata.category(char)
    if category == "Cf" or "\ufe00" <= char <= "\ufe0f" or char in _RAISED or _combines(char):
        return ""
    if category == "Nd":
        return str(unicodedata.digit(char))
    if category == "Zs":
        return " "
    plain = unicodedata.normalize("NFKC", char)
    if "⁄" in plain:
        return " " + plain.replace("⁄", "/")
    if plain != char:
        return "".join(map(_fold, plain))
    base = unicodedata.normalize("NFD", char)[0]
    # Latin and Greek writers drop accents freely. Elsewhere a mark makes another letter: и, й.
    return _fold(base) if base != char and _drops_accents(base) else char


def _drops_accents(char: str) -> bool:
    return char < "\u0400"


def _combines(char: str) -> bool:
    """Accents, voicing marks, and the vowels and finals of decomposed Hangul."""
    return unicodedata.combining(char) > 0 or char in "ﾞﾟ" or "\u1160" <= char <= "\u11ff"


@lru_cache(maxsize=512)
def _runs_of(chars: str) -> re.Pattern[str]:
    marks = "".join(filter(_combines, chars))
    # A first character on its own lets the engine skip ahead; the rest extends the run.
    runs = [rf"(?<=[{_RAISED}])[{_RAISED}]++", r"(?<=\xad)[ \t]*+\n[ \t]*+(?=\w)"]
    if marks:
        runs.append(f"(?<=[{marks}])[{marks}]{{1,8}}")
    return re.compile(f"[{re.escape(chars)}](?:{'|'.join(runs)})?")


def _runs(text: str, chars: set[str]) -> Iterator[re.Match[str]]:
    """For a few characters, `str.find` proposes places far faster than the pattern would."""
    pattern, done = _runs_of("".join(sorted(chars | _USUAL))), 0
    for start in sorted(at for char in chars for at in _places(text, char)):
        if start >= done and (found := pattern.match(text, start)):
            yield found
            done = found.end()


def _places(text: str, char: str) -> Iterator[int]:
    at = -1
    while (at := text.find(char, at + 1)) >= 0:
        yield at


def _resize(text: str, chars: set[str]) -> list[Edit]:
    edits: list[Edit] = []
    for found in _runs(text, chars):
        (start, end), run = found.span(), found[0]
        if run[0] in _RAISED:
            # m² is typed m2. Anything else is typed with a caret, and is never a plain digit.
            unit = run in "²³" and _LENGTH_UNIT.search(text, max(0, start - 2), start)
            edits.append((start, end, ("" if unit else "^") + run.translate(_LOWERED)))
        elif _combines(run[0]) and start:
            base = _fold(text[start - 1])
            if base and not _drops_accents(base[-1]):
                base = unicodedata.normalize("NFKC", base + run)
            if edits and edits[-1][1] == start:
                edits[-1] = (edits[-1][0], end, edits[-1][2])
            else:
                edits.append((start - 1, end, base))
        else:
            edits.append((start, end, _fold(run[0])))
    return edits
