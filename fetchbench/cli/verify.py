"""`fetchbench verify`: check the key against its sources."""

import click

from fetchbench.cli import context


@click.command()
@click.option(
    "--update", is_flag=True, help="Date each question that holds, and offer to mend the rest."
)
@click.option("--yes", is_flag=True, help="With --update: take every reworded quote, unasked.")
@click.option(
    "--accept",
    metavar="ID",
    multiple=True,
    help="With --update: take this question's new value, or its rewording that has a warning. "
    "Repeatable.",
)
@context.json_option
def verify(update: bool, yes: bool, accept: tuple[str, ...], as_json: bool) -> None:
    """Re-fetch every source and check the key against it.

    Exits with 1 if a question failed or its source could not be read.

    \b
    Examples:
      fetchbench verify
      fetchbench verify --update
    """
    from fetchbench.api.verifying import outage_warning, verification_document, verify_key
    from fetchbench.report.key import verdict_counts
    from fetchbench.report.terminal.progress import ProgressDisplay
    from fetchbench.report.terminal.verdicts import print_browser_reads, print_verdicts

    if (yes or accept) and not update:
        raise click.UsageError("--yes and --accept need --update.")
    workspace = context.workspace()
    with ProgressDisplay(context.console(stderr=True)) as progress:
        verified = verify_key(workspace, progress)
    if update:
        from fetchbench.cli.key.update import update_key

        verified = update_key(workspace, verified, rewordings=yes, accepted=accept)
    if as_json:
        context.print_json(verification_document(verified))
    else:
        console = context.console()
        print_verdicts(console, workspace.questions, verified.verdicts)
        print_browser_reads(console, verified.pages)
        if warning := outage_warning(verified):
            context.warn(warning)
        when = f"{verified.checked_at:%Y-%m-%d %H:%M} UTC"
        console.print(f"Verified on {when}: {verdict_counts(verified.verdicts)}.")
        if not update and any(p.found for each in verified.verdicts for p in each.passages):
            click.echo(f"To take the changes: {context.command_line('verify', '--update')}")
    context.fail_if(verified.needs_a_look)
