"""Reading what a local command printed, or what an MCP tool returned."""

import re
from typing import Any

import msgspec
import orjson

from fetchbench.replies.mapped import read_mapped
from fetchbench.replies.outcomes import NOT_JSON, parse_json, settled_by_signals
from fetchbench.replies.paths import as_text, search
from fetchbench.replies.reply import Reply
from fetchbench.store.blobs import Blob
from fetchbench.store.records import Exchange
from fetchbench.workspace.specs.command import ToolSpec
from fetchbench.workspace.specs.mapping import Signal
from fetchbench.workspace.specs.mcp import McpSpec

_TEXTS = "content[].[text, resource.text][]"
_LONGEST_QUOTE = 160


def read_tool(spec: ToolSpec, exchange: Exchange) -> Reply:
    if exchange.error or (exchange.status or 200) >= 300:
        return read_mapped(spec, exchange)
    return (_read_result if isinstance(spec, McpSpec) else _read_output)(spec, exchange)


def _read_output(spec: ToolSpec, exchange: Exchange) -> Reply:
    if (code := exchange.headers.get("exit-code", "0")) == "0":
        return read_mapped(spec, exchange) if exchange.read().strip() else Reply()
    stderr, stdout = exchange.headers.get("stderr", ""), exchange.read()
    said = stderr.rpartition("\n")[2] or stdout[: 4 * _LONGEST_QUOTE].decode("utf-8", "replace")
    searched = stderr.encode() + b"\n" + stdout
    return _complaint(spec.signals, f"exit code {code}", said, searched, parse_json(stdout))


def _read_result(spec: ToolSpec, exchange: Exchange) -> Reply:
    response = _response_in(exchange.read())
    if isinstance(error := response.get("error"), dict):
        said = as_text(error.get("message"))
        return _complaint(spec.signals, "MCP error", said, said.encode(), response)
    if not isinstance(result := response.get("result"), dict):
        return Reply(outcome="failed", reason="malformed reply: not an MCP result")
    if "content" not in result and "structuredContent" not in result:
        return Reply(outcome="failed", reason="malformed reply: the result has no content")
    text, structured = as_text(search(_TEXTS, result)), result.get("structuredContent")
    if result.get("isError"):
        data = structured or parse_json(text.encode())
        return _complaint(spec.signals, "tool error", text, text.encode(), data)
    if structured is None or _only_wraps_text(structured) or (spec.is_unmapped and text):
        if not text.strip():
            return Reply()
        body, kind = text.encode(), "text/plain; charset=utf-8"
    else:
        body, kind = orjson.dumps(structured), "application/json"
    content = {"body": Blob(body), "headers": {"content-type": kind}, "status": None}
    return read_mapped(spec, msgspec.structs.replace(exchange, **content))


def _response_in(body: bytes) -> dict[str, Any]:
    """The JSON-RPC response: the whole body, or the last event of a stream that holds one."""
    messages = [parse_json(body)]
    if messages[0] is NOT_JSON:
        events = re.sub(rb"\r\n?", b"\n", body).split(b"\n\n")
        messages = [parse_json(b"\n".join(re.findall(rb"(?m)^data:(.*)", e))) for e in events]
    responses = [m for m in messages if isinstance(m, dict) and m.keys() & {"result", "error"}]
    return responses[-1] if responses else {}


def _only_wraps_text(structured: Any) -> bool:
    """The Python SDK repeats a tool's text as {"result": text}."""
    wrapped = structured.get("result") if isinstance(structured, dict) else None
    return isinstance(wrapped, str) and len(structured) == 1


def _complaint(
    signals: tuple[Signal, ...], what: str, said: str, searched: bytes, data: Any
) -> Reply:
    """A failed call, unless one of the provider's signals gives it another meaning."""
    signalled = settled_by_signals(Exchange(method="", url=""), searched, data, signals)
    if signalled:
        return signalled
    quoted = " ".join(said[: 4 * _LONGEST_QUOTE].split())[:_LONGEST_QUOTE]
    return Reply(outcome="failed", reason=f"{what}: {quoted}" if quoted else what)
