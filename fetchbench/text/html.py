"""Extract the text of an HTML page from its parsed tree.

Walking every node in Python costs twice the parse. So line breaks are written into the tree as
marks, the few elements that need it are rewritten in place, and the parser joins the text.
"""

import re
from collections import Counter
from collections.abc import Callable

from selectolax.lexbor import LexborHTMLParser, LexborNode

from fetchbench.text import latex, tags
from fetchbench.text.edits import Edited, Span

# The parser's time is quadratic in depth, and is a fifth of a second at this one. Browsers stop
# nesting at 512. Few pages have as many tags, so few need their depth measured.
_DEEPEST = 10_000
_TAG_NAME = re.compile(r"<!--.*?(?:-->|\Z)|<(/?)([a-zA-Z][a-zA-Z0-9-]*+)", re.DOTALL)
_TITLE = re.compile(r"<title[^<>]*+>([^<]*+)", re.IGNORECASE)
_TEMPLATE = re.compile(r"</?template(?=[\s>])", re.IGNORECASE)
# In HTML these would never end, and would swallow the page.
_EMPTY_IN_XHTML = re.compile(r"<(?:iframe|script|style|textarea|title)(?:\s[^<>]*)?/>")

# The marks are control characters, which no page shows.
_BREAK, _STRIKE, _UNSTRIKE, _CENTS = "\0", "\1", "\2", "\3"
BLOCK_MARK = _BREAK * 2
_BREAKS = re.compile(rb"\0 *+\0[\0 ]*+")
_TO_SPACES, _SPACES = bytes.maketrans(b"\t\n\r\f\v", b"     "), re.compile(b"  ++")
_STRIKES = re.compile(f"[{_STRIKE}{_UNSTRIKE}]")
_MARKED_CENTS = re.compile(rf"{_CENTS}(..)")
_AROUND = dict.fromkeys(tags.BLOCKS - {"html"}, BLOCK_MARK) | dict.fromkeys(tags.BOXES, " ")
_STYLED = re.compile(r"line-through|cents|decimal|fraction|super")


def read_html(source: str) -> tuple[str, str, list[Span]]:
    """A page's text, its title, and the spans of the text that are struck through."""
    tree = parse_html(source)
    if tree is None or tree.root is None:
        title = _TITLE.search(source)
        name = tags.TagReader(title[1], page=True).read_page().text if title else ""
        return tags.TagReader(source, page=True).read_page().text, name, []
    titles = (node for node in tree.tags("title") if node.parent and node.parent.tag != "svg")
    name = next(filter(None, map(LexborNode.text, titles)), "")
    mark_up(tree.root)
    text, struck = _without_strikes(unmarked(tree.root.text()))
    return text, name, struck


def parse_html(source: str) -> LexborHTMLParser | None:
    """The tree that a browser would build, or None if the page is nested too deeply."""
    if "/1999/xhtml" in source[:1024] or source.startswith("<?xml"):
        source = _EMPTY_IN_XHTML.sub("", source)
    markup = source.encode(errors="replace")  # which the parser needs, and is quicker to search
    if markup.count(b"<") > _DEEPEST and _is_too_deep(source):
        return None
    return LexborHTMLParser(_open_shadow_roots(source) if b"shadowroot" in markup else markup)


def _is_too_deep(source: str) -> bool:
    unclosed: Counter[str] = Counter()
    depth = 0
    for slash, written in _TAG_NAME.findall(source):
        name = written.lower()
        if name and not slash and name not in tags.VOID and name not in tags.SELF_ENDING:
            unclosed[name] += 1
            depth += 1
            if depth > _DEEPEST:
                return True
        elif slash and unclosed[name]:
            unclosed[name] -= 1
            depth -= 1
    return False


def mark_up(root: LexborNode) -> None:
    """Rewrite the tree so that `unmarked(node.text())` is what a reader sees of any node."""
    rewritten = []
    for node in root.traverse():
        name = node.tag
        if name in _AROUND:
            node.insert_before(_AROUND[name])
            node.insert_after(_AROUND[name])
        if name in _REWRITES:
            rewritten.append((name, node))
    has_formulas = any(name == "script" and _is_typesetter(node) for name, node in rewritten)
    for name, node in reversed(rewritten):  # an element's content is ready before the element
        _REWRITES[name](node)
    if has_formulas:
        _typeset(root)


def lines_of(marked: str) -> list[str]:
    """The lines of a preformatted element, with their indentation."""
    return _STRIKES.sub("", marked).split(_BREAK)


def unmarked(marked: str) -> str:
    """Marks become line breaks, and the source's own white space becomes single spaces."""
    if _CENTS in marked:
        marked = _MARKED_CENTS.sub(_cents, marked)
    # Bytes are quicker, and spare the no-break spaces that group a number's digits.
    lines = _BREAKS.sub(b"\0\0", marked.encode().translate(_TO_SPACES)).split(b"\0")
    return _SPACES.sub(b" ", b"\n".join(map(bytes.strip, lines))).decode()


def _open_shadow_roots(source: str) -> str:
    """Rename the templates that a browser shows at once, as the parser keeps templates apart."""
    shown: list[bool] = []

    def rename(tag: re.Match[str]) -> str:
        if tag[0][1] == "/":
            return "</slot" if shown and shown.pop() else tag[0]
        attributes = source[tag.end() : tag.end() + 500].partition(">")[0]
        shown.append("shadowroot" in attributes)
        return "<slot" if shown[-1] else tag[0]

    return _TEMPLATE.sub(rename, source)


def _set_text(node: LexborNode, text: str) -> None:
    while (child := node.first_child) is not None:
        child.decompose(recursive=False)
    node.insert_child(text)


def _keep_lines(node: LexborNode) -> None:
    _set_text(node, node.text().replace("\n", _BREAK))


def _strike(node: LexborNode) -> None:
    node.insert_before(_STRIKE)
    node.insert_after(_UNSTRIKE)


def _without_strikes(text: str) -> tuple[str, list[Span]]:
    if _STRIKE not in text:
        return text, []
    marks = list(_STRIKES.finditer(text))
    plain = Edited(text, [(*mark.span(), "") for mark in marks])
    opened: list[int] = []
    spans = []
    for mark in marks:
        if mark[0] == _STRIKE:
            opened.append(plain.offset_of(mark.start()))
        elif opened:
            spans.append((opened.pop(), plain.offset_of(mark.start())))
    return plain.text, sorted(spans)


def _rewrite_styled(node: LexborNode) -> None:
    """Shops strike out old prices, and raise cents, with a class or a style."""
    attributes = node.attributes
    look = f"{attributes.get('class')} {attributes.get('style')}"
    if not _STYLED.search(look):
        return
    if "line-through" in look:
        _strike(node)
    elif node.first_child == node.last_child and tags.may_be_cents(text := node.text(deep=False)):
        _set_text(node, _CENTS + text.strip())


def _raise(node: LexborNode) -> None:
    text = node.text()
    if tags.may_be_cents(text) and not _is_footnote(node):
        _set_text(node, _CENTS + tags.raised(text.strip()))
    elif (raised := tags.raised(text)) != text:
        _set_text(node, raised)


def _is_footnote(sup: LexborNode) -> bool:
    opens_link = sup.parent is not None and sup.parent.tag == "a" and sup.prev is None
    return opens_link or any(child.tag == "a" for child in sup.iter())


def _cents(marked: re.Match[str]) -> str:
    start, end = marked.span()
    before, after = marked.string[max(0, start - 200) : start], marked.string[end : end + 200]
    return tags.as_cents(before, marked[1], after)


def _remove(node: LexborNode) -> None:
    node.decompose(recursive=False)


def _rewrite_script(node: LexborNode) -> None:
    """Show a formula that is kept in a script. MathJax gives an id to those that it has drawn."""
    attributes = node.attrs
    if (attributes.get("type") or "").startswith("math/tex") and "id" not in attributes:
        node.insert_before(latex.displayed(node.text()))
    _remove(node)


def _is_typesetter(script: LexborNode) -> bool:
    address = (script.attrs.get("src") or "").lower()
    return "mathjax" in address or "katex" in address


def _typeset(root: LexborNode) -> None:
    """Do as the page's script would have done with the LaTeX in its prose."""
    for node in list(root.traverse(include_text=True)):
        text = node.text_content or ""
        is_prose = node.parent is not None and node.parent.tag not in ("code", "pre", "textarea")
        if is_prose and ("\\" in text or "$" in text):
            node.replace_with(latex.without_formulas(text))


def _rewrite_math(node: LexborNode) -> None:
    """Read MathML. KaTeX and MathJax put a drawn copy beside it, hidden from screen readers."""
    for part in reversed(list(node.traverse())):
        children = [child.text().strip() for child in part.iter()]
        if part.tag == "msup" and len(children) == 2:
            power = tags.raised(children[1])
            _set_text(part, children[0] + "^" * (power == children[1] and power.isalnum()) + power)
        elif part.tag in ("mspace", "mtd"):
            _set_text(part, f" {''.join(children)} ")
        elif part.tag == "mfrac":
            is_mixed = part.prev is not None and part.prev.tag in ("mn", "-text")  # 1½ is not 11/2
            _set_text(part, " " * is_mixed + "/".join(children))
        elif children:  # white space between elements is not shown
            _set_text(part, "".join(child.text() for child in part.iter()))
    holder = node.parent
    if holder is not None and holder.first_child == node == holder.last_child:
        for twin in (holder.prev, holder.next):
            if twin and twin.is_element_node and twin.attributes.get("aria-hidden") == "true":
                _set_text(twin, "")


_REWRITES: dict[str | None, Callable[[LexborNode], None]] = {
    **dict.fromkeys(tags.UNSHOWN, _remove),
    **dict.fromkeys(tags.PREFORMATTED, _keep_lines),
    **dict.fromkeys(tags.STRUCK, _strike),
    "br": lambda node: node.insert_after(_BREAK),
    "math": _rewrite_math,
    "script": _rewrite_script,
    "small": _rewrite_styled,
    "span": _rewrite_styled,
    "sup": _raise,
}
