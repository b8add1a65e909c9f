"""What a board declares: whom and what it takes, its scores, and how it explains a call."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any, ClassVar, Generic, NamedTuple, Self

from msgspec import UNSET, Struct
from msgspec.structs import asdict, replace

from fetchbench.boards.facts import all_within, facts_of, find_facts, haystacks_of, share
from fetchbench.boards.marks import Cell, E, Found, Mark, Scores
from fetchbench.boards.reader import RunReader
from fetchbench.match import Haystack, find_across_blocks
from fetchbench.model import Fact, Question
from fetchbench.providers.reply import Reply
from fetchbench.providers.spec import Kind
from fetchbench.store.plan import Item
from fetchbench.store.records import Call, CallKey
from fetchbench.store.signature import K

MOST_USD_A_CALL = 1e6  # more than this is a mistake, and is taken as unknown


@lru_cache(maxsize=1024, typed=True)
def _shared(**scores: float | None) -> Scores:
    """Most of a run's calls score as many others do, so one table serves them all."""
    return scores


class Case:
    """One stored call, and all that a board may look at. Each part is read when first needed."""

    def __init__(self, reader: RunReader, item: Item, key: CallKey) -> None:
        self.reader, self.run, self.item, self.key = reader, reader.run, item, key
        self.spec, self.facts = self.run.providers[key.provider], facts_of(item)
        self._texts: dict[int, Haystack] = {}

    @cached_property
    def call(self) -> Call:
        """Its own key is not `key`, if it was made for another item with the same URL."""
        return self.run.calls[self.key]

    @cached_property
    def reply(self) -> Reply:
        """A failed call has one with no results."""
        return self.reader.reply(self.key)

    @property
    def question(self) -> Question:
        """For a board that takes only questions."""
        assert isinstance(self.item, Question)
        return self.item

    @property
    def answered(self) -> bool:
        return self.reply.outcome == "answered"

    def is_source(self, url: str) -> bool:
        """Or an `also` URL, or a page that redirects to one, or to which one redirects."""
        known = (*self.item.source, *self.item.also) if isinstance(self.item, Question) else ()
        return bool(url) and any(self.reader.is_same_page(url, u) for u in known)

    def text_at(self, rank: int) -> Haystack:
        if rank not in self._texts:
            [self._texts[rank]] = haystacks_of([self.reply.results[rank]])
        return self._texts[rank]

    @cached_property
    def texts(self) -> list[Haystack]:
        """Those that are graded."""
        return [self.text_at(rank) for rank in range(min(K, len(self.reply.results)))]

    @property
    def billed(self) -> float | None:
        """In USD. A failed call is taken to be billed, as few vendors say otherwise."""
        return _plausible(self.spec.price) if self.cost is None else self.cost

    @property
    def cost(self) -> float | None:
        return _plausible(self.reply.cost)

    @property
    def latency_ms(self) -> float | None:
        if self.spec.supplied:
            return self.reply.latency_ms
        return self.call.latency_ms if self.call.timed else None


def _plausible(usd: float | None) -> float | None:
    return usd if usd is not None and 0 <= usd <= MOST_USD_A_CALL else None


class Score(Struct, frozen=True):
    """A share from 0 to 1 for each call, or None where it does not apply."""

    name: str
    meaning: str
    counts: str  # it follows a figure, as in "95% of facts found"
    of: Callable[[Case, Mark[Any]], float | None]
    matters_to: str  # who should choose by it
    binary: bool = True  # 0 or 1 for a call
    lower_is_better: bool = False
    other_reading: str | None = None  # a lead is clear only if it is on that score too
    # What two rows are compared on for one question, where that is not simply their scores.
    on_equal_terms: Callable[[Cell, Cell], tuple[float | None, float | None]] | None = None

    def of_both(self, a: Cell, b: Cell) -> tuple[float | None, float | None]:
        if self.on_equal_terms:
            return self.on_equal_terms(a, b)
        return a.scores[self.name], b.scores[self.name]


def fact_scores(
    text: str, matters_to: str, first: str = "facts", other_reading: str | None = None
) -> tuple[Score, Score]:
    """The two that most boards begin with."""
    return (
        Score(
            first,
            f"share of facts in {text}",
            "facts found",
            lambda _, mark: share(mark.found) if mark.has_text else None,
            matters_to,
            binary=False,
            other_reading=other_reading,
        ),
        Score(
            "full",
            f"all facts are in {text}",
            "replies with every fact",
            lambda _, mark: all_within(mark.found) if mark.has_text else None,
            matters_to,
            other_reading=other_reading,
        ),
    )


class Totals(Struct, frozen=True, kw_only=True):
    """What one board adds to a row. Each field is a field of the row in JSON."""

    def remarks(self) -> Iterable[str]:
        """Sentences for under the board. They are made of counts, so they may be made public."""
        return ()

    def alerts(self) -> Iterable[str]:
        """Like `remarks`, for what no reader should miss."""
        return ()

    def advice(self) -> Iterable[str]:
        """What the run's owner should do about a remark."""
        return ()

    def public(self) -> Self:
        """Without the tables and lists, which may name a question."""
        named = (name for name, value in asdict(self).items() if isinstance(value, dict | list))
        return replace(self, **dict.fromkeys(named, UNSET))


class Note(NamedTuple):
    """A line of `explain`."""

    text: str
    warning: bool = False


_CAUSES = {
    "call_failed": "call failed",
    "empty": "nothing came back",
    "stale": "stale value",
    "across_blocks": "split across cells or blocks",
}


class Board(Generic[E]):
    """`E` is the evidence that it keeps of a call, beside where the facts were found."""

    name: ClassVar[str]
    title: ClassVar[str]
    kind: ClassVar[Kind]  # of the providers that it ranks
    scores: ClassVar[tuple[Score, ...]]  # the first orders its rows, unless `rank_by` names another
    own_causes: ClassVar[Mapping[str, str]] = {}  # of a miss, with their wording

    evidence: ClassVar[Any] = None  # `E`. Each field that is no number needs a default
    public_evidence: ClassVar[tuple[str, ...]] = ()  # such fields that hold only words of ours
    columns: ClassVar[tuple[str, ...]] = ()  # fields of the evidence that the CSV shows
    cleanliness: ClassVar[str | None] = None  # the score whose lowest names the cleanest of a tie
    completeness: ClassVar[str | None] = None  # and the one that shows a tool to cut pages short

    takes: ClassVar[type[Item]] = Question
    unit: ClassVar[str] = "question"
    success: ClassVar[str] = "full"  # the score that says a call got everything
    correct: ClassVar[str] = "correct answer"  # what such a call is called
    hit: ClassVar[str] = "all facts"  # and its outcome

    given_url: ClassVar[bool] = False  # a provider is handed the page's URL, not the question
    ranks_results: ClassVar[bool] = False  # a reply is a ranking, whose first pages we read
    expects_refusals: ClassVar[bool] = False  # so they are no sign of a fault in our set-up
    reviewed: ClassVar[bool] = False  # a reply is an answer, which a person can judge
    counts_misses: ClassVar[bool] = False  # its own remarks give the causes of a row's misses
    references: ClassVar[tuple[str, ...]] = ()  # our readers that chose its items: never ranked

    def accepts(self, item: Item) -> bool:
        return isinstance(item, self.takes)

    def find(self, facts: Sequence[Fact], case: Case) -> Found:
        return find_facts(facts, case.texts)

    def find_on_pages(self, case: Case) -> Found:
        return ()

    def examine(self, case: Case, found: Found) -> E:
        raise NotImplementedError

    def totals(self, cells: Sequence[Cell]) -> Totals:
        return Totals()

    def own_cause(self, case: Case, mark: Mark[E]) -> str | None:
        """For a miss with none of the causes that all boards share."""
        return None

    def notes(self, case: Case, mark: Mark[E]) -> Iterable[Note]:
        return ()

    def flags(self, mark: Mark[E]) -> Iterable[str]:
        """Short warnings to show beside a mark."""
        return ()

    def outcome(self, mark: Mark[E]) -> str | None:
        """A few words, if `explain` is to set the providers side by side."""
        return None

    def mark(self, case: Case) -> Mark[E]:
        found, reply = self.find(case.facts, case), case.reply
        mark = Mark(
            call=case.key,
            answered=case.answered,
            reason=reply.reason,
            scores={},
            found=found,
            on_pages=self.find_on_pages(case),
            urls=tuple(result.url for result in reply.results),
            context_chars=sum(text.length for text in case.texts),
            has_text=reply.has_text,
            delivered_chars=reply.delivered_chars,
            latency_ms=case.latency_ms,
            cost=case.cost,
            billed=case.billed,
            evidence=self.examine(case, found),
        )
        return replace(mark, scores=_shared(**{s.name: s.of(case, mark) for s in self.scores}))

    def cause_of(self, case: Case, mark: Mark[E]) -> str:
        """Why a reply lacks a fact. A cause explains a miss; it never decides one."""
        if not mark.answered:
            return "call_failed"
        if mark.is_blank:
            return "empty"
        if any(self.stale_values(case, mark)):
            return "stale"
        missing = (fact for fact, span in zip(case.facts, mark.found, strict=True) if not span)
        if all(any(find_across_blocks(fact, text) for text in case.texts) for fact in missing):
            return "across_blocks"
        return self.own_cause(case, mark) or "not_in_text"

    def stale_values(self, case: Case, mark: Mark[E]) -> Found:
        """Where superseded values stand, in a reply that lacks a current one."""
        stale = case.item.stale if isinstance(case.item, Question) else ()
        return self.find(stale, case) if stale and mark.is_miss else ()

    @property
    def causes(self) -> dict[str, str]:
        return {**_CAUSES, **self.own_causes, "not_in_text": "not in the text"}

    @property
    def headline(self) -> Score:
        return self.scores[0]

    def score(self, name: str | None) -> Score | None:
        return next((score for score in self.scores if score.name == name), None)
