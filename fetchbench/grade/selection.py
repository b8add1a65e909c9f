"""Which questions a run is graded on, by its own key or a corrected one, and why not the rest."""

from collections.abc import Sequence

from fetchbench.boards import BOARDS, assignments
from fetchbench.grade.scorecard import Dropped
from fetchbench.match import judge
from fetchbench.model import Question, TruthPage, Verdict
from fetchbench.providers.spec import Spec
from fetchbench.store import Run
from fetchbench.store.plan import Item, is_graded, sources_to_read, valid_items
from fetchbench.urls import comparable


class Selection:
    """What stood after the run's first so many checks."""

    def __init__(self, run: Run, checks: int) -> None:
        self._run, self._checks = run, run.checks[:checks]
        self._asked, self.pages = valid_items(run.manifest, self._checks)
        self.questions, self.dropped = self._asked, list[Dropped]()
        self.verdicts = list(self._checks[-1].verdicts if self._checks else ())
        if run.corrected_key is not None:
            self._join(run.corrected_key)
        # By id. Questions and pages are numbered apart, as one of each may share an id.
        self.page_numbers: dict[type[Item], dict[str, int]] = {
            kind: dict(zip((item.id for item in items), page_numbers(items), strict=True))
            for kind, items in ((Question, self.questions), (TruthPage, self.pages))
        }
        unverified = run.manifest.unverified
        self.dropped[:0] = [
            Dropped(verdict.id, verdict.verdict, why_dropped(verdict))
            for verdict in self.verdicts
            if not is_graded(verdict, unverified=unverified)
        ]
        truths = self._checks[-1].truths if self._checks else ()
        self.dropped += [Dropped(t.id, "unconfirmed", t.problem) for t in truths if t.problem]

    def given_to(self, spec: Spec) -> dict[str, list[Item]]:
        """What the provider was asked, with today's facts."""
        by_id = {question.id: question for question in self.questions}
        given: dict[str, list[Item]] = {}
        for board, items in assignments(spec, self._asked, self.pages).items():
            current = (i if isinstance(i, TruthPage) else by_id.get(i.id) for i in items)
            if kept := [item for item in current if item and BOARDS[board].accepts(item)]:
                given[board] = kept
        return given

    def dropped_items(self) -> dict[str, Item]:
        run, ids = self._run, {dropped.id for dropped in self.dropped}
        known: list[Item] = [*run.manifest.items, *(run.corrected_key or ())]
        return {item.id: item for item in known if item.id in ids}

    def _join(self, key: Sequence[Question]) -> None:
        asked = {question.id: question for question in self._asked}
        stored = [(check.at.date(), {p.url: p for p in check.sources}) for check in self._checks]
        unverified = self._run.manifest.unverified
        self.questions, self.verdicts = [], []
        for question in key:
            if reason := _why_not_joined(question, asked.get(question.id)):
                self.dropped.append(Dropped(question.id, "left out", reason))
                continue
            urls = sources_to_read(question)
            verdicts = [
                judge(question, [pages[url].reading() for url in urls], day)
                for day, pages in stored
            ]
            refusal = next((v for v in verdicts if not is_graded(v, unverified=unverified)), None)
            self.verdicts += [refusal] if refusal else verdicts[-1:]
            if refusal is None:
                self.questions.append(question)
        in_key = {question.id for question in key}
        self.dropped += [
            Dropped(id, "left out", "not in this key") for id in asked if id not in in_key
        ]


def page_numbers(items: Sequence[Item]) -> list[int]:
    """Items that share a source, directly or through others, get the place of the first of them."""
    earlier, first_with = list(range(len(items))), dict[str, int]()

    def first(place: int) -> int:
        while earlier[place] != place:
            earlier[place] = place = earlier[earlier[place]]
        return place

    for place, item in enumerate(items):
        for url in item.source if isinstance(item, Question) else (item.url,):
            ends = first(place), first(first_with.setdefault(comparable(url), place))
            earlier[max(ends)] = min(ends)
    return [first(place) for place in range(len(items))]


def why_dropped(verdict: Verdict) -> str:
    """A verdict's grounds, in one line."""
    if verdict.verdict == "unverified":
        return "no page states its answer; `--unverified` grades it anyway"
    missing = ", ".join(f'"{fact}"' for fact in verdict.missing)
    parts = (verdict.reason, verdict.detail, missing and f"missing {missing}")
    return "; ".join(part for part in parts if part)


def _why_not_joined(question: Question, asked: Question | None) -> str | None:
    if asked is None:
        return "it was never asked in this run"
    if question.question != asked.question:
        return "its question changed since the run"
    if sorted(question.source) != sorted(asked.source):
        return "its source changed since the run"
    if sources_to_read(question) and not sources_to_read(asked):
        return "its source was not read in this run"
    return None
