"""A short page, taken apart into the things that signatures look at."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from fetchbench.text.extract import extract

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser

# A page with more text than this is not a wall, whatever it says. Menus and footers count.
LONGEST_WALL = 6_000
# Markdown is mostly link targets, so this much of it may still reduce to a wall.
_LONGEST_SOURCE = 60_000
_SAFE_TO_PARSE = 20_000  # characters, however deeply they nest
_SCRIPT_PREFIX = 20_000
_PROSE_SOUGHT = 20_000
_SHORTEST_PARAGRAPH = 60

_HTML = re.compile(
    r"[\s\ufeff]*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|!--|"
    r"(?:html|head|body|meta|title|script|style|link|noscript|iframe|div|main|section|article"
    r"|nav|header|center|form|table|span|p|h[1-6])[\s>])",
    re.IGNORECASE,
)
_LINK = re.compile(r"(!?)\[([^\[\]]*)\]\((?:[^()]|\([^()]*\))*\)")
# Labels that fetch APIs put before the page, as front matter or as a preamble.
_PREAMBLE = re.compile(
    r"^(?:title: |markdown content:|(?:url|url source|source|published time): .*)", re.I | re.M
)
_NOT_PROSE = re.compile(r"[\n\[`*\\]|://")
_FENCE = re.compile(r"^```.*?^```", re.M | re.S)
_DECORATION = re.compile(r"^[-#*+=|_ ]+|[-#*=|_ ]+$|\*\*|\\(?=\W)")
# Without markup, a title is known by its parts: "Reviews | Acme".
_TITLE = re.compile(r"\D{1,150} [|·•–—-] \D{0,100}[^\d.!。]")
_WRAPPED = re.compile(r"(?<=[^\n]{60})(?<![.!?|])\n(?=[^\W\d_])")


@dataclass(frozen=True)
class Page:
    lines: tuple[str, ...]  # what a reader sees, without the title where that is known
    title: str = ""
    noscript: str = ""
    scripts: tuple[str, ...] = ()  # the address or the opening of each
    tree: "LexborHTMLParser | None" = None

    def has(self, selector: str) -> bool:
        return self.tree is not None and self.tree.css_first(selector) is not None

    def lines_outside(self, selector: str) -> Iterator[str]:
        nodes = self.tree.css(selector) if self.tree else []
        inside = _squash("".join(node.text() for node in nodes)).replace(" ", "")
        return (line for line in self.lines if line.replace(" ", "") not in inside)


def is_too_long(text: str, markup: str) -> bool:
    """Whether the length alone rules a wall out. With `markup`, the text is reduced already."""
    if markup:
        return len(text) - text.count("\n\n") > LONGEST_WALL
    return len(text) > _LONGEST_SOURCE and not _HTML.match(text)


def paragraphs_of(text: str, markup: str) -> Iterator[str]:
    """The blocks that are one line of plain prose, and so need no taking apart."""
    if markup or not _HTML.match(text):
        # The first block may be the title.
        for block in text[:_PROSE_SOUGHT].split("\n\n")[1:]:
            if len(block) >= _SHORTEST_PARAGRAPH and not _NOT_PROSE.search(block := block.strip()):
                yield block.replace("’", "'")


def short_page(text: str, markup: str) -> Page | None:
    """Take the page apart, or give None as early as possible if it is too long to be a wall."""
    if not markup and _HTML.match(text):
        if _visible_length(text) > LONGEST_WALL:
            return None
        markup, text = text, extract(text.encode(errors="replace"), "text/html; charset=utf-8").text
    for _ in range(2 if "](" in text else 0):  # an image may stand inside a link
        text = _LINK.sub(lambda link: "" if link[1] else link[2], text)
    if len(text) > LONGEST_WALL and len(_squash(text)) > LONGEST_WALL:
        return None
    lines = _lines(text)
    if markup:
        return _with_markup(lines, markup)
    return Page(lines[1:], lines[0]) if lines and _TITLE.fullmatch(lines[0]) else Page(lines)


def _parse(markup: str) -> "LexborHTMLParser":
    from selectolax.lexbor import LexborHTMLParser

    from fetchbench.text.html import is_too_deep

    if is_too_deep(markup):  # parsing takes time quadratic in depth
        markup = markup[:_SAFE_TO_PARSE]
    return LexborHTMLParser(markup.encode(errors="replace"))


def _visible_length(markup: str) -> int:
    tree = _parse(markup)
    tree.strip_tags(["script", "style", "template", "noscript", "svg", "select"])
    return len(tree.body.text(strip=True)) if tree.body else 0


def _with_markup(lines: tuple[str, ...], markup: str) -> Page:
    tree = _parse(markup)
    scripts = tuple(
        script.attributes.get("src") or script.text()[:_SCRIPT_PREFIX]
        for script in tree.css("script:not([type='application/ld+json'])")
    )
    title = _squash(" ".join(node.text() for node in tree.css("head title")[:1]))
    noscript = _squash(" ".join(node.text(separator=" ") for node in tree.css("noscript")))
    if lines[:1] == (title,):
        lines = lines[1:]
    unseen = noscript.replace(" ", "")
    seen = tuple(line for line in lines if line.replace(" ", "") not in unseen)
    return Page(seen, title, noscript[:LONGEST_WALL], scripts, tree)


def _lines(text: str) -> tuple[str, ...]:
    text = _FENCE.sub(lambda code: f"`{_squash(code[0].strip('`'))}`", text)
    text = _WRAPPED.sub(" ", _PREAMBLE.sub("", html.unescape(text)))
    lines = (_DECORATION.sub("", _squash(line)) for line in text.splitlines())
    return tuple(filter(None, lines))


def _squash(text: str) -> str:
    return " ".join(text.replace("’", "'").split())
