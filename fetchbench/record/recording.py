"""Records a run. A resumed run takes the same steps, and skips what is done."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path

from fetchbench.net.pages import PageReader
from fetchbench.record.budget import Budget
from fetchbench.record.caller import start_callers
from fetchbench.record.calls import Dispatcher
from fetchbench.record.planning import (
    new_manifest,
    pending_calls,
    plan_run,
    select,
    to_verify_again,
)
from fetchbench.record.progress import SILENT, Progress
from fetchbench.record.result_pages import read_result_pages
from fetchbench.record.resuming import resumption
from fetchbench.record.truth import confirm_pages
from fetchbench.record.verify import verify_questions
from fetchbench.store import Run
from fetchbench.store.records import Check, Finish
from fetchbench.store.writer import RunWriter, create_run
from fetchbench.wording import listed
from fetchbench.workspace import Workspace

CHECK_HOLDS = timedelta(hours=24)


async def record(
    workspace: Workspace,
    *,
    providers: Sequence[str] = (),
    unverified: bool = False,
    resume: Path | None = None,
    max_cost: float | None = None,
    progress: Progress = SILENT,
) -> Run:
    """Cancelling it stops every call at once, and leaves a run that resumes."""
    reader = PageReader(workspace)  # first, so that a wrong `browser` leaves no empty run
    select(workspace, providers)
    folder = resume or create_run(
        workspace.root, new_manifest(workspace, providers, unverified=unverified)
    )
    with RunWriter(folder) as writer:
        run = writer.run
        for opening in resumption(run, workspace, providers) if resume else ():
            writer.append(opening)
        progress.started(run.id)
        _note_plans(run, workspace, providers, progress)
        at_hand = providers or workspace.settings.providers
        names = [name for name in run.manifest.selected if name in at_hand]
        async with reader:
            for check in run.checks:
                for first in (page.exchanges[0] for page in check.sources if page.exchanges):
                    if first.status:
                        reader.hosts.remember(workspace.secrets.restore_origin(first.url))
            # A question that is won back would be lacking from the rows that are not resumed.
            if run.checks and len(names) == len(run.manifest.selected):
                await _check(writer, reader, progress, amending=run.checks[-1])
            if not run.checks or (_is_stale(run.checks[-1]) and pending_calls(run, names)):
                await _check(writer, reader, progress)
            lags = await _call(writer, workspace, reader, names, max_cost, progress)
            if run.manifest.settings.run.read_pages:
                await read_result_pages(writer, reader, names, progress)
        p95 = lags[int(0.95 * (len(lags) - 1))]
        writer.append(Finish(at=datetime.now(UTC), lag_p95_ms=p95, lag_max_ms=lags[-1]))
    return run


async def _call(
    writer: RunWriter,
    workspace: Workspace,
    reader: PageReader,
    names: Sequence[str],
    max_cost: float | None,
    progress: Progress,
) -> list[float]:
    """Make the calls that are lacking. Gives how late the event loop ran meanwhile, sorted."""
    run = writer.run
    pending, budget = pending_calls(run, names), Budget(max_cost, run.providers, run.calls.made())
    async with start_callers(pending, workspace, reader) as callers:
        reader.heartbeat.start()
        await Dispatcher(writer, reader, progress, budget).make(pending, callers)
        lags = sorted(reader.heartbeat.lags_ms) or [0.0]
    if budget.overrun:
        progress.note(budget.overrun)
    return lags


def _note_plans(run: Run, workspace: Workspace, names: Sequence[str], progress: Progress) -> None:
    for plan in plan_run(workspace, names, unverified=run.manifest.unverified):
        if plan.warning and not plan.problem:
            progress.note(f"{plan.provider}: {plan.warning}.")
    absent = [name for name in workspace.settings.providers if name not in run.providers]
    if absent and not names:
        progress.note(f"Not in this run: {listed(absent)}. To add one, resume with -p NAME.")


def _is_stale(check: Check) -> bool:
    return datetime.now(UTC) - check.at > CHECK_HOLDS


async def _check(
    writer: RunWriter, reader: PageReader, progress: Progress, amending: Check | None = None
) -> None:
    """Verify the key and the page sets, or only what an earlier check could not read."""
    run = writer.run
    questions, pages, known = list(run.manifest.questions), list(run.manifest.pages), []
    if amending:
        unread = {truth.id for truth in amending.truths if truth.render and truth.render.may_pass}
        questions, pages = to_verify_again(run), [page for page in pages if page.id in unread]
        known = [page for page in amending.sources if not page.may_pass]
        if not questions and not pages:
            return
    verified = await verify_questions(questions, reader, progress, writer.stash, known)
    truths = await confirm_pages(pages, reader, progress, writer.stash)
    version = reader.browser and reader.browser.version
    if verified.outage:
        writer.append(verified.outage)
    writer.append(
        Check(
            at=verified.checked_at,
            verdicts=verified.verdicts,
            sources=tuple(verified.pages.values()),
            truths=truths,
            tools={"browser": version} if version else {},
            amends=amending is not None,
        )
    )
