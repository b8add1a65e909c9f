"""What each HTML element does to text, and a reader that strips tags without building a tree.

The reader keeps offsets and takes linear time. It serves for the tags and entities that providers
leave in their text, and for pages nested too deeply to parse.
"""

import re
from functools import cached_property
from html import unescape

from fetchbench.model import BLOCK_BREAK
from fetchbench.text.edits import Edit, Edited, Span


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


# Cells and options are blocks too: `<td>10</td><td>25</td>` must never read as 1025.
BLOCKS = _names("""
    address article aside blockquote body caption center dd details dialog dir div dl dt fieldset
    figcaption figure footer form frameset h1 h2 h3 h4 h5 h6 head header hgroup hr html legend li
    listing main menu nav noframes noscript ol optgroup option p pre search section select summary
    table tbody td text textarea tfoot th thead title tr ul xmp
""")
# Code and data, and the reading aids that would break up a word (ruby, a formula's TeX source).
UNSHOWN = _names("annotation annotation-xml iframe noembed rp rt script style template")
STRUCK = _names("del s strike")
PREFORMATTED = _names("listing plaintext pre textarea xmp")
# These draw a box of their own, so they part words but do not end a sentence.
BOXES = _names("button input")
VOID = _names("area base br col embed frame hr img input link meta param source track wbr")
SELF_ENDING = _names("dd dt li option p tbody td tfoot th thead tr")

_DOCUMENT = re.compile(
    r"[\s\ufeff]*+(?:(?:<\?xml[^>]*+>|<!--.*?-->)\s*+)*+<(?:!doctype\s+html|html|head|body)[\s>]",
    re.IGNORECASE | re.DOTALL,
)
_DIGITS = re.compile(r"\s*+[-+−–]?[0-9]++(?:[,.–-] ?[0-9]++)*+\s*+")  # or footnotes: 1,2
_CURRENCY = "[$¢£¥₠-₿]"
_AMOUNT = re.compile(rf"({_CURRENCY}\s*+)?(?<![\d.,])\d++(?:[.,]\d{{3}})*+([.,]?)\Z")
_CURRENCY_FIRST = re.compile(rf"\s*+{_CURRENCY}(?!\s*+\d)")
_LOWERED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")
_RAISED = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")
_TAG = re.compile(
    r"""<(/?)([a-zA-Z][\w:-]{0,40}+)(?![^\s/>])
    ((?:[^<>=]++|=\s*+"[^"]*+"|=\s*+'[^']*+'|=){0,400}+)(>|\Z)""",
    re.VERBOSE,
)
# Amid other text a tag must be well formed, as in CommonMark, or be cut off by a snippet's end.
_INLINE_TAG = re.compile(
    r"""<(/?)([a-zA-Z][\w:-]{0,40}+)
    ((?:(?:\s|(?<=["']))\s?[ \t]*+[a-zA-Z_:@][\w:.-]*+
        (?:[ ]?=[ ]?(?:"[^"]*+"|'[^']*+'|[^\s"'<>][^\s<>]*+
                      |(?:["'](?:[^\s<>]*+[ ]){0,3}[^\s<>]*+)?\Z))?
    ){0,100}+\s*+/?)(>|\Z)""",
    re.VERBOSE,
)
_ANY_TAG = re.compile(r"<[^<>]*+>")
_BLANK_LINE = re.compile(r"\n[ \t\r]*+\n")
# What stands before and after a tag that a sentence is about: "put it in a <script> tag".
_WORD_BEFORE = re.compile(r"[^\W\d] \Z")
_WORDS_AFTER = re.compile(r"[.,:;)](?:\s|\Z)|(?: [^\W\d]++,?){3}| [^\W\d]++[.,:]\s")
_END_TAG = re.compile(r"</([a-zA-Z][\w:-]{0,40}+)\s*+>")
_ATTRIBUTE = re.compile(r"""\s[\w:@.-]++=["'\w/#]""")
_DECLARATION = re.compile(r"<(?:!doctype|\?xml|!\[)[^<>]*+>", re.IGNORECASE)
_AUTOLINK = re.compile(r"<(?:https?://|mailto:|[\w.+-]++@)[^\s<>]*+>")
_EXPONENT = re.compile(r"(?:<[^<>]*+>){0,3}([^<>]{1,20}+)(?:</\w+>){0,3}?</sup>")
# Snippets are often escaped twice.
_ENTITY = re.compile(r"&(?:amp;(?=#|nbsp;|quot;|amp;))?(#\d{1,7}|#[xX][\da-fA-F]{1,6}|\w{2,32});")
_PAGE_MARKUP = re.compile(r"[<&]|[ \t\r\n](?:[ \t\r\n]++|(?<! ))")
# No one writes these as a placeholder or a type, so they are tags even when nothing closes them.
_PLAINLY_TAGS = SELF_ENDING | {"b", "br", "div", "em", "hr", "mark", "span", "strong", "wbr"}
_PLAINLY_TAGS |= {"h1", "h2", "h3", "h4", "h5", "h6", "ol", "ul"}


def is_html_document(text: str) -> bool:
    """Is this a whole HTML page, rather than prose or Markdown with some tags in it?"""
    return _DOCUMENT.match(text, 0, 8192) is not None


def raised(text: str) -> str:
    """The text of a `sup` element. Digits stay raised, so that 10⁶ is never read as 106."""
    return text.translate(_RAISED) if _DIGITS.fullmatch(text) else text


def may_be_cents(text: str) -> bool:
    return len(digits := text.strip()) == 2 and digits.isdecimal()


def as_cents(before: str, digits: str, after: str) -> str:
    """Two digits set apart are cents if they end a price, as in $24⁹⁹. If not, they stay."""
    amount = _AMOUNT.search(before)
    if amount and (amount[1] or _CURRENCY_FIRST.match(after)):
        return ("" if amount[2] else ".") + digits.translate(_LOWERED)
    return digits


class TagReader:
    """Collects the edits that take tags and entities out of `source`.

    Each `read_` method is given the offset of a character and returns where to go on from.
    """

    def __init__(self, source: str, *, page: bool) -> None:
        self.source = source
        self.edits: list[Edit] = []
        self.struck: list[Span] = []
        self._page = page
        self._preformatted = False
        self._struck_from: int | None = None
        self._closers: dict[str, re.Match[str] | None] = {}

    def read_page(self, start: int = 0) -> Edited:
        """Read all of it as HTML, where line breaks in the source mean nothing."""
        while found := _PAGE_MARKUP.search(self.source, start):
            if found[0] == "<":
                start = self.read_tag(found.start())
            elif found[0] == "&":
                start = self.read_entity(found.start())
            elif self._preformatted:
                start = found.end()
            else:
                start = self.replace(*found.span(), " ")
        return Edited(self.source, self.edits)

    def replace(self, start: int, end: int, replacement: str = "") -> int:
        self.edits.append((start, end, replacement))
        return end

    def read_entity(self, start: int) -> int:
        if entity := _ENTITY.match(self.source, start):
            character = unescape(f"&{entity[1]};")
            if len(character) <= 2:
                return self.replace(start, entity.end(), character)
        return start + 1

    def read_tag(self, start: int) -> int:
        tag = (_TAG if self._page else _INLINE_TAG).match(self.source, start)
        if not tag or not (self._page or self._is_markup(tag)):
            return self._read_other_bracket(start)
        name, opens, end = tag[2].lower(), not tag[1], tag.end()
        if name in UNSHOWN and "shadowroot" not in tag[3]:
            past = self._end_of_unshown(name, tag) if opens else end
            if not self._page and self._is_mentioned(tag, past):
                return end
            return self.replace(start, past)
        if opens and name == "sup" and (exponent := _EXPONENT.match(self.source, end)):
            written = unescape(exponent[1])
            if (lifted := raised(written)) != written:
                if may_be_cents(written) and "<a" not in exponent[0]:
                    lifted = self._as_cents(start, lifted.strip(), exponent.end())
                return self.replace(start, exponent.end(), lifted)
        if name in PREFORMATTED:
            self._preformatted = opens
        elif name in STRUCK:
            self.strike(start, opens=opens)
        if name in BLOCKS:
            return self.replace(start, end, BLOCK_BREAK)
        return self.replace(start, end, "\n" if name == "br" else " " * (name in BOXES))

    def strike(self, offset: int, *, opens: bool) -> None:
        if not opens and self._struck_from is not None:
            self.struck.append((self._struck_from, offset))
        self._struck_from = offset if opens else None

    def _is_markup(self, tag: re.Match[str]) -> bool:
        """Tell `<em>` from the text of `Result<Token>`, `git add <path>` and `a<b and c>d`."""
        name, rest = tag[2], tag[3]
        if "\n" in rest and _BLANK_LINE.search(rest):
            return False  # a quotation mark that was never closed
        if _ATTRIBUTE.search(rest):
            return True  # even when a snippet ends before the tag does
        if not tag[4] or not (name.islower() or name.isupper()):
            return False  # <Directory> and </Directory> are some configuration's text
        if tag[1] or name in self._closed:
            return name in self._closed or name.lower() in _PLAINLY_TAGS
        start, end = tag.span()
        before, after = self.source[start - 1 : start], self.source[end : end + 1]
        opens_word = name.islower() and after.isalnum() and not before.isalnum()
        plain = opens_word or (name if len(name) == 1 else name.lower()) in _PLAINLY_TAGS
        return plain and rest.strip() in ("", "/")

    def _is_mentioned(self, tag: re.Match[str], past: int) -> bool:
        """Tell prose about `<script>` from a script, which would end at `past`."""
        source, (start, end) = self.source, tag.span()
        if source.find(f"<{tag[2]}", end, past) >= 0:
            return True  # the end tag belongs to a later element
        content = source[end:past].rpartition("</")[0]
        if past > end and not content.strip():
            return False
        follows_word = _WORD_BEFORE.search(source, max(0, start - 2), start) is not None
        runs_on = past == end or _BLANK_LINE.search(content) or _WORD_BEFORE.search(content[-2:])
        return bool(_WORDS_AFTER.match(source, end) or (follows_word and runs_on))

    def _as_cents(self, start: int, digits: str, end: int) -> str:
        before, after = self.source[max(0, start - 200) : start], self.source[end : end + 200]
        before, after = (unescape(_ANY_TAG.sub("", side)) for side in (before, after))
        return as_cents(before, digits, after)

    @cached_property
    def _closed(self) -> set[str]:
        return set(_END_TAG.findall(self.source))

    def _read_other_bracket(self, start: int) -> int:
        if self.source.startswith("<!--", start):
            end = self._past("-->", start + 2) or start + 4
            in_sentence = not self._page and _WORD_BEFORE.search(self.source, start - 2, start)
            if in_sentence and _BLANK_LINE.search(self.source, start, end):
                return start + 4  # as in CommonMark, it cannot outlast its paragraph
            return self.replace(start, end)
        if declaration := _DECLARATION.match(self.source, start):
            return self.replace(start, declaration.end())
        if link := _AUTOLINK.match(self.source, start):
            self.replace(start, start + 1)
            return self.replace(link.end() - 1, link.end())
        return start + 1

    def _end_of_unshown(self, name: str, tag: re.Match[str]) -> int:
        if tag[3].endswith("/"):
            return tag.end()
        if name in ("rp", "rt"):
            return self._past(r"</r[pt]>|(?=</ruby|<r[bpt]>)", tag.end()) or tag.end()
        cut_off = len(self.source) if self._page and name in ("script", "style") else tag.end()
        return self._past(rf"</{name}\s*>", tag.end()) or cut_off

    def _past(self, closer: str, start: int) -> int | None:
        """Where `closer` next ends. No text is searched twice: that would be quadratic."""
        if closer not in self._closers or (
            (last := self._closers[closer]) and last.start() < start
        ):
            self._closers[closer] = re.compile(closer, re.IGNORECASE).search(self.source, start)
        return found.end() if (found := self._closers[closer]) else None
