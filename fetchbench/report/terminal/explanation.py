"""`explain`: each fact found in its context, each fact missed, and the steps of a rollout."""

from collections.abc import Sequence
from typing import Any

from rich.console import Console
from rich.text import Text

from fetchbench.boards import BOARDS
from fetchbench.boards.blocked import browser_render
from fetchbench.boards.board import Board, Case
from fetchbench.boards.facts import haystacks_of
from fetchbench.boards.marks import Mark, ResultSpan
from fetchbench.boards.reader import RunReader
from fetchbench.grade.scorecard import Dropped, Row
from fetchbench.match import nearest_miss
from fetchbench.match.pattern import DIFFERS
from fetchbench.model import Fact, Question
from fetchbench.providers.reply import Result
from fetchbench.report.excerpts import Piece, excerpt
from fetchbench.report.numbers import count, duration, percent
from fetchbench.report.rollouts import RolloutView, describe_rollout
from fetchbench.report.table import Styled, Table
from fetchbench.report.terminal.screen import Labelled, indented, print_table, shown
from fetchbench.store import Run
from fetchbench.store.plan import Item
from fetchbench.store.signature import K
from fetchbench.urls import without_fragment

_RAW_REPLY_SHOWN = 1200


def print_explanation(
    console: Console,
    run: Run,
    items: Sequence[Item],
    rows: Sequence[Row],
    dropped: Sequence[Dropped],
) -> None:
    for item in items:  # a question and a page may share an id
        _print_item(console, run, item, dropped)
        on_item = [row for row in rows if isinstance(item, BOARDS[row.board].takes)]
        _print_side_by_side(console, on_item, item.id)
        for row in on_item:
            _print_row(console, run, row, item)


def _print_item(console: Console, run: Run, item: Item, dropped: Sequence[Dropped]) -> None:
    console.print(shown(item.id, "bold") + shown(f" ({item.class_})", "dim"))
    for line in (item.question, *item.source) if isinstance(item, Question) else (item.url,):
        console.print(shown(line))
    for each in dropped:
        console.print(shown(f"Dropped ({each.verdict}): {each.reason}", "yellow"))
    if not isinstance(item, Question) and (render := browser_render(run, item.id)):
        length = count(len(render.reading().document.text))
        source = "A saved file" if render.summary.via == "file" else "The browser"
        console.print(f"{source} had {length} characters on {render.at:%Y-%m-%d %H:%M} UTC.")


def _print_row(console: Console, run: Run, row: Row, item: Item) -> None:
    if row.reason:
        console.print()
        console.print(
            shown(row.provider, "bold") + shown(f": not measured: {row.reason}", "yellow")
        )
        made = run.calls.made(row.provider)
        if calls := [call for call in made if (call.board, call.id) == (row.board, item.id)]:
            call = calls[-1]
            body = call.exchanges[-1].read() if call.exchanges else b""
            raw = body[:_RAW_REPLY_SHOWN].decode("utf-8", "replace")
            console.print(indented(f"Its reply began: {raw}" if raw else "No reply.", style="dim"))
    elif item.id in row.unlogged:
        console.print()
        console.print(shown(row.provider, "bold") + Text(": not in its log", "dim"))
    elif cell := row.cells.get(item.id):
        for mark in cell.marks:
            console.print()
            console.print(_heading(row, mark, rollouts=len(cell.marks)))
            case = Case(RunReader(run), cell.item, mark.call)
            if rollout := describe_rollout(case, mark):
                _print_rollout(console, rollout)
            _print_mark(console, BOARDS[row.board], case, mark)


def _print_side_by_side(console: Console, rows: Sequence[Row], id: str) -> None:
    table = Table("provider", "outcome", figures=("phrases", "chars", "latency"))
    for row in rows:
        for mark in row.cells[id].marks if id in row.cells else ():
            if outcome := BOARDS[row.board].outcome(mark):
                table.add_row(
                    row.provider,
                    Styled(outcome, "bad" if mark.is_miss else "good"),
                    f"{sum(map(bool, mark.found))}/{len(mark.found)}",
                    count(mark.context_chars if mark.answered else None),
                    duration(mark.latency_ms),
                )
    if len(table) > 1:
        console.print()
        print_table(console, table)


def _heading(row: Row, mark: Mark[Any], rollouts: int) -> Text:
    board = BOARDS[row.board]
    parts = [board.name] if board.takes is Question else []  # "blocked" would read as an outcome
    if rollouts > 1:
        parts.append(f"rollout {mark.call.rollout + 1}")
    parts += [f"{score.name} {percent(mark.scores[score.name])}" for score in board.scores]
    parts.append(duration(mark.latency_ms))
    return shown(row.provider, "bold") + Text(f"  {', '.join(parts)}", "dim")


def _print_mark(console: Console, board: Board[Any], case: Case, mark: Mark[Any]) -> None:
    if not mark.answered:
        console.print(indented(f"The call failed: {mark.reason}", style="red"))
    for note in board.notes(case, mark):
        console.print(indented(note.text, style="yellow" if note.warning else "dim"))
    if not (mark.answered and (mark.has_text or mark.on_pages)):
        return
    results, ranked = case.reply.results, board.ranks_results
    for number, (fact, span) in enumerate(zip(case.facts, mark.found, strict=True)):
        where = f" in result {span.result + 1}" if span and ranked else ""
        label = Text("found  ", "green") if span else Text("missed ", "red")
        if not mark.has_text:  # so only its result pages can hold the fact
            label = Text("wanted ", "dim")
        console.print(indented(label + shown(str(fact), "bold") + Text(where)))
        if span:
            console.print(indented(_in_context(results[span.result].graded_text, span), 9))
        else:
            _print_nearest(console, fact, results[:K], ranked=ranked)
        if mark.on_pages and (on_page := mark.on_pages[number]):
            text = case.reader.page_text(without_fragment(mark.urls[on_page.result]))
            lead = Text(f"on page {on_page.result + 1}: ", "dim")
            console.print(indented(lead + _in_context(text, on_page), 9))


def _print_nearest(
    console: Console, fact: Fact, results: Sequence[Result], *, ranked: bool
) -> None:
    """Text that a rule turned down says more than text that is only alike."""
    misses = [
        (rank, miss)
        for rank, haystack in enumerate(haystacks_of(results))
        if not haystack.find(fact) and (miss := nearest_miss(fact, haystack))
    ]
    if misses:
        rank, miss = min(misses, key=lambda each: each[1].reason == DIFFERS)
        span = ResultSpan(rank, miss.place.start, miss.place.end)
        lead = Text(f"nearest{f', in result {rank + 1}' if ranked else ''}: ", "dim")
        console.print(indented(lead + _in_context(results[rank].graded_text, span, "yellow"), 9))
        console.print(indented(f"refused: {miss.reason}", 9, "dim"))


def _in_context(text: str, span: ResultSpan, colour: str = "green") -> Text:
    """The match is bracketed as well as coloured, for output that has no colour."""
    before, match, after = excerpt(text, span.start, span.end)
    return shown(before.lstrip()) + shown(f"«{match}»", f"bold {colour}") + shown(after.rstrip())


def _print_rollout(console: Console, rollout: RolloutView) -> None:
    def step(kind: str, text: Text) -> None:
        console.print(Labelled(Text(f"  {kind:<6} ", "cyan"), text))

    for action in rollout.actions:
        remark = f" ({action.remark})" if action.remark else ""
        step(action.kind, shown(action.asked) + shown(remark, "red" if action.failed else "dim"))
        for url, is_source, pieces in action.hits:
            label = Text(" (the source)" if is_source else "", "green")
            console.print(indented(shown(url or "no URL", "dim") + label, 9))
            if pieces:
                console.print(indented(_marked(pieces), 11))
    if not rollout.failure:
        step("answer", _marked(rollout.answer) or Text("none"))
    for url in rollout.cited:
        step("cited", shown(url))
    for item in rollout.unsupported:
        console.print(indented(Text("unsupported: ", "red") + shown(item)))
    if rollout.notes:
        console.print(indented("; ".join(rollout.notes), style="dim"))


def _marked(pieces: Sequence[Piece]) -> Text:
    parts = (shown(f"«{text}»", "bold green") if kind else shown(text) for text, kind in pieces)
    return Text().join(parts)
