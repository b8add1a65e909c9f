"""Extract a PDF's text. PDFium is not thread-safe, so call this from one thread of a process.

Headers, footers and footnotes would cut a sentence that runs from one page to the next, so they
are moved to the end of the text, where they can still be found.
"""

import ctypes
import re
import unicodedata
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import pairwise
from statistics import median, median_high, median_low
from typing import NamedTuple

import pypdfium2
from pypdfium2 import raw

from fetchbench.model import BLOCK_BREAK
from fetchbench.text.edits import Edit, Edited

_MARGIN = 0.15  # the share of a page's height, at each end, in which headers and footers lie
_APART = 1.5  # a gap of so many times the line spacing sets a line apart
_SMALLER = 0.95  # than the body's type: a footnote

# PDFium joins a word hyphenated at a line end with a marker, be the hyphen real or not.
_LINE = re.compile("[^\\s\ufffe\x02][^\r\n\ufffe\x02]*+[\ufffe\x02]?")
_HYPHENS = str.maketrans("\ufffe\x02", "--")
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_SENTENCE_END = re.compile(r"[.!?。][\"'”’)\]]*\s*\Z")
_NUMBER = re.compile(r"\d+|\b[ivxlc]+\b")
# Each accent as a character of its own, and as the mark that combines with a letter.
_ACCENTS = {"`": "\u0300", "ˆ": "\u0302", "ˇ": "\u030c"} | {
    accent: unicodedata.normalize("NFKD", accent)[1] for accent in "´˜¯˘˙¨˚˝¸˛"
}
_ACCENT = re.compile(f" ?([{''.join(_ACCENTS)}]) ?")


class _Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float


class _Line(NamedTuple):
    text: str
    base: float  # the height of its baseline on the page
    size: float  # of its type


class _PdfPage(NamedTuple):
    lines: list[_Line]
    header: list[_Line]  # those of its lines that stand apart in the top margin
    footer: list[_Line]


def read_pdf(body: bytes) -> tuple[str, str]:
    """The text and the title. Both are empty for a scanned, encrypted or damaged file."""
    try:
        with closing(pypdfium2.PdfDocument(body)) as document:
            if document.get_formtype() == raw.FORMTYPE_ACRO_FORM:
                document.init_forms()
            pages = [_read_page(document, number) for number in range(len(document))]
            title = document.get_metadata_value("Title")
    except (pypdfium2.PdfiumError, UnicodeError):
        return "", ""
    return _joined([page for page in pages if page.lines]), title


def _read_page(document: pypdfium2.PdfDocument, number: int) -> _PdfPage:
    try:
        with closing(document[number]) as page, closing(page.get_textpage()) as layer:
            fields = list(_filled_fields(page)) if document.formenv else []
            lines = _TextLayer(layer).lines(fields)
            _, bottom, _, top = page.get_bbox()
    except pypdfium2.PdfiumError:
        return _PdfPage([], [], [])  # one damaged page need not cost the others
    margin = _MARGIN * (top - bottom)
    downwards = sorted(lines, key=lambda line: -line.base)
    header = _set_apart(downwards, sum(line.base > top - margin for line in lines))
    footer = _set_apart(downwards[::-1], sum(line.base < bottom + margin for line in lines))
    return _PdfPage(lines, header, footer)


def _set_apart(inwards: list[_Line], in_margin: int) -> list[_Line]:
    """The lines between a page's edge and the first wide gap, if that begins in the margin."""
    gaps = [abs(outer.base - inner.base) for outer, inner in pairwise(inwards)]
    spacing = median(gaps) if len(gaps) > 2 else 0
    for at, gap in enumerate(gaps[:in_margin]):
        if gap > _APART * max(spacing, inwards[at].size):
            return inwards[: at + 1]
    return []


def _joined(pages: list[_PdfPage]) -> str:
    """A line in the margin is moved if it recurs on other pages, or interrupts a sentence."""
    patterns = Counter(p for page in pages for p in set(map(_pattern, page.header + page.footer)))
    lowest, highest = _text_area(pages)
    pieces: list[str] = []
    moved: list[_Line] = []
    runs_on = False  # whether the last page ended within a sentence
    for page in pages:
        aside = {line for line in page.header + page.footer if patterns[_pattern(line)] > 1}
        # A line that other pages' text reaches is no header, but a paragraph's first or last.
        header = {line for line in page.header if line.base > highest}
        footer = {line for line in page.footer if line.base < lowest}
        inner = [line for line in page.lines if line not in aside | header | footer]
        notes = _footnotes(inner)
        if runs_on:
            aside |= header
        last = inner[-len(notes) - 1].text if len(inner) > len(notes) else "."
        if runs_on := page is not pages[-1] and not _SENTENCE_END.search(last):
            aside.update(footer, notes)
        moved += (line for line in page.lines if line in aside)
        pieces += (f"{line.text}\n" for line in page.lines if line not in aside)
        pieces.append("" if runs_on else "\n")
    return "".join(pieces) + BLOCK_BREAK + "\n".join(line.text for line in moved)


def _text_area(pages: list[_PdfPage]) -> tuple[float, float]:
    """How low and how high the text of a usual page reaches."""
    bodies = ([x.base for x in page.lines if x not in page.header + page.footer] for page in pages)
    reach = [(min(bases), max(bases)) for bases in bodies if bases] or [(0, 0)]
    return median_low(low for low, _ in reach) - 1, median_high(high for _, high in reach) + 1


def _pattern(line: _Line) -> str:
    return _NUMBER.sub("0", line.text).strip()


def _footnotes(lines: list[_Line]) -> list[_Line]:
    """The last lines of a page, if they are in smaller type and begin with a note's mark."""
    usual = median(line.size for line in lines) if lines else 0
    start = len(lines)
    while start and lines[start - 1].size < _SMALLER * usual:
        start -= 1
    marked = (at for at in range(start, len(lines)) if not lines[at].text[0].isalpha())
    return lines[next(marked, len(lines)) :]


class _TextLayer:
    """A page's text, and where each of its characters is drawn."""

    def __init__(self, layer: pypdfium2.PdfTextPage) -> None:
        self._layer = layer
        self._text = str(layer.get_text_range())
        self._astral = [found.start() for found in _ASTRAL.finditer(self._text)]

    def lines(self, fields: list[tuple[_Box, str]]) -> list[_Line]:
        """A field's value follows the text to its left, which is its label."""
        places = {line.span(): self._place(*line.span()) for line in _LINE.finditer(self._text)}
        edits, unlabelled = list(self._accents()), []
        for box, value in fields:
            row = (span for span, (base, _) in places.items() if box.bottom - 2 <= base <= box.top)
            if label := [at for span in row for at in range(*span) if self._is_left_of(at, box)]:
                edits.append((label[-1], label[-1] + 1, f"{self._text[label[-1]]} {value} "))
            else:
                unlabelled.append(_Line(value, box.bottom, box.top - box.bottom))
        edited = Edited(self._text, edits)
        lines = []
        for (start, end), place in places.items():
            if text := edited.text[edited.offset_of(start) : edited.offset_of(end)]:
                lines.append(_Line(text.translate(_HYPHENS), *place))
        return lines + unlabelled

    def _index(self, offset: int) -> int:
        """PDFium counts UTF-16 units, and characters that it leaves out of the text."""
        units = offset + bisect_left(self._astral, offset)
        return int(raw.FPDFText_GetCharIndexFromTextIndex(self._layer, units))

    def _place(self, start: int, end: int) -> tuple[float, float]:
        """A line's baseline and size, from its middle: it may begin or end with a raised mark."""
        middle = (start + end - 1) // 2
        while middle > start and self._text[middle].isspace():
            middle -= 1
        index, matrix = self._index(middle), raw.FS_MATRIX()
        x, y = ctypes.c_double(), ctypes.c_double()
        raw.FPDFText_GetCharOrigin(self._layer, index, x, y)
        raw.FPDFText_GetMatrix(self._layer, index, matrix)
        return y.value, raw.FPDFText_GetFontSize(self._layer, index) * abs(matrix.d)

    def _box(self, offset: int) -> _Box:
        sides = [ctypes.c_double() for _ in range(4)]
        raw.FPDFText_GetCharBox(self._layer, self._index(offset), *sides)
        left, right, bottom, top = (side.value for side in sides)
        return _Box(left, bottom, right, top)

    def _is_left_of(self, offset: int, box: _Box) -> bool:
        return not self._text[offset].isspace() and self._box(offset).left < box.left

    def _accents(self) -> Iterator[Edit]:
        """TeX draws an accent as a character of its own, over or under its letter."""
        for accent in _ACCENT.finditer(self._text):
            box, (start, end) = self._box(accent.start(1)), accent.span()
            for at in (end, start - 1):
                letter = self._text[at : at + 1].replace("\u0131", "i")
                under = self._box(at) if letter.isalpha() else None
                if under and under.left < (box.left + box.right) / 2 < under.right:
                    whole = unicodedata.normalize("NFC", letter + _ACCENTS[accent[1]])
                    span = (accent.start(1), end + 1) if at == end else (at, accent.end(1))
                    yield *span, whole
                    break


def _filled_fields(page: pypdfium2.PdfPage) -> Iterator[tuple[_Box, str]]:
    """What was typed or chosen in a form, which is no part of the text layer."""
    form = page.formenv
    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        field = raw.FPDFPage_GetAnnot(page, number)
        try:
            kind = raw.FPDFAnnot_GetFormFieldType(form, field)
            is_hidden = raw.FPDFAnnot_GetFlags(field) & raw.FPDF_ANNOT_FLAG_HIDDEN
            if is_hidden or kind not in (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX):
                continue
            length = raw.FPDFAnnot_GetFormFieldValue(form, field, None, 0)
            buffer, box = (ctypes.c_ushort * (length // 2))(), raw.FS_RECTF()
            raw.FPDFAnnot_GetFormFieldValue(form, field, buffer, length)
            raw.FPDFAnnot_GetRect(field, box)
            if value := bytes(buffer)[:-2].decode("utf-16-le", "replace").strip():
                yield _Box(box.left, box.bottom, box.right, box.top), value
        finally:
            raw.FPDFPage_CloseAnnot(field)
