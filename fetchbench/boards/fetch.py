"""The fetch board: given a question's source, how well does a tool return the page's text?"""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import Struct

from fetchbench.boards.board import Board, Case, Note, Score, Totals, fact_scores
from fetchbench.boards.marks import Cell, Found, Mark
from fetchbench.model import Question
from fetchbench.store.plan import Item, sources_to_read
from fetchbench.text.quality import Quality, Share
from fetchbench.text.walls import recognise_wall

_COUNTED = {  # what each measure counts, and what its examples are
    "coverage": ("words of the main content came back", "missing"),
    "noise": ("words of the reply are not main content", "noise"),
    "code": ("code blocks kept their lines and indentation", "broken"),
    "tables": ("table rows kept their cells together", "broken"),
}


class Extraction(Struct, frozen=True, kw_only=True):
    cached: bool | None = None
    quality: Quality = Quality()  # the reply, measured against our own copy of the page


class FetchTotals(Totals, frozen=True, kw_only=True):
    cached: int | None  # None for a provider that never says whether it served a stored copy

    def remarks(self) -> Iterator[str]:
        if self.cached:
            yield f"served {self.cached} from its cache, which is quicker and may be stale"


def _quality_score(name: str, meaning: str, counts: str, matters_to: str, **options: Any) -> Score:
    def of(_: Case, mark: Mark[Extraction]) -> float | None:
        share: Share | None = getattr(mark.evidence.quality, name)
        return share.value if share else None

    return Score(name, meaning, counts, of, matters_to, binary=False, **options)


class FetchBoard(Board[Extraction]):
    name, title, kind = "fetch", "Fetch", "fetch"
    given_url = True
    references = ("http", "browser")
    evidence, cleanliness, completeness = Extraction, "noise", "coverage"
    scores = (
        *fact_scores("the text returned for the source", "agents that need one fact of a page"),
        _quality_score(
            "noise",
            "share of the reply that is menus, footers, banners and the like",
            "words that are noise",
            "agents that pay for every token",
            lower_is_better=True,
        ),
        _quality_score(
            "coverage",
            "share of the page's main content that came back",
            "the main content returned",
            "agents that need the whole page",
        ),
        _quality_score(
            "code",
            "share of the page's code blocks that kept their lines and indentation",
            "code blocks intact",
            "agents that copy code",
        ),
        _quality_score(
            "tables",
            "share of the page's table rows whose cells stayed together, in order",
            "table rows intact",
            "agents that read tables",
        ),
    )
    own_causes = {"wall": "a wall came back"}

    def accepts(self, item: Item) -> bool:
        """No page states a derived answer, and no one page an answer that needs several."""
        return isinstance(item, Question) and len(item.source) == 1 and not item.derived

    def examine(self, case: Case, found: Found) -> Extraction:
        [url] = sources_to_read(case.question)
        returned = "\n\n".join(case.reply.delivered) if case.answered else ""
        return Extraction(cached=case.reply.cached, quality=case.reader.quality(url, returned))

    def totals(self, cells: Sequence[Cell]) -> Totals:
        marks = (mark for cell in cells for mark in cell.marks if not mark.shared)
        flags = [mark.evidence.cached for mark in marks if mark.evidence.cached is not None]
        return FetchTotals(cached=sum(flags) if flags else None)

    def own_cause(self, case: Case, mark: Mark[Extraction]) -> str | None:
        return "wall" if recognise_wall(case.reply.results[0].text) else None

    def notes(self, case: Case, mark: Mark[Extraction]) -> Iterator[Note]:
        for name, (counted, examples) in _COUNTED.items():
            if mark.answered and (share := getattr(mark.evidence.quality, name)):
                yield Note(f"{name}: {share.count:,} of {share.total:,} {counted}")
                yield from (Note(f"- {examples}: {example}") for example in share.examples)


FETCH = FetchBoard()
