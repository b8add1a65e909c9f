"""A board's picks by name: the most accurate, the best value, the fastest, and who ties."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fetchbench.grade.scorecard import Row
from fetchbench.report.numbers import count, dollars, duration, percent, tokens
from fetchbench.report.summary import MOST_NAMED, Summary, names


class Pick(NamedTuple):
    label: str
    choice: str  # "" if there is nobody to name
    grounds: str
    rule: str


def picks_of(summary: Summary) -> list[Pick]:
    """None where there is nothing to compare."""
    if len(summary.ranked) < 2 or not any(map(summary.merit, summary.ranked)):
        return []
    return [
        _best(summary),
        _best_value(summary),
        _fastest(summary),
        *_tie_breaks(summary),
        _tie(summary),
    ]


def picks_in_a_line(summary: Summary) -> str:
    """Without the leader and its ties, which the verdict names."""
    picks = picks_of(summary)[1 : None if summary.is_clear else -1]
    return " ".join(f"{pick.label}: {pick.choice}." for pick in picks if pick.choice)


def _best(summary: Summary) -> Pick:
    first, score = summary.ranked[0], summary.score
    return Pick(
        "Most accurate" if score is summary.board.headline else f"Best on {score.name}",
        _briefly([row for row in summary.ranked if summary.value(row) == summary.value(first)]),
        f"{summary.result(first)}; {'clearly ahead' if summary.is_clear else 'not a clear lead'}",
        f"The best {score.name}. A lead is clear when a paired test rules out chance.",
    )


def _best_value(summary: Summary) -> Pick:
    """A provider that is seldom right is no bargain. Among equals, the better ranked."""
    correct, ranked = summary.board.correct, summary.ranked
    rule = f"The lowest cost per {correct}, among those with at least half the top score."
    costs = {r.provider: cost for r in ranked if (cost := r.cost.per_full_answer) is not None}
    top = max(map(summary.merit, ranked))
    contenders = [r for r in ranked if r.provider in costs and 2 * summary.merit(r) >= top]
    if not contenders:
        return Pick("Best value", "", "No contender has a price", rule)
    row = min(contenders, key=lambda row: costs[row.provider])
    cost = costs[row.provider]
    grounds = f"{dollars(cost)} a {correct}" if cost else "Free"
    if unpriced := sum(other.cost.basis == "unknown" for other in ranked):
        grounds += f" ({unpriced} unpriced)"
    grounds += f"; scores {percent(summary.value(row))}"
    if cost > min(costs.values()):
        grounds += ". Cheaper ones score under half the best"
    return Pick("Best value", names([row]), grounds, rule)


def _fastest(summary: Summary) -> Pick:
    rule = "The lowest median time for an answered call, among those that scored at all."
    timed = [row for row in summary.ranked if row.latency_ms is not None and summary.merit(row)]
    if not timed:
        return Pick("Fastest", "", "No call was timed", rule)
    row, *rest = sorted(timed, key=lambda row: row.latency_ms or 0.0)
    slowest = row.latency_interval[1] if row.latency_interval else 0
    is_close = any(r.latency_interval and r.latency_interval[0] <= slowest for r in rest)
    grounds = duration(row.latency_ms) + (", not a clear lead" if is_close else "")
    return Pick("Fastest", names([row]), f"{grounds}; scores {percent(summary.value(row))}", rule)


def _tie_breaks(summary: Summary) -> Iterator[Pick]:
    board, rows = summary.board, {row.provider: row for row in summary.ranked}
    among = "among those that tie with the first and return about as much of the page as any"

    def pick(label: str, row: Row, figure: str, rule: str) -> Pick:
        kept = row.score(board.completeness or "")
        grounds = figure if kept is None else f"{figure}; {percent(kept)} {board.completeness}"
        return Pick(label, names([row]), grounds, f"{rule}, {among}.")

    if (noise := board.cleanliness) and (row := rows.get(summary.ranking.cleanest or "")):
        yield pick("Cleanest", row, f"{percent(row.score(noise))} {noise}", f"The lowest {noise}")
    if row := rows.get(summary.ranking.smallest or ""):
        size = count(tokens(row.delivered_chars))
        yield pick("Smallest", row, f"{size} tokens", "The shortest replies")


def _tie(summary: Summary) -> Pick:
    label = "Too close to call"
    rule = "Providers whose gap could be chance. That does not show that they are equal."
    if not summary.ties:
        is_tested = bool(summary.ranking.tie_groups)
        return Pick(label, "", "Every gap is clear" if is_tested else "Not all compared", rule)
    tied = [row for row in summary.ranked if row.provider in summary.ties[0]]
    why = summary.resolution or "The readings differ"
    return Pick(label, _briefly(tied), why if len(tied) <= MOST_NAMED else names(tied[1:]), rule)


def _briefly(rows: Sequence[Row]) -> str:
    if len(rows) <= MOST_NAMED:
        return names(rows)
    return f"{names(rows[:1])} and {len(rows) - 1} others"
