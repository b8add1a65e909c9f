"""What an agent did in one rollout: its searches, fetches, answer and cost."""

from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec import Struct

from fetchbench.providers.citations import find_urls
from fetchbench.providers.payloads import string, tables
from fetchbench.providers.reply import Result


class Step(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One tool call. `invalid` is a call that could not be made: no such tool, or bad arguments."""

    kind: Literal["search", "fetch", "invalid"]
    asked: tuple[str, ...] = ()  # its queries or URLs
    hits: tuple[Result, ...] = ()  # as the model was given them; of a fetch, only the pages got
    prose: str = ""  # what the model read besides the hits, such as a summary of them
    error: str = ""  # why it failed
    cost: float | None = None  # as the tool's provider reported it


class Tokens(Struct, frozen=True, kw_only=True):
    """`input` includes the tokens that were read from a cache or written to one."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0

    def __add__(self, other: "Tokens") -> "Tokens":
        return Tokens(
            input=self.input + other.input,
            output=self.output + other.output,
            cache_read=self.cache_read + other.cache_read,
            cache_write=self.cache_write + other.cache_write,
        )


class Shown(Struct, frozen=True, kw_only=True):
    """What the record of a rollout lets us see. A measure that needs the rest is null."""

    searches: bool = True  # that each search was made
    citations: bool = True  # the pages, and not only the sites, that the answer rests on
    results: bool = True  # the URLs that searches returned
    fetches: bool = True  # the pages that were opened
    text: bool = True  # all that the model read
    dates: bool = True  # when results were published, and not when they last changed


class Trajectory(Struct, frozen=True, kw_only=True):
    steps: tuple[Step, ...] = ()
    final_text: str = ""  # the last message, whole
    citations: tuple[str, ...] = ()  # URLs cited beside the text
    cited_sites: tuple[str, ...] = ()  # hosts of citations whose URLs are hidden
    shown: Shown = Shown()
    could_search: bool = True
    tokens: Tokens | None = None
    cost: float | None = None  # in USD: the model and its tools together
    duration_ms: float | None = None  # set only where the exchanges' own times do not tell
    notes: tuple[str, ...] = ()  # oddities, such as an answer that was cut off

    @property
    def cited_urls(self) -> list[str]:
        return list(dict.fromkeys([*self.citations, *find_urls(self.final_text)]))

    @property
    def searches(self) -> list[Step]:
        return [step for step in self.steps if step.kind == "search"]

    @property
    def skipped_search(self) -> bool | None:
        """None if it had no search, or may have searched out of our sight."""
        is_known = self.could_search and (self.searches or self.shown.searches)
        return not self.searches if is_known else None

    @property
    def fetches(self) -> list[Step]:
        return [step for step in self.steps if step.kind == "fetch"]

    @property
    def results(self) -> list[Result] | None:
        """Every result of every search, duplicates kept."""
        return [hit for step in self.searches for hit in step.hits] if self.shown.results else None

    @property
    def fetched(self) -> list[Result] | None:
        return [hit for step in self.fetches for hit in step.hits] if self.shown.fetches else None

    @property
    def read(self) -> list[Result] | None:
        """All that the model was given. An error message only repeats what the model sent."""
        if not self.shown.text:
            return None
        hits = [hit for step in self.steps for hit in step.hits]
        return hits + [Result(text=step.prose) for step in self.steps if step.prose]


def results_in(links: object, text: str = "") -> tuple[Result, ...]:
    """From a list of tables with `url` and `title`, and perhaps with a field named by `text`."""
    return tuple(
        Result(url=string(r.get("url")), title=string(r.get("title")), text=string(r.get(text)))
        for r in tables(links)
    )


def total_tokens(each: Iterable[Tokens | None]) -> Tokens | None:
    """Of those that are known."""
    known = [tokens for tokens in each if tokens]
    return sum(known, Tokens()) if known else None


def total_cost(charges: Sequence[float | None]) -> float | None:
    """Unknown if any one charge is."""
    return None if None in charges else sum(filter(None, charges), 0.0)
