"""The lanes section of the Markdown report."""

import re
from collections.abc import Iterator

from fetchbench.grade.scorecard import Scorecard
from fetchbench.report.lanes.tables import (
    Table,
    disagreement_in_words,
    duel_table,
    lane_tables,
    rule_in_words,
)
from fetchbench.report.markdown.syntax import bullets, escaped, pipe_table


def lane_blocks(card: Scorecard) -> Iterator[str]:
    if not card.lanes:
        return
    if decision := card.lanes.decision:
        yield "#### The decision"
        yield f"**{_with_code(decision.summary)}**"
        if decision.grounds:
            yield bullets(map(_with_code, decision.grounds))
        yield _with_code(rule_in_words(decision))
    for table in lane_tables(card.lanes, card.boards["agent"]):
        yield from _table(table)
    for duel in card.lanes.duels:
        if duel.by_class:  # they share a question
            yield from _table(duel_table(duel))
            yield escaped(disagreement_in_words(duel))


def _table(table: Table) -> Iterator[str]:
    columns = range(len(table.headings))
    figures = range(1, table.prose_from or len(columns))
    lines = [list(map(escaped, cells)) for cells in (table.headings, *table.lines)]
    lines.insert(1, ["--:" if column in figures else ":--" for column in columns])
    yield f"#### {escaped(table.title)}"
    yield pipe_table(lines)
    yield escaped(table.note)


def _with_code(text: str) -> str:
    """Our sentences put the names of scores in backticks, and nothing else may become code."""
    return re.sub(r"\\`(facts|full|source|unsupported)\\`", r"`\1`", escaped(text))
