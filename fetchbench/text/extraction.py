"""Detect a page's format, and reduce it to the text on which facts are matched."""

import re
import zlib
from collections.abc import Iterable
from typing import Literal

from w3lib.encoding import html_to_unicode

from fetchbench.model import Document
from fetchbench.text.edits import Span
from fetchbench.text.markdown import reduce_with_struck
from fetchbench.text.spacing import tidy
from fetchbench.text.structured import read_csv, read_json, read_xml
from fetchbench.text.tags import is_html_document

_Format = Literal["html", "markdown", "pdf", "json", "xml", "text"]

_GZIP = b"\x1f\x8b"
_ZIP = b"PK\x03\x04"
_LARGEST_UNZIPPED = 100 * 2**20
_CONTROL = bytes(code for code in range(32) if chr(code) not in "\t\n\v\f\r\x1b")
_JSON = re.compile(r'[\s\[]*+(?:\{\s*+["}]|(?<=[\[\s])(?:"[^"]*+"|-?[\d.]++)\s*+,\s*+["\d-])')
_XML = re.compile(r"\s*+<(?:\?xml|rss\b|feed\b|urlset\b)")
_HTML_TAG = re.compile(r"</(?:p|div|td|li|h[1-6]|title|body|span|a)>|<br\b", re.IGNORECASE)
_MARKDOWN = re.compile(
    r"^(?:\#{1,6} \S.*\n\r?\n|```|\|.*\|\r?$)|\]\([h/#.]|\*\*\w[^*\n]*\*\*", re.M
)
# An escape, an entity, an inline tag, emphasis or a code span: a reply would lose these too.
_LIGHT_MARKUP = re.compile(
    r"\\[_*$\[.-]|&(?:amp|lt|gt|quot|nbsp|\#\w++);|</(?:a|b|i|em|strong|code|sup)>"
    r"|(?:\*(?<![^\s(]\*)[\w$][^*\n]{0,80}+(?<=\S)\*|_(?<![^\s(]_)[^\W_][^_\n]{0,80}+(?<=\S)_)(?!\w)"
    r"|`[^`'\n]{1,80}+`"
)
_SOURCE_CODE = re.compile(r"\.(?:c|cc|cpp|css|go|h|java|js|py|rb|rs|sh|sql|toml|ts|ya?ml)\Z")
_HEADING = re.compile(r"^# +(.+)", re.MULTILINE)
_SURROGATE = re.compile("[\ud800-\udfff]")


def extract(body: bytes, content_type: str | None = None, url: str = "") -> Document:
    """Reduce a page to blocks of text, parted by blank lines.

    The content is trusted over `content_type`, which servers often get wrong. Nothing is raised:
    an image, an archive, or a scanned or encrypted PDF gives a document with no text.
    """
    body = _unzipped(body)
    if _is_pdf(body):
        from fetchbench.text.pdf import read_pdf

        return _document("pdf", *read_pdf(body))
    source = decode(body, content_type)
    if _is_binary(source):
        return Document()
    match _sniff(source, _media_type(content_type), url):
        case "html":
            from fetchbench.text.html import read_html

            return _document("html", *read_html(source))
        case "json":
            return _document("json", _SURROGATE.sub("\ufffd", read_json(source)))
        case "csv":
            return _document("text", read_csv(source))
        case "xml":
            return _document("xml", read_xml(source))
        case "markdown":
            return _markdown_document(source)
        case _:
            return _document("text", source)


def decode(body: bytes, content_type: str | None = None) -> str:
    """A page's characters, as a browser reads them. Bytes that mean nothing become U+FFFD."""
    return html_to_unicode(content_type, body)[1]


def html_of(body: bytes, content_type: str | None = None) -> str | None:
    """The page's markup, if `extract` reads it as HTML."""
    body = _unzipped(body)
    source = "" if _is_pdf(body) else decode(body, content_type)
    is_html = not _is_binary(source) and _sniff(source, _media_type(content_type), "") == "html"
    return source if is_html else None


def is_packed(body: bytes) -> bool:
    """Whether its size says nothing of the work to read it."""
    return body.startswith(_GZIP) or _is_pdf(body)


def is_prose(body: bytes, content_type: str | None) -> bool:
    """Whether this is Markdown or plain text, which an API's label does not tell apart."""
    if is_packed(body):
        return False
    source, media_type = decode(body, content_type), _media_type(content_type)
    label = "text/markdown" if media_type in ("", "text/plain") else media_type
    return not _is_binary(source) and _sniff(source, label, "") in ("markdown", "text")


def may_hold_text(start: bytes, content_type: str | None = None) -> bool:
    """Whether `extract` could find text in a body that begins like this."""
    if start.startswith(_GZIP):
        try:
            start = zlib.decompressobj(wbits=31).decompress(start, 2048)
        except zlib.error:
            return False
    if start.startswith(_ZIP):  # which may store text, or a PDF, as it is
        return False
    return b"%PDF-" in start[:1024] or not _is_binary(decode(start, content_type))


def _media_type(content_type: str | None) -> str:
    return (content_type or "").partition(";")[0].lower()


def _is_binary(source: str) -> bool:
    head = source[:2000].encode("latin-1", "replace")
    return len(head) - len(head.translate(None, _CONTROL)) > 2 + len(head) / 50


def _unzipped(body: bytes) -> bytes:
    """Open a `.gz` file, which servers send as it is. One that is cut or too large stays shut."""
    if body.startswith(_GZIP):
        stream = zlib.decompressobj(wbits=31)
        try:
            content = stream.decompress(body, _LARGEST_UNZIPPED)
        except zlib.error:
            return b""
        return content if stream.eof else b""
    return body


def _is_pdf(body: bytes) -> bool:
    """A PDF may have junk ahead of its header. A page that only mentions the header has no end."""
    header = body.find(b"%PDF-", 0, 1024)
    return header == 0 or (header > 0 and b"%%EOF" in body[-1024:] and b"endobj" in body)


def _sniff(source: str, media_type: str, url: str) -> _Format | Literal["csv"]:
    head = source[:8192]
    if is_html_document(head):
        return "html"
    if head.lstrip().startswith(("{", "[")) and ("json" in media_type or _JSON.match(head)):
        return "json"
    if _XML.match(head) and "<html" not in head:
        return "xml"
    if "html" in media_type:
        return "markdown" if "<" not in source and _MARKDOWN.search(head) else "html"
    if "xml" in media_type:
        return "xml"
    path = re.split(r"[?#]", url, maxsplit=1)[0].lower()
    if "markdown" in media_type or path.endswith((".md", ".mdx", ".markdown")):
        return "markdown"
    if "csv" in media_type or path.endswith(".csv"):
        return "csv"
    if media_type == "text/plain" and _SOURCE_CODE.search(path):
        return "text"  # its stars and underscores are its own
    if _MARKDOWN.search(head):
        return "markdown"
    if _HTML_TAG.search(head) and (head.lstrip().startswith("<") or media_type != "text/plain"):
        return "html"
    return "markdown" if _LIGHT_MARKUP.search(source) else "text"


def _markdown_document(source: str) -> Document:
    reduced, struck = reduce_with_struck(source)
    heading = _HEADING.search(source, 0, 8192)
    title = reduce_with_struck(heading[1])[0].text if heading else ""
    spans = [(reduced.offset_of(start), reduced.offset_of(end)) for start, end in struck]
    return _document("markdown", reduced.text, title, spans)


def _document(format: _Format, text: str, title: str = "", struck: Iterable[Span] = ()) -> Document:
    tidied = tidy(text)
    spans = ((tidied.offset_of(start), tidied.offset_of(end)) for start, end in struck)
    kept = tuple((start, end) for start, end in spans if start < end)
    return Document(tidied.text, " ".join(title.split()), format, kept)
