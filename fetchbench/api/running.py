"""Make a run, or estimate what it would cost."""

import asyncio
from collections.abc import Iterable
from math import fsum
from typing import Any

from msgspec import Struct

from fetchbench.api.arguments import (
    PathName,
    QuestionFields,
    as_dollars,
    as_flag,
    as_list,
    as_run_name,
    as_score,
    as_workspace,
)
from fetchbench.api.blocking import wait_for
from fetchbench.api.functions import FunctionProvider
from fetchbench.api.results import GradedRun, age_warning
from fetchbench.errors import InputError
from fetchbench.grade.grading import grade
from fetchbench.record.planning import Planned, plan_run, select
from fetchbench.record.progress import SILENT, Progress
from fetchbench.record.recording import record
from fetchbench.record.resuming import resumption
from fetchbench.store import Run, find_run, latest_start
from fetchbench.workspace import Workspace


def run_workspace(
    workspace: Workspace | PathName = ".",
    *,
    providers: Iterable[str | FunctionProvider] = (),
    questions: Iterable[QuestionFields] | None = None,
    unverified: bool = False,
    resume: PathName | None = None,
    max_cost: float | None = None,
    rank_by: str | None = None,
) -> dict[str, Any]:
    """Verify, call each provider, read result pages, store the run in snapshots/, and grade it.

    Gives what `run --json` prints. An interrupt stops the calls at once, and leaves a run that
    `resume="latest"` finishes.
    """
    job = RunJob(workspace, providers, unverified, resume, max_cost, rank_by, questions)
    return wait_for(job.run()).summary()


async def run_workspace_async(
    workspace: Workspace | PathName = ".",
    *,
    providers: Iterable[str | FunctionProvider] = (),
    questions: Iterable[QuestionFields] | None = None,
    unverified: bool = False,
    resume: PathName | None = None,
    max_cost: float | None = None,
    rank_by: str | None = None,
) -> dict[str, Any]:
    """As `run_workspace`. Cancelling it stops the calls at once, and leaves a run that resumes."""
    job = RunJob(workspace, providers, unverified, resume, max_cost, rank_by, questions)
    return (await job.run()).summary()


class RunEstimate(Struct, frozen=True, kw_only=True):
    """What `run --dry-run --json` prints. It holds if every question passes verification."""

    dry_run: bool = True
    calls: int
    cost: float | None  # in USD, of the providers that have a price
    unpriced: list[str]
    providers: list[Planned]


class RunJob:
    """A run that was asked for. Its arguments are checked here, before any call is paid for."""

    def __init__(
        self,
        workspace: Workspace | PathName,
        providers: Iterable[str | FunctionProvider] = (),
        unverified: bool = False,
        resume: PathName | None = None,
        max_cost: float | None = None,
        rank_by: str | None = None,
        questions: Iterable[QuestionFields] | None = None,
    ) -> None:
        self.workspace, self.names = _with_functions(as_workspace(workspace, questions), providers)
        self.unverified = as_flag(unverified, "unverified")
        self.max_cost = as_dollars(max_cost)
        self.rank_by = as_score(rank_by) or as_score(self.workspace.settings.run.rank_by)
        root = self.workspace.root
        self.resumed = None if resume is None else find_run(as_run_name(resume, "resume"), root)

    @property
    def may_measure(self) -> list[str]:
        """The providers that the finished run can hold."""
        chosen = () if self.resumed else self.names
        return list(chosen or self.workspace.settings.providers)

    def age_warning(self) -> str | None:
        """Of the workspace's latest run."""
        started = latest_start(self.workspace.root)
        return age_warning(started.date()) if started else None

    def weak_spots(self) -> str | None:
        """Of the key, unless it is too late to mend it."""
        from fetchbench.authoring.lint import summary

        return None if self.resumed else summary(self.workspace)

    def estimate(self) -> RunEstimate:
        """Nothing is sent or stored."""
        workspace, names = self.workspace, self.names
        if run := Run(self.resumed) if self.resumed else None:
            select(workspace, names)
            for opening in resumption(run, workspace, names):
                run.apply(opening)
        capped = self.max_cost is not None
        plans = plan_run(workspace, names, unverified=self.unverified, resumed=run, capped=capped)
        called = [plan for plan in plans if plan.calls and not plan.problem]
        costs = [plan.cost for plan in called if plan.cost is not None]
        return RunEstimate(
            calls=sum(plan.calls for plan in called),
            cost=round(fsum(costs), 10) if costs or not called else None,
            unpriced=[plan.provider for plan in called if plan.cost is None],
            providers=plans,
        )

    async def run(self, progress: Progress = SILENT) -> GradedRun:
        run = await record(
            self.workspace,
            providers=self.names,
            unverified=self.unverified,
            resume=self.resumed,
            max_cost=self.max_cost,
            progress=progress,
        )
        card = await asyncio.to_thread(grade, run, rank_by=self.rank_by)
        return GradedRun(card, self.workspace.root)


def _with_functions(workspace: Workspace, providers: object) -> tuple[Workspace, list[str]]:
    """The workspace with the function providers added, and the names of all that were given."""
    wanted = "a list of names, or of what `function_provider(fn)` gives"
    given = as_list(providers, str | FunctionProvider, "providers", wanted)
    functions = [each for each in given if isinstance(each, FunctionProvider)]
    for number, function in enumerate(functions):
        if any(earlier.name == function.name for earlier in functions[:number]):
            raise InputError(f'Two function providers are called "{function.name}". Rename one.')
        workspace = function.added_to(workspace)
    return workspace, [each if isinstance(each, str) else each.name for each in given]
