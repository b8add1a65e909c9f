"""Drafting verified questions from a site, from feeds, or from queries that agents really sent."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from fetchbench.authoring.drafting.feeds import draft_from_feeds
from fetchbench.authoring.drafting.job import Drafted, DraftingJob, DraftOptions
from fetchbench.authoring.drafting.queries import draft_from_queries
from fetchbench.authoring.drafting.site import draft_from_site
from fetchbench.errors import InputError
from fetchbench.record.budget import check_cap
from fetchbench.record.progress import SILENT, Progress
from fetchbench.wording import counted, display_path
from fetchbench.workspace import Workspace

__all__ = ["DraftOptions", "Drafted", "draft_questions"]


async def draft_questions(
    workspace: Workspace,
    *,
    site: str | None = None,
    feeds: Sequence[str] = (),
    queries: Path | None = None,
    options: DraftOptions = DraftOptions(),  # noqa: B008 (it is frozen)
    progress: Progress = SILENT,
) -> Drafted:
    """Draft from one source, and add what the gate admits to a key.

    If this is cancelled or fails, the questions admitted so far are still written.
    """
    _check(options, site, feeds, queries)
    job = DraftingJob(workspace, options, progress)
    try:
        if site is not None:
            await draft_from_site(job, site)
        elif queries is not None:
            await draft_from_queries(job, queries)
        else:
            await draft_from_feeds(job, feeds)
    except (asyncio.CancelledError, KeyboardInterrupt):
        job.save()
        if not options.dry_run and (kept := len(job.result.added + job.result.updated)):
            where = display_path(job.result.file)
            progress.note(f"Stopped. Kept {counted(kept, 'question')} in {where}.")
        raise
    finally:
        job.save()
    return job.result


def _check(
    options: DraftOptions, site: str | None, feeds: Sequence[str], queries: Path | None
) -> None:
    if (site is not None) + bool(feeds) + (queries is not None) != 1:
        raise InputError("Give one source: --site URL, --feed NAME or --queries FILE.")
    check_cap(options.max_cost)
    for name in ("limit", "per_page", "max_pages"):
        if (number := getattr(options, name)) is not None and number < 1:
            raise InputError(f"--{name.replace('_', '-')} must be 1 or more.")
    misplaced = {
        "--model is for --site and --queries. A feed words its own.": feeds and options.model,
        "--provider is for --queries, which alone searches.": options.providers and not queries,
        "--product is for --site, whose questions name it.": options.product and not site,
        "Give -o for a key or --sheet for a sheet, not both.": options.to and options.sheet,
    }
    if problems := [problem for problem, applies in misplaced.items() if applies]:
        raise InputError(*problems)
