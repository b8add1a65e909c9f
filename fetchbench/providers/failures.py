"""Decides whose failure a call is. docs/scoring.md gives the rule as a table.

A failure that is the provider's scores zero. One that is ours has an outcome in `HALTING`, or is
found by `shared_fault`: it gives no score, and resuming makes the call again.
"""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from msgspec.structs import replace

from fetchbench.providers.mapping.paths import as_text, search
from fetchbench.providers.mapping.spec import Signal
from fetchbench.providers.payloads import NOT_JSON
from fetchbench.providers.reply import Reply
from fetchbench.providers.spec import Spec
from fetchbench.store.records import HALTING, Exchange, Outcome

HANDFUL = 6  # this many calls that end alike are no chance
UNBILLED: tuple[Outcome, ...] = ("rate_limited", "bad_key", "no_credit", "setup", "unreachable")

_OURS_BY_ERROR: dict[str, Outcome] = {"setup": "setup", "interrupted": "interrupted"}
_BY_ERROR: dict[str, Outcome] = {**_OURS_BY_ERROR, "connect": "unreachable"}
# A 403 may be a bad key or the target page's refusal, so it counts only if no call escapes it.
_BY_STATUS: dict[int, Outcome] = {
    401: "bad_key",
    402: "no_credit",
    403: "denied",
    407: "setup",
    429: "rate_limited",
}
# What an error says when it is about our account, whatever its status.
_BY_WORDS: dict[Outcome, re.Pattern[str]] = {
    "bad_key": re.compile(
        r"(?:invalid|incorrect|missing|expired|revoked)[ _]api[ _-]?(?:key|token)"
        r"|api[ _-]?(?:key|token) (?:is |has )?(?:invalid|not valid|missing|expired|revoked)"
    ),
    "no_credit": re.compile(
        r"(?:insufficient|not enough|out of|no more)[ _](?:api )?(?:credit|fund|balance|quota)"
        r"|(?:credits?|balance|quota)[ _](?:is |are )?(?:too low|exhausted|depleted|exceeded)"
        r"|out of (?:searches|requests|calls)|payment required|(?:monthly|daily|usage|spend) limit"
        r"|exceed\w* your [\w' ]{0,30}quota|account (?:\w+ ){0,2}(?:suspended|disabled)"
    ),
    "rate_limited": re.compile(r"rate[ _-]?limit[ _](?:exceeded|reached)"),
}
_ABOUT_A_SITE = re.compile(r"(?<![a-z])(?:upstream|target|(?:web ?)?site|origin)(?![a-z])")
_WORDING = {"bad_key": "bad key", "no_credit": "out of credit", "rate_limited": "rate-limited"}
_REMEDIES = {
    **dict.fromkeys((301, 302, 303, 307, 308), "Check its url"),
    403: "Check its key and plan",
    **dict.fromkeys((404, 405), "Check its url and method, and any model's name"),
}
_WRONG_REQUEST = (400, 404, 405, 422)
_LONGEST_QUOTE = 160
_LONGEST_ERROR = 2000  # anything longer is a page that was passed on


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
        if sign := _matched_by(signal, exchange, body, data):
            return _signalled(signal, exchange, as_text(sign).encode("utf-8", "replace") or body)
    if target_status and target_status >= 400:  # a page's 401 or 429 says nothing of our account
        reason = f"the page answered HTTP {target_status:.0f}"
        return Reply(outcome="failed", reason=reason, signalled=True)
    if 200 <= status < 300:
        return None
    return failure(_BY_STATUS.get(status, "failed"), exchange, body)


def failure(outcome: Outcome, exchange: Exchange, body: bytes) -> Reply:
    """A reply whose reason quotes the start of what the provider said."""
    if outcome in ("failed", "denied"):
        outcome = _account_fault(exchange, body) or outcome
    return _reply_quoting(outcome, exchange, body)


def local_failure(exchange: Exchange) -> Reply:
    """A reader or a program of ours has no account, and no service that it must reach."""
    return Reply(outcome=_OURS_BY_ERROR.get(exchange.error or "", "failed"), reason=exchange.detail)


def complaint(
    signals: Sequence[Signal], what: str, said: str | bytes, searched: bytes, data: Any
) -> Reply:
    """An error with no HTTP status is a failed call, unless a signal gives it another meaning."""
    if signalled := settled_by_signals(Exchange(via="note"), searched, data, signals):
        return signalled
    quoted = brief(said)
    return Reply(outcome="failed", reason=f"{what}: {quoted}" if quoted else what)


def brief(said: str | bytes) -> str:
    """The start of a message, on one line."""
    start = said[: 4 * _LONGEST_QUOTE]  # the rest may be megabytes
    text = start if isinstance(start, str) else start.decode("utf-8", "replace")
    return " ".join(text.split())[:_LONGEST_QUOTE]


def may_be_ours(spec: Spec, last: Exchange) -> bool:
    """Whether a suspension, or the loss of our network, could explain how this call ended."""
    unanswered = ("timeout", "dropped", *(["connect"] if spec.reads_pages_itself else []))
    return last.error in unanswered and not spec.supplied


def may_be_the_sites(spec: Spec, exchanges: Sequence[Exchange], reply: Reply) -> bool:
    """A fetch API may pass on a site's 401, 402 or 429, which then looks like our account's."""
    if spec.kind != "fetch" or reply.outcome not in _WORDING or reply.signalled or not exchanges:
        return False
    last = exchanges[-1]
    if last.status not in (401, 402, 429):
        return False
    return _account_fault(last, last.read()) in (None, "rate_limited")


def blames_a_site(exchange: Exchange) -> bool:
    said = exchange.read()[:_LONGEST_ERROR].decode("utf-8", "replace").lower()
    return bool(_ABOUT_A_SITE.search(re.sub(r"https?:\S+|<[^>]*>", "", said)))


def sites_refusal(last: Exchange) -> Exchange:
    """The note that ends such a call, once it is known to be one failed page."""
    said = _reply_quoting("failed", last, last.read()).reason
    return Exchange(via="note", error="refused", detail=f"the page was refused ({said})")


def shared_fault(
    name: str, spec: Spec, calls: Iterable[tuple[Sequence[Exchange], Reply, bool]]
) -> str | None:
    """Why these calls are no measure of the provider: it refused them all, so we asked wrongly.

    Each call comes with whether its page was chosen for refusing bots.
    """
    if spec.supplied or spec.reads_pages_itself:
        return None
    by_status: list[tuple[int, str]] = []
    in_words: list[str] = []
    messages, total = set[str](), 0
    for exchanges, reply, refusal_expected in calls:
        if reply.outcome in HALTING or not exchanges:
            continue
        last, total = exchanges[-1], total + 1
        status = last.status or 200
        # Most presets call any error inside a 200 a failure, which only a page's may rightly be.
        is_api_error = last.status == 200 and spec.kind in ("search", "answer")
        is_final = (reply.signalled and not is_api_error) or last.error == "refused"
        if reply.outcome not in ("failed", "denied") or is_final:
            return None
        if last.error or status == 408 or status >= 500:
            continue  # the provider's own trouble, which says nothing of the request
        if status < 300 and reply.trajectory and reply.trajectory.steps:
            return None  # an agent that worked, and then failed
        if refusal_expected and status not in _WRONG_REQUEST:
            total -= 1
        elif status >= 300:
            by_status.append((status, reply.reason))
        else:
            in_words.append(reply.reason)
            # An API's errors may quote the question. Others must be alike, but for their ids.
            messages.add("" if is_api_error else re.sub(r"[\w-]*\d[\w-]*", "", reply.reason))
    if by_status and 2 * len(by_status) > total:
        status, reason = by_status[-1]
    elif len(messages) == 1 and len(in_words) >= max(HANDFUL, total / 2):
        status, reason = 0, in_words[-1]
    else:
        return None
    if last.via in ("function", "command"):  # the user's own code, whose error says the most
        return f"every call failed: {reason}. {remedy(name)}"
    check = _REMEDIES.get(status, "Check its set-up, its key and what it is sent")
    return f"every call was refused: {reason}. {check}. {remedy(name)}"


def remedy(name: str) -> str:
    return f"Try `fetchbench providers check {name}`, mend [providers.{name}], and resume"


def _account_fault(exchange: Exchange, said: bytes) -> Outcome | None:
    if len(said) > _LONGEST_ERROR or (exchange.status or 200) >= 500:
        return None
    text = said.decode("utf-8", "replace").lower()
    for outcome, words in _BY_WORDS.items():
        if (found := words.search(text)) and not _ABOUT_A_SITE.search(text):
            sent = f"{exchange.url} {exchange.request.text() if exchange.request else ''}"
            is_echo = found[0] in sent.lower().replace("%20", " ")
            return None if is_echo else outcome
    return None


def _reply_quoting(outcome: Outcome, exchange: Exchange, body: bytes) -> Reply:
    said = brief(body)
    status = f"HTTP {exchange.status}" if exchange.status else "error"
    if exchange.status and 300 <= exchange.status < 400:
        status += ", a redirect, which is not followed"
    reason = f"{status}: {said}" if said else status
    words = _WORDING.get(outcome)
    return Reply(outcome=outcome, reason=f"{words} ({reason})" if words else reason)


def _signalled(signal: Signal, exchange: Exchange, said: bytes) -> Reply:
    if signal.means == "empty":
        return Reply()
    outcome: Outcome = signal.means
    # Most presets call any error inside a 200 a failure, and it may yet be about the account.
    if outcome == "failed" and exchange.status == 200:
        fault = _account_fault(exchange, said) or _account_fault(exchange, exchange.read())
        outcome = fault if fault in ("bad_key", "no_credit") else outcome
    reply = _reply_quoting(outcome, exchange, said)
    reason = ". ".join(filter(None, (reply.reason, signal.remedy)))
    return replace(reply, reason=reason, signalled=True)


def _matched_by(signal: Signal, exchange: Exchange, body: bytes, data: Any) -> Any:
    """Falsy unless the signal fits. What `when` finds is usually the error's own words."""
    if signal.status and (exchange.status or 200) not in signal.status:
        return False
    if signal.contains and signal.contains.lower() not in body.decode(errors="replace").lower():
        return False
    if signal.starts_with and not body.lstrip().startswith(signal.starts_with.encode()):
        return False
    if signal.when is None:
        return True
    if data is NOT_JSON:  # or "!results" would take an HTML error page for an empty list
        return "header(" in signal.when and search(signal.when, None, exchange.headers)
    return search(signal.when, data, exchange.headers)
