"""Extract the text of JSON, CSV and XML sources, such as registries and feeds."""

import json
import re
from html import unescape

from fetchbench.model import BLOCK_BREAK
from fetchbench.text.markdown import reduce_markup

_JSON_STRING_OR_COMMA = re.compile(r'"(?:[^"\\]|\\.?)*+"?|,', re.DOTALL)
_CSV_CELL_END = re.compile(r'("[^"]*+")|,')
_XML_MARKUP = re.compile(
    r"<!\[CDATA\[(?P<data>.*?)(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)"
    r"|(?P<tag><(?!!\[|!--)[^<>]*+>)(?P<more>(?:\s*+<(?!!\[|!--)[^<>]*+>)*+)|&#?\w{1,32};",
    re.DOTALL,
)


def read_json(source: str) -> str:
    """JSON as written, so that a key may quote `"limit": 100`, with its strings unescaped."""

    def readable(token: re.Match[str]) -> str:
        if token[0] == ",":
            return ", "  # [100,200] holds two numbers
        if "\\" not in token[0] and "</" not in token[0]:
            return token[0]
        try:
            return f'"{_without_html(json.loads(token[0], strict=False))}"'
        except ValueError:
            return token[0]

    return _JSON_STRING_OR_COMMA.sub(readable, source)


def read_csv(source: str) -> str:
    """CSV as written, with a space after each cell: 100,200 holds two numbers."""
    return _CSV_CELL_END.sub(lambda token: token[1] or ", ", source)


def read_xml(source: str) -> str:
    """Character data. Tags that touch part two fields; a lone tag within text is inline."""

    def readable(token: re.Match[str]) -> str:
        if token["tag"]:
            return BLOCK_BREAK if token["more"] or token["tag"].endswith("/>") else ""
        return unescape(token[0]) if token[0][0] == "&" else token["data"] or ""

    return _without_html(_XML_MARKUP.sub(readable, source))


def _without_html(text: str) -> str:
    """Feeds and APIs carry articles as escaped HTML."""
    return reduce_markup(text).text if "</" in text else text
