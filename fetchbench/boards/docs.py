"""The docs board: are the facts in a docs tool's excerpt, and did it look in the right library?"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

from fetchbench.boards.answer import ProseBoard, prose_scores
from fetchbench.boards.board import Case, Note, Totals
from fetchbench.boards.marks import Cell, Found, Mark
from fetchbench.model import Question

LookupMiss = Literal["wrong_library", "no_library", "missing_fact"]

_MISSES: dict[LookupMiss, str] = {
    "wrong_library": "in the wrong library",
    "no_library": "with no library found",
    "missing_fact": "with a fact missing from the right library",
}
# Ids under these stand for a documentation site, so they cannot equal a repository.
_SITES = ("websites", "llmstxt")


class LibraryChoice(Struct, frozen=True):
    """Of a tool that looks a library up first: which it chose, and whether that lost the facts."""

    resolved: str = ""
    miss: LookupMiss | None = None


class DocsTotals(Totals, frozen=True, kw_only=True):
    missed: dict[LookupMiss, int]
    wrong_libraries: dict[str, str]  # by question

    def remarks(self) -> Iterator[str]:
        if counts := [f"{n} {_MISSES[miss]}" for miss, n in self.missed.items() if n]:
            yield f"missed {', '.join(counts)}"


class DocsBoard(ProseBoard[LibraryChoice | None]):
    name, title, kind = "docs", "Docs tools", "docs"
    scores = prose_scores("the text returned, without its citations")
    evidence, public_evidence = LibraryChoice | None, ("miss",)
    own_causes = {"wrong_library": "wrong library"}

    def examine(self, case: Case, found: Found) -> LibraryChoice | None:
        if (resolved := case.reply.resolved) is None:
            return None
        if not case.answered or all(found):
            return LibraryChoice(resolved)
        if not resolved:
            return LibraryChoice(resolved, "no_library")
        right = is_right_library(resolved, case.question)
        return LibraryChoice(resolved, "missing_fact" if right else "wrong_library")

    def totals(self, cells: Sequence[Cell]) -> Totals:
        marks = (mark for cell in cells for mark in cell.marks)
        if not (choices := {mark.call.id: mark.evidence for mark in marks if mark.evidence}):
            return Totals()
        misses = Counter(choice.miss for choice in choices.values())
        wrong = {id: c.resolved for id, c in choices.items() if c.miss == "wrong_library"}
        return DocsTotals(missed={miss: misses[miss] for miss in _MISSES}, wrong_libraries=wrong)

    def cause_of(self, case: Case, mark: Mark[LibraryChoice | None]) -> str:
        """The wrong library comes first, as it also explains an empty or stale reply."""
        if mark.evidence and mark.evidence.miss in ("wrong_library", "no_library"):
            return "wrong_library"
        return super().cause_of(case, mark)

    def notes(self, case: Case, mark: Mark[LibraryChoice | None]) -> Iterator[Note]:
        if mark.answered and (choice := mark.evidence):
            wrong = " (the wrong one)" if choice.miss == "wrong_library" else ""
            yield Note(f"Library: {choice.resolved or 'none found'}{wrong}")
        yield from super().notes(case, mark)


def is_right_library(resolved: str, question: Question) -> bool:
    """The id is the question's `repo`; or, where that cannot be compared, it names its library."""
    parts = re.split(r"[/@]", resolved.casefold().strip("/"))
    if question.repo and len(parts) > 1 and parts[0] not in _SITES:
        return parts[:2] == question.repo.casefold().strip("/").split("/")[-2:]
    words = _words(resolved)
    runs = {"".join(words[a:b]) for b in range(len(words) + 1) for a in range(b)}
    return "".join(_words(question.library or "")) in runs  # next.js is nextjs and next_js


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name.casefold())


DOCS = DocsBoard()
