"""Defines the run format: what run.json and each line of records.jsonl hold. See docs/runs.md.

A released field keeps its name and meaning. A new one needs a default, so that old runs open.
"""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import force_setattr

from fetchbench.model import Question, Reading, TruthPage, Verdict
from fetchbench.providers.routes import AnySpec
from fetchbench.store.blobs import Blob
from fetchbench.workspace.settings import Settings

BoardName = str

# Why an exchange has no reply. `setup` is a request that could not be made at all, and
# `interrupted` one that was cut off by a suspension or by the loss of our own network.
WireError = Literal[
    "connect", "timeout", "dropped", "too_large", "not_text", "malformed", "refused", "setup",
    "interrupted",
]  # fmt: skip

Outcome = Literal[
    "answered", "failed", "denied", "unreachable", "interrupted", "rate_limited", "bad_key",
    "no_credit", "setup",
    "unlogged",  # a log that was recorded elsewhere lacks the question
]  # fmt: skip

# These say nothing of a provider's quality, and resuming makes the call again. One is enough to
# stop the provider, unless it may pass by itself.
PASSING: tuple[Outcome, ...] = ("unreachable", "interrupted")
HALTING: tuple[Outcome, ...] = (*PASSING, "rate_limited", "bad_key", "no_credit", "setup")

# How an exchange was made. `local` is work in our own process; `note` is why a call ended.
Via = Literal["http", "browser", "file", "command", "mcp", "function", "local", "note"]

# Format 1 wrote these in `method`, and `providers check` still shows them there.
_VERBS: dict[Via, str] = {
    "browser": "BROWSER", "file": "FILE", "command": "EXEC", "mcp": "MCP", "local": "LOCAL",
    "function": "CALL", "note": "",
}  # fmt: skip
_VIA_OF_VERB = {verb: via for via, verb in _VERBS.items()}

IMPORTED = "imported"  # the `step` of a transcript that was recorded elsewhere


class Manifest(Struct, frozen=True, kw_only=True):
    """Everything that was fixed before the first request."""

    format: int
    id: str
    started: datetime
    rules: int
    tools: dict[str, str]
    settings: Settings
    selected: tuple[str, ...]  # the providers to measure; `settings` also has those they rely on
    unverified: bool = False
    practice: bool = False
    salt: str = ""  # so that a public edition's hashes cannot be guessed
    questions: tuple[Question, ...] = ()
    pages: tuple[TruthPage, ...] = ()

    @property
    def items(self) -> list[Question | TruthPage]:
        return [*self.questions, *self.pages]


class Exchange(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One request and its reply."""

    via: Via = "http"
    method: str = ""  # of HTTP
    url: str = ""
    request_headers: dict[str, str] = {}
    request: Blob | None = None
    status: int | None = None
    headers: dict[str, str] = {}  # names in lower case
    body: Blob | None = None
    error: WireError | None = None
    detail: str = ""
    latency_ms: float = 0.0  # from the request's first byte to the reply's last
    connect_ms: float = 0.0
    retried: bool = False  # its attempt was made again, so it is neither graded nor timed
    paused: bool = False  # we were suspended meanwhile, so its latency is not true
    step: str = ""  # its part in a call of many exchanges

    def __post_init__(self) -> None:
        if self.via == "http" and self.method in _VIA_OF_VERB:
            force_setattr(self, "via", _VIA_OF_VERB[self.method])
            force_setattr(self, "method", "")

    @property
    def verb(self) -> str:
        """What to print before the URL."""
        return _VERBS.get(self.via, self.method)

    def read(self) -> bytes:
        return self.body.read() if self.body else b""


class Record(Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="type"):
    at: datetime


class Page(Record, frozen=True, kw_only=True, tag="page"):
    """A URL that we read ourselves. The reduced text is kept apart, so as not to fill memory."""

    summary: Reading
    text: Blob | None = None
    exchanges: Sequence[Exchange] = ()
    screenshot: Blob | None = None

    @property
    def url(self) -> str:
        return self.summary.url

    @property
    def was_redirected(self) -> bool:
        """An app's route, such as `#/logs`, is never sent, and so is missing from the final URL."""
        return self.summary.final_url not in ("", self.url, self.url.partition("#")[0])

    @property
    def may_pass(self) -> bool:
        """Whether it was unreadable for a reason that may be gone when the run is resumed."""
        if not self.summary.problem or not self.exchanges:
            return False
        last = self._last_plain
        busy = last.status in (408, 429) or 500 <= (last.status or 0) < 600
        return busy or last.error in ("connect", "dropped", "timeout")

    @property
    def is_unreached(self) -> bool:
        return self.may_pass and self._last_plain.error == "connect"

    @property
    def _last_plain(self) -> Exchange:
        return next((e for e in reversed(self.exchanges) if e.via == "http"), self.exchanges[-1])

    def reading(self) -> Reading:
        text = self.text.text() if self.text else ""
        document = msgspec.structs.replace(self.summary.document, text=text)
        return msgspec.structs.replace(self.summary, document=document)


def read_in_browser(pages: Mapping[str, Page]) -> list[str]:
    """The URLs that a plain request could not read, and the browser could."""
    readings = (page.summary for page in pages.values())
    return sorted(each.url for each in readings if each.via == "browser" and not each.problem)


class Truth(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Whether the phrases of a page of a page set still hold."""

    id: str
    problem: str | None = None  # why the page is left out
    checked: datetime | None = None
    render: Page | None = None  # what the browser saw


class Check(Record, frozen=True, kw_only=True, tag="check"):
    """The key verified against its sources, and the page sets against a browser."""

    verdicts: tuple[Verdict, ...] = ()
    sources: tuple[Page, ...] = ()
    truths: tuple[Truth, ...] = ()
    tools: dict[str, str] = {}
    amends: bool = False  # it holds only what the last check could not read, read again

    def amended(self, by: "Check") -> "Check":
        return msgspec.structs.replace(
            self,
            verdicts=tuple({v.id: v for v in self.verdicts + by.verdicts}.values()),
            sources=tuple({page.url: page for page in self.sources + by.sources}.values()),
            truths=tuple({truth.id: truth for truth in self.truths + by.truths}.values()),
        )


class CallKey(NamedTuple):
    provider: str
    board: BoardName
    id: str
    rollout: int = 0


class Call(Record, frozen=True, kw_only=True, tag="call"):
    """One question or page put to one provider."""

    provider: str
    board: BoardName
    id: str
    rollout: int = 0
    also: tuple[tuple[BoardName, str], ...] = ()  # the board and id of others with the same URL
    control: bool = False  # made again only to see whether the account works, so never graded
    outcome: Outcome
    reason: str = ""
    latency_ms: float
    exchanges: Sequence[Exchange]
    text: Blob | None = None  # reduced, when the reply was a whole document such as HTML or PDF

    @property
    def key(self) -> CallKey:
        return CallKey(self.provider, self.board, self.id, self.rollout)

    @property
    def served(self) -> list[CallKey]:
        """Its own key, and those of the others with the same URL."""
        return [self.key, *(CallKey(self.provider, *other, self.rollout) for other in self.also)]

    @property
    def imported(self) -> bool:
        """Its latency is then what its transcript says, and 0 if that tells no time."""
        return any(exchange.step == IMPORTED for exchange in self.exchanges)

    @property
    def timed(self) -> bool:
        paused = any(exchange.paused and not exchange.retried for exchange in self.exchanges)
        return not paused and (self.latency_ms > 0 or not self.imported)


class Halt(Record, frozen=True, kw_only=True, tag="halt"):
    """We stopped calling a provider, for a reason that is no measure of it."""

    provider: str
    reason: str
    void: bool = False  # its calls so far show only a fault in our set-up, and do not count
    again: tuple[CallKey, ...] = ()  # or only these do not


class Outage(Record, frozen=True, kw_only=True, tag="outage"):
    """Requests could not connect. Other hosts of the run tell whose network was down."""

    provider: str = ""  # or none, for pages that we read ourselves
    hosts: tuple[str, ...] = ()
    reached: tuple[str, ...] = ()
    unreached: tuple[str, ...] = ()


class Resumption(Record, frozen=True, kw_only=True, tag="resumption"):
    """Recording went on, perhaps with mended mappings or more providers."""

    providers: dict[str, AnySpec]
    only: tuple[str, ...] = ()  # those named, if not all were resumed
    added: tuple[str, ...] = ()
    tools: dict[str, str] = {}


class Finish(Record, frozen=True, kw_only=True, tag="finish"):
    """Recording ended by itself. Lag is how late the event loop ran while calls were timed."""

    lag_p95_ms: float = 0.0
    lag_max_ms: float = 0.0


AnyRecord = Page | Check | Call | Halt | Outage | Resumption | Finish
