"""`fetchbench run`: record a run, and print its boards."""

from typing import TYPE_CHECKING

import click

from fetchbench.cli import context

if TYPE_CHECKING:
    from fetchbench.api.results import GradedRun
    from fetchbench.api.running import RunJob


@click.command()
@click.option(
    "-p",
    "--provider",
    "providers",
    metavar="NAME",
    multiple=True,
    help="Call only this provider. With --resume, a new one joins the run. Repeatable.",
)
@click.option("--dry-run", is_flag=True, help="Count the calls and their cost, and send nothing.")
@click.option(
    "--max-cost",
    type=float,
    metavar="USD",
    help="Stop before the run costs more. A provider with no known price is not called.",
)
@click.option(
    "--resume", metavar="RUN", help="Go on with a run: make only the calls that it lacks."
)
@click.option("--unverified", is_flag=True, help="Also grade questions that no page can confirm.")
@context.rank_by_option
@context.fail_under_option
@context.fail_over_option
@context.json_option
def run(
    providers: tuple[str, ...],
    dry_run: bool,
    max_cost: float | None,
    resume: str | None,
    unverified: bool,
    rank_by: str | None,
    fail_under: tuple[str, ...],
    fail_over: tuple[str, ...],
    as_json: bool,
) -> None:
    """Verify the key, call each provider once, and print the boards.

    The run is stored in snapshots/. Exits with 1 if a provider was not measured, or a source
    could not be reached.

    \b
    Examples:
      fetchbench run --dry-run
      fetchbench run -p exa -p tavily
      fetchbench run --resume latest
      fetchbench run --resume latest -p brave
    """
    from fetchbench.api.gates import Gates
    from fetchbench.api.running import RunJob

    if as_json:
        context.reserve_stdout()
    gates = Gates(fail_under, fail_over)
    job = RunJob(context.folder(), providers, unverified, resume or None, max_cost, rank_by)
    gates.check_names(job.may_measure)
    if warning := job.age_warning():
        context.warn(warning)
    if dry_run:
        from fetchbench.cli.dry_run import print_estimate

        print_estimate(job.estimate(), job.max_cost, as_json=as_json)
        return
    if weak_spots := job.weak_spots():
        click.secho(weak_spots, fg="yellow", err=True)
    card = run_showing_progress(job).card
    context.print_scores(card, as_json=as_json)
    if card.run.unreached_sources or any(row.n and not row.measured for row in card.rows):
        cap = () if max_cost is None else ("--max-cost", "USD")
        resuming = context.command_line("run", "--resume", card.run.id, *cap)
        click.echo(f"To measure the rest once that is mended: {resuming}", err=True)
    if not as_json and any(row.measured for row in card.rows):
        click.echo(f"For the full report: {context.command_line('report', '--open')}", err=True)
    context.fail_with(gates.tripped(card))
    context.fail_if(not card.complete)


def run_showing_progress(job: "RunJob") -> "GradedRun":
    from fetchbench.api.blocking import wait_for
    from fetchbench.report.terminal.progress import ProgressDisplay

    progress = ProgressDisplay(context.console(stderr=True))
    try:
        with progress:
            return wait_for(job.run(progress))
    except KeyboardInterrupt:
        if progress.run_id:
            cap = () if job.max_cost is None else ("--max-cost", str(job.max_cost))
            resuming = context.command_line("run", "--resume", progress.run_id, *cap)
            click.echo(f"\nStopped. Finished calls are kept. To go on: {resuming}", err=True)
        raise
