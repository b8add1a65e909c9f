"""A provider's reply once it has been read: its outcome, results and cost."""

from datetime import datetime
from typing import TYPE_CHECKING

from msgspec import Struct

from fetchbench.model import BLOCK_BREAK
from fetchbench.store.records import Outcome
from fetchbench.text import decode
from fetchbench.urls import without_fragment

if TYPE_CHECKING:
    from fetchbench.providers.agent.trajectory import Trajectory

PAGES_READ = 3  # for top3


class Result(Struct, frozen=True, kw_only=True):
    """One ranked result, or the one text of a fetch or an answer."""

    url: str = ""
    title: str = ""
    text: str = ""
    published: str = ""
    reduced: bool = False  # we reduced the text from a document, so nothing in it is markup

    @property
    def graded_text(self) -> str:
        """Spans count from the start of this."""
        return f"{self.title}{BLOCK_BREAK}{self.text}" if self.title else self.text


class RawDocument(Struct, frozen=True):
    """A page returned whole, as HTML or PDF, which we reduce as we would a source."""

    body: bytes
    content_type: str | None = None


class Reply(Struct, frozen=True, kw_only=True):
    outcome: Outcome = "answered"
    reason: str = ""
    signalled: bool = False  # the provider's settings gave the outcome, and no default of ours
    results: tuple[Result, ...] = ()
    document: RawDocument | None = None  # `results` holds its text, once it is reduced
    citations: tuple[str, ...] = ()
    cost: float | None = None  # in USD, as the provider reported it
    cached: bool | None = None  # whether the provider says that it served a stored copy
    resolved: str | None = None  # what a first request made of the question, or "" if nothing
    trajectory: "Trajectory | None" = None  # of an agent's rollout
    # For each setting of the mapping that this reply put to the test: did its path find anything?
    paths_found: dict[str, bool] = {}
    as_returned: str | None = None  # its one text, where we took citations or reasoning out of it
    has_text: bool = True  # if not, it could only have given URLs, and text scores do not apply
    has_urls: bool = True
    # What a supplied reply says of the call that it came from.
    latency_ms: float | None = None
    at: datetime | None = None
    remark: str = ""  # a warning about its whole log

    @property
    def delivered(self) -> tuple[str, ...]:
        """Each result's text exactly as it was returned, markup included. A PDF gives its text."""
        if self.as_returned is not None:
            return (self.as_returned,)
        if self.document and not self.document.body.startswith(b"%PDF"):
            return (decode(self.document.body, self.document.content_type),)
        return tuple(result.text for result in self.results)

    @property
    def delivered_chars(self) -> int:
        return sum(map(len, self.delivered)) + sum(len(result.title) for result in self.results)

    @property
    def pages_to_read(self) -> list[str]:
        """By rank, with "" for a result that has no URL."""
        return [without_fragment(result.url) for result in self.results[:PAGES_READ]]
