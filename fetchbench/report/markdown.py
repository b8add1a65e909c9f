"""The report as Markdown, short enough for a README or a CI summary."""

import re
from collections.abc import Iterable, Iterator, Sequence

from fetchbench.grade.scorecard import Row
from fetchbench.report import sentences, slices
from fetchbench.report.columns import board_table
from fetchbench.report.contents import Report
from fetchbench.report.escaping import one_line
from fetchbench.report.excerpts import title_of
from fetchbench.report.key import verdict_counts
from fetchbench.report.lanes import head_to_head_table, lane_tables, lanes_among, rule_in_words
from fetchbench.report.outside import CAUTION, Topic, credit, outside_topics
from fetchbench.report.picks import picks_in_a_line
from fetchbench.report.summary import Summary, opening, summaries
from fetchbench.report.table import Styled, Table
from fetchbench.wording import counted, listed
from fetchbench.workspace.outside_figures import OutsideBoard

_MOST_LISTED = 20
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
# Markup, and the parts of a URL or an address by which renderers make it a link.
_ACTIVE = re.compile(r"[\\`*\[\]|~#$]|@(?=\S*\.)|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.", re.I)
_BREAKDOWNS = (slices.causes_table, slices.age_table, slices.tag_table)


def markdown_report(report: Report) -> Iterator[str]:
    return (f"{block}\n\n" for block in _blocks(report) if block)


def _blocks(report: Report) -> Iterator[str]:
    card, each = report.card, summaries(report.card, report.whole)
    first = opening(each)
    yield f"## fetchbench: {_prose(first.headline) if first else 'no provider is ranked'}"
    if card.run.manifest.practice:
        yield f"> {sentences.PRACTICE_NOTICE}"
    yield from sentences.on_trust(card)
    for summary in each:
        yield from _board(report, summary)
    if shown := sentences.samples_shown(card):
        yield "### Public samples"
        yield f"{shown}."
        yield _bullets(f"{_bold(item.id)}: {_escaped(title_of(item))}" for item in card.items)
    yield from _outside(outside_topics(report.whole, report.outside))
    yield "### The run"
    yield _bullets(_about(report))
    doubts = {
        "Graded with a warning": [(v.id, "; ".join(v.warnings)) for v in card.verdicts if v.graded],
        "Left out of every score": [(d.id, f"{d.verdict}: {d.reason}") for d in card.dropped],
    }
    for title, reasons in doubts.items():
        if lines := [f"{_bold(id)}: {_escaped(why)}" for id, why in reasons if why]:
            if more := lines[_MOST_LISTED:]:
                lines[_MOST_LISTED:] = [f"and {len(more):,} more"]
            yield f"{title}:\n\n{_bullets(lines)}"


def _board(report: Report, summary: Summary) -> Iterator[str]:
    """The decision, the table, and then the caveats."""
    findings = report.diagnostics.get(summary.board.name)
    yield f"### {summary.board.title}" + (f": {summary.extent}" if summary.extent else "")
    yield _prose(summary.disagreement)
    yield _prose(f"{summary.verdict} {picks_in_a_line(summary)}".strip())
    if summary.measured:
        yield _pipe_table(board_table(summary))
    suspects = findings.suspect_keys if findings else ()
    caveats = (
        *sentences.not_measured(summary.rows),
        *summary.alerts,
        summary.resolution,
        summary.reference and f"* {summary.reference}",
        *summary.notes,
        f"Suspect keys: {listed(suspects, _MOST_LISTED)}." if suspects else "",
    )
    yield _bullets(map(_prose, filter(None, caveats)))
    tables = slices.review_tables(summary)
    tables += [table(summary, findings) for table in _BREAKDOWNS if findings]
    if report.history:
        tables.append(slices.trend_table(report.history, summary))
    for table in filter(None, tables):
        yield from _titled(table)
    if lanes := lanes_among(summary.rows):
        yield from _lanes(report, lanes)


def _lanes(report: Report, rows: Sequence[Row]) -> Iterator[str]:
    if not report.lanes:
        return
    if decision := report.lanes.decision:
        yield "#### The decision"
        yield f"**{_prose(decision.summary)}**"
        yield _bullets(map(_prose, (*decision.grounds, rule_in_words(decision))))
    pairs = (head_to_head_table(pair) for pair in report.lanes.duels if pair.by_class)
    for table in (*lane_tables(report.lanes, rows, advise=not report.public), *pairs):
        yield from _titled(table)


def _titled(table: Table) -> Iterator[str]:
    yield f"#### {_escaped(table.title)}"
    yield _pipe_table(table)
    yield _escaped(table.note)


def _outside(topics: Sequence[Topic]) -> Iterator[str]:
    def credited(board: OutsideBoard) -> str:
        return f"{_bold(board.title)} ({board.badge}): {_escaped(f'{credit(board)} {board.url}')}"

    if topics:
        yield "### What others have published"
        yield CAUTION
    for topic in topics:
        yield f"#### {_escaped(topic.table.title)}"
        if topic.boards:
            yield _pipe_table(topic.table)
            yield _bullets(map(credited, topic.boards))
        yield from map(_escaped, topic.notes)
        for listing in topic.listings:
            order = _escaped(listing.ordered_by)
            yield f"{credited(listing.board)} Ordered by {order}, and not a score."
            yield _pipe_table(listing.table)


def _about(report: Report) -> Iterator[str]:
    card = report.card
    yield from (f"Take care: {_prose(warning)}" for warning in card.warnings)
    yield f"Key: {verdict_counts(card.verdicts)}."
    if drafted := sentences.drafted_note(report.whole):
        yield _escaped(drafted)
    if report.public and (n := sum(v.graded and bool(v.warnings) for v in report.whole.verdicts)):
        yield f"Graded with a warning: {counted(n, 'question')}."
    if any(row.measured for row in card.rows):
        yield f"Cost: {_prose(sentences.cost_summary(card.rows, advise=not report.public))}"
        yield f"Measured on {card.date} by string matching. No model graded."
    if mirrors := card.run.manifest.settings.mirrors:
        yield f"Our own reads used {counted(len(mirrors), 'mirror')}."
    yield f"Run `{card.run.id}`, signature `{card.signature}`."


def _escaped(text: str) -> str:
    """Never for the start of a line, where more characters have a meaning."""
    return _ACTIVE.sub(r"\\\g<0>", one_line(text).strip()).translate(_ENTITIES)


def _bold(text: str) -> str:
    return f"**{_escaped(text)}**"


def _prose(sentence: str) -> str:
    """One of ours, with names in bold. Never for the start of a line, unless a name starts it."""

    def written(text: str, kind: str) -> str:
        if kind:
            return _bold(text) if kind == "name" else f"`{one_line(text)}`"
        return _escaped(f"({text})")[1:-1]  # the brackets keep its outer spaces

    return "".join(written(*phrase) for phrase in sentences.phrases(sentence))


def _bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _pipe_table(table: Table) -> str:
    def written(cell: Styled) -> str:
        return _bold(cell.text) if cell.tone == "strong" else _escaped(cell.text)

    alignments = ["--:" if n in table.figures else ":--" for n in range(len(table.headings))]
    lines = (map(_escaped, table.headings), alignments, *(map(written, row) for row in table.rows))
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
