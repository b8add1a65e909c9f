"""Turning any provider's raw reply into results. It is pure, so mending a mapping costs no call."""

from collections.abc import Mapping, Sequence
from weakref import WeakKeyDictionary

from msgspec.structs import replace

from fetchbench.providers.reply import Reply, Result
from fetchbench.providers.spec import Spec
from fetchbench.store.records import Call, CallKey, Exchange
from fetchbench.text import extract

_KEPT_CHARS = 20_000_000
_OVERHEAD = 250  # what a reply or a result takes besides its text


def read_reply(spec: Spec, exchanges: Sequence[Exchange], others: Mapping[str, Spec]) -> Reply:
    """`others` holds the providers that this one relies on."""
    reply = Reply(outcome="failed", reason="no reply")
    if counted := [exchange for exchange in exchanges if not exchange.retried]:
        reply = spec.load(spec.READ)(spec, counted, others)
    return reply if spec.gives_urls else replace(reply, has_urls=False)


def reply_of(call: Call, providers: Mapping[str, Spec]) -> Reply:
    """A stored call, read again with the run's latest mapping. A document gains its text."""
    reply = read_reply(providers[call.provider], call.exchanges, providers)
    if reply.document is None:
        return reply
    if call.text is None and call.outcome == "failed":  # reducing it ran out of time or memory
        return Reply(outcome="failed", reason=call.reason)
    document = reply.document
    text = call.text.text() if call.text else extract(document.body, document.content_type).text
    return replace(reply, results=(Result(text=text, reduced=True),))


class KeptReplies:
    """The first of a run's search replies, for a report, which looks at each several times."""

    OF = WeakKeyDictionary[object, "KeptReplies"]()  # by run, for those that are to keep any

    def __init__(self) -> None:
        self._replies, self._room = dict[CallKey, Reply](), _KEPT_CHARS

    def reply_of(self, call: Call, providers: Mapping[str, Spec]) -> Reply:
        if (reply := self._replies.get(call.key)) is None:
            reply = reply_of(call, providers)
            if providers[call.provider].kind == "search" and self._room > 0:
                self._replies[call.key] = reply
                self._room -= sum(_OVERHEAD + len(r.graded_text) for r in reply.results) + _OVERHEAD
        return reply
