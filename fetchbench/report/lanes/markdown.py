"""The lanes section of the Markdown report."""

import re
from collections.abc import Callable, Iterator

from fetchbench.grade.scorecard import Scorecard
from fetchbench.report.lanes.tables import (
    Table,
    disagreement_in_words,
    duel_table,
    lane_tables,
    rule_in_words,
)

Escape = Callable[[str], str]


def lane_blocks(card: Scorecard, escape: Escape) -> Iterator[str]:
    if not card.lanes:
        return
    if decision := card.lanes.decision:
        yield "#### The decision"
        yield f"**{_with_code(decision.summary, escape)}**"
        if decision.grounds:
            yield "\n".join(f"- {_with_code(ground, escape)}" for ground in decision.grounds)
        yield _with_code(rule_in_words(decision), escape)
    for table in lane_tables(card.lanes, card.boards["agent"]):
        yield from _table(table, escape)
    for duel in card.lanes.duels:
        if duel.by_class:  # they share a question
            yield from _table(duel_table(duel), escape)
            yield escape(disagreement_in_words(duel))


def _table(table: Table, escape: Escape) -> Iterator[str]:
    columns = range(len(table.headings))
    figures = range(1, table.prose_from or len(columns))
    lines = [list(map(escape, cells)) for cells in (table.headings, *table.lines)]
    lines.insert(1, ["--:" if column in figures else ":--" for column in columns])
    yield f"#### {escape(table.title)}"
    yield "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
    yield escape(table.note)


def _with_code(text: str, escape: Escape) -> str:
    """Our sentences put the names of scores in backticks, and nothing else may become code."""
    return re.sub(r"\\`(facts|full|source|unsupported)\\`", r"`\1`", escape(text))
