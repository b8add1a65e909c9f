"""HTML read tag by tag, with no tree: linear in time, and every offset is kept.

This reads the tags and entities that providers leave in their text, and pages too deep to parse.
"""

import re
from functools import cached_property
from html import unescape

from fetchbench.text import tags
from fetchbench.text.edits import Edit, Edited, Span
from fetchbench.text.spacing import BLOCK

_TAG = re.compile(
    r"""<(/?)([a-zA-Z][\w:-]{0,40}+)(?![^\s/>])
    ((?:[^<>=]++|=\s*+"[^"]*+"|=\s*+'[^']*+'|=){0,400}+)(>|\Z)""",
    re.VERBOSE,
)
_END_TAG = re.compile(r"</([a-zA-Z][\w:-]{0,40}+)\s*+>")
_ATTRIBUTE = re.compile(r"""\s[\w:@.-]++=["'\w/#]""")
_DECLARATION = re.compile(r"<(?:!doctype|\?xml|!\[)[^<>]*+>", re.IGNORECASE)
_AUTOLINK = re.compile(r"<(?:https?://|mailto:|[\w.+-]++@)[^\s<>]*+>")
_EXPONENT = re.compile(r"(?:<[^<>]*+>){0,3}([^<>]{1,20}+)(?:</\w+>){0,3}?</sup>")
# Snippets are often escaped twice.
_ENTITY = re.compile(r"&(?:amp;(?=#|nbsp;|quot;|amp;))?(#\d{1,7}|#[xX][\da-fA-F]{1,6}|\w{2,32});")
_PAGE_MARKUP = re.compile(r"[<&]|[ \t\r\n](?:[ \t\r\n]++|(?<! ))")
# No one writes these as a placeholder or a type, so they are tags even when nothing closes them.
_PLAINLY_TAGS = tags.SELF_ENDING | {"b", "br", "div", "em", "hr", "mark", "span", "strong", "wbr"}
_PLAINLY_TAGS |= {"h1", "h2", "h3", "h4", "h5", "h6", "ol", "ul"}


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
        self._never_closed: set[str] = set()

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
        tag = _TAG.match(self.source, start)
        if not tag or not (self._page or self._is_markup(tag)):
            return self._read_other_bracket(start)
        name, opens, end = tag[2].lower(), not tag[1], tag.end()
        if opens and name in tags.UNSHOWN and "shadowroot" not in tag[3]:
            return self.replace(start, self._end_of_unshown(name, tag))
        if opens and name == "sup" and (exponent := _EXPONENT.match(self.source, end)):
            written = unescape(exponent[1])
            if (raised := tags.raised(written)) != written:
                return self.replace(start, exponent.end(), raised)
        if name in tags.PREFORMATTED:
            self._preformatted = opens
        elif name in tags.STRUCK:
            self.strike(start, opens=opens)
        if name in tags.BLOCKS:
            return self.replace(start, end, BLOCK)
        return self.replace(start, end, "\n" if name == "br" else " " * (name in tags.BOXES))

    def strike(self, offset: int, *, opens: bool) -> None:
        if not opens and self._struck_from is not None:
            self.struck.append((self._struck_from, offset))
        self._struck_from = offset if opens else None

    def _is_markup(self, tag: re.Match[str]) -> bool:
        """Tell `<em>` from the text of `Result<Token>`, `git add <path>` and `a<b and c>d`."""
        name, rest = tag[2], tag[3]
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

    @cached_property
    def _closed(self) -> set[str]:
        return set(_END_TAG.findall(self.source))

    def _read_other_bracket(self, start: int) -> int:
        if self.source.startswith("<!--", start):
            return self.replace(start, self._past("-->", start + 2) or start + 4)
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
        """Where `closer` next ends. A fruitless search is not repeated: that would be quadratic."""
        if closer not in self._never_closed:
            if found := re.compile(closer, re.IGNORECASE).search(self.source, start):
                return found.end()
            self._never_closed.add(closer)
        return None
