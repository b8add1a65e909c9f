"""The blocked board: pages that turn bots away. Only the phrases decide whether one was read."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from math import fsum
from typing import Literal

from msgspec import Struct
from msgspec.structs import asdict

from fetchbench.boards.board import Board, Case, Note, Score, Totals
from fetchbench.boards.facts import all_within, find_facts
from fetchbench.boards.marks import Cell, Found, Mark, mean
from fetchbench.match import Haystack
from fetchbench.model import Fact, TruthPage, Wall
from fetchbench.store import Run
from fetchbench.store.records import Page
from fetchbench.text import decode, extract, is_html_document
from fetchbench.text.walls import recognise_wall
from fetchbench.wording import counted

_Cause = Literal["call_failed", "empty", "wall", "truncated", "not_in_text"]

_SHORT_NAMES: dict[_Cause, str] = {  # in JSON, and in a row's remarks
    "call_failed": "failed call",
    "empty": "empty",
    "wall": "wall",
    "truncated": "truncated",
    "not_in_text": "other text",
}
_WORDS_AT_THE_CUT = 8
_OPENING = 160  # characters that `explain` quotes


class Attempt(Struct, frozen=True, kw_only=True):
    class_: str = "withheld"
    cause: _Cause | None = None  # None if the page was read
    wall: Wall | None = None
    cached: bool | None = None


class PageClassTotals(Struct, frozen=True, kw_only=True):
    n: int
    read: float | None
    false_success: float | None
    false_success_cost: float | None


class UnreadPage(Struct, frozen=True):
    cause: str
    wall: dict[str, object] | None


class BlockedTotals(Totals, frozen=True, kw_only=True):
    causes: dict[str, int]
    walls: dict[str, int]
    false_success_cost: float | None
    cache_hits: int | None
    classes: dict[str, PageClassTotals]
    misses: dict[str, UnreadPage]

    def remarks(self) -> Iterator[str]:
        parts = []
        if self.causes:
            each = ", ".join(_how_many(n, cause) for cause, n in self.causes.items())
            parts.append(f"missed {sum(self.causes.values())} ({each})")
        if wasted := self.false_success_cost:
            parts.append(f"false successes cost ${wasted:,.{2 if wasted >= 1 else 4}f}")
        if self.cache_hits:
            parts.append(f"{self.cache_hits} came from its cache")
        if parts:
            yield "; ".join(parts)


class BlockedBoard(Board[Attempt]):
    name, title, kind = "blocked", "Pages that block bots", "fetch"
    takes, unit = TruthPage, "page"
    success, correct, hit = "read", "page read", "read"
    given_url = expects_refusals = counts_misses = True
    evidence, public_evidence = Attempt, ("cause",)
    references = ("browser",)
    scores = (
        Score(
            "read",
            "every truth phrase is in the text returned",
            "pages read",
            lambda _, mark: all_within(mark.found),
            "agents that must get the page",
        ),
        Score(
            "false_success",
            "a wall or nothing came back as a success",
            "pages falsely reported as read",
            lambda _, mark: float(mark.evidence.cause in ("wall", "empty")),
            "agents that trust a tool's word that it succeeded",
            lower_is_better=True,
        ),
    )
    own_causes = {"wall": "a wall came back", "truncated": "cut short"}

    def examine(self, case: Case, found: Found) -> Attempt:
        wall = None if all_within(found) else _wall(case)
        cause = _cause(case, found, wall)
        return Attempt(class_=case.item.class_, cause=cause, wall=wall, cached=case.reply.cached)

    def cause_of(self, case: Case, mark: Mark[Attempt]) -> str:
        """Known already, as `false_success` rests on it."""
        return mark.evidence.cause or "not_in_text"

    def totals(self, cells: Sequence[Cell]) -> Totals:
        marks: list[Mark[Attempt]] = [mark for cell in cells for mark in cell.marks]
        attempts = {mark.call.id: mark.evidence for mark in marks}
        misses = {
            id: UnreadPage(_SHORT_NAMES[each.cause], asdict(each.wall) if each.wall else None)
            for id, each in attempts.items()
            if each.cause
        }
        reported = [each.cached for each in attempts.values() if each.cached is not None]
        return BlockedTotals(
            causes=_tally(miss.cause for miss in misses.values()),
            walls=_tally(str(each.wall) for each in attempts.values() if each.wall),
            false_success_cost=_wasted(marks),
            cache_hits=sum(reported) if reported else None,
            classes={
                name: _of_class([mark for mark in marks if mark.evidence.class_ == name])
                for name in sorted({each.class_ for each in attempts.values()})
            },
            misses=misses,
        )

    def notes(self, case: Case, mark: Mark[Attempt]) -> Iterator[Note]:
        """The grounds for a cause: the sign of the wall, and where the text began or broke off."""
        if wall := mark.evidence.wall:
            yield Note(f"Wall: {wall}; {wall.evidence}", warning=True)
        if mark.evidence.cause and mark.context_chars:
            text = " ".join(case.reply.results[0].graded_text.split())
            more = "…" if len(text) > _OPENING else ""
            if mark.evidence.cause == "truncated":
                yield Note(f"It ended: {more}{text[-_OPENING:]}")
            else:
                yield Note(f"It began: {text[:_OPENING]}{more}")

    def outcome(self, mark: Mark[Attempt]) -> str:
        attempt = mark.evidence
        cause = _SHORT_NAMES[attempt.cause] if attempt.cause else self.hit
        return (
            (f"{cause}: {attempt.wall}" if attempt.wall else cause)
            + (", as a success" if mark.scores["false_success"] else "")
            + (", from its cache" if attempt.cached else "")
        )


def browser_render(run: Run, id: str) -> Page | None:
    """What the browser saw of a page of a page set, if the run holds that."""
    renders = (t.render for check in run.checks for t in check.truths if t.id == id and t.render)
    return next(renders, None)


def _cause(case: Case, found: Found, wall: Wall | None) -> _Cause | None:
    if all_within(found):
        return None
    if not case.answered:
        return "call_failed"
    if wall:
        return "wall"
    if not any(text.length for text in case.texts):
        return "empty"
    return "truncated" if _stops_early(case, found) else "not_in_text"


def _wall(case: Case) -> Wall | None:
    texts = case.texts
    if case.spec.reads_pages_itself:
        # Only our own readers show the page's status and headers, and its body when they fail.
        page = next((e for e in reversed(case.call.exchanges) if e.via != "local"), None)
        if page is None or page.error:
            return None
        body, content_type = page.read(), page.headers.get("content-type")
        is_graded = texts and page is case.call.exchanges[-1]  # so it was reduced already
        return recognise_wall(
            texts[0].text if is_graded else extract(body, content_type).text,
            markup=_markup(body, content_type),
            status=page.status,
            headers=page.headers,
            url=page.url,
        )
    if not texts:
        return None
    document = case.reply.document
    markup = _markup(document.body, document.content_type) if document else ""
    return recognise_wall(texts[0].text, markup=markup)


def _markup(body: bytes, content_type: str | None) -> str:
    source = "" if body.startswith(b"%PDF") else decode(body, content_type)
    return source if "html" in (content_type or "") or is_html_document(source) else ""


def _stops_early(case: Case, found: Found) -> bool:
    """Whether the text is the page's, and ends before every phrase that it lacks."""
    render = browser_render(case.run, case.item.id)
    page = Haystack(render.reading().document.text if render else "", reduced=True)
    spans = find_facts(case.facts, [page])
    # Without the browser's text, the phrases are taken to be listed in the page's order.
    places = [span.start for span in spans if span] if all(spans) else range(len(found))
    first_missed = min(place for place, span in zip(places, found, strict=True) if not span)
    if any(found):
        return all(place < first_missed for place, s in zip(places, found, strict=True) if s)
    words = case.texts[-1].visible.split()[-_WORDS_AT_THE_CUT - 1 : -1]  # the last may be cut
    if len(words) < _WORDS_AT_THE_CUT or not all(spans):
        return False
    cut = page.find(Fact((" ".join(words),)))
    return cut is not None and cut.start < first_missed


def _of_class(marks: Sequence[Mark[Attempt]]) -> PageClassTotals:
    return PageClassTotals(
        n=len(marks),
        read=mean(mark.scores["read"] for mark in marks),
        false_success=mean(mark.scores["false_success"] for mark in marks),
        false_success_cost=_wasted(marks),
    )


def _wasted(marks: Sequence[Mark[Attempt]]) -> float | None:
    """In USD. Null for a provider that has no price and reports no cost."""
    wasted = fsum(mark.billed or 0 for mark in marks if mark.scores["false_success"])
    return round(wasted, 8) if any(mark.billed is not None for mark in marks) else None


def _how_many(number: int, cause: str) -> str:
    if cause in ("failed call", "wall"):
        return counted(number, cause)
    return f"{number} with {cause}" if cause == "other text" else f"{number} {cause}"


def _tally(names: Iterable[str]) -> dict[str, int]:
    return dict(sorted(Counter(names).items(), key=lambda pair: (-pair[1], pair[0])))


BLOCKED = BlockedBoard()
