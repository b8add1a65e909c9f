"""One request to each provider, as it was sent, so that a vendor can check that it was fair."""

from typing import NamedTuple

from msgspec.structs import replace

from fetchbench.providers.spec import Spec
from fetchbench.report.contents import Report
from fetchbench.report.excerpts import shortened
from fetchbench.store.records import Call

_LONGEST = 6_000


class SentRequest(NamedTuple):
    provider: str
    spec: Spec
    id: str
    text: str


def sent_requests(report: Report) -> list[SentRequest]:
    card = report.card
    calls: dict[str, Call] = {}
    for row in card.rows:
        if cell := next(iter(row.cells.values()), None):
            key = cell.marks[0].call
            calls.setdefault(row.provider, replace(card.run.calls[key], id=key.id))
    if not report.public:
        for call in card.run.calls.made():  # for those that were not measured
            calls.setdefault(call.provider, call)
    return [
        SentRequest(name, card.run.providers[name], call.id, _as_sent(call))
        for name, call in calls.items()
        if call.exchanges and not card.run.providers[name].supplied
    ]


def _as_sent(call: Call) -> str:
    sent = call.exchanges[0]
    headers = "".join(f"\n{name}: {value}" for name, value in sent.request_headers.items())
    text = f"{sent.verb} {sent.url}{headers}\n\n{sent.request.text() if sent.request else ''}"
    return shortened(text.strip(), _LONGEST)
