"""A run's results for other tools: TREC run and qrels files, and JSON Lines.

A public export has only public questions, and no text or URL that a provider returned.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import quote

from msgspec.structs import replace

from fetchbench.boards import BOARDS
from fetchbench.boards.marks import Cell, Mark
from fetchbench.errors import InputError
from fetchbench.grade.scorecard import Row, Scorecard
from fetchbench.model import Question
from fetchbench.providers.read import reply_of
from fetchbench.report.contents import Report
from fetchbench.report.document import as_json
from fetchbench.report.excerpts import title_of, urls_of
from fetchbench.store import Run
from fetchbench.urls import comparable
from fetchbench.wording import did_you_mean

_NO_URL = "https://none.invalid/"  # it keeps the rank of a result that cannot be named
_BREAKS_A_COLUMN = r"[\s\x00-\x1f\x7f-\x9f]"


def of_providers(report: Report, names: Sequence[str]) -> Report:
    """For an export of these providers alone, or of all if none is named."""
    card = report.whole
    measured = list(dict.fromkeys(row.provider for row in card.rows if row.measured))
    for name in names:
        if name not in measured:
            hint = did_you_mean(name, measured) or f" It measured: {', '.join(measured)}."
            raise InputError(f'Run {card.run.id} has no results of "{name}".{hint}')
    boards = {
        board: tuple(row for row in rows if row.provider in names)
        for board, rows in card.boards.items()
    }
    return Report(replace(card, boards=boards), public=report.public) if names else report


def warning_about(form: str, card: Scorecard, names: Sequence[str]) -> str | None:
    rows = [row for row in card.rows if row.measured and BOARDS[row.board].ranks_results]
    if form != "trec" or len(names or rows) < 2:
        return None
    return (
        "This holds several providers, named in its last column. ir_measures and ranx read a file "
        "as one provider's, so for them write each with -p NAME."
    )


def trec_run(report: Report) -> Iterator[str]:
    """`ID Q0 URL RANK SCORE PROVIDER`. A call with no result has a line, or tools skip it."""
    for row, question, mark in _rankings(report):
        names = _documents(report.whole.run, question, mark.urls or [""], public=report.public)
        for rank, name in enumerate(names, 1):
            score = len(names) + 1 - rank
            yield f"{_column(question.id)} Q0 {name} {rank} {score} {_column(row.provider)}\n"


def qrels(report: Report) -> Iterator[str]:
    """`ID 0 URL 1` for each `source` and `also`, of the questions that have a source rank."""
    ranked = (question for _, question, mark in _rankings(report) if mark.evidence.can_show_source)
    for question in dict.fromkeys(ranked):
        for url in _relevant(question):
            yield f"{_column(question.id)} 0 {_document(url)} 1\n"


def json_lines(report: Report) -> Iterator[str]:
    """A line for each call, in the shape that a `recorded` provider reads."""
    for row in report.whole.rows:
        for cell in _cells(report, row):
            for mark in cell.marks:
                yield as_json(_call(report, row, cell, mark), indent=None) + "\n"


def _call(report: Report, row: Row, cell: Cell, mark: Mark[Any]) -> dict[str, object]:
    run, item, board = report.whole.run, cell.item, BOARDS[row.board]
    reply = reply_of(run.calls[mark.call], run.providers)
    at = reply.at if row.supplied else run.calls[mark.call].at
    record: dict[str, object] = {
        "run": run.id,
        "practice": run.manifest.practice,
        "board": row.board,
        "provider": row.provider,
        "supplied": row.supplied,
        "id": item.id,
        "query": title_of(item),
        "rollout": mark.call.rollout,
        "at": at and at.isoformat(),
        "latency_ms": mark.latency_ms,
        "cost": mark.billed,
        "answered": mark.answered,
        "scores": mark.scores,
    }
    if report.public:
        return record
    record["error"] = mark.reason or None
    if board.given_url:
        record["url"] = urls_of(item)[0]
    if board.ranks_results:
        texts = ("title", "text") if mark.has_text else ()
        results = [{name: getattr(r, name) for name in ("url", *texts)} for r in reply.results]
        return record | {"results": results}
    text = "\n\n".join(result.graded_text for result in reply.results)
    return record | {"text": text, "citations": reply.citations}


def _cells(report: Report, row: Row) -> list[Cell]:
    return [cell for cell in row.cells.values() if cell.item.public or not report.public]


def _rankings(report: Report) -> Iterator[tuple[Row, Question, Mark[Any]]]:
    """Of the providers that give URLs."""
    rows = [row for row in report.whole.rows if BOARDS[row.board].ranks_results]
    if not (rows := [row for row in rows if any(any(mark.urls) for mark in row.marks)]):
        raise InputError(
            f"No search provider of run {report.whole.run.id} returned a URL, so there is no "
            "ranking to write. For other results, use --format jsonl."
        )
    return (
        (row, cell.item, cell.marks[0])
        for row in rows
        for cell in _cells(report, row)
        if isinstance(cell.item, Question)
    )


def _relevant(question: Question) -> list[str]:
    """Each page once, as the key first spells it."""
    pages: dict[str, str] = {}
    for url in (*question.source, *question.also):
        pages.setdefault(comparable(url), url)
    return list(pages.values())


def _documents(run: Run, question: Question, urls: Sequence[str], *, public: bool) -> list[str]:
    """Tools compare names exactly and drop a repeated one, which would move the ranks below.

    So a source is spelled as the key has it, and a repeat gains its rank as a fragment.
    """
    relevant = _relevant(question)
    names: list[str] = []
    for rank, url in enumerate(urls, 1):
        source = next((each for each in relevant if url and run.is_same_page(url, each)), None)
        name = _document(source or ("" if public else url.strip()) or _NO_URL)
        while name in names:
            name += f"#{rank}"
        names.append(name)
    return names


def _document(url: str) -> str:
    return re.sub(_BREAKS_A_COLUMN, lambda found: quote(found[0]), url)


def _column(name: str) -> str:
    """Percent-encoded where it must be. A line that begins with # is a comment."""
    return re.sub(rf"{_BREAKS_A_COLUMN}|%|^#", lambda found: quote(found[0]), name)
