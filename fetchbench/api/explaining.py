"""Grade one question or page of a run, to show the text behind its scores."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from fetchbench.api.results import stored_run
from fetchbench.errors import InputError, RunError
from fetchbench.grade.grading import grade_one
from fetchbench.grade.scorecard import Dropped, Row
from fetchbench.store import Run, list_runs, locate_run
from fetchbench.store.plan import Item
from fetchbench.wording import did_you_mean


class Explanation(NamedTuple):
    run: Run
    items: list[Item]  # a question and a page may share an id
    rows: list[Row]
    dropped: list[Dropped]


def explain_item(
    name: str, id: str, provider: str | None, *, root: Path, keys: Iterable[Path] = ()
) -> Explanation:
    run = stored_run(name, root, keys)
    questions = {q.id: q for q in (*run.manifest.questions, *(run.corrected_key or ()))}
    known: list[Item] = [*questions.values(), *run.manifest.pages]
    if not (items := [item for item in known if item.id == id]):
        ids = [item.id for item in known]
        hint = did_you_mean(id, ids) or f" Its ids begin: {', '.join(ids[:5])}."
        raise InputError(f'Run {run.id} has no question or page "{id}".{hint}')
    if provider is not None and provider not in (names := run.manifest.selected):
        hint = did_you_mean(provider, names) or f" It has: {', '.join(names)}."
        raise InputError(f'Run {run.id} has no provider "{provider}".{hint}')
    rows, dropped = grade_one(run, id)
    return Explanation(run, items, [r for r in rows if provider in (None, r.provider)], dropped)


def is_id_in_latest(word: str, root: Path) -> bool:
    """Whether it names a question or page of the latest run, and no run."""
    try:
        locate_run(word, root)
    except RunError:
        items = stored_run("latest", root).manifest.items if list_runs(root) else ()
        return any(item.id == word for item in items)
    return False
