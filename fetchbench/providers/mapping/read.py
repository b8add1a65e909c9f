"""Reading a reply by the paths that a provider's settings give."""

import base64
from typing import Any

import msgspec

from fetchbench.model import BLOCK_BREAK
from fetchbench.providers.citations import cited_urls, without_citations, without_reasoning
from fetchbench.providers.failures import failure, settled_by_signals
from fetchbench.providers.mapping.events import read_stream
from fetchbench.providers.mapping.paths import as_text, search
from fetchbench.providers.mapping.spec import MappedSpec
from fetchbench.providers.payloads import NOT_JSON, as_cost, as_number, parse_json
from fetchbench.providers.reply import RawDocument, Reply, Result
from fetchbench.store.records import Exchange
from fetchbench.text import decode, is_html_document, is_prose
from fetchbench.urls import is_web_url

_ITEM_FIELDS = {name: f"fields.{name}" for name in ("url", "title", "text")}  # and their settings


def read_mapped(spec: MappedSpec, exchange: Exchange) -> Reply:
    body = exchange.read()
    data = read_stream(body, spec.stream) if spec.stream else parse_json(body)

    def at(path: str | None) -> Any:
        return path and search(path, None if data is NOT_JSON else data, exchange.headers)

    target_status = as_number(at(spec.target_status))
    settled = settled_by_signals(exchange, body, data, spec.signals, target_status)
    reply = settled or _content(spec, exchange, body, data)
    cost, cached = as_cost(at(spec.cost)), at(spec.cached)
    if cost is None:
        cost = as_cost(at(spec.credits), each=spec.credit_price)
    reply = msgspec.structs.replace(
        reply, cost=cost, cached=None if cached is None else bool(cached)
    )
    if spec.kind in ("answer", "docs") and reply.results:
        return _citations_apart(reply, as_text(at(spec.citations)), docs=spec.kind == "docs")
    return reply


def _citations_apart(reply: Reply, listed: str, *, docs: bool) -> Reply:
    returned = reply.results[0].text
    text = returned if docs else without_reasoning(returned)
    urls = [*filter(None, listed.split(BLOCK_BREAK)), *cited_urls(text)]
    answer = Result(text=without_citations(text, docs=docs, numbered=bool(listed)))
    cited = tuple(dict.fromkeys(urls))
    return msgspec.structs.replace(reply, results=(answer,), citations=cited, as_returned=returned)


def _content(spec: MappedSpec, exchange: Exchange, body: bytes, data: Any) -> Reply:
    text_is_whole = not spec.fields.text or (spec.fields.text == "@" and data is NOT_JSON)
    if text_is_whole and not (spec.results or spec.fields.base64):
        whole = _whole_body(spec, body, exchange.headers.get("content-type"))
        return _unless_about_the_account(whole, exchange, body) if is_error(data) else whole
    if data is NOT_JSON:
        if exchange.status == 204:
            return Reply()
        malformed = Reply(outcome="failed", reason="malformed reply: not JSON")
        return _unless_about_the_account(malformed, exchange, body)
    reply = _ranked(spec, data) if spec.kind == "search" else _single(spec, data)
    if reply.document or any(result.text or result.url for result in reply.results):
        return reply
    if not is_error(data):
        said = as_text(search("message || detail", data))
        return _unless_about_the_account(reply, exchange, said.encode()) if said else reply
    error = failure("failed", exchange, body)
    # It may be a user's paths that are wrong, but a preset's are known.
    return msgspec.structs.replace(error, paths_found={} if spec.use else reply.paths_found)


def _unless_about_the_account(reply: Reply, exchange: Exchange, said: bytes) -> Reply:
    """A bad key or an empty account may be told in a 200, with nothing to mark it as an error."""
    fault = failure("failed", exchange, said)
    return fault if fault.outcome in ("bad_key", "no_credit") else reply


def is_error(data: Any) -> bool:
    """The usual ways to put an error inside a 200. Asked only of a reply with nothing in it."""
    return isinstance(data, dict) and bool(
        data.get("error")
        or data.get("errors")
        or data.get("success") is False
        or data.get("ok") is False
        or data.get("status") in ("error", "failed")
    )


def _whole_body(spec: MappedSpec, body: bytes, content_type: str | None) -> Reply:
    if spec.kind == "fetch" and not is_prose(body, content_type):
        return Reply(document=RawDocument(body, content_type))
    return Reply(results=(Result(text=decode(body, content_type)),))


def _ranked(spec: MappedSpec, data: Any) -> Reply:
    items = search(spec.results or "@", data)
    if not isinstance(items, list):
        absent = Reply(paths_found={"results": False})
        if items is None and not spec.use:  # a preset's signals know its vendor's empty reply
            return absent
        return msgspec.structs.replace(
            absent, outcome="failed", reason="malformed reply: the results are not a list"
        )
    found = {"results": True}
    results = tuple(_result(spec, item, found) for item in items)
    return Reply(results=results, paths_found=found)


def _single(spec: MappedSpec, data: Any) -> Reply:
    """A fetch or an answer: one text, which a list of items makes up together."""
    found: dict[str, bool] = {}
    items = search(spec.results, data) if spec.results else data
    if spec.results:
        found["results"] = items is not None
    listed = items if spec.results and isinstance(items, list) else [items]
    if spec.fields.base64 and listed:
        encoded = search(spec.fields.base64, listed[0])
        found["fields.text"] = isinstance(encoded, str)
        if encoded:
            return _decoded(as_text(encoded), found)
    parts = [_result(spec, item, found) for item in listed if item is not None]
    text = as_text([part.graded_text for part in parts])
    if spec.kind == "fetch" and len(parts) == 1 and is_html_document(parts[0].text):
        page = RawDocument(parts[0].text.encode(), "text/html; charset=utf-8")
        return Reply(document=page, paths_found=found)
    return Reply(results=(Result(text=text),), paths_found=found)


def _decoded(encoded: str, found: dict[str, bool]) -> Reply:
    try:  # in either alphabet, wrapped or not, padded or not
        body = base64.b64decode(f"{encoded}==", altchars=b"-_")
    except ValueError:
        return Reply(outcome="failed", reason="malformed reply: the page is not base64")
    return Reply(document=RawDocument(body), paths_found=found)


def _result(spec: MappedSpec, item: Any, found: dict[str, bool]) -> Result:
    """An item that lacks a field keeps its rank. One that is only a URL needs no path."""
    if (
        spec.kind == "search"
        and isinstance(item, str)
        and spec.fields.text != "@"
        and is_web_url(item)
    ):
        found.update({"fields.url": True, "fields.text": found.get("fields.text", False)})
        return Result(url=item.strip())
    texts: dict[str, Any] = {}
    for name, setting in _ITEM_FIELDS.items():
        if path := getattr(spec.fields, name):
            texts[name] = as_text(value := search(path, item))
            if not found.get(setting):
                found[setting] = value is not None or (isinstance(item, dict) and path in item)
    if path := spec.fields.published:
        texts["published"] = as_text(search(path, item))
    return Result(url=texts.pop("url", "").strip(), **texts)
