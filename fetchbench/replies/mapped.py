"""Reading a reply by the paths that a provider's settings give."""

from typing import Any

import msgspec

from fetchbench.replies.outcomes import NOT_JSON, failure, parse_json, settled_by_signals
from fetchbench.replies.paths import as_text, search
from fetchbench.replies.reply import RawDocument, Reply, Result
from fetchbench.store.records import Exchange
from fetchbench.text.charset import decode
from fetchbench.text.extract import is_html_document
from fetchbench.workspace.specs.mapping import MappedSpec

_ITEM_FIELDS = ("url", "title", "text")


def read_mapped(spec: MappedSpec, exchange: Exchange) -> Reply:
    body = exchange.read()
    body_is_text = spec.results is None and spec.fields.text is None
    data = NOT_JSON if body_is_text and not spec.signals else parse_json(body)
    if settled := settled_by_signals(exchange, body, data, spec.signals):
        return settled
    if body_is_text:
        return _whole_body(spec, body, exchange.headers.get("content-type"))
    if data is NOT_JSON:
        if exchange.status == 204:
            return Reply()
        return Reply(outcome="failed", reason="malformed reply: not JSON")
    reply = _ranked(spec, data) if spec.kind == "search" else _single(spec, data)
    if not any(r.text or r.url for r in reply.results) and not reply.document and _is_error(data):
        error = failure("failed", exchange, body)
        return msgspec.structs.replace(error, paths_found=reply.paths_found)
    return reply


def _is_error(data: Any) -> bool:
    """The usual ways to put an error inside a 200. Asked only of a reply with nothing in it."""
    return isinstance(data, dict) and bool(
        data.get("error")
        or data.get("errors")
        or data.get("success") is False
        or data.get("ok") is False
        or data.get("status") in ("error", "failed")
    )


def _whole_body(spec: MappedSpec, body: bytes, content_type: str | None) -> Reply:
    if spec.kind == "fetch":
        return Reply(document=RawDocument(body, content_type))
    return Reply(results=(Result(text=decode(body, content_type)),))


def _ranked(spec: MappedSpec, data: Any) -> Reply:
    items = search(spec.results or "@", data)
    if not isinstance(items, list):
        absent = Reply(paths_found={"results": False})
        if items is None:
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
    parts = [_result(spec, item, found) for item in listed if item is not None]
    text = as_text([part.graded_text for part in parts])
    if spec.kind == "fetch" and len(parts) == 1 and is_html_document(parts[0].text):
        page = RawDocument(parts[0].text.encode(), "text/html; charset=utf-8")
        return Reply(document=page, paths_found=found)
    return Reply(results=(Result(text=text),), paths_found=found)


def _result(spec: MappedSpec, item: Any, found: dict[str, bool]) -> Result:
    """An item that lacks a field keeps its rank."""
    texts = {}
    for name in _ITEM_FIELDS:
        if path := getattr(spec.fields, name):
            value = search(path, item)
            present = value is not None or (isinstance(item, dict) and path in item)
            found[f"fields.{name}"] = found.get(f"fields.{name}", False) or present
            texts[name] = as_text(value)
    return Result(
        url=texts.get("url", "").strip(), title=texts.get("title", ""), text=texts.get("text", "")
    )
