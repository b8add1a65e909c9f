"""The few frozen types that every stage shares."""

from datetime import date, datetime
from typing import Any, Literal

from msgspec import Struct, field, json

BLOCK_BREAK = "\n\n"  # no fact is matched across one


def as_plain(value: object) -> Any:
    """As it would be read back from JSON: tables, lists for tuples, and text for dates."""
    return json.decode(json.encode(value))


class Fact(Struct, frozen=True, omit_defaults=True):
    """Something a correct reply must hold: one of `any`, or else a match of `regex`.

    A plain string in a key is a fact with one alternative. Every phrase of `near` must stand
    within 200 characters of the match.
    """

    any: tuple[str, ...] = ()
    regex: str | None = None
    near: tuple[str, ...] = ()

    @property
    def anywhere(self) -> "Fact":
        """Without its `near`."""
        return Fact(self.any, self.regex)

    def __str__(self) -> str:
        wording = f"/{self.regex}/" if self.regex is not None else " | ".join(self.any)
        return f"{wording} (near {', '.join(self.near)})" if self.near else wording


class Question(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """One entry of an answer key. docs/keys.md explains each field."""

    id: str
    class_: str = field(default="general", name="class")
    question: str
    source: tuple[str, ...] = ()
    quote: tuple[str, ...] = ()
    facts: tuple[Fact, ...] = ()
    stale: tuple[Fact, ...] = ()
    also: tuple[str, ...] = ()
    skip: str | None = None
    derived: bool = False
    manual: date | None = None
    public: bool = False
    library: str | None = None
    repo: str | None = None
    tags: tuple[str, ...] = ()
    event_date: date | None = None
    checked: datetime | None = None
    note: str | None = None


class TruthPage(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """One entry of a page set: a page that blocks bots, and phrases a real browser saw on it."""

    id: str
    class_: str = field(default="general", name="class")
    url: str
    phrases: tuple[str, ...] = ()
    checked: datetime | None = None
    wait: float = 0.0  # seconds for the browser to wait beyond its settling rule
    public: bool = False
    note: str | None = None


WallKind = Literal[
    "challenge", "captcha", "block", "rate_limit", "login", "consent", "soft_404", "js_shell"
]
Unreadable = Literal["blocked", "gone", "needs_browser", "no_text", "too_large", "timeout", "error"]

_PROBLEM_OF_WALL: dict[WallKind, Unreadable] = {"soft_404": "gone", "js_shell": "needs_browser"}


class Wall(Struct, frozen=True, omit_defaults=True):
    """Something served in place of the page that was asked for."""

    kind: WallKind
    evidence: str
    vendor: str | None = None
    sure: bool = False  # a sure sign outranks facts found on the page; a weak one does not

    @property
    def problem(self) -> Unreadable:
        """Why a page behind this wall is unreadable."""
        return _PROBLEM_OF_WALL.get(self.kind, "blocked")

    def __str__(self) -> str:
        kind = self.kind.replace("js_shell", "empty shell").replace("_", " ")
        return f"{kind} ({self.vendor})" if self.vendor else kind


class Document(Struct, frozen=True, omit_defaults=True):
    """Bytes reduced to the one block-aware text on which everything is matched."""

    text: str = ""
    title: str = ""
    format: Literal["html", "markdown", "pdf", "json", "xml", "text"] = "text"
    struck: tuple[tuple[int, int], ...] = ()  # spans of `text` that are struck through


class Reading(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """What came of reading one URL ourselves.

    `problem` is set when there is nothing to grade: no 2xx reply, no text, or a sure wall.
    A weak `wall` leaves it unset, because the facts may still be on the page.
    """

    url: str
    final_url: str = ""
    status: int | None = None
    via: Literal["http", "browser", "file"] = "http"
    document: Document = Document()
    wall: Wall | None = None
    problem: Unreadable | None = None
    detail: str = ""  # the problem in words, such as "HTTP 503"


VerdictName = Literal[
    "skipped", "unverified", "exact", "close", "facts", "manual", "failed", "unreadable"
]


class Passage(Struct, frozen=True):
    """A passage of a key's quote, beside the nearest text on the page."""

    quoted: str
    found: str


class Verdict(Struct, frozen=True):
    """Whether a question's source still says what the key says."""

    id: str
    verdict: VerdictName
    reason: str | None = None  # for `unreadable` and `manual`, one of Unreadable
    missing: tuple[str, ...] = ()  # facts that are not on the page, or changed in the passage
    detail: str = ""
    warnings: tuple[str, ...] = ()
    passages: tuple[Passage, ...] = ()  # those that are not on the page word for word

    @property
    def graded(self) -> bool:
        return self.verdict in ("exact", "close", "facts", "manual")
