"""Turning any provider's raw reply into results. It is pure, so mending a mapping costs no call."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from fetchbench.providers.reply import Reply, Result
from fetchbench.providers.spec import Spec
from fetchbench.store.records import Call, Exchange
from fetchbench.text import extract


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
