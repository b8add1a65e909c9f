"""Reading what an MCP tool returned."""

from collections.abc import Sequence
from typing import Any

import orjson
from msgspec.structs import replace

from fetchbench.providers.failures import complaint
from fetchbench.providers.mapping.events import data_lines
from fetchbench.providers.mapping.paths import as_text, leaves, search
from fetchbench.providers.mapping.read import read_mapped
from fetchbench.providers.mcp.spec import McpSpec
from fetchbench.providers.payloads import NOT_JSON, parse_json
from fetchbench.providers.reply import Reply
from fetchbench.store.blobs import Blob
from fetchbench.store.records import Exchange
from fetchbench.text import is_html_document

_TEXTS = "content[].[text, resource.text][]"


def read_mcp(spec: McpSpec, exchanges: Sequence[Exchange], _: object) -> Reply:
    exchange = exchanges[-1]
    if exchange.error or (exchange.status or 200) >= 300:
        return read_mapped(spec, exchange)
    response = _response_in(exchange.read())
    if isinstance(error := response.get("error"), dict):
        said = as_text(error.get("message"))
        return complaint(spec.signals, "MCP error", said, said.encode(), response)
    if not isinstance(result := response.get("result"), dict):
        return Reply(outcome="failed", reason="malformed reply: not an MCP result")
    if "content" not in result and "structuredContent" not in result:
        return Reply(outcome="failed", reason="malformed reply: the result has no content")
    text, structured = as_text(search(_TEXTS, result)), result.get("structuredContent")
    if result.get("isError"):
        data = structured or parse_json(text.encode())
        return complaint(spec.signals, "tool error", text, text.encode(), data)
    if spec.is_unmapped and text and parse_json(text.encode()) != structured:
        text, structured = _with_page(text, structured), None
    if structured is None or _only_wraps_text(structured) or (spec.is_unmapped and text):
        if not text.strip():
            return Reply()
        body, kind = text.encode(), "text/plain; charset=utf-8"
    else:
        body, kind = orjson.dumps(structured), "application/json"
    unwrapped = replace(exchange, status=None, headers={"content-type": kind}, body=Blob(body))
    return read_mapped(spec, unwrapped)


def _with_page(text: str, structured: Any) -> str:
    """`text` may only sum up what `structured` holds. Ids, URLs and codes there are not prose."""
    prose = [
        value
        for value in leaves(structured)
        if isinstance(value, str) and (" " in value or not value.isascii()) and value not in text
    ]
    if sum(map(len, prose)) <= len(text):
        return as_text([text, *prose])
    longest = max(prose, key=len)
    return longest if is_html_document(longest) else as_text(prose)


def _response_in(body: bytes) -> dict[str, Any]:
    """The JSON-RPC response: the whole body, or the last event of a stream that holds one."""
    messages = [parse_json(body)]
    if messages[0] is NOT_JSON:
        messages = [parse_json(b"\n".join(lines)) for lines in data_lines(body)]
    responses = [m for m in messages if isinstance(m, dict) and m.keys() & {"result", "error"}]
    return responses[-1] if responses else {}


def _only_wraps_text(structured: Any) -> bool:
    """The Python SDK repeats a tool's text as {"result": text}."""
    wrapped = structured.get("result") if isinstance(structured, dict) else None
    return isinstance(wrapped, str) and len(structured) == 1
