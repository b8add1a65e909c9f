"""An answer without its citations, whose numbers and titles could match a fact by accident."""

import re
from collections.abc import Iterator

from fetchbench.text.edits import Span

_CODE = re.compile(r"(```.*?(?:```|\Z)|`[^`\n]++`)", re.DOTALL)
_URL = re.compile(r"https?://(?:[^\s<>\"'`()\[\]]|\([^\s()]*+\))++")
# A URL in quotes is a value, such as an endpoint, and not a pointer to evidence.
_BARE_URL = re.compile(rf"{_CODE.pattern}|(?<![\"'])(?P<url>{_URL.pattern})", re.DOTALL)

_TARGET = r"\((?:https?:|www\.|[/#<])(?:[^()\n]|\([^()\n]*+\))*+\)"
_LINK = rf"\[(?:[^\[\]\n]|\[[^\[\]\n]*+\])*+\]{_TARGET}"
_NUMBER = r"(?:\^|(?:web|page|news|source|ref|doc|cite|citation)[: _] ?)?[1-9]\d{0,2}"
_NUMBERS = rf"{_NUMBER}(?: ?[,;–-] ?{_NUMBER})*+"
_MARKER = rf"(?:\[\[{_NUMBERS}\]\]|\\?\[{_NUMBERS}\\?\]|\[\^[\w-]++\])(?:{_TARGET})?"
_LABEL = r"(?:sources?|references?|citations?|footnotes|works cited|bibliography)"

_TAGS = re.compile(
    r"<(citations?|usage|sources|references|enum_item)(?:\s[^<>]*+)?(?<!/)>"
    r"(?:(?!<\1[\s>]).)*?</\1>"
    r"|<(?:citation|usage)>\s*+\{[^<]*+\Z|\ue200[^\ue200\ue201]*+\ue201",
    re.DOTALL | re.IGNORECASE,
)
_ASIDES = (
    rf"\((?:{_LINK}[,; ]*+)++\)"  # ([Pricing](https://...))
    rf"|\({_LABEL}:(?:{_LINK}|[^()\n])*+\)|\[{_LABEL}:[^\[\]\n]*+\](?:{_TARGET})?"
    r"|【[^【】\n]*†[^【】\n]*+】|【\d++(?:[,:] ?\d++)*+】"
    rf"|<sup>(?:{_MARKER})++</sup>"
)
_IN_PROSE = re.compile(rf"[ \t]?(?:{_ASIDES}|{_MARKER})", re.IGNORECASE)
# In documentation, argv[1] and [3, 4] are more often code than citations.
_IN_DOCS = re.compile(
    rf"[ \t]?(?:{_ASIDES})|(?:(?<![=:,]) |(?<=[.!?]))(?:(?!\[\d++,){_MARKER})++", re.IGNORECASE
)
_ANY_LINK = re.compile(rf"\[((?:[^\[\]\n]|\[[^\[\]\n]*+\])*+)\]{_TARGET}")

_HEADING = re.compile(
    rf"[#>*_ \t]*+{_LABEL}(?: used| consulted| cited)?[*_ ]*+(?::[*_ ]*+(?P<rest>.*))?", re.I
)
_ITEM = re.compile(r"\s*+(?:[-*•+]\s|\d++[.)]\s|\[\^?\d++\])")
_DEFINITION = re.compile(
    r"\s*+(?:[-*] )?(?:\[\^[\w-]++\]:|\[[^\]]++\]: *<?https?://|\[\d++\][: ].*https?://)"
)
_CLOSING_SOURCE = re.compile(rf"(?<=[.!?]) [*_]*+{_LABEL}[*_]*+:(?=.*(?:https?://|\[\d))", re.I)
_POINTS_AWAY = re.compile(r"https?://|\[\^?\d|\]\(|\w\.(?:com|org|net|io|dev|gov|edu)\b|\w\.\w++/")


def without_citations(text: str, *, docs: bool = False) -> str:
    """No markers, link targets, citation tags or source lists. Code is left as it is."""
    inline = _IN_DOCS if docs else _IN_PROSE
    untagged = _TAGS.sub(lambda tag: tag[0] if _is_code(tag, docs) else "", text)
    pieces = _CODE.split("\n".join(_without_source_lines(untagged.split("\n"))))
    pieces[::2] = [_ANY_LINK.sub(r"\1", inline.sub("", prose)) for prose in pieces[::2]]
    return "".join(pieces).strip()


def cited_urls(text: str) -> list[str]:
    return [text[start:end].rstrip(".,;:!?*") for start, end in url_spans(text)]


def url_spans(text: str) -> list[Span]:
    """The URLs that stand outside code and quotes."""
    return [found.span() for found in _BARE_URL.finditer(text) if found["url"]]


def _is_code(tag: re.Match[str], docs: bool) -> bool:
    """A Maven file has <sources> too. A vendor's own tag holds JSON, wherever it falls."""
    if re.match(r"<\w+>\s*\{|\ue200", tag[0]):
        return False
    return docs or tag.string.count("`", 0, tag.start()) % 2 == 1


def _without_source_lines(lines: list[str]) -> Iterator[str]:
    at, fenced, begun = 0, False, False
    while at < len(lines):
        line = lines[at]
        fenced ^= line.count("```") % 2 == 1
        if not fenced and (length := _source_list_length(lines, at, begun)):
            at += length
            yield ""
            continue
        closing = None if fenced else _CLOSING_SOURCE.search(line)
        yield line[: closing.start()] if closing else line
        at, begun = at + 1, begun or bool(line.strip())


def _source_list_length(lines: list[str], start: int, begun: bool) -> int:
    """How many lines from here name sources. "Sources: Kafka and S3" is an answer, and stays."""
    if _DEFINITION.match(lines[start]):
        return 1
    if not (heading := _HEADING.fullmatch(lines[start].rstrip())):
        return 0
    if heading["rest"]:
        return 1 if _POINTS_AWAY.search(heading["rest"]) else 0
    end = start + 1
    while end < len(lines) and _continues_list(lines[end], lines[end - 1]):
        end += 1
    listed = lines[start + 1 : end]
    closes_the_answer = begun and end == len(lines)
    is_list = closes_the_answer or any(map(_POINTS_AWAY.search, listed))
    return end - start if is_list else 0


def _continues_list(line: str, previous: str) -> bool:
    if not line.strip() or line[0] in " \t" or _ITEM.match(line):
        return True
    return bool(_URL.match(line) or _ANY_LINK.match(line) or (previous and _URL.search(line)))
