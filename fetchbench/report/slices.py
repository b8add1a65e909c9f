"""Tables of a board's misses, its reviews, and its scores by class, tag, age and run."""

from collections.abc import Callable, Mapping
from itertools import pairwise

from fetchbench.analysis.diagnostics import BoardFindings
from fetchbench.analysis.diagnostics.slices import (
    AGES,
    NOT_DRAFTED,
    AgeSlice,
    Slice,
    best_of_slices,
)
from fetchbench.analysis.history import History, Point
from fetchbench.report.addresses import filtered
from fetchbench.report.columns import CORRECTED
from fetchbench.report.numbers import count, percent, percent_range
from fetchbench.report.summary import Summary
from fetchbench.report.table import Styled, Table
from fetchbench.store.reviews import OPINIONS

_MOST_SLICES = 60


def heated(share: float | None, *, best: bool = False) -> Styled:
    return Styled(percent(share), "strong" if best else "", heat=share)


def causes_table(summary: Summary, findings: BoardFindings) -> Table:
    board, found = summary.board, findings.rows
    causes = [cause for cause in board.causes if any(cause in f.causes for f in found.values())]
    most = max((n for each in found.values() for n in each.causes.values()), default=1)
    stale = ["Stale rate"] if any(each.stale_chances for each in found.values()) else []
    table = Table(
        "Provider",
        title="Misses by cause",
        note="A miss is a reply that lacks a fact. The chance floor is what the same replies score "
        f"on unrelated {board.unit}s."
        + " The stale rate is how often a superseded value came in place of a current one, where "
        "the key knows one." * len(stale),
        figures=("Misses", *(board.causes[c].capitalize() for c in causes), *stale, "Chance floor"),
    )
    for provider, each in found.items():
        link = filtered(board=board.name, missed=provider)
        counts = [each.causes.get(cause, 0) for cause in causes]
        table.add_row(
            provider,
            Styled(count(sum(counts)), "strong", link=link if any(counts) else ""),
            *(Styled(count(n), heat=n / most) if n else "" for n in counts),
            *(percent(each.stale_only) for _ in stale),
            percent(each.chance_floor),
        )
    return table


def review_tables(summary: Summary) -> list[Table]:
    """Hits have a line only if some were reviewed."""
    verdicts, strict = (*OPINIONS, "unreviewed"), summary.board.success
    scores = [strict, *(s.name for s in summary.board.scores if s.other_reading == strict)]
    tally = Table(
        "provider",
        "answers",
        title="Verdicts on review",
        note="A person judged these answers, with the providers hidden. That changes no score.",
        figures=[verdict.replace("_", " ") for verdict in verdicts],
        rows=[
            (row.provider, group, *(count(counts[verdict]) for verdict in verdicts))
            for row in summary.rows
            for group, counts in (row.review or {}).items()
            if any(counts[verdict] for verdict in (verdicts if group == "misses" else OPINIONS))
        ],
    )
    estimates = Table(
        "provider",
        title="The corrected score",
        note=f"It is {CORRECTED.meaning}.",
        figures=(*scores, "corrected", "95% interval", "verdicts"),
        rows=[
            (
                row.provider,
                *map(percent, (*map(row.score, scores), estimate.score)),
                percent_range(estimate.interval),
                f"{estimate.reviewed:,} of {estimate.answers:,}",
            )
            for row in summary.rows
            if (estimate := row.corrected)
        ],
    )
    return [table for table in (tally, estimates) if table]


def class_table(summary: Summary, findings: BoardFindings) -> Table:
    slices = {row.provider: findings.rows[row.provider].classes for row in summary.ranked}
    return _sliced("Class", summary, slices, lambda name: {"class": name})


def tag_table(summary: Summary, findings: BoardFindings) -> Table:
    slices = {row.provider: findings.rows[row.provider].tags for row in summary.ranked}
    return _sliced("Tag", summary, slices, lambda tag: {} if tag == NOT_DRAFTED else {"find": tag})


def _sliced(
    what: str,
    summary: Summary,
    slices: Mapping[str, Mapping[str, Slice]],
    filters: Callable[[str], dict[str, str]],
) -> Table:
    """Empty unless there are two slices to compare. Of very many, the largest."""
    board, score, best = summary.board, summary.score.name, best_of_slices(slices, summary.score)
    sizes = {name: max(each[name].n for each in slices.values() if name in each) for name in best}
    table = Table(
        what,
        title=f"{score} by {what.lower()}",
        note="The best of each is in bold. Slices are small, so these are hints and not tests.",
        figures=(f"{board.unit.capitalize()}s", *slices),
    )
    largest = sorted(sizes, key=lambda name: -sizes[name])[:_MOST_SLICES]
    for name in sorted(largest) if len(largest) > 1 else ():
        shares = {
            p: each[name].scores[score] if name in each else None for p, each in slices.items()
        }
        table.add_row(
            Styled(name, link=filtered(board=board.name, **filters(name)) if filters(name) else ""),
            count(sizes[name]),
            *(heated(share, best=provider in best[name]) for provider, share in shares.items()),
        )
    return table


def age_table(summary: Summary, findings: BoardFindings) -> Table:
    ages = {
        row.provider: {part.label: part for part in findings.rows[row.provider].ages}
        for row in summary.ranked
    }
    labels = [label for label in AGES if any(label in each for each in ages.values())]
    sizes = (max(each[label].n for each in ages.values() if label in each) for label in labels)

    def cell(part: AgeSlice | None) -> Styled:
        score = heated(part.scores[summary.score.name] if part else None)
        stale = f", {percent(part.stale)} stale" if part and part.stale_chances else ""
        return score._replace(text=score.text + stale)

    return Table(
        "Provider",
        title=f"{summary.score.name} by the age of the fact",
        note="Stale is how often a superseded value came in place of the current one.",
        figures=[
            f"{label.capitalize()} (n = {n:,})" for label, n in zip(labels, sizes, strict=True)
        ],
        rows=[(name, *map(cell, map(each.get, labels))) for name, each in ages.items() if each],
    )


def trends(history: History, summary: Summary) -> dict[str, dict[str, Point]]:
    """By provider and then by run, where it has the score that ranks the board now."""
    found: dict[str, dict[str, Point]] = {row.provider: {} for row in summary.ranked}
    runs = {entry.run for entry in history.runs}
    for trend in history.trends:
        for point in trend.points if trend.board == summary.board.name else ():
            if point.run in runs and (point.scores or {}).get(summary.score.name) is not None:
                found.setdefault(trend.provider, {})[point.run] = point
    is_trend = len({run for points in found.values() for run in points}) > 1
    return {name: points for name, points in found.items() if points and is_trend}


def trend_table(history: History, summary: Summary) -> Table:
    """The newest run first."""
    points, score = trends(history, summary), summary.score.name
    runs = [entry for entry in history.runs if any(entry.run in each for each in points.values())]
    changes = {b.run: b.signature.differences(a.signature) for a, b in pairwise(runs)}
    table = Table(
        "Date",
        title=f"{score} over time",
        note="Where the key or the rules changed, a score does not compare with those before it.",
        figures=list(points),
        prose=["Changed"] if any(changes.values()) else [],
    )
    for entry in reversed(runs):
        given = (each.get(entry.run) for each in points.values())
        shares = (point.scores[score] if point and point.scores else None for point in given)
        changed = [Styled(", ".join(what), "warn")] if (what := changes.get(entry.run)) else []
        table.add_row(str(entry.date), *map(heated, shares), *changed)
    return table
