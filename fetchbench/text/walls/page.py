"""Takes a short page apart into its title, lines and elements, from HTML, Markdown or text."""

import html
import re
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from fetchbench.text.extraction import extract

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser

# All in characters. A page with more text is no wall, whatever it says. Menus and footers count.
_LONGEST_WALL = 6_000
_LONGEST_MARKDOWN = 60_000  # which may be mostly link targets
_SCRIPT_OPENING = 20_000

_HTML = re.compile(
    r"[\s\ufeff]*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|!--|"
    r"(?:html|head|body|meta|title|script|style|link|noscript|iframe|div|main|section|article"
    r"|nav|header|center|form|table|span|p|h[1-6])[\s>])",
    re.IGNORECASE,
)
_IMAGE = re.compile(r"!\[[^\[\]]*\]\([^()]*\)")
_LINK = re.compile(r"\[([^\[\]]*)\]\((?:[^()]|\([^()]*\))*\)")
# Labels that fetch APIs put before the page, as front matter or as a preamble.
_PREAMBLE = re.compile(
    r"^(?:title: |markdown content:|(?:url|url source|source|published time): .*"
    r"|warning: this (?!.*captcha).*)",
    re.IGNORECASE | re.MULTILINE,
)
_FENCE = re.compile(r"^```.*?^```", re.M | re.S)
_WRAPPED = re.compile(r"\n(?<=[^\n]{59}[^\n.!?|]\n)(?=[^\W\d_])")
# Without markup, a title is known by its parts, "Reviews | Acme", or is a name: "Jobs at Acme".
_TITLE = re.compile(
    r".{1,150} [|·•–—-] \D{0,100}[^\d.!。]|[a-z.-]+\.(?:com|net|org)"
    r"|(?=[A-Z]\D{5,60}$)(?:(?:[A-Z]\S*|\S{1,3}) )*[A-Z]\S*\w"
)
_NOT_LETTERS = re.compile(r"[\W_]+")
_FRAME = (
    "nav, footer, header:not(:has(h1), main *, section *), select, "
    "[role='contentinfo'], [role='navigation'], "
    "div:is(#footer, .footer, .site-footer, #onetrust-consent-sdk)"
)


@dataclass
class ShortPage:
    lines: list[str]  # the title first, where there is one
    markup: str
    markdown_links: list[str]

    @cached_property
    def _tree(self) -> "LexborHTMLParser":
        return _parse(self.markup)

    def has(self, selector: str) -> bool:
        return bool(self.markup) and self._tree.css_first(selector) is not None

    def _texts(self, selector: str) -> list[str]:
        return [node.text() for node in self._tree.css(selector)] if self.markup else []

    @cached_property
    def title(self) -> str:
        if self.markup:
            return _tidy("".join(self._texts("head title")[:1]))
        return self.lines[0] if self.lines and _TITLE.fullmatch(self.lines[0]) else ""

    @cached_property
    def scripts(self) -> list[str]:
        """The address or the opening of each."""
        nodes = self._tree.css("script:not([type*='json'])") if self.markup else []
        return [node.attributes.get("src") or node.text()[:_SCRIPT_OPENING] for node in nodes]

    @cached_property
    def links(self) -> list[str]:
        return self._texts("a[href]") if self.markup else self.markdown_links

    @cached_property
    def body(self) -> list[str]:
        """The lines that are not in the title, menus, footer or <noscript>."""
        frame = _letters("".join(self._texts(f"{_FRAME}, noscript")))
        return [line for line in self.lines if line != self.title and _letters(line) not in frame]

    @cached_property
    def unlinked(self) -> list[str]:
        """The lines of the body that are more than links."""
        linked = _letters("".join(self.links))
        return [line for line in self.body if _letters(line) not in linked]


def short_page(text: str, markup: str) -> ShortPage | None:
    """Give None, as early as possible, if the page is too long to be a wall."""
    if not markup and _HTML.match(text):
        if _visible_length(text) > _LONGEST_WALL:
            return None
        markup, text = text, extract(text.encode(errors="replace"), "text/html; charset=utf-8").text
    if len(text) > _LONGEST_MARKDOWN or _least_length(text, markup) > _LONGEST_WALL:
        return None
    links = []
    if not markup:
        text = _FENCE.sub(lambda code: f"`{' '.join(code[0].strip('`').split())}`", text)
        text = _IMAGE.sub("", text)
        links, text = _LINK.findall(text), _LINK.sub(r"\1", text)
        text = _WRAPPED.sub(" ", _PREAMBLE.sub("", html.unescape(text)))
    lines = list(filter(None, map(_tidy, text.splitlines())))
    return ShortPage(lines, markup, links) if sum(map(len, lines)) <= _LONGEST_WALL else None


def _least_length(text: str, markup: str) -> int:
    """A quick estimate that errs low: it leaves out lines with Markdown links, and padding."""
    if markup:
        return len(text) - text.count("\n")
    return sum(len(line.strip()) for line in text.split("\n") if "](" not in line)


def _parse(markup: str) -> "LexborHTMLParser":
    from fetchbench.text.html import parse_html

    return parse_html(markup) or _parse(markup[: len(markup) // 2])  # None if it nests too deeply


def _visible_length(markup: str) -> int:
    tree = _parse(markup)
    tree.strip_tags(["script", "style", "template", "noscript", "svg", "select"])
    return len(tree.body.text(strip=True)) if tree.body else 0


def _tidy(line: str) -> str:
    line = line.replace("’", "'").replace("**", "").replace("\\", "")
    return " ".join(line.split()).strip("-#*+=|_ ")


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text)
