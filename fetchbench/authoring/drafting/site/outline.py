"""Reading an HTML page as entries: named things, each with its paragraphs and labelled values.

A heading, a term of a definition list, a table row and a list item that starts with a name are all
entries. Only elements are read, never class names. In the text of an entry, code stands between
⟦ and ⟧, and a placeholder or emphasis between ⟪ and ⟫.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from msgspec import Struct
from selectolax.lexbor import LexborNode

from fetchbench.authoring.drafting.site.english import is_word, pattern
from fetchbench.text import tags

_DEEPEST = 150  # elements; Python's stack has room for this many
_BELOW_HEADINGS = 7
_LEFT_OUT = {"head", "nav", "footer", "select", "button", "svg", "pre", "del", "s"}
_MARKS = {
    **dict.fromkeys(("code", "tt", "kbd", "samp"), "⟦⟧"),
    **dict.fromkeys(("var", "em", "i"), "⟪⟫"),
}
_NO_MARKS = str.maketrans("", "", "⟦⟧⟪⟫")
_PERMALINK = re.compile(r"(\s*(\[source\]|[¶§🔗\u200b\ue000-\uf8ff]|(?<![A-Z])#))+$")
_LABELLED = re.compile(r"([A-Z][\w ()/.-]{1,40}?) ?: (.{1,160})")
_NAMED_ITEM = re.compile(
    r"(⟦[^⟧]+⟧(?:(?:,| or) ⟦[^⟧]+⟧)*)(?: \([^)]*\))?(?: ?[:–—]| --?| (?=[A-Z<]))(.+)"
)


class Field(Struct, frozen=True):
    """A labelled value, with the words of the page that state it."""

    label: str
    value: str
    passage: str


class Entry(Struct, eq=False):
    shape: Literal["page", "heading", "term", "row", "column"]
    terms: list[str]  # several when they share one description
    parent: "Entry | None" = None
    anchor: str = ""
    caption: str = ""  # of its table
    column: str = ""  # the heading over its name
    paragraphs: list[str] = []
    fields: list[Field] = []

    @property
    def ancestors(self) -> list["Entry"]:
        """The nearest first."""
        return [self.parent, *self.parent.ancestors] if self.parent else []


def plain(marked: str) -> str:
    return marked.translate(_NO_MARKS)


def outline(body: LexborNode, title: str) -> list[Entry]:
    reader = _Reader(title)
    reader.read_children(body, 0)
    return reader.entries


class _Reader:
    def __init__(self, title: str) -> None:
        self.entries = [Entry("page", [title])]
        self._open = [(0, self.entries[0])]  # with the level of each
        self._last_block = self._caption = ""
        self._item_begins = False

    @property
    def _entry(self) -> Entry:
        return self._open[-1][1]

    def read_children(self, parent: LexborNode, depth: int) -> None:
        inline: list[str] = []
        for node in parent.iter(include_text=True):
            tag = node.tag or ""
            if tag in tags.BLOCKS or (tag not in _MARKS and _wraps_blocks(node)):
                self._add_block(_tidied("".join(inline)))
                inline.clear()
                if depth < _DEEPEST and not _is_left_out(node):
                    self._read_block(node, tag, depth + 1)
            else:
                inline.append(_inline(node, depth))
        self._add_block(_tidied("".join(inline)))

    def _read_block(self, node: LexborNode, tag: str, depth: int) -> None:
        if re.fullmatch("h[1-6]", tag):
            self._read_heading(node, int(tag[1]))
        elif tag == "dl":
            self._read_definitions(node, depth)
        elif tag == "table":
            caption = node.css_first("caption")
            self._caption = _text(caption) if caption else self._last_block
            if rows := _grid(node):
                self._read_table(rows)
            else:
                self.read_children(node, depth)
            self._caption = ""
        elif tag == "blockquote":
            self._read_indented(node, depth)
        elif tag in ("li", "td"):
            with self._within(self._entry):
                self._item_begins = True
                self.read_children(node, depth)
                self._item_begins = False
        else:
            self.read_children(node, depth)

    def _read_indented(self, node: LexborNode, depth: int) -> None:
        """Under a bare name, this is its description. Other quotes are someone else's words."""
        if self._last_block and pattern("declaration").fullmatch(plain(self._last_block)):
            with self._within(self._new(Entry("term", [self._last_block]))):
                self.read_children(node, depth)
        elif node.css_first("dl, table, ul, ol"):
            self.read_children(node, depth)

    @contextmanager
    def _within(self, entry: Entry) -> Iterator[None]:
        """What is opened inside an element is closed with it."""
        before = self._open
        self._open = [*before, (_BELOW_HEADINGS, entry)]
        yield
        self._open = before

    def _new(self, entry: Entry) -> Entry:
        entry.parent, entry.caption = self._entry, self._caption
        self.entries.append(entry)
        return entry

    def _read_heading(self, node: LexborNode, level: int) -> None:
        text = self._last_block = _text(node)
        if text and not is_word(plain(text), "asides"):
            self._open = [pair for pair in self._open if pair[0] < level]
            self._open.append((level, self._new(Entry("heading", [text], anchor=node.id or ""))))

    def _add_block(self, text: str) -> None:
        if not text:
            return
        first, self._item_begins = self._item_begins, False
        label, self._last_block = plain(self._last_block), text
        if first and text.startswith("⟦"):
            named = _NAMED_ITEM.fullmatch(text)
            item = self._new(Entry("term", [named[1] if named else text]))
            item.paragraphs += [named[2].strip()] if named else []
            self._open[-1] = (_BELOW_HEADINGS, item)
            return
        self._entry.paragraphs.append(text)
        if found := _LABELLED.fullmatch(text):
            self._entry.fields.append(Field(found[1], found[2], plain(text)))
        elif pattern("lone_label").fullmatch(label):
            self._entry.fields.append(Field(label, text, f"{label} {plain(text)}"))

    def _read_definitions(self, node: LexborNode, depth: int) -> None:
        terms: list[LexborNode] = []
        parts = (part for n in node.iter() for part in (n.iter() if n.tag == "div" else [n]))
        for part in parts:
            if part.tag == "dt":
                terms.append(part)
            elif part.tag == "dd" and terms:
                lines = [line for term in terms for line in _text(term, "\n").split("\n") if line]
                entry = self._new(Entry("term", lines or [""], anchor=terms[0].id or ""))
                with self._within(entry):
                    self.read_children(part, depth)
                if found := pattern("default_in_term").search(line := plain(entry.terms[0])):
                    entry.fields.append(Field("Default", found[1], line))
                if len(lines) == len(entry.paragraphs) == 1 and "⟦" not in lines[0]:
                    self._entry.fields.append(_field(lines[0], entry.paragraphs[0]))
                terms = []

    def _read_table(self, rows: list[list[LexborNode]]) -> None:
        head, *body = cells = [[_text(cell) for cell in row] for row in rows]
        labels = [plain(cell) for cell in head]
        if not all(_is_heading(cell) for cell in rows[0][1:]):
            if len(head) == 2:
                self._entry.fields += [_field(*row) for row in cells]
            return
        columns = []
        if pattern("corner").fullmatch(labels[0]):  # things across the top, as in a list of plans
            columns = [self._new(Entry("column", [name])) for name in head[1:]]
        for name, *values in body:
            passage = "\n\n".join(filter(None, map(plain, (name, *values))))
            for column, value in zip(columns, values, strict=False):
                column.fields.append(Field(plain(name), value, passage))
            row = self._new(Entry("row", [name], column=labels[0]))
            for label, value in zip(labels[1:], values, strict=True):
                if is_word(label, "descriptions"):
                    row.paragraphs.append(value)
                if not columns:
                    row.fields.append(Field(label, value, passage))


def _field(label: str, value: str) -> Field:
    return Field(plain(label), value, plain(f"{label}\n\n{value}"))


def _grid(table: LexborNode) -> list[list[LexborNode]]:
    """The full rows of a table of data, or none if it only lays the page out."""
    if len(table.css("table, h1, h2, h3")) > 1:
        return []
    rows = [[cell for cell in row.iter() if cell.tag in ("td", "th")] for row in table.css("tr")]
    width = max(map(len, rows), default=0)
    full = [row for row in rows if len(row) == width]
    # Under a row of merged headings, a column's own heading tells only half of what it holds.
    is_grouped = width > 2 and 1 < len(rows[0]) < width
    return full if width > 1 and not is_grouped else []


def _is_heading(cell: LexborNode) -> bool:
    bold = cell.css_first("b, strong")
    in_head = cell.parent and cell.parent.parent and cell.parent.parent.tag == "thead"
    return bool(cell.tag == "th" or in_head or (bold and _text(bold) == _text(cell)))


def _is_left_out(node: LexborNode) -> bool:
    tag = node.tag
    return tag in _LEFT_OUT or tag in tags.UNSHOWN or node.attrs.get("role") == "navigation"


def _wraps_blocks(node: LexborNode) -> bool:
    """A link, a span or a custom element may hold whole sections."""
    return node.first_child is not None and any(n.tag in tags.BLOCKS for n in node.traverse())


def _text(node: LexborNode, line_break: str = " ") -> str:
    lines = _inline(node, 0).split("\n")
    return line_break.join(_PERMALINK.sub("", _tidied(line)) for line in lines).strip()


def _inline(node: LexborNode, depth: int, *, marked: bool = False) -> str:
    tag = node.tag or ""
    if tag == "-text":
        return plain(node.text_content or "").replace("\n", " ")
    if tag == "br":
        return "\n"
    if depth > _DEEPEST or tag.startswith("-") or tag in _LEFT_OUT or tag in tags.UNSHOWN:
        return ""
    marks = "" if marked else _MARKS.get(tag, "")
    children = node.iter(include_text=True)
    text = "".join([_inline(child, depth + 1, marked=marked or bool(marks)) for child in children])
    if marks and text.strip():
        return text.replace(text.strip(), f"{marks[0]}{text.strip()}{marks[1]}", 1)
    if tag == "sup":
        return tags.raised(text)
    return f" {text} " if tag in tags.BLOCKS else text


def _tidied(text: str) -> str:
    return " ".join(text.split()).replace("⟧⟦", "")
