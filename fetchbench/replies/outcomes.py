"""Whose failure? An exchange's status and error, and a provider's own signals, to an outcome."""

import json
import re
from collections.abc import Sequence
from typing import Any

import msgspec
import orjson

from fetchbench.replies.paths import as_text, search
from fetchbench.replies.reply import Reply
from fetchbench.store.records import Exchange, Outcome
from fetchbench.workspace.specs.mapping import Signal

NOT_JSON: Any = object()

_BY_ERROR: dict[str, Outcome] = {"connect": "unreachable", "setup": "setup"}
# A 403 may be a bad key or the target page's refusal, so it counts only if no call escapes it.
_BY_STATUS: dict[int, Outcome] = {
    401: "bad_key",
    402: "no_credit",
    403: "denied",
    407: "setup",
    429: "rate_limited",
}
_WORDS = {"bad_key": "bad key", "no_credit": "out of credit", "rate_limited": "rate-limited"}
_HALF_A_PAIR = re.compile("[\ud800-\udfff]")
_LONGEST_QUOTE = 160


def parse_json(body: bytes) -> Any:
    """The reply's JSON, or NOT_JSON. A snippet cut in the middle of an emoji is forgiven."""
    try:
        return orjson.loads(body)
    except orjson.JSONDecodeError:
        pass
    try:
        lenient = json.loads(
            body.decode(json.detect_encoding(body), "replace"),
            strict=False,
            parse_constant=lambda _: None,
        )
        return orjson.loads(_HALF_A_PAIR.sub("\ufffd", json.dumps(lenient, ensure_ascii=False)))
    except (ValueError, RecursionError):
        return NOT_JSON


def settled_by_signals(
    exchange: Exchange,
    body: bytes,
    data: Any,
    signals: Sequence[Signal] = (),
    target_status: float | None = None,
) -> Reply | None:
    """The reply if this exchange is an error or says "no results"; None if it is to be read."""
    if exchange.error:
        return Reply(outcome=_BY_ERROR.get(exchange.error, "failed"), reason=exchange.detail)
    status = exchange.status or 200
    for signal in signals:
        if sign := _sign_of(signal, exchange, body, data):
            return _signalled(signal, exchange, as_text(sign).encode("utf-8", "replace") or body)
    if target_status and target_status >= 400:  # a page's 401 or 429 says nothing of our account
        return Reply(outcome="failed", reason=f"the page answered HTTP {target_status:.0f}")
    if 200 <= status < 300:
        return None
    return failure(_BY_STATUS.get(status, "failed"), exchange, body)


def failure(outcome: Outcome, exchange: Exchange, body: bytes) -> Reply:
    """A reply whose reason quotes the start of what the provider said."""
    said = " ".join(body[: 4 * _LONGEST_QUOTE].decode("utf-8", "replace").split())[:_LONGEST_QUOTE]
    status = f"HTTP {exchange.status}" if exchange.status else "error"
    if exchange.status and 300 <= exchange.status < 400:
        status += ", a redirect, which is not followed"
    reason = f"{status}: {said}" if said else status
    words = _WORDS.get(outcome)
    return Reply(outcome=outcome, reason=f"{words} ({reason})" if words else reason)


def _signalled(signal: Signal, exchange: Exchange, said: bytes) -> Reply:
    if signal.means == "empty":
        return Reply()
    reply = failure(signal.means, exchange, said)
    reason = ". ".join(filter(None, (reply.reason, signal.remedy)))
    return msgspec.structs.replace(reply, reason=reason)


def _sign_of(signal: Signal, exchange: Exchange, body: bytes, data: Any) -> Any:
    """Falsy unless the signal fits. What `when` finds is usually the error's own words."""
    if signal.status and (exchange.status or 200) not in signal.status:
        return False
    if signal.contains and signal.contains.lower().encode() not in body.lower():
        return False
    if signal.starts_with and not body.lstrip().startswith(signal.starts_with.encode()):
        return False
    if signal.when is None:
        return True
    if data is NOT_JSON:  # or "!results" would take an HTML error page for an empty list
        return "header(" in signal.when and search(signal.when, None, exchange.headers)
    return search(signal.when, data, exchange.headers)
