"""`fetchbench grade`: grade a stored run again."""

from pathlib import Path

import click

from fetchbench.cli import context
from fetchbench.wording import listed


@click.command()
@context.run_argument
@context.key_option
@context.rank_by_option
@context.fail_under_option
@context.fail_over_option
@context.json_option
def grade(
    run_name: str,
    keys: list[Path],
    rank_by: str | None,
    fail_under: tuple[str, ...],
    fail_over: tuple[str, ...],
    as_json: bool,
) -> None:
    """Grade a stored run again, offline.

    RUN is a run's id, its folder, its bundle or "latest".

    \b
    Examples:
      fetchbench grade --json
      fetchbench grade --rank-by top3
      fetchbench grade latest --key keys
    """
    from fetchbench.api.gates import Gates
    from fetchbench.api.results import changed_in_key, open_run

    gates = Gates(fail_under, fail_over)
    context.limit_memory(run_name)
    run = open_run(run_name, workspace=context.folder(), keys=keys, rank_by=rank_by)
    context.print_scores(run.card, as_json=as_json)
    if changed := changed_in_key(run, run_name):
        context.warn(
            f"The workspace's key has changed since this run ({listed(changed, most=5)}). "
            "These scores use the key as it was. For today's key: "
            + context.command_line("grade", run.id, "--key", str(run.root / "keys"))
        )
    context.fail_with(gates.tripped(run.card))
