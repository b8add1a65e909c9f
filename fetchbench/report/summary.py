"""What every format says of one board: its verdict, and the caveats below its table."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import Any

from fetchbench.boards import BOARDS
from fetchbench.boards.board import Board
from fetchbench.grade.scorecard import Lead, Row, Scorecard
from fetchbench.report.lanes import lanes_among
from fetchbench.report.numbers import percent, points
from fetchbench.report.sentences import by_provider, named
from fetchbench.wording import counted, listed

MOST_NAMED = 3
_ONE_READING = "Only one of the strict and lenient readings tells"


class Summary:
    """`whole` is the card before a public report withheld its questions. It is only counted."""

    def __init__(self, board: Board[Any], card: Scorecard, whole: Scorecard) -> None:
        self.board, self.score = board, card.ranked_by(board)
        self.ranking, self.rows = card.leaderboards[board.name], card.rows_on(board)
        self.measured = [row for row in self.rows if row.measured]
        self.ranked = [row for row in self.rows if row.provider in self.ranking.ranked]
        self.is_clear = self.ranking.leader is not None
        self.ties = [group for group in self.ranking.tie_groups if len(group) > 1]
        self._whole = whole

    @property
    def headline(self) -> str:
        where = f"the {self.board.name} board"
        if not self.ranked:
            return f"No provider is ranked on {where}"
        first = names(self.ranked[:1])
        if len(self.ranked) == 1:
            return f"{first} scores {percent(self.value(self.ranked[0]))} on {where}"
        if other := next(iter(self.ranking.disagreements), None):
            rival = names(row for row in self.ranked if row.provider == other.rival)
            return f"{first} is best on {self.score.name}, but {rival} on {other.leads[0].score}"
        return f"{first} leads {where}" if self.is_clear else f"No clear leader on {where}"

    @property
    def extent(self) -> str:
        """As in "30 questions on 19 pages"."""
        if not self.measured:
            return ""
        fullest = max(self.measured, key=lambda row: row.n)
        n, pages = fullest.n, fullest.pages or fullest.n
        return counted(n, self.board.unit) + (f" on {counted(pages, 'page')}" if pages < n else "")

    @property
    def disagreement(self) -> str:
        """Where other scores name another leader. It is said before all else."""
        if not (found := self.ranking.disagreements):
            return ""
        place = "is clearly ahead" if self.is_clear else "is first"
        if any(each.level for each in found):
            place = "ties for first"
        text = (
            f"The scores disagree: {named(found[0].first)} {place} on {self.score.name}, "
            f"which matters to {self.score.matters_to}."
        )
        for rival, (first, *rest) in groupby(found, key=lambda each: each.rival):
            text += f" For {first.matters_to}, {named(rival)} is better on {_leads(first.leads)}"
            text += "".join(f"; for {e.matters_to}, on {_leads(e.leads)}" for e in rest) + "."
        return text

    @property
    def verdict(self) -> str:
        """Empty where `disagreement` has said it all."""
        if not self.ranked:
            return "No provider is ranked."
        first, *rest = self.ranked
        name, result = names([first]), self.result(first)
        if not rest:
            return f"{name} is the only provider ranked, with {result}."
        if not any(map(self.merit, self.ranked)):
            return "Every provider scored zero."
        if self.is_clear:
            return "" if self.disagreement else f"{name} is clearly ahead, with {result}."
        outcomes, split = self.ranking.outcomes(first.provider), self._split
        level, behind, untested = (
            names(row for row in rest if outcomes.get(row.provider) == outcome)
            for outcome in (0, -1, None)
        )
        verb, link = (
            ("shares", "and") if self.value(first) == self.value(rest[0]) else ("has", "but")
        )
        best = "best" if self.score.lower_is_better else "top"
        parts = (
            f"{name} {verb} the {best} score, {result}",
            f", {link} is not distinguishable from {level}" if level not in ("", split) else "",
            split and f". {_ONE_READING} it from {split}",
            behind and f". On the {self.board.unit}s that they share, it is behind {behind}",
            untested and f". It was not compared with {untested}",
        )
        return f"{''.join(parts)}."

    @property
    def split_readings(self) -> str:
        """That part of the verdict, for a format that shows picks in its place."""
        split = self._split
        return split and f"{_ONE_READING} {names(self.ranked[:1])} from {split}: no clear lead."

    @property
    def _split(self) -> str:
        pairs = [{p.a, p.b} for p in self.ranking.pairs if p.other_reading_agrees is False]
        return names(r for r in self.ranked[1:] if {self.ranked[0].provider, r.provider} in pairs)

    @property
    def resolution(self) -> str:
        """Worth saying only where some gap went undetected."""
        if not self.ties or self._split:
            return ""
        if gap := self.ranking.detectable_gap:
            return f"A gap under about {points(gap)} can go undetected."
        return "Even a large gap can go undetected."

    @property
    def alerts(self) -> Iterator[str]:
        """What a reader must know before trusting a measured row."""
        yield from by_provider((row.provider, alert) for row in self.rows for alert in row.alerts)
        yield from self._reversed_by_review()
        given = (row.all_cells.keys() for row in self._whole.rows_on(self.board) if row.ranked)
        if any(a != b for a, b in pairwise(given)):
            yield (
                f"These providers were not all given the same {self.board.unit}s, so their scores "
                "do not compare directly. Each test uses those that its two providers share."
            )

    def _reversed_by_review(self) -> Iterator[str]:
        estimates = [(row.corrected, row) for row in self.ranked if row.corrected]
        if len(estimates) > 1 and (ours := self.ranked[0].corrected):
            best, rival = max(estimates, key=lambda each: each[0].score)
            if best.score > ours.score:
                is_clear = best.interval[0] > ours.interval[1]
                lead = Lead(
                    score="the corrected score", rival=best.score, first=ours.score, clear=is_clear
                )
                who = f"{names([rival])} is better than {names(self.ranked[:1])}"
                yield f"After review, {who} on {_leads([lead])}."

    @property
    def notes(self) -> Iterator[str]:
        yield from by_provider(
            (row.provider, note)
            for row in self.rows
            for note in row.notes
            if note not in row.alerts
        )
        if self._whole.run.manifest.practice and lanes_among(self.rows):
            yield "The demo's model is a scripted stand-in."

    @property
    def reference(self) -> str:
        note = f"A reference: it chose these {self.board.unit}s, so it is not ranked."
        return note if any(row.reference for row in self.measured) else ""

    def value(self, row: Row) -> float:
        return row.score(self.score.name) or 0.0

    def merit(self, row: Row) -> float:
        """How useful it is, even on a board that is ranked by a fault such as noise."""
        score = self.board.headline if self.score.lower_is_better else self.score
        return row.score(score.name) or 0.0

    def result(self, row: Row) -> str:
        return f"{percent(self.value(row))} of {self.score.counts}"


def summaries(card: Scorecard, whole: Scorecard) -> list[Summary]:
    return [Summary(BOARDS[name], card, whole) for name in card.boards]


def opening(boards: Sequence[Summary]) -> Summary | None:
    """The first board that ranks several providers, or else the first that ranks one."""
    return max(boards, key=lambda summary: min(len(summary.ranked), 2), default=None)


def names(rows: Iterable[Row]) -> str:
    each = [named(row.provider) + (" (supplied)" if row.supplied else "") for row in rows]
    return listed(each, MOST_NAMED if len(each) > MOST_NAMED + 1 else None)


def _leads(leads: Sequence[Lead]) -> str:
    def written(lead: Lead) -> str:
        doubt = "" if lead.clear else ", perhaps by chance"
        return f"{lead.score} ({percent(lead.rival)} to {percent(lead.first)}{doubt})"

    return listed([*map(written, leads)])
