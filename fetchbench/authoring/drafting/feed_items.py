"""Reading a JSON, RSS or Atom feed into items, and filling a feed's templates from one."""

import contextlib
import io
import json
import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

import feedparser
import jmespath
from jmespath.exceptions import JMESPathError
from jmespath.functions import Functions, signature

from fetchbench.authoring.words import printable
from fetchbench.errors import InputError
from fetchbench.text import decode
from fetchbench.workspace.feeds import FeedSpec

# Braces may stand within the quotes of an expression, as in a regular expression.
_EXPRESSION = re.compile(r"""\{((?:'[^']*'|"[^"]*"|`[^`]*`|[^{}'"`])+)\}""")
_XML_PATH = re.compile(r"^(?:rss\.)?(?:channel\.|feed\.)?(?:items?|entry)\b")
_FIRST_MILLISECOND_TIME = 10**11


class _Functions(Functions):
    """What JMESPath lacks for feeds."""

    @signature({"types": ["string", "null"]}, {"types": ["string"]})
    def _func_match(self, text: str | None, regex: str) -> str | None:
        found = re.search(regex, text or "")
        return found[1 if found.re.groups else 0] if found else None

    @signature({"types": ["object", "null"]}, {"types": ["string", "null"]})
    def _func_get(self, table: Mapping[str | None, Any] | None, name: str | None) -> Any:
        return (table or {}).get(name)


_OPTIONS = jmespath.Options(custom_functions=_Functions())


class _Decimal(float):
    """A number as the feed wrote it: version 3.10 is not 3.1."""

    def __init__(self, written: str) -> None:
        self._written = written

    def __str__(self) -> str:
        return self._written


def check_expressions(spec: FeedSpec) -> Iterator[str]:
    templates = (spec.question, spec.source, *spec.facts, *spec.stale, spec.event_date or "")
    for expression in (*_EXPRESSION.findall("\n".join(templates)), spec.items or "@"):
        try:
            jmespath.compile(expression)
        except JMESPathError:
            yield f'"{expression}" is not JMESPath. Put "quotes" round a name that has a hyphen.'


def items_of(spec: FeedSpec, body: bytes) -> list[dict[str, Any]]:
    """Each item also has `root`, the whole document."""
    try:
        document, path = json.loads(decode(body), parse_float=_Decimal), spec.items or "@"
    except (ValueError, RecursionError):
        document = _rss_or_atom(body)
        path = _XML_PATH.sub("entries", spec.items or "entries")
    found = _search(path, document)
    if found is None or (isinstance(found, dict) and not spec.items and not spec.names):
        names = ", ".join(list(document)[:12]) if isinstance(document, dict) else ""
        cause = f'items = "{path}" matches nothing' if spec.items else '"items" is missing'
        raise InputError(f"{cause}. Give the path to the list. The feed has: {names or 'a list'}.")
    items = found if isinstance(found, list) else [found]
    return [{"root": document} | (i if isinstance(i, dict) else {"value": i}) for i in items]


def fill(template: str, item: Mapping[str, Any]) -> str:
    """Raises KeyError, with the expression, if the item has no plain value for one."""

    def value(found: re.Match[str]) -> str:
        result = _search(found[1], item)
        text = printable(str(result))
        if result is None or isinstance(result, list | dict | bool) or not text:
            raise KeyError(found[0])
        return text

    return _EXPRESSION.sub(value, template).strip()


def fill_list(template: str, item: Mapping[str, Any]) -> list[str]:
    """A template that is one expression may give a list of values. One that gives none is []."""
    whole = _EXPRESSION.fullmatch(template)
    if whole and isinstance(values := _search(whole[1], item), list):
        return [text for value in values for text in fill_list("{value}", {"value": value})]
    try:
        return list(filter(None, [fill(template, item)]))
    except KeyError:
        return []


def moment_in(text: str) -> datetime | None:
    """From ISO 8601, the dates of email and RSS, or Unix time."""
    with contextlib.suppress(ValueError, OverflowError, OSError):
        if re.fullmatch(r"\d{9,}(\.\d+)?", text):
            seconds = float(text) / (1000 if float(text) >= _FIRST_MILLISECOND_TIME else 1)
            return datetime.fromtimestamp(seconds, UTC)
    for read in (datetime.fromisoformat, parsedate_to_datetime, _written_day):
        with contextlib.suppress(ValueError):
            moment = read(text)
            return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None


def _written_day(text: str) -> datetime:
    return parsedate_to_datetime(f"{text.replace(',', '')} 00:00")


def _search(expression: str, value: Any) -> Any:
    try:
        return jmespath.search(expression, value, _OPTIONS)
    except (JMESPathError, re.error, TypeError) as error:
        said = str(error).split(", invalid type")[0][:120]  # which goes on to quote the feed
        raise InputError(f'"{expression}" cannot be worked out ({said}). Mend it.') from None


def _rss_or_atom(body: bytes) -> dict[str, Any]:
    """RSS and Atom have one shape here. Each entry also answers to the names in its XML."""
    parsed = feedparser.parse(io.BytesIO(body))  # given bytes, it would try them as a file's name
    if not parsed.get("version"):
        raise InputError('the reply is not JSON, RSS or Atom. Check "url".')
    entries = [dict(entry) for entry in parsed.entries]
    for entry in entries:
        day = entry.setdefault("published", entry.get("updated"))
        entry |= {"pubDate": day, "description": entry.get("summary"), "guid": entry.get("id")}
    return {"feed": dict(parsed.feed), "entries": entries}
