"""Drafting a key, and skimming what was drafted."""

import asyncio
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any

from msgspec.structs import replace

from fetchbench.api.arguments import (
    PathName,
    as_count,
    as_dollars,
    as_flag,
    as_list,
    as_path,
    as_workspace,
    checked,
)
from fetchbench.api.blocking import wait_for
from fetchbench.api.questions import read_facts
from fetchbench.authoring.drafting.feeds import draft_from_feeds
from fetchbench.authoring.drafting.gate import Gate
from fetchbench.authoring.drafting.job import Drafted, DraftingJob, DraftOptions
from fetchbench.authoring.drafting.queries import AWAITS_A_PERSON, draft_from_queries
from fetchbench.authoring.drafting.site import draft_from_site
from fetchbench.authoring.editing import update_entries
from fetchbench.authoring.formatting import as_table
from fetchbench.errors import InputError
from fetchbench.model import Question, Reading, as_plain
from fetchbench.net.pages import PageReader
from fetchbench.record.progress import SILENT, Progress
from fetchbench.wording import counted, display_path
from fetchbench.workspace import Workspace
from fetchbench.workspace.keys import load_questions

__all__ = ["DraftOptions", "DraftReview", "draft_key", "draft_questions", "drafted_document"]


def draft_key(
    workspace: Workspace | PathName = ".",
    *,
    site: str | None = None,
    feeds: Iterable[str] = (),
    queries: PathName | None = None,
    limit: int | None = None,
    per_page: int = 3,
    seed: int = 0,
    class_: str | None = None,
    product: str | None = None,
    max_pages: int = 2000,
    providers: Iterable[str] = (),
    model: str | None = None,
    max_cost: float | Decimal | None = None,
    to: PathName | None = None,
    dry_run: bool = False,
) -> dict[str, Any]:
    """Draft verified questions from a site, feeds or a file of queries, and add them to a key.

    Gives the document of `key draft --json`. An interrupt keeps the questions admitted so far.
    """
    options = DraftOptions(
        site=checked(site, str | None, "site", "a URL"),
        feeds=tuple(as_list(feeds, str, "feeds", "a list of names")),
        queries=None if queries is None else as_path(queries, "queries"),
        per_page=as_count(per_page, "per_page"),
        seed=checked(seed, int, "seed", "a whole number"),
        max_pages=as_count(max_pages, "max_pages"),
        limit=None if limit is None else as_count(limit, "limit"),
        class_=checked(class_, str | None, "class_", "a name"),
        product=checked(product, str | None, "product", "a name"),
        providers=tuple(as_list(providers, str, "providers", "a list of names")),
        model=checked(model, str | None, "model", "a lane's name"),
        max_cost=as_dollars(max_cost),
        to=None if to is None else as_path(to, "to"),
        dry_run=as_flag(dry_run, "dry_run"),
    )
    drafted = draft_questions(as_workspace(workspace), options)
    return dict(as_plain(drafted_document(drafted, dry_run=options.dry_run)))


def draft_questions(
    workspace: Workspace, options: DraftOptions, progress: Progress = SILENT
) -> Drafted:
    """If this is interrupted or fails, the questions admitted so far are still written."""
    options = replace(options, max_cost=as_dollars(options.max_cost))
    job = DraftingJob(workspace, options, progress)
    try:
        if options.site is not None:
            wait_for(draft_from_site(job, options.site))
        elif options.queries is not None:
            wait_for(draft_from_queries(job, options.queries))
        else:
            wait_for(draft_from_feeds(job, options.feeds))
    except (asyncio.CancelledError, KeyboardInterrupt):
        job.save()
        if not options.dry_run and (kept := len(job.result.added + job.result.updated)):
            where = display_path(job.result.file)
            progress.note(f"Stopped. Kept {counted(kept, 'question')} in {where}.")
        raise
    finally:
        job.save()
    return job.result


def drafted_document(drafted: Drafted, *, dry_run: bool) -> dict[str, Any]:
    questions = [*drafted.added, *drafted.updated]
    return {
        "file": str(drafted.file),
        "dry_run": dry_run,
        "added": len(drafted.added),
        "updated": len(drafted.updated),
        "unchanged": drafted.unchanged,
        "drafts": sum(bool(question.skip) for question in questions),
        "refused": drafted.refused,
        "pages": drafted.pages,
        "product": drafted.product,
        "surfaced": drafted.surfaced,
        "estimate": drafted.estimate,
        "cost": drafted.cost,
        "complete": drafted.complete,
        "warnings": drafted.warnings,
        "questions": [as_table(question) for question in questions],
        "refusals": [each for each in drafted.refusals if each.reason != "page-full"],
    }


class DraftReview:
    """The drafted questions of a workspace, or of one job, for a person to prune or finish."""

    def __init__(self, workspace: Workspace, job: Drafted | None = None) -> None:
        paths = [*workspace.key_files, *([job.file] if job else [])]
        self._workspace = workspace
        self._paths = list(dict.fromkeys(path.absolute() for path in paths if path.exists()))
        ids = {question.id for question in (*job.added, *job.updated)} if job else None
        drafted = [
            question
            for question in load_questions(self._paths)
            if any(tag.startswith("drafted:") for tag in question.tags)
            and (ids is None or question.id in ids)
        ]
        self.in_use = [question for question in drafted if not question.skip]
        self.unfinished = [
            q for q in drafted if AWAITS_A_PERSON in q.tags and q.skip and not q.facts
        ]
        if not self.in_use and not self.unfinished:
            raise InputError(
                "No drafted question is in use. Draft some with --site, --feed or --queries."
            )

    def prune(self, questions: Sequence[Question]) -> int:
        """Gives the number pruned. They stay in the key, so that drafting again leaves them out."""
        edits = [(question, replace(question, skip="pruned")) for question in questions]
        return len(edits) - len(update_entries(self._paths, edits))

    def finish(self, draft: Question, source: str, quote: str, facts: Sequence[str]) -> None:
        """Put a draft to use with this passage and these facts, if the gate admits them."""

        async def read() -> Reading:
            async with PageReader(self._workspace, [source]) as reader:
                return (await reader.read(source)).reading()

        required = read_facts(facts)
        chosen = replace(draft, source=(source,), quote=(quote,), facts=required, skip=None)
        gate = Gate((), per_page=1)
        if not (question := gate.admit(chosen, wait_for(read()), replacing=draft)):
            [refusal] = gate.refusals
            raise InputError(f"Refused: {refusal.why} ({refusal.detail}).")
        if update_entries(self._paths, [(draft, question)]):
            raise InputError("The draft was edited meanwhile, so it is left as it is.")
